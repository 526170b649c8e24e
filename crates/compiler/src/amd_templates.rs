//! Kernel templates for AMD, where clang refuses the kernel attribute on a function template.
//!
//! It accepts the attribute on a member of a class template. So in a source that it has refused,
//! `__gpu_kernel` becomes a mere mark. One run of the front end lists the marked functions. Another
//! adds such a member for each, with the same parameters, and the member then takes its name.

use std::collections::HashMap;
use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use crate::build_dir::BuildDir;
use crate::ir::{self, Kind, Module};
use crate::{Error, Result};

/// What `__gpu_kernel` leaves on a function, in `device_code/gpu/include/gpuintrin.h`.
const MARK: &str = " section \"offload.kernel\"";

const ENTRY: &str = "
template <class... A> void (*__offload_type(void (*)(A...)))(A...);
template <int N, class K, K kernel> struct __offload_entry;
template <int N, class... A, void (*kernel)(A...)>
struct __offload_entry<N, void (*)(A...), kernel> {
  __attribute__((amdgpu_kernel, visibility(\"protected\"))) static void run(A... a) { kernel(a...); }
};
";

pub fn is_the_cause(error: &Error) -> bool {
    let refusal = "'amdgpu_kernel' attribute only applies to functions";
    matches!(error, Error::ToolFailed { messages, .. } if messages.contains(refusal))
}

/// `clang` is set up as the run that failed was. Returns `source` as IR.
pub fn translate(dir: &BuildDir, source: &Path, mut clang: Command) -> Result<String> {
    let marking = "-D__OFFLOAD_MARK_KERNELS";
    let described = dir.produce_text(clang.args([marking, "-g"]).arg(source))?;
    let described = Module::parse(&described);
    let nodes = described.pieces.iter().map(|piece| piece.text);
    let nodes = HashMap::from_iter(nodes.filter_map(|line| line.split_once(" = ")));
    let is_marked = |it: &&ir::Piece| it.kind == Kind::Function && it.first_line().contains(MARK);
    let kernels = Vec::from_iter(described.pieces.iter().filter(is_marked));

    let mut entries = String::from(ENTRY);
    for (number, kernel) in kernels.iter().enumerate() {
        let mut words = ir::words(kernel.first_line());
        let node = words.find(|&word| word == "!dbg").and(words.next());
        let name = node.map(|node| name_in_source(&nodes, node));
        let name = name.ok_or_else(|| Error::UnexpectedIr(kernel.first_line().into()))?;
        _ = writeln!(
            entries,
            "template struct __offload_entry<{number}, decltype(__offload_type({name})), {name}>;"
        );
    }
    let mut clang = dir.front_end_for(source)?;
    clang.args([marking, "-w", "-fno-access-control", "-include"]);
    let module = dir.produce_text(clang.arg(source).arg(dir.write("cpp", entries)?))?;

    let mut names = HashMap::new();
    for piece in Module::parse(&module).pieces {
        let number = piece.name.strip_prefix("_ZN15__offload_entryILi");
        let number = number.and_then(|rest| rest.split('E').next()?.parse::<usize>().ok());
        if let Some(kernel) = number.and_then(|number| kernels.get(number)) {
            names.insert(piece.name, kernel.name.to_owned());
            names.insert(
                kernel.name,
                format!("\"{}.body\"", kernel.name.trim_matches('"')),
            );
        }
    }
    Ok(ir::rename(&module, &names))
}

/// Such as `::blas::axpy<float>`, from a node of debug information and those of its scopes.
fn name_in_source(nodes: &HashMap<&str, &str>, node: &str) -> String {
    let fields = nodes.get(node).and_then(|text| text.split_once('('));
    let fields = fields.map_or("", |(_, fields)| fields);
    let field = |key| ir::split(fields, ',').find_map(|field| field.strip_prefix(key));
    match (field("name: "), field("scope: ")) {
        (Some(name), scope) => {
            let scope = name_in_source(nodes, scope.unwrap_or_default());
            format!("{scope}::{}", name.trim_matches('"'))
        }
        (None, _) => String::new(),
    }
}

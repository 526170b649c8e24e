//! The last step for GPUs. Clang's back ends write the constructor and destructor kernels.

use std::process::Command;

use crate::build_dir::BuildDir;
use crate::ir::{self, Kind, Module, Piece};
use crate::{Error, Result, tools};

/// The functions that NVIDIA's driver gives to every module.
const DRIVER_FUNCTIONS: [&str; 4] = ["vprintf", "malloc", "free", "__assertfail"];

pub fn build_nvidia(dir: &BuildDir, program: &str, sm: &str) -> Result<Vec<u8>> {
    let source = dir.write("ll", with_stated_alignments(&for_back_end(program)))?;
    let mut clang = dir.clang();
    // Or the back end would look for a library to convert `__int128` to and from floating point.
    clang.args(["-mllvm", "-expand-fp-convert-bits=64"]);
    let ptx = dir.produce_text(clang.arg("-S").arg(source))?;
    Error::if_undefined(external_symbols(&ptx).filter(|name| !DRIVER_FUNCTIONS.contains(name)))?;
    if dir.options.ptx {
        return Ok(ptx.into());
    }
    if has_over_aligned_parameter(&ptx) {
        dir.say("note: a cubin misplaces parameters aligned past 16, so the image is PTX\n");
        return Ok(ptx.into());
    }
    let Some(ptxas) = tools::on_path("ptxas") else {
        dir.say("note: ptxas is not on PATH, so the image is PTX for the driver to compile\n");
        return Ok(ptx.into());
    };
    let mut ptxas = Command::new(ptxas);
    let mut lines = ptx.lines();
    if lines.any(|line| line.starts_with(".target") && line.contains("debug")) {
        ptxas.arg("--device-debug");
    } else if dir.options.flags.debug_info() {
        ptxas.arg("--generate-line-info");
    }
    let source = dir.write("ptx", ptx)?;
    dir.produce(ptxas.args(["--gpu-name", sm]).arg(source))
}

/// C gives `static` local memory zeros, which no GPU does and AMD's back end refuses. An inline
/// definition stands for one in a library, and a GPU has no such library to call.
fn for_back_end(program: &str) -> String {
    let rewrite = |piece: &Piece| {
        if piece.is_local_memory() {
            return piece.text.replacen(" zeroinitializer,", " undef,", 1);
        }
        match piece.text.strip_prefix("define available_externally ") {
            Some(rest) => format!("define linkonce_odr {rest}"),
            None => piece.text.into(),
        }
    };
    Module::parse(program).pieces.iter().map(rewrite).collect()
}

/// The back end aligns a struct parameter as its members ask, even if C has packed it. Inside a
/// packed wrapper, the alignment that the front end stated is the only one.
fn with_stated_alignments(program: &str) -> String {
    let rewrite = |piece: &Piece| {
        let mut text = piece.text.to_owned();
        if piece.kind == Kind::Function && piece.has("ptx_kernel") {
            let (head, body) = piece.text.split_at(piece.first_line().len());
            text = head.to_owned();
            let parameters = piece.parameters().into_iter().flatten();
            for ty in parameters.filter_map(ir::type_passed_by_value) {
                text = text.replace(&format!("byval({ty})"), &format!("byval(<{{ {ty} }}>)"));
            }
            text += body;
        }
        text
    };
    Module::parse(program).pieces.iter().map(rewrite).collect()
}

/// `ptxas` aligns those within the constant bank, where the block starts at an odd multiple of 16,
/// and a cubin does not say which they are. PTX does, so the library can place them.
fn has_over_aligned_parameter(ptx: &str) -> bool {
    let kernels = ptx.split(".entry ").skip(1);
    let lists = kernels.filter_map(|kernel| kernel.split(')').next());
    let mut alignments = lists.flat_map(|list| list.split(".param .align ").skip(1));
    alignments.any(|rest| rest.split(' ').next().and_then(|n| n.parse().ok()) > Some(16))
}

/// Without `ptxas`, nothing else would notice these before the image is loaded.
fn external_symbols(ptx: &str) -> impl Iterator<Item = &str> {
    let declarations = ptx
        .lines()
        .filter(|line| line.starts_with(".extern") && !line.starts_with(".extern .shared"));
    declarations.filter_map(|line| {
        let name = line.split_whitespace().next_back()?;
        name.split(['(', '[', ';']).next()
    })
}

pub fn build_amd(dir: &BuildDir, program: &str) -> Result<Vec<u8>> {
    let mut clang = dir.clang();
    clang
        .arg("-nostdlib")
        .arg(dir.write("ll", for_back_end(program))?);
    match dir.produce(clang.args(&dir.options.flags.link)) {
        Err(Error::ToolFailed { messages, .. }) if messages.contains("unable to execute") => {
            Err(Error::MissingTool(format!(
                "AMD images need clang's linker, ld.lld (on Debian: apt-get install lld-22):\n{}",
                messages.trim_end()
            )))
        }
        result => result,
    }
}

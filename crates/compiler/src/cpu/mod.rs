//! The last step for the CPU device: gives the IR a GPU's meaning, adds the entries and the
//! descriptor, and links a shared object.

mod arguments;
mod debug_types;
mod descriptor;
mod lifetime;
mod local_memory;
mod packing;
mod reach;

use std::collections::HashMap;
use std::fmt::Write;

use offload_images::cpu::{self as format, Uses};

use crate::build_dir::BuildDir;
use crate::ir::{self, Kind, Module, Piece};
use crate::{Error, Result};
use arguments::Unpacked;
use debug_types::DebugTypes;
pub use packing::state_alignments;
use reach::Reach;

/// What `__gpu_kernel` leaves on a function.
const KERNEL_MARK: &str = " section \".text.offload.kernel\"";

/// A kernel, rewritten to take the argument block.
struct Kernel<'a> {
    original: Piece<'a>,
    unpacked: Unpacked,
    reach: Reach<'a>,
}

impl Kernel<'_> {
    /// The macro of `entries.h` that runs whole groups, unless the host must schedule each item.
    fn groups_entry(&self) -> Option<&'static str> {
        match self.reach.uses {
            uses if uses.has(Uses::SUSPEND) || uses.has(Uses::EXIT) => None,
            uses if uses.has(Uses::BARRIER) => Some("TURNS_ENTRY"),
            _ => Some("LOOP_ENTRY"),
        }
    }
}

pub fn build(dir: &BuildDir, program: &str) -> Result<Vec<u8>> {
    let program = lifetime::add_kernels(&Module::parse(program));
    let module = Module::parse(&program);
    let types = DebugTypes::of(&module);
    let kernels = module.pieces.iter().filter(|piece| is_kernel(piece));
    let kernels = kernels.map(|&original| {
        Ok(Kernel {
            original,
            unpacked: arguments::unpack(original, &module, &types)?,
            reach: Reach::of(original, &module)?,
        })
    });
    let kernels = kernels.collect::<Result<Vec<_>>>()?;

    let mut clang = dir.clang();
    dir.link_bitcode(&mut clang, &entries(dir, &kernels)?)?;
    clang.arg(dir.write("ll", rewrite(&module, &kernels))?);
    clang.args(["-shared", "-nostartfiles", "-ffunction-sections"]);
    // Each load binds to its own symbols, whatever else in the process has their names.
    clang.arg("-Wl,-Bsymbolic,-z,now,-z,noexecstack,--gc-sections,--as-needed");
    if !dir.options.flags.debug_info() {
        clang.arg("-Wl,--strip-debug");
    }
    clang.args(&dir.options.flags.link).arg("-lm");
    let mut image = dir.produce(&mut clang).map_err(explain_large_frame)?;
    // The linker cannot check this, since it must let the sanitizers' symbols pass.
    let imports = format::imports(&image)?;
    let missing = imports.iter().filter(|import| import.sanitizer.is_none());
    Error::if_undefined(missing.map(|import| import.name))?;
    format::seal(&mut image)?;
    format::Image::parse(&image)?;
    Ok(image)
}

/// Once a kernel is inlined, clang names only our entries.
fn explain_large_frame(mut error: Error) -> Error {
    if let Error::ToolFailed { messages, .. } = &mut error
        && messages.contains("-Wframe-larger-than]")
    {
        *messages += "note: a function's variables exceed a work-item's stack; -O0 names it";
    }
    error
}

fn is_kernel(piece: &Piece) -> bool {
    piece.kind == Kind::Function && piece.first_line().contains(KERNEL_MARK)
}

fn entries(dir: &BuildDir, kernels: &[Kernel]) -> Result<Vec<u8>> {
    let mut source = String::from("#include \"cpu/entries.h\"\n");
    for (number, kernel) in kernels.iter().enumerate() {
        let last = kernel.unpacked.parameters.last();
        let bytes = last.map_or(0, |last| last.offset + last.size).max(1);
        for entry in ["ITEM_ENTRY"].into_iter().chain(kernel.groups_entry()) {
            _ = writeln!(source, "{entry}({number}, {bytes})");
        }
    }
    let mut clang = dir.front_end();
    clang.args(["-O2", "-std=gnu23", "-fvisibility=hidden"]);
    dir.produce(clang.arg(dir.write("c", source)?))
}

fn rewrite(module: &Module, kernels: &[Kernel]) -> String {
    let rewritten = kernels.iter();
    let rewritten: HashMap<_, _> = rewritten.map(|k| (k.original.name, &k.unpacked)).collect();
    let mut text = String::new();
    for &piece in &module.pieces {
        if let Some(unpacked) = rewritten.get(piece.name) {
            text += &reroute_traps(&unpacked.function.replacen(KERNEL_MARK, "", 1));
        } else if piece.is_local_memory() {
            text += &local_memory::make_thread_local(piece);
        } else if descriptor::host_sees(&piece) {
            text += &make_writable(piece);
        } else if piece.kind == Kind::Global {
            text += piece.text;
        } else if ![local_memory::TEST, "llvm.memcpy.p0.p0.i64"].contains(&piece.name) {
            text += &reroute_traps(piece.text);
        }
    }
    text += "declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)\n";
    for (number, kernel) in kernels.iter().enumerate() {
        let name = kernel.original.name;
        _ = writeln!(
            text,
            "@__offload_kernel_{number} = hidden alias void (ptr), ptr @{name}"
        );
    }
    text += &local_memory::support(module);
    text + &descriptor::write(module, kernels)
}

/// The host may copy to any variable that it can find. On a GPU, a constant one does not crash it.
fn make_writable(variable: Piece) -> String {
    let has = |wanted| ir::words(variable.text).any(|word| word == wanted);
    match variable.text.rsplit_once(", align ") {
        Some((before, after)) if has("constant") && !has("section") => {
            format!("{before}, section \".data.constants\", align {after}")
        }
        _ => variable.text.into(),
    }
}

/// A trap instruction would be a signal, and the process's signals are not ours to handle.
fn reroute_traps(code: &str) -> String {
    code.replace("void @llvm.trap()", "void @__offload_trap()")
}

/// The sum of the variables' sizes, as a constant.
fn total_size(variables: &[Piece]) -> String {
    let types = variables.iter().filter_map(|piece| piece.variable_type());
    ir::size_of(
        &format!("<{{ {} }}>", types.collect::<Vec<_>>().join(", ")),
        "i32",
    )
}

//! Turns constructors and destructors into kernels, as on a GPU. The dynamic loader must not run
//! them: they may call the host, or ask which work-item they are.

use offload_images::cpu::{CONSTRUCTORS, DESTRUCTORS};

use super::KERNEL_MARK;
use crate::ir::{self, Module, Piece};

pub fn add_kernels(module: &Module) -> String {
    let rewrite = |piece: &Piece| match piece.name {
        "llvm.global_ctors" => kernel(CONSTRUCTORS, by_priority(piece).into_iter()),
        "llvm.global_dtors" => kernel(DESTRUCTORS, by_priority(piece).into_iter().rev()),
        _ => piece.text.into(),
    };
    module.pieces.iter().map(rewrite).collect()
}

/// Each element of the list reads `{ i32 PRIORITY, ptr @FUNCTION, ptr DATA }`.
fn by_priority<'a>(list: &Piece<'a>) -> Vec<&'a str> {
    let elements = list.text.split("{ i32 ").filter_map(|element| {
        let priority: u32 = element.split(',').next()?.parse().ok()?;
        Some((priority, ir::references(element).next()?.0))
    });
    let mut elements: Vec<_> = elements.collect();
    elements.sort_by_key(|&(priority, _)| priority);
    elements.into_iter().map(|(_, function)| function).collect()
}

/// `noinline` keeps each function's debug information and sanitizer checks.
fn kernel<'a>(name: &str, functions: impl Iterator<Item = &'a str>) -> String {
    let calls = functions.map(|function| format!("  call void @{function}() noinline\n"));
    let calls: String = calls.collect();
    format!("define void @{name}(){KERNEL_MARK} {{\nentry:\n{calls}  ret void\n}}\n")
}

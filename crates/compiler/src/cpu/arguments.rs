//! Rewrites a kernel to take the argument block.
//!
//! The x86-64 convention splits, widens and drops arguments, so the IR's parameters say little of
//! the C ones. But before it is optimised, a function keeps each C parameter in memory, and debug
//! information says where. So we drop the IR's parameters and copy from the block to those places.

use std::fmt::Write;

use offload_images::cpu::Parameter;

use super::debug_types::DebugTypes;
use crate::ir::{self, Module, Piece};
use crate::{Error, Result};

const BLOCK: &str = "%offload.arguments";

pub struct Unpacked {
    pub function: String,
    pub parameters: Vec<Parameter>,
}

pub fn unpack(kernel: Piece, module: &Module, types: &DebugTypes) -> Result<Unpacked> {
    let unexpected = || Error::UnexpectedIr(format!("the kernel {}", kernel.name));
    let refuse = |cause| Error::Unsupported(format!("the kernel {} {cause}", kernel.name));
    let lines: Vec<_> = kernel.text.lines().collect();
    let signature = kernel.signature().ok_or_else(unexpected)?;
    let (_, attributes) = lines[0].split_once(signature).ok_or_else(unexpected)?;
    let dropped: Vec<_> = kernel.parameters().ok_or_else(unexpected)?.collect();
    if !kernel.has("void") || signature.contains("sret(") || dropped.contains(&"...") {
        return Err(refuse(
            "must return void, and take a fixed list of arguments",
        ));
    }

    let (mut parameters, mut copies) = (Vec::new(), String::new());
    let (mut end, mut prologue_end) = (0u64, 2);
    for (index, line) in lines.iter().enumerate() {
        let Some((place, variable)) = declared_variable(line) else {
            continue;
        };
        let Some(ty) = types.parameter_type(variable) else {
            continue;
        };
        let alloca = format!("  {place} = alloca ");
        let alloca = lines.iter().find(|line| line.starts_with(&alloca));
        let by_value = dropped
            .iter()
            .find(|text| text.contains("byval(") && ir::words(text).last() == Some(place));
        let alignment = match (alloca, by_value.and_then(|text| ir::alignment(text))) {
            _ if line.contains("DW_OP_deref") => None,
            (Some(alloca), _) => ir::alignment(alloca),
            // The convention raises the alignment of what it passes in memory to 8.
            (_, Some(8)) => types.alignment(ty).map(|alignment| alignment.min(8)),
            (_, alignment) => alignment,
        };
        let alignment = alignment.ok_or_else(|| {
            refuse("takes an object that cannot be copied byte by byte: pass a pointer to it")
        })?;
        let size = types.size(ty).ok_or_else(unexpected)?;
        let offset = end.next_multiple_of(alignment);
        end = offset + size;
        u32::try_from(end).map_err(|_| refuse("takes more than 4 GiB of arguments"))?;
        _ = writeln!(
            copies,
            "  {BLOCK}.{index} = getelementptr inbounds i8, ptr {BLOCK}, i64 {offset}\n  \
             call void @llvm.memcpy.p0.p0.i64(ptr {place}, ptr {BLOCK}.{index}, i64 {size}, i1 0)"
        );
        parameters.push(Parameter {
            offset: offset as u32,
            size: size as u32,
        });
        prologue_end = index + 1;
    }
    if parameters.is_empty() && !dropped.is_empty() {
        return Err(refuse(
            "has no debug information, which tells its arguments' types",
        ));
    }

    // Inlining lets the entry's loop over work-items be vectorised.
    let inline = if is_noinline(attributes, module) {
        ""
    } else {
        " alwaysinline"
    };
    let attributes = attributes.replacen(" #", &format!("{inline} #"), 1);
    let (name, label) = (kernel.name, lines[1]);
    let mut function = format!("define internal void @{name}(ptr {BLOCK}){attributes}\n{label}\n");
    for parameter in dropped {
        function += &placeholder(parameter).ok_or_else(unexpected)?;
    }
    let text = |lines: &[&str]| lines.join("\n") + "\n";
    function += &(text(&lines[2..prologue_end]) + &copies + &text(&lines[prologue_end..]));
    Ok(Unpacked {
        function,
        parameters,
    })
}

/// The place and the variable in `#dbg_declare(ptr PLACE, VARIABLE, ...)`.
fn declared_variable(line: &str) -> Option<(&str, &str)> {
    let mut operands = ir::split(line.trim_start().strip_prefix("#dbg_declare(ptr ")?, ',');
    Some((operands.next()?, operands.next()?))
}

/// Defines a dropped parameter's name for the prologue, whose results the copies overwrite.
fn placeholder(parameter: &str) -> Option<String> {
    let words: Vec<_> = ir::words(parameter).collect();
    let name = words.last()?;
    let has_space = words.get(1)?.starts_with("addrspace(");
    let ty = words[..1 + usize::from(has_space)].join(" ");
    Some(match ir::type_passed_by_value(parameter) {
        Some(ty) => format!(
            "  {name} = alloca {ty}, align {}\n",
            ir::alignment(parameter)?
        ),
        None => format!("  {name} = freeze {ty} poison\n"),
    })
}

fn is_noinline(attributes: &str, module: &Module) -> bool {
    let group = attributes.split(' ').find(|word| word.starts_with('#'));
    let start = format!("attributes {} = ", group.unwrap_or_default());
    let mut texts = module.pieces.iter().map(|piece| piece.text);
    texts.any(|text| text.starts_with(&start) && text.contains(" noinline "))
}

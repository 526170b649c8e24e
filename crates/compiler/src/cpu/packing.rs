//! Finds the alignment of packed structs that kernels take by value.
//!
//! One whose members all happen to be aligned looks like a plain struct, in the IR and in debug
//! information. But under `#pragma pack`, debug information states every struct's alignment. The
//! pragma would move over-aligned members, so it serves only for a second look at the source.

use std::collections::HashMap;
use std::path::Path;

use super::is_kernel;
use crate::Result;
use crate::build_dir::BuildDir;
use crate::ir::Module;

/// `module` is `source` as IR. Returns it with those alignments in its debug information.
pub fn state_alignments(dir: &BuildDir, source: &Path, module: String) -> Result<String> {
    let pieces = Module::parse(&module).pieces;
    if !pieces
        .iter()
        .any(|piece| is_kernel(piece) && piece.first_line().contains("byval("))
    {
        return Ok(module);
    }
    let mut clang = dir.front_end_for(source)?;
    clang
        .args(["-w", "-include"])
        .arg(dir.write("h", "#pragma pack(16)\n")?);
    // Only an assertion about an over-aligned member can fail here.
    let Ok(packed) = dir.produce_text(&mut clang) else {
        return Ok(module);
    };
    let stated = packed
        .lines()
        .filter(|line| line.starts_with('!'))
        .filter_map(|line| {
            let (before, rest) = line.split_once(", align: ")?;
            let (bits, after) = rest.split_once(',')?;
            (bits.parse::<u32>().ok()? <= 64).then(|| (format!("{before},{after}"), line))
        });
    let stated: HashMap<_, _> = stated.collect();
    let lines = module
        .lines()
        .map(|line| stated.get(line).copied().unwrap_or(line));
    Ok(lines.flat_map(|line| [line, "\n"]).collect())
}

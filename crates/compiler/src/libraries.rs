//! The device code that is embedded in the compiler, and which of it a program gets.

use std::fs;
use std::path::Path;

use include_dir::{Dir, include_dir};

use crate::build_dir::BuildDir;
use crate::ir::Module;
use crate::{Error, Result, Target};

static FOLDERS: &[(&str, Dir)] = &[
    (
        "cpu",
        include_dir!("$CARGO_MANIFEST_DIR/../../device_code/cpu"),
    ),
    (
        "cxx",
        include_dir!("$CARGO_MANIFEST_DIR/../../device_code/cxx"),
    ),
    (
        "libc",
        include_dir!("$CARGO_MANIFEST_DIR/../../device_code/libc"),
    ),
];

/// A unit may use those after it. On the CPU, the host's C library has the string functions.
fn units(target: &Target) -> &'static [&'static str] {
    match target {
        Target::Cpu => &["cxx/support.c", "libc/libc.c"],
        _ => &["cxx/support.c", "libc/libc.c", "libc/string.c"],
    }
}

pub fn unpack(folder: &Path) -> Result<()> {
    (FOLDERS.iter()).try_for_each(|(name, contents)| unpack_into(&folder.join(name), contents))
}

/// The paths in `contents` are relative to `root`.
fn unpack_into(root: &Path, contents: &Dir<'_>) -> Result<()> {
    let folder = root.join(contents.path());
    fs::create_dir(&folder).map_err(Error::file(&folder))?;
    for file in contents.files() {
        let path = root.join(file.path());
        file_limit::write(&path, file.contents()).map_err(Error::file(&path))?;
    }
    (contents.dirs()).try_for_each(|inner| unpack_into(root, inner))
}

/// Adds each unit that defines something the program lacks, as a linker does with an archive. So
/// an image has an RPC client only if it makes calls.
pub fn add(dir: &BuildDir, mut program: String) -> Result<String> {
    for source in units(&dir.options.target) {
        let module = Module::parse(&program);
        let missing: Vec<_> = module.undefined().collect();
        // C++ support is for the compiler's own calls, so the names tell whether to build it.
        let is_cxx = |name: &&str| name.starts_with("__cxa_");
        if missing.is_empty() || source.starts_with("cxx") && !missing.iter().any(is_cxx) {
            continue;
        }
        let mut clang = dir.front_end();
        clang.args(["-S", "-std=gnu23", "-fvisibility=hidden"]);
        clang.args(crate::cpu::LIBRARY_FLAGS);
        if dir.options.rpc_doorbell {
            clang.arg("-DOFFLOAD_RPC_DOORBELL");
        }
        let unit = dir.produce_text(clang.arg(dir.device_code(source)))?;
        let offered = Module::parse(&unit);
        if missing.iter().any(|name| offered.exports(name)) {
            program = dir.merge(program, &[unit])?;
        }
    }
    Ok(Module::parse(&program).with_hidden_functions_internal())
}

//! The device code that is embedded in the compiler, and which of it a program gets.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use include_dir::{Dir, include_dir};

use crate::build_dir::BuildDir;
use crate::ir::{self, Module};
use crate::{Error, Result, Target};

static FOLDERS: &[(&str, Dir)] = &[
    (
        "cpu",
        include_dir!("$CARGO_MANIFEST_DIR/../../device_code/cpu"),
    ),
    (
        "cuda",
        include_dir!("$CARGO_MANIFEST_DIR/../../device_code/cuda"),
    ),
    (
        "cxx",
        include_dir!("$CARGO_MANIFEST_DIR/../../device_code/cxx"),
    ),
    (
        "gpu",
        include_dir!("$CARGO_MANIFEST_DIR/../../device_code/gpu"),
    ),
    (
        "libc",
        include_dir!("$CARGO_MANIFEST_DIR/../../device_code/libc"),
    ),
    (
        "libm",
        include_dir!("$CARGO_MANIFEST_DIR/../../device_code/libm"),
    ),
];

/// A part of the device library.
struct Unit {
    source: &'static str,
    /// The other files that name its symbols.
    parts: &'static [&'static str],
    linking: Linking,
}

#[derive(PartialEq)]
enum Linking {
    /// With its variables and destructors.
    Whole,
    /// The same, but on the CPU device the host's C library has these functions.
    WholeOnGpus,
    /// Only the functions that the program calls, and what they call of libclc.
    Math,
}

/// A unit may use those after it.
const UNITS: &[Unit] = &[
    Unit {
        source: "cxx/support.c",
        parts: &[],
        linking: Linking::Whole,
    },
    Unit {
        source: "cxx/new.c",
        parts: &[],
        linking: Linking::Whole,
    },
    Unit {
        source: "libm/complex.c",
        parts: &["libc/include/complex.h"],
        linking: Linking::Math,
    },
    Unit {
        source: "libm/math.c",
        parts: &["libc/include/__offload_math.h"],
        linking: Linking::Math,
    },
    Unit {
        source: "libc/libc.c",
        parts: &[
            "libc/client.c",
            "libc/custom.c",
            "libc/printf.c",
            "libc/stdio.c",
            "libc/stdlib.c",
        ],
        linking: Linking::Whole,
    },
    Unit {
        source: "libc/string.c",
        parts: &[],
        linking: Linking::WholeOnGpus,
    },
];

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
    if dir.options.target != Target::Cpu {
        // No GPU's back end can compile these, and no flag makes clang call a function instead.
        let names = [
            ("llvm.powi.f32.i32", "__powisf2"),
            ("llvm.powi.f64.i32", "__powidf2"),
        ];
        program = ir::rename(&program, &names.map(|(old, new)| (old, new.into())).into());
    }
    for unit in UNITS {
        let module = Module::parse(&program);
        let missing = HashSet::from_iter(module.undefined());
        let is_hosts = unit.linking == Linking::WholeOnGpus && dir.options.target == Target::Cpu;
        if is_hosts || !may_define(dir, unit, &missing)? {
            continue;
        }
        if unit.linking == Linking::Math {
            program = add_math(dir, unit, &program, &missing)?;
            continue;
        }
        let mut clang = dir.front_end();
        clang.args(["-S", "-std=gnu23", "-fvisibility=hidden"]);
        clang.args(crate::cpu::LIBRARY_FLAGS);
        if dir.options.rpc_doorbell {
            clang.arg("-DOFFLOAD_RPC_DOORBELL");
        }
        let code = dir.produce_text(clang.arg(dir.device_code(unit.source)))?;
        let offered = Module::parse(&code);
        if missing.iter().any(|name| offered.exports(name)) {
            program = dir.merge(program, &[code])?;
        }
    }
    Ok(Module::parse(&program).with_hidden_functions_internal())
}

/// Saves building a unit whose text has none of the names. Macros add the suffixes of math's types.
fn may_define(dir: &BuildDir, unit: &Unit, names: &HashSet<&str>) -> Result<bool> {
    let stems = names.iter().filter_map(|it| it.strip_suffix(['f', 'l']));
    let wanted = HashSet::<_>::from_iter(stems.chain(names.iter().copied()));
    for file in unit.parts.iter().chain([&unit.source]) {
        let path = dir.device_code(file);
        let text = fs::read_to_string(&path).map_err(Error::file(path))?;
        let mut words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        if words.any(|word| wanted.contains(word)) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn add_math(dir: &BuildDir, unit: &Unit, program: &str, missing: &HashSet<&str>) -> Result<String> {
    let mut clang = dir.front_end();
    // The special cases must survive the user's `-ffast-math`.
    clang.args(["-std=gnu23", "-fno-fast-math", "-ffp-contract=off"]);
    let code = dir.produce(clang.arg(dir.device_code(unit.source)))?;
    let program = link_needed(dir, program, &dir.write("bc", code)?)?;

    // libclc's functions have OpenCL's mangled names.
    let is_libclcs = |name: &str| name.starts_with("_Z") && !missing.contains(name);
    let file = match dir.options.target {
        _ if !Module::parse(&program).undefined().any(is_libclcs) => return Ok(program),
        Target::Amd(_) => "amdgcn-amd-amdhsa.bc",
        _ => "nvptx64--.bc",
    };
    link_needed(dir, &program, &dir.toolchain.libclc(file)?)
}

/// Adds those of the library's functions that `program` lacks, built for its processor.
fn link_needed(dir: &BuildDir, program: &str, library: &Path) -> Result<String> {
    let mut clang = dir.front_end();
    clang.args(["-S", "-Wno-linker-warnings", "-fno-fast-math"]);
    clang.args(["-Xclang=-mlink-builtin-bitcode", "-Xclang"]);
    dir.produce_text(clang.arg(library).arg(dir.write("ll", program)?))
}

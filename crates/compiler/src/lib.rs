//! Builds device images by driving clang.
//!
//! Sources become unoptimised LLVM IR and are merged into one module, with those parts of the
//! device library that they use. A step for each kind of device then makes the image.

#![forbid(unsafe_code)]

mod advice;
mod amd_templates;
mod build_dir;
mod bundle;
mod cpu;
mod embed;
mod error;
mod flags;
mod gpu;
mod ir;
mod language;
mod libraries;
mod process;
mod target;
mod tools;

use std::path::{Path, PathBuf};

use build_dir::BuildDir;
pub use bundle::compile_bundle;
pub use cpu::use_lowering_tool;
pub use embed::embed;
pub use error::{Error, Result};
pub use flags::{Flags, split_command_line};
pub use process::stop_builds;
pub use target::Target;
pub use tools::setting;

#[derive(Clone, Debug)]
pub struct Options {
    pub target: Target,
    pub flags: Flags,
    /// Stops at PTX, even where `ptxas` could make a cubin.
    pub ptx: bool,
    /// Builds the RPC client in the layout that has a doorbell.
    pub rpc_doorbell: bool,
    /// Asks for [`Output::dependencies`], as rules for this file.
    pub make_target: Option<PathBuf>,
}

impl Options {
    pub fn new(target: Target) -> Self {
        Self {
            target,
            flags: Flags::default(),
            ptx: false,
            rpc_doorbell: false,
            make_target: None,
        }
    }
}

pub struct Output {
    pub image: Vec<u8>,
    /// Warnings from the tools and from us, ready to print.
    pub messages: String,
    /// The files that each source includes, in the syntax of `make`.
    pub dependencies: Vec<u8>,
}

/// Builds an image from files of C, C++, CUDA, HIP, LLVM IR or bitcode.
pub fn compile(options: &Options, sources: &[PathBuf]) -> Result<Output> {
    build(BuildDir::open(options)?, sources)
}

/// Builds an image from LLVM IR or bitcode in memory. For NVIDIA it is PTX: a `ptxas` on the path
/// may be newer than the driver, whose own compiler is always right.
pub fn compile_ir(target: Target, module: &[u8]) -> Result<Output> {
    let options = Options {
        ptx: true,
        ..Options::new(target)
    };
    let dir = BuildDir::open(&options)?;
    let source = dir.write("bc", module)?;
    build(dir, &[source])
}

fn build(dir: BuildDir, sources: &[PathBuf]) -> Result<Output> {
    let mut dependencies = Vec::new();
    let image =
        image(&dir, sources, &mut dependencies).map_err(|error| advice::add(&dir, error))?;
    Ok(Output {
        image,
        messages: dir.into_messages(),
        dependencies,
    })
}

fn image(dir: &BuildDir, sources: &[PathBuf], dependencies: &mut Vec<u8>) -> Result<Vec<u8>> {
    let mut modules = sources
        .iter()
        .map(|source| translate(dir, source, dependencies));
    let first = modules.next().ok_or(Error::NoSources)??;
    let program = dir.merge(first, &modules.collect::<Result<Vec<_>>>()?)?;
    let program = libraries::add(dir, program)?;
    match &dir.options.target {
        Target::Cpu => cpu::build(dir, &program),
        Target::Nvidia(sm) => gpu::build_nvidia(dir, &program, sm),
        Target::Amd(_) => gpu::build_amd(dir, &program),
    }
}

fn translate(dir: &BuildDir, source: &Path, dependencies: &mut Vec<u8>) -> Result<String> {
    let rules = dir.write("d", "")?;
    let front_end = || {
        let mut clang = dir.front_end_for(source)?;
        if let Some(target) = &dir.options.make_target {
            clang.args(["-MMD", "-MP", "-MQ"]).arg(target);
            clang.arg("-MF").arg(&rules);
        }
        Result::Ok(clang)
    };
    let module = match dir.produce_text(front_end()?.arg(source)) {
        Err(error) if amd_templates::is_the_cause(&error) => {
            amd_templates::translate(dir, source, front_end()?)
        }
        result => result,
    }?;
    dir.options.target.check_processors(&module)?;
    dependencies.extend(std::fs::read(&rules).map_err(Error::file(rules))?);
    Ok(module)
}

//! Compiles kernels in a build script, as `offload cc` does. It needs clang 22 or later.
//!
//! ```no_run
//! // build.rs; the program then has `offload::include_kernels!("kernels")`.
//! offload_build::Kernels::new()
//!     .file("src/kernels.c")
//!     .targets(["cpu", "sm_80", "gfx90a"])
//!     .compile("kernels");
//! ```
//!
//! The target `cpu` also needs make and LLVM's headers, from which its first build makes the tool
//! `offload-lower`. `OFFLOAD_LOWER` names an installed one instead.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod dependencies;
mod lower;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs, process};

pub use offload_compiler::Error;
use offload_compiler::{Options, Output, Target};

/// The sources, flags and targets of one image.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Kernels {
    files: Vec<PathBuf>,
    flags: Vec<OsString>,
    targets: Vec<String>,
}

impl Kernels {
    /// With no sources and no targets.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a source in C, C++, CUDA, HIP, LLVM IR or bitcode.
    pub fn file(mut self, path: impl AsRef<Path>) -> Self {
        self.files.push(path.as_ref().into());
        self
    }

    /// Adds a flag for clang, such as `-DTILE=16`. It comes after `-O2`.
    pub fn flag(mut self, flag: impl Into<OsString>) -> Self {
        self.flags.push(flag.into());
        self
    }

    /// Adds targets: `cpu`, NVIDIA's such as `sm_90`, and AMD's such as `gfx90a`. The image has code
    /// for each, and PTX for NVIDIA's later GPUs.
    pub fn targets(mut self, targets: impl IntoIterator<Item: Into<String>>) -> Self {
        self.targets.extend(targets.into_iter().map(Into::into));
        self
    }

    /// Writes the image for `offload::include_kernels!(name)`, and tells Cargo what it is made from.
    /// On a failure it prints the cause and ends the build script.
    pub fn compile(&self, name: &str) {
        if let Err(cause) = self.write(name) {
            let cause = format!("cannot build the kernels {name:?}: {cause}");
            cause
                .lines()
                .for_each(|line| println!("cargo::error={line}"));
            process::exit(1);
        }
    }

    /// Gives the image itself, for use outside a build script.
    pub fn build(&self) -> Result<Vec<u8>, Error> {
        self.run().map(|output| output.image)
    }

    fn write(&self, name: &str) -> Result<(), Box<dyn std::error::Error>> {
        let folder = env::var_os("OUT_DIR").ok_or("OUT_DIR is not set: this is no build script")?;
        let output = self.run()?;
        for line in output.messages.lines() {
            println!("cargo::warning={line}");
        }
        // IR has no rules.
        let sources = self.files.iter().map(|file| file.display().to_string());
        let included = dependencies::files(&String::from_utf8_lossy(&output.dependencies));
        for file in sources.chain(included) {
            println!("cargo::rerun-if-changed={file}");
        }
        for setting in ["OFFLOAD_CLANG", "OFFLOAD_LIBCLC", lower::SETTING] {
            println!("cargo::rerun-if-env-changed={setting}");
        }
        Ok(fs::write(
            Path::new(&folder).join(format!("{name}.image")),
            output.image,
        )?)
    }

    fn run(&self) -> Result<Output, Error> {
        let (mut sources, flags) = offload_compiler::split_command_line(self.flags.clone())?;
        sources.extend_from_slice(&self.files);
        let mut builds = Vec::new();
        for target in &self.targets {
            let target = target.parse()?;
            if target == Target::Cpu {
                offload_compiler::use_lowering_tool(lower::find_or_build()?);
            }
            builds.push(Options {
                flags: flags.clone(),
                make_target: Some("image".into()),
                ..Options::new(target)
            });
        }
        if builds.is_empty() {
            return Err(Error::Unsupported("no target was given".into()));
        }
        offload_compiler::compile_bundle(&builds, &sources)
    }
}

//! `offload-lower`, which kernels for the CPU device need. It is built from the sources that came
//! with this crate, at its first use, so that a build for GPUs alone does not need LLVM's headers.

use std::fs::{self, File};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io, thread};

use offload_compiler::{Error, Result};

pub const SETTING: &str = "OFFLOAD_LOWER";
const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../lower");

pub fn find_or_build() -> Result<PathBuf> {
    if let Some(path) = offload_compiler::setting(SETTING) {
        return Ok(path);
    }
    build(env!("OUT_DIR").as_ref()).map_err(|cause| {
        Error::MissingTool(format!(
            "the target cpu needs offload-lower, which could not be built. Install make, clang 22 \
             and LLVM's headers (on Debian: apt-get install make clang-22 llvm-22-dev), or set \
             {SETTING} to the path of an installed one\n{cause}"
        ))
    })
}

fn build(folder: &Path) -> io::Result<PathBuf> {
    // Several build scripts may come at once.
    let lock = File::create(folder.join("lock"))?;
    lock.lock()?;
    // A path with a space in it would not get through make.
    let link = folder.join("lower");
    _ = fs::remove_file(&link);
    std::os::unix::fs::symlink(SOURCES, link)?;

    let jobs = env::var("NUM_JOBS").ok().and_then(|it| it.parse().ok());
    let jobs = jobs.or(thread::available_parallelism().ok());
    let mut make = Command::new("make");
    make.current_dir(folder).env_remove("MAKEFLAGS");
    make.arg(format!("--jobs={}", jobs.map_or(1, NonZero::get)));
    // That target would install system packages.
    make.args([
        "--silent",
        "--file=lower/lower.mk",
        "--old-file=lower-tools",
    ]);
    let ended = make
        .args(["LOWER=offload-lower", "offload-lower"])
        .output()?;
    match ended.status.success() {
        true => Ok(folder.join("offload-lower")),
        false => Err(io::Error::other(String::from_utf8_lossy(&ended.stderr))),
    }
}

//! The files that were installed with this command. They are found from its own place, so that an
//! install can be moved, and so that LLVM's library of the same name is never taken for ours.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

const SONAMES: [&str; 2] = ["libLLVMOffload.so.22.1", "libLLVMOffload.so.23.1"];

/// The one that the command itself calls.
pub fn library() -> Result<PathBuf> {
    in_lib(SONAMES[0])
}

pub fn check_libraries() -> Result<()> {
    SONAMES.iter().try_for_each(|name| in_lib(name).map(drop))
}

/// `redirect.c`, built.
pub fn hook() -> Result<PathBuf> {
    in_lib("liboffload-redirect.so")
}

fn in_lib(name: &str) -> Result<PathBuf> {
    let command = std::env::current_exe().context("cannot tell where offload is installed")?;
    let prefix = command.ancestors().nth(2).unwrap_or("/".as_ref());
    let path = prefix.join("lib").join(name);
    ensure!(
        path.is_file(),
        "{} is missing: offload needs the lib folder that was installed beside its own",
        path.display()
    );
    Ok(path)
}

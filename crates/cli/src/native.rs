//! `offload cc --target native`.

use anyhow::{Context, Result};
use offload_compiler::Target;

use crate::library::Library;

/// The first device's target. GPUs are listed first, so it is `cpu` only where there is none.
pub fn target() -> Result<Target> {
    let library = Library::start_with_every_backend()?;
    let first = library.devices()?.into_iter().next();
    let first = first.context("there is no device to build for: `offload info` says why")?;
    let target = first.architecture()?;
    eprintln!("offload: the native target is {target}");
    Ok(target.parse()?)
}

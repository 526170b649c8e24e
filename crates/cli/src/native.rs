//! What to pass to `offload cc --target` for a device.

use anyhow::{Context, Result, bail};
use offload_compiler::Target;

use crate::library::{Device, Library};
use crate::types::{DeviceInfo, DeviceType};

/// The first device's target. GPUs are listed first, so it is `cpu` only where there is none.
pub fn target() -> Result<Target> {
    let library = Library::start_with_every_backend()?;
    let first = library.devices()?.into_iter().next();
    let first = first.context("there is no device to build for: `offload info` says why")?;
    let target = target_of(first)?;
    eprintln!("offload: the native target is {target}");
    Ok(target.parse()?)
}

pub fn target_of(device: Device<'_>) -> Result<String> {
    if device.is(DeviceType::Cpu)? {
        return Ok("cpu".into());
    }
    match &*device.platform_name()? {
        "AMDGPU" => device.text(DeviceInfo::Name),
        "CUDA" => Ok(format!("sm_{}", compute_capability(device)?)),
        other => bail!("no target is known for a device of platform {other}"),
    }
}

/// No query tells it, but a device takes PTX for its own capability and none for a later one.
fn compute_capability(device: Device<'_>) -> Result<u32> {
    let (mut taken, mut refused) = (0, 1000);
    while refused - taken > 1 {
        let sm = u32::midpoint(taken, refused);
        let ptx = format!(".version 7.8\n.target sm_{sm}\n.address_size 64\n");
        match device.refusal(ptx.as_bytes())? {
            None => taken = sm,
            Some(_) => refused = sm,
        }
    }
    Ok(taken)
}

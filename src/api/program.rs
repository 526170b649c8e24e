//! Programs.

use crate::error::Result;
use crate::runtime::{Device, Handle, Program, RUNTIME};
use crate::types::Errc;

pub fn create(device: Handle<Device>, image: &[u8]) -> Result<Handle<Program>> {
    RUNTIME.programs.create(RUNTIME.devices.get(device)?, image)
}

pub fn is_valid_binary(device: Handle<Device>, image: &[u8]) -> Result<bool> {
    let device = RUNTIME.devices.get(device)?;
    let Err(cause) = RUNTIME.programs.check_image(device, image) else {
        return Ok(true);
    };
    // The API has no place for the reason of a refusal.
    match cause.code() {
        Errc::OutOfResources => return Err(cause),
        Errc::HostToolNotFound => log::error!("{cause}"),
        _ => log::debug!("{device} refuses an image: {cause}"),
    }
    Ok(false)
}

pub fn destroy(program: Handle<Program>) -> Result<()> {
    RUNTIME.programs.destroy(program)
}

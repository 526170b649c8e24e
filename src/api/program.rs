//! Programs.

use crate::error::Result;
use crate::runtime::{Device, Handle, Program};
use crate::types::Errc;

pub fn create(device: Handle<Device>, image: &[u8]) -> Result<Handle<Program>> {
    Program::create(device.get()?, image)
}

pub fn is_valid_binary(device: Handle<Device>, image: &[u8]) -> Result<bool> {
    let device = device.get()?;
    let Err(cause) = device.check_image(image) else {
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
    program.destroy()
}

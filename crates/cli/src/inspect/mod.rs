//! `offload inspect`.

mod code;
mod resources;

use std::fmt;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use offload_images::Format;
use serde::Serialize;

use crate::library::Library;
use crate::report::Style;
use crate::types::DeviceInfo;
use code::Code;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    style: Style,
    /// A cubin, fatbin, PTX, AMD code object, offload bundle, CPU image or LLVM bitcode
    image: PathBuf,
}

#[derive(Serialize)]
struct Report {
    format: String,
    bytes: usize,
    /// A fatbin or a bundle has code for several targets.
    code: Vec<Code>,
    devices: Vec<Verdict>,
}

#[derive(Serialize)]
struct Verdict {
    name: String,
    uid: String,
    accepts: bool,
    reason: Option<String>,
}

pub fn run(Arguments { style, image }: Arguments) -> Result<()> {
    style.print(&examine(&image).with_context(|| image.display().to_string())?)
}

fn examine(path: &Path) -> Result<Report> {
    // A device such as /dev/zero has no end.
    let file = std::fs::metadata(path)?.file_type();
    ensure!(!file.is_char_device(), "this is a device, not a file");
    let image = std::fs::read(path)?;
    let code = code::in_image(&image)?;
    let library = Library::start_with_every_backend()?;
    let verdicts = library.devices()?.into_iter().map(|device| {
        let reason = device.refusal(&image);
        Ok(Verdict {
            name: device.text(DeviceInfo::ProductName)?,
            uid: device.text(DeviceInfo::Uid)?,
            accepts: reason.is_none(),
            reason,
        })
    });
    Ok(Report {
        format: Format::of(&image).to_string(),
        bytes: image.len(),
        code,
        devices: verdicts.collect::<Result<_>>()?,
    })
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "The image is {}, {} bytes.\n", self.format, self.bytes)?;
        for code in &self.code {
            writeln!(f, "{code}")?;
        }
        for device in &self.devices {
            let (name, uid) = (&device.name, &device.uid);
            match &device.reason {
                None => writeln!(f, "Accepted by {name} ({uid})")?,
                Some(reason) => writeln!(f, "Refused by {name} ({uid}): {reason}")?,
            }
        }
        if self.devices.is_empty() {
            writeln!(f, "There is no device to ask: `offload info` says why.")?;
        }
        Ok(())
    }
}

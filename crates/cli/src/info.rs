//! `offload info`.

use std::fmt;

use anyhow::Result;
use serde::Serialize;

use crate::installation;
use crate::library::{Absent, Device, Library};
use crate::report::Style;
use crate::types::DeviceInfo;

#[derive(clap::Args)]
pub struct Arguments {
    /// List what `offload run --cpu` gives a program: the CPU device instead of the GPUs
    #[arg(long)]
    cpu: bool,
    #[command(flatten)]
    style: Style,
}

#[derive(Serialize)]
struct Report {
    version: &'static str,
    library: String,
    devices: Vec<Description>,
    absent: Vec<Absent>,
}

#[derive(Serialize)]
struct Description {
    platform: String,
    name: String,
    uid: String,
    target: String,
    driver_version: String,
    compute_units: u64,
    max_group_size: u64,
    memory_bytes: u64,
    /// `None` for a device that cannot be opened, as when another process has it to itself.
    free_memory_bytes: Option<u64>,
    local_memory_bytes: u64,
}

pub fn run(Arguments { cpu, style }: Arguments) -> Result<()> {
    let library = match cpu {
        true => Library::start_with("cpu"),
        false => Library::start(),
    }?;
    let devices = library.devices()?.into_iter().map(describe);
    style.print(&Report {
        version: env!("CARGO_PKG_VERSION"),
        library: installation::library()?.display().to_string(),
        devices: devices.collect::<Result<_>>()?,
        absent: library.absent(),
    })
}

fn describe(device: Device<'_>) -> Result<Description> {
    Ok(Description {
        platform: device.platform_name()?,
        name: device.text(DeviceInfo::ProductName)?,
        uid: device.text(DeviceInfo::Uid)?,
        target: device.architecture()?,
        driver_version: device.text(DeviceInfo::DriverVersion)?,
        compute_units: device.number(DeviceInfo::NumComputeUnits)?,
        max_group_size: device.number(DeviceInfo::MaxWorkGroupSize)?,
        memory_bytes: device.number(DeviceInfo::GlobalMemSize)?,
        free_memory_bytes: device.free_memory().ok(),
        local_memory_bytes: device.number(DeviceInfo::WorkGroupLocalMemSize)?,
    })
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "liboffload-rs {} at {}\n", self.version, self.library)?;
        for (number, device) in self.devices.iter().enumerate() {
            writeln!(f, "Device {number}: {device}")?;
        }
        for Absent { backend, reason } in &self.absent {
            writeln!(f, "No {backend} devices: {reason}")?;
        }
        Ok(())
    }
}

impl fmt::Display for Description {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.name)?;
        let free = self
            .free_memory_bytes
            .map(|bytes| format!("{} MiB", bytes >> 20));
        for (label, value) in [
            ("target", self.target.clone()),
            ("platform", self.platform.clone()),
            ("driver", self.driver_version.clone()),
            ("UID", self.uid.clone()),
            ("compute units", self.compute_units.to_string()),
            ("largest group", self.max_group_size.to_string()),
            ("memory", format!("{} MiB", self.memory_bytes >> 20)),
            ("free memory", free.unwrap_or("unknown".into())),
            (
                "local memory",
                format!("{} KiB", self.local_memory_bytes >> 10),
            ),
        ] {
            writeln!(f, "  {label:15}{value}")?;
        }
        Ok(())
    }
}

//! Finding out what kind of memory one side of a transfer is.

use super::Transfers;
use super::plan::Location;
use crate::backend::Home;
use crate::backend::owned::Buffer;
use crate::error::{Result, bail};
use crate::extent::Extent;
use crate::host_bytes::HostBytes;
use crate::profiler::Transfer;
use crate::runtime::device::Device;
use crate::runtime::memory::Registered;
use crate::types::AllocType;

/// One side, as the application has stated it. It may turn out to be memory that is known better.
pub enum Operand<'a> {
    Host(HostBytes<'a>),
    Device(&'static Device, Buffer),
}

impl Operand<'_> {
    pub fn extent(&self) -> Extent {
        match self {
            Self::Host(bytes) => bytes.extent(),
            Self::Device(_, buffer) => buffer.extent(),
        }
    }

    pub(super) fn device(&self) -> Option<&'static Device> {
        match self {
            Self::Host(_) => None,
            Self::Device(device, _) => Some(device),
        }
    }
}

/// Memory that a device or its driver knows. Transfers use it in the queue's own time.
#[derive(Clone)]
pub struct Known {
    pub device: &'static Device,
    pub buffer: Buffer,
}

pub enum Side<'a> {
    Known(Known),
    /// The application's own, which it may use again once the call returns. So is the next.
    Pageable(HostBytes<'a>),
    /// With the device that it is registered with.
    Registered(&'static Device, Registered),
}

impl Known {
    pub fn with(&self, buffer: Buffer) -> Self {
        let device = self.device;
        Self { device, buffer }
    }

    /// The GPU whose memory this is, or may have moved to. The host is left to handle the rest.
    pub fn gpu(&self) -> Option<&'static Device> {
        let is_on_gpu = matches!(self.buffer.home(), Home::Device(_) | Home::Managed)
            && !self.device.behaviour().shares_host_memory;
        is_on_gpu.then_some(self.device)
    }

    pub fn location(&self, seen_by: &Device) -> Location {
        match self.gpu() {
            _ if self.device.platform() != seen_by.platform() => Location::Foreign,
            Some(_) => Location::Gpu,
            None => Location::Host,
        }
    }
}

impl Side<'_> {
    pub fn extent(&self) -> Extent {
        match self {
            Self::Known(known) => known.buffer.extent(),
            _ => self.on_host().extent(),
        }
    }

    /// It is not in a GPU's device memory.
    pub fn on_host(&self) -> HostBytes<'_> {
        match self {
            Self::Known(known) => known.buffer.on_host(),
            Self::Pageable(bytes) => *bytes,
            Self::Registered(_, registered) => registered.host.on_host(),
        }
    }

    pub fn known(&self) -> Option<&Known> {
        match self {
            Self::Known(known) => Some(known),
            _ => None,
        }
    }

    /// What a stream of `device` can use, if the side is known or pinned for that.
    pub fn buffer_for(&self, device: &Device) -> Option<&Buffer> {
        match self {
            Self::Known(known) => {
                (known.device.platform() == device.platform()).then_some(&known.buffer)
            }
            Self::Registered(own, registered) if *own == device => {
                (registered.pinned.as_ref()).filter(|_| !device.behaviour().relocates_pins)
            }
            _ => None,
        }
    }

    pub fn location(&self, seen_by: &Device) -> Location {
        match self {
            Self::Known(known) => known.location(seen_by),
            _ if self.buffer_for(seen_by).is_some() => Location::Pinned,
            _ => Location::Pageable,
        }
    }

    pub fn gpu(&self) -> Option<&'static Device> {
        self.known()?.gpu()
    }

    /// The GPU without which the memory cannot be reached.
    pub fn sole_gpu(&self) -> Option<&'static Device> {
        (self.known().filter(|it| !it.buffer.host_can_reach()))?.gpu()
    }

    /// A copy from `from` to here, or with `None` a fill.
    pub fn transfer(&self, from: Option<&Side<'_>>, bytes: usize) -> Transfer {
        let kind = |side: &Side<'_>| {
            side.known()
                .map_or(AllocType::Host, |it| it.buffer.home().kind())
        };
        Transfer {
            to: kind(self),
            from: from.map(kind),
            bytes,
        }
    }
}

impl Transfers {
    /// The drivers of `others` are asked about it too, since applications pass their own driver
    /// allocations as host memory.
    pub(super) fn side<'a>(
        &self,
        operand: Operand<'a>,
        others: impl IntoIterator<Item = &'static Device>,
        role: &str,
    ) -> Result<Side<'a>> {
        let extent = operand.extent();
        if let Some((device, block)) = self.memory.block_buffer(extent) {
            let (offset, size) = (
                extent.address() - block.extent().address(),
                block.extent().len(),
            );
            if extent.len() > size - offset {
                bail!(
                    InvalidSize,
                    "the {role} runs past the end of its block: {} bytes at offset {offset} of {size}",
                    extent.len(),
                );
            }
            let buffer = block.narrow(offset, extent.len());
            return Ok(Side::Known(Known { device, buffer }));
        }
        if let Some((device, buffer)) = self.memory.global_buffer(extent) {
            return Ok(Side::Known(Known { device, buffer }));
        }
        let asked = operand.device().into_iter().chain(others);
        for device in asked.filter(|device| !device.is_virtual_host()) {
            if let Some(registered) = self.memory.registry(device).find(extent) {
                return Ok(Side::Registered(device, registered));
            }
            if let Some(context) = device.context_if_open()
                && let Some(buffer) = Buffer::locate(&context, extent)?
            {
                return Ok(Side::Known(Known { device, buffer }));
            }
        }
        Ok(match operand {
            Operand::Device(device, buffer) => Side::Known(Known { device, buffer }),
            Operand::Host(bytes) => Side::Pageable(bytes),
        })
    }

    /// Whether a kernel of any device may read or write the side, though it is the application's.
    pub(super) fn is_registered(&self, side: &Side<'_>) -> bool {
        let overlaps = |device| self.memory.registry(device).overlaps(side.extent());
        side.known().is_none() && self.devices.all().any(overlaps)
    }
}

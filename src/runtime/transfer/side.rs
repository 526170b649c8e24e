//! Finding out what kind of memory one side of a transfer is.

use crate::backend::{Home, Place};
use crate::error::{Result, bail};
use crate::extent::Extent;
use crate::profiler::Transfer;
use crate::runtime::device::Device;
use crate::runtime::memory::{self, BlockInfo, Registered};
use crate::shape::Span;
use crate::types::AllocType;

#[derive(Clone, Copy)]
pub enum Side {
    /// Memory that a device or its driver knows. Transfers run in the queue's own time.
    Known(&'static Device, Place),
    /// Pageable or registered memory, which the program may use again once the call returns.
    Program(Extent),
}

impl Side {
    /// `stated` is the device that the caller named for it, if any. `others` are asked about what
    /// was stated to be host memory, since programs pass their own driver allocations as that.
    pub fn of(
        extent: Extent,
        stated: Option<&'static Device>,
        others: impl IntoIterator<Item = &'static Device>,
        role: &str,
    ) -> Result<Self> {
        if let Some(block) = memory::find_block(extent.address()) {
            return Self::in_block(extent, block, role);
        }
        let stated = stated.filter(|device| !device.is_virtual_host());
        for device in stated
            .into_iter()
            .chain(others)
            .filter(|device| !device.is_virtual_host())
        {
            if let Some(Registered { host, .. }) = memory::registered(device, extent) {
                return Ok(Self::Program(host));
            }
            if let Some(open) = device.if_open()
                && let Some(home) = open.context.locate(extent)?
            {
                return Ok(Self::Known(device, Place { extent, home }));
            }
        }
        Ok(match stated {
            Some(device) => Self::Known(
                device,
                Place {
                    extent,
                    home: Home::Device(device.index),
                },
            ),
            None => Self::Program(extent),
        })
    }

    fn in_block(extent: Extent, block: BlockInfo, role: &str) -> Result<Self> {
        if !block.extent.contains(extent) {
            bail!(
                InvalidSize,
                "the {role} runs past the end of its block: {} bytes at offset {} of {}",
                extent.len(),
                extent.address() - block.extent.address(),
                block.extent.len()
            );
        }
        let home = match block.kind {
            AllocType::Host => Home::Host,
            AllocType::Device => Home::Device(block.device.index),
            AllocType::Managed => Home::Managed,
        };
        Ok(Self::Known(block.device, Place { extent, home }))
    }

    pub fn extent(self) -> Extent {
        match self {
            Self::Known(_, place) => place.extent,
            Self::Program(extent) => extent,
        }
    }

    /// A copy from `from` to here, or with `None` a fill.
    pub fn transfer(self, from: Option<Self>, bytes: usize) -> Transfer {
        let kind = |side| match side {
            Self::Known(_, place) => place.home.kind(),
            Self::Program(_) => AllocType::Host,
        };
        Transfer {
            to: kind(self),
            from: from.map(kind),
            bytes,
        }
    }

    /// Where a stream of `device` finds it, if it can.
    pub fn place_for(self, device: &Device) -> Option<Place> {
        match self {
            Self::Known(owner, place) if owner.platform() == device.platform() => Some(place),
            _ => None,
        }
    }

    /// The GPU whose memory this is, or may have moved to. The host is left to handle the rest.
    pub fn gpu(self) -> Option<&'static Device> {
        match self {
            Self::Known(
                device,
                Place {
                    home: Home::Device(_) | Home::Managed,
                    ..
                },
            ) => (!device.behaviour().shares_host_memory).then_some(device),
            _ => None,
        }
    }

    /// The GPU without which the memory cannot be reached.
    pub fn sole_gpu(self) -> Option<&'static Device> {
        self.gpu().filter(|_| {
            !matches!(
                self,
                Self::Known(
                    _,
                    Place {
                        home: Home::Managed,
                        ..
                    }
                )
            )
        })
    }
}

impl Span for Side {
    fn part(self, offset: usize, len: usize) -> Self {
        match self {
            Self::Known(device, place) => Self::Known(device, place.slice(offset, len)),
            Self::Program(extent) => Self::Program(extent.slice(offset, len)),
        }
    }
}

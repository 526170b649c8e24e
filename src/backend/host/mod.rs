//! The virtual host device: a name for the host's side of a copy. It runs no kernels.

mod context;

use std::sync::Arc;

use super::{Backend, Behaviour, Context, Device, DeviceInfo, Figure, GridUnit, Parallelism};
use crate::error::{Result, bail};
use crate::types::{DeviceType, PlatformBackend};

const NAME: &str = "Virtual Host Device";

pub static HOST: Backend = Backend {
    setting: "host",
    on_by_default: true,
    platform_name: "Host",
    platform_backend: PlatformBackend::Host,
    discover: || Ok(vec![Box::new(HostDevice::new())]),
};

/// From LLVM 23 on, it has memory and queues.
pub static HOST_WITH_QUEUES: Backend = Backend {
    discover: || Ok(vec![Box::new(HostDevice::with_queues())]),
    ..HOST
};

struct HostDevice(DeviceInfo);

/// Programs match on these values, so they are LLVM's.
impl HostDevice {
    fn with_queues() -> Self {
        Self(DeviceInfo {
            name: "Host Offload Device".into(),
            product_name: "Host".into(),
            vendor: "Unknown".into(),
            vendor_id: 1,
            driver_version: "Unknown".into(),
            max_allocation: 1,
            global_memory: 1,
            local_memory: 1,
            behaviour: Behaviour {
                shares_host_memory: true,
                ..Behaviour::default()
            },
            ..Self::new().0
        })
    }

    fn new() -> Self {
        Self(DeviceInfo {
            kind: DeviceType::Host,
            name: NAME.into(),
            product_name: NAME.into(),
            architecture: String::new(),
            uid: "HOST".into(),
            vendor: "Liboffload".into(),
            vendor_id: 0,
            driver_version: "22.1.8".into(),
            max_group_size: 1,
            max_group_dimensions: [1; 3].into(),
            max_work_size: u32::MAX,
            max_grid_dimensions: [u32::MAX; 3].into(),
            grid_unit: GridUnit::Groups,
            compute_units: 1,
            clock_mhz: Figure::Known(64),
            memory_clock_mhz: Figure::Known(64),
            address_bits: usize::BITS,
            max_allocation: 0,
            global_memory: 0,
            local_memory: 0,
            parallelism: Parallelism {
                waves: 1,
                needs_port_per_wave: false,
            },
            behaviour: Behaviour::default(),
        })
    }
}

impl Device for HostDevice {
    fn info(&self) -> &DeviceInfo {
        &self.0
    }

    fn check_image(&self, _: &[u8]) -> Result<()> {
        bail!(
            InvalidDevice,
            "the virtual host device runs no programs; OFFLOAD_BACKENDS=cpu lists a CPU device that does"
        )
    }

    fn open(&'static self) -> Result<Arc<dyn Context>> {
        if self.0.behaviour.shares_host_memory {
            return Ok(Arc::new(context::Host));
        }
        bail!(
            InvalidDevice,
            "the virtual host device has no queues or memory of its own; \
             OFFLOAD_BACKENDS=cpu lists a CPU device that has"
        )
    }
}

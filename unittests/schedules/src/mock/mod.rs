//! Devices in memory. They assert the contract of the backend traits, and their kernels are
//! closures that run on a thread for each stream.

mod driver;
mod objects;
pub mod rpc;
mod stream;

use std::sync::Arc;

use crate::backend::{self, Backend, Behaviour, DeviceInfo, DriverAccess, Figure, HOST};
use crate::error::Result;
use crate::types::{DeviceType, PlatformBackend};
pub use driver::assert_all_released;
pub use objects::{PLAIN_IMAGE, RPC_IMAGE, for_good};
pub use stream::{Body, add_to_stream};

/// A platform of one device.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Plain,
    LikeCuda,
    Shared,
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::Plain, Self::LikeCuda, Self::Shared];

    pub const fn backend(self, setting: &'static str) -> Backend {
        Backend {
            setting,
            on_by_default: true,
            platform_name: setting,
            platform_backend: PlatformBackend::Unknown,
            discover: match self {
                Self::Plain => || Self::Plain.discover(),
                Self::LikeCuda => || Self::LikeCuda.discover(),
                Self::Shared => || Self::Shared.discover(),
            },
        }
    }

    pub fn device_name(self) -> String {
        format!("{self:?}")
    }

    fn discover(self) -> Result<Vec<Box<dyn backend::Device>>> {
        let info = DeviceInfo {
            kind: DeviceType::Gpu,
            name: self.device_name(),
            product_name: String::new(),
            architecture: String::new(),
            uid: String::new(),
            vendor: String::new(),
            driver_version: String::new(),
            clock_mhz: Figure::Known(1),
            memory_clock_mhz: Figure::Known(1),
            max_allocation: 1 << 30,
            global_memory: 1 << 30,
            behaviour: Behaviour {
                releases_wait_for_kernels: self == Self::LikeCuda,
                batches: self == Self::LikeCuda,
                lends_streams: self != Self::Plain,
                ..Behaviour::default()
            },
            ..*(HOST.discover)()?[0].info()
        };
        Ok(vec![Box::new(Device(self, info))])
    }
}

struct Device(Kind, DeviceInfo);

impl backend::Device for Device {
    fn info(&self) -> &DeviceInfo {
        &self.1
    }

    fn check_image(&self, _: &[u8]) -> Result<()> {
        Ok(())
    }

    fn open(&'static self) -> Result<Arc<dyn backend::Context>> {
        Ok(Arc::new(objects::Context(self.0)))
    }

    fn application_access(&self) -> DriverAccess {
        match self.0 {
            Kind::Shared => DriverAccess::Loaded,
            _ => DriverAccess::None,
        }
    }
}

//! Platforms.

use super::query::{PlatformInfoSlot, Query};
pub use super::rpc_callback::register as register_rpc_callback;
use crate::error::Result;
use crate::runtime::{Handle, Platform, RUNTIME};
use crate::types::{API_VERSION, PlatformInfo};

pub fn info(platform: Handle<Platform>, query: Query<PlatformInfo>) -> Result<()> {
    let platform = RUNTIME.devices.platform(platform)?;
    match query.slot()? {
        PlatformInfoSlot::Name(slot) => slot.put(platform.name()),
        // Programs tell platforms apart by these strings, so they are LLVM's.
        PlatformInfoSlot::VendorName(slot) => slot.put("Unknown platform vendor"),
        PlatformInfoSlot::Version(slot) => slot.put(&format!("v{API_VERSION}")),
        PlatformInfoSlot::Backend(slot) => slot.put(platform.backend()),
    }
}

//! Copies and fills.

mod copy;
mod fill;
mod host;
mod plan;
mod side;
mod staged;

use super::device::Devices;
use super::memory::Memory;
use super::queue::Queues;
use super::tracker::Tracker;
pub use side::Operand;

/// What the warning about a long wait calls the copy.
const COPY: &str = "a copy of pageable or registered memory";

pub struct Transfers {
    pub(super) devices: &'static Devices,
    pub(super) tracker: &'static Tracker,
    pub(super) memory: &'static Memory,
    pub(super) queues: &'static Queues,
}

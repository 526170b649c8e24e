//! The facts that a backend states about its devices and kernels.

use once_cell::sync::OnceCell;

use crate::error::Result;
use crate::types::{DeviceType, Dimensions};

pub struct DeviceInfo {
    pub kind: DeviceType,
    pub name: String,
    pub product_name: String,
    /// The compiler's target for it.
    pub architecture: String,
    pub uid: String,
    pub vendor: String,
    pub vendor_id: u32,
    pub driver_version: String,
    /// Work-items in a group, in all and by axis.
    pub max_group_size: u32,
    pub max_group_dimensions: Dimensions,
    /// Reported, not enforced: devices run larger grids than 32 bits can say.
    pub max_work_size: u32,
    /// The largest grid by axis, counted in `grid_unit`.
    pub max_grid_dimensions: Dimensions,
    pub grid_unit: GridUnit,
    pub compute_units: u32,
    pub clock_mhz: Figure,
    pub memory_clock_mhz: Figure,
    pub address_bits: u32,
    pub max_allocation: u64,
    pub global_memory: u64,
    pub local_memory: u64,
    pub parallelism: Parallelism,
    pub behaviour: Behaviour,
}

/// A number that a driver may be slow to tell, so that only a program that wants it should pay.
pub enum Figure {
    Known(u32),
    OnDemand(OnceCell<u32>, Box<dyn Fn() -> Result<u32> + Send + Sync>),
}

impl Figure {
    pub fn on_demand(ask: impl Fn() -> Result<u32> + Send + Sync + 'static) -> Self {
        Self::OnDemand(OnceCell::new(), Box::new(ask))
    }

    pub fn get(&self) -> Result<u32> {
        match self {
            Self::Known(value) => Ok(*value),
            Self::OnDemand(value, ask) => value.get_or_try_init(ask).copied(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GridUnit {
    Groups,
    WorkItems,
}

/// How many waves can be in an RPC call at once.
#[derive(Clone, Copy, Debug)]
pub struct Parallelism {
    /// The waves that the device keeps resident.
    pub waves: u32,
    /// Whether a waiting wave can starve the one that it waits for, so that fewer ports than
    /// waves can deadlock.
    pub needs_port_per_wave: bool,
}

/// Whether the application calls a device's driver by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DriverAccess {
    None,
    /// It may load the driver at any time, as a statically linked CUDA runtime does.
    Possible,
    Loaded,
}

/// What the runtime must do differently for this device.
#[derive(Clone, Copy, Debug, Default)]
pub struct Behaviour {
    /// The device reaches all host memory, and the host all of the device's.
    pub shares_host_memory: bool,
    /// Loading, unloading, freeing and unpinning wait for every running kernel.
    pub releases_wait_for_kernels: bool,
    /// [`Stream::submit_batch`](super::Stream::submit_batch) is faster than single calls.
    pub batches: bool,
    /// [`Stream::fill`](super::Stream::fill) works.
    pub fills: bool,
    /// [`Stream::prefetch`](super::Stream::prefetch) moves managed memory.
    pub prefetches: bool,
    /// It can keep all groups of a launch resident together.
    pub cooperates: bool,
    /// The program may add work to a stream by itself, which fences and
    /// [`Stream::is_idle`](super::Stream::is_idle) then cover.
    pub lends_streams: bool,
    /// The host must keep off managed memory while any kernel runs, so it is like device memory.
    pub owns_managed_memory: bool,
    /// Kernels see pinned pages at an address that is not known until the pin is made, and that
    /// copies cannot use.
    pub relocates_pins: bool,
    /// A memory checker is watching, so each block must be an allocation of its exact size.
    pub exact_allocations: bool,
}

/// Where an argument lies in a kernel's block of them.
#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub offset: usize,
    pub size: usize,
}

#[derive(Clone, Debug)]
pub struct KernelInfo {
    /// The explicit ones, in order.
    pub parameters: Vec<Parameter>,
    /// The end of the last explicit parameter.
    pub argument_size: usize,
    /// Work-items in a group; at most the device's limit.
    pub max_group_size: u32,
    /// The one group shape that the code is compiled for, where the driver would take others.
    pub required_group_size: Option<Dimensions>,
    /// Bytes of dynamic local memory that fit beside the kernel's static share.
    pub max_dynamic_local: u32,
}

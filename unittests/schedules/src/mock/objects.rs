//! A mock's context, memory, modules and kernels.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use super::Kind;
use super::stream::{Fence, Stream};
use crate::backend::{self, Home, KernelInfo, Stage};
use crate::error::{Result, bail};
use crate::extent::Extent;
use crate::types::AllocType;

pub const PLAIN_IMAGE: &[u8] = b"plain";
pub const RPC_IMAGE: &[u8] = b"rpc";

pub struct Context(pub Kind);

impl backend::Context for Context {
    fn allocate(self: Arc<Self>, _: AllocType, size: usize) -> Result<Box<dyn backend::Memory>> {
        let mut driver = self.0.driver();
        if driver.capacity == Some(driver.allocations) {
            bail!(OutOfResources, "the mock is full");
        }
        driver.allocations += 1;
        Ok(Box::new(Memory(self.0, for_good(size))))
    }

    fn pin(self: Arc<Self>, _: Extent) -> Result<Box<dyn backend::Memory>> {
        bail!(Unsupported, "the mock pins nothing")
    }

    fn locate(&self, _: Extent) -> Result<Option<Home>> {
        Ok(None)
    }

    fn load(self: Arc<Self>, image: &[u8]) -> Result<Box<dyn backend::Module>> {
        self.0.load();
        Ok(Box::new(Module(Kernel {
            kind: self.0,
            uses_rpc: image == RPC_IMAGE,
            in_flight: Arc::default(),
        })))
    }

    fn create_stream(self: Arc<Self>) -> Result<Box<dyn backend::Stream>> {
        Ok(Box::new(Stream::start()?))
    }

    fn create_fence(self: Arc<Self>) -> Result<Arc<dyn backend::Fence>> {
        Ok(Arc::<Fence>::default())
    }

    fn check_alive(&self) -> Result<()> {
        Ok(())
    }
}

/// Memory that lasts as long as the schedule's process.
pub fn for_good(size: usize) -> Extent {
    const ALIGNMENT: usize = 256;
    let start = vec![0u8; size + ALIGNMENT]
        .leak()
        .as_mut_ptr()
        .expose_provenance();
    Extent::new(start.next_multiple_of(ALIGNMENT), size)
}

struct Memory(Kind, Extent);

impl backend::Memory for Memory {
    fn extent(&self) -> Extent {
        self.1
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        self.0.release(|driver| &mut driver.allocations);
    }
}

/// It has the same kernel under every name.
struct Module(Kernel);

impl backend::Module for Module {
    fn kernel(&self, _: &str) -> Result<Option<Box<dyn backend::Kernel>>> {
        Ok(Some(Box::new(self.0.clone())))
    }

    fn kernel_names(&self) -> Vec<&str> {
        Vec::new()
    }

    fn global(&self, name: &str) -> Result<Option<Extent>> {
        Ok((self.0.uses_rpc && name == offload_images::RPC_CLIENT).then(|| for_good(1)))
    }

    fn lifetime_kernel(&self, _: Stage) -> Result<Option<Box<dyn backend::Kernel>>> {
        Ok(None)
    }

    fn lanes(&self) -> u32 {
        1
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        let in_flight = self.0.in_flight.load(SeqCst);
        assert_eq!(in_flight, 0, "a module is unloaded under its kernels");
        self.0.kind.release(|driver| &mut driver.modules);
    }
}

/// Runs the [`Body`](super::Body) that its argument names.
#[derive(Clone)]
pub struct Kernel {
    kind: Kind,
    uses_rpc: bool,
    /// Of the whole module.
    in_flight: Arc<AtomicUsize>,
}

impl Kernel {
    pub fn begin(&self) {
        self.in_flight.fetch_add(1, SeqCst);
        self.kind.kernel_begins(self.uses_rpc);
    }

    pub fn end(&self) {
        self.kind.kernel_ends(self.uses_rpc);
        self.in_flight.fetch_sub(1, SeqCst);
    }
}

impl backend::Kernel for Kernel {
    fn info(&self) -> &KernelInfo {
        static INFO: KernelInfo = KernelInfo {
            parameters: Vec::new(),
            argument_size: size_of::<usize>(),
            max_group_size: 1,
            required_group_size: None,
            max_dynamic_local: 0,
        };
        &INFO
    }

    fn best_group_size(&self, _: u32) -> Result<u32> {
        Ok(1)
    }

    fn resident_groups(&self, _: u32, _: u32) -> Result<u32> {
        Ok(1)
    }
}

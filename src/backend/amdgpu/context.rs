//! An open GPU.

use std::sync::{Arc, Once};
use std::time::Duration;

use hsa_sys::HSA_AMD_AGENT_INFO_MEMORY_AVAIL;
use parking_lot::Mutex;

use super::agent::Agent;
use super::driver::query;
use super::fence::AmdFence;
use super::mark::{self, Mark};
use super::memory::{Lock, Mapping};
use super::module::AmdModule;
use super::platform::Platform;
use super::queue::Queue;
use super::queue_set::QueueSet;
use super::scratch::ScratchUsers;
use super::stream::AmdStream;
use super::{fault, in_flight};
use crate::backend::{Context, Fence, Home, Memory, Module, Native, Stream};
use crate::backoff::Backoff;
use crate::error::Result;
use crate::extent::Extent;
use crate::settings;
use crate::types::AllocType;

/// LLVM's default.
const DEFAULT_STACK_SIZE: usize = 16 << 10;
/// How long the work of a lost GPU gets to end by itself.
const GRACE: Duration = Duration::from_millis(500);

pub struct AmdContext {
    pub agent: &'static Agent,
    pub queues: QueueSet,
    pub scratch: ScratchUsers,
    /// The end of the latest cooperative launch. Two of them could each get half of the GPU and
    /// wait for the rest, so each comes after the one before. ROCr's own cooperative queue would do
    /// that too, but it takes no error callback, and a trap in it would abort the process.
    pub cooperative: Mutex<Option<Mark>>,
    /// Bytes per work-item, for kernels whose need the compiler could not bound.
    pub stack_size: usize,
    stopped: Once,
}

impl AmdContext {
    pub fn open(agent: &'static Agent) -> Result<Arc<Self>> {
        agent.check_alive()?;
        fault::listen()?;
        let stack_size = settings::llvm_size("LIBOMPTARGET_STACK_SIZE");
        let context = Arc::new(Self {
            agent,
            queues: QueueSet::new(agent),
            scratch: ScratchUsers::default(),
            cooperative: Mutex::default(),
            stack_size: stack_size.unwrap_or(DEFAULT_STACK_SIZE),
            stopped: Once::new(),
        });
        *agent.context.lock() = Arc::downgrade(&context);
        Ok(context)
    }

    /// Whether a kernel or a copy of ours may still be running.
    pub fn is_busy(&self) -> bool {
        self.queues.running().next().is_some() || in_flight::is_copying(self.agent)
    }

    /// Copies cannot be stopped. A queue can, but ROCr crashes if it then has a fault of that
    /// queue to report, and faults often come together. So all work first gets time to end.
    fn stop(&self) {
        Backoff::default().within(GRACE, || !self.is_busy());
        self.queues.running().for_each(Queue::stop);
    }

    /// Whether `mark`, which this GPU's work depends on, is reached. Fails if it never will be.
    pub fn poll(&self, mark: &Mark) -> Result<bool> {
        if mark.is_reached() {
            return Ok(true);
        }
        if let Err(cause) = mark.check_reachable() {
            self.agent.lose(cause);
        }
        in_flight::find_stalls();
        self.check_alive().map(|()| false)
    }
}

impl Context for AmdContext {
    fn allocate(self: Arc<Self>, kind: AllocType, size: usize) -> Result<Box<dyn Memory>> {
        let pool = match kind {
            AllocType::Device => &self.agent.memory,
            AllocType::Host | AllocType::Managed => &Platform::get().host_pool,
        };
        Ok(Box::new(pool.allocate(size)?))
    }

    fn pin(self: Arc<Self>, host: Extent) -> Result<Box<dyn Memory>> {
        Ok(Box::new(Lock::new(host)?))
    }

    fn locate(&self, extent: Extent) -> Result<Option<Home>> {
        Ok(Mapping::find(extent)?.and_then(|mapping| mapping.home(extent, self.agent)))
    }

    fn load(self: Arc<Self>, image: &[u8]) -> Result<Box<dyn Module>> {
        // The loader copies through the GPU, and would wait for ever on one that has faulted.
        self.check_alive()?;
        Ok(Box::new(AmdModule::load(self, image)?))
    }

    fn create_stream(self: Arc<Self>) -> Result<Box<dyn Stream>> {
        Ok(Box::new(AmdStream::new(self)))
    }

    fn create_fence(self: Arc<Self>) -> Result<Arc<dyn Fence>> {
        Ok(Arc::new(AmdFence::new(self)))
    }

    fn free_memory(&self) -> Result<u64> {
        // SAFETY: the header gives this attribute's type.
        unsafe {
            query!(
                u64,
                hsa_agent_get_info(self.agent.handle, HSA_AMD_AGENT_INFO_MEMORY_AVAIL)
            )
        }
    }

    fn native(&self) -> Option<Native> {
        Some(Native::HsaAgent(self.agent.handle.handle))
    }

    /// A fault stops only its own queue. The rest are stopped before anyone hears of it, since
    /// the error tells the runtime that their memory is no longer in use.
    fn check_alive(&self) -> Result<()> {
        (self.agent.check_alive()).inspect_err(|_| self.stopped.call_once(|| self.stop()))
    }
}

impl Drop for AmdContext {
    fn drop(&mut self) {
        match self.check_alive() {
            Ok(()) => self.queues.destroy(),
            Err(_) => self.queues.abandon(),
        }
        self.scratch.clear();
        *self.cooperative.get_mut() = None;
        in_flight::sweep();
        mark::destroy_spare_signals();
    }
}

//! A point in a stream that the host and other streams can wait for.

use std::any::Any;
use std::sync::Arc;
use std::time::Duration;

use hsa_sys::HSA_SIGNAL_CONDITION_LT;
use parking_lot::RwLock;

use super::context::AmdContext;
use super::mark::Mark;
use crate::backend::Fence;
use crate::error::Result;

/// A fault fires no signal, so a sleeper looks for one this often. The runtime spins for 200 µs
/// before each sleep, which makes a long wait cost 0.2% of a core.
const FAULT_CHECK: Duration = Duration::from_millis(100);

pub struct AmdFence {
    /// It wakes sleepers. `None` where the stream had no unfinished work.
    mark: RwLock<Option<Mark>>,
    context: Arc<AmdContext>,
}

impl AmdFence {
    pub fn new(context: Arc<AmdContext>) -> Self {
        let mark = RwLock::new(None);
        Self { mark, context }
    }

    pub fn of(fence: &Arc<dyn Fence>) -> &Self {
        let fence: &dyn Any = &**fence;
        fence.downcast_ref().expect("the fence is this platform's")
    }

    pub fn arm(&self, mark: Option<Mark>) {
        *self.mark.write() = mark;
    }

    pub fn mark(&self) -> Option<Mark> {
        self.mark.read().clone()
    }
}

impl Fence for AmdFence {
    fn is_reached(&self) -> Result<bool> {
        let mark = self.mark.read();
        mark.as_ref()
            .map_or(Ok(true), |mark| self.context.poll(mark))
    }

    fn sleep(&self) -> Result<()> {
        if let Some(mark) = self.mark() {
            while !self.context.poll(&mark)? {
                // Not "equal to 0", which a failed copy's signal never is.
                mark.signal().sleep(HSA_SIGNAL_CONDITION_LT, 1, FAULT_CHECK);
            }
        }
        Ok(())
    }
}

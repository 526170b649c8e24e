//! A GPU's HSA queues, and which of them a stream gets.
//!
//! No stream owns a queue. One that has no unfinished packets takes any idle queue, so there are
//! only as many queues as streams that were ever busy at once, up to a limit.

use std::mem;

use parking_lot::{Mutex, MutexGuard};

use super::agent::Agent;
use super::packet::Sharing;
use super::queue::{Queue, Writer};
use crate::error::Result;
use crate::settings;
use crate::types::Errc;

/// As in LLVM and HIP. ROCr allows 128, but the GPU runs far fewer at once, and each takes memory to
/// save its waves in: about 185 MB on an MI300X.
const DEFAULT_LIMIT: usize = 4;

pub struct QueueSet {
    agent: &'static Agent,
    queues: boxcar::Vec<Queue>,
    limit: usize,
    /// Queues are made one at a time.
    growing: Mutex<()>,
}

impl QueueSet {
    pub fn new(agent: &'static Agent) -> Self {
        let wanted = settings::llvm_size("LIBOMPTARGET_AMDGPU_NUM_HSA_QUEUES");
        let limit = wanted
            .unwrap_or(DEFAULT_LIMIT)
            .min(agent.max_queues as usize);
        Self {
            agent,
            queues: boxcar::Vec::new(),
            limit: limit.max(1),
            growing: Mutex::new(()),
        }
    }

    pub fn lock(&self, index: usize) -> MutexGuard<'_, Writer> {
        self.queues[index].lock()
    }

    /// An idle queue if there can be one, by preference that at `index`. Otherwise `home` is shared,
    /// or else the queue with the fewest packets. Sets `index` to the choice.
    pub fn claim(&self, index: &mut usize, home: Option<usize>) -> Result<MutexGuard<'_, Writer>> {
        loop {
            let count = self.queues.count();
            for candidate in [*index].into_iter().chain(0..count) {
                if let Some(mut writer) = self.queues.get(candidate).and_then(Queue::lock_if_idle) {
                    (*index, writer.sharing) = (candidate, Sharing::Exclusive);
                    return Ok(writer);
                }
            }
            if self.grow()? == count {
                let least_busy = || (0..count).min_by_key(|&it| self.queues[it].load());
                *index = home.or_else(least_busy).expect("the limit is at least 1");
                let mut writer = self.lock(*index);
                writer.sharing = Sharing::Shared;
                return Ok(writer);
            }
        }
    }

    /// Adds a queue if there can be more, and counts them.
    fn grow(&self) -> Result<usize> {
        self.agent.check_alive()?;
        let _one_at_a_time = self.growing.lock();
        let count = self.queues.count();
        if count < self.limit {
            match Queue::new(self.agent) {
                Ok(queue) => _ = self.queues.push(queue),
                // Other users of the GPU count against its limit too.
                Err(cause) if count > 0 && cause.code() == Errc::OutOfResources => {
                    log::debug!("sharing an HSA queue, since {cause}");
                }
                Err(cause) => return Err(cause),
            }
        }
        Ok(self.queues.count())
    }

    /// Those in which a kernel may still be running.
    pub fn running(&self) -> impl Iterator<Item = &Queue> {
        let queues = self.queues.iter().map(|(_, queue)| queue);
        queues.filter(|queue| queue.is_running(self.agent))
    }

    pub fn destroy(&mut self) {
        self.queues.clear();
    }

    /// For stopped queues. ROCr's `hsa_queue_destroy` waits for the queue's error handler, which
    /// after a page fault has left without saying so.
    pub fn abandon(&mut self) {
        mem::forget(mem::take(&mut self.queues));
    }
}

//! One HSA queue, and the writing of packets into it.

use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicU32, Ordering};
use std::thread;
use std::time::Duration;

use hsa_sys::*;
use parking_lot::{Mutex, MutexGuard};

use super::agent::Agent;
use super::driver::{self, call, hsa, query};
use super::fault;
use super::in_flight::{self, Operation};
use super::kernargs::KernargRing;
use super::kernel::AmdKernel;
use super::mark::Mark;
use super::packet::{Packet, Sharing};
use super::signal::SignalKind;
use super::unfinished::Unfinished;
use crate::backend::Launch;
use crate::backoff::{Backoff, Spin};
use crate::error::Result;

/// In packets.
const QUEUE_SIZE: u32 = 4096;
/// A writer that finds the queue full spins this long, and then naps for as long at a time. The
/// GPU has thousands of packets to get on with.
const FULL_PAUSE: Duration = Duration::from_micros(100);

pub struct Queue {
    /// Declared first: the GPU must let go of the queue before the writer's memory is freed.
    raw: RawQueue,
    writer: Mutex<Writer>,
}

struct RawQueue(NonNull<hsa_queue_t>);

/// The right to add packets. Holding it from reserving a slot to ringing the doorbell keeps the
/// doorbell's values rising.
pub struct Writer {
    agent: &'static Agent,
    raw: NonNull<hsa_queue_t>,
    next_index: u64,
    /// As last seen. It is read again only when the queue looks full.
    read_index: u64,
    pub sharing: Sharing,
    unfinished: Unfinished,
    kernargs: KernargRing,
}

// SAFETY: the runtime's queue functions work on any thread, and the mutex guards the slots.
unsafe impl Send for Queue {}
// SAFETY: as above.
unsafe impl Sync for Queue {}

impl Queue {
    pub fn new(agent: &'static Agent) -> Result<Self> {
        let kernargs = KernargRing::new()?;
        let raw = RawQueue::new(agent)?;
        // Any queue may get a profiled event. HIP turns this on for all of its queues too.
        // SAFETY: the queue is alive.
        unsafe { call!(hsa_amd_profiling_set_profiler_enabled(raw.0.as_ptr(), 1)) }?;
        let writer = Mutex::new(Writer {
            agent,
            raw: raw.0,
            next_index: 0,
            read_index: 0,
            sharing: Sharing::Exclusive,
            unfinished: Unfinished::default(),
            kernargs,
        });
        Ok(Self { raw, writer })
    }

    pub fn lock(&self) -> MutexGuard<'_, Writer> {
        self.writer.lock()
    }

    /// `None` if the queue has unfinished packets, or is getting one.
    pub fn lock_if_idle(&self) -> Option<MutexGuard<'_, Writer>> {
        let mut writer = self.writer.try_lock()?;
        (writer.unfinished.retire() == 0).then_some(writer)
    }

    /// Its unfinished packets. One that is getting a packet may be full, and counts as that.
    pub fn load(&self) -> usize {
        let writer = self.writer.try_lock();
        writer.map_or(QUEUE_SIZE as usize, |mut it| it.unfinished.retire())
    }

    /// Whether a kernel of it may still be running.
    pub fn is_running(&self, agent: &Agent) -> bool {
        !agent.halted.includes(self.raw.0.addr().get()) && self.load() > 0
    }

    /// Aborts the queue's kernels and makes it ignore all further packets.
    pub fn stop(&self) {
        // SAFETY: the queue is alive.
        driver::log_failure(unsafe { call!(hsa_queue_inactivate(self.raw.0.as_ptr())) });
    }
}

impl RawQueue {
    fn new(agent: &'static Agent) -> Result<Self> {
        let no_hint = u32::MAX;
        // SAFETY: the callback gets the agent that it expects, and the function stores a pointer.
        let raw = unsafe {
            query!(
                *mut hsa_queue_t,
                hsa_queue_create(
                    agent.handle,
                    QUEUE_SIZE.min(agent.max_queue_size),
                    HSA_QUEUE_TYPE_MULTI,
                    Some(fault::on_queue_error),
                    ptr::from_ref(agent).cast_mut().cast(),
                    no_hint,
                    no_hint,
                )
            )
        }?;
        Ok(Self(NonNull::new(raw).expect("success means a queue")))
    }
}

impl Drop for RawQueue {
    fn drop(&mut self) {
        // SAFETY: the queue is alive and idle, and this is not its callback.
        driver::log_failure(unsafe { call!(hsa_queue_destroy(self.0.as_ptr())) });
    }
}

impl Writer {
    /// A kernel that starts a stream's work, or shares the queue, gets a signal that the host can
    /// sleep on. It is then spared the barrier packet of a wait, which would hold up the queue.
    pub fn dispatch(&mut self, kernel: &AmdKernel, launch: Launch<'_>) -> Result<Mark> {
        self.wait_for_slot()?;
        let mut body = kernel.packet(launch.grid);
        let (size, align) = kernel.kernarg_layout();
        let mut kernargs = None;
        if size > 0 {
            let is_read = |segment| self.unfinished.reads(segment);
            let block = wait_for(self.agent, || self.kernargs.take(size, align, is_read))?;
            // SAFETY: the block is host memory that nothing else uses until it is published.
            let bytes = unsafe { std::slice::from_raw_parts_mut(block.as_ptr(), size) };
            kernel.write_kernargs(bytes, launch);
            body.kernarg_address = block.as_ptr();
            kernargs = Some(block);
        }
        let kind = match (self.unfinished.retire(), self.sharing) {
            (1.., Sharing::Exclusive) => SignalKind::Polled,
            _ => SignalKind::Interrupt,
        };
        let done = Mark::new(self.agent, kind)?;
        self.publish(Packet::dispatch(body, &done, self.sharing));
        self.unfinished.add(done.clone(), kernargs);
        Ok(done)
    }

    /// Holds later packets back until `after` is reached.
    pub fn barrier(&mut self, after: &[Mark], kind: SignalKind) -> Result<Mark> {
        self.wait_for_slot()?;
        let done = Mark::new(self.agent, kind)?;
        self.publish(Packet::barrier(after, &done, self.sharing));
        self.unfinished.add(done.clone(), None);
        in_flight::add(Operation {
            owner: self.agent,
            copy: None,
            after: after.into(),
            done: done.clone(),
        });
        Ok(done)
    }

    fn descriptor(&self) -> hsa_queue_t {
        // SAFETY: the queue is alive, and its descriptor never changes.
        unsafe { self.raw.read() }
    }

    /// Comes before the slot is reserved, because a reserved slot that is never published would
    /// stall the queue.
    fn wait_for_slot(&mut self) -> Result<()> {
        let size = u64::from(self.descriptor().size);
        wait_for(self.agent, || {
            if self.next_index - self.read_index >= size {
                // SAFETY: the queue is alive.
                self.read_index =
                    unsafe { hsa().hsa_queue_load_read_index_scacquire(self.raw.as_ptr()) };
            }
            (self.next_index - self.read_index < size).then_some(())
        })
    }

    fn publish(&mut self, packet: Packet) {
        let (hsa, queue) = (hsa(), self.descriptor());
        // SAFETY: the queue is alive, and `wait_for_slot` saw the GPU leave this slot. The GPU
        // reads nothing but the first word until the release store has changed that.
        unsafe {
            let index = hsa.hsa_queue_add_write_index_relaxed(self.raw.as_ptr(), 1);
            let slots = queue.base_address.cast::<Packet>();
            let slot = slots.add((index & u64::from(queue.size - 1)) as usize);
            (&raw mut (*slot).rest).write(packet.rest);
            AtomicU32::from_ptr(&raw mut (*slot).first).store(packet.first, Ordering::Release);
            hsa.hsa_signal_store_screlease(queue.doorbell_signal, index as i64);
            self.next_index = index + 1;
        }
    }
}

/// Waits for room that only the GPU's progress can make.
fn wait_for<T>(agent: &Agent, mut room: impl FnMut() -> Option<T>) -> Result<T> {
    let mut backoff = Backoff::new(FULL_PAUSE);
    loop {
        agent.check_alive()?;
        if let Some(room) = room() {
            return Ok(room);
        }
        if backoff.spin() == Spin::Over {
            in_flight::find_stalls();
            thread::sleep(FULL_PAUSE);
        }
    }
}

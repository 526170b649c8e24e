//! The packet processor and the copy engines: threads that start whatever is ready, in any order
//! that HSA allows. There is a thread for each running job, since a kernel may wait for another.

use std::time::Duration;

use hsa_sys::*;
use parking_lot::{Condvar, MutexGuard};
use stand_in_common::grid::Fault;
use stand_in_common::stop;

use crate::caches::Origin;
use crate::copy::Transfer;
use crate::dispatch::Dispatch;
use crate::links::Links;
use crate::packet::{Header, Packet};
use crate::profiling;
use crate::queue::QueueId;
use crate::runtime::{self, Guard, Runtime};
use crate::topology::SETTINGS;

const MAX_THREADS: usize = 256;
/// A copy may pass this many earlier ones.
const COPY_WINDOW: usize = 64;
/// How often work looks at a signal that only a write to memory may change.
const POLL: Duration = Duration::from_millis(2);
const MAX_DELAY_MICROS: u64 = 200;

/// Idle threads wait on this.
pub static WORK: Condvar = Condvar::new();
/// Notified when a dispatch or a queue's callback has ended.
pub static SETTLED: Condvar = Condvar::new();

/// A failure that a test has planned for the next dispatch.
#[derive(Clone, Copy)]
pub enum Mishap {
    QueueError(hsa_status_t),
    PageFault(u64),
}

enum Job {
    Kernel(QueueId, Packet),
    Copy(Transfer),
}

#[derive(Default)]
pub struct Engine {
    ready: Vec<Job>,
    threads: usize,
    busy: usize,
    pub running_kernels: usize,
    // The rest is set by a test.
    pub paused: bool,
    pub skip_kernels: bool,
    pub next_mishap: Option<Mishap>,
    pub fail_next_copy: bool,
}

impl Runtime {
    /// Makes sure that some thread will look for work.
    pub fn wake_engine(&mut self) {
        let engine = &mut self.engine;
        if engine.busy < engine.threads {
            WORK.notify_one();
        } else if engine.threads < MAX_THREADS && self.users > 0 {
            engine.threads += 1;
            self.spawn("hsa engine", serve);
        }
    }

    fn next_job(&mut self) -> Option<Job> {
        if self.engine.paused {
            return None;
        }
        let queues = Vec::from_iter(self.queues.keys().copied());
        // One queue's barrier packet may release another's.
        while (queues.iter()).fold(false, |moved, &queue| self.step(queue) | moved) {}
        self.start_copies();
        let ready = &mut self.engine.ready;
        (!ready.is_empty()).then(|| ready.swap_remove(self.dice.usize(..ready.len())))
    }

    /// Moves a queue on by one packet, if it can.
    fn step(&mut self, id: QueueId) -> bool {
        let queue = self.queues.get_mut(&id).expect("a listed queue");
        queue.look_ahead();
        if let Some(barrier) = &mut queue.barrier {
            barrier.links.waits.retain(|&signal| {
                let seen = self.signals.consume(signal);
                if seen {
                    let origin = self.signals.state(signal).origin;
                    queue.debts.follow(queue.gpu, signal, origin);
                }
                !seen
            });
            let Some(passed) = queue.barrier.take_if(|it| it.links.waits.is_empty()) else {
                return false;
            };
            (self.caches).acquire(queue.gpu, &mut queue.debts, passed.header());
            let origin = (self.caches).release(queue.gpu, &mut queue.debts, passed.header(), None);
            self.note_time(id, &passed.links, profiling::ticks());
            self.complete(&passed.links, origin, |value| value - 1);
            return true;
        }
        let held = |header: Header| header.barrier_bit() && queue.in_flight > 0;
        if queue.waiting.front().is_none_or(|next| held(next.header())) {
            return false;
        }
        let packet = queue.take_oldest().expect("a waiting packet");
        let header = packet.header();
        let Some(dispatch) = &packet.dispatch else {
            queue.barrier = Some(packet);
            return true;
        };
        self.caches.acquire(queue.gpu, &mut queue.debts, header);
        (self.caches).check_acquired(queue.gpu, &queue.debts, header, dispatch);
        queue.in_flight += 1;
        queue.scratch = queue.scratch.max(dispatch.scratch);
        let gpu = queue.gpu;
        let siblings = self.queues.values().filter(|queue| queue.gpu == gpu);
        if siblings.map(|queue| queue.scratch).sum::<u64>() > gpu.scratch_pool() {
            self.report_queue_error(id, HSA_STATUS_ERROR_OUT_OF_RESOURCES);
        }
        self.engine.ready.push(Job::Kernel(id, packet));
        true
    }

    fn start_copies(&mut self) {
        let mut index = 0;
        while index < self.copies.len().min(COPY_WINDOW) {
            let engine = self.copies[index].engine;
            let is_next = !SETTINGS.copies_in_order
                || self.copies.range(..index).all(|copy| copy.engine != engine);
            let waits = &mut self.copies[index].links.waits;
            waits.retain(|&signal| {
                let seen = self.signals.consume(signal);
                if seen {
                    let origin = self.signals.state(signal).origin;
                    origin.check_released(signal, "a copy");
                }
                !seen
            });
            match waits.is_empty() && is_next {
                true => (self.engine.ready).extend(self.copies.remove(index).map(Job::Copy)),
                false => index += 1,
            }
        }
    }

    /// Hardware polls the signals that it waits for, and so sees writes that raise no interrupt.
    fn must_poll(&mut self) -> bool {
        let barriers = self.queues.values().flat_map(|queue| &queue.barrier);
        let copies = self.copies.iter().take(COPY_WINDOW);
        let links = (barriers.map(|it| &it.links)).chain(copies.map(|it| &it.links));
        let mut awaited = links.flat_map(|links| &links.waits);
        awaited.any(|&signal| self.signals.state(signal).producers == 0)
    }

    fn finish_kernel(&mut self, id: QueueId, packet: &Packet, completed: bool) {
        let queue = self.queues.get_mut(&id).expect("a queue outlives its work");
        queue.in_flight -= 1;
        if queue.in_flight == 0 {
            queue.scratch = 0;
        }
        if completed {
            let (header, kernel) = (packet.header(), packet.dispatch.as_ref());
            let origin = (self.caches).release(queue.gpu, &mut queue.debts, header, kernel);
            self.complete(&packet.links, origin, |value| value - 1);
        } else {
            packet.links.release(&mut self.signals);
        }
        SETTLED.notify_all();
    }

    fn complete(&mut self, links: &Links, origin: Origin, change: fn(i64) -> i64) {
        links.release(&mut self.signals);
        if let Some(signal) = links.completion {
            if !SETTINGS.pcie_atomics && signal.value() != 1 {
                stop!("without PCIe atomics, {signal} must be 1 when work completes");
            }
            self.signals.update(signal, origin, change);
            self.wake_handlers();
        }
    }
}

fn serve() {
    let mut runtime = runtime::lock();
    let mut rested = true;
    while runtime.users > 0 {
        let Some(job) = runtime.next_job() else {
            match runtime.must_poll() {
                true => _ = WORK.wait_for(&mut runtime, POLL),
                false => WORK.wait(&mut runtime),
            }
            rested = true;
            continue;
        };
        runtime.engine.busy += 1;
        if !runtime.engine.ready.is_empty() || runtime.must_poll() {
            runtime.wake_engine();
        }
        // Some jobs start late, so that whatever fails to wait for them gets ahead.
        if std::mem::take(&mut rested) && runtime.dice.u8(..4) == 0 {
            let delay = Duration::from_micros(runtime.dice.u64(..MAX_DELAY_MICROS));
            MutexGuard::unlocked(&mut runtime, || std::thread::sleep(delay));
        }
        match job {
            Job::Copy(transfer) => run_copy(&mut runtime, transfer),
            Job::Kernel(queue, packet) => {
                let dispatch = packet.dispatch.as_ref().expect("a kernel's packet");
                let start = profiling::ticks();
                let completed = run_kernel(&mut runtime, queue, dispatch);
                if completed {
                    runtime.note_time(queue, &packet.links, start);
                }
                runtime.finish_kernel(queue, &packet, completed);
            }
        }
        runtime.engine.busy -= 1;
    }
}

fn run_copy(runtime: &mut Guard, transfer: Transfer) {
    if transfer.fails {
        return runtime.complete(&transfer.links, Origin::Copy, |_| -1);
    }
    runtime.caches.check_copy_from(&transfer.route.from.range);
    MutexGuard::unlocked(runtime, || transfer.route.run());
    runtime.note_written(&transfer.route.to);
    runtime.complete(&transfer.links, Origin::Copy, |value| value - 1);
}

/// Whether it ran to its end in a queue that is still alive.
fn run_kernel(runtime: &mut Guard, id: QueueId, dispatch: &Dispatch) -> bool {
    if runtime.queue(id).is_halted() {
        return false;
    }
    let (gpu, cancel) = (runtime.queue(id).gpu, runtime.queue(id).halted.clone());
    let mut mishap = runtime.engine.next_mishap.take();
    mishap = mishap.or(dispatch.refusal.map(Mishap::QueueError));
    if mishap.is_none() && !runtime.engine.skip_kernels {
        dispatch.check_kernargs_unchanged();
        let arguments = dispatch.arguments(&runtime.memory, gpu);
        runtime.engine.running_kernels += 1;
        for signal in &runtime.signals.listened {
            signal.sleepers().notify_all();
        }
        mishap = match MutexGuard::unlocked(runtime, || dispatch.run(&arguments, &cancel)) {
            Ok(()) | Err(Fault::Cancelled) => None,
            Err(Fault::Trap) => Some(Mishap::QueueError(HSA_STATUS_ERROR_EXCEPTION)),
            Err(Fault::IllegalAddress(address)) => Some(Mishap::PageFault(address as u64)),
        };
        runtime.engine.running_kernels -= 1;
    }
    match mishap {
        _ if runtime.queue(id).is_halted() => return false,
        Some(Mishap::QueueError(status)) => runtime.report_queue_error(id, status),
        Some(Mishap::PageFault(address)) => runtime.report_page_fault(gpu, address),
        None => dispatch.check_kernargs_unchanged(),
    }
    mishap.is_none()
}

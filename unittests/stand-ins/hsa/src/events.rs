//! The one thread on which the client's callbacks run, one at a time: signal handlers, queue
//! callbacks and system event handlers.

use std::collections::VecDeque;
use std::ffi::c_void;
use std::time::Duration;

use hsa_sys::*;
use parking_lot::{Condvar, MutexGuard};
use stand_in_common::stop;

use crate::engine::SETTLED;
use crate::queue::{Queue, QueueId};
use crate::runtime::{self, Guard, Runtime};
use crate::signal::{Condition, Signal};
use crate::topology::Agent;

const THREAD_NAME: &str = "hsa events";
/// After a fault the thread rests, so that the client acts on one before it hears of the next.
const PAUSE_AFTER_FAULT: Duration = Duration::from_millis(20);

pub static DUE: Condvar = Condvar::new();

pub type QueueCallback = unsafe extern "C" fn(hsa_status_t, *mut hsa_queue_t, *mut c_void);
type SignalCallback = unsafe extern "C" fn(hsa_signal_value_t, *mut c_void) -> bool;
type SystemCallback = unsafe extern "C" fn(*const hsa_amd_event_t, *mut c_void) -> hsa_status_t;

#[derive(Clone, Copy)]
pub struct Callback<F> {
    pub function: F,
    pub data: usize,
}

pub struct Handler {
    pub signal: Signal,
    pub condition: Condition,
    pub callback: Callback<SignalCallback>,
}

#[derive(Clone, Copy)]
pub enum Event {
    QueueError(QueueId, hsa_status_t, Callback<QueueCallback>),
    PageFault(Agent, u64),
}

#[derive(Default)]
pub struct Events {
    started: bool,
    handlers: Vec<Handler>,
    pub system_handlers: Vec<Callback<SystemCallback>>,
    /// An event stays here until its callbacks have returned.
    posted: VecDeque<Event>,
    /// Some queue or GPU has failed.
    pub any_fault: bool,
    page_fault_reported: bool,
}

impl Events {
    pub fn callback_is_pending(&self, queue: QueueId) -> bool {
        (self.posted.iter()).any(|event| matches!(event, Event::QueueError(id, ..) if *id == queue))
    }
}

pub fn on_own_thread() -> bool {
    std::thread::current().name() == Some(THREAD_NAME)
}

impl Runtime {
    fn wake_event_thread(&mut self) {
        if !self.events.started && self.users > 0 {
            self.events.started = true;
            self.spawn(THREAD_NAME, serve);
        }
        DUE.notify_one();
    }

    pub fn wake_handlers(&self) {
        if !self.events.handlers.is_empty() {
            DUE.notify_one();
        }
    }

    pub fn post(&mut self, event: Event) {
        self.events.any_fault = true;
        self.events.posted.push_back(event);
        self.wake_event_thread();
    }

    /// The driver takes all of the process's queues off that GPU. ROCr reports one such fault.
    pub fn report_page_fault(&mut self, gpu: Agent, address: u64) {
        let on_gpu = self.queues.iter().filter(|(_, queue)| queue.gpu == gpu);
        for id in Vec::from_iter(on_gpu.map(|(&id, _)| id)) {
            self.halt_queue(id);
        }
        if !std::mem::replace(&mut self.events.page_fault_reported, true) {
            self.post(Event::PageFault(gpu, address));
        }
    }

    pub fn add_handler(&mut self, handler: Handler) {
        if handler.condition.awaits_completion() {
            self.signals.add_consumer(handler.signal);
        }
        self.events.handlers.push(handler);
        self.wake_event_thread();
    }

    /// Takes any one of the handlers whose condition holds, with the value that it saw.
    fn take_due_handler(&mut self) -> Option<(Handler, i64)> {
        let handlers = &mut self.events.handlers;
        let first = self.dice.usize(..handlers.len().max(1));
        let (index, value) = (first..handlers.len()).chain(0..first).find_map(|index| {
            let value = handlers[index].signal.value();
            (handlers[index].condition.holds(value)).then_some((index, value))
        })?;
        let handler = handlers.swap_remove(index);
        if handler.condition.awaits_completion() {
            self.signals.remove_consumer(handler.signal);
            let origin = self.signals.state(handler.signal).origin;
            origin.check_released(handler.signal, "a signal handler");
        }
        Some((handler, value))
    }
}

fn serve() {
    let mut runtime = runtime::lock();
    while runtime.users > 0 {
        if let Some(&event) = runtime.events.posted.front() {
            deliver(&mut runtime, event);
            runtime.events.posted.pop_front();
            SETTLED.notify_all();
            MutexGuard::unlocked(&mut runtime, || std::thread::sleep(PAUSE_AFTER_FAULT));
        } else if let Some((handler, value)) = runtime.take_due_handler() {
            let Callback { function, data } = handler.callback;
            // SAFETY: the client registered this function for this data.
            if MutexGuard::unlocked(&mut runtime, || unsafe { function(value, data as _) }) {
                runtime.add_handler(handler);
            }
        } else {
            DUE.wait(&mut runtime);
        }
    }
}

fn deliver(runtime: &mut Guard, event: Event) {
    // A fault is reported once the queues that it halts are off the GPU.
    let is_leaving = |queue: &Queue| queue.is_halted() && queue.in_flight > 0;
    SETTLED.wait_while(runtime, |runtime| runtime.queues.values().any(is_leaving));
    match event {
        Event::QueueError(queue, status, Callback { function, data }) => {
            if runtime.queue(queue).is_inactive {
                stop!("a queue was inactivated with a fault on its way, so ROCr's handler crashes");
            }
            // SAFETY: the client gave this function and data for the queue, which cannot be
            // destroyed while the event is posted.
            MutexGuard::unlocked(runtime, || unsafe {
                function(status, queue as _, data as _)
            });
        }
        Event::PageFault(gpu, address) => {
            let mut event = hsa_amd_event_t {
                event_type: HSA_AMD_GPU_MEMORY_FAULT_EVENT,
                ..Default::default()
            };
            event.__bindgen_anon_1.memory_fault = hsa_amd_gpu_memory_fault_info_t {
                agent: gpu.handle(),
                virtual_address: address,
                fault_reason_mask: HSA_AMD_MEMORY_FAULT_PAGE_NOT_PRESENT,
            };
            let mut handled = false;
            for Callback { function, data } in runtime.events.system_handlers.clone() {
                // SAFETY: the client registered this function for this data.
                let call = || unsafe { function(&event, data as _) };
                handled |= MutexGuard::unlocked(runtime, call) == HSA_STATUS_SUCCESS;
            }
            if !handled {
                stop!("no handler took {gpu}'s page fault at {address:#x}, so ROCr aborts");
            }
        }
    }
}

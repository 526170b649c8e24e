//! Primary contexts, and each thread's stack of current ones.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, OnceLock, Weak};

use parking_lot::Mutex;
use stand_in_common::live::Live;
use stand_in_common::stop;

use crate::device::{DEVICES, Device};
use crate::error::{CONTEXT_IS_DESTROYED, Error, INVALID_CONTEXT, Result, require};
use crate::handles::Handle;
use crate::settings::SETTINGS;
use crate::stream::{EVENTS, HardwareQueue, STREAMS, Stream};
use crate::{entry, memory, module};

#[derive(Default)]
pub struct Primary {
    pub flags: u32,
    pub users: u32,
    pub active: Option<(Arc<Context>, Live)>,
}

/// One life of a device's primary context: from the first retain to the last release.
pub struct Context {
    pub device: &'static Device,
    /// By `CUlimit`: the stack, the printf buffer and the heap.
    pub limits: [AtomicUsize; 3],
    /// The devices whose memory this one may reach.
    pub peers: Mutex<Vec<i32>>,
    /// Set with the fault, to end the kernels that still run.
    pub cancel: AtomicBool,
    fault: OnceLock<Error>,
    /// Includes destroyed streams that still have work.
    pub streams: Mutex<BTreeMap<Handle, Weak<Stream>>>,
    pub default_stream: Mutex<Option<Arc<Stream>>>,
    pub hardware_queues: Vec<HardwareQueue>,
}

impl Context {
    pub fn new(device: &'static Device) -> Self {
        let hardware_queues = (0..SETTINGS.hardware_queues).map(|_| HardwareQueue::default());
        Self {
            device,
            limits: [1 << 10, 1 << 20, 8 << 20].map(AtomicUsize::new),
            peers: Mutex::default(),
            cancel: AtomicBool::new(false),
            fault: OnceLock::new(),
            streams: Mutex::default(),
            default_stream: Mutex::default(),
            hardware_queues: hardware_queues.collect(),
        }
    }

    /// A fault is sticky: all that uses the context fails with it from then on.
    pub fn check(&self) -> Result {
        self.fault.get().map_or(Ok(()), |&fault| Err(fault))
    }

    pub fn fail(&self, fault: Error) {
        if self.fault.set(fault).is_ok() && fault != CONTEXT_IS_DESTROYED {
            _ = self.device.fault.set(fault);
        }
        self.cancel.store(true, SeqCst);
    }

    pub fn is(&self, other: &Context) -> bool {
        std::ptr::eq(self, other)
    }

    pub fn streams(&self) -> Vec<Arc<Stream>> {
        let streams = self.streams.lock();
        streams.values().filter_map(Weak::upgrade).collect()
    }

    pub fn synchronize(&self) -> Result {
        let marks: Vec<_> = self.streams().iter().map(|stream| stream.mark()).collect();
        marks.iter().for_each(|mark| mark.wait());
        self.check()
    }

    /// Gives up the work in flight and frees what the client left. That is counted for good as
    /// `reclaimed`, since it would have leaked had anyone else held the context.
    pub fn destroy(&self) {
        self.fail(CONTEXT_IS_DESTROYED);
        _ = self.synchronize();
        self.default_stream.lock().take();
        let handles = STREAMS.remove_all(|stream| self.is(&stream.context)).len()
            + EVENTS.remove_all(|event| self.is(&event.context)).len()
            + module::unload_all(self);
        for bytes in std::iter::repeat_n(0, handles).chain(memory::free_all(self)) {
            std::mem::forget(Live::new("reclaimed", bytes));
        }
    }
}

/// A primary context keeps its handle from one life to the next.
pub fn handle(device: &'static Device) -> Handle {
    std::ptr::from_ref(device) as Handle
}

pub fn device_of(context: Handle) -> &'static Device {
    let device = DEVICES.iter().find(|device| handle(device) == context);
    device.unwrap_or_else(|| stop!("{}: {context:#x} is not a context", entry::function()))
}

pub fn active(device: &Device) -> Option<Arc<Context>> {
    Some(device.primary.lock().active.as_ref()?.0.clone())
}

pub fn all() -> Vec<Arc<Context>> {
    DEVICES.iter().filter_map(active).collect()
}

pub fn current() -> Result<Arc<Context>> {
    let context = active(top().ok_or(INVALID_CONTEXT)?).ok_or(CONTEXT_IS_DESTROYED)?;
    context.check()?;
    Ok(context)
}

/// What a query or a wait asks of its thread. NVIDIA does not say.
pub fn admit_query() -> Result {
    require(
        !SETTINGS.queries_need_context || top().is_some(),
        INVALID_CONTEXT,
    )
}

const MAX_DEPTH: usize = 32;

thread_local! {
    // An array has no destructor, so it still works while a thread or the process ends.
    static STACK: RefCell<[Option<&'static Device>; MAX_DEPTH]> =
        const { RefCell::new([None; MAX_DEPTH]) };
}

pub fn top() -> Option<&'static Device> {
    STACK.with_borrow(|stack| stack.iter().map_while(|&entry| entry).last())
}

pub fn push(device: &'static Device) {
    STACK.with_borrow_mut(|stack| match stack.iter_mut().find(|e| e.is_none()) {
        Some(free) => *free = Some(device),
        None => stop!("{MAX_DEPTH} contexts were pushed and never popped"),
    });
}

pub fn pop() -> Option<&'static Device> {
    STACK.with_borrow_mut(|stack| stack.iter_mut().take_while(|e| e.is_some()).last()?.take())
}

//! The ports of one loaded image, and the calls in progress on them.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::pin::Pin;
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::{AcqRel, Acquire};
use std::task::{Context, Waker};

use parking_lot::Mutex;

use super::wire::{Channel, Port, Thread};
use super::{callbacks, calls};
use crate::doorbell::Helped;

/// Made at a port's first call, and kept.
type Task = Option<Pin<Box<dyn Future<Output = ()> + Send>>>;

thread_local! {
    /// The image and the port that this thread is serving.
    static SERVING: Cell<Option<(*const Image, usize)>> = const { Cell::new(None) };
}

/// Whether this thread is running a kernel's call.
pub fn in_call() -> bool {
    SERVING.get().is_some()
}

/// The server does not look at the image.
const UNWATCHED: u8 = 0;
const WATCHED: u8 = 1;
/// Watched, and a kernel was launched since the server last asked.
const LAUNCHED: u8 = 2;

pub struct Image {
    channel: Arc<Channel>,
    /// A port's lock is held while a thread serves it, which may be for long.
    tasks: Box<[Mutex<Task>]>,
    watch: AtomicU8,
    asking_device: Mutex<()>,
}

impl Image {
    pub fn new(channel: Channel) -> Self {
        Self {
            tasks: (0..channel.ports()).map(|_| Mutex::default()).collect(),
            channel: Arc::new(channel),
            watch: AtomicU8::new(UNWATCHED),
            asking_device: Mutex::default(),
        }
    }

    pub fn channel(&self) -> &Channel {
        &self.channel
    }

    /// Gives one turn to each waiting port that does not need the server's thread.
    pub fn help(&self) -> Helped {
        let mut best = Helped::NoCall;
        let _ = self.channel.for_each_of_ours(|port| {
            // Asked before the lock too, which the server must not find taken again and again.
            let served = self.channel.affinity(port).admit(Thread::Helper)
                && self.serve(port, Thread::Helper);
            best = best.max(if served {
                Helped::Answered
            } else {
                Helped::LeftWaiting
            });
            ControlFlow::<()>::Continue(())
        });
        best
    }

    /// Takes the port's call as far as it goes. True if the port went back to the client.
    pub fn serve(&self, port: usize, thread: Thread) -> bool {
        let Some(mut task) = self.tasks[port].try_lock() else {
            return false;
        };
        // Another thread may have served it since the caller looked.
        if !self.channel.is_ours(port) || !self.channel.affinity(port).take(thread) {
            return false;
        }
        let before = self.channel.answer_flag(port);
        let task = task
            .get_or_insert_with(|| Box::pin(calls::serve(Port::new(self.channel.clone(), port))));
        SERVING.set(Some((self, port)));
        let _never_ready = task.as_mut().poll(&mut Context::from_waker(Waker::noop()));
        SERVING.set(None);
        let answered = self.channel.answer_flag(port) != before;
        if let Some(doorbell) = self.channel.doorbell().filter(|_| answered) {
            doorbell.port_answered();
        }
        answered
    }

    pub fn is_served_here(&self) -> bool {
        SERVING.get().is_some_and(|(image, _)| ptr::eq(image, self))
    }

    /// Shows `visit` each packet whose sender may have gone.
    pub fn for_each_leftover(self: &Arc<Self>, mut visit: impl FnMut(Leftover)) {
        let _ = self.channel.for_each_of_ours(|port| {
            let flag = self.channel.answer_flag(port);
            // An exit handler that waits must not wait for the `exit` that runs it.
            if self.channel.may_be_left_behind(port) && SERVING.get() != Some((&**self, port)) {
                let image = self.clone();
                visit(Leftover { image, port, flag });
            }
            ControlFlow::<()>::Continue(())
        });
    }

    /// True if the image was not watched, and the caller must see to it.
    pub fn note_launch(&self) -> bool {
        self.watch.swap(LAUNCHED, AcqRel) == UNWATCHED
    }

    /// Whether a kernel was launched since the last time that this was asked.
    pub fn take_launch(&self) -> bool {
        self.change_watch(LAUNCHED, WATCHED)
    }

    /// Fails if a packet is left, or a kernel was launched since the last question about that.
    pub fn try_unwatch(self: &Arc<Self>) -> bool {
        // Nothing says which of a callback's calls a kernel waits for.
        let any_packet = || self.channel.for_each_of_ours(ControlFlow::Break).is_break();
        let mut is_drained = !(callbacks::exist() && any_packet());
        self.for_each_leftover(|_| is_drained = false);
        is_drained && self.change_watch(WATCHED, UNWATCHED)
    }

    /// The driver may block the thread that asks, so only one thread asks at a time.
    pub fn is_idle(&self) -> bool {
        let asking = self.asking_device.try_lock();
        asking.is_some() && !self.channel.device().in_flight()
    }

    fn change_watch(&self, from: u8, to: u8) -> bool {
        self.watch
            .compare_exchange(from, to, AcqRel, Acquire)
            .is_ok()
    }
}

/// A packet that nobody on the device is waiting for.
pub struct Leftover {
    image: Arc<Image>,
    port: usize,
    flag: u32,
}

impl Leftover {
    pub fn is_served(&self) -> bool {
        let channel = self.image.channel();
        channel.answer_flag(self.port) != self.flag || !channel.may_be_left_behind(self.port)
    }
}

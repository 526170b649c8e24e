//! What scenarios are written with.

use std::schedule::{choose, settle};
use std::thread;
use std::time::{self, Duration};

use parking_lot::{Condvar, Mutex};

use crate::error::Result;
use crate::mock::{Body, Kind, PLAIN_IMAGE};
use crate::runtime::{Device, Event, Handle, LaunchShape, Program, Queue, RUNTIME, Symbol};
use crate::types::SymbolKind;

/// Longer than any of the runtime's time-outs.
pub const AGES: Duration = Duration::from_secs(60);

/// Runs each on a thread of its own, to the end.
pub fn together(parts: &[&(dyn Fn() + Sync)]) {
    thread::scope(|scope| parts.iter().for_each(|part| drop(scope.spawn(part))));
}

/// Lets the runtime's time-outs end, one after another, until `done`.
pub fn idle_until(done: impl Fn() -> bool) {
    const MOST_TIME_OUTS: usize = 200;
    for _ in 0..MOST_TIME_OUTS {
        settle();
        if done() {
            return;
        }
        time::pass(AGES);
    }
    panic!("time alone does not bring it about");
}

/// Ends time-outs at whatever moments the schedule gives this thread.
pub fn restless_clock() {
    (0..3).for_each(|_| {
        time::pass(AGES);
        thread::yield_now();
    });
}

pub fn any_kind() -> Kind {
    Kind::ALL[choose(Kind::ALL.len())]
}

/// A number that only rises, for ordering work and for checking its order.
#[derive(Default)]
pub struct Count(Mutex<usize>, Condvar);

impl Count {
    pub fn new() -> &'static Self {
        Box::leak(Box::default())
    }

    pub fn get(&self) -> usize {
        *self.0.lock()
    }

    /// Gives the number before.
    pub fn raise(&self) -> usize {
        let mut count = self.0.lock();
        *count += 1;
        self.1.notify_all();
        *count - 1
    }

    pub fn wait_for(&self, least: usize) {
        self.1
            .wait_while(&mut self.0.lock(), |count| *count < least);
    }

    /// Work that must find the number at `expected`, and raises it.
    pub fn turn(&'static self, expected: usize) -> impl FnOnce() + Send {
        move || assert_eq!(self.raise(), expected, "work ran out of order")
    }
}

/// A program on a device.
#[derive(Clone, Copy)]
pub struct Loaded {
    pub device: &'static Device,
    pub program: Handle<Program>,
    kernel: Handle<Symbol>,
}

impl Loaded {
    pub fn on(kind: Kind) -> Self {
        Self::image(kind, PLAIN_IMAGE)
    }

    pub fn image(kind: Kind, image: &[u8]) -> Self {
        let is_it = |device: &&Device| device.info().name == kind.device_name();
        let device = RUNTIME.devices.listed().into_iter().find(is_it).unwrap();
        let program = RUNTIME.programs.create(device, image).unwrap();
        let found = RUNTIME.programs.get(program).unwrap();
        let kernel = (RUNTIME.programs.look_up(&found, SymbolKind::Kernel, "any")).unwrap();
        Self {
            device,
            program,
            kernel,
        }
    }

    pub fn lane(self) -> Lane {
        let queue = RUNTIME.queues.create(self.device).unwrap();
        Lane {
            loaded: self,
            queue,
        }
    }
}

/// A queue, and a kernel to launch on it. Each call looks its handles up, as the C API does.
#[derive(Clone, Copy)]
pub struct Lane {
    pub loaded: Loaded,
    pub queue: Handle<Queue>,
}

impl Lane {
    pub fn anywhere() -> Self {
        Loaded::on(any_kind()).lane()
    }

    /// Another queue: more often than not on the same device.
    pub fn neighbour(self) -> Self {
        if choose(2) == 0 {
            self.loaded.lane()
        } else {
            Self::anywhere()
        }
    }

    pub fn slot(self) -> &'static Queue {
        RUNTIME.queues.get(self.queue).unwrap()
    }

    pub fn try_launch(self, body: Body) -> Result<()> {
        let (Loaded { device, kernel, .. }, queue) = (self.loaded, RUNTIME.queues.get(self.queue)?);
        let shape = LaunchShape {
            groups: [1; 3].into(),
            group_size: [1; 3].into(),
            dynamic_local: 0,
            is_cooperative: false,
        };
        (RUNTIME.programs).launch(Some(queue), device, kernel, &body.as_argument()[..], shape)
    }

    pub fn kernel(self, work: impl FnOnce() + Send + 'static) {
        self.try_launch(Body::new(work)).unwrap();
    }

    pub fn host(self, work: impl FnOnce() + Send + 'static) {
        let work = || {
            work();
            Ok(())
        };
        self.slot().launch_host_function(work).unwrap();
    }

    /// A kernel or a host function.
    pub fn step(self, work: impl FnOnce() + Send + 'static) {
        if choose(3) == 0 {
            self.host(work)
        } else {
            self.kernel(work)
        }
    }

    /// One to three steps that raise `count` in turn, from `first`. Gives where they leave it.
    pub fn some_steps(self, count: &'static Count, first: usize) -> usize {
        let end = first + 1 + choose(3);
        (first..end).for_each(|turn| self.step(count.turn(turn)));
        end
    }

    pub fn event(self) -> Handle<Event> {
        RUNTIME
            .events
            .create(self.slot(), self.queue, false)
            .unwrap()
    }

    pub fn follow(self, event: Handle<Event>) {
        (RUNTIME.events.hold_back(self.slot(), [event].into_iter())).unwrap();
    }

    pub fn try_sync(self) -> Result<()> {
        RUNTIME.sync_queue(self.queue)
    }

    pub fn sync(self) {
        self.try_sync().unwrap();
    }
}

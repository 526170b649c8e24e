//! A mock's streams and fences.

use std::any::Any;
use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::{Condvar, Mutex, MutexGuard};

use super::objects::Kernel;
use crate::backend::{self, Expect, Launch, Place};
use crate::error::Result;
use crate::host_bytes::HostBytes;
use crate::os;
use crate::profiler::Stamp;

type Work = Box<dyn FnOnce() + Send>;

static BODIES: Mutex<Vec<Option<Work>>> = Mutex::new(Vec::new());

/// What one launch does. It is the launch's argument.
#[derive(Clone, Copy)]
pub struct Body(usize);

impl Body {
    pub fn new(work: impl FnOnce() + Send + 'static) -> Self {
        let mut bodies = BODIES.lock();
        bodies.push(Some(Box::new(work)));
        Self(bodies.len() - 1)
    }

    pub fn as_argument(self) -> [u8; size_of::<usize>()] {
        self.0.to_ne_bytes()
    }

    pub fn has_reached_the_driver(self) -> bool {
        BODIES.lock()[self.0].is_none()
    }

    fn take(argument: &[u8]) -> Work {
        let index = usize::from_ne_bytes(argument.try_into().unwrap());
        BODIES.lock()[index]
            .take()
            .expect("a launch is issued twice")
    }
}

type Shared = Arc<(Mutex<Fifo>, Condvar)>;

/// The streams whose handle, an index, the program has asked for.
static LENT: Mutex<Vec<Shared>> = Mutex::new(Vec::new());

/// The program's own call to the driver.
pub fn add_to_stream(native: usize, work: impl FnOnce() + Send + 'static) {
    let shared = LENT.lock()[native].clone();
    push_counted(&shared, work);
}

pub struct Stream(Shared);

#[derive(Default)]
struct Fifo {
    waiting: VecDeque<Work>,
    running: bool,
    /// Without the fences, which seem reached a moment before the stream is idle.
    unfinished: usize,
    closed: bool,
}

impl Stream {
    pub fn start() -> Result<Self> {
        let stream = Self(Arc::default());
        let shared = stream.0.clone();
        os::spawn("stream", move || {
            let mut fifo = shared.0.lock();
            loop {
                (shared.1).wait_while(&mut fifo, |fifo| fifo.waiting.is_empty() && !fifo.closed);
                let Some(work) = fifo.waiting.pop_front() else {
                    break;
                };
                fifo.running = true;
                MutexGuard::unlocked(&mut fifo, work);
                fifo.running = false;
            }
        })?;
        Ok(stream)
    }
}

fn push(shared: &Shared, work: impl FnOnce() + Send + 'static) {
    shared.0.lock().waiting.push_back(Box::new(work));
    shared.1.notify_one();
}

fn push_counted(shared: &Shared, work: impl FnOnce() + Send + 'static) {
    let own = shared.clone();
    shared.0.lock().unfinished += 1;
    push(shared, move || {
        work();
        own.0.lock().unfinished -= 1;
    });
}

impl backend::Stream for Stream {
    unsafe fn launch(&mut self, launch: Launch<'_>) -> Result<()> {
        let kernel: &dyn Any = launch.kernel;
        let kernel = kernel.downcast_ref::<Kernel>().unwrap().clone();
        let body = Body::take(launch.arguments);
        kernel.begin();
        push_counted(&self.0, move || {
            body();
            kernel.end();
        });
        Ok(())
    }

    unsafe fn copy(&mut self, to: Place, from: Place) -> Result<()> {
        // SAFETY: a mock's memory is never freed.
        let [to, from] = [to, from].map(|place| unsafe { HostBytes::new(place.extent) });
        push_counted(&self.0, move || to.copy_from(from));
        Ok(())
    }

    fn signal(&mut self, fence: &Arc<dyn backend::Fence>, _: Expect) -> Result<()> {
        let signal = Fence::signal_of(fence);
        let before = std::mem::replace(&mut *signal.0.lock(), Phase::ARMED);
        assert!(
            !before.pending,
            "a fence is armed again before it is reached"
        );
        assert_eq!(
            before.streams, 0,
            "a fence is armed again while a stream waits for it"
        );
        push(&self.0, move || {
            signal.0.lock().pending = false;
            signal.1.notify_all();
        });
        Ok(())
    }

    fn wait_for(&mut self, fence: &Arc<dyn backend::Fence>) -> Result<()> {
        let (signal, kept) = (Fence::signal_of(fence), fence.clone());
        signal.0.lock().streams += 1;
        push_counted(&self.0, move || {
            signal.wait().streams -= 1;
            drop(kept);
        });
        Ok(())
    }

    fn stamp(&mut self) -> Result<Box<dyn Stamp>> {
        unreachable!("the timefifo is off")
    }

    fn native(&self) -> Result<usize> {
        let mut lent = LENT.lock();
        lent.push(self.0.clone());
        Ok(lent.len() - 1)
    }

    fn is_idle(&mut self) -> Result<bool> {
        let fifo = self.0.0.lock();
        Ok(fifo.waiting.is_empty() && !fifo.running)
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        let mut fifo = self.0.0.lock();
        assert_eq!(fifo.unfinished, 0, "a busy stream is dropped");
        fifo.closed = true;
        self.0.1.notify_one();
    }
}

/// The stream that reaches it holds only the signal, since the runtime counts its references.
#[derive(Default)]
pub struct Fence(Arc<Signal>);

#[derive(Default)]
struct Signal(Mutex<Phase>, Condvar);

#[derive(Default)]
struct Phase {
    pending: bool,
    /// Those that have yet to pass it.
    streams: usize,
}

impl Phase {
    const ARMED: Self = Self {
        pending: true,
        streams: 0,
    };
}

impl Signal {
    fn wait(&self) -> MutexGuard<'_, Phase> {
        let mut phase = self.0.lock();
        self.1.wait_while(&mut phase, |phase| phase.pending);
        phase
    }
}

impl Fence {
    fn signal_of(fence: &Arc<dyn backend::Fence>) -> Arc<Signal> {
        let fence: &dyn Any = fence.as_ref();
        fence.downcast_ref::<Self>().unwrap().0.clone()
    }
}

impl backend::Fence for Fence {
    fn is_reached(&self) -> Result<bool> {
        Ok(!self.0.0.lock().pending)
    }

    fn sleep(&self) -> Result<()> {
        drop(self.0.wait());
        Ok(())
    }
}

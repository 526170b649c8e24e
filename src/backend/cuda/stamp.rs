//! Stamps, as timed events.
//!
//! The driver tells only the time between two events. Finding an event's time on the host's clock
//! by waiting for it could mean waiting for a kernel, so it is estimated instead: no event happens
//! before it is recorded, and one on an idle stream happens within microseconds.

use std::any::Any;
use std::ptr;
use std::sync::Arc;

use cuda_driver_sys::{CUevent, CUstream};
use parking_lot::Mutex;

use super::context::Context;
use super::driver::{Raw, call};
use crate::error::{Result, bail};
use crate::exit;
use crate::profiler::{self, Time};

/// The driver's answer is a `float`, which this many nanoseconds fill to a tenth of a microsecond.
const LONGEST_INTERVAL: i64 = 1_000_000_000;
/// Only an estimate that is too early gets corrected. So it is made to fall behind, by one part in
/// this many, which is more than two clocks drift.
const DRIFT: i64 = 10_000;

type Event = Arc<Raw<CUevent>>;

#[derive(Default)]
pub struct Clock {
    /// An event that has happened, and the estimate of when.
    reference: Mutex<Option<(Event, Time)>>,
    spare: Mutex<Vec<Raw<CUevent>>>,
}

pub struct Stamp {
    context: Arc<Context>,
    /// `None` only while it is dropped.
    event: Option<Event>,
    recorded: Time,
}

impl Clock {
    /// Each holder of an event hands it in, and the last one's is pooled.
    fn recycle(&self, event: Option<Event>) {
        self.spare.lock().extend(event.and_then(Arc::into_inner));
    }

    /// The context is closing, and so no stamp is left.
    pub fn destroy_events(&self, context: &Context) {
        self.recycle(self.reference.lock().take().map(|(event, _)| event));
        for event in self.spare.lock().drain(..) {
            // SAFETY: we made the event. The driver lets one go that work still refers to.
            context.release(|driver| unsafe { call!(driver, cuEventDestroy_v2(event.0)) });
        }
    }
}

impl Stamp {
    /// The caller has entered the context, which is also the stream's.
    pub fn record(context: Arc<Context>, stream: &Raw<CUstream>) -> Result<Self> {
        let driver = context.driver;
        let mut raw = (context.clock.spare.lock().pop()).map_or(ptr::null_mut(), |event| event.0);
        if raw.is_null() {
            // SAFETY: the context is current, and the pointer leads to a local.
            unsafe { call!(driver, cuEventCreate(&mut raw, 0)) }?;
        }
        let stamp = Self {
            context,
            event: Some(Arc::new(Raw(raw))),
            recorded: Time::now(),
        };
        // SAFETY: both are live and belong to the current context.
        unsafe { call!(driver, cuEventRecord(raw, stream.0)) }.map(|()| stamp)
    }

    fn event(&self) -> &Event {
        self.event.as_ref().expect("only `drop` takes the event")
    }

    /// Both events have happened.
    fn nanoseconds(&self, from: &Event, to: &Event) -> Result<i64> {
        let (driver, mut milliseconds) = (self.context.driver, 0.0);
        let Some(elapsed) = driver.cuEventElapsedTime else {
            bail!(Unsupported, "the driver has no cuEventElapsedTime")
        };
        self.context.enter()?;
        // SAFETY: the events are live, and the pointer leads to a local.
        let status = exit::guard(|| unsafe { elapsed(&mut milliseconds, from.0, to.0) });
        driver.check(status, "cuEventElapsedTime")?;
        Ok((f64::from(milliseconds) * 1e6) as i64)
    }
}

impl profiler::Stamp for Stamp {
    fn time(&self) -> Result<Option<Time>> {
        let (context, event) = (&self.context, self.event());
        // SAFETY: the event lives as long as the stamp.
        if !context.await_status("cuEventQuery", |driver| unsafe {
            (driver.cuEventQuery)(event.0)
        })? {
            return Ok(None);
        }
        let mut reference = context.clock.reference.lock();
        let (base, base_time) = reference.get_or_insert_with(|| (event.clone(), self.recorded));
        let interval = self.nanoseconds(base, event)?;
        let estimate = base_time.plus(interval);
        let time = estimate.max(self.recorded);
        if time > estimate || interval > LONGEST_INTERVAL {
            let lagging = estimate.plus(-interval.abs() / DRIFT).max(self.recorded);
            let old = reference.replace((event.clone(), lagging));
            context.clock.recycle(old.map(|(event, _)| event));
        }
        Ok(Some(time))
    }

    fn since(&self, earlier: &dyn profiler::Stamp) -> Result<i64> {
        let earlier = (earlier as &dyn Any).downcast_ref::<Self>();
        self.nanoseconds(earlier.expect("it is this device's").event(), self.event())
    }
}

impl Drop for Stamp {
    fn drop(&mut self) {
        self.context.clock.recycle(self.event.take());
    }
}

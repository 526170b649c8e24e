//! Events.

use super::query::{EventInfoSlot, Query};
use crate::error::Result;
use crate::runtime::{Event, Handle, Queue, RUNTIME};
use crate::types::{EventFlags, EventInfo, Raw};

pub fn create(queue: Handle<Queue>) -> Result<Handle<Event>> {
    (RUNTIME.events).create(RUNTIME.queues.get(queue)?, queue, false)
}

#[inline]
pub fn create_with(queue: Handle<Queue>, flags: Raw<EventFlags>) -> Result<Handle<Event>> {
    let is_timed = flags == EventFlags::EnableProfiling.into();
    (RUNTIME.events).create(RUNTIME.queues.get(queue)?, queue, is_timed)
}

/// In milliseconds.
pub fn elapsed(start: Handle<Event>, end: Handle<Event>) -> Result<f32> {
    let (start, end) = (RUNTIME.events.get(start)?, RUNTIME.events.get(end)?);
    Ok((end.since(&start)? as f64 / 1e6) as f32)
}

pub fn destroy(event: Handle<Event>) -> Result<()> {
    RUNTIME.events.destroy(event)
}

pub fn sync(event: Handle<Event>) -> Result<()> {
    RUNTIME.sync_event(event)
}

pub fn info(event: Handle<Event>, query: Query<EventInfo>) -> Result<()> {
    let event = RUNTIME.events.get(event)?;
    match query.slot()? {
        EventInfoSlot::Queue(slot) => slot.put(event.queue().into()),
        EventInfoSlot::IsComplete(slot) => slot.put(event.is_complete()),
    }
}

//! Events.

use super::query::{EventInfoSlot, Query};
use crate::error::Result;
use crate::runtime::{Event, Handle, Queue, RUNTIME};
use crate::types::EventInfo;

pub fn create(queue: Handle<Queue>) -> Result<Handle<Event>> {
    RUNTIME.events.create(RUNTIME.queues.get(queue)?, queue)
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

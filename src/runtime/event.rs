//! Events: points in a queue that the program holds.

use std::sync::Arc;

use super::handle::{Handle, Object, Table};
use super::queue::{Point, Queue};
use crate::error::Result;
use crate::profiler::Anchor;
use crate::types::Errc;

static EVENTS: Table<Event, Event> = Table::new();

#[derive(Clone)]
pub struct Event {
    point: Point,
    queue: Handle<Queue>,
    anchor: Option<Anchor>,
}

impl Object for Event {
    const KIND: usize = 4;
    const NAME: &'static str = "event";
    const INVALID: Errc = Errc::InvalidEvent;
}

impl Handle<Event> {
    pub fn get(self) -> Result<Event> {
        EVENTS.get(self)
    }

    pub fn destroy(self) -> Result<()> {
        EVENTS.remove(self).map(drop)
    }
}

impl Event {
    pub fn create(queue: Handle<Queue>) -> Result<Handle<Self>> {
        let point = queue.get()?.mark();
        EVENTS.insert(Self {
            anchor: point.anchor(),
            point,
            queue,
        })
    }

    pub(super) fn count() -> usize {
        EVENTS.count()
    }

    /// The queue may have been destroyed since.
    pub fn queue(&self) -> Handle<Queue> {
        self.queue
    }

    /// Work that failed is complete too: the next wait reports it.
    pub fn is_complete(&self) -> bool {
        self.point.query()
    }

    pub fn sync(&self) -> Result<()> {
        let synced = self.point.sync();
        if let Some(anchor) = &self.anchor {
            anchor.point_to_this_call();
        }
        synced
    }
}

impl Queue {
    /// Holds later work back until all `events` are complete. One bad handle adds no wait at all.
    pub fn wait_for_events(
        self: &Arc<Self>,
        mut events: impl Iterator<Item = Handle<Event>> + Clone,
    ) -> Result<()> {
        events
            .clone()
            .skip(1)
            .try_for_each(|event| event.get().map(drop))?;
        events.try_for_each(|event| {
            let event = event.get()?;
            self.note_wait(event.anchor);
            self.follow(event.point)
        })
    }
}

pub(super) fn destroy_all() {
    EVENTS.remove_all();
}

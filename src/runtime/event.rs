//! Events: points in a queue that the application holds.

use super::handle::{Handle, Object, Table};
use super::queue::Queue;
use super::timeline::Point;
use crate::backend::owned::{Command, Timestamp};
use crate::error::{Result, bail};
use crate::profiler::Anchor;
use crate::types::Errc;

#[derive(Clone)]
pub struct Event {
    /// The slot, which may serve another queue by now.
    slot: &'static Queue,
    ticket: u64,
    queue: Handle<Queue>,
    anchor: Option<Anchor>,
    time: Option<Timestamp>,
}

impl Object for Event {
    const KIND: usize = 4;
    const NAME: &'static str = "event";
    const INVALID: Errc = Errc::InvalidEvent;
}

impl Event {
    /// The queue may have been destroyed since.
    pub fn queue(&self) -> Handle<Queue> {
        self.queue
    }

    /// Work that failed is complete too: the next wait reports it.
    pub fn is_complete(&self) -> bool {
        self.slot.query(self.point())
    }

    /// Waits for both events, and gives the nanoseconds between them.
    pub fn since(&self, start: &Self) -> Result<i64> {
        let (Some(from), Some(to)) = (&start.time, &self.time) else {
            let which = if self.time.is_some() { "start" } else { "end" };
            bail!(InvalidArgument, "the {which} event is not profiled")
        };
        let (first, second) = (start.slot.device(), self.slot.device());
        if first != second {
            bail!(InvalidDevice, "the events are of {first} and of {second}");
        }
        start.sync().and(self.sync()).and_then(|()| to.since(from))
    }

    #[inline]
    pub(super) fn sync(&self) -> Result<()> {
        let synced = self.slot.sync_to(self.point(), None);
        self.anchor.iter().for_each(Anchor::point_to_this_call);
        synced
    }

    #[inline]
    fn point(&self) -> Point {
        self.slot.timeline.point(self.ticket)
    }
}

pub struct Events(pub(super) Table<Event, Event>);

impl Events {
    /// `handle` is that of `queue`.
    #[inline]
    pub fn create(
        &self,
        queue: &'static Queue,
        handle: Handle<Queue>,
        is_timed: bool,
    ) -> Result<Handle<Event>> {
        queue.note_event();
        let time = is_timed.then(Timestamp::default);
        if let Some(time) = &time {
            queue.submit(Command::Stamp(time.clone()).into(), &[])?;
        }
        let ticket = queue.mark_for(handle)?.ticket;
        let event = Event {
            slot: queue,
            ticket,
            queue: handle,
            anchor: queue.track().map(|track| track.event(ticket)),
            time,
        };
        self.0.insert(queue.timeline.id, event)
    }

    #[inline(always)]
    pub fn get(&self, handle: Handle<Event>) -> Result<Event> {
        self.0.get(handle)
    }

    #[inline]
    pub fn destroy(&self, handle: Handle<Event>) -> Result<()> {
        self.0.remove(handle).map(drop)
    }

    /// Holds the queue's later work back until all `events` are complete. One bad handle adds no
    /// wait at all.
    #[inline]
    pub fn hold_back(
        &self,
        queue: &'static Queue,
        mut events: impl ExactSizeIterator<Item = Handle<Event>> + Clone,
    ) -> Result<()> {
        if events.len() > 1 {
            (events.clone()).try_for_each(|event| self.get(event).map(drop))?;
        }
        events.try_for_each(|event| {
            let event = self.get(event)?;
            if let Some(anchor) = &event.anchor
                && let Some(track) = queue.track()
            {
                track.wait(queue.timeline.submitted(), anchor.clone());
            }
            queue.follow_queue(event.slot, event.point())
        })
    }
}

//! Events: points in a queue that the application holds.

mod table;

use std::collections::BTreeMap;

use super::handle::{Handle, Object};
use super::queue::{Queue, Queues};
use super::sync::{Mutex, rank};
use super::timeline::Point;
use crate::backend::owned::{Command, Timestamp};
use crate::error::{Result, bail};
use crate::profiler::Anchor;
use crate::types::Errc;
use table::Table;

/// Set in the table's copy of a queue's handle, which is aligned, if the event has [`Extras`].
const HAS_EXTRAS: usize = 1;

pub struct Event {
    /// The slot, which may serve another queue by now.
    slot: &'static Queue,
    ticket: u64,
    queue: Handle<Queue>,
    extras: Option<Box<Extras>>,
}

/// What only a profiled event has, or one in the profiler's record.
#[derive(Clone)]
struct Extras {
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
        let (Some(from), Some(to)) = (start.time(), self.time()) else {
            let which = if self.time().is_some() {
                "start"
            } else {
                "end"
            };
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
        self.anchor()
            .into_iter()
            .for_each(Anchor::point_to_this_call);
        synced
    }

    fn time(&self) -> Option<&Timestamp> {
        self.extras.as_ref()?.time.as_ref()
    }

    #[inline]
    fn anchor(&self) -> Option<&Anchor> {
        self.extras.as_ref()?.anchor.as_ref()
    }

    #[inline]
    fn point(&self) -> Point {
        self.slot.timeline.point(self.ticket)
    }
}

pub struct Events {
    queues: &'static Queues,
    table: Table,
    /// By the event's handle.
    extras: Mutex<BTreeMap<usize, Extras>, { rank::LEAF }>,
}

impl Events {
    pub(super) const fn new(queues: &'static Queues) -> Self {
        Self {
            queues,
            table: Table::new(),
            extras: Mutex::new(BTreeMap::new()),
        }
    }

    /// `handle` is that of `queue`.
    #[inline]
    pub fn create(
        &'static self,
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
        let anchor = queue.track().map(|track| track.event(ticket));
        if anchor.is_none() && time.is_none() {
            return self.table.insert((handle.bits(), ticket));
        }
        let event = self.table.insert((handle.bits() | HAS_EXTRAS, ticket))?;
        self.extras
            .lock()
            .insert(event.bits(), Extras { anchor, time });
        Ok(event)
    }

    #[inline(always)]
    pub fn get(&self, handle: Handle<Event>) -> Result<Event> {
        let (bits, ticket) = self.table.get(handle).ok_or_else(|| handle.invalid())?;
        let queue = Handle::from_bits(bits & !HAS_EXTRAS);
        let extras = (bits & HAS_EXTRAS != 0).then(|| self.extras_of(handle));
        Ok(Event {
            slot: self.queues.slot_of(queue),
            ticket,
            queue,
            extras: extras.flatten(),
        })
    }

    #[inline]
    pub fn destroy(&'static self, handle: Handle<Event>) -> Result<()> {
        let (bits, _) = self.table.remove(handle).ok_or_else(|| handle.invalid())?;
        if bits & HAS_EXTRAS != 0 {
            let extras = self.extras.lock().remove(&handle.bits());
            drop(extras);
        }
        Ok(())
    }

    pub(super) fn count(&self) -> usize {
        self.table.handles().count()
    }

    pub(super) fn destroy_all(&'static self) {
        self.table.handles().for_each(|it| _ = self.destroy(it));
    }

    #[cold]
    fn extras_of(&self, handle: Handle<Event>) -> Option<Box<Extras>> {
        self.extras
            .lock()
            .get(&handle.bits())
            .cloned()
            .map(Box::new)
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
            if let Some(anchor) = event.anchor()
                && let Some(track) = queue.track()
            {
                track.wait(queue.timeline.submitted(), anchor.clone());
            }
            queue.follow_queue(event.slot, event.point())
        })
    }
}

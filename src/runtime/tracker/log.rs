//! Keeps what the application has given up until the work that may use it is done.
//!
//! That is the work submitted between the object's birth and its end. At each of those moments, the
//! ends of the timelines that have had work since the last one go into a log. So an object's work
//! is a range of the log, and retiring it costs the same with one busy queue or ten thousand.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};

use super::{Releasable, Scope, Tracker};
use crate::runtime::device::Device;
use crate::runtime::timeline::{Point, Ticket, Timeline};

/// A moment in the order of all submissions.
pub type Position = u64;

/// Takes back what it has lent under a token.
pub trait Reuse: Sync {
    /// No lock is held, but perhaps a platform's right to make calls that wait.
    fn reuse(&'static self, token: u64);
}

pub enum Retired {
    Reuse(&'static dyn Reuse, u64),
    Release(&'static Device, Scope, Box<dyn Releasable>),
}

/// Whether later work must be kept from delaying an object, at the price of a fence.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Precision {
    Exact,
    /// The stream gets its fence when the object is first missed.
    Lazy,
}

pub struct Log {
    /// The timelines that have had work since their last point.
    unlogged: Vec<&'static Timeline>,
    /// Those whose last point may not have asked for a fence.
    unfenced: Vec<&'static Timeline>,
    points: BTreeMap<Position, Point>,
    /// The length at which reached points are next swept out.
    next_sweep: usize,
    /// By the `id` of the timeline that each waits for now, in the order of their tickets.
    waiting: Vec<Waiting>,
    /// The timelines that something may wait for, in the order in which they are polled.
    awaited: VecDeque<&'static Timeline>,
}

#[derive(Default)]
struct Waiting {
    entries: VecDeque<Entry>,
    is_awaited: bool,
}

struct Entry {
    ticket: Ticket,
    /// The part of the log that it has yet to wait for after that.
    rest: Range<Position>,
    item: Retired,
}

impl Log {
    pub const fn new() -> Self {
        Self {
            unlogged: Vec::new(),
            unfenced: Vec::new(),
            points: BTreeMap::new(),
            next_sweep: 0,
            waiting: Vec::new(),
            awaited: VecDeque::new(),
        }
    }

    /// The latest unfinished point of `range`, which is the likeliest to finish last, and the part
    /// of `range` before it.
    fn last_unfinished(&mut self, range: Range<Position>) -> Option<(Point, Range<Position>)> {
        loop {
            let (&position, &point) = self.points.range(range.clone()).next_back()?;
            if !point.is_known_reached() {
                return Some((point, range.start..position));
            }
            self.points.remove(&position);
        }
    }

    fn attach(&mut self, Point { timeline, ticket }: Point, rest: Range<Position>, item: Retired) {
        if self.waiting.len() <= timeline.id {
            self.waiting.resize_with(timeline.id + 1, Waiting::default);
        }
        let waiting = &mut self.waiting[timeline.id];
        let place = waiting.entries.partition_point(|it| it.ticket <= ticket);
        waiting.entries.insert(place, Entry { ticket, rest, item });
        if !std::mem::replace(&mut waiting.is_awaited, true) {
            self.awaited.push_back(timeline);
        }
    }

    fn first_awaited(&self, timeline: &'static Timeline) -> Option<Point> {
        let entry = self.waiting.get(timeline.id)?.entries.front()?;
        Some(timeline.point(entry.ticket))
    }

    /// An item that waited for `timeline`, and whose work is now all known to be done.
    fn pop_finished(&mut self, timeline: &'static Timeline) -> Option<Retired> {
        while self.first_awaited(timeline)?.is_known_reached() {
            let Entry { rest, item, .. } = self.waiting[timeline.id].entries.pop_front()?;
            match self.last_unfinished(rest) {
                Some((point, rest)) => self.attach(point, rest, item),
                None => return Some(item),
            }
        }
        None
    }
}

impl Tracker {
    /// Now: after all work so far, and before all later work.
    #[inline]
    pub fn position(&self) -> Position {
        if self.has_unlogged.load(Acquire) {
            self.seal(&mut self.log.lock());
        }
        self.next_position.load(Acquire)
    }

    /// Whether it is plain that no work has been submitted since then.
    #[inline]
    pub fn is_quiet_since(&self, since: Position) -> bool {
        !self.has_native.load(Acquire)
            && !self.has_unlogged.load(Acquire)
            && self.next_position.load(Acquire) == since
    }

    /// Whether the streams have all the work that was submitted since then.
    pub fn is_issued_since(&self, since: Position) -> bool {
        let mut log = self.log.lock();
        self.seal(&mut log);
        log.points
            .range(since..)
            .all(|(_, point)| point.is_issued())
    }

    /// Lets `item` go once all the work that was submitted from `since` until now is done.
    pub fn retire(&'static self, since: Position, precision: Precision, item: Retired) {
        self.ticket_all_foreign_work();
        let mut log = self.log.lock();
        self.seal(&mut log);
        let range = since..self.next_position.load(Relaxed);
        let Some((point, rest)) = log.last_unfinished(range) else {
            drop(log);
            return self.let_go(item);
        };
        if precision == Precision::Exact {
            for timeline in log.unfenced.drain(..) {
                timeline.listing.unfenced.store(false, Relaxed);
                timeline.want_fence();
            }
        }
        log.attach(point, rest, item);
        let has_finished = log
            .first_awaited(point.timeline)
            .is_some_and(Point::is_known_reached);
        drop(log);
        if has_finished {
            self.let_finished_go(point.timeline);
        }
        self.housekeeper.wake();
    }

    /// Lets `item` go once `point` is reached.
    pub fn retire_at(&'static self, point: Point, item: Retired) {
        self.log.lock().attach(point, 0..0, item);
        self.housekeeper.wake();
    }

    /// Polls up to `most` of the timelines that retired items wait for, in turn from one call to
    /// the next, and lets go of what that allows.
    pub fn collect(&'static self, most: usize) {
        let mut turns = most.min(self.log.lock().awaited.len());
        while turns > 0 {
            turns -= 1;
            let mut log = self.log.lock();
            let Some(timeline) = log.awaited.pop_front() else {
                return;
            };
            // It stays listed meanwhile, so that other threads that are short of memory find it.
            let mut first = log.first_awaited(timeline);
            match first {
                Some(_) => log.awaited.push_back(timeline),
                None => log.waiting[timeline.id].is_awaited = false,
            }
            let listed = log.awaited.len();
            drop(log);
            while first.is_some_and(Point::poll) {
                self.let_finished_go(timeline);
                first = self.log.lock().first_awaited(timeline);
            }
            // Its items may have gone on to wait for timelines that were not listed.
            turns += self.log.lock().awaited.len().saturating_sub(listed);
        }
    }

    /// The next point that retired items wait for, on each timeline that has one.
    pub fn awaited(&self) -> Vec<Point> {
        self.first_points(|_| true)
    }

    /// The same, for the items of one lender.
    pub fn awaited_by(&self, lender: &'static dyn Reuse) -> Vec<Point> {
        self.first_points(|item| matches!(item, Retired::Reuse(it, _) if ptr::addr_eq(*it, lender)))
    }

    fn first_points(&self, is_meant: impl Fn(&Retired) -> bool) -> Vec<Point> {
        let log = self.log.lock();
        Vec::from_iter(log.awaited.iter().filter_map(|timeline| {
            let mut entries = log.waiting[timeline.id].entries.iter();
            Some(timeline.point(entries.find(|it| is_meant(&it.item))?.ticket))
        }))
    }

    pub(super) fn note_unlogged(&self, log: &mut Log, timeline: &'static Timeline) {
        if !timeline.listing.unlogged.load(Relaxed) {
            timeline.listing.unlogged.store(true, Relaxed);
            log.unlogged.push(timeline);
            self.has_unlogged.store(true, Release);
        }
    }

    fn seal(&self, log: &mut Log) {
        let mut position = self.next_position.load(Relaxed);
        log.unlogged.retain(|timeline| {
            let listing = &timeline.listing;
            listing.unlogged.store(false, SeqCst);
            // Its holder may have found the flag set, and not have taken its ticket yet.
            let stays = timeline.is_locked();
            listing.unlogged.store(stays, Relaxed);
            let end = timeline.end();
            if end.ticket > listing.logged.load(Relaxed) && !end.is_known_reached() {
                listing.logged.store(end.ticket, Relaxed);
                log.points.insert(position, end);
                position += 1;
                if !listing.unfenced.load(Relaxed) {
                    listing.unfenced.store(true, Relaxed);
                    log.unfenced.push(timeline);
                }
            }
            stays
        });
        self.next_position.store(position, Release);
        self.has_unlogged.store(!log.unlogged.is_empty(), Release);
        if log.points.len() > log.next_sweep {
            log.points.retain(|_, point| !point.is_known_reached());
            // Doubling keeps the cost for each point constant.
            log.next_sweep = 2 * log.points.len() + 4;
        }
    }

    fn let_finished_go(&'static self, timeline: &'static Timeline) {
        loop {
            let mut log = self.log.lock();
            let Some(item) = log.pop_finished(timeline) else {
                return;
            };
            self.in_transit.fetch_add(1, SeqCst);
            drop(log);
            self.let_go(item);
            self.in_transit.fetch_sub(1, SeqCst);
        }
    }

    fn let_go(&'static self, item: Retired) {
        match item {
            Retired::Reuse(lender, token) => lender.reuse(token),
            Retired::Release(device, scope, item) => {
                self.releases(device.platform()).push(scope, item);
            }
        }
    }
}

//! A queue's row. Its work is held here, in the queue's order, until the device has timed it.

use std::collections::VecDeque;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::event::{Phase, Row, Spot};
use super::{Anchor, HostStamp, Stamp, Time, Work, collector, recorder};
use crate::error::Result;

/// Above every thread id that Linux gives out.
const FIRST_ROW: Row = 1 << 22;
/// A busy queue does not leave it to the collector, which bounds what it holds.
const ENTRIES_BETWEEN_ROUNDS: usize = 64;
/// More arrows than this into one slice are left out.
const MOST_ARROWS: usize = 1024;
/// Viewers round times, and drop slices that then overlap. In nanoseconds.
const MARGIN: i64 = 2;

type Ticket = u64;
type Stamped = Result<Box<dyn Stamp>>;

pub struct Track {
    row: Row,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Until the first slice, so that unused queues have no rows.
    name: Option<String>,
    /// Sorted by ticket. A ticket's operation comes first, and then what the program did after it.
    entries: VecDeque<(Ticket, Entry)>,
    /// The operations up to this one have been heard of.
    heard: Ticket,
    added: usize,
    is_with_collector: bool,
    last_end: Option<Time>,
    /// The events that the next slice has waited for.
    awaited: Vec<Anchor>,
}

enum Entry {
    Slice(Arc<Slice>),
    Event(Anchor),
    Wait(Anchor),
}

pub struct Slice {
    work: Work,
    issued: Time,
    start: Stamped,
    end: OnceLock<Stamped>,
}

impl Slice {
    /// The work has been added to its stream, or the error says why not.
    pub fn end(&self, stamp: Stamped) {
        self.end.get_or_init(|| stamp);
    }

    /// The start and the end, as far as the device has come.
    fn times(&self) -> Result<[Option<Time>; 2]> {
        let read = |stamp: &Stamped| stamp.as_ref().map_err(Clone::clone)?.time();
        let start = read(&self.start)?;
        let end = self.end.get().filter(|_| start.is_some());
        Ok([start, end.map_or(Ok(None), read)?])
    }
}

impl Track {
    pub fn new(name: String) -> Arc<Self> {
        static NEXT_ROW: AtomicU64 = AtomicU64::new(FIRST_ROW);
        Arc::new(Self {
            row: NEXT_ROW.fetch_add(1, Relaxed),
            state: Mutex::new(State {
                name: Some(name),
                ..State::default()
            }),
        })
    }

    /// The operation with this ticket is about to be issued. Its `start` is made here.
    pub fn begin(
        self: &Arc<Self>,
        ticket: Ticket,
        work: Work,
        start: impl FnOnce() -> Stamped,
    ) -> Arc<Slice> {
        // Whatever takes time comes before the stamp, or the device would seem busy with it.
        self.catch_up();
        let slice = Arc::new(Slice {
            work,
            issued: Time::now(),
            start: start(),
            end: OnceLock::new(),
        });
        self.add(ticket, Entry::Slice(slice.clone()));
        slice
    }

    /// Times `run`, which is the operation with this ticket or comes straight after it.
    pub fn on_host<T>(self: &Arc<Self>, ticket: Ticket, work: Work, run: impl FnOnce() -> T) -> T {
        let (start, end) = (HostStamp::default(), HostStamp::default());
        let slice = self.begin(ticket, work, || Ok(Box::new(start.clone())));
        slice.end(Ok(Box::new(end.clone())));
        start.pass();
        let result = run();
        end.pass();
        result
    }

    /// The operation with this ticket has no slice.
    pub fn skip(&self, ticket: Ticket) {
        self.state.lock().heard = ticket;
    }

    /// The program has made an event after this ticket.
    pub fn event(self: &Arc<Self>, ticket: Ticket) -> Anchor {
        if let Some((last, Entry::Event(anchor))) = self.state.lock().entries.back()
            && *last == ticket
        {
            return anchor.clone();
        }
        let anchor = Anchor::default();
        self.catch_up();
        self.add(ticket, Entry::Event(anchor.clone()));
        anchor
    }

    /// The work after this ticket waits for `event`.
    pub fn wait(self: &Arc<Self>, ticket: Ticket, event: Anchor) {
        self.catch_up();
        self.add(ticket, Entry::Wait(event));
    }

    /// Records what has finished; in the `last` round, what has begun. True if nothing is left.
    pub(super) fn collect(&self, last: bool) -> bool {
        let mut state = self.state.lock();
        self.record(&mut state, last);
        state.is_with_collector = !state.entries.is_empty();
        !state.is_with_collector
    }

    fn catch_up(&self) {
        let mut state = self.state.lock();
        if state.added >= ENTRIES_BETWEEN_ROUNDS {
            self.record(&mut state, false);
        }
    }

    fn add(self: &Arc<Self>, ticket: Ticket, entry: Entry) {
        let mut state = self.state.lock();
        let is_operation = matches!(entry, Entry::Slice(_)) && ticket > state.heard;
        let is_before = |other| other < ticket || (other == ticket && !is_operation);
        let place = (state.entries).partition_point(|(other, _)| is_before(*other));
        state.entries.insert(place, (ticket, entry));
        state.added += 1;
        if is_operation {
            state.heard = ticket;
        }
        if !std::mem::replace(&mut state.is_with_collector, true) {
            collector::watch(self.clone());
        }
    }

    fn record(&self, state: &mut State, last: bool) {
        state.added = 0;
        while let Some((ticket, entry)) = state.entries.pop_front() {
            let is_due = last || ticket <= state.heard;
            let is_done = match &entry {
                Entry::Slice(slice) => self.record_slice(state, slice, last),
                Entry::Event(anchor) if is_due => {
                    if let Some(end) = state.last_end {
                        anchor.place(self.spot(end.plus(-MARGIN)));
                    }
                    true
                }
                Entry::Wait(anchor) if is_due => {
                    if state.awaited.len() < MOST_ARROWS {
                        state.awaited.push(anchor.clone());
                    }
                    true
                }
                _ => false,
            };
            if !is_done && !last {
                return state.entries.push_front((ticket, entry));
            }
        }
    }

    /// False if it is too early.
    fn record_slice(&self, state: &mut State, slice: &Slice, last: bool) -> bool {
        let mut fields = slice.work.fields();
        let (start, end) = match slice.times() {
            Ok([Some(start), Some(end)]) => (start, end),
            Ok([Some(start), None]) if last => {
                fields.push(("unfinished", true.into()));
                (start, Time::now())
            }
            Ok(_) => return false,
            Err(cause) => {
                fields.push(("error", cause.details().into()));
                (slice.issued, slice.issued)
            }
        };
        // A device's clock is mapped only so well, but the length is its own.
        let length = end.since(start).max(2 * MARGIN);
        let free = state.last_end.unwrap_or_default().plus(MARGIN);
        let start = start.max(slice.issued).max(free);
        state.last_end = Some(start.plus(length));

        let (work, name) = (&slice.work, slice.work.name());
        recorder::with(|recorder| {
            if let Some(name) = state.name.take() {
                recorder.name_row(self.row, &name);
            }
            let (kind, phase) = ((work.category(), &*name), Phase::slice(length));
            recorder.write(kind, phase, self.spot(start), &fields);
            recorder.count(|summary| summary.add_time(work.table(), &name, length));
        });
        for event in state.awaited.drain(..) {
            event.point_to(self.spot(start.plus(MARGIN)));
        }
        true
    }

    fn spot(&self, time: Time) -> Spot {
        let row = self.row;
        Spot { row, time }
    }
}

//! Which work a point waits for, on its own timeline and on others.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::{Point, Ticket, Timeline};

#[derive(Default)]
pub struct Dependencies {
    /// In order: the operations that wait for another timeline.
    follows: VecDeque<(Ticket, Point)>,
    /// The newest of those that was plainly behind a host function, and the end of that.
    blocked: Option<(Ticket, Point)>,
    /// In order: the steps that may block for as long as the application likes.
    host_functions: VecDeque<Ticket>,
    /// The host step that is running, and what it is itself waiting for.
    running: Option<(Ticket, Point)>,
}

/// The unfinished work that some point waits for, itself included.
#[derive(Default)]
pub struct Upstream {
    /// The latest point on each timeline, by its `id`.
    latest: FxHashMap<usize, Point>,
    /// The ends of the application's host functions among that work; of a run of them, the last.
    pub host_functions: Vec<Point>,
}

impl Upstream {
    pub fn includes(&self, point: Point) -> bool {
        let latest = self.latest.get(&point.timeline.id);
        latest.is_some_and(|latest| latest.ticket >= point.ticket)
    }

    pub fn latest(&self) -> impl Iterator<Item = Point> {
        self.latest.values().copied()
    }
}

impl Timeline {
    /// The operation with this ticket, the newest so far, waits for `point`.
    pub fn note_dependency(&self, ticket: Ticket, point: Point) {
        let blocker = point.plain_host_function().map(|end| (ticket, end));
        let Dependencies {
            follows, blocked, ..
        } = &mut self.progress.lock().dependencies;
        *blocked = blocker.or(*blocked);
        let is_over = |it: &mut (_, Point)| it.0 <= self.completed() || it.1.is_known_reached();
        while follows.pop_front_if(is_over).is_some() {}
        follows.push_back((ticket, point));
    }

    pub fn note_host_function(&self, ticket: Ticket) {
        let functions = &mut self.progress.lock().dependencies.host_functions;
        while functions.pop_front_if(|it| *it <= self.issued()).is_some() {}
        functions.push_back(ticket);
    }

    /// The host step with this ticket now waits for a point, or with `None` no longer does.
    pub fn note_host_wait(&self, ticket: Ticket, point: Option<Point>) {
        self.progress.lock().dependencies.running = point.map(|point| (ticket, point));
    }
}

impl Point {
    pub fn upstream(self) -> Upstream {
        let (mut upstream, mut unvisited) = (Upstream::default(), vec![self]);
        while let Some(point @ Self { timeline, ticket }) = unvisited.pop() {
            if point.is_known_reached() || upstream.includes(point) {
                continue;
            }
            let seen = upstream.latest.insert(timeline.id, point);
            let new = seen.map_or(timeline.completed(), |seen| seen.ticket) + 1..=ticket;
            upstream.host_functions.extend(point.own_host_function());
            let Dependencies {
                follows, running, ..
            } = &timeline.progress.lock().dependencies;
            let first = follows.partition_point(|(ticket, _)| ticket < new.start());
            let awaited = follows.range(first..).take_while(|it| new.contains(&it.0));
            unvisited.extend(
                awaited
                    .chain(running.iter().filter(|it| new.contains(&it.0)))
                    .map(|it| it.1),
            );
        }
        upstream
    }

    /// Whether a host function has yet to return before it can be reached.
    pub fn is_behind_host_function(self) -> bool {
        !self.is_issued()
            && (self.plain_host_function().is_some() || !self.upstream().host_functions.is_empty())
    }

    /// The end of such a function, if it can be found without a search.
    fn plain_host_function(self) -> Option<Self> {
        let blocked = self.timeline.progress.lock().dependencies.blocked;
        let inherited = blocked.filter(|(ticket, end)| *ticket <= self.ticket && !end.is_issued());
        inherited
            .map(|it| it.1)
            .or_else(|| self.own_host_function())
    }

    /// The last such one on its own timeline.
    fn own_host_function(self) -> Option<Self> {
        let functions = &self.timeline.progress.lock().dependencies.host_functions;
        let last = functions
            .partition_point(|it| *it <= self.ticket)
            .checked_sub(1)?;
        Some(self.timeline.point(functions[last])).filter(|end| !end.is_issued())
    }
}

//! Which work a point waits for, on its own timeline and on others.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::{Point, Ticket, Timeline};

#[derive(Default)]
pub struct Dependencies {
    /// In order: operations that wait for another timeline, and with `None` host functions.
    listed: VecDeque<(Ticket, Option<Point>)>,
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
        self.note(ticket, Some(point));
    }

    pub fn note_host_function(&self, ticket: Ticket) {
        self.note(ticket, None);
    }

    /// The host step with this ticket now waits for a point, or with `None` no longer does.
    pub fn note_host_wait(&self, ticket: Ticket, point: Option<Point>) {
        self.progress.lock().dependencies.running = point.map(|point| (ticket, point));
    }

    fn note(&self, ticket: Ticket, point: Option<Point>) {
        let listed = &mut self.progress.lock().dependencies.listed;
        let is_over = |(ticket, point): &mut (Ticket, Option<Point>)| match point {
            Some(point) => point.is_known_reached(),
            None => *ticket <= self.issued(),
        };
        while listed.pop_front_if(is_over).is_some() {}
        listed.push_back((ticket, point));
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
            let Dependencies { listed, running } = &timeline.progress.lock().dependencies;
            let first = listed.partition_point(|(ticket, _)| ticket < new.start());
            let mut last_function = None;
            for (ticket, awaited) in listed.range(first..).take_while(|it| new.contains(&it.0)) {
                match awaited {
                    Some(awaited) => unvisited.push(*awaited),
                    None => last_function = Some(timeline.point(*ticket)),
                }
            }
            (upstream.host_functions).extend(last_function.filter(|end| !end.is_issued()));
            unvisited.extend(running.filter(|it| new.contains(&it.0)).map(|it| it.1));
        }
        upstream
    }

    /// Whether one of the application's host functions has yet to return before it can be reached.
    pub fn is_behind_host_function(self) -> bool {
        !self.is_issued() && !self.upstream().host_functions.is_empty()
    }
}

//! Running host functions, and telling when a queue is held up by one.

use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::time::Instant;

use parking_lot::MutexGuard;

use super::{HostStep, Locked, Point, Queue, Ticket};
use crate::panics;
use crate::profiler::Work;

thread_local! {
    /// The queue whose host step this thread is running. With no destructor of its own, it can
    /// still be read from the destructors of the program's thread-locals.
    static RUNNING_FOR: ManuallyDrop<RefCell<Option<Arc<Queue>>>> =
        const { ManuallyDrop::new(RefCell::new(None)) };
}

/// Why the front of a backlog is not moving.
#[derive(Clone)]
pub enum Stall {
    /// A host step waits for the device to finish the work before it.
    BeforeHostStep,
    InHostStep {
        since: Instant,
        /// What the step is itself waiting for, with no time limit.
        awaits: Option<Point>,
    },
    Following(Point),
}

/// A running host step that a queue is waiting for, directly or through other queues.
pub struct Blocker {
    pub since: Instant,
    pub is_this_thread: bool,
}

fn running_for() -> Option<Arc<Queue>> {
    RUNNING_FOR.with(|queue| queue.borrow().clone())
}

pub fn in_host_step() -> bool {
    RUNNING_FOR.with(|queue| queue.borrow().is_some())
}

impl Queue {
    pub(super) fn run_host_step(self: &Arc<Self>, state: &mut Locked<'_>, step: HostStep) {
        let ticket = self.issued() + 1;
        state.stall = Some(Stall::BeforeHostStep);
        MutexGuard::unlocked(state, || self.wait(ticket - 1));
        state.stall = Some(Stall::InHostStep {
            since: Instant::now(),
            awaits: None,
        });
        let outcome = MutexGuard::unlocked(state, || {
            RUNNING_FOR.with(|queue| queue.replace(Some(self.clone())));
            let work = step.transfer.map_or(Work::HostFunction, Work::Transfer);
            let outcome = self.timed_at(ticket, work, || panics::catch(step.run));
            RUNNING_FOR.with(|queue| queue.take());
            outcome
        });
        state.stall = None;
        self.complete(state, ticket, outcome);
        self.set_issued(state, ticket);
    }

    /// Does `wait`. If this thread is in a host step, others can meanwhile see what that awaits,
    /// and so find host steps that wait for each other.
    pub(super) fn openly<T>(self: &Arc<Self>, ticket: Ticket, wait: impl FnOnce() -> T) -> T {
        let Some(own) = running_for() else {
            return wait();
        };
        let announce = |point| {
            if let Some(Stall::InHostStep { awaits, .. }) = &mut own.state.lock().stall {
                *awaits = point;
            }
        };
        announce(Some(self.point(ticket)));
        let result = wait();
        announce(None);
        result
    }

    /// What keeps `ticket` from being issued: this thread if it is among the causes, or else the
    /// nearest. Takes one queue's lock at a time; the caller holds none.
    pub(super) fn blocker(self: &Arc<Self>, ticket: Ticket) -> Option<Blocker> {
        let (own, mut nearest) = (running_for(), None);
        let mut next = Some(self.point(ticket));
        // Other threads may be waiting in a circle.
        let mut seen = Vec::new();
        while let Some(Point { queue, ticket }) = next.take()
            && !seen.contains(&Arc::as_ptr(&queue))
        {
            seen.push(Arc::as_ptr(&queue));
            let state = queue.state.lock();
            // A queue that has passed the point is stalled by later work, which holds nobody here.
            match state.stall.clone().filter(|_| queue.issued() < ticket) {
                None | Some(Stall::BeforeHostStep) => {}
                Some(Stall::Following(point)) => next = Some(point),
                Some(Stall::InHostStep { since, awaits }) => {
                    let is_this_thread = own.as_ref().is_some_and(|own| Arc::ptr_eq(own, &queue));
                    let blocker = Blocker {
                        since,
                        is_this_thread,
                    };
                    if is_this_thread {
                        return Some(blocker);
                    }
                    nearest.get_or_insert(blocker);
                    next = awaits;
                }
            }
        }
        nearest
    }
}

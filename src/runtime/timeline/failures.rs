//! Errors that no wait has reported yet.

use std::ops::RangeInclusive;

use super::Ticket;
use crate::error::{Error, Result};

#[derive(Default)]
pub struct Failures {
    current: Option<Failure>,
    /// Those of the timeline's earlier queues, for their events, each with the queue's last ticket.
    earlier: Vec<(Failure, Ticket)>,
}

struct Failure {
    /// The tickets among which it arose.
    tickets: RangeInclusive<Ticket>,
    cause: Error,
}

impl Failures {
    /// The earliest error stands for all, since later ones tend to be its consequences.
    pub fn add(&mut self, tickets: RangeInclusive<Ticket>, cause: Error) {
        let new = Failure { tickets, cause };
        self.current = Some(match self.current.take() {
            None => new,
            Some(old) => {
                let end = *old.tickets.end().max(new.tickets.end());
                let first = std::cmp::min_by_key(old, new, |failure| *failure.tickets.start());
                Failure {
                    tickets: *first.tickets.start()..=end,
                    ..first
                }
            }
        });
    }

    /// The error that may concern the work up to `ticket`.
    pub fn up_to(&self, ticket: Ticket) -> Option<Error> {
        let queue = self.earlier.partition_point(|(_, last)| *last < ticket);
        let failure = (self.earlier.get(queue).map(|it| &it.0)).or(self.current.as_ref());
        failure
            .filter(|failure| *failure.tickets.start() <= ticket)
            .map(|failure| failure.cause.clone())
    }

    /// Reports that error, for the last time if the wait covered all the work that may be at fault.
    #[inline]
    pub fn report(&mut self, ticket: Ticket) -> Result<()> {
        if self.current.is_none() && self.earlier.is_empty() {
            return Ok(());
        }
        let cause = self.up_to(ticket);
        self.current.take_if(|it| *it.tickets.end() <= ticket);
        let queue = self.earlier.partition_point(|(_, last)| *last < ticket);
        if (self.earlier.get(queue)).is_some_and(|(it, _)| *it.tickets.end() <= ticket) {
            self.earlier.remove(queue);
        }
        cause.map_or(Ok(()), Err)
    }

    pub fn any_is_current(&self) -> bool {
        self.current.is_some()
    }

    /// The queue has ended. If it made events, its last ticket is given.
    pub fn end_queue(&mut self, last: Option<Ticket>) {
        self.earlier.extend(self.current.take().zip(last));
    }
}

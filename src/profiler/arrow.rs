//! Arrows, from the work before an event to what waited for it. The times of the two ends become
//! known in either order.

use std::sync::Arc;

use parking_lot::Mutex;

use super::event::{Binding, Phase, Spot};
use super::{Time, recorder};

const KIND: (&str, &str) = ("wait", "event");

/// Where the arrows of an event start.
#[derive(Clone, Default)]
pub struct Anchor(Arc<Mutex<Tail>>);

#[derive(Default)]
struct Tail {
    spot: Option<Spot>,
    /// The other ends of the arrows that wait for `spot`.
    heads: Vec<Spot>,
}

impl Anchor {
    /// The API call that this thread is in has waited for the event.
    pub fn point_to_this_call(&self) {
        if let Some(row) = recorder::with(|recorder| recorder.own_row()) {
            let time = Time::now();
            self.point_to(Spot { row, time });
        }
    }

    pub(super) fn point_to(&self, head: Spot) {
        let mut tail = self.0.lock();
        match tail.spot {
            Some(spot) => draw(spot, head),
            None => tail.heads.push(head),
        }
    }

    pub(super) fn place(&self, spot: Spot) {
        let mut tail = self.0.lock();
        tail.spot = Some(spot);
        for head in std::mem::take(&mut tail.heads) {
            draw(spot, head);
        }
    }
}

fn draw(tail: Spot, head: Spot) {
    recorder::with(|recorder| {
        let (id, bp) = (recorder.new_id(), Binding::EnclosingSlice);
        recorder.write(KIND, Phase::ArrowTail { id }, tail, &[]);
        recorder.write(KIND, Phase::ArrowHead { id, bp }, head, &[]);
    });
}

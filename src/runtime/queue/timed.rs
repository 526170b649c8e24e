//! Telling the timeline of a queue's work. A queue has a track only while that is recorded.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::{Op, Owner, Point, Queue, Ticket};
use crate::backend::{Place, Stream};
use crate::error::Result;
use crate::profiler::{self, Anchor, Track, Transfer, Work};
use crate::runtime::Device;

pub(super) fn track(device: &Device, owner: Owner) -> Option<Arc<Track>> {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    let name = || match owner {
        Owner::Program => format!("queue {} on {device}", NEXT.fetch_add(1, Relaxed)),
        Owner::Runtime => format!("no queue on {device}"),
    };
    profiler::is_on().then(|| Track::new(name()))
}

impl Op {
    fn work(&self) -> Option<Work> {
        let transfer = |to: &Place, from: Option<&Place>, bytes| {
            Some(Work::Transfer(Transfer {
                to: to.home.kind(),
                from: from.map(|from| from.home.kind()),
                bytes,
            }))
        };
        match self {
            Self::Launch(kernel, grid) => Some(Work::Kernel {
                name: kernel.name().into(),
                groups: grid.groups,
                group_size: grid.group_size,
            }),
            Self::Copy { to, from } => transfer(to, Some(from), to.extent.len()),
            Self::CopyStrided(copy) => transfer(&copy.0, Some(&copy.1), copy.2.bytes()),
            Self::Fill(to, _) => transfer(to, None, to.extent.len()),
            Self::Foreign | Self::WaitFor(_) | Self::Follow(..) | Self::Host(_) => None,
        }
    }
}

/// Has `issue` add `op` to the stream, between two stamps.
#[cold]
pub(super) fn between_stamps(
    track: &Arc<Track>,
    ticket: Ticket,
    op: &Op,
    stream: &mut dyn Stream,
    issue: impl FnOnce(&mut dyn Stream) -> Result<()>,
) -> Result<()> {
    let Some(work) = op.work() else {
        track.skip(ticket);
        return issue(stream);
    };
    let slice = track.begin(ticket, work, || stream.stamp());
    let issued = issue(stream);
    slice.end(issued.clone().and_then(|()| stream.stamp()));
    issued
}

impl Queue {
    /// Runs work that the host does for this queue.
    pub(super) fn timed_at<T>(&self, ticket: Ticket, work: Work, run: impl FnOnce() -> T) -> T {
        match &self.track {
            Some(track) => track.on_host(ticket, work, run),
            None => run(),
        }
    }

    /// Runs a transfer that the caller does by itself, having found the queue idle.
    pub(in crate::runtime) fn timed<T>(&self, transfer: Transfer, run: impl FnOnce() -> T) -> T {
        self.timed_at(self.completed(), Work::Transfer(transfer), run)
    }

    /// The operation with this ticket never reaches the stream.
    pub(super) fn note_passed(&self, ticket: Ticket) {
        if let Some(track) = &self.track {
            track.skip(ticket);
        }
    }

    /// The work that is submitted from now on waits for this event.
    pub(in crate::runtime) fn note_wait(&self, event: Option<Anchor>) {
        if let Some((track, event)) = self.track.as_ref().zip(event) {
            track.wait(self.submitted(), event);
        }
    }
}

impl Point {
    /// For the arrows of an event here.
    pub fn anchor(&self) -> Option<Anchor> {
        Some(self.queue.track.as_ref()?.event(self.ticket))
    }
}

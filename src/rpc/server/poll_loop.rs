//! What the serving thread does: look at the watched images again and again, and rest between.

use std::mem;
use std::ops::ControlFlow::{self, Continue};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::failover::{Lease, Replaced};
use super::{Pace, WatchList};
use crate::backoff::{Backoff, Spin, machine_is_loaded};
use crate::os;
use crate::rpc::image::Image;
use crate::rpc::wire::Thread;

pub struct PollLoop<'a> {
    watch_list: &'a WatchList,
    pace: Pace,
    lease: Lease,
    images: Vec<Arc<Image>>,
    /// The image and the port of the latest turn, where the next is most likely.
    latest: Option<(usize, usize)>,
    spin: Backoff,
    /// The time of the latest call or launch.
    active_at: Instant,
    reviewed_at: Instant,
    /// How often in a row the doorbell woke us, and no call came of it.
    vain_rings: u32,
    /// How many calls in a row have come only after a rest, and whether it has rested since the last.
    late_calls: u32,
    has_rested: bool,
}

impl<'a> PollLoop<'a> {
    /// How often the server asks whether kernels are still in flight. Until it does, launches
    /// find it awake and cost nothing extra.
    const REVIEW_EVERY: Duration = Duration::from_millis(1);

    /// Looks at the latest port for each look at all of them.
    const LOOKS_AT_LATEST: usize = 32;

    const LATE_CALLS_PER_SPIN: u32 = 16;

    pub fn new(watch_list: &'a WatchList, pace: Pace, lease: Lease) -> Self {
        let now = Instant::now();
        Self {
            watch_list,
            pace,
            lease,
            images: watch_list.images(),
            latest: None,
            spin: pace.spin(),
            active_at: now,
            reviewed_at: now,
            vain_rings: 0,
            late_calls: 0,
            has_rested: false,
        }
    }

    pub fn run(mut self) {
        os::wake_on_time();
        while self.round().is_continue() {}
    }

    fn round(&mut self) -> ControlFlow<Replaced> {
        if self.watch_list.has_changed() {
            self.images = self.watch_list.images();
            self.latest = None;
            self.note_activity();
        }
        self.lease.check()?;
        let mut served = false;
        for index in 0..self.images.len() {
            served |= self.serve(index)?;
        }
        if served {
            let is_late = mem::take(&mut self.has_rested);
            self.late_calls = if is_late {
                self.late_calls.wrapping_add(1)
            } else {
                0
            };
            self.note_activity();
        } else if !self.spin_on_latest() {
            self.rest();
        }
        if self.reviewed_at.elapsed() >= Self::REVIEW_EVERY {
            self.review()?;
        }
        Continue(())
    }

    /// Gives each waiting port of an image one turn.
    fn serve(&mut self, index: usize) -> ControlFlow<Replaced, bool> {
        let (image, mut served) = (&self.images[index], false);
        image.channel().for_each_of_ours(|port| {
            if self.lease.may_block(|| image.serve(port, Thread::Server))? {
                served = true;
                self.latest = Some((index, port));
            }
            Continue(())
        })?;
        Continue(served)
    }

    fn note_activity(&mut self) {
        self.spin = self.pace.spin();
        self.active_at = Instant::now();
        self.vain_rings = 0;
    }

    /// False once the time for spinning is over.
    fn spin_on_latest(&mut self) -> bool {
        let Some((index, port)) = self.latest else {
            return !self.images.is_empty() && self.spin.spin() == Spin::Again;
        };
        // On a loaded machine a spin uses up the server's share of a core, and perhaps of the very
        // one that a kernel needs for its next call. So it must have paid lately.
        if !self.late_calls.is_multiple_of(Self::LATE_CALLS_PER_SPIN) && machine_is_loaded() {
            return false;
        }
        for _ in 0..Self::LOOKS_AT_LATEST {
            if self.spin.spin() == Spin::Over {
                return false;
            }
            if self.images[index].channel().is_ours(port) {
                break;
            }
        }
        true
    }

    fn rest(&mut self) {
        self.has_rested = true;
        let quiet = self.active_at.elapsed();
        let mut doorbells = self.images.iter().map(|image| image.channel().doorbell());
        let Some(first) = doorbells.next() else {
            return self.watch_list.sleep(None);
        };
        let common =
            first.filter(|first| doorbells.all(|o| o.is_some_and(|o| Arc::ptr_eq(o, first))));
        match common {
            // A doorbell rings on while a call is blocked, so the clock paces every third rest. A
            // single vain ring is usual: it was for a call that the spin had already found.
            Some(doorbell) if self.vain_rings < 2 => {
                let (patience, since) = (Pace::patience_with_doorbell(quiet), Instant::now());
                self.watch_list.sleep_on(doorbell, patience);
                self.vain_rings = if since.elapsed() < patience {
                    self.vain_rings + 1
                } else {
                    0
                };
            }
            _ => {
                self.watch_list.sleep(Some(self.pace.nap(quiet)));
                self.vain_rings = 0;
            }
        }
    }

    /// Stops watching the images that have no kernel in flight.
    fn review(&mut self) -> ControlFlow<Replaced> {
        self.reviewed_at = Instant::now();
        for index in 0..self.images.len() {
            if self.images[index].take_launch() {
                self.active_at = self.reviewed_at;
            } else if self.lease.may_block(|| self.images[index].is_idle())? {
                let idle = &self.images[index];
                self.watch_list
                    .remove_if(|image| Arc::ptr_eq(image, idle) && image.try_unwatch());
            }
        }
        Continue(())
    }
}

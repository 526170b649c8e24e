//! Schedules a group's waves, for kernels that suspend, exit or use wide waves.
//!
//! A wave runs alone until it finishes or reaches a barrier, so that a group holds few RPC ports at
//! a time. But it may be spinning on a later wave: the longer it takes, the more of those join in.

use std::ops::Range;

use crate::fibre::Fibre;
use crate::wave::{Lane, Shared, Wave};
use crate::{Stop, Wait};

/// Steps with no wave finishing, after which twice as many take part.
const STALL: usize = 1024;
/// A wave whose calls are being answered is hardly stalled, and more waves would only fight it for
/// the ports. But it may be making them while it spins, so there is a limit.
const CALLS_PER_STALL: usize = 64 << 10;

/// Keeps its lists from one group to the next, so that a run allocates nothing.
#[derive(Default)]
pub struct Scheduler {
    lanes: Vec<Lane>,
    waves: Vec<Wave>,
    shared: Shared,
}

impl Scheduler {
    pub fn run(
        &mut self,
        items: impl Iterator<Item = Fibre>,
        width: usize,
        image: Range<usize>,
        suspend: &mut dyn FnMut() -> Wait,
    ) -> Result<(), Stop> {
        (self.shared.width, self.shared.image) = (width, image);
        self.lanes.extend(items.map(Lane::new));
        let waves = self.lanes.chunks(width);
        self.waves.extend(waves.map(|lanes| Wave::new(lanes.len())));
        let mut result = self.run_to_barrier(suspend);
        while result.is_ok() && self.pass_barrier() {
            result = self.run_to_barrier(suspend);
        }
        self.lanes.clear();
        self.waves.clear();
        result
    }

    fn pass_barrier(&mut self) -> bool {
        let waves = self.waves.iter_mut();
        waves.fold(false, |any, wave| any | wave.pass_barrier())
    }

    fn run_to_barrier(&mut self, suspend: &mut dyn FnMut() -> Wait) -> Result<(), Stop> {
        let (mut first, mut window, mut steps, mut calls) = (0, 1, 0, 0);
        while let Some(wave) = self.waves.get(first) {
            if !wave.can_run() {
                (first, window, steps, calls) = (first + 1, usize::div_ceil(window, 2), 0, 0);
                continue;
            }
            let waves = self
                .lanes
                .chunks_mut(self.shared.width)
                .zip(&mut self.waves);
            for (lanes, wave) in waves.skip(first).take(window) {
                wave.step(lanes, &mut self.shared)?;
                steps += 1;
            }
            let stalled = steps >= STALL || calls >= CALLS_PER_STALL;
            if stalled {
                (window, steps, calls) = (self.waves.len().min(2 * window), 0, 0);
            }
            if std::mem::take(&mut self.shared.suspended) || stalled {
                match suspend() {
                    Wait::Continues => {}
                    Wait::Answered => (steps, calls) = (0, calls + 1),
                    Wait::Cancelled => return Err(Stop::Cancelled),
                }
            }
        }
        Ok(())
    }
}

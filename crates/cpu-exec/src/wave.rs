//! A wave's lanes, and the operations that join them.
//!
//! An operation with a mask waits for the live lanes in it, as on NVIDIA's GPUs. `__gpu_lane_mask`
//! has none: it joins the lanes that are at the same place when no others can run, the earliest
//! place first, so that lanes which took a branch catch up. The same rule stands in for AMD's
//! lockstep where a mask cannot be met.

use std::iter;
use std::ops::Range;

use crate::Stop;
use crate::abi::{Kind, Request};
use crate::fibre::{Fibre, call_path};

/// Steps after which a lane stops waiting for others to catch up: they may be spinning on it.
const PATIENCE: u64 = 1024;

pub struct Lane {
    fibre: Fibre,
    answer: u64,
    /// The last request, and the step in which it was made.
    asked: Option<(Request, u64)>,
}

impl Lane {
    pub fn new(fibre: Fibre) -> Self {
        Self {
            fibre,
            answer: 0,
            asked: None,
        }
    }

    fn request(&self) -> &Request {
        &self.asked.as_ref().expect("a waiting lane has asked").0
    }
}

/// Sets of lanes. One that is in none has finished.
pub struct Wave {
    ready: u64,
    waiting: u64,
    at_barrier: u64,
    steps: u64,
}

/// What all waves of a launch share.
#[derive(Default)]
pub struct Shared {
    pub width: usize,
    pub image: Range<usize>,
    /// Whether a lane has called `__gpu_thread_suspend`.
    pub suspended: bool,
    paths: [Vec<usize>; 2],
}

impl Wave {
    pub fn new(lanes: usize) -> Self {
        Self {
            ready: u64::MAX >> (64 - lanes),
            waiting: 0,
            at_barrier: 0,
            steps: 0,
        }
    }

    pub fn can_run(&self) -> bool {
        self.ready | self.waiting != 0
    }

    /// Whether any lane was waiting there.
    pub fn pass_barrier(&mut self) -> bool {
        self.ready = std::mem::take(&mut self.at_barrier);
        self.ready != 0
    }

    /// Runs each ready lane to its next request, and answers what can be answered.
    pub fn step(&mut self, lanes: &mut [Lane], shared: &mut Shared) -> Result<(), Stop> {
        self.steps += 1;
        for index in members(std::mem::take(&mut self.ready)) {
            let lane = &mut lanes[index];
            let Some(question) = lane.fibre.resume(lane.answer) else {
                continue;
            };
            lane.asked = Some((question.request, self.steps));
            match question.request.kind {
                Kind::Trap => return Err(Stop::trap(question.position)),
                Kind::Exit => {}
                Kind::Barrier => self.at_barrier |= 1 << index,
                Kind::Suspend => {
                    shared.suspended = true;
                    self.ready |= 1 << index;
                }
                _ => self.waiting |= 1 << index,
            }
        }
        let maskless = self.answer_by_mask(lanes, shared.width);
        let overdue = select(maskless, |index| {
            lanes[index]
                .asked
                .is_some_and(|(_, step)| self.steps - step > PATIENCE)
        });
        let candidates = match (overdue, self.ready, maskless) {
            (1.., _, _) => overdue,
            (_, 0, 0) => self.waiting,
            (_, 0, _) => maskless,
            _ => 0,
        };
        if candidates != 0 {
            self.answer(self.at_earliest_place(candidates, lanes, shared), lanes);
        }
        Ok(())
    }

    /// Returns the waiting lanes that have no mask to go by.
    fn answer_by_mask(&mut self, lanes: &mut [Lane], width: usize) -> u64 {
        let live = self.ready | self.waiting | self.at_barrier;
        let (mut unseen, mut maskless) = (self.waiting, 0);
        while let Some(first) = members(unseen).next() {
            let Request { kind, mask, .. } = *lanes[first].request();
            let alike = select(unseen, |index| {
                let other = lanes[index].request();
                other.kind == kind && other.mask == mask
            });
            unseen &= !alike;
            // Clang's 64-bit shuffle cuts its mask to 32 bits, which AMD's GPUs never notice.
            let cut_short = kind == Kind::Shuffle && width == 64 && mask >> 32 == 0;
            if cut_short || alike & !mask != 0 {
                maskless |= alike;
            } else if alike == mask & live {
                self.answer(alike, lanes);
            }
        }
        maskless
    }

    /// All waiting lanes at the earliest of the candidates' places.
    fn at_earliest_place(&self, candidates: u64, lanes: &[Lane], shared: &mut Shared) -> u64 {
        if self.waiting.is_power_of_two() {
            return self.waiting;
        }
        let [earliest, path] = &mut shared.paths;
        // SAFETY: these lanes are waiting, so their fibres have not run since they asked.
        let locate = |index: usize, path: &mut _| unsafe {
            call_path(lanes[index].request(), &shared.image, path);
        };
        for (seen, index) in members(candidates).enumerate() {
            locate(index, path);
            if seen == 0 || path < earliest {
                std::mem::swap(path, earliest);
            }
        }
        select(self.waiting, |index| {
            locate(index, path);
            path == earliest
        })
    }

    fn answer(&mut self, together: u64, lanes: &mut [Lane]) {
        let value = |lanes: &[Lane], index: usize| lanes[index].request().value;
        let votes = select(together, |index| value(lanes, index) != 0);
        for index in members(together) {
            let request = *lanes[index].request();
            let equal = || select(together, |other| value(lanes, other) == request.value);
            let source = request.source as usize;
            // Lanes with different masks make separate shuffles, even if they are answered together.
            let has_source = source < 64
                && together >> source & 1 != 0
                && lanes[source].request().mask == request.mask;
            lanes[index].answer = match request.kind {
                Kind::LaneMask => together,
                Kind::ReadFirst => value(lanes, together.trailing_zeros() as usize),
                Kind::Ballot => votes & request.mask,
                Kind::Shuffle if has_source => value(lanes, source),
                Kind::MatchAny => equal(),
                Kind::MatchAll if equal() == together => together,
                _ => 0,
            };
        }
        self.waiting &= !together;
        self.ready |= together;
    }
}

fn members(mut set: u64) -> impl Iterator<Item = usize> {
    iter::from_fn(move || {
        let lowest = set.trailing_zeros() as usize;
        set &= set.checked_sub(1)?;
        Some(lowest)
    })
}

fn select(set: u64, mut test: impl FnMut(usize) -> bool) -> u64 {
    let chosen = members(set).filter(|&index| test(index));
    chosen.fold(0, |set, index| set | 1 << index)
}

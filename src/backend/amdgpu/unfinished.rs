//! The packets of one queue that have not been seen to finish.

use std::collections::VecDeque;

use super::mark::Mark;
use crate::extent::Extent;

/// It keeps their signals and their arguments from being reused.
#[derive(Default)]
pub struct Unfinished {
    /// The oldest first, each with its block of arguments if it has one.
    packets: VecDeque<(Mark, Option<Extent>)>,
    /// The length at which all are next looked at. In a shared queue they finish in any order.
    next_sweep: usize,
}

impl Unfinished {
    pub fn add(&mut self, done: Mark, kernargs: Option<Extent>) {
        if self.packets.len() >= self.next_sweep {
            self.packets.retain(|(mark, _)| !mark.is_reached());
            // Doubling keeps the cost per packet constant.
            self.next_sweep = 2 * self.packets.len() + 64;
        }
        self.packets.push_back((done, kernargs));
    }

    /// Forgets the oldest for as long as they are finished, and counts the rest.
    pub fn retire(&mut self) -> usize {
        while (self.packets.pop_front_if(|(mark, _)| mark.is_reached())).is_some() {}
        self.packets.len()
    }

    pub fn reads(&self, memory: Extent) -> bool {
        self.packets.iter().any(|(mark, kernargs)| {
            kernargs.is_some_and(|block| block.overlaps(memory)) && !mark.is_reached()
        })
    }
}

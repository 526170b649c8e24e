//! What a thread does while its kernel waits in `__gpu_thread_suspend`.
//!
//! It never stays away for long, since the group's other work-items may have work to do.

use std::hint;
use std::time::Duration;

use cpu_exec::Wait;

use super::doorbell::CpuDoorbell;
use crate::doorbell::Helped;
use crate::{backoff, os};

/// The thread offers its core once in so many times: every microsecond or two.
const PAUSES_PER_YIELD: u32 = 32;
/// Longer than the server waits for a core. A call that outlasts this is blocked.
const LONGEST_SLEEP: Duration = Duration::from_millis(10);

pub struct Suspension<'a> {
    doorbell: Option<&'a CpuDoorbell>,
    pauses: u32,
    /// The count of answers at the last sleep. Until that moves, another would be in vain too.
    slept_at: Option<u64>,
}

impl<'a> Suspension<'a> {
    pub fn new(doorbell: Option<&'a CpuDoorbell>) -> Self {
        Self {
            doorbell,
            pauses: 0,
            slept_at: None,
        }
    }

    pub fn pause(&mut self) -> Wait {
        if let Some(doorbell) = self.doorbell {
            let answers = doorbell.answers();
            match doorbell.serve_or_ring() {
                Helped::Answered => return Wait::Answered,
                // A yield would cost a time slice for each call, where a sleeper is back at once.
                Helped::LeftWaiting
                    if backoff::machine_is_loaded()
                        && self.slept_at.replace(answers) != Some(answers) =>
                {
                    doorbell.await_answer(answers, LONGEST_SLEEP);
                    return Wait::Continues;
                }
                _ => {}
            }
        }
        self.pauses = self.pauses.wrapping_add(1);
        if self.pauses.is_multiple_of(PAUSES_PER_YIELD) || os::cores() == 1 {
            backoff::yield_core();
        } else {
            hint::spin_loop();
        }
        Wait::Continues
    }
}

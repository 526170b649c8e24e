//! Runs a kernel's CPU build in place of the GPU's code.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::{Duration, Instant};
use std::{mem, thread};

use corosensei::stack::DefaultStack;
use cpu_exec::{Kernel, Launch, Runner, Stop, Wait};
use parking_lot::Mutex;

use crate::{memory, segfault, stop};

/// How many groups of one grid usually run at once.
pub const RESIDENT_GROUPS: u64 = 4;
const STACK_SIZE: usize = 8 << 20;
/// A kernel that polls leaves the cores to others. It sleeps, since a yield on a busy machine
/// gives up a whole time slice.
const POLLS_PER_SLEEP: u32 = 16;
const SLEEP: Duration = Duration::from_micros(20);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Trap,
    IllegalAddress(usize),
    Cancelled,
}

/// The stacks of threads that have finished a grid.
static SPARE: Mutex<Vec<Stacks>> = Mutex::new(Vec::new());

struct Stacks {
    own: DefaultStack,
    runner: Runner,
}

// SAFETY: a stack is plain memory, and nothing runs on a spare one.
unsafe impl Send for Stacks {}

struct Grid<'a> {
    kernel: &'a Kernel,
    launch: &'a Launch<'a>,
    cancel: &'a AtomicBool,
    next_group: AtomicU64,
    fault: OnceLock<Fault>,
}

/// Runs a whole grid, with a thread for each `resident` group, so that no other grid can stall it.
/// Once `cancel` is set, groups that have not started or that poll are given up.
///
/// # Safety
/// The kernel is native code that may write wherever its arguments point.
pub unsafe fn run(
    kernel: &Kernel,
    launch: &Launch,
    resident: u64,
    cancel: &AtomicBool,
) -> Result<(), Fault> {
    let grid = Grid {
        kernel,
        launch,
        cancel,
        next_group: AtomicU64::new(0),
        fault: OnceLock::new(),
    };
    thread::scope(|scope| {
        for _ in 1..launch.group_count().min(resident) {
            scope.spawn(|| grid.take_part());
        }
        grid.take_part();
    });
    grid.fault.into_inner().map_or(Ok(()), Err)
}

impl Grid<'_> {
    fn take_part(&self) {
        let spare = SPARE.lock().pop();
        let mut stacks = spare.unwrap_or_else(|| Stacks {
            own: DefaultStack::new(STACK_SIZE).unwrap_or_else(|cause| stop!("no stack: {cause}")),
            runner: Runner::new(),
        });
        let Stacks { own, runner } = &mut stacks;
        // SAFETY: a kernel holds no lock, and its runner is forgotten after a fault.
        match memory::as_device(|| unsafe { segfault::catch(own, || self.run_groups(runner)) }) {
            Ok(ending) => {
                ending.unwrap_or_else(|fault| _ = self.fault.set(fault));
                SPARE.lock().push(stacks);
            }
            Err(address) => {
                _ = self.fault.set(Fault::IllegalAddress(address));
                mem::forget(stacks);
            }
        }
    }

    fn given_up(&self) -> bool {
        self.fault.get().is_some() || self.cancel.load(Relaxed)
    }

    fn run_groups(&self, runner: &mut Runner) -> Result<(), Fault> {
        let count = self.launch.group_count();
        let share = (count / 1024).max(1);
        let (mut polls, mut woke) = (0, Instant::now());
        let mut suspend = || {
            polls += 1;
            if polls == POLLS_PER_SLEEP || woke.elapsed() > SLEEP {
                thread::sleep(SLEEP);
                (polls, woke) = (0, Instant::now());
            }
            match self.given_up() {
                true => Wait::Cancelled,
                false => Wait::Continues,
            }
        };
        loop {
            let first = self.next_group.fetch_add(share, Relaxed);
            if first >= count {
                return Ok(());
            }
            if self.given_up() {
                return Err(Fault::Cancelled);
            }
            let groups = first..count.min(first + share);
            // SAFETY: the caller of `run` vouches for the kernel and its arguments.
            match unsafe { runner.run(self.kernel, self.launch, groups, &mut suspend) } {
                Ok(()) => {}
                Err(Stop::Trap { .. }) => return Err(Fault::Trap),
                Err(Stop::Cancelled) => return Err(Fault::Cancelled),
                Err(other) => stop!("kernel {}: {other}", self.kernel.name()),
            }
        }
    }
}

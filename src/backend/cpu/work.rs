//! Launches, copies and fills, each as a number of units that can run in any order.

use std::ops::Range;
use std::ptr::NonNull;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use cpu_exec::{Check, Launch, Runner, Stop, Wait};

use super::blocks::View;
use super::module::CpuKernel;
use super::suspension::Suspension;
use crate::backend::{Grid, Word};
use crate::error::{Result, error};
use crate::extent::Extent;
use crate::host_bytes::HostBytes;

/// The bytes in a unit of a copy or a fill.
const PIECE: usize = 64 << 10;
/// About what a core takes to copy that.
const PIECE_TIME: Duration = Duration::from_micros(4);

#[derive(Clone, Copy)]
pub enum Work {
    Launch(KernelRef, Grid),
    Copy { to: Extent, from: Extent },
    Fill(Extent, Word),
}

/// A kernel outlives its launches, so they need not count references to it across cores.
#[derive(Clone, Copy)]
pub struct KernelRef {
    kernel: NonNull<CpuKernel>,
    /// Present if the kernel was built with `--check`.
    view: Option<View>,
}

// SAFETY: it stands for a shared reference to a kernel, which is `Sync`.
unsafe impl Send for KernelRef {}
// SAFETY: as for `Send`.
unsafe impl Sync for KernelRef {}

impl KernelRef {
    /// # Safety
    /// The kernel must outlast every use, so there can be none once the work counts as done.
    pub unsafe fn new(kernel: &CpuKernel) -> Self {
        Self {
            kernel: kernel.into(),
            view: kernel.code.is_checked().then(View::of_next_launch),
        }
    }

    fn get(&self) -> &CpuKernel {
        // SAFETY: the caller of `new` promised this.
        unsafe { self.kernel.as_ref() }
    }
}

impl Work {
    pub fn units(&self) -> u64 {
        match self {
            Self::Launch(_, grid) => launch(grid, &[], None).group_count(),
            Self::Copy { to, .. } | Self::Fill(to, _) => to.len().div_ceil(PIECE) as u64,
        }
    }

    /// What all threads of a launch must share, if its kernel was built with `--check`.
    pub fn check(&self) -> Option<Box<Check>> {
        let Self::Launch(kernel, grid) = self else {
            return None;
        };
        Some(Box::new(Check::new(
            Box::new(kernel.view?),
            grid.dynamic_local,
        )))
    }

    /// Whether its units may wait for each other.
    pub fn is_cooperative(&self) -> bool {
        matches!(self, Self::Launch(_, grid) if grid.is_cooperative)
    }

    /// A guess at the time that one core needs.
    pub fn estimate(&self) -> Duration {
        let unit = match self {
            Self::Launch(kernel, grid) => {
                u64::from(kernel.get().item_picoseconds.load(Relaxed)) * items(grid) / 1000
            }
            _ => PIECE_TIME.as_nanos() as u64,
        };
        Duration::from_nanos(unit.saturating_mul(self.units()))
    }

    /// Improves the next guess.
    pub fn record(&self, units: u64, time: Duration) {
        if let (Self::Launch(kernel, grid), 1..) = (self, units) {
            let each = time.as_nanos() as f64 * 1000.0 / (units as f64 * items(grid) as f64);
            kernel.get().item_picoseconds.store(each as u32, Relaxed);
        }
    }

    /// A kernel that spins stops early once `abandoned` is true.
    pub fn run(
        &self,
        units: Range<u64>,
        arguments: &[u8],
        check: Option<&Check>,
        runner: &mut Runner,
        abandoned: impl Fn() -> bool,
    ) -> Result<()> {
        let part = |whole: Extent| {
            let (start, end) = (units.start as usize * PIECE, units.end as usize * PIECE);
            // SAFETY: a stream's caller keeps the memory alive until the work is done.
            unsafe { HostBytes::new(whole) }.slice(start, end.min(whole.len()) - start)
        };
        match *self {
            Self::Launch(kernel, grid) => {
                return run_groups(
                    kernel.get(),
                    &launch(&grid, arguments, check),
                    units,
                    runner,
                    abandoned,
                );
            }
            Self::Copy { to, from } => part(to).copy_from(part(from)),
            Self::Fill(to, Word::U8(word)) => part(to).fill(&[word]),
            Self::Fill(to, Word::U16(word)) => part(to).fill(&word.to_ne_bytes()),
            Self::Fill(to, Word::U32(word)) => part(to).fill(&word.to_ne_bytes()),
        }
        Ok(())
    }
}

fn run_groups(
    kernel: &CpuKernel,
    launch: &Launch,
    groups: Range<u64>,
    runner: &mut Runner,
    abandoned: impl Fn() -> bool,
) -> Result<()> {
    let client = kernel.client.as_deref();
    let mut suspension = Suspension::new(client.map(|client| &*client.doorbell));
    let mut suspend = || match abandoned() {
        true => Wait::Cancelled,
        false => suspension.pause(),
    };
    // SAFETY: by launching a kernel, the program vouches for it and for its arguments.
    let run = || unsafe { runner.run(&kernel.code, launch, groups, &mut suspend) };
    let outcome = match client {
        Some(client) => client.run(run),
        None => run(),
    };
    let name = kernel.code.name();
    outcome.map_err(|stop| match stop {
        Stop::NoStack(_) => error!(OutOfResources, "the kernel {name} could not run: {stop}"),
        Stop::Found(ref finding) if finding.is_shortage() => {
            error!(OutOfResources, "the kernel {name} could not run: {stop}")
        }
        _ => error!(BackendFailure, "the kernel {name} failed: {stop}"),
    })
}

fn launch<'a>(grid: &Grid, arguments: &'a [u8], check: Option<&'a Check>) -> Launch<'a> {
    Launch {
        groups: grid.groups.axes(),
        group_size: grid.group_size.axes(),
        lanes: None,
        arguments,
        check,
    }
}

fn items(grid: &Grid) -> u64 {
    u64::from(grid.group_size.x * grid.group_size.y * grid.group_size.z)
}

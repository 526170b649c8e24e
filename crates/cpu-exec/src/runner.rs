//! Runs groups on the calling thread.

use std::ops::Range;
use std::{io, ptr};

use offload_images::cpu::Uses;

use crate::abi::{self, Kind, Position, Vectors};
use crate::check::{Check, Checker, Finding};
use crate::fibre::Fibre;
use crate::group::Scheduler;
use crate::stacks::{self, Loan, Stacks};
use crate::{Kernel, MAX_GROUP_SIZE, crash, float_mode, sanitizers};

/// The stack of an entry for whole groups. It holds what all work-items keep across a barrier, which
/// `offload-lower` limits to three quarters of this.
const GROUP_STACK_SIZE: usize = 32 << 20;

#[derive(Clone, Copy)]
pub struct Launch<'a> {
    pub groups: [u32; 3],
    pub group_size: [u32; 3],
    /// The width of a wave, a power of two up to 64. By default it is the image's, and the device
    /// library's calls are made by one lane at a time wherever that is faster.
    pub lanes: Option<u32>,
    /// In C's layout, at any alignment.
    pub arguments: &'a [u8],
    /// Without it, a kernel that was built with `--check` runs like any other.
    pub check: Option<&'a Check>,
}

impl Launch<'_> {
    pub fn group_count(&self) -> u64 {
        volume(self.groups)
    }
}

/// What became of a work-item's wait while it was suspended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wait {
    Continues,
    /// The host has just answered an RPC call.
    Answered,
    /// The run is to end.
    Cancelled,
}

/// Why a run ended early.
#[derive(Debug, thiserror::Error)]
pub enum Stop {
    #[error("work-item {item:?} of group {group:?} trapped")]
    Trap { group: [u32; 3], item: [u32; 3] },
    #[error("{0}")]
    Found(Finding),
    #[error("the run was cancelled")]
    Cancelled,
    #[error("cannot map the work-items' stacks: {0}")]
    NoStack(#[from] io::Error),
}

impl Stop {
    pub(crate) fn trap(Position { group, id }: Position) -> Self {
        Self::Trap { group, item: id }
    }
}

/// Owns a stack, which is slow to make: keep one for each thread.
pub struct Runner {
    stack: Option<Stacks>,
    scheduler: Scheduler,
    vectors: Vectors,
}

// SAFETY: only fibres are tied to a thread, and none outlasts a call of `run`.
unsafe impl Send for Runner {}

impl Default for Runner {
    fn default() -> Self {
        Self::new()
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        stacks::release_spare();
    }
}

impl Runner {
    pub fn new() -> Self {
        Self {
            stack: None,
            scheduler: Scheduler::default(),
            vectors: Vectors::widest(),
        }
    }

    /// Runs some of a launch's groups, numbered with x fastest. `suspend` is called while items
    /// spin. It must run no kernel on this thread.
    ///
    /// # Safety
    /// The kernel is native code, and does what it likes with its arguments.
    pub unsafe fn run(
        &mut self,
        kernel: &Kernel,
        launch: &Launch,
        mut groups: Range<u64>,
        suspend: &mut dyn FnMut() -> Wait,
    ) -> Result<(), Stop> {
        let items = volume(launch.group_size);
        let lanes = launch.lanes.unwrap_or(kernel.lanes());
        assert!((1..=MAX_GROUP_SIZE.into()).contains(&items));
        assert!(lanes.is_power_of_two() && lanes <= 64);
        assert!(launch.arguments.len() >= kernel.argument_size());
        if groups.is_empty() {
            return Ok(());
        }
        float_mode::reset();
        crash::note_kernel(kernel, launch.group_size);
        // An entry for whole groups has lane operations only as vectors of the image's width.
        let has_vectors =
            lanes == kernel.lanes() && (lanes == 1 || self.vectors != Vectors::Baseline);
        let needs_scheduler = kernel.uses(Uses::LANES) && !has_vectors
            || kernel.uses(Uses::LIBRARY_LANES) && launch.lanes.is_some();
        let whole_groups = kernel.groups_entry().filter(|_| !needs_scheduler);
        let one_stack = whole_groups.is_some() && !kernel.groups_entry_switches_stacks();
        let loan;
        let stacks = match &mut self.stack {
            Some(stack) if one_stack => &*stack,
            none if one_stack => &*none.insert(Stacks::new(1, GROUP_STACK_SIZE)?),
            _ => {
                loan = borrow_stacks(items as usize, suspend)?;
                &*loan
            }
        };
        let mut checker = launch
            .check
            .map(|check| Checker::new(check, kernel, launch, lanes, stacks.mapping()));
        let shared = abi::Launch {
            groups: launch.groups,
            group_size: launch.group_size,
            lanes,
            vectors: self.vectors,
            arguments: launch.arguments.as_ptr(),
            stacks: stacks.tops().as_ptr(),
            stacks_start: stacks.mapping().start,
            stacks_end: stacks.mapping().end,
            checker: checker
                .as_mut()
                .map_or(ptr::null_mut(), ptr::from_mut)
                .cast(),
            note: Checker::note,
        };
        let shared = &raw const shared;

        let result = if let Some(entry) = whole_groups {
            let position = Position {
                group: coordinates(groups.start, launch.groups),
                id: [0; 3],
            };
            // SAFETY: the caller vouches for the kernel, and `shared` outlives the fibre.
            let body = move |item| unsafe { entry(shared, item, groups.end - groups.start) };
            finish(Fibre::new(stacks.get(0), position, 0, body), suspend)
        } else {
            let entry = kernel.item_entry();
            // SAFETY: as above.
            let body = move |item| unsafe { entry(shared, item) };
            groups.try_for_each(|group| {
                let group = coordinates(group, launch.groups);
                let fibres = (0..items).map(|index| {
                    let id = coordinates(index, launch.group_size);
                    let (stack, lane) = (stacks.get(index as usize), index as u32 % lanes);
                    Fibre::new(stack, Position { group, id }, lane, body)
                });
                let (width, image) = (lanes as usize, kernel.image_addresses());
                self.scheduler.run(fibres, width, image, suspend)
            })
        };
        if result.is_err() || !one_stack {
            sanitizers::forget_frames((0..stacks.tops().len()).map(|index| stacks.get(index).0));
        }
        let finding = checker.and_then(|checker| checker.finding);
        finding.map_or(result, |finding| Err(Stop::Found(finding)))
    }
}

/// Waits while other threads' groups have all the stacks, as groups wait for room on a GPU.
fn borrow_stacks(items: usize, suspend: &mut dyn FnMut() -> Wait) -> Result<Loan, Stop> {
    loop {
        if let Some(loan) = Loan::take(items)? {
            return Ok(loan);
        }
        if suspend() == Wait::Cancelled {
            return Err(Stop::Cancelled);
        }
    }
}

/// Runs an entry for whole groups. It pauses only to trap, or while it waits for another thread.
fn finish(mut fibre: Fibre, suspend: &mut dyn FnMut() -> Wait) -> Result<(), Stop> {
    while let Some(question) = fibre.resume(0) {
        if question.request.kind == Kind::Trap {
            return Err(Stop::trap(question.position));
        }
        if suspend() == Wait::Cancelled {
            return Err(Stop::Cancelled);
        }
    }
    Ok(())
}

pub fn volume(sizes: [u32; 3]) -> u64 {
    sizes
        .into_iter()
        .map(u64::from)
        .fold(1, u64::saturating_mul)
}

pub fn coordinates(index: u64, sizes: [u32; 3]) -> [u32; 3] {
    let [width, height, _] = sizes.map(u64::from);
    // Divisions would be much of what a small launch costs.
    if index < width {
        return [index as u32, 0, 0];
    }
    [
        index % width,
        index / width % height,
        index / width / height,
    ]
    .map(|n| n as u32)
}

//! Pinning the program's memory.
//!
//! The driver pins a page only once in the process, while neighbouring buffers share pages and
//! several GPUs may want the same buffer. So runs of pages are pinned once and counted. A page
//! that a buffer only partly covers is a run of its own, so that a neighbour never keeps alive
//! pages that the program has since unmapped.
//!
//! Where kernels see pinned pages at another address, each run has its own, so a buffer is one run.

use std::collections::BTreeMap;
use std::ops::Range;
use std::ptr;
use std::sync::Arc;

use cuda_driver_sys::{CU_MEMHOSTREGISTER_DEVICEMAP, CU_MEMHOSTREGISTER_PORTABLE};
use parking_lot::RwLock;

use super::context::Context;
use super::driver::call;
use crate::backend::Memory;
use crate::error::{Result, bail};
use crate::extent::Extent;
use crate::os;

static RUNS: RwLock<BTreeMap<usize, Run>> = RwLock::new(BTreeMap::new());

struct Run {
    pages: Range<usize>,
    users: usize,
    /// The pin ends with the context that made it.
    context: Arc<Context>,
}

pub struct Pin {
    on_device: Extent,
    runs: Vec<usize>,
}

impl Pin {
    pub fn new(context: &Arc<Context>, host: Extent) -> Result<Self> {
        // The driver refuses a copy that is only partly in a run, and a second pin of its pages.
        if context.device.is_used_by_application() {
            bail!(
                Unsupported,
                "the program calls CUDA itself, and a pin could make its calls fail"
            );
        }
        context.enter()?;
        let page = os::page_size();
        let (round_down, round_up) = (|at| at / page * page, |at: usize| at.next_multiple_of(page));
        let relocates = context.device.info.behaviour.relocates_pins;
        let cuts = match relocates {
            true => [round_up(host.end()); 3],
            false => [
                round_up(host.address()),
                round_down(host.end()),
                round_up(host.end()),
            ],
        };
        let mut pin = Self {
            on_device: host,
            runs: Vec::new(),
        };
        let mut runs = RUNS.write();
        let last = runs
            .range(..host.end())
            .next_back()
            .map(|(_, run)| &run.pages);
        let splits = |pages: &Range<usize>| {
            pages.end > host.address() && (pages.start > host.address() || pages.end < host.end())
        };
        if relocates && last.is_some_and(splits) {
            bail!(
                Unsupported,
                "it shares a page with another range, and this driver maps each range to an address of its own"
            );
        }
        let mut at = round_down(host.address());
        while at < host.end() {
            if run_at(&runs, at).is_none() {
                let next_run = runs.range(at..).next().map(|(start, _)| *start);
                let end = cuts
                    .into_iter()
                    .chain(next_run)
                    .filter(|cut| *cut > at)
                    .fold(usize::MAX, usize::min);
                runs.insert(at, Run::new(context, at..end)?);
            }
            let (start, run) = runs
                .range_mut(..=at)
                .next_back()
                .expect("a run covers the page");
            run.users += 1;
            pin.runs.push(*start);
            at = run.pages.end;
        }
        if relocates {
            let mut address = 0;
            // SAFETY: the context is current, and the pointer leads to a local.
            unsafe {
                call!(
                    context.driver,
                    cuMemHostGetDevicePointer_v2(&mut address, host.as_ptr(), 0)
                )
            }?;
            pin.on_device = Extent::new(address as usize, host.len());
        }
        Ok(pin)
    }
}

impl Memory for Pin {
    fn extent(&self) -> Extent {
        self.on_device
    }
}

impl Drop for Pin {
    fn drop(&mut self) {
        let mut runs = RUNS.write();
        for start in &self.runs {
            let run = runs.get_mut(start).expect("a run stays while it has users");
            run.users -= 1;
            if run.users == 0 {
                runs.remove(start);
            }
        }
    }
}

impl Run {
    fn new(context: &Arc<Context>, pages: Range<usize>) -> Result<Self> {
        let flags = CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP;
        let start = ptr::with_exposed_provenance_mut(pages.start);
        // SAFETY: the context is current, and the driver refuses pages that are not mapped.
        unsafe {
            call!(
                context.driver,
                cuMemHostRegister_v2(start, pages.len(), flags)
            )?
        };
        Ok(Self {
            pages,
            users: 0,
            context: context.clone(),
        })
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        let start = ptr::with_exposed_provenance_mut(self.pages.start);
        // SAFETY: `new` registered this address, and no work uses the pages any more.
        self.context
            .release_unless_lost(|driver| unsafe { call!(driver, cuMemHostUnregister(start)) });
    }
}

/// Whether any page of `extent` is pinned by us.
pub fn touches(extent: Extent) -> bool {
    RUNS.read()
        .range(..extent.end())
        .next_back()
        .is_some_and(|(_, run)| run.pages.end > extent.address())
}

/// The bytes from `address` to the end of its run. The driver refuses a copy that goes further.
pub fn contiguous_from(address: usize) -> Option<usize> {
    run_at(&RUNS.read(), address).map(|run| run.pages.end - address)
}

fn run_at(runs: &BTreeMap<usize, Run>, address: usize) -> Option<&Run> {
    runs.range(..=address)
        .next_back()
        .map(|(_, run)| run)
        .filter(|run| run.pages.contains(&address))
}

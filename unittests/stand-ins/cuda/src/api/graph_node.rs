//! What a graph's node does: a launch, or a fill or a copy of one row.

use std::sync::{Arc, Weak};

use stand_in_common::stop;

use super::copy::{Side3D, Strided};
use crate::context::{self, Context};
use crate::entry;
use crate::error::{INVALID_VALUE, Result, require};
use crate::handles::Handle;
use crate::launch::{Launch, Request};
use crate::memory::{self, Region};
use crate::module::FUNCTIONS;
use crate::transfer::{Place, fill_row};

/// `CUDA_MEMSET_NODE_PARAMS`.
#[repr(C)]
pub struct FillRequest {
    to: usize,
    pitch: usize,
    value: u32,
    element_size: u32,
    width: usize,
    height: usize,
}

#[derive(Clone)]
pub enum Node {
    Kernel(Launch),
    /// The value, its width in bytes, and how many there are.
    Fill(Operand, u32, usize, usize),
    Copy(Operand, Operand, usize),
}

#[derive(Clone)]
pub struct Operand {
    address: usize,
    region: Weak<Region>,
}

impl Operand {
    fn new(place: Place, len: usize) -> Result<Self> {
        require(len > 0, INVALID_VALUE)?;
        let Some(region) = place.resolve([len, 1, 1])? else {
            stop!(
                "{}: pageable memory in a graph is not modelled",
                entry::function()
            );
        };
        let (address, region) = (place.address, Arc::downgrade(&region));
        Ok(Self { address, region })
    }

    /// Stops the test if the memory has been freed, even if its address is in use again.
    fn region(&self) -> Arc<Region> {
        let now = memory::resolve(self.address, 1).ok().flatten();
        let same = now.filter(|now| Arc::as_ptr(now) == self.region.as_ptr());
        same.unwrap_or_else(|| stop!("{}: a node's memory has been freed", entry::function()))
    }

    fn can_become(&self, new: &Self) -> bool {
        let (old, new) = (self.region(), new.region());
        old.kind == new.kind && old.context.is(&new.context)
    }
}

fn check_context(handle: Handle) -> Result {
    require(
        handle == context::handle(context::current()?.device),
        INVALID_VALUE,
    )
}

impl Node {
    /// # Safety
    /// The request's pointers are as `cuLaunchKernel` asks.
    pub unsafe fn kernel(request: Option<&Request>) -> Result<Self> {
        context::current()?;
        // SAFETY: the caller's promise.
        unsafe { Launch::new(request.ok_or(INVALID_VALUE)?) }.map(Self::Kernel)
    }

    pub fn fill(request: Option<&FillRequest>, context: Handle) -> Result<Self> {
        check_context(context)?;
        let it = request.filter(|it| it.height == 1).ok_or(INVALID_VALUE)?;
        let size = it.element_size as usize;
        require(
            [1, 2, 4].contains(&size) && it.to.is_multiple_of(size),
            INVALID_VALUE,
        )?;
        let to = Operand::new(Place::device(it.to), it.width * size)?;
        Ok(Self::Fill(to, it.value, size, it.width))
    }

    pub fn copy(request: Option<&Strided<Side3D, 3>>, context: Handle) -> Result<Self> {
        check_context(context)?;
        let (to, from, [len, 1, 1]) = request.ok_or(INVALID_VALUE)?.parts()? else {
            return Err(INVALID_VALUE);
        };
        Ok(Self::Copy(
            Operand::new(to, len)?,
            Operand::new(from, len)?,
            len,
        ))
    }

    /// Stops the test if what the node names is gone. Gives the memory, to be kept while it runs.
    pub fn check_live(&self) -> Vec<Arc<Region>> {
        match self {
            Self::Kernel(launch) => {
                FUNCTIONS.get(launch.handle);
                Vec::new()
            }
            Self::Fill(to, ..) => vec![to.region()],
            Self::Copy(to, from, _) => vec![to.region(), from.region()],
        }
    }

    /// NVIDIA promises no more than this. In particular it may refuse another size of fill.
    pub fn can_become(&self, new: &Self) -> bool {
        self.check_live();
        match (self, new) {
            (Self::Kernel(old), Self::Kernel(new)) => {
                old.function.context.is(&new.function.context)
            }
            (Self::Fill(old, _, size, count), Self::Fill(new, _, new_size, new_count)) => {
                old.can_become(new) && (size, count) == (new_size, new_count)
            }
            (Self::Copy(to, from, _), Self::Copy(new_to, new_from, _)) => {
                to.can_become(new_to) && from.can_become(new_from)
            }
            _ => false,
        }
    }

    pub fn can_run_in(&self, context: &Context) -> bool {
        !matches!(self, Self::Kernel(launch) if !launch.function.context.is(context))
    }

    /// # Safety
    /// What [`check_live`](Self::check_live) gave is still kept.
    pub unsafe fn run(&self, context: &Context) {
        // SAFETY: the operands were checked to lie in the regions, which the caller keeps.
        unsafe {
            match *self {
                Self::Kernel(ref launch) => launch.run(context),
                Self::Fill(ref to, value, 1, count) => {
                    fill_row(to.address as _, value as u8, count)
                }
                Self::Fill(ref to, value, 2, count) => {
                    fill_row(to.address as _, value as u16, count)
                }
                Self::Fill(ref to, value, _, count) => fill_row(to.address as _, value, count),
                Self::Copy(ref to, ref from, len) => {
                    (to.address as *mut u8).copy_from(from.address as _, len)
                }
            }
        }
    }
}

//! What a queue can be asked to do.

use std::sync::Arc;

use super::Point;
use crate::backend::{Fence, Grid, Place, Word};
use crate::error::Result;

use crate::profiler::Transfer;
use crate::runtime::image::Image;
use crate::runtime::memory::Scratch;
use crate::runtime::symbol::KernelRef;
use crate::shape::Shape;

pub enum Op {
    /// Its arguments travel beside it.
    Launch(KernelRef, Grid),
    Copy {
        to: Place,
        from: Place,
    },
    /// To, from, and a shape of several rows. Boxed, to keep the backlog's entries small.
    CopyStrided(Box<(Place, Place, Shape)>),
    Fill(Place, Word),
    /// Stands for what the program itself has added to the stream.
    Foreign,
    /// A wait that the device can do by itself.
    WaitFor(Arc<dyn Fence>),
    /// A wait for work that no device has yet, or that another vendor's has; and whether a step
    /// that may write the program's memory is part of that work.
    Follow(Point, bool),
    Host(HostStep),
}

/// Work for a thread of ours, once all earlier work is done.
pub struct HostStep {
    pub run: Box<dyn FnOnce() -> Result<()> + Send>,
    /// Whether it may write pageable or registered memory, which later copies must then see.
    pub writes_program_memory: bool,
    /// `None` for one of the program's host functions.
    pub transfer: Option<Transfer>,
}

/// Something that must outlive an operation's work.
pub enum Kept {
    Image(Arc<Image>),
    Scratch(Scratch),
    /// With the point that it stands for.
    Fence(Arc<dyn Fence>, Point),
}

impl Op {
    pub fn copy(to: Place, from: Place, shape: &Shape) -> Self {
        match shape.is_linear() {
            true => Self::Copy { to, from },
            false => Self::CopyStrided(Box::new((to, from, *shape))),
        }
    }

    /// Whether it can be handed to the stream as it is.
    pub(super) fn is_for_device(&self) -> bool {
        !matches!(self, Self::Follow(..) | Self::Host(_))
    }

    pub(super) fn kernel(&self) -> Option<&KernelRef> {
        match self {
            Self::Launch(kernel, _) => Some(kernel),
            _ => None,
        }
    }

    pub(super) fn uses_rpc(&self) -> bool {
        self.kernel()
            .is_some_and(|kernel| kernel.image.rpc().is_some())
    }
}

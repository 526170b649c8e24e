//! The nodes of a chain graph: kernels, and the small fills and copies between them.

use std::ptr;

use cuda_driver_sys::{
    CUDA_KERNEL_NODE_PARAMS, CUDA_MEMCPY3D, CUDA_MEMSET_NODE_PARAMS, CUgraph, CUgraphExec,
    CUgraphNode,
};

use super::context::Context;
use super::driver::{Raw, call};
use super::kernel::{ArgumentPointers, Kernel};
use super::memory::device_pointer;
use super::module::ModuleId;
use super::strided;
use crate::backend::{Grid, Home, Place, Word, Work};
use crate::error::{Result, bail, error};
use crate::extent::Extent;
use crate::shape::Shape;

/// A larger transfer takes the device longer than submitting it takes the host.
const LARGEST_TRANSFER: usize = 256 << 10;

/// What a patch cannot change. The driver may refuse another size of fill, and memory of another
/// kind or context.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Kernel,
    Fill { len: usize, width: usize },
    CopyOnDevice,
    Upload,
    Download,
}

pub struct Node {
    raw: Raw<CUgraphNode>,
    kind: Kind,
    /// What it does now, to tell whether a patch is needed.
    target: Target,
    arguments: Vec<u8>,
}

#[derive(PartialEq)]
enum Target {
    /// The function's handle, which is not used again while its module is loaded.
    Kernel(ModuleId, usize, Grid),
    Fill(Extent, Word),
    Copy(Extent, Extent),
}

enum Params {
    Kernel(CUDA_KERNEL_NODE_PARAMS),
    Fill(CUDA_MEMSET_NODE_PARAMS),
    Copy(CUDA_MEMCPY3D),
}

impl Kind {
    /// `None` for work that goes in no graph.
    pub fn of(work: &Work<'_>, context: &Context) -> Option<Self> {
        let own = Home::Device(context.device.ordinal);
        let home = |place: Place| (place.extent.len() <= LARGEST_TRANSFER).then_some(place.home);
        match *work {
            Work::Launch(launch) => (!launch.grid.is_cooperative).then_some(Self::Kernel),
            Work::Fill(to, word) => (home(to)? == own).then_some(Self::Fill {
                len: to.extent.len(),
                width: word.width(),
            }),
            Work::Copy { to, from } => match (home(to)?, home(from)?) {
                homes if homes == (own, own) => Some(Self::CopyOnDevice),
                homes if homes == (own, Home::Host) => Some(Self::Upload),
                homes if homes == (Home::Host, own) => Some(Self::Download),
                _ => None,
            },
        }
    }
}

impl Target {
    fn of<'a>(work: &Work<'a>) -> (Self, &'a [u8]) {
        match *work {
            Work::Launch(launch) => {
                let kernel = Kernel::of(&launch);
                let target = Self::Kernel(kernel.module, kernel.id(), launch.grid);
                (target, launch.arguments)
            }
            Work::Fill(to, word) => (Self::Fill(to.extent, word), &[]),
            Work::Copy { to, from } => (Self::Copy(to.extent, from.extent), &[]),
        }
    }
}

impl Params {
    fn of(work: &Work<'_>, pointers: &mut ArgumentPointers) -> Result<Self> {
        Ok(match *work {
            Work::Launch(launch) => Self::Kernel(pointers.describe(&launch)?),
            Work::Fill(to, word) => Self::Fill(CUDA_MEMSET_NODE_PARAMS {
                dst: device_pointer(to.extent),
                pitch: to.extent.len(),
                value: word.value(),
                elementSize: word.width() as u32,
                width: to.extent.len() / word.width(),
                height: 1,
            }),
            Work::Copy { to, from } => {
                let copy = strided::describe(to, from, &Shape::linear(to.extent.len()));
                Self::Copy(copy.ok_or_else(|| error!(InvalidSize, "no node takes this copy"))?)
            }
        })
    }
}

impl Node {
    /// Adds `work`, which has a [`Kind`], behind `before`. The caller has entered the context.
    pub fn add(
        context: &Context,
        graph: &Raw<CUgraph>,
        before: Option<&Self>,
        pointers: &mut ArgumentPointers,
        work: &Work<'_>,
    ) -> Result<Self> {
        let (driver, graph, own, mut raw) =
            (context.driver, graph.0, context.raw(), ptr::null_mut());
        let (before, count) = before.map_or((ptr::null(), 0), |node| (&raw const node.raw.0, 1));
        // SAFETY: the graph is ours, `before` leads to `count` of its nodes, and the driver copies
        // the parameters and a kernel's arguments.
        unsafe {
            match Params::of(work, pointers)? {
                Params::Kernel(it) => call!(
                    driver,
                    cuGraphAddKernelNode(&mut raw, graph, before, count, &it)
                ),
                Params::Fill(it) => call!(
                    driver,
                    cuGraphAddMemsetNode(&mut raw, graph, before, count, &it, own)
                ),
                Params::Copy(it) => call!(
                    driver,
                    cuGraphAddMemcpyNode(&mut raw, graph, before, count, &it, own)
                ),
            }
        }?;
        let (target, arguments) = Target::of(work);
        Ok(Self {
            raw: Raw(raw),
            kind: Kind::of(work, context).expect("only such work goes in a graph"),
            target,
            arguments: arguments.to_vec(),
        })
    }

    /// Makes the node do `work` in later launches of `exec`, the graph that it is in.
    pub fn patch(
        &mut self,
        context: &Context,
        exec: &Raw<CUgraphExec>,
        pointers: &mut ArgumentPointers,
        work: &Work<'_>,
    ) -> Result<()> {
        if Kind::of(work, context) != Some(self.kind) {
            bail!(InvalidValue, "a graph of another shape has the same hash");
        }
        let (target, arguments) = Target::of(work);
        if target == self.target && arguments == self.arguments {
            return Ok(());
        }
        let (driver, exec, node, own) = (context.driver, exec.0, self.raw.0, context.raw());
        // SAFETY: the node is of this kind and in this graph, and the driver copies as in `add`.
        unsafe {
            match Params::of(work, pointers)? {
                Params::Kernel(it) => {
                    call!(driver, cuGraphExecKernelNodeSetParams(exec, node, &it))
                }
                Params::Fill(it) => {
                    call!(driver, cuGraphExecMemsetNodeSetParams(exec, node, &it, own))
                }
                Params::Copy(it) => {
                    call!(driver, cuGraphExecMemcpyNodeSetParams(exec, node, &it, own))
                }
            }
        }?;
        self.target = target;
        arguments.clone_into(&mut self.arguments);
        Ok(())
    }

    pub fn module(&self) -> Option<ModuleId> {
        match self.target {
            Target::Kernel(module, ..) => Some(module),
            _ => None,
        }
    }
}

//! Symbols: a program's kernels and global variables.

use std::sync::Arc;

use crate::backend::owned::Kernel;
use crate::error::{Result, bail};
use crate::extent::Extent;
use crate::runtime::device::Device;
use crate::runtime::handle::Object;
use crate::runtime::tracker::Usage;
use crate::types::{Errc, SymbolKind};

#[derive(Clone)]
pub enum Symbol {
    Kernel(KernelRef),
    Global(Extent),
}

/// A kernel, which keeps its image loaded.
#[derive(Clone)]
pub struct KernelRef {
    pub(in crate::runtime) device: &'static Device,
    pub(in crate::runtime) code: Arc<Kernel>,
    /// Where the image's launches are noted, if they must be.
    pub(in crate::runtime) usage: Option<Arc<Usage>>,
}

impl Object for Symbol {
    const KIND: usize = 6;
    const NAME: &'static str = "symbol";
    const INVALID: Errc = Errc::InvalidArgument;
}

impl Symbol {
    pub fn kind(&self) -> SymbolKind {
        match self {
            Self::Kernel(_) => SymbolKind::Kernel,
            Self::Global(_) => SymbolKind::GlobalVariable,
        }
    }

    pub fn global(&self) -> Result<Extent> {
        match self {
            Self::Global(extent) => Ok(*extent),
            Self::Kernel(kernel) => {
                let name = &kernel.code.name;
                bail!(SymbolKind, "{name:?} is a kernel, not a global variable")
            }
        }
    }

    pub fn code(self) -> Result<Arc<Kernel>> {
        Ok(self.into_kernel()?.code)
    }

    pub(in crate::runtime) fn into_kernel(self) -> Result<KernelRef> {
        match self {
            Self::Kernel(kernel) => Ok(kernel),
            Self::Global(_) => bail!(SymbolKind, "the symbol is a global variable, not a kernel"),
        }
    }
}

//! NVIDIA's images: cubins, fatbins and PTX. A clang offload bundle may hold cubins and PTX.

mod cubin;
mod fatbin;
mod lexer;
mod ptx;
mod target;

use std::borrow::Cow;
use std::collections::HashMap;

pub(crate) use fatbin::MAGIC as FATBIN_MAGIC;
pub(crate) use ptx::is_ptx;

use crate::bundle::{self, Family};
use crate::{Error, Format, Result};

/// The code of an image that suits one device.
#[derive(Clone, Debug)]
pub struct Module<'a> {
    bytes: Cow<'a, [u8]>,
    target: target::Target,
    ptx_version: Option<(u32, u32)>,
}

/// What a module defines, in the order in which it does.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Symbols<'a> {
    pub kernels: Vec<Kernel<'a>>,
    /// Variables in global or constant memory.
    pub globals: Vec<Global<'a>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Kernel<'a> {
    pub name: &'a str,
    /// A cubin gives the driver's layout and PTX gives C's. The two agree, unless a parameter is
    /// aligned to more than 16 bytes: the driver may then pad differently.
    pub params: Vec<Param>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Param {
    pub offset: usize,
    pub size: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Global<'a> {
    pub name: &'a str,
    pub size: u64,
}

/// What `ptxas` gave a kernel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Resources {
    /// Per thread.
    pub registers: u32,
    /// The instructions that spill a register or load it again.
    pub spill_instructions: u32,
    /// Bytes per thread. Recursion may need more.
    pub stack: u32,
    /// Bytes of static shared memory per block.
    pub shared_memory: u64,
}

impl Kernel<'_> {
    /// Where the last parameter ends.
    pub fn argument_size(&self) -> usize {
        self.params.last().map_or(0, |last| last.offset + last.size)
    }
}

impl<'a> Module<'a> {
    /// Picks the code for a device of compute capability `sm` (90 for 9.0). Only headers are read.
    pub fn select(image: &'a [u8], sm: u32) -> Result<Self> {
        let rank = |entry: &bundle::Entry<'_>| {
            let target = match Format::of(entry.image) {
                Format::Cubin => cubin::target(entry.image)?,
                Format::Ptx => ptx::header(entry.image)?.1,
                _ => return Ok(None),
            };
            Ok(target.runs_on(sm).then(|| target.rank_on(sm)))
        };
        let module = Self::single(match Format::of(image) {
            Format::OffloadBundle => {
                bundle::select(image, Family::Nvidia, &format!("sm_{sm}"), rank)?
            }
            Format::Fatbin => fatbin::select(image, sm)?,
            Format::Cubin | Format::Ptx => Cow::Borrowed(image),
            other => {
                return Err(Error::Unsupported(format!(
                    "the image is {other}, but an sm_{sm} device takes a cubin, a fatbin or PTX"
                )));
            }
        })?;
        if !module.target.runs_on(sm) {
            return Err(target::mismatch([module.target], sm));
        }
        Ok(module)
    }

    /// The code for every target, unpacked one at a time.
    pub fn all(image: &'a [u8]) -> Result<impl Iterator<Item = Result<Self>>> {
        let (entries, whole) = match Format::of(image) {
            Format::Fatbin => (fatbin::entries(image)?, None),
            _ => (Vec::new(), Some(Ok(Cow::Borrowed(image)))),
        };
        let parts = entries.into_iter().map(|entry| entry.unpack());
        Ok(parts.chain(whole).map(|bytes| Self::single(bytes?)))
    }

    fn single(bytes: Cow<'a, [u8]>) -> Result<Self> {
        let (target, bytes, ptx_version) = match Format::of(&bytes) {
            Format::Cubin => (cubin::target(&bytes)?, bytes, None),
            Format::Ptx => {
                let (version, target) = ptx::header(&bytes)?;
                (target, ptx::clean(bytes), Some(version))
            }
            other => {
                return Err(Error::Unsupported(format!(
                    "the code is {other}, and neither a cubin nor PTX"
                )));
            }
        };
        Ok(Self {
            bytes,
            target,
            ptx_version,
        })
    }

    /// Such as `sm_90a` or `sm_70 (PTX)`.
    pub fn target(&self) -> String {
        self.target.to_string()
    }

    /// What the driver loads: a cubin, or PTX in plain ASCII that ends with its only NUL.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The major and minor number of `.version`, or `None` for a cubin.
    pub fn ptx_version(&self) -> Option<(u32, u32)> {
        self.ptx_version
    }

    /// Reads the whole module, in time linear in its size. PTX that is cut short fails here.
    pub fn symbols(&self) -> Result<Symbols<'_>> {
        match self.ptx_version {
            Some(_) => ptx::symbols(&self.bytes),
            None => cubin::symbols(&self.bytes),
        }
    }

    /// By the kernel's name. PTX has none, since they are not decided yet.
    pub fn resources(&self) -> Result<HashMap<&str, Resources>> {
        match self.ptx_version {
            Some(_) => Ok(HashMap::new()),
            None => cubin::resources(&self.bytes, self.target.sm),
        }
    }

    pub fn into_owned(self) -> Module<'static> {
        Module {
            bytes: Cow::Owned(self.bytes.into_owned()),
            target: self.target,
            ptx_version: self.ptx_version,
        }
    }
}

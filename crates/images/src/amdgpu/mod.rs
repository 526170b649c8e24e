//! AMD's images: code objects v4 to v6, alone or in a clang offload bundle.

mod metadata;
mod processors;
mod target;

use std::borrow::Cow;
use std::collections::HashSet;

use object::LittleEndian as LE;
use object::elf::{ET_DYN, Ident, SHT_DYNSYM, STB_WEAK, STT_OBJECT};
use object::read::elf::Sym;

use crate::bundle::{self, Family};
use crate::elf::Elf;
use crate::error::copy_of;
use crate::{Error, Format, Result};
use metadata::Metadata;
pub use metadata::{Argument, ArgumentKind, Kernel};
pub use target::Target;

const OS_ABI_HSA: u8 = 64;
/// The ELF ABI version counts from this version of code objects.
const FIRST_VERSION: u8 = 2;

/// An ELF file that the HSA runtime can load.
#[derive(Debug)]
pub struct CodeObject<'a> {
    pub bytes: Cow<'a, [u8]>,
    /// 4, 5 or 6.
    pub version: u8,
    pub target: Target,
    pub kernels: Vec<Kernel>,
}

impl<'a> CodeObject<'a> {
    /// The code object in `image` for a device that lists `isas`, its own processor first.
    pub fn select(image: &'a [u8], isas: &[Target]) -> Result<Self> {
        let device = Vec::from_iter(isas.iter().map(Target::to_string)).join(" or ");
        let rank = |entry: &bundle::Entry<'_>| {
            let target = Target::parse(entry.processor).filter(|it| it.runs_on(isas));
            Ok(target.map(|it| it.specificity()))
        };
        let object = match Format::of(image) {
            Format::OffloadBundle => {
                Self::parse(bundle::select(image, Family::Amd, &device, rank)?)
            }
            _ => Self::parse(image),
        }?;
        if !object.target.runs_on(isas) {
            return Err(Error::wrong_target([object.target], device));
        }
        Ok(object)
    }

    /// The name and size of each variable that the loader finds.
    pub fn globals(&self) -> Result<Vec<(&str, u64)>> {
        let descriptors: HashSet<_> = self.kernels.iter().map(|k| &*k.symbol).collect();
        let symbols = Elf::parse(&self.bytes)?.symbols(SHT_DYNSYM)?.into_iter();
        Ok(symbols
            .filter(|it| it.entry.st_type() == STT_OBJECT && !descriptors.contains(it.name))
            .map(|it| (it.name, it.entry.st_size(LE)))
            .collect())
    }

    /// The bytes to give to the HSA runtime, which before ROCm 6.3 may refuse version 6. That
    /// version adds only generic targets, so any other code object is marked as version 5.
    pub fn take_loadable(&mut self) -> Result<Vec<u8>> {
        let mut bytes = match std::mem::take(&mut self.bytes) {
            Cow::Borrowed(bytes) => copy_of(bytes)?,
            Cow::Owned(bytes) => bytes,
        };
        if self.version == 6 && !self.target.is_generic() {
            bytes[std::mem::offset_of!(Ident, abi_version)] = 5 - FIRST_VERSION;
        }
        Ok(bytes)
    }

    /// A code object that is in no bundle, whatever its target.
    pub fn parse(bytes: impl Into<Cow<'a, [u8]>>) -> Result<Self> {
        let bytes = bytes.into();
        let format = Format::of(&bytes);
        if format != Format::AmdCodeObject {
            return Err(Error::Unsupported(format!(
                "the image is {format}, but an AMD GPU needs a code object or a bundle of them"
            )));
        }
        let elf = Elf::parse(&bytes)?;
        let version = version(&elf)?;
        let metadata = Metadata::read(&elf)?;
        let target = Target::from_flags(elf.header.e_flags.get(LE), &metadata.target)?;
        check_symbols(&elf, &metadata.kernels)?;
        Ok(Self {
            bytes,
            version,
            target,
            kernels: metadata.kernels,
        })
    }
}

fn version(elf: &Elf<'_>) -> Result<u8> {
    let ident = elf.header.e_ident;
    let refuse = |why: String| Err(Error::Unsupported(format!("the AMD code object {why}")));
    if ident.os_abi != OS_ABI_HSA {
        let abi = ident.os_abi;
        return refuse(format!("has OS ABI {abi}; build it for amdgcn-amd-amdhsa"));
    }
    if elf.header.e_type.get(LE) != ET_DYN {
        return refuse("is not linked; link it with `ld.lld -shared`".into());
    }
    match u16::from(ident.abi_version) + u16::from(FIRST_VERSION) {
        version @ 4..=6 => Ok(version as u8),
        version => refuse(format!("has version {version}, but only 4 to 6 load")),
    }
}

/// The loader resolves no symbol from outside, and finds each kernel by its descriptor.
fn check_symbols(elf: &Elf<'_>, kernels: &[Kernel]) -> Result<()> {
    let table = elf.sections.symbols(LE, elf.bytes, SHT_DYNSYM)?;
    let is_missing =
        |symbol: &&object::elf::Sym64<LE>| symbol.is_undefined(LE) && symbol.st_bind() != STB_WEAK;
    if let Some(missing) = table.iter().skip(1).find(is_missing) {
        let name = table.symbol_name(LE, missing)?.escape_ascii();
        return Err(Error::Unsupported(format!(
            "the AMD code object uses `{name}`, which it does not define"
        )));
    }
    let symbols = elf.symbols(SHT_DYNSYM)?;
    let defined: HashSet<_> = symbols.iter().map(|symbol| symbol.name).collect();
    match kernels.iter().find(|k| !defined.contains(&*k.symbol)) {
        Some(Kernel { name, symbol, .. }) => Err(Error::damaged(format!(
            "kernel {name:?} has no descriptor {symbol:?}"
        ))),
        None => Ok(()),
    }
}

//! Cubins: ELF files that keep each kernel's attributes in a section `.nv.info.KERNEL`.
//!
//! NVIDIA does not publish the attributes. The tests hold them against `ptxas` of CUDA 12 and 13.

use std::collections::HashMap;

use object::elf::{ET_REL, SHT_LOPROC, SHT_SYMTAB, STT_FUNC, STT_LOPROC, STT_OBJECT, Sym64};
use object::{LittleEndian as LE, SymbolIndex};

use super::target::{Target, Variant};
use super::{Global, Kernel, Param, Resources, Symbols};
use crate::elf::{Elf, Symbol};
use crate::error::{Error, Result, part};

/// The ELF ABI up to CUDA 12, and the one of CUDA 13 and of all code for sm_100 or later.
const ABI_OLD: u8 = 7;
const ABI_NEW: u8 = 8;
const OLD_FLAG_EXACT: u32 = 0x800;
const NEW_FLAG_EXACT: u32 = 0x8;

const SHT_INFO: u32 = SHT_LOPROC;
/// Global, local, shared and reserved shared memory, as a relocatable cubin types them.
const SHT_WITHOUT_DATA: [u32; 4] = [0x7000_0007, 0x7000_0009, 0x7000_000a, 0x7000_0015];
/// A variable in a relocatable cubin.
const STT_VARIABLE: u8 = STT_LOPROC;
const STO_KERNEL: u8 = 0x10;

const FORMAT_SIZED: u8 = 4;
const COMPAT_EXACT: u8 = 0x09;
const INFO_PARAM: u8 = 0x17;
/// Takes the place of `INFO_PARAM` when the parameters pass 4 KiB.
const INFO_LARGE_PARAM: u8 = 0x45;
/// These three are in the section `.nv.info`, as a function's symbol and a number. The stack is
/// the frame with those of all callees, or `u32::MAX` if they recurse.
const INFO_FRAME: u8 = 0x11;
const INFO_STACK: u8 = 0x12;
const INFO_REGISTERS: u8 = 0x2f;
/// Pairs of a kind of instruction and its offset.
const INFO_ANNOTATIONS: u8 = 0x55;
const ANNOTATION_SPILL: u32 = 1;
/// From sm_90, a linked kernel's section of shared memory starts with this much for the system.
const RESERVED_SHARED: u64 = 1024;

fn parse(bytes: &[u8]) -> Result<Elf<'_>> {
    Elf::parse_with(bytes, |kind| SHT_WITHOUT_DATA.contains(&kind))
}

pub fn target(bytes: &[u8]) -> Result<Target> {
    let elf = parse(bytes)?;
    let flags = elf.header.e_flags.get(LE);
    let (sm, exact) = match elf.header.e_ident.abi_version {
        ABI_OLD => (flags & 0xff, flags & OLD_FLAG_EXACT != 0),
        ABI_NEW => {
            let compat = attributes(elf.section(".nv.compat").unwrap_or_default())?;
            let marked = |&(kind, value): &(u8, &[u8])| kind == COMPAT_EXACT && value == [1, 0];
            let exact = flags & NEW_FLAG_EXACT != 0 || compat.iter().any(marked);
            ((flags >> 8) & 0xff, exact)
        }
        other => {
            return Err(Error::Unsupported(format!(
                "the cubin has ELF ABI version {other}, and only {ABI_OLD} and {ABI_NEW} are known"
            )));
        }
    };
    // A cubin never leaves its family, so `f` needs no mark and has none.
    let variant = if exact {
        Variant::Exact
    } else {
        Variant::Plain
    };
    Ok(Target {
        native: true,
        sm,
        variant,
    })
}

pub fn symbols(bytes: &[u8]) -> Result<Symbols<'_>> {
    let elf = parse(bytes)?;
    let mut infos = HashMap::new();
    for section in elf.sections.iter() {
        if section.sh_type.get(LE) == SHT_INFO
            && let Some(kernel) = elf.section_name(section)?.strip_prefix(b".nv.info.")
        {
            infos.insert(kernel, elf.section_data(section)?);
        }
    }

    let table = elf.sections.symbols(LE, bytes, SHT_SYMTAB)?;
    let mut symbols = Symbols::default();
    for symbol in elf.symbols(SHT_SYMTAB)? {
        let (name, entry) = (symbol.name, symbol.entry);
        match entry.st_type() {
            _ if is_kernel(entry) => {
                let info = infos.remove(name.as_bytes());
                let params = params(name, info.unwrap_or_default())?;
                symbols.kernels.push(Kernel { name, params });
            }
            STT_OBJECT | STT_VARIABLE => {
                let index = table.symbol_section(LE, entry, SymbolIndex(symbol.index))?;
                let Some(index) = index else { continue };
                let home = elf.section_name(elf.sections.section(index)?)?;
                // Bank 3 holds the program's constants; the others are the compiler's.
                if home.starts_with(b".nv.global") || home == b".nv.constant3" {
                    let size = entry.st_size.get(LE);
                    symbols.globals.push(Global { name, size });
                }
            }
            _ => {}
        }
    }
    Ok(symbols)
}

pub fn resources(bytes: &[u8], sm: u32) -> Result<HashMap<&str, Resources>> {
    let elf = parse(bytes)?;
    let mut sections = HashMap::new();
    for section in elf.sections.iter() {
        sections.insert(elf.section_name(section)?, section);
    }
    let section = |name: &str| sections.get(name.as_bytes());
    // The pairs of words in a section's attributes, each with its attribute's kind.
    let pairs = |name: &str| -> Result<Vec<(u8, u32, u32)>> {
        let data = section(name).map(|it| elf.section_data(it)).transpose()?;
        let all = attributes(data.unwrap_or_default())?.into_iter();
        Ok(Vec::from_iter(all.flat_map(|(kind, value)| {
            let words = value.as_chunks().0.iter().map(|&it| u64::from_le_bytes(it));
            words.map(move |pair| (kind, pair as u32, (pair >> 32) as u32))
        })))
    };
    let numbers = pairs(".nv.info")?.into_iter();
    let numbers = numbers.map(|(kind, symbol, number)| ((kind, symbol as usize), number));
    let numbers: HashMap<_, _> = numbers.filter(|&(_, number)| number != u32::MAX).collect();
    let is_linked = elf.header.e_type.get(LE) != ET_REL;
    let reserved = RESERVED_SHARED * u64::from(is_linked && sm >= 90);

    let mut all = HashMap::new();
    for Symbol { name, index, entry } in elf.symbols(SHT_SYMTAB)? {
        if is_kernel(entry) && !all.contains_key(name) {
            let number = |kind| numbers.get(&(kind, index)).copied().unwrap_or(0);
            let mut spills = pairs(&format!(".nv.info.{name}"))?;
            spills.retain(|&(kind, what, _)| (kind, what) == (INFO_ANNOTATIONS, ANNOTATION_SPILL));
            let shared = section(&format!(".nv.shared.{name}")).map(|it| it.sh_size.get(LE));
            let resources = Resources {
                registers: number(INFO_REGISTERS),
                spill_instructions: spills.len() as u32,
                stack: number(INFO_STACK).max(number(INFO_FRAME)),
                shared_memory: shared.unwrap_or(0).saturating_sub(reserved),
            };
            all.insert(name, resources);
        }
    }
    Ok(all)
}

fn is_kernel(symbol: &Sym64<LE>) -> bool {
    symbol.st_type() == STT_FUNC && symbol.st_other & STO_KERNEL != 0
}

fn params(kernel: &str, info: &[u8]) -> Result<Vec<Param>> {
    let damaged = || {
        Error::damaged(format!(
            "the parameters of kernel {kernel} are inconsistent"
        ))
    };
    let mut numbered = Vec::new();
    for (kind, value) in attributes(info)? {
        if kind != INFO_PARAM && kind != INFO_LARGE_PARAM {
            continue;
        }
        let [_, _, ordinal, offset, low, high] = match value.as_chunks() {
            (&[a, b, c, d, e, f], []) => [a, b, c, d, e, f].map(u16::from_le_bytes),
            _ => return Err(damaged()),
        };
        let size = if kind == INFO_PARAM { high >> 2 } else { low };
        numbered.push((usize::from(ordinal), offset.into(), size.into()));
    }
    numbered.sort_unstable();

    let mut end = 0;
    let mut params = Vec::with_capacity(numbered.len());
    for (ordinal, offset, size) in numbered {
        if ordinal != params.len() || offset < end {
            return Err(damaged());
        }
        end = offset + size;
        params.push(Param { offset, size });
    }
    Ok(params)
}

/// Each record is a format, a kind and two bytes: the value itself, or the size of what follows.
fn attributes(mut section: &[u8]) -> Result<Vec<(u8, &[u8])>> {
    let mut all = Vec::new();
    while let [format, kind, low, high, ..] = *section {
        let (offset, size) = match format {
            FORMAT_SIZED => (4, u16::from_le_bytes([low, high])),
            _ => (2, 2),
        };
        let value = part(section, offset, size.into(), "a cubin attribute")?;
        all.push((kind, value));
        section = &section[offset as usize + value.len()..];
    }
    Ok(all)
}

//! Fatbins: a header, then entries that each hold one target's cubin or PTX.
//!
//! NVIDIA does not publish the layout. The tests hold it against `fatbinary` of CUDA 12 and 13.

use std::borrow::Cow;

use object::{LittleEndian as LE, U16, U32, U64};

use super::target::{self, Target, Variant};
use crate::compression;
use crate::error::{Error, Result, part};

pub const MAGIC: [u8; 4] = 0xBA55_ED50_u32.to_le_bytes();

const HEADER_SIZE: u64 = 16;
const MIN_ENTRY_HEADER_SIZE: u64 = 64;

const KIND_PTX: u16 = 1;
const KIND_CUBIN: u16 = 2;

const FLAG_LZ4: u64 = 0x2000;
const FLAG_ZSTD: u64 = 0x8000;
const FLAG_EXACT: u64 = 0x10_0000;
const FLAG_FAMILY: u64 = 0x20_0000;

pub struct Entry<'a> {
    target: Target,
    flags: u64,
    /// Padded, unless compressed.
    payload: &'a [u8],
    packed_size: u64,
    unpacked_size: u64,
}

/// The cubin that suits `sm` best, or else the PTX that does.
pub fn select(image: &[u8], sm: u32) -> Result<Cow<'_, [u8]>> {
    let entries = entries(image)?;
    let usable = entries.iter().filter(|entry| entry.target.runs_on(sm));
    match usable.max_by_key(|entry| entry.target.rank_on(sm)) {
        Some(entry) => entry.unpack(),
        None => Err(target::mismatch(entries.iter().map(|e| e.target), sm)),
    }
}

pub fn entries(image: &[u8]) -> Result<Vec<Entry<'_>>> {
    let header = part(image, 0, HEADER_SIZE, "the fatbin header")?;
    let start = field::<U16<LE>>(header, 6).get(LE).into();
    let size = field::<U64<LE>>(header, 8).get(LE);
    let mut rest = part(image, start, size, "the fatbin")?;

    let mut entries = Vec::new();
    while !rest.is_empty() {
        let header = part(rest, 0, MIN_ENTRY_HEADER_SIZE, "a fatbin entry's header")?;
        let word = |offset| field::<U32<LE>>(header, offset).get(LE);
        let long = |offset| field::<U64<LE>>(header, offset).get(LE);
        let header_size = u64::from(word(4));
        if header_size < MIN_ENTRY_HEADER_SIZE {
            let cause = format!("a fatbin entry's header has only {header_size} bytes");
            return Err(Error::Damaged(cause));
        }
        let payload = part(rest, header_size, long(8), "a fatbin entry")?;
        rest = &rest[header_size as usize + payload.len()..];

        let (kind, flags) = (field::<U16<LE>>(header, 0).get(LE), long(40));
        if kind == KIND_PTX || kind == KIND_CUBIN {
            entries.push(Entry {
                target: Target {
                    native: kind == KIND_CUBIN,
                    sm: word(28),
                    variant: variant(flags),
                },
                flags,
                payload,
                packed_size: word(16).into(),
                unpacked_size: long(56),
            });
        }
    }
    if entries.is_empty() {
        let cause = "the fatbin holds neither a cubin nor PTX";
        return Err(Error::Unsupported(cause.into()));
    }
    Ok(entries)
}

fn field<T: object::Pod>(header: &[u8], offset: usize) -> &T {
    let read = object::from_bytes(&header[offset..]);
    read.expect("a field lies within its header").0
}

fn variant(flags: u64) -> Variant {
    if flags & FLAG_EXACT != 0 {
        Variant::Exact
    } else if flags & FLAG_FAMILY != 0 {
        Variant::Family
    } else {
        Variant::Plain
    }
}

impl<'a> Entry<'a> {
    pub fn unpack(&self) -> Result<Cow<'a, [u8]>> {
        let unpack = if self.flags & FLAG_ZSTD != 0 {
            compression::zstd
        } else if self.flags & FLAG_LZ4 != 0 {
            compression::lz4
        } else {
            return Ok(Cow::Borrowed(self.payload));
        };
        let packed = part(self.payload, 0, self.packed_size, "compressed code")?;
        unpack(packed, self.unpacked_size).map(Cow::Owned)
    }
}

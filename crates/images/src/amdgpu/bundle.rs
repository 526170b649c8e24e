//! Clang's offload bundles: a table of named images, one for each target.

use std::borrow::Cow;

use super::target::{self, Target};
use crate::compression;
use crate::error::{Error, Result, copy_of, part};

const MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
const COMPRESSED_MAGIC: &[u8] = b"CCOB";
const METHOD_ZSTD: u64 = 1;

pub fn is_bundle(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC) || bytes.starts_with(COMPRESSED_MAGIC)
}

/// The bundle's most specific image that runs on `isas`.
pub fn select<'a>(bundle: &'a [u8], isas: &[Target]) -> Result<Cow<'a, [u8]>> {
    Ok(match plain(bundle)? {
        Cow::Borrowed(plain) => select_plain(plain, isas)?.into(),
        Cow::Owned(plain) => copy_of(select_plain(&plain, isas)?)?.into(),
    })
}

/// The bundle without compression.
pub fn plain(bundle: &[u8]) -> Result<Cow<'_, [u8]>> {
    if bundle.starts_with(MAGIC) {
        return Ok(bundle.into());
    }
    let plain = unpack(bundle)?;
    if !plain.starts_with(MAGIC) {
        return Err(Error::damaged("what it unpacks to is no offload bundle"));
    }
    Ok(plain.into())
}

fn unpack(bundle: &[u8]) -> Result<Vec<u8>> {
    let mut header = Fields::after(COMPRESSED_MAGIC, bundle);
    let (version, method) = (header.number(2)?, header.number(2)?);
    if !(1..=3).contains(&version) || method != METHOD_ZSTD {
        return Err(Error::Unsupported(format!(
            "the offload bundle is compressed in format {version} by method {method}, but only \
             formats 1 to 3 and method {METHOD_ZSTD} (Zstandard) load; build it without \
             --offload-compress"
        )));
    }
    let width = if version == 3 { 8 } else { 4 };
    let packed_end = match version {
        1 => bundle.len() as u64,
        _ => header.number(width)?,
    };
    let size = header.number(width)?;
    let _hash = header.bytes(8)?;
    compression::zstd(header.bytes(packed_end.saturating_sub(header.at))?, size)
}

/// The images for AMD GPUs in a plain bundle.
pub fn entries(bundle: &[u8]) -> Result<Vec<(Target, &[u8])>> {
    let mut table = Fields::after(MAGIC, bundle);
    let mut entries = Vec::new();
    for _ in 0..table.number(8)? {
        let (offset, size, name_length) = (table.number(8)?, table.number(8)?, table.number(8)?);
        let name = String::from_utf8_lossy(table.bytes(name_length)?);
        let image = part(bundle, offset, size, "an image of the offload bundle")?;
        if name.contains("-amdgcn-amd-amdhsa") {
            entries.extend(Target::parse(&name).map(|target| (target, image)));
        }
    }
    Ok(entries)
}

fn select_plain<'a>(bundle: &'a [u8], isas: &[Target]) -> Result<&'a [u8]> {
    let entries = entries(bundle)?;
    let usable = entries.iter().filter(|(target, _)| target.runs_on(isas));
    match usable.max_by_key(|(target, _)| target.specificity()) {
        Some((_, image)) => Ok(image),
        None => {
            let offered = Vec::from_iter(entries.into_iter().map(|(target, _)| target));
            Err(target::mismatch(&offered, isas))
        }
    }
}

/// Reads a header's fields in turn.
struct Fields<'a> {
    bundle: &'a [u8],
    at: u64,
}

impl<'a> Fields<'a> {
    fn after(magic: &[u8], bundle: &'a [u8]) -> Self {
        let at = magic.len() as u64;
        Self { bundle, at }
    }

    fn bytes(&mut self, size: u64) -> Result<&'a [u8]> {
        let bytes = part(self.bundle, self.at, size, "the offload bundle")?;
        self.at += size;
        Ok(bytes)
    }

    /// A little-endian number of `size` bytes.
    fn number(&mut self, size: u64) -> Result<u64> {
        let bytes = self.bytes(size)?.iter().rev();
        Ok(bytes.fold(0, |high, &byte| high << 8 | u64::from(byte)))
    }
}

//! Clang's offload bundles: a table of named images, one for each target.

use std::borrow::Cow;

use crate::compression;
use crate::error::{Error, Result, copy_of, part};

const MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
const COMPRESSED_MAGIC: &[u8] = b"CCOB";
const METHOD_ZSTD: u64 = 1;

/// Clang's tools expect an entry for the host's object file, even an empty one.
const HOST_ID: &str = "host-x86_64-unknown-linux-gnu-";
/// Of each image, from the bundle's start.
const ALIGNMENT: usize = 64;

/// The kind of device that an entry is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Amd,
    Nvidia,
    Cpu,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry<'a> {
    pub family: Family,
    /// Such as `gfx90a:xnack-` or `sm_90`. A CPU image names none.
    pub processor: &'a str,
    pub image: &'a [u8],
}

impl<'a> Entry<'a> {
    /// An ID is an offload kind, a triple and a processor. HIP's runtime takes only its own kind.
    fn id(&self) -> String {
        let start = match self.family {
            Family::Amd => "hipv4-amdgcn-amd-amdhsa-",
            Family::Nvidia => "openmp-nvptx64-nvidia-cuda-",
            Family::Cpu => "openmp-x86_64-unknown-linux-gnu",
        };
        format!("{start}-{}", self.processor)
    }

    /// `None` for the host's object file, and for a kind of device that we have no backend for.
    fn with_id(id: &'a str, image: &'a [u8]) -> Option<Self> {
        let from = |start| id.find(start).map(|at| &id[at..]);
        let (family, processor) = match Vec::from_iter(id.splitn(5, '-'))[..] {
            ["host", ..] => return None,
            [_, "amdgcn", "amd", "amdhsa", _] => (Family::Amd, from("gfx")?),
            [_, "nvptx64", ..] => (Family::Nvidia, from("sm_").or(from("compute_"))?),
            [_, "x86_64", ..] => (Family::Cpu, ""),
            _ => return None,
        };
        Some(Self {
            family,
            processor,
            image,
        })
    }
}

pub(crate) fn is_bundle(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC) || bytes.starts_with(COMPRESSED_MAGIC)
}

/// A plain bundle of these entries.
pub fn write(entries: &[Entry<'_>]) -> Vec<u8> {
    let mut images = vec![(HOST_ID.to_owned(), &[][..])];
    images.extend(entries.iter().map(|entry| (entry.id(), entry.image)));
    let rows: usize = images.iter().map(|(id, _)| 3 * 8 + id.len()).sum();
    let mut bundle = vec![0; MAGIC.len() + 8 + rows];

    let number = |number: usize| (number as u64).to_le_bytes();
    let mut table = [MAGIC, &number(images.len())].concat();
    for (id, image) in images {
        bundle.resize(bundle.len().next_multiple_of(ALIGNMENT), 0);
        table.extend([bundle.len(), image.len(), id.len()].map(number).concat());
        table.extend(id.bytes());
        bundle.extend(image);
    }
    bundle[..table.len()].copy_from_slice(&table);
    bundle
}

/// The image of `family` that ranks highest. `rank` gives `None` for one that `device` cannot run.
pub(crate) fn select<'a, R: Ord>(
    bundle: &'a [u8],
    family: Family,
    device: &str,
    rank: impl Fn(&Entry<'_>) -> Result<Option<R>>,
) -> Result<Cow<'a, [u8]>> {
    Ok(match plain(bundle)? {
        Cow::Borrowed(plain) => select_plain(plain, family, device, rank)?.into(),
        Cow::Owned(plain) => copy_of(select_plain(&plain, family, device, rank)?)?.into(),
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

/// The devices' images in a plain bundle.
pub fn entries(bundle: &[u8]) -> Result<Vec<Entry<'_>>> {
    let mut table = Fields::after(MAGIC, bundle);
    let mut entries = Vec::new();
    for _ in 0..table.number(8)? {
        let (offset, size, id_length) = (table.number(8)?, table.number(8)?, table.number(8)?);
        let id = str::from_utf8(table.bytes(id_length)?).unwrap_or_default();
        let image = part(bundle, offset, size, "an image of the offload bundle")?;
        entries.extend(Entry::with_id(id, image));
    }
    Ok(entries)
}

fn select_plain<'a, R: Ord>(
    bundle: &'a [u8],
    family: Family,
    device: &str,
    rank: impl Fn(&Entry<'_>) -> Result<Option<R>>,
) -> Result<&'a [u8]> {
    let entries = entries(bundle)?;
    let mut usable = Vec::new();
    for entry in entries.iter().filter(|entry| entry.family == family) {
        usable.extend(rank(entry)?.map(|rank| (rank, entry.image)));
    }
    let best = usable.into_iter().max_by(|a, b| a.0.cmp(&b.0));
    let name = |entry: &Entry<'_>| match entry.family {
        Family::Cpu => "cpu".into(),
        _ => entry.processor.escape_debug().take(64).collect::<String>(),
    };
    let best = best.ok_or_else(|| Error::wrong_target(entries.iter().map(name), device))?;
    Ok(best.1)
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

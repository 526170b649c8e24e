//! CPU images: x86-64 shared objects with a descriptor in an ELF note. `docs/cpu.md` gives the
//! format.
//!
//! The dynamic loader crashes on a damaged file, so the descriptor carries a checksum of all that
//! the loader reads. That leaves out the section table, which `strip` rewrites.

mod imports;

use std::borrow::Cow;
use std::ops::Range;

use object::LittleEndian as LE;
use object::elf::{EM_X86_64, PF_X, PT_LOAD, ProgramHeader64};
use object::read::elf::ProgramHeader;

use crate::Format;
use crate::bundle::{self, Family};
use crate::elf::{Elf, Header};
use crate::error::{Error, Result};
pub use imports::{Import, imports};

/// The format that `offload cc` writes, and the newest that this parser reads.
pub const VERSION: u32 = 2;
pub const NOTE_OWNER: &str = "Offload";
pub const NOTE_KIND: u32 = 1;

/// The kernels that run an image's constructors and destructors.
pub const CONSTRUCTORS: &str = "cpu.device.init";
pub const DESTRUCTORS: &str = "cpu.device.fini";

/// The bytes of dynamic local memory that every group has.
pub const DYNAMIC_LOCAL: u32 = 256 << 10;
/// The bytes of stack that every work-item has: what NVIDIA's GPUs allow.
pub const STACK_SIZE: usize = 512 << 10;

/// Far more than a linker makes. It bounds the work of the checksum.
const MAX_SEGMENTS: usize = 64;

/// A sound image. Its addresses are relative to where it is loaded.
#[derive(Clone, Debug)]
pub struct Image {
    /// Where the last segment ends.
    pub size: u64,
    pub version: u32,
    /// The width of a wave that the image was built for.
    pub lanes: u32,
    pub kernels: Vec<Kernel>,
    pub variables: Vec<Variable>,
}

#[derive(Clone, Debug)]
pub struct Kernel {
    pub name: String,
    pub uses: Uses,
    /// Bytes of static local memory.
    pub static_local: u32,
    /// Runs one work-item. It is absent where the other entry serves for waves of any width.
    pub item_entry: Option<u64>,
    /// Runs whole groups in waves of the image's width. Some kernels need the host's scheduler instead.
    pub groups_entry: Option<u64>,
    pub parameters: Vec<Parameter>,
}

/// Where an argument lies in the argument block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub offset: u32,
    pub size: u32,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub address: u64,
    pub size: u32,
}

/// The operations that a kernel can reach, of those that involve other work-items.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Uses(pub u32);

impl Uses {
    pub const BARRIER: Self = Self(1);
    pub const LANES: Self = Self(2);
    pub const SUSPEND: Self = Self(4);
    pub const EXIT: Self = Self(8);
    /// The lane operations of the device library, which work in waves of any width.
    pub const LIBRARY_LANES: Self = Self(16);
    /// The kernel tells the host of each access that it makes.
    pub const CHECKED: Self = Self(32);

    pub fn has(self, operation: Self) -> bool {
        self.0 & operation.0 != 0
    }
}

impl Image {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let mut note = Note::find(bytes)?;
        let (stated, actual) = (note.word()?, note.checksum());
        if stated != actual {
            return Err(Error::damaged(format!(
                "its checksum is {actual:#010x}, but should be {stated:#010x}"
            )));
        }
        let end =
            |segment: &ProgramHeader64<LE>| segment.p_vaddr(LE).saturating_add(segment.p_memsz(LE));
        Ok(Self {
            size: note.elf.segments.iter().map(end).max().unwrap_or(0),
            version: note.version,
            lanes: note.lanes()?,
            kernels: note.list(Note::kernel)?,
            variables: note.list(Note::variable)?,
        })
    }
}

/// The CPU image in `image`, if that is a bundle, and otherwise `image` itself.
pub fn select(image: &[u8]) -> Result<Cow<'_, [u8]>> {
    match Format::of(image) {
        Format::OffloadBundle => bundle::select(image, Family::Cpu, "cpu", |_| Ok(Some(()))),
        _ => Ok(image.into()),
    }
}

/// Writes the checksum into a freshly linked image.
pub fn seal(bytes: &mut [u8]) -> Result<()> {
    let mut note = Note::find(bytes)?;
    note.word()?;
    let (field, checksum) = (note.checksum_field(), note.checksum());
    bytes[field].copy_from_slice(&checksum.to_le_bytes());
    Ok(())
}

/// A cursor in the descriptor.
struct Note<'a> {
    elf: Elf<'a>,
    /// Where the descriptor starts, in the file and in memory.
    offset: usize,
    address: u64,
    version: u32,
    rest: &'a [u8],
}

impl<'a> Note<'a> {
    /// Leaves the cursor just past the version, which it has checked.
    fn find(bytes: &'a [u8]) -> Result<Self> {
        let format = Format::of(bytes);
        if format != Format::CpuImage {
            return Err(Error::Unsupported(format!(
                "the image is {format}, but the CPU device needs one from `offload cc --target cpu`"
            )));
        }
        let elf = Elf::parse(bytes)?;
        if elf.segments.len() > MAX_SEGMENTS {
            let count = elf.segments.len();
            return Err(Error::damaged(format!("it has {count} ELF segments")));
        }
        for segment in elf.segments {
            for note in segment.notes(LE, bytes)?.into_iter().flatten() {
                let note = note?;
                if note.name() != NOTE_OWNER.as_bytes() || note.n_type(LE) != NOTE_KIND {
                    continue;
                }
                let offset = note.desc().as_ptr().addr() - bytes.as_ptr().addr();
                let inside = offset as u64 - segment.p_offset(LE);
                let mut note = Self {
                    elf,
                    offset,
                    address: segment.p_vaddr(LE).wrapping_add(inside),
                    version: 0,
                    rest: note.desc(),
                };
                return note.check_version().map(|()| note);
            }
        }
        Err(Error::Unsupported(
            "the image is a shared object, but not one from `offload cc --target cpu`".into(),
        ))
    }

    fn check_version(&mut self) -> Result<()> {
        self.version = self.word()?;
        match (self.version, self.elf.header.e_machine.get(LE)) {
            (1..=VERSION, EM_X86_64) => Ok(()),
            (1..=VERSION, machine) => Err(Error::WrongTarget {
                image: format!("ELF machine {machine}"),
                device: "x86-64".into(),
            }),
            (version, _) => Err(Error::Unsupported(format!(
                "the CPU image has format version {version}, but this release reads up to {VERSION}"
            ))),
        }
    }

    fn checksum_field(&self) -> Range<usize> {
        self.offset + 4..self.offset + 8
    }

    fn checksum(&self) -> u32 {
        /// The ELF header's fields that locate the section table.
        const SECTION_FIELDS: [Range<usize>; 2] = [0x28..0x30, 0x3a..0x40];
        let mut bytes = self.elf.bytes.to_vec();
        for field in SECTION_FIELDS.into_iter().chain([self.checksum_field()]) {
            bytes[field].fill(0);
        }
        let mut sum = crc32fast::Hasher::new();
        sum.update(&bytes[..size_of::<Header>()]);
        sum.update(object::pod::bytes_of_slice(self.elf.segments));
        for segment in self.elf.segments {
            let (offset, size) = segment.file_range(LE);
            sum.update(&bytes[offset as usize..][..size as usize]);
        }
        sum.finalize()
    }

    fn lanes(&mut self) -> Result<u32> {
        if self.version == 1 {
            return Ok(1);
        }
        match self.word()? {
            lanes @ (32 | 64) => Ok(lanes),
            lanes => Err(Error::damaged(format!("its waves have {lanes} lanes"))),
        }
    }

    fn kernel(&mut self) -> Result<Kernel> {
        let kernel = Kernel {
            name: self.name()?,
            uses: Uses(self.word()?),
            static_local: self.word()?,
            item_entry: self.entry()?,
            groups_entry: self.entry()?,
            parameters: self.list(|note| {
                let (offset, size) = (note.word()?, note.word()?);
                Ok(Parameter { offset, size })
            })?,
        };
        let has_lanes = kernel.uses.has(Uses::LANES) || kernel.uses.has(Uses::LIBRARY_LANES);
        if kernel.item_entry.is_none() && (kernel.groups_entry.is_none() || has_lanes) {
            return Err(Error::damaged("a kernel has no entry"));
        }
        Ok(kernel)
    }

    fn variable(&mut self) -> Result<Variable> {
        let (name, size, distance) = (self.name()?, self.word()?, self.word()?);
        let address = self.locate(distance, size, 0)?;
        Ok(Variable {
            name,
            address,
            size,
        })
    }

    fn entry(&mut self) -> Result<Option<u64>> {
        match self.word()? {
            0 => Ok(None),
            distance => self.locate(distance, 1, PF_X).map(Some),
        }
    }

    /// The address of `size` loaded bytes at a signed distance from the descriptor.
    fn locate(&self, distance: u32, size: u32, flags: u32) -> Result<u64> {
        let address = self.address.wrapping_add(distance as i32 as u64);
        let mut loaded = self.elf.segments.iter().filter(|segment| {
            segment.p_type(LE) == PT_LOAD && segment.p_flags(LE) & flags == flags
        });
        let inside = loaded.any(|segment| {
            let start = address.checked_sub(segment.p_vaddr(LE));
            start.is_some_and(|start| start.saturating_add(size.into()) <= segment.p_memsz(LE))
        });
        let outside = || Error::damaged(format!("its descriptor points outside, at {address:#x}"));
        inside.then_some(address).ok_or_else(outside)
    }

    fn list<T>(&mut self, mut one: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.word()?).map(|_| one(self)).collect()
    }

    fn name(&mut self) -> Result<String> {
        let length = self.word()? as usize;
        let padded = self.take(length.next_multiple_of(4))?;
        Ok(String::from_utf8_lossy(&padded[..length]).into_owned())
    }

    fn word(&mut self) -> Result<u32> {
        let bytes = self.take(4)?;
        Ok(u32::from_le_bytes(std::array::from_fn(|i| bytes[i])))
    }

    fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        self.rest
            .split_off(..count)
            .ok_or_else(|| Error::damaged("its descriptor is cut short"))
    }
}

//! A view of a 64-bit little-endian ELF file that is known to lie within its bytes.
//!
//! Drivers and the dynamic loader trust an ELF file's own offsets, so a file passes through
//! [`Elf::parse`] before any of them sees it.

use object::LittleEndian as LE;
use object::elf::{self, FileHeader64, ProgramHeader64, SectionHeader64, Sym64};
use object::read::elf::{FileHeader, ProgramHeader, SectionHeader, SectionTable, Sym};

use crate::error::{Error, Result, part};

pub type Header = FileHeader64<LE>;

pub struct Elf<'a> {
    pub bytes: &'a [u8],
    pub header: &'a Header,
    pub sections: SectionTable<'a, Header>,
    pub segments: &'a [ProgramHeader64<LE>],
}

pub struct Symbol<'a> {
    pub name: &'a str,
    /// The position in its symbol table.
    pub index: usize,
    pub entry: &'a Sym64<LE>,
}

pub struct Note<'a> {
    pub owner: &'a [u8],
    pub kind: u32,
    pub data: &'a [u8],
}

/// The file header alone, which is enough to tell whom a file is for.
pub fn header(bytes: &[u8]) -> Result<&Header> {
    let header = part(bytes, 0, size_of::<Header>() as u64, "the ELF header")?;
    match Header::parse(header) {
        Ok(header) if header.is_little_endian() => Ok(header),
        _ => Err(Error::Unsupported(
            "the image is not a 64-bit little-endian ELF file".into(),
        )),
    }
}

impl<'a> Elf<'a> {
    /// Refuses a file whose tables, sections or segments reach past its end.
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        Self::parse_with(bytes, |_| false)
    }

    /// As [`Elf::parse`], for a machine whose own section types may take no room in the file.
    pub(crate) fn parse_with(bytes: &'a [u8], takes_no_room: fn(u32) -> bool) -> Result<Self> {
        let header = header(bytes)?;
        let table = |offset, count: u16, size: u16, what| {
            part(bytes, offset, u64::from(count) * u64::from(size), what)
        };
        let (count, size) = (header.e_shnum(LE), header.e_shentsize(LE));
        table(header.e_shoff(LE), count, size, "the ELF section table")?;
        let (count, size) = (header.e_phnum(LE), header.e_phentsize(LE));
        table(header.e_phoff(LE), count, size, "the ELF segment table")?;

        let sections = header.sections(LE, bytes)?;
        for section in sections.iter() {
            let kind = section.sh_type(LE);
            if kind != elf::SHT_NULL && kind != elf::SHT_NOBITS && !takes_no_room(kind) {
                let (offset, size) = (section.sh_offset(LE), section.sh_size(LE));
                part(bytes, offset, size, "an ELF section")?;
            }
        }
        let segments = header.program_headers(LE, bytes)?;
        for segment in segments {
            let (offset, size) = segment.file_range(LE);
            part(bytes, offset, size, "an ELF segment")?;
        }
        Ok(Self {
            bytes,
            header,
            sections,
            segments,
        })
    }

    pub fn section_name(&self, section: &SectionHeader64<LE>) -> Result<&'a [u8]> {
        Ok(self.sections.section_name(LE, section)?)
    }

    pub fn section_data(&self, section: &SectionHeader64<LE>) -> Result<&'a [u8]> {
        Ok(section.data(LE, self.bytes)?)
    }

    /// The contents of the first section called `name`.
    pub fn section(&self, name: &str) -> Option<&'a [u8]> {
        let (_, section) = self.sections.section_by_name(LE, name.as_bytes())?;
        self.section_data(section).ok()
    }

    /// The symbols that the file defines in its `SHT_SYMTAB` or `SHT_DYNSYM` table.
    pub fn symbols(&self, table: u32) -> Result<Vec<Symbol<'a>>> {
        let table = self.sections.symbols(LE, self.bytes, table)?;
        let mut symbols = Vec::with_capacity(table.len());
        for (index, entry) in table.iter().enumerate() {
            if !entry.is_undefined(LE) {
                let name = str::from_utf8(table.symbol_name(LE, entry)?).map_err(|_| {
                    Error::damaged(format!("the name of ELF symbol {index} is not UTF-8"))
                })?;
                symbols.push(Symbol { name, index, entry });
            }
        }
        Ok(symbols)
    }

    /// The notes of every note section.
    pub fn notes(&self) -> Result<Vec<Note<'a>>> {
        let mut all = Vec::new();
        for section in self.sections.iter() {
            for note in section.notes(LE, self.bytes)?.into_iter().flatten() {
                let note = note?;
                all.push(Note {
                    owner: note.name(),
                    kind: note.n_type(LE),
                    data: note.desc(),
                });
            }
        }
        Ok(all)
    }
}

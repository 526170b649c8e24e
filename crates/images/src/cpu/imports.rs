//! What a CPU image expects the process to define.

use object::LittleEndian as LE;
use object::elf::{SHT_DYNSYM, STB_WEAK};
use object::read::elf::Sym;

use crate::elf::Elf;
use crate::error::Result;

/// How each sanitizer's symbols start, and its name in `-fsanitize`.
const SANITIZERS: [(&str, &str); 4] = [
    ("__asan_", "address"),
    ("__ubsan_", "undefined"),
    ("__tsan_", "thread"),
    ("__msan_", "memory"),
];

pub struct Import<'a> {
    pub name: &'a str,
    /// The sanitizer whose runtime has it.
    pub sanitizer: Option<&'static str>,
}

/// The symbols that the linker found in no library. Those of the C library have a version.
pub fn imports(bytes: &[u8]) -> Result<Vec<Import<'_>>> {
    let sections = Elf::parse(bytes)?.sections;
    let symbols = sections.symbols(LE, bytes, SHT_DYNSYM)?;
    let versions = sections.versions(LE, bytes)?.unwrap_or_default();
    let mut imports = Vec::new();
    for (index, symbol) in symbols.enumerate().skip(1) {
        let version = versions.version(versions.version_index(LE, index))?;
        if symbol.is_undefined(LE) && symbol.st_bind() != STB_WEAK && version.is_none() {
            let name = str::from_utf8(symbols.symbol_name(LE, symbol)?).unwrap_or("?");
            let sanitizer = SANITIZERS.iter().find(|(start, _)| name.starts_with(start));
            let sanitizer = sanitizer.map(|&(_, sanitizer)| sanitizer);
            imports.push(Import { name, sanitizer });
        }
    }
    Ok(imports)
}

//! Room for thread-local variables under an audit hook.
//!
//! With any hook, glibc lays out a thread's static storage before it has seen the program's
//! libraries. One that needs more than the small reserve, as jemalloc and ThreadSanitizer do, then
//! stops the program from starting. A tunable enlarges the reserve, at the cost of each stack.

use std::env;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use object::LittleEndian as LE;
use object::elf::PT_TLS;
use object::read::elf::{FileHeader, ProgramHeader};

const TUNABLE: &str = "glibc.rtld.optional_static_tls=";

/// For the programs that this one starts: enough for jemalloc, and little enough for a thread with
/// the smallest stack.
const SPARE: u64 = 4096;

/// `GLIBC_TUNABLES` as it is, and a reserve that fits `program`. A later entry wins.
pub fn tunables_for(program: &Path) -> OsString {
    let mut tunables = env::var_os("GLIBC_TUNABLES").unwrap_or_default();
    let sizes = libraries(program).into_iter().filter_map(storage_of);
    let needed = sizes.fold(SPARE, u64::saturating_add);
    if chosen(&tunables).is_none_or(|chosen| chosen < needed) {
        let separator = if tunables.is_empty() { "" } else { ":" };
        tunables.push(format!("{separator}{TUNABLE}{needed}"));
    }
    tunables
}

fn chosen(tunables: &OsStr) -> Option<u64> {
    let mut entries = tunables.to_str()?.rsplit(':');
    let value = entries.find_map(|entry| entry.strip_prefix(TUNABLE))?;
    match value.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None => value.parse().ok(),
    }
}

/// Those that load with the program. A script has none.
fn libraries(program: &Path) -> Vec<PathBuf> {
    let Ok(program) = which::which(program) else {
        return Vec::new();
    };
    let listing = Command::new("ldd")
        .arg(program)
        .env_remove("LD_AUDIT")
        .output();
    let listing = listing.map(|output| output.stdout).unwrap_or_default();
    let lines = listing.split(|&byte| byte == b'\n');
    lines.filter_map(path_in).collect()
}

/// A line of `ldd` is `NAME => PATH (ADDRESS)` or `PATH (ADDRESS)`.
fn path_in(line: &[u8]) -> Option<PathBuf> {
    let find = |text: &[u8; 4]| line.windows(4).rposition(|window| window == text);
    let path = line.get(find(b" => ").map_or(0, |at| at + 4)..find(b" (0x")?)?;
    Some(OsStr::from_bytes(path.trim_ascii_start()).into())
}

fn storage_of(library: PathBuf) -> Option<u64> {
    // The table of segments follows the header, and a library may have hundreds of megabytes.
    let mut start = Vec::new();
    let file = File::open(library).ok()?;
    file.take(16 << 10).read_to_end(&mut start).ok()?;
    let header = offload_images::elf::header(&start).ok()?;
    let segments = header.program_headers(LE, &*start).ok()?;
    let storage = segments.iter().find(|it| it.p_type(LE) == PT_TLS)?;
    storage.p_memsz(LE).checked_add(storage.p_align(LE))
}

//! The limit that `ulimit -f` sets. A write past it raises `SIGXFSZ`, which kills the application,
//! so whatever writes a file of the library's own asks here first.

#![forbid(unsafe_code)]

use std::io::{self, ErrorKind};
use std::path::Path;

use rustix::process::{Resource, getrlimit};

/// The most bytes that a file may have.
pub fn bytes() -> u64 {
    getrlimit(Resource::Fsize).current.unwrap_or(u64::MAX)
}

/// Fails if a file may not have `size` bytes.
pub fn check(size: u64) -> io::Result<()> {
    let limit = bytes();
    if size > limit {
        let cause = format!("a file of {size} bytes is above the limit of {limit} (ulimit -f)");
        return Err(io::Error::new(ErrorKind::FileTooLarge, cause));
    }
    Ok(())
}

/// Like [`std::fs::write`], with an error in place of the signal.
pub fn write(path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> io::Result<()> {
    check(contents.as_ref().len() as u64)?;
    std::fs::write(path, contents)
}

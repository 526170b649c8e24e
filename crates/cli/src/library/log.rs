//! The API has no place for why a backend is absent or an image is refused. The library's log on
//! stderr does, so the command reads that.

use std::io::{self, Read, Seek};
use std::os::fd::{AsFd, AsRawFd};

use anyhow::{Context, Result};

/// Returns the log's info and debug messages. All else, such as a driver's output, goes on.
pub fn capture<T>(call: impl FnOnce() -> T) -> Result<(T, Vec<String>)> {
    let (value, output) = with_stderr_in_file(call).context("cannot read the library's log")?;
    let mut messages = Vec::new();
    for line in String::from_utf8_lossy(&output).lines() {
        let mut levels = ["liboffload: info: ", "liboffload: debug: "].iter();
        match levels.find_map(|level| line.strip_prefix(level)) {
            Some(message) => messages.push(message.into()),
            None => eprintln!("{line}"),
        }
    }
    Ok((value, messages))
}

fn with_stderr_in_file<T>(call: impl FnOnce() -> T) -> io::Result<(T, Vec<u8>)> {
    let stderr = io::stderr().as_fd().try_clone_to_owned()?;
    let mut file = tempfile::tempfile()?;
    point_stderr_at(&file)?;
    let value = call();
    point_stderr_at(&stderr)?;
    let mut output = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut output)?;
    Ok((value, output))
}

fn point_stderr_at(file: &impl AsRawFd) -> io::Result<()> {
    // SAFETY: both descriptors are open, and stay so.
    match unsafe { libc::dup2(file.as_raw_fd(), libc::STDERR_FILENO) } {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

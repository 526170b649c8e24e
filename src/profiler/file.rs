//! The trace file. Every write ends with the closing brackets, and the next one goes over them,
//! so the file is whole JSON whenever the process dies.

use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use super::event::Event;
use super::signature::{OPENING, open_replaceable};
use crate::error::{Result, error};
use crate::os;

const CLOSING: &[u8] = b"\n]}\n";
const BUFFER_BYTES: usize = 256 << 10;

pub struct TraceFile {
    path: PathBuf,
    /// `None` after a write has failed.
    file: Option<File>,
    /// Where the closing brackets start.
    end: u64,
    buffer: Vec<u8>,
    is_empty: bool,
}

impl TraceFile {
    /// Makes `asked`, or a file beside it if that one is another process's.
    pub fn create(asked: &Path, overwrite: bool) -> Result<Self> {
        let mut path = asked.to_owned();
        let mut attempt = 0;
        loop {
            let claimed = claim(&path, overwrite).map_err(|cause| {
                error!(
                    InvalidValue,
                    "OFFLOAD_TIMELINE: cannot write {path:?}: {cause}"
                )
            })?;
            if let Some(file) = claimed {
                if attempt > 0 {
                    log::warn!("{asked:?} is another process's timeline; this one's is {path:?}");
                }
                return Ok(Self {
                    path,
                    file: Some(file),
                    end: OPENING.len() as u64,
                    buffer: Vec::new(),
                    is_empty: true,
                });
            }
            attempt += 1;
            path = beside(asked, attempt);
        }
    }

    pub fn add(&mut self, event: &Event<'_>) {
        if !std::mem::take(&mut self.is_empty) {
            self.buffer.push(b',');
        }
        self.buffer.push(b'\n');
        serde_json::to_writer(&mut self.buffer, event).expect("an event's keys are strings");
        if self.buffer.len() >= BUFFER_BYTES {
            self.flush();
        }
    }

    /// A full disk or `ulimit -f` ends the timeline, and never the application.
    pub fn flush(&mut self) {
        if let Some(file) = self.file.take_if(|_| !self.buffer.is_empty()) {
            match self.write_buffer(&file) {
                Ok(()) => self.file = Some(file),
                Err(cause) => {
                    log::error!("the timeline ends here: {:?}: {cause}", self.path);
                    // This needs no new room. If it fails too, there is nothing more to try.
                    let size = self.end + CLOSING.len() as u64;
                    _ = file_limit::check(size)
                        .and_then(|()| file.write_all_at(CLOSING, self.end))
                        .and_then(|()| file.set_len(size));
                }
            }
        }
        self.buffer.clear();
    }

    /// Writes the events that the limit on a file's size has room for.
    fn write_buffer(&mut self, file: &File) -> io::Result<()> {
        let around = self.end + CLOSING.len() as u64;
        let fits = file_limit::check(around + self.buffer.len() as u64);
        if fits.is_err() {
            let room = file_limit::bytes().saturating_sub(around);
            self.buffer.truncate(room as usize);
            // JSON escapes line breaks, so this pair lies only between events.
            match self.buffer.windows(2).rposition(|pair| pair == b",\n") {
                Some(whole) => self.buffer.truncate(whole),
                None => return fits,
            }
        }
        let length = self.buffer.len() as u64;
        self.buffer.extend(CLOSING);
        file.write_all_at(&self.buffer, self.end)?;
        self.end += length;
        fits
    }
}

/// Opens the file with no events in it. `None` if it is taken.
fn claim(path: &Path, overwrite: bool) -> io::Result<Option<File>> {
    let empty = [OPENING, CLOSING].concat();
    file_limit::check(empty.len() as u64)?;
    let file = open_replaceable(path)?;
    if file.metadata()?.is_file() {
        // Where the file system has no locks, we do without.
        let is_locked = matches!(file.try_lock(), Err(TryLockError::WouldBlock));
        if is_locked || (!overwrite && file.metadata()?.len() > 0) {
            return Ok(None);
        }
        file.set_len(0)?;
    }
    file.write_all_at(&empty, 0)
        .map_err(|cause| match cause.kind() {
            ErrorKind::NotSeekable => io::Error::other("it is a terminal, not a file"),
            _ => cause,
        })?;
    // Children inherit the lock with the descriptor. So none takes the file, even after we end.
    os::inheritable(&file).map(Some)
}

/// `NAME.PID.json` for `NAME.json`. A process id may come up again, after `exec` for one.
fn beside(asked: &Path, attempt: u32) -> PathBuf {
    let mut name = asked.file_stem().unwrap_or_default().to_owned();
    name.push(format!(".{}", std::process::id()));
    if attempt > 1 {
        name.push(format!("-{attempt}"));
    }
    if let Some(extension) = asked.extension() {
        name.push(".");
        name.push(extension);
    }
    asked.with_file_name(name)
}

//! Running a tool, whatever signals the process ignores or blocks.
//!
//! The library builds inside any application. If that ignores SIGCHLD, or reaps every child itself,
//! a tool's exit status is lost. `std::process` makes that an error, and would pass the ignored
//! signal on to clang, which then could not wait for its linker.

use std::collections::BTreeMap;
use std::ffi::{CString, OsStr};
use std::io::{self, Read};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::process::Command;
use std::sync::{Mutex, MutexGuard, PoisonError};

use nix::errno::Errno;
use nix::spawn::{PosixSpawnAttr, PosixSpawnFileActions, PosixSpawnFlags, posix_spawnp};
use nix::sys::signal::{SigSet, Signal, kill};
use nix::sys::wait::{WaitStatus, waitpid};
use nix::unistd::Pid;

/// The tools that are running, or `None` after [`stop_builds`].
static RUNNING: Mutex<Option<Vec<Pid>>> = Mutex::new(Some(Vec::new()));

pub struct Ran {
    pub ending: Ending,
    /// Standard output and standard error.
    pub messages: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Success,
    Failure,
    /// The application or the kernel took the exit status.
    Unknown,
}

/// Makes every build in this process fail soon, and so remove its scratch folder.
pub fn stop_builds() {
    for tool in running().take().into_iter().flatten() {
        _ = kill(tool, Signal::SIGKILL);
    }
}

pub fn run(command: &Command) -> io::Result<Ran> {
    let (mut reader, writer) = io::pipe()?;
    let tool = {
        let mut running = running();
        let running = running.as_mut().ok_or(io::ErrorKind::Interrupted)?;
        let tool = spawn(command, writer)?;
        running.push(tool);
        tool
    };
    // The pipe ends once the tool's own children have ended too, so none writes to a folder later.
    let mut messages = Vec::new();
    let read = reader.read_to_end(&mut messages);
    if let Some(running) = &mut *running() {
        running.retain(|&other| other != tool);
    }
    let mut messages = String::from_utf8_lossy(&messages).into_owned();
    let ending = loop {
        match waitpid(tool, None) {
            Err(Errno::EINTR) => {}
            Err(_) => break Ending::Unknown,
            Ok(WaitStatus::Exited(_, 0)) => break Ending::Success,
            Ok(WaitStatus::Signaled(_, signal, _)) => {
                messages += &format!("it was killed by {signal}\n");
                break Ending::Failure;
            }
            Ok(_) => break Ending::Failure,
        }
    };
    read.map(|_| Ran { ending, messages })
}

fn running() -> MutexGuard<'static, Option<Vec<Pid>>> {
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

fn spawn(command: &Command, output: io::PipeWriter) -> io::Result<Pid> {
    let mut files = PosixSpawnFileActions::init()?;
    files.add_dup2(output.as_raw_fd(), 1)?;
    files.add_dup2(output.as_raw_fd(), 2)?;

    let mut attributes = PosixSpawnAttr::init()?;
    attributes.set_sigmask(&SigSet::empty())?;
    attributes.set_sigdefault(&(Signal::SIGCHLD | Signal::SIGPIPE))?;
    attributes.set_flags(
        PosixSpawnFlags::POSIX_SPAWN_SETSIGMASK | PosixSpawnFlags::POSIX_SPAWN_SETSIGDEF,
    )?;

    let mut settings = BTreeMap::from_iter(std::env::vars_os());
    let added = command.get_envs();
    settings.extend(added.filter_map(|(name, value)| Some((name.into(), value?.into()))));
    let settings = settings
        .iter()
        .map(|(name, value)| CString::new([name.as_bytes(), b"=", value.as_bytes()].concat()));
    let settings = settings.collect::<Result<Vec<_>, _>>()?;
    let words = [command.get_program()]
        .into_iter()
        .chain(command.get_args());
    let words = words.map(OsStr::as_bytes).map(CString::new);
    let words = words.collect::<Result<Vec<_>, _>>()?;
    Ok(posix_spawnp(
        &words[0],
        &files,
        &attributes,
        &words,
        &settings,
    )?)
}

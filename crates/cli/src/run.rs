//! `offload run`.

use std::env;
use std::ffi::OsString;
use std::fs::TryLockError;
use std::io::{self, ErrorKind};
use std::os::unix::process::CommandExt;
use std::path::{self, Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, anyhow};
use clap::ValueHint;

use crate::watcher::{self, Watcher};
use crate::{installation, signature, static_tls};

#[derive(clap::Args)]
pub struct Arguments {
    /// Give the program the CPU device instead of the GPUs
    #[arg(long)]
    cpu: bool,
    /// Write a timeline of calls, kernels and copies, for Perfetto
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    timeline: Option<PathBuf>,
    /// Print time per kernel and per call, bytes copied and objects never freed
    #[arg(long)]
    summary: bool,
    /// The program and its arguments
    #[arg(
        required = true,
        trailing_var_arg = true,
        value_name = "PROGRAM",
        value_hint = ValueHint::CommandWithArguments
    )]
    command: Vec<OsString>,
}

#[derive(Debug, thiserror::Error)]
#[error("cannot run {}", program.display())]
pub struct NotStarted {
    program: PathBuf,
    source: io::Error,
}

impl NotStarted {
    /// As a shell reports it.
    pub fn status(&self) -> ExitCode {
        match self.source.kind() {
            ErrorKind::NotFound => 127.into(),
            _ => 126.into(),
        }
    }
}

/// The program replaces this process, so signals reach it and its exit status is ours.
pub fn run(arguments: Arguments) -> Result<()> {
    let program = PathBuf::from(&arguments.command[0]);
    let mut command = Command::new(&program);
    command.args(&arguments.command[1..]);
    command.env("LD_AUDIT", audit_list()?);
    command.env("GLIBC_TUNABLES", static_tls::tunables_for(&program));
    if arguments.cpu {
        command.env("OFFLOAD_BACKENDS", "cpu");
    }
    if let Some(file) = &arguments.timeline {
        let path = make_way(file).with_context(|| format!("--timeline: cannot write {file:?}"))?;
        command.env("OFFLOAD_TIMELINE", path);
        // A script may run several programs, and each keeps its own timeline.
        command.env("OFFLOAD_TIMELINE_OVERWRITE", "0");
    }
    if arguments.summary {
        command.env("OFFLOAD_SUMMARY", "1");
    }
    let watcher = Watcher::start(&program);
    command.envs(watcher.as_ref().map(|it| (watcher::VARIABLE, &it.name)));
    let source = command.exec();
    _ = watcher.map(Watcher::dismiss);
    Err(NotStarted { program, source }.into())
}

/// Empties the file of an earlier run, and gives a path to it that holds in any folder.
fn make_way(timeline: &Path) -> io::Result<PathBuf> {
    let file = signature::open_replaceable(timeline)?;
    // The library locks the file that it is writing.
    let is_in_use = matches!(file.try_lock(), Err(TryLockError::WouldBlock));
    if !is_in_use && file.metadata()?.is_file() {
        file.set_len(0)?;
    }
    path::absolute(timeline)
}

/// Our hook, then those of other tools. One from an outer `offload run` is dropped.
fn audit_list() -> Result<OsString> {
    // Without its library, a program would fail with a message that blames LLVM's.
    installation::check_libraries()?;
    let hook = installation::hook()?;
    let inherited = env::var_os("LD_AUDIT").unwrap_or_default();
    let others = env::split_paths(&inherited)
        .filter(|other| !other.as_os_str().is_empty() && other.file_name() != hook.file_name());
    env::join_paths([hook.clone()].into_iter().chain(others)).map_err(|_| {
        let hook = hook.display();
        anyhow!("LD_AUDIT cannot name {hook}: move the install to a path without a colon")
    })
}

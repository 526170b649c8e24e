//! Worker processes, as the runner sees them.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{Child, Command};
use std::sync::Mutex;

use super::WORKER;
use crate::process::Ended;
use crate::rig::Setup;

/// The words of the command that runs each worker, if there is one.
pub fn wrapper() -> Vec<OsString> {
    let command = std::env::var("SUITE_WRAPPER").unwrap_or_default();
    command.split_whitespace().map(OsString::from).collect()
}

pub struct Worker {
    setup: Option<Setup>,
    child: Child,
    channel: BufReader<UnixStream>,
    stdout: File,
    stderr: File,
}

impl Worker {
    pub fn start(setup: Option<Setup>, settings: &[(String, String)]) -> io::Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        // A kernel may seek in its standard streams, and must not overwrite what they already hold.
        let capture = || tempfile::Builder::new().append(true).tempfile();
        let (stdout, stderr) = (capture()?.into_file(), capture()?.into_file());
        let mut words = wrapper();
        words.push(std::env::current_exe()?.into());
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]);
        if let Some(setup) = setup {
            setup.rig.apply_to(&mut command);
        }
        let child = command
            .env(WORKER, setup.map(Setup::name).unwrap_or_default())
            // A failure names its line. Hundreds are expected of LLVM, and backtraces are slow.
            .env_remove("RUST_BACKTRACE")
            .envs(settings.iter().cloned())
            .stdin(OwnedFd::from(theirs))
            .stdout(stdout.try_clone()?)
            .stderr(stderr.try_clone()?)
            .spawn()?;
        Ok(Self {
            setup,
            child,
            channel: BufReader::new(ours),
            stdout,
            stderr,
        })
    }

    /// `None` if the worker ends instead of replying.
    pub fn ask(&mut self, request: &str) -> Option<String> {
        writeln!(self.channel.get_mut(), "{request}").ok()?;
        (&mut self.channel).lines().next()?.ok()
    }

    /// Lets the worker shut the library down and exit.
    pub fn finish(mut self) -> io::Result<Ended> {
        drop(self.channel);
        Ok(Ended {
            status: self.child.wait()?,
            stdout: take_text(&mut self.stdout)?,
            stderr: take_text(&mut self.stderr)?,
        })
    }
}

/// Empties the file. The worker shares its position, and so starts again at the top.
fn take_text(file: &mut File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    file.set_len(0)?;
    file.rewind()?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Workers between tests. Sharing them spares most tests the start of a process.
#[derive(Default)]
pub struct Pool {
    idle: Mutex<Vec<Worker>>,
}

impl Pool {
    pub fn take(&self, setup: Option<Setup>) -> io::Result<Worker> {
        let mut idle = self.idle.lock().unwrap();
        let found = idle.iter().position(|worker| worker.setup == setup);
        // The suite imports `dlopen`, so by default a free that finds the cache full waits for the
        // kernels. No test may depend on how full the ones before it have left the cache.
        let settings = [("OFFLOAD_MEMORY_CACHE".into(), "1G".into())];
        found.map_or_else(
            || Worker::start(setup, &settings),
            |at| Ok(idle.swap_remove(at)),
        )
    }

    pub fn put_back(&self, mut worker: Worker) -> io::Result<()> {
        take_text(&mut worker.stdout)?;
        take_text(&mut worker.stderr)?;
        self.idle.lock().unwrap().push(worker);
        Ok(())
    }

    /// Ends every worker, and describes those that failed to shut down.
    pub fn close(&self) -> Vec<String> {
        let idle = std::mem::take(&mut *self.idle.lock().unwrap());
        let complaint = |worker: Worker| {
            let rig = worker.setup.map(Setup::name).unwrap_or_default();
            match worker.finish() {
                Ok(ended) if ended.status.success() => None,
                Ok(ended) => Some(format!("{rig}: shutdown after the tests: {ended}")),
                Err(cause) => Some(format!("{rig}: {cause}")),
            }
        };
        idle.into_iter().filter_map(complaint).collect()
    }
}

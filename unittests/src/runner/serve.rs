//! The inside of a worker process.

use std::fmt::Display;
use std::io::{BufRead, BufReader, Seek, Write};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::net::UnixStream;
use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Once, OnceLock};

use super::{COUNT_DEVICES, PASSED, SKIPPED};
use crate::registry::{Body, Test};
use crate::rig::Setup;
use crate::{Rig, Suite, ok, ol, process};

static SETUP: OnceLock<Option<Setup>> = OnceLock::new();
static DEVICE: AtomicUsize = AtomicUsize::new(0);
static STARTED: Once = Once::new();

struct Skipped(String);

/// Ends the test as skipped. Call it on the test's own thread.
pub fn skip(reason: impl Display) -> ! {
    panic::resume_unwind(Box::new(Skipped(reason.to_string())))
}

/// The rig that this test is running in.
pub fn rig() -> Rig {
    current_setup().expect("a standalone test has no rig").rig
}

/// The release of LLVM whose ABI this test is calling.
pub fn release() -> u32 {
    current_setup().map_or(22, |setup| setup.release)
}

pub(crate) fn current_setup() -> Option<Setup> {
    SETUP.get().copied().flatten()
}

pub(crate) fn current_device() -> usize {
    DEVICE.load(Ordering::Relaxed)
}

pub fn serve(suite: &Suite, setup: &str) -> ExitCode {
    SETUP.get_or_init(|| Setup::named(setup));
    end_quickly_on_failure();
    let channel = std::io::stdin().as_fd().try_clone_to_owned();
    let channel = UnixStream::from(channel.expect("the runner's socket"));
    replace_stdin(&[]);
    for request in BufReader::new(&channel).lines().map_while(Result::ok) {
        set_alarm(process::time_limit());
        let reply = if request == COUNT_DEVICES {
            start_once();
            ol::devices().len().to_string()
        } else {
            let (device, name) = request.split_once(' ').expect("a device and a test");
            DEVICE.store(device.parse().expect("an index"), Ordering::Relaxed);
            // Some tests are listed from files, which may have changed since the runner looked.
            let test = suite.tests.iter().find(|test| test.name == name);
            run(test.unwrap_or_else(|| panic!("the test {name} has gone during the run")))
        };
        set_alarm(0);
        writeln!(&channel, "{reply}").expect("the runner is gone");
    }
    set_alarm(process::time_limit());
    if STARTED.is_completed() {
        ok!(olShutDown());
    }
    ExitCode::SUCCESS
}

fn run(test: &Test) -> String {
    if !test.input.is_empty() {
        replace_stdin(&test.input);
    }
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| match &test.body {
        Body::Started(body) => {
            start_once();
            body(ol::devices()[current_device()]);
        }
        Body::Unstarted(body) => body(),
    }));
    match outcome.map_err(|payload| payload.downcast::<Skipped>()) {
        Ok(()) => PASSED.into(),
        Err(Ok(reason)) => format!("{SKIPPED}{}", reason.0.replace('\n', " ")),
        Err(Err(_)) => unreachable!("a panic ends the process"),
    }
}

fn start_once() {
    STARTED.call_once(|| ok!(olInit()));
}

/// Unwinding would wait for gates that nobody opens, and could not leave a C callback.
fn end_quickly_on_failure() {
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        report(panic);
        // SAFETY: `_exit` has no preconditions.
        unsafe { libc::_exit(101) }
    }));
    let none = libc::rlimit {
        rlim_cur: 0,
        rlim_max: 0,
    };
    // SAFETY: the limit is a valid struct. Some tests crash on purpose, and want no core file.
    unsafe { libc::setrlimit(libc::RLIMIT_CORE, &none) };
}

/// The signal ends a worker that hangs, even if the runner is gone by then.
fn set_alarm(seconds: u32) {
    // SAFETY: `alarm` has no preconditions.
    unsafe { libc::alarm(seconds) };
}

fn replace_stdin(input: &[u8]) {
    let mut file = tempfile::tempfile().expect("a temporary file");
    let written = file.write_all(input).and_then(|()| file.rewind());
    written.expect("writing the test's input");
    // SAFETY: both descriptors are open, and nothing in this process owns stdin.
    unsafe { libc::dup2(file.as_raw_fd(), libc::STDIN_FILENO) };
}

//! Lets work clean up before a signal ends the command.

use std::sync::OnceLock;
use std::{fs, thread};

use nix::sys::signal::Signal::{self, *};
use nix::sys::signal::{SigSet, raise};

/// Those that end a process, but for SIGKILL and for faults.
const ENDING: [Signal; 10] = [
    SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM, SIGVTALRM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ,
];

/// Runs `work`. If a signal comes meanwhile, calls `stop`, and dies of it once `work` has returned.
pub fn deferred<T>(stop: fn(), work: impl FnOnce() -> T) -> T {
    static CAUGHT: OnceLock<Signal> = OnceLock::new();
    let ignored = ignored_mask().unwrap_or(0);
    let is_heeded = |&signal: &Signal| ignored >> (signal as u32 - 1) & 1 == 0;
    let signals = SigSet::from_iter(ENDING.into_iter().filter(is_heeded));
    // These calls fail only for a signal that does not exist.
    _ = signals.thread_block();
    thread::spawn(move || {
        if let Ok(signal) = signals.wait() {
            CAUGHT.get_or_init(|| signal);
            stop();
        }
    });
    let result = work();
    _ = CAUGHT.get().copied().map(raise);
    _ = signals.thread_unblock();
    result
}

/// A blocked signal is queued even if the process ignores it, as it does SIGHUP under `nohup`.
fn ignored_mask() -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let mask = status.lines().find_map(|it| it.strip_prefix("SigIgn:"))?;
    u64::from_str_radix(mask.trim(), 16).ok()
}

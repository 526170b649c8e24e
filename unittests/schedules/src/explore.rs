//! Runs each scenario under many schedules. Each gets a process, so every static starts fresh.

use std::io::Error;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::{env, panic, schedule};

use libtest_mimic::{Arguments, Failed, Trial};

use crate::mock;
use crate::runtime::RUNTIME;
use crate::scenarios::Scenario;

const SCHEDULES_PER_ROUND: u64 = 100;
/// Ends a child that blocks outside the scheduler's sight.
const MOST_SECONDS: u32 = 600;

pub fn all(scenarios: Vec<Scenario>) -> ! {
    let mut arguments = Arguments::from_args();
    // The tests then run on this thread, and there is no other at a `fork`.
    arguments.test_threads = Some(1);
    let is_the_librarys =
        |name: &str| name.starts_with("OFFLOAD_") || name.starts_with("LIBOMPTARGET_");
    for (name, _) in env::vars_os().filter(|(name, _)| is_the_librarys(&name.to_string_lossy())) {
        // SAFETY: the process has one thread.
        unsafe { env::remove_var(name) };
    }
    let trial = |(name, scenario): Scenario| Trial::test(name, move || explore(scenario));
    let outcome = libtest_mimic::run(&arguments, scenarios.into_iter().map(trial).collect());
    leave(outcome.has_failed().into())
}

fn setting(name: &str) -> Result<u64, Failed> {
    env::var(name).map_or(Ok(1), |value| {
        let number = value.trim().parse();
        number.map_err(|_| format!("{name} must be a whole number, not {value:?}").into())
    })
}

fn explore(scenario: fn()) -> Result<(), Failed> {
    let first = setting("SUITE_SEED")?;
    for index in 0..setting("SUITE_ROUNDS")?.saturating_mul(SCHEDULES_PER_ROUND) {
        let seed = first.wrapping_add(index);
        let status = in_child(|| schedule::run(seed, move || from_start_to_stop(scenario)))?;
        if !status.success() {
            return Err(format!("{status}; SUITE_SEED={seed} repeats it").into());
        }
    }
    Ok(())
}

fn from_start_to_stop(scenario: fn()) {
    RUNTIME.start(&Default::default()).unwrap();
    scenario();
    RUNTIME.stop().unwrap();
    schedule::settle();
    mock::assert_all_released();
}

fn in_child(body: impl FnOnce()) -> Result<ExitStatus, Error> {
    // SAFETY: the process has one thread, so the child may do anything.
    let child = unsafe { libc::fork() };
    if child == 0 {
        // The runtime catches panics, and would carry on after a failed assertion.
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            report(panic);
            leave(1)
        }));
        // SAFETY: `alarm` has no preconditions.
        unsafe { libc::alarm(MOST_SECONDS) };
        body();
        leave(0);
    }
    let mut status = 0;
    // SAFETY: `status` outlives the call.
    if child < 0 || unsafe { libc::waitpid(child, &mut status, 0) } < 0 {
        return Err(Error::last_os_error());
    }
    Ok(ExitStatus::from_raw(status))
}

/// Skips the library's exit handlers, which cannot run outside a schedule.
fn leave(code: i32) -> ! {
    // SAFETY: `_exit` has no preconditions.
    unsafe { libc::_exit(code) }
}

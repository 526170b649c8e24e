//! Turns tests, rigs and devices into cases, and judges each case.

use std::process::ExitCode;
use std::sync::LazyLock;

use libtest_mimic::{Arguments, Completion, Failed, Trial};

use super::pool::{Pool, Worker, wrapper};
use super::{COUNT_DEVICES, PASSED, SKIPPED};
use crate::registry::{Defect, Test};
use crate::rig::Setup;
use crate::{Rig, Suite};

static POOL: LazyLock<Pool> = LazyLock::new(Pool::default);

type Verdict = Result<Completion, Failed>;

pub fn run(suite: &'static Suite) -> ExitCode {
    let mut arguments = Arguments::from_args();
    // Many cases mostly wait, and each worker costs a GPU some memory.
    arguments.test_threads.get_or_insert(4);
    let mut trials = vec![Trial::test("suite::lists_are_sound", || check_lists(suite))];
    trials.extend(cases(suite, None, 1));
    for setup in chosen_setups() {
        match count_devices(setup) {
            Ok(devices) => trials.extend(cases(suite, Some(setup), devices)),
            Err(verdict) => trials.push(Trial::ignorable_test(setup.name(), || verdict)),
        }
    }
    let conclusion = libtest_mimic::run(&arguments, trials);
    let complaints = POOL.close();
    if complaints.is_empty() {
        return conclusion.exit_code();
    }
    eprintln!("error: {}", complaints.join("\nerror: "));
    ExitCode::FAILURE
}

fn chosen_setups() -> Vec<Setup> {
    let of_release = |release| Rig::ALL.iter().map(move |&rig| Setup { rig, release });
    let mut all = Vec::from_iter(Setup::RELEASES.into_iter().flat_map(of_release));
    all.retain(|setup| setup.release == 22 || !setup.rig.is_llvm());
    let Ok(names) = std::env::var("SUITE_RIGS") else {
        return all;
    };
    let known: Vec<_> = Rig::ALL.iter().map(|rig| rig.name()).collect();
    let find = |name: &str| {
        let named = Setup::named(name.trim()).filter(|setup| all.contains(setup));
        let named = named.unwrap_or_else(|| panic!("SUITE_RIGS: {name:?} is not one of {known:?}"));
        let is_meant = |it: &Setup| *it == named || it.rig == named.rig && !name.contains('.');
        Vec::from_iter(all.iter().copied().filter(is_meant))
    };
    let names = names.split(',').filter(|name| !name.trim().is_empty());
    names.flat_map(find).collect()
}

/// The error is the verdict on a rig that cannot run tests.
fn count_devices(setup: Setup) -> Result<usize, Verdict> {
    let rig = setup.rig;
    let skipped = |reason: String| Err(Ok(Completion::ignored_with(reason)));
    if let Some(part) = rig.missing_part() {
        return skipped(format!("needs {}", part.display()));
    }
    let count = || -> Result<usize, Failed> {
        let mut worker = Worker::start(Some(setup), &[])?;
        let reply = worker.ask(COUNT_DEVICES);
        let ended = worker.finish()?;
        let count = reply.ok_or_else(|| format!("cannot list the devices: {ended}"))?;
        match count.parse()? {
            0 if rig != Rig::Gpu => Err(format!("the library found no device: {ended}").into()),
            count => Ok(count),
        }
    };
    match count() {
        Ok(0) => skipped("this machine has no GPU".into()),
        count => count.map_err(Err),
    }
}

fn cases(suite: &'static Suite, setup: Option<Setup>, devices: usize) -> Vec<Trial> {
    let (mut trials, rig) = (Vec::new(), setup.map(|setup| setup.rig));
    for test in &suite.tests {
        let defect = rig.and_then(|rig| suite.defects.iter().find(|it| it.covers(rig, test)));
        for device in 0..test.devices_in(setup, devices) {
            let name = match setup {
                Some(setup) => format!("{}::{}@{device}", setup.name(), test.name),
                None => test.name.clone(),
            };
            let run = move || run_case(test, setup, device);
            trials.push(Trial::ignorable_test(name, move || match defect {
                Some(defect) => expect_failure(defect, run),
                None => run(),
            }));
        }
    }
    trials
}

fn run_case(test: &Test, setup: Option<Setup>, device: usize) -> Verdict {
    if test.own_process && !test.suits_wrapper && !wrapper().is_empty() {
        return Ok(Completion::ignored_with("does not suit SUITE_WRAPPER"));
    }
    let mut worker = if test.own_process {
        Worker::start(setup, &test.settings)?
    } else {
        POOL.take(setup)?
    };
    let reply = worker.ask(&format!("{device} {}", test.name));
    let passed = reply.as_deref() == Some(PASSED);
    if reply.is_some() && !test.own_process {
        POOL.put_back(worker)?;
    } else {
        let ended = worker.finish()?;
        if passed && test.ends_process {
            return Err(format!("the process went on after the test: {ended}").into());
        }
        if reply.is_none() && !test.ends_process || passed && !ended.status.success() {
            return Err(ended.into());
        }
        if let Some(check) = test.check.as_ref().filter(|_| passed || reply.is_none()) {
            let check = std::panic::AssertUnwindSafe(|| check(&ended));
            std::panic::catch_unwind(check).map_err(|_| format!("wrong output: {ended}"))?;
        }
    }
    Ok(
        match reply.as_deref().and_then(|it| it.strip_prefix(SKIPPED)) {
            Some(reason) => Completion::ignored_with(reason),
            None => Completion::Completed,
        },
    )
}

fn expect_failure(defect: &Defect, run: impl Fn() -> Verdict) -> Verdict {
    let known = Completion::ignored_with(format!("LLVM's defect: {}", defect.reason));
    if defect.racy {
        return Ok(known);
    }
    match run() {
        Ok(Completion::Completed) => {
            Err(format!("passes, though listed as a defect: {}", defect.reason).into())
        }
        Ok(skipped) => Ok(skipped),
        Err(_) => Ok(known),
    }
}

fn check_lists(suite: &Suite) -> Result<(), Failed> {
    let mut names = std::collections::HashSet::new();
    if let Some(test) = suite.tests.iter().find(|test| !names.insert(&test.name)) {
        return Err(format!("two tests are named {}", test.name).into());
    }
    for defect in &suite.defects {
        let covers = |&rig: &Rig| suite.tests.iter().any(|test| defect.covers(rig, test));
        if !defect.rigs.iter().all(|rig| rig.is_llvm()) {
            return Err(
                format!("{}: our own defects are fixed, not listed", defect.pattern).into(),
            );
        }
        if !defect.rigs.iter().any(covers) {
            return Err(format!("the defect {} names no test", defect.pattern).into());
        }
    }
    Ok(())
}

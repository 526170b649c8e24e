//! The list of tests, and what each one needs.

use crate::Rig;
use crate::ol::Device;
use crate::process::Ended;
use crate::rig::Setup;

#[derive(Default)]
pub struct Suite {
    group: String,
    pub(crate) tests: Vec<Test>,
    pub(crate) defects: Vec<Defect>,
}

pub struct Test {
    pub(crate) name: String,
    pub(crate) body: Body,
    /// Empty for a standalone test.
    pub(crate) rigs: &'static [Rig],
    first_device_only: bool,
    only_release: Option<u32>,
    pub(crate) own_process: bool,
    pub(crate) suits_wrapper: bool,
    pub(crate) settings: Vec<(String, String)>,
    pub(crate) input: Vec<u8>,
    pub(crate) check: Option<Check>,
    pub(crate) ends_process: bool,
}

type Check = Box<dyn Fn(&Ended) + Sync>;

pub(crate) enum Body {
    Started(Box<dyn Fn(Device) + Sync>),
    Unstarted(Box<dyn Fn() + Sync>),
}

/// Tests that LLVM's library fails, and why.
pub(crate) struct Defect {
    pub rigs: &'static [Rig],
    pub reason: &'static str,
    pub pattern: &'static str,
    pub racy: bool,
}

impl Suite {
    /// The first part of the names of the tests that follow.
    pub fn group(&mut self, name: impl Into<String>) {
        self.group = name.into();
    }

    /// Runs on every device of every rig, in a process that it shares with other tests, after
    /// `olInit`.
    pub fn test(
        &mut self,
        name: impl AsRef<str>,
        body: impl Fn(Device) + Sync + 'static,
    ) -> &mut Test {
        self.add(name.as_ref(), Body::Started(Box::new(body)))
    }

    /// Like [`test`](Self::test), but in a process of its own that has not loaded the library.
    /// [`start`](crate::ol::start) gives the device.
    pub fn unstarted(
        &mut self,
        name: impl AsRef<str>,
        body: impl Fn() + Sync + 'static,
    ) -> &mut Test {
        self.add(name.as_ref(), Body::Unstarted(Box::new(body)))
            .own_process()
    }

    /// Runs once, in a process of its own and in no rig.
    pub fn standalone(
        &mut self,
        name: impl AsRef<str>,
        body: impl Fn() + Sync + 'static,
    ) -> &mut Test {
        self.unstarted(name, body).on(&[])
    }

    /// Tests that must fail in these rigs. A `*` in a name stands for any text.
    pub fn defect(&mut self, rigs: &'static [Rig], reason: &'static str, tests: &[&'static str]) {
        self.add_defects(rigs, reason, tests, false);
    }

    /// Tests that pass only by luck in these rigs, or hang. They are skipped there.
    pub fn racy_defect(
        &mut self,
        rigs: &'static [Rig],
        reason: &'static str,
        tests: &[&'static str],
    ) {
        self.add_defects(rigs, reason, tests, true);
    }

    fn add_defects(
        &mut self,
        rigs: &'static [Rig],
        reason: &'static str,
        tests: &[&'static str],
        racy: bool,
    ) {
        self.defects.extend(tests.iter().map(|&pattern| Defect {
            rigs,
            reason,
            pattern,
            racy,
        }));
    }

    fn add(&mut self, name: &str, body: Body) -> &mut Test {
        self.tests.push_mut(Test {
            name: format!("{}::{name}", self.group),
            body,
            rigs: Rig::ALL,
            first_device_only: false,
            only_release: None,
            own_process: false,
            suits_wrapper: false,
            settings: Vec::new(),
            input: Vec::new(),
            check: None,
            ends_process: false,
        })
    }
}

impl Test {
    /// Only in these rigs.
    pub fn on(&mut self, rigs: &'static [Rig]) -> &mut Self {
        self.rigs = rigs;
        self
    }

    /// Only on the first device of each rig.
    pub fn once(&mut self) -> &mut Self {
        self.first_device_only = true;
        self
    }

    /// Only through this release's ABI.
    pub fn through(&mut self, release: u32) -> &mut Self {
        self.only_release = Some(release);
        self
    }

    /// On how many of a setup's `devices` it runs. Below their entry points the releases are the
    /// same code, so a test of both takes the later one to only one device of each backend.
    pub(crate) fn devices_in(&self, setup: Option<Setup>, devices: usize) -> usize {
        const BACKENDS: [Rig; 4] = [Rig::Cpu, Rig::Cuda, Rig::Hsa, Rig::Gpu];
        let Some(Setup { rig, release }) = setup else {
            return self.rigs.is_empty().into();
        };
        if !self.rigs.contains(&rig) || self.only_release.is_some_and(|it| it != release) {
            return 0;
        }
        if release == 22 || self.only_release.is_some() {
            return if self.first_device_only { 1 } else { devices };
        }
        let needs_this_rig = !self.rigs.iter().any(|it| BACKENDS[..3].contains(it));
        (BACKENDS.contains(&rig) || needs_this_rig).into()
    }

    /// For a test that spoils the process, or needs a new one. The methods below imply it.
    pub fn own_process(&mut self) -> &mut Self {
        self.own_process = true;
        self
    }

    /// Runs under `SUITE_WRAPPER` although it has its own process. Others are skipped there, since
    /// many crash on purpose, leave things behind or measure the process.
    pub fn wrapped_too(&mut self) -> &mut Self {
        self.suits_wrapper = true;
        self
    }

    pub fn env(&mut self, name: impl Into<String>, value: impl Into<String>) -> &mut Self {
        self.settings.push((name.into(), value.into()));
        self.own_process()
    }

    pub fn stdin(&mut self, input: impl Into<Vec<u8>>) -> &mut Self {
        self.input = input.into();
        self.own_process()
    }

    /// Examines what the process printed, once the test has passed and the process has exited.
    pub fn check_output(&mut self, check: impl Fn(&Ended) + Sync + 'static) -> &mut Self {
        self.check = Some(Box::new(check));
        self.own_process()
    }

    /// For a test that must end its process, by `exit` or a signal: `check` judges how.
    pub fn check_ending(&mut self, check: impl Fn(&Ended) + Sync + 'static) -> &mut Self {
        self.ends_process = true;
        self.check_output(check)
    }
}

impl Defect {
    pub fn covers(&self, rig: Rig, test: &Test) -> bool {
        self.rigs.contains(&rig) && test.rigs.contains(&rig) && matches(self.pattern, &test.name)
    }
}

fn matches(pattern: &str, name: &str) -> bool {
    let Some((head, rest)) = pattern.split_once('*') else {
        return pattern == name;
    };
    name.strip_prefix(head).is_some_and(|tail| {
        (0..=tail.len()).any(|at| tail.get(at..).is_some_and(|tail| matches(rest, tail)))
    })
}

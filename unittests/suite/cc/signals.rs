//! `offload cc` under signals.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command};

use unittests::prelude::*;

use super::{Folder, STORE};

/// Holds each build until the file `go` exists.
const HELD_CLANG: &str = r#"#!/bin/sh
if [ "$1" != --version ]; then
  touch started
  until [ -e go ] || ! [ -e started ]; do sleep 0.01; done
fi
exec clang-22 "$@"
"#;

/// A build whose scratch folder is in `scratch`, and which starts with this action for `signal`.
fn command(folder: &Folder, targets: &str, signal: i32, action: usize) -> Command {
    fs::create_dir(folder.path("scratch")).unwrap();
    let mut command = folder.command(targets, &["k.c"]);
    let prepare = move || {
        // SAFETY: the action is no function. A limit of no bytes keeps SIGQUIT from dumping core.
        unsafe {
            libc::signal(signal, action);
            libc::setrlimit(libc::RLIMIT_CORE, &std::mem::zeroed());
        }
        Ok(())
    };
    // SAFETY: `prepare` makes only system calls.
    unsafe { command.pre_exec(prepare) };
    command.env("TMPDIR", folder.path("scratch"));
    command
}

fn signal_in_mid_build(folder: &Folder, mut command: Command, signal: i32) -> Child {
    let clang = folder.write("clang", HELD_CLANG);
    fs::set_permissions(&clang, PermissionsExt::from_mode(0o755)).unwrap();
    let child = command.env("OFFLOAD_CLANG", clang).spawn().unwrap();
    eventually(|| folder.path("started").exists());
    assert_ne!(leftovers(folder), 0);
    // SAFETY: the child has not been waited for, so the number is still its own.
    assert_eq!(unsafe { libc::kill(child.id() as i32, signal) }, 0);
    child
}

fn leftovers(folder: &Folder) -> usize {
    fs::read_dir(folder.path("scratch")).unwrap().count()
}

pub fn register(s: &mut Suite) {
    for (name, signal, targets) in [
        ("sigterm", libc::SIGTERM, "cpu"),
        ("sigint", libc::SIGINT, "cpu,gfx90a,sm_90"),
        ("sighup", libc::SIGHUP, "gfx90a"),
        ("sigquit", libc::SIGQUIT, "sm_90"),
    ] {
        s.standalone(format!("dies_of_{name}_and_leaves_nothing"), move || {
            let folder = Folder::with("k.c", STORE);
            let command = command(&folder, targets, signal, libc::SIG_DFL);
            let status = signal_in_mid_build(&folder, command, signal).wait();
            assert_eq!(status.unwrap().signal(), Some(signal));
            assert_eq!(leftovers(&folder), 0);
            assert!(!folder.image_path().exists());
        });
    }
    s.standalone("goes_on_after_a_signal_that_it_ignores", || {
        let folder = Folder::with("k.c", STORE);
        let command = command(&folder, "gfx90a", libc::SIGHUP, libc::SIG_IGN);
        let mut child = signal_in_mid_build(&folder, command, libc::SIGHUP);
        folder.write("go", "");
        assert!(child.wait().unwrap().success());
        assert!(folder.image_path().exists());
    });
    for (source, succeeds) in [(STORE, true), ("int broken(", false)] {
        let outcome = if succeeds { "builds" } else { "fails" };
        s.standalone(format!("{outcome}_with_sigchld_ignored"), move || {
            let folder = Folder::with("k.c", source);
            let targets = "cpu,sm_90,gfx90a";
            let ended = process::run(&mut command(&folder, targets, libc::SIGCHLD, libc::SIG_IGN));
            assert_eq!(ended.status.success(), succeeds, "{ended}");
            assert_eq!(ended.stderr.contains("k.c:1:"), !succeeds, "{ended}");
            assert_eq!(folder.image_path().exists(), succeeds);
        });
    }
}

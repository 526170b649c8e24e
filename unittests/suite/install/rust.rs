//! The README's Rust program, as `scripts/build-rust-example` has built it from a git URL.

use std::path::PathBuf;
use std::process::Command;

use unittests::prelude::*;

use super::stdout_of;

fn example() -> PathBuf {
    paths::needed(paths::built("clone/rust-example"))
}

pub fn register(s: &mut Suite) {
    s.standalone("a_cargo_project_runs_a_kernel_on_the_cpu", || {
        let mut program = Command::new(example());
        // Its image has no code for a GPU.
        let ended = process::run(program.env_clear().env("OFFLOAD_BACKENDS", "cpu")).succeeded();
        assert_eq!((&*ended.stdout, &*ended.stderr), ("[2.0, 4.0, 6.0]\n", ""));
    });
    s.standalone("a_cargo_project_has_nothing_of_the_c_library", || {
        let symbols = stdout_of(Command::new("nm").arg("-j").arg(example()));
        assert_eq!(symbols.lines().find(|name| name.starts_with("ol")), None);
        let needs = stdout_of(Command::new("readelf").arg("-d").arg(example()));
        assert!(
            needs.contains("libc.so") && !needs.contains("LLVM"),
            "{needs}"
        );
    });
}

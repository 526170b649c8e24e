//! The `offload` command, but for `offload cc`.

mod info;
mod inspect;
mod run;

use std::process::Command;

use unittests::prelude::*;

pub fn register(s: &mut Suite) {
    info::register(s);
    inspect::register(s);
    run::register(s);
    s.group("offload_help");
    s.standalone("describes_each_command", || {
        for (arguments, text) in [
            (&["help"][..], "inspect"),
            (&["help", "run"], "--timeline"),
            (&["help", "cc"], "--target"),
        ] {
            let ended = process::run(&mut offload(arguments)).succeeded();
            assert!(ended.stdout.contains(text), "{ended}");
        }
        let ended = process::run(&mut offload(&["help", "fly"]));
        assert!(
            !ended.status.success() && ended.stderr.contains("fly"),
            "{ended}"
        );
    });
}

pub fn offload(arguments: &[&str]) -> Command {
    let mut command = Command::new(paths::needed(paths::built("bin/offload")));
    command.args(arguments);
    command
}

#[track_caller]
fn json(command: &mut Command) -> serde_json::Value {
    let ended = process::run(command.arg("--json")).succeeded();
    serde_json::from_str(&ended.stdout).expect("stdout is JSON")
}

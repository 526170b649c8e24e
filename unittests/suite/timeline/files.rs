//! Whose file is whose, files that cannot be written, and the options of `offload run`.

use std::fs;
use std::process::Command;

use unittests::prelude::*;

use super::recording::{FILE, Stage, Trace, figures};
use super::{ONE_BACKEND, staged};
use crate::command::offload;

/// The kernels in the first process's file, and in each of the others.
fn kernels(stage: &Stage) -> (usize, Vec<usize>) {
    let others = stage.other_files().into_iter().map(|path| {
        let trace = Trace::read(&path);
        let pid = &trace.all("name", "olInit")[0]["pid"];
        assert!(path.ends_with(FILE.replace(".json", &format!(".{pid}.json"))));
        trace.count("nothing")
    });
    (stage.trace().count("nothing"), others.collect())
}

const OTHER_FILES: [(&str, &str); 2] = [("./my_program", "#!/bin/sh\n"), ("notes.json", "{")];

/// Each with what the message says of it.
fn unwritable(stage: &Stage) -> [(&'static str, &'static str); 5] {
    for (name, text) in OTHER_FILES {
        fs::write(stage.folder.path().join(name), text).unwrap();
    }
    process::run(Command::new("mkfifo").arg(stage.folder.path().join("Pipe"))).succeeded();
    [
        ("No Such/T.json", "No such file"),
        (".", "Is a directory"),
        ("Pipe", "a pipe"),
        (OTHER_FILES[0].0, "not a timeline"),
        (OTHER_FILES[1].0, "not a timeline"),
    ]
}

pub fn register(s: &mut Suite) {
    staged(s, "replaces_an_old_timeline", ONE_BACKEND, |stage| {
        process::run(stage.command("launches").arg("500")).succeeded();
        let mut command = stage.plain("launches");
        command
            .arg("1")
            .env("OFFLOAD_TIMELINE", format!("\u{feff} {FILE}\r"));
        assert_eq!(process::run(&mut command).succeeded().stderr, "");
        assert_eq!(kernels(&stage), (1, vec![]));
    });
    staged(s, "keeps_children_out_of_the_file", ONE_BACKEND, |stage| {
        let (_, ended) = stage.play("children");
        assert_eq!(kernels(&stage), (1, vec![2, 2]));
        assert_eq!(ended.stderr.matches("summary of").count(), 3, "{ended}");
    });
    staged(s, "starts_afresh_in_a_forked_child", ONE_BACKEND, |stage| {
        let ended = process::run(stage.command("fork_after_shutdown").arg("1")).succeeded();
        assert_eq!(kernels(&stage), (1, vec![3]));
        assert_eq!(figures(&ended, "kernel", "nothing")[0], "3");
    });
    staged(
        s,
        "ends_whole_at_the_file_size_limit",
        ONE_BACKEND,
        |stage| {
            let (trace, ended) = stage.play("size_limit");
            assert_eq!((trace.count("olInit"), trace.count("olShutDown")), (1, 0));
            assert_eq!(ended.stderr.matches("(ulimit -f)").count(), 1, "{ended}");
            let size = stage.folder.path().join(FILE).metadata().unwrap().len();
            assert!((299_000..=300_000).contains(&size), "{size}");
            assert_eq!(figures(&ended, "kernel", "nothing")[0], "2000");
        },
    );
    staged(
        s,
        "refuses_a_path_that_it_cannot_write",
        ONE_BACKEND,
        |stage| {
            for (path, cause) in unwritable(&stage) {
                let library = process::run(stage.plain("pipeline").env("OFFLOAD_TIMELINE", path));
                assert!(library.stderr.starts_with("olInit()"), "{library}");
                let mut command = offload(&["run", "--timeline", path, "true"]);
                for ended in [library, process::run(command.current_dir(&stage.folder))] {
                    assert_eq!(ended.status.code(), Some(1), "{ended}");
                    let mentions = |text: &str| ended.stderr.contains(text);
                    assert!(mentions(&format!("{path:?}")) && mentions(cause), "{ended}");
                }
            }
            for (name, text) in OTHER_FILES {
                assert_eq!(
                    fs::read_to_string(stage.folder.path().join(name)).unwrap(),
                    text
                );
            }
        },
    );
    staged(
        s,
        "offload_run_keeps_each_programs_file",
        ONE_BACKEND,
        |stage| {
            process::run(stage.command("launches").arg("5")).succeeded();
            let script = r#"cd / && "$@" 1 && "$@" 2"#;
            let mut command = offload(&["run", "--timeline", FILE, "sh", "-c", script, "sh"]);
            command.args(stage.command_line("launches"));
            process::run(command.current_dir(&stage.folder)).succeeded();
            assert_eq!(kernels(&stage), (1, vec![2]));
        },
    );
    staged(s, "offload_run_prints_a_summary", ONE_BACKEND, |stage| {
        let mut command = offload(&["run", "--summary"]);
        let ended = process::run(command.args(stage.command_line("launches")).arg("5")).succeeded();
        assert_eq!(figures(&ended, "kernel", "nothing")[0], "5");
    });
}

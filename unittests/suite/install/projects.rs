//! The projects beside this file. LLVM's library has no CPU device, so a program that gives
//! the answer has loaded ours.

use std::path::Path;
use std::process::Command;

use unittests::prelude::*;

use super::{stdout_of, user_of};
use crate::cc::Folder;

/// Copies the projects, and returns a way to run command lines in one of them.
fn open(folder: &Folder, project: &str, prefix: &Path) -> impl Fn(&str) -> String {
    let mut copy = Command::new("cp");
    copy.arg("-r").arg(paths::source("unittests/suite/install"));
    stdout_of(copy.arg(folder.path("projects")));
    let common = paths::source("examples/common.h");
    std::fs::copy(common, folder.path("projects/c/common.h")).unwrap();
    let project = folder.path("projects").join(project);
    move |line| {
        let mut shell = user_of(prefix, "sh");
        shell.current_dir(&project).env("OFFLOAD_BACKENDS", "cpu");
        stdout_of(shell.args(["-c", line]))
    }
}

fn need(tool: &str) {
    stdout_of(Command::new(tool).arg("--version"));
}

pub fn c(folder: &Folder, prefix: &Path) {
    need("pkg-config");
    let run = open(folder, "c", prefix);
    run("make");
    assert_eq!(run("./main answer.image"), "the answer is 42\n");
    let answer = run("OFFLOAD_BACKENDS= offload run --cpu ./main answer.image");
    assert_eq!(answer, "the answer is 42\n");
}

pub fn cxx(folder: &Folder, prefix: &Path) {
    need("cmake");
    let run = open(folder, "cxx", prefix);
    run("cmake -B build && cmake --build build && cmake --install build --prefix out");
    let answer = run("out/bin/main out/share/kernels.cpu.image");
    assert_eq!(answer, "the answer is 42\n");
    assert_eq!(run("out/bin/main"), answer);
    let report = run("offload inspect out/share/kernels.sm_90.image");
    assert!(report.contains("Target sm_90"), "{report}");

    let log = run("cmake --build build");
    assert!(!log.contains("Building kernels"), "{log}");
    run("sed -i s/7/8/ factor.h && cmake --build build");
    let answer = run("build/main build/kernels.cpu.image");
    assert_eq!(answer, "the answer is 48\n");
    assert_eq!(run("build/main"), answer);
}

pub fn llvm23(folder: &Folder, prefix: &Path) {
    need("pkg-config");
    need("cmake");
    let run = open(folder, "llvm23", prefix);
    assert_eq!(run("make -s && ./main"), "CPU-0\n");
    run("cmake -B build -DRELEASE=23 && cmake --build build");
    assert_eq!(run("build/main"), "CPU-0\n");
    let refusal = run("! cmake -B build -DRELEASE=21 2>&1");
    assert!(refusal.contains("lacks the ABI of LLVM 21"), "{refusal}");

    // As a build does that is told where LLVM is installed.
    let home = r#"home=$(dirname "$(realpath "$(command -v offload)")")/../lib/offload-23"#;
    let flags = r#"-I"$home/include" -I"$home/include/offload" -L"$home/lib" -lLLVMOffload"#;
    run(&format!(
        r#"{home}; cc main.c -o plain {flags} -Wl,-rpath,"$home/lib""#
    ));
    assert_eq!(run("./plain"), "CPU-0\n");
}

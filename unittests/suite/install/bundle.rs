//! The scripts behind `make gpu-bundle`.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use unittests::prelude::*;

use crate::cc::Folder;

pub fn register(s: &mut Suite) {
    s.standalone("a_gpu_bundle_past_its_limit_is_an_error", || {
        let folder = Folder::new();
        folder.write("file", &" ".repeat(3 << 19));
        let check = |limit| {
            let mut script = Command::new(paths::source("scripts/check-size"));
            process::run(script.arg(folder.path("")).arg(limit))
        };
        check("2").succeeded();
        let ended = check("1");
        assert!(!ended.status.success(), "{ended}");
        assert!(ended.stderr.contains("limit of 1 MiB"), "{ended}");
    });
    s.standalone("a_gpu_bundle_runs_the_benchmark_from_any_folder", || {
        let (bundle, elsewhere) = (Folder::new(), Folder::new());
        fs::copy(paths::source("packaging/run"), bundle.path("run")).unwrap();
        paths::needed(paths::built("bin/offload-bench"));
        for name in ["bin", "lib"] {
            symlink(paths::built(name), bundle.path(name)).unwrap();
        }
        let kernels = paths::source("crates/bench/bench_kernels.c");
        let image = bundle.build("cpu", &[kernels.to_str().unwrap()]);
        fs::create_dir(bundle.path("bench")).unwrap();
        fs::write(bundle.path("bench/bench_kernels.cpu.so"), image).unwrap();

        let mut run = Command::new(bundle.path("run"));
        run.current_dir(elsewhere.path(""));
        run.args(["bench", "--only", "look up a block", "--rounds", "1"]);
        run.env("OFFLOAD_BACKENDS", "cpu")
            .env("LLVM_LIBRARY", "none");
        process::run(&mut run).succeeded();
        let table = fs::read_to_string(elsewhere.path("bench-results/calls.md")).unwrap();
        assert!(table.contains("| look up a block |"), "{table}");
    });
}

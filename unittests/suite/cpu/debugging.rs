//! Kernels under gdb and the sanitizers.

use std::path::PathBuf;
use std::process::Command;

use unittests::prelude::*;

use super::CPU;
use crate::cc::Folder;

const HOST: &str = include_str!("one_launch.c");

/// The tests name lines 3, 11 and 13.
const KERNELS: &str = "#include <gpuintrin.h>
__gpu_kernel void plain(int *words) {
  words[__gpu_thread_id(0)] = 1;
}
__attribute__((noinline)) static void fill(volatile int *own) { own[3] = __gpu_num_threads(0); }
__gpu_kernel void with_barrier(int *words) {
  int own[4];
  fill(own);
  __gpu_sync_threads();
  if (own[3] == 5) __builtin_trap();
  words[__gpu_thread_id(0)] = own[3];
}
__gpu_kernel void overflow(int *words) { words[0] = 0x7fffffff + (int)__gpu_num_threads(0); }
";

fn image(folder: &Folder, flags: &[&str]) -> PathBuf {
    folder.write("kernels.c", KERNELS);
    folder
        .cc("cpu", &[&["kernels.c", "-g"], flags].concat())
        .succeeded();
    folder.image_path()
}

/// The host program, with the sanitizer of the clang that builds the kernels.
fn sanitized_host(folder: &Folder, flag: &str) -> Command {
    let (program, library) = (folder.path("host"), paths::library());
    let mut clang = Command::new("clang-22");
    clang.args([flag, "-g", "-I"]).arg(paths::source("include"));
    clang
        .arg(folder.write("host.c", HOST))
        .args(paths::to_link())
        .arg("-o")
        .arg(&program);
    clang
        .args(["-Xlinker", "-rpath", "-Xlinker"])
        .arg(library.with_file_name(""));
    let built = process::run(&mut clang);
    if built.stderr.contains("libclang_rt") {
        skip("needs clang's sanitizer runtimes (libclang-rt-22-dev)");
    }
    built.succeeded();
    let mut host = Command::new(program);
    host.arg(image(folder, &[flag]));
    host
}

pub fn register(s: &mut Suite) {
    s.group("cpu_debugging");
    for (kernel, line) in [("plain", 3), ("with_barrier", 11)] {
        s.test(format!("gdb_stops_in_{kernel}"), move |_| {
            let (folder, host) = (Folder::new(), CProgram::build(HOST));
            let mut gdb = Command::new("gdb");
            gdb.args(["-nx", "-batch", "-ex", "set breakpoint pending on"]);
            gdb.args(["-ex", &format!("break kernels.c:{line}"), "-ex", "run"]);
            gdb.args(["-ex", "print &words[2] - words", "--args"])
                .arg(host.path());
            let ended = process::run(gdb.arg(image(&folder, &["-O0"])).args([kernel, "2"]));
            if ended.stderr.contains("ptrace") {
                skip("this machine does not let gdb trace programs");
            }
            assert!(
                ended.stdout.contains(&format!("{kernel} (words=0x")),
                "{ended}"
            );
            assert!(ended.stdout.contains("$1 = 2"), "{ended}");
        })
        .on(CPU);
        s.test(
            format!("address_sanitizer_finds_an_overrun_in_{kernel}"),
            move |_| {
                let folder = Folder::new();
                let mut host = sanitized_host(&folder, "-fsanitize=address");
                let ended = process::run(host.args([kernel, "11"]));
                assert!(
                    ended.stderr.contains("0 bytes after 40-byte region"),
                    "{ended}"
                );
                assert!(
                    ended.stderr.contains(&format!("kernels.c:{line}")),
                    "{ended}"
                );
            },
        )
        .on(CPU);
    }
    s.test(
        "address_sanitizer_is_silent_on_sound_kernels_and_traps",
        |_| {
            let folder = Folder::new();
            let mut host = sanitized_host(&folder, "-fsanitize=address");
            let ended =
                process::run(host.args(["with_barrier", "10", "5", "10", "5", "9"])).succeeded();
            assert_eq!(
                (ended.stdout.matches("done").count(), &*ended.stderr),
                (3, "")
            );
        },
    )
    .on(CPU);
    s.test("undefined_behaviour_sanitizer_names_the_line", |_| {
        let folder = Folder::new();
        let mut host = sanitized_host(&folder, "-fsanitize=undefined");
        let ended = process::run(host.args(["overflow", "1"]));
        assert!(ended.stderr.contains("kernels.c:13"), "{ended}");
    })
    .on(CPU);
    s.test("thread_sanitizer_sees_that_a_wait_orders_a_kernel", |_| {
        let folder = Folder::new();
        let host = sanitized_host(&folder, "-fsanitize=thread");
        for kernel in ["plain", "with_barrier"] {
            let mut host = Command::new(host.get_program());
            host.arg(folder.image_path())
                .args([kernel, "10", "9", "10"]);
            assert_eq!(process::run(&mut host).succeeded().stderr, "");
        }
    })
    .on(CPU);
    s.test("valgrind_names_the_kernel_and_leaves_no_file", |_| {
        let (folder, scratch, host) = (Folder::new(), Folder::new(), CProgram::build(HOST));
        let mut valgrind = Command::new("valgrind");
        valgrind
            .env("TMPDIR", scratch.path(""))
            .arg("-q")
            .arg(host.path());
        let ended = process::run(valgrind.arg(image(&folder, &["-g0"])).args(["plain", "11"]));
        assert!(
            ended.stderr.contains("Invalid write") && ended.stderr.contains(": plain."),
            "{ended}"
        );
        assert_eq!(std::fs::read_dir(scratch.path("")).unwrap().count(), 0);
    })
    .on(CPU);
    s.unstarted(
        "under_perf_an_image_is_mapped_from_a_file_that_stays",
        || {
            let (cache, d) = (Folder::new(), start());
            // SAFETY: no other thread reads the environment now.
            unsafe { std::env::set_var("PERF_BUILDID_DIR", cache.path("")) };
            let program = d.program("basic");
            let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
            drop(program);
            let file = std::fs::read_dir(cache.path("offload"))
                .unwrap()
                .next()
                .unwrap()
                .unwrap()
                .path();
            assert!(maps.contains(&format!("{}\n", file.display())), "{maps}");
            assert!(std::fs::read(file).unwrap() == d.image("basic"));
        },
    )
    .on(CPU);
    s.test("a_sanitized_image_asks_for_a_sanitized_program", |d| {
        let image = std::fs::read(image(&Folder::new(), &["-fsanitize=address"])).unwrap();
        assert!(!d.accepts(&image));
        d.try_load(&image)
            .refused(OL_ERRC_INVALID_BINARY)
            .mentions("-fsanitize=address");
    })
    .on(CPU);
}

//! Images of LLVM bitcode.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use unittests::prelude::*;

use crate::support::*;

const GPUS: &[Rig] = &[Rig::Cuda, Rig::Hsa, Rig::Gpu];
const NVIDIA: &str = "--target=nvptx64-nvidia-cuda";
const AMD: &str = "--target=amdgcn-amd-amdhsa";

/// What a user's own clang makes of a source.
fn bitcode(source: &Path, flags: &[&str]) -> Vec<u8> {
    let output = tempfile::NamedTempFile::new().unwrap();
    let mut clang = Command::new("clang-22");
    clang.args([
        "-ffreestanding",
        "--cuda-feature=+ptx88",
        "-Qunused-arguments",
    ]);
    clang.args([
        "-O1",
        "-c",
        "-emit-llvm",
        "-nogpulib",
        "-nostdlibinc",
        "-isystem",
    ]);
    clang
        .arg(paths::source("device_code/libc/include"))
        .args(flags);
    process::run(clang.arg(source).arg("-o").arg(output.path())).succeeded();
    std::fs::read(output.path()).unwrap()
}

pub fn basic(flags: &[&str]) -> Vec<u8> {
    bitcode(&paths::source("device_code/tests/basic.c"), flags)
}

fn undefined_function(flags: &[&str]) -> Vec<u8> {
    let source = tempfile::Builder::new().suffix(".c").tempfile().unwrap();
    let text =
        "#include <gpuintrin.h>\nvoid absent(void);\n__gpu_kernel void k(void) { absent(); }";
    std::fs::write(&source, text).unwrap();
    bitcode(source.path(), flags)
}

extern "C" fn reap_every_child(_: i32) {
    // SAFETY: `waitpid` takes a null status.
    while unsafe { libc::waitpid(-1, null_mut(), libc::WNOHANG) } > 0 {}
}

/// The flag for the device's vendor, and for the other one.
fn triples(d: Device) -> [&'static str; 2] {
    match d.backend() {
        OL_PLATFORM_BACKEND_CUDA => [NVIDIA, AMD],
        _ => [AMD, NVIDIA],
    }
}

fn assert_runs(d: Device, image: &[u8]) {
    assert!(d.accepts(image), "{:?}", d.try_load(image));
    let (program, out) = (d.try_load(image).unwrap(), word(d, OL_ALLOC_TYPE_DEVICE));
    d.launch(
        None,
        program.kernel("store"),
        Grid::ONE,
        args![out.ptr(), 7u64],
    );
    assert_eq!(read_word(&out), 7);
}

#[track_caller]
fn assert_refused(d: Device, image: &[u8], code: ol_errc_t) -> Error {
    assert!(!d.accepts(image));
    d.try_load(image).refused(code)
}

pub fn register(s: &mut Suite) {
    s.group("bitcode");
    s.test("for_any_processor_runs", |d| {
        assert_runs(d, &basic(&[triples(d)[0]]))
    })
    .on(GPUS);
    s.test(
        "for_the_devices_own_processor_runs_and_for_another_is_refused",
        |d| {
            let own = format!("-mcpu={}", d.text(OL_DEVICE_INFO_NAME));
            let (own, other) = match d.backend() {
                OL_PLATFORM_BACKEND_CUDA => ("-march=sm_70", "-march=sm_121"),
                _ => (own.as_str(), "-mcpu=gfx803"),
            };
            assert_runs(d, &basic(&[triples(d)[0], own]));
            assert_refused(d, &basic(&[triples(d)[0], other]), OL_ERRC_INVALID_BINARY)
                .mentions(other.split_once('=').unwrap().1);
        },
    )
    .on(GPUS)
    .once();
    s.test("in_a_wrapper_runs", |d| {
        let image = basic(&[triples(d)[0]]);
        // The magic number, a version, where the bitcode lies, its size and a processor.
        let header = [0x0b17_c0de, 0, 20, image.len() as u32, 0].map(u32::to_le_bytes);
        assert_runs(d, &[header.as_flattened(), &image].concat());
    })
    .on(GPUS)
    .once();
    s.test("gets_the_device_library", |d| {
        let image = bitcode(
            &paths::source("examples/pipeline_kernels.c"),
            &[triples(d)[0]],
        );
        let (program, steps) = (
            d.try_load(&image).unwrap(),
            d.alloc_with(OL_ALLOC_TYPE_DEVICE, &[8u32]),
        );
        d.launch(
            None,
            program.kernel("report"),
            Grid::ONE,
            args![steps.ptr(), 1u32],
        );
    })
    .on(GPUS)
    .once()
    .check_output(|ended| assert!(ended.stdout.contains("1 takes 8 steps"), "{ended}"));
    s.test("for_another_vendor_or_cut_short_is_refused", |d| {
        let [own, other] = triples(d);
        assert_refused(d, &basic(&[other]), OL_ERRC_INVALID_BINARY)
            .mentions(&other["--target=".len()..]);
        let image = basic(&[own]);
        for len in (4..image.len() / 2).step_by(97) {
            assert_refused(d, &image[..len], OL_ERRC_INVALID_BINARY).mentions("damaged");
        }
    })
    .on(&[Rig::Cpu, Rig::Cuda, Rig::Hsa, Rig::Gpu])
    .once();
    s.test("an_undefined_function_is_named", |d| {
        let image = undefined_function(&[triples(d)[0]]);
        assert!(!d.accepts(&image));
        d.try_load(&image).unwrap_err().mentions("absent");
    })
    .on(GPUS)
    .once();
    s.test("without_clang_the_error_says_what_to_install", |d| {
        let refusal = assert_refused(d, &basic(&[triples(d)[0]]), OL_ERRC_HOST_TOOL_NOT_FOUND);
        refusal.mentions("apt-get install clang-22");
    })
    .on(GPUS)
    .env("OFFLOAD_CLANG", "no-such-clang")
    .once();
    for (name, handler) in [
        ("ignores_sigchld", libc::SIG_IGN),
        ("reaps_every_child", reap_every_child as *const () as usize),
    ] {
        s.test(format!("works_in_a_process_that_{name}"), move |d| {
            let flags = [triples(d)[0]];
            let (image, broken) = (basic(&flags), undefined_function(&flags));
            // SAFETY: the handler makes one async-signal-safe call, and the process is our own.
            unsafe { libc::signal(libc::SIGCHLD, handler) };
            assert_runs(d, &image);
            d.try_load(&broken).unwrap_err().mentions("absent");
        })
        .on(GPUS)
        .own_process()
        .once();
    }
    s.unstarted("is_compiled_once_while_other_threads_go_on", held_compiler)
        .on(&[Rig::Cuda])
        .once();
}

/// The library runs a clang that counts its runs, and waits for a file before each.
fn held_compiler() {
    let folder = tempfile::tempdir().unwrap();
    let [clang, runs, go] =
        ["clang", "clang.runs", "clang.go"].map(|name| folder.path().join(name));
    let script = "#!/bin/sh\necho >>\"$0.runs\"\n\
                  while [ -e \"$0\" ] && ! [ -e \"$0.go\" ]; do sleep 0.01; done\nexec clang-22 \"$@\"\n";
    std::fs::write(&clang, script).unwrap();
    std::fs::set_permissions(&clang, PermissionsExt::from_mode(0o755)).unwrap();
    // SAFETY: the library has not started, so no other thread reads the environment.
    unsafe { std::env::set_var("OFFLOAD_CLANG", &clang) };
    let (d, image) = (start(), basic(&[NVIDIA]));
    std::thread::scope(|scope| {
        scope.spawn(|| d.try_load(&image).unwrap());
        eventually(|| runs.exists());
        Basic::on(d).check();
        std::fs::write(&go, "").unwrap();
    });
    std::fs::remove_file(&runs).unwrap();
    assert_runs(d.others()[0], &image);
    assert!(!runs.exists());
}

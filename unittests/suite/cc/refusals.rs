//! Each mistake gets a message that names it, and no image.

use std::os::unix::fs::PermissionsExt;

use unittests::prelude::*;

use super::{Folder, STORE, TARGETS, assert_refused};

/// A name, the target, the arguments, and what the message must hold.
const COMMANDS: &[(&str, &str, &[&str], &str)] = &[
    (
        "an_unknown_target",
        "arm",
        &["k.c"],
        "\"arm\": expected cpu",
    ),
    ("an_unknown_amd_processor", "gfx1", &["k.c"], "gfx1"),
    ("an_unknown_nvidia_processor", "sm_1", &["k.c"], "sm_1"),
    ("opencl_by_its_name", "sm_90", &["k.cl"], "k.cl is OpenCL C"),
    (
        "opencl_by_a_flag",
        "cpu",
        &["-x", "cl", "k.c"],
        "k.c is OpenCL C",
    ),
    ("no_source", "cpu", &[], "no source"),
    (
        "a_missing_source",
        "cpu",
        &["gone.c"],
        "gone.c: No such file",
    ),
    (
        "a_file_that_is_no_source",
        "cpu",
        &["notes.txt"],
        "notes.txt",
    ),
    (
        "an_unknown_flag",
        "cpu",
        &["k.c", "--nonsense"],
        "--nonsense",
    ),
    (
        "a_flag_for_part_of_the_work",
        "cpu",
        &["-c", "k.c"],
        "-c is not supported",
    ),
    (
        "a_sanitizer_on_a_gpu",
        "sm_90",
        &["k.c", "-fsanitize=address"],
        "--target cpu",
    ),
    ("a_symbol_defined_twice", "cpu", &["k.c", "k.c"], "store"),
    (
        "an_unknown_target_in_a_list",
        "cpu,arm",
        &["k.c"],
        "\"arm\"",
    ),
    (
        "a_bundle_with_a_failed_build",
        "cpu,gfx1",
        &["k.c"],
        "for gfx1:",
    ),
    (
        "a_bad_name_to_embed",
        "cpu",
        &["k.c", "--embed", "a b"],
        "not a C identifier",
    ),
];

/// A name, C++ for the CPU, and what the message must hold.
const SOURCES: &[(&str, &str, &str)] = &[
    ("a_syntax_error", "int broken(", "k.cpp:2:"),
    (
        "a_kernel_with_a_result",
        "__gpu_kernel int k() { return 1; }",
        "must have void return type",
    ),
    (
        "a_kernel_that_calls_another",
        "extern \"C\" { __gpu_kernel void inner() {} __gpu_kernel void outer() { inner(); } }",
        "outer calls the kernel inner",
    ),
    (
        "a_kernel_with_variable_arguments",
        "__gpu_kernel void k(int, ...) {}",
        "fixed list of arguments",
    ),
    (
        "a_kernel_whose_frame_exceeds_the_stack",
        "__gpu_kernel void k(int i) { volatile char big[600000]; big[i] = 1; }",
        "exceeds limit (524288)",
    ),
    (
        "a_function_whose_frame_exceeds_the_stack",
        "static void f(int i) { volatile char big[600000]; big[i] = 1; }
         __gpu_kernel void k(int i) { f(i); __gpu_sync_threads(); }",
        "exceed a work-item's stack",
    ),
];

pub fn register(s: &mut Suite) {
    for &(name, target, arguments, message) in COMMANDS {
        s.standalone(format!("refuses_{name}"), move || {
            let folder = Folder::with("k.c", STORE);
            folder.write("notes.txt", "some notes");
            folder.write("k.cl", "kernel void k() {}");
            assert_refused(&folder, folder.command(target, arguments), message);
        });
    }
    for &(name, source, message) in SOURCES {
        s.standalone(format!("refuses_{name}"), move || {
            let folder = Folder::with("k.cpp", &format!("#include <gpuintrin.h>\n{source}"));
            assert_refused(&folder, folder.command("cpu", &["k.cpp"]), message);
        });
    }
    for target in TARGETS {
        s.standalone(
            format!("refuses_undefined_symbols_on_{target}"),
            move || {
                for (declaration, value) in [
                    ("int nowhere(int);", "nowhere(1)"),
                    ("extern int nowhere;", "nowhere"),
                ] {
                    let source = format!("{declaration}\n{}", STORE.replace('7', value));
                    let folder = Folder::with("k.c", &source);
                    assert_refused(&folder, folder.command(target, &["k.c", "-L."]), "nowhere");
                }
            },
        );
    }
    s.standalone("refuses_to_overwrite_a_source", || {
        let folder = Folder::with("image", STORE);
        let ended = folder.cc("cpu", &["-x", "c", "./image"]);
        assert!(ended.stderr.contains("would overwrite"), "{ended}");
        assert_eq!(std::fs::read_to_string(folder.image_path()).unwrap(), STORE);
    });
    s.standalone("needs_libclc_only_for_its_functions_on_a_gpu", || {
        let folder = Folder::new();
        let build = |target, value| {
            folder.write(
                "k.c",
                &format!("#include <math.h>\n{}", STORE.replace('7', value)),
            );
            let mut command = folder.command(target, &["k.c"]);
            command.env("OFFLOAD_LIBCLC", folder.path("nothing"));
            command
        };
        for gpu in &TARGETS[1..] {
            assert_refused(
                &folder,
                build(gpu, "expf(*out)"),
                "apt-get install libclc-22",
            );
        }
        process::run(&mut build("cpu", "expf(*out)")).succeeded();
        process::run(&mut build("gfx90a", "sqrtf(*out) + __builtin_sqrt(*out)")).succeeded();
    });
    s.standalone(
        "refuses_overloaded_kernels_beside_a_template_on_amd",
        || {
            let source = "#include <gpuintrin.h>
            template <class T> __gpu_kernel void generic(T) {}
            __gpu_kernel void k(int) {}
            __gpu_kernel void k(float) {}";
            let folder = Folder::with("k.cpp", source);
            let command = folder.command("gfx90a", &["k.cpp"]);
            assert_refused(&folder, command, "a kernel that is overloaded");
        },
    );
    s.standalone("says_how_to_get_the_cxx_headers", || {
        let folder = Folder::with("k.cpp", "#include <array>");
        let script = "#!/bin/sh\nclang-22 \"$@\" | sed 's|^InstalledDir: |&/nothing|'\n";
        let clang = folder.write("clang", script);
        std::fs::set_permissions(&clang, PermissionsExt::from_mode(0o755)).unwrap();
        let mut command = folder.command("sm_90", &["k.cpp"]);
        command.env("OFFLOAD_CLANG", clang);
        assert_refused(&folder, command, "apt-get install libc++-22-dev");
    });
    s.standalone("says_how_to_get_a_missing_or_old_clang", || {
        let folder = Folder::with("k.c", STORE);
        let with = |name, value| {
            let mut command = folder.command("cpu", &["k.c"]);
            command
                .env_remove("OFFLOAD_CLANG")
                .env(name, folder.path(value));
            command
        };
        assert_refused(&folder, with("PATH", ""), "apt-get install clang-22");
        assert_refused(
            &folder,
            with("OFFLOAD_CLANG", "absent"),
            "absent: No such file",
        );
        let old = folder.write("clang", "#!/bin/sh\necho Debian clang version 14.0.6\n");
        std::fs::set_permissions(old, PermissionsExt::from_mode(0o755)).unwrap();
        assert_refused(&folder, with("PATH", ""), "clang 14, which is too old");
    });
}

//! Code that once built for only some targets. Each source builds for all, and runs on the CPU.

use unittests::prelude::*;

use super::{Folder, TARGETS, stored};

/// A name, a file's extension, flags, what precedes the kernel, and statements that set `*out` to 7
/// from `one`, whose value the compiler does not know.
const SOURCES: &[(&str, &str, &[&str], &str, &str)] = &[
    (
        "local_memory_through_a_plain_pointer",
        "c",
        &["-O0"],
        "static void set(float *p) { p[3] = 7; }",
        "static __gpu_local float s[256]; set(s); __gpu_sync_threads(); *out = s[2 + one];",
    ),
    (
        "small_floats",
        "c",
        &[],
        "",
        "__bf16 b = 257.0 * one; _Float16 h = 2049.0 * one; *out = b / 64 + h / 512 - one;",
    ),
    (
        "wide_integers",
        "c",
        &[],
        "",
        "__int128 big = 0x1.cp102 * one; *out = (float)(big / one) / 0x1p100f;",
    ),
    (
        "math_builtins",
        "c",
        &["-ffast-math"],
        "",
        "*out = __builtin_powi(2, one) + __builtin_fmod(11, 7 * one) + __builtin_expf(one - 1);",
    ),
    (
        "math_by_pointer_and_by_type",
        "c",
        &[],
        "#include <tgmath.h>\ndouble (*functions[])(double) = {cos, sqrt};",
        "*out = functions[one](9) + fabs(CMPLXF(0, one)) + lround(cbrtl(27.0L * one));",
    ),
    (
        "a_sources_own_math_function",
        "c",
        &[],
        "#include <math.h>\nfloat expf(float x) { return x + 6; }",
        "*out = expf(one) + logf(one);",
    ),
    (
        "an_openmp_simd_loop",
        "c",
        &["-fopenmp-simd"],
        "",
        "\n#pragma omp simd\nfor (int i = 0; i < one; i++) out[i] = 7;",
    ),
    (
        "sorting_without_optimisation",
        "cpp",
        &["-O0", "-std=c++11"],
        "#include <algorithm>",
        "int v[] = {9, one, 7}; std::sort(v, v + 3); *out = v[1];",
    ),
    (
        "the_heap",
        "cpp",
        &["-O1"],
        "#include <memory>\n#include <vector>",
        "std::vector<int> v(one, 3); v.push_back(*std::make_unique<int>(4)); *out = v[0] + v.at(1);",
    ),
];

pub fn register(s: &mut Suite) {
    for &(name, extension, flags, start, body) in SOURCES {
        s.test(format!("everywhere::{name}"), move |d| {
            let linkage = if extension == "c" { "" } else { "extern \"C\"" };
            let source = format!(
                "#include <gpuintrin.h>\n{start}\n\
                 {linkage} __gpu_kernel void store(int *out) {{ int one = *out + 1; {body} }}"
            );
            let file = format!("k.{extension}");
            let arguments = [flags, &[&file, "-Wall", "-Werror"]].concat();
            let image = Folder::with(&file, &source).build(&TARGETS.join(","), &arguments);
            assert_eq!(stored(d, &image), 7);
        })
        .on(&[Rig::Cpu]);
    }
    s.standalone("on_amd_a_barrier_waits_for_earlier_stores", || {
        let source = "#include <gpuintrin.h>
            __gpu_kernel void k(int *out) {
              static __gpu_local int cells[256];
              cells[__gpu_thread_id(0)] = *out;
              __gpu_sync_threads();
              *out = cells[200];
            }";
        let folder = Folder::with("k.c", source);
        folder.build("gfx90a", &["k.c"]);
        let mut objdump = std::process::Command::new("llvm-objdump-22");
        let code = process::run(objdump.arg("-d").arg(folder.image_path())).succeeded();
        let (_, after_store) = code.stdout.split_once("ds_write").unwrap();
        let (between, _) = after_store.split_once("s_barrier").unwrap();
        assert!(between.contains("lgkmcnt(0)"), "{code}");
    });
}

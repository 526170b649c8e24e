//! CUDA and HIP sources. `corpus` and `cuda_intrinsics` test what their kernels compute.

use unittests::prelude::*;

use super::{Folder, TARGETS, assert_refused, stored};

/// A name, a source, the targets that refuse it, and what the message must hold.
const LACKING: &[(&str, &str, &[&str], &str)] = &[
    (
        "textures",
        "__global__ void k(float *p, cudaTextureObject_t t) { *p = tex2D<float>(t, 1, 2); }",
        &TARGETS,
        "textures are not supported",
    ),
    (
        "dynamic_parallelism",
        "__global__ void child() {} __global__ void k() { child<<<1, 1>>>(); }",
        &TARGETS,
        "dynamic parallelism is not supported",
    ),
    (
        "a_barrier_for_the_grid",
        "#include <cooperative_groups.h>\n__global__ void k() { cooperative_groups::this_grid(); }",
        &["sm_90"],
        "groups that span the grid are not supported",
    ),
    (
        "inline_ptx",
        r#"__global__ void k(int *p) { asm("mov.u32 %0, %%laneid;" : "=r"(*p)); }"#,
        &["cpu", "gfx90a"],
        "inline PTX",
    ),
    (
        "inline_ptx_on_floats",
        r#"__global__ void k(float *p) { asm("ex2.approx.f32 %0, %0;" : "+f"(*p)); }"#,
        &["cpu", "gfx90a"],
        "inline PTX",
    ),
];

/// It stores 7 only if the device's branch is taken.
const WITH_HOST_CODE: &str = r#"
#include "four.h"
#include <algorithm>
#include <cmath>
#include <unistd.h>
using namespace std;

__host__ __device__ int two() {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
  return 2;
#else
  return getpid();
#endif
}

extern "C" __global__ void store(int *out) {
  assert(*out == 0);
  printf("thread %u of %s\n", threadIdx.x, "CUDA");
  *out = four() + min(two(), 5) + std::exp(float(*out));
}

int main() { store<<<1, 1>>>(nullptr); }
"#;

pub fn register(s: &mut Suite) {
    for &(name, source, targets, message) in LACKING {
        s.standalone(format!("cuda::names_{name}"), move || {
            let folder = Folder::with("k.cu", source);
            for target in targets {
                assert_refused(&folder, folder.command(target, &["k.cu"]), message);
            }
        });
    }
    s.standalone("cuda::inline_ptx_builds_for_nvidia", || {
        let image = Folder::with("k.cu", LACKING[3].1).build("compute_80", &["k.cu"]);
        assert!(super::contains(&image, "%laneid"));
    });
    for (file, flag) in [("k.cu", "-std=c++11"), ("k.hip", "-O0")] {
        s.test(
            format!("cuda::{file}_drops_host_code_and_links_with_c"),
            move |d| {
                let folder = Folder::with(file, WITH_HOST_CODE);
                folder.write("four.h", "extern \"C\" __device__ int four();");
                folder.write("four.c", "int four(void) { return 4; }");
                let arguments = [
                    file,
                    "four.c",
                    flag,
                    "-Wall",
                    "-Werror",
                    "--depfile",
                    "rules",
                ];
                assert_eq!(stored(d, &folder.build(&TARGETS.join(","), &arguments)), 7);
                let rules = std::fs::read_to_string(folder.path("rules")).unwrap();
                assert!(rules.contains("four.h") && !rules.contains('/'), "{rules}");
            },
        )
        .on(&[Rig::Cpu])
        .check_output(|ended| assert!(ended.stdout.contains("thread 0 of CUDA\n"), "{ended}"));
    }
    s.standalone("cuda::the_language_can_be_stated", || {
        let folder = Folder::with("k.cuh", "__global__ void k() {}");
        assert_refused(&folder, folder.command("gfx90a", &["k.cuh"]), "pass -x");
        let build = || folder.build("gfx90a", &["-x", "cuda", "k.cuh"]);
        assert!(build() == build(), "two builds differ");
    });
}

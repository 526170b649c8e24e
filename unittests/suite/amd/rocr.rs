//! The library on AMD's real HSA runtime, on a machine with no AMD GPU.

use std::path::Path;

use unittests::prelude::*;

const STARTS: usize = 3;

pub fn register(s: &mut Suite) {
    s.group("amd::rocr");
    on_release(s, "6.0", "tools/rocr6.0/lib");
    on_release(s, "6.3", "tools/rocr/lib");
}

fn on_release(s: &mut Suite, release: &str, folder: &'static str) {
    s.standalone(
        format!("{release}_resolves_every_function_and_finds_no_gpu"),
        move || {
            paths::needed(paths::built(folder).join("libhsa-runtime64.so.1"));
            if Path::new("/dev/kfd").exists() {
                skip("needs a machine without AMD's kernel driver");
            }
            for _ in 0..STARTS {
                ok!(olInit());
                assert_eq!(all_devices(), [host()]);
                ok!(olShutDown());
            }
        },
    )
    .env("LD_LIBRARY_PATH", paths::built(folder).to_string_lossy())
    .env("OFFLOAD_BACKENDS", "amdgpu")
    .env("OFFLOAD_LOG", "info")
    .check_output(|ended| {
        // `hsa_init` is called only once every function has resolved.
        let reason = "/dev/kfd: hsa_init gave status 0x1008";
        assert_eq!(ended.stderr.matches(reason).count(), STARTS, "{ended}");
    });
}

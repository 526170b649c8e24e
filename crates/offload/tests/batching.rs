//! Whether launches reach CUDA's stand-in as graphs. Without the stand-in there is nothing to count.

mod common;

use std::ffi::c_char;
use std::process::Command;

use offload::{Backend, LaunchConfig, Options};

const TOLD_NOT_TO: &str = "TEST_WITHOUT_BATCHING";

fn graphs_launched() -> Option<u64> {
    // SAFETY: the runtime has loaded the library, and the stand-in's function has this type.
    unsafe {
        let driver = libloading::Library::new("libcuda.so.1").ok()?;
        let calls = driver.get::<extern "C" fn(*const c_char) -> u64>(b"stand_in_calls");
        Some(calls.ok()?(c"cuGraphLaunch".as_ptr()))
    }
}

/// This program imports `dlopen`, for which the C library would not batch.
#[test]
fn launches_are_batched_unless_the_options_say_no() {
    let batches = std::env::var_os(TOLD_NOT_TO).is_none();
    if batches {
        let mut again = Command::new(std::env::current_exe().unwrap());
        let ended = again.env(TOLD_NOT_TO, "1").output().unwrap();
        assert!(ended.status.success(), "{ended:?}");
    } else {
        Options::default().batching(false).start().unwrap();
    }
    common::each_device(|program, queue| {
        if queue.device().backend() != Backend::Cuda || graphs_launched().is_none() {
            return;
        }
        let scale = program.kernel("scale").unwrap();
        let numbers = queue.upload(&[1f32; 1 << 12]).unwrap();
        let (config, arguments) = (
            LaunchConfig::for_items(1 << 12),
            (&numbers, -1f32, 1u32 << 12),
        );
        for _ in 0..2001 {
            // SAFETY: the arguments are the kernel's, and the count is the buffer's.
            unsafe { queue.launch(&scale, config, arguments) }.unwrap();
        }
        assert_eq!(queue.download(&numbers).unwrap(), [-1.0; 1 << 12]);
        assert_eq!(graphs_launched() > Some(0), batches);
    });
}

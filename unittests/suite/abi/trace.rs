//! `OFFLOAD_TRACE`. Since a trace shows every code and every output, comparing it with LLVM's also
//! covers the order of validation and the `WithCodeLoc` twins.

use std::collections::BTreeSet;
use std::path::Path;

use unittests::prelude::*;

use super::{assert_same_lines, load_from};
use crate::support::comparable_trace;

pub fn register(s: &mut Suite) {
    s.group("trace");
    for (name, flags) in [("plain_calls", &[][..]), ("twins", &["-DTWINS"])] {
        s.test(format!("of_{name}_equals_that_of_llvm"), move |d| {
            let llvm = paths::needed(paths::llvm_library());
            // LLVM's library fails to unload PTX.
            paths::needed(paths::built("images/basic.sm_90.cubin"));
            let program = CProgram::build_with(include_str!("every_call.c"), flags);
            let trace = |library: &Path| {
                let mut command = program.command();
                load_from(&mut command, library);
                command.arg(d.image_path("basic")).env("OFFLOAD_TRACE", "1");
                process::run(&mut command).succeeded().stderr
            };
            let (ours, llvm) = (trace(&paths::our_library()), trace(&llvm));
            assert!(ours.contains("is not a value of") && !llvm.contains("is not a value of"));
            let calls = ours.split("---> ").skip(1);
            let names = calls.filter_map(|call| call.split(['(', '\n']).next());
            assert_eq!(BTreeSet::from_iter(names).len(), 35);
            let comparable = |trace| comparable_trace(trace, |_| None);
            assert_same_lines(&comparable(&ours), &comparable(&llvm));
        })
        .through(22)
        .on(&[Rig::Cuda])
        .once();
    }

    s.standalone("is_on_when_set_to_nothing", start_and_stop)
        .env("OFFLOAD_TRACE", "")
        .check_output(|ended| {
            assert_eq!(ended.stderr, "---> olInit()-> OL_SUCCESS\n---> olShutDown")
        });
    s.standalone("is_off_by_default", start_and_stop)
        .check_output(|ended| assert_eq!(ended.stderr, ""));

    s.standalone("reads_nothing_past_a_short_buffer", || {
        ok!(olInit());
        let (device, last) = (host().raw(), last_byte_before_a_hole());
        for property in [
            OL_DEVICE_INFO_NAME,
            OL_DEVICE_INFO_PLATFORM,
            OL_DEVICE_INFO_MAX_WORK_SIZE_PER_DIMENSION,
        ] {
            refused!(
                OL_ERRC_INVALID_SIZE,
                olGetDeviceInfo(device, property, 1, last)
            );
        }
        let hole = last.wrapping_byte_add(1);
        refused!(
            OL_ERRC_INVALID_SIZE,
            olGetDeviceInfo(device, OL_DEVICE_INFO_NAME, 0, hole)
        );
        refused!(
            OL_ERRC_NOT_FOUND,
            olGetMemInfo(hole, OL_MEM_INFO_BASE, 1, last)
        );
        refused!(
            OL_ERRC_INVALID_NULL_HANDLE,
            olWaitEvents(null_mut(), hole.cast(), 0)
        );
    })
    .env("OFFLOAD_TRACE", "1")
    .check_output(|ended| {
        assert!(
            ended.stderr.contains("fff (x))-> OL_ERRC_INVALID_SIZE"),
            "{ended}"
        )
    });

    s.standalone("survives_a_closed_stderr", || {
        // SAFETY: nothing else in this process needs its stderr.
        unsafe { libc::close(libc::STDERR_FILENO) };
        ok!(olInit());
        refused!(OL_ERRC_INVALID_NULL_POINTER, olMemFree(null_mut()));
    })
    .env("OFFLOAD_TRACE", "1")
    .env("OFFLOAD_LOG", "debug");
}

fn start_and_stop() {
    ok!(olInit());
    ok!(olShutDown());
}

/// An `x`, and after it a page that cannot be read.
fn last_byte_before_a_hole() -> *mut c_void {
    // SAFETY: the new mapping is two pages long, and belongs to this test.
    unsafe {
        let page = libc::sysconf(libc::_SC_PAGESIZE) as usize;
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        let pages = libc::mmap(null_mut(), 2 * page, libc::PROT_NONE, flags, -1, 0);
        assert_eq!(
            libc::mprotect(pages, page, libc::PROT_READ | libc::PROT_WRITE),
            0
        );
        let last = pages.byte_add(page - 1);
        last.cast::<u8>().write(b'x');
        last
    }
}

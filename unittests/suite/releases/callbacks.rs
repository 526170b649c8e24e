//! `olPlatformRegisterRPCCallback`, with callbacks in C++.

use std::process::Command;

use unittests::prelude::*;

use super::test;
use crate::cc::Folder;

/// Runs each scene of `callbacks.cpp` on the device, with each layout of the RPC client.
fn play(d: Device) {
    let (folder, library) = (Folder::new(), paths::our_library_for(23));
    let mut cxx = Command::new("c++");
    cxx.args([
        "-std=c++17",
        "-Wall",
        "-Wextra",
        "-Werror",
        "-pthread",
        "-I",
    ]);
    cxx.arg(paths::source("include/23"));
    cxx.arg(folder.write("main.cpp", include_str!("callbacks.cpp")));
    cxx.arg(&library).args(["-Xlinker", "-rpath", "-Xlinker"]);
    cxx.arg(library.with_file_name("")).arg("-o");
    process::run(cxx.arg(folder.path("main"))).succeeded();
    for image in ["rpc_custom", "rpc_custom_doorbell"] {
        for scene in ["talk", "tell", "decline", "fail"] {
            let mut program = Command::new(folder.path("main"));
            let ended = process::run(program.arg(d.image_path(image)).arg(scene));
            let log_is_right = match scene {
                "fail" => ended.stderr.contains("its callback returned 0x1000"),
                _ => ended.stderr.is_empty(),
            };
            assert!(
                ended.status.success() && log_is_right,
                "{scene} of {image}: {ended}"
            );
        }
    }
}

pub fn register(s: &mut Suite) {
    s.group("rpc::platform_callbacks");
    let mut add = |name, body| _ = test(s, name, body).through(23).once();
    add("exchange_several_packets_decline_and_fail", play);
    add("bad_arguments_are_refused", |d| {
        extern "C" fn decline(_: *mut c_void, _: u32) -> u32 {
            0x1001
        }
        let register =
            |platform, callback| call23!(olPlatformRegisterRPCCallback(platform, callback));
        register(null_mut(), Some(decline)).refused(OL_ERRC_INVALID_NULL_HANDLE);
        register(d.platform().raw(), None).refused(OL_ERRC_INVALID_NULL_POINTER);
        register(d.raw().cast(), Some(decline)).refused(OL_ERRC_INVALID_PLATFORM);
    });
}

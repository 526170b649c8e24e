//! What the dynamic linker sees.

use std::path::Path;
use std::process::Command;

use unittests::prelude::*;

use super::{assert_same_lines, stdout_of};

pub fn register(s: &mut Suite) {
    s.group("binary");
    s.standalone("exports_the_names_and_versions_of_llvm", || {
        let all = exports(&paths::our_library());
        let ours = Vec::from_iter(all.lines().filter(|line| !line.starts_with("olx"))).join("\n");
        assert_eq!(ours.lines().count(), 70, "{ours}");
        assert_same_lines(&ours, &exports(&paths::needed(paths::llvm_library())));
    });
    s.standalone("exports_six_more_functions_for_23", || {
        let [older, newer] = [22, 23].map(|release| exports(&paths::our_library_for(release)));
        let added = [
            "GetEventElapsedTime",
            "GetKernelMaxCooperativeGroupCount",
            "MemAllocAligned",
            "MemPrefetch",
            "PlatformRegisterRPCCallback",
            "QueryQueue",
        ];
        let added =
            added.map(|name| ["", "WithCodeLoc"].map(|end| format!("ol{name}{end}@@VERS1.0")));
        let mut expected = Vec::from_iter(older.lines());
        expected.extend(added.as_flattened().iter().map(String::as_str));
        expected.sort();
        assert_eq!(Vec::from_iter(newer.lines()), expected);
        assert_eq!(newer.matches("@@VERS1.0").count(), 82);
    });
    s.standalone("exports_the_extensions_under_their_own_version", || {
        let all = exports(&paths::our_library());
        let extensions = Vec::from_iter(all.lines().filter(|line| line.starts_with("olx")));
        let released = [
            "CheckBackend",
            "CheckBinary",
            "CreateEvent",
            "EmptyMemCache",
            "GetCudaContext",
            "GetCudaStream",
            "GetDeviceProperty",
            "GetDevicePropertySize",
            "GetEventElapsedTime",
            "GetHsaAgent",
            "GetKernelMaxCooperativeGroupCount",
            "GetKernelParameter",
            "GetKernelParameterCount",
            "LaunchKernel",
            "MemAllocAligned",
            "MemPrefetch",
            "Memcpy2D",
            "Memcpy3D",
            "RegisterRpcHandler",
            "UnregisterRpcHandler",
        ];
        assert_eq!(
            extensions,
            released.map(|name| format!("olx{name}@@OLX1.0"))
        );
    });
    for release in [22, 23] {
        s.group(format!("binary::{release}"));
        each_library(s, release);
    }
}

fn each_library(s: &mut Suite, release: u32) {
    s.standalone("has_the_soname_of_llvm_and_stays_loaded", move || {
        assert_eq!(
            dynamic_entries(release, "SONAME"),
            [format!("libLLVMOffload.so.{release}.1")]
        );
        assert!(read_elf(release, "--dynamic").contains("NODELETE"));
    });
    s.standalone("needs_only_the_c_runtime", move || {
        let runtime = [
            "libc.so",
            "libm.so",
            "libdl.so",
            "libpthread.so",
            "libgcc_s.so",
            "ld-linux",
        ];
        let mut needed = dynamic_entries(release, "NEEDED");
        assert!(needed.contains(&"libc.so.6".into()), "{needed:?}");
        needed.retain(|name| !runtime.iter().any(|part| name.starts_with(part)));
        assert_eq!(needed, [""; 0]);
    });
    s.standalone("is_under_3_mib_when_stripped", move || {
        if read_elf(release, "--sections").contains(".debug_line") {
            skip("applies to a release build, and this one has debug information");
        }
        let stripped = tempfile::NamedTempFile::new().unwrap();
        stdout_of(
            Command::new("strip")
                .arg(paths::our_library_for(release))
                .arg("-o")
                .arg(stripped.path()),
        );
        let size = std::fs::metadata(stripped.path()).unwrap().len();
        assert!((1..3 << 20).contains(&size), "{size} bytes");
    });
}

/// A line of `NAME@@VERSION` for each symbol that the library defines, versions themselves aside.
fn exports(library: &Path) -> String {
    let symbols = stdout_of(
        Command::new("nm")
            .args(["-D", "--defined-only"])
            .arg(library),
    );
    let names = symbols.lines().filter(|line| !line.contains(" A "));
    let mut names: Vec<_> = names.filter_map(|line| line.rsplit(' ').next()).collect();
    names.sort();
    names.join("\n")
}

fn read_elf(release: u32, part: &str) -> String {
    stdout_of(
        Command::new("readelf")
            .args(["--wide", part])
            .arg(paths::our_library_for(release)),
    )
}

fn dynamic_entries(release: u32, tag: &str) -> Vec<String> {
    let section = read_elf(release, "--dynamic");
    let entries = section
        .lines()
        .filter(|line| line.contains(&format!("({tag})")));
    entries
        .filter_map(|line| Some(line.split(['[', ']']).nth(1)?.into()))
        .collect()
}

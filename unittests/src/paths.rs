//! Where the things under test are.

use std::path::{Path, PathBuf};

use crate::skip;

pub const SOURCE_TREE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

fn setting(name: &str, default: impl FnOnce() -> PathBuf) -> PathBuf {
    std::env::var_os(name)
        .filter(|value| !value.is_empty())
        .map_or_else(default, PathBuf::from)
}

/// A build product, such as `images`, `bin/offload` or `stand-ins/cuda`.
pub fn built(path: impl AsRef<Path>) -> PathBuf {
    setting("SUITE_ROOT", || Path::new(SOURCE_TREE).join("target")).join(path)
}

pub fn our_library() -> PathBuf {
    setting("SUITE_LIBRARY", || built("lib/libLLVMOffload.so.22.1"))
}

pub fn our_library_for(release: u32) -> PathBuf {
    match release {
        22 => our_library(),
        _ => built(format!("lib/libLLVMOffload.so.{release}.1")),
    }
}

pub fn llvm_library() -> PathBuf {
    setting("SUITE_LLVM_LIBRARY", || {
        "/usr/lib/llvm-22/lib/libLLVMOffload.so.22.1".into()
    })
}

/// The library that this test calls: the rig's, or ours in a standalone test. For 23 it is the
/// adapter in front of ours.
pub fn library() -> PathBuf {
    crate::runner::current_setup().map_or_else(our_library, |setup| setup.library())
}

/// A file of the source tree. Skips the test where the suite was carried away from that.
pub fn source(path: impl AsRef<Path>) -> PathBuf {
    needed(Path::new(SOURCE_TREE).join(path))
}

/// Skips the test unless the file exists.
pub fn needed(path: impl Into<PathBuf>) -> PathBuf {
    let path = path.into();
    if !path.exists() {
        skip(format!("needs {}", path.display()));
    }
    path
}

/// What a C program links with, for [`library`]. An adapter defines only the calls that differ.
pub fn to_link() -> Vec<PathBuf> {
    match crate::release() {
        22 => vec![library()],
        release => vec![library(), our_library_for(release)],
    }
}

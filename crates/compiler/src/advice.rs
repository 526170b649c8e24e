//! Notes for failures whose cause clang's own message does not name.

use crate::build_dir::BuildDir;
use crate::{Error, Target};

pub fn add(dir: &BuildDir, mut error: Error) -> Error {
    let Error::ToolFailed { messages, .. } = &mut error else {
        return error;
    };
    let says = |parts: &[&str]| parts.iter().any(|part| messages.contains(part));
    let is_amd = matches!(dir.options.target, Target::Amd(_));
    let note = if says(&["inline asm", "' in asm", "for constraint"]) && is_amd {
        "inline PTX builds only for NVIDIA's GPUs"
    } else if says(&["kernel launch from", "device-side kernel call"]) {
        "dynamic parallelism is not supported: only the host can launch a kernel"
    } else if says(&["template struct __offload_entry<"]) {
        "for AMD, a source with kernel templates cannot also have a kernel that is overloaded, or \
         `extern \"C\"` in a namespace: move that to another source"
    } else if lacks_cxx_header(messages) && dir.toolchain.libcxx().is_none() {
        "C++ sources take their standard headers from libc++, which is not installed beside clang \
         (on Debian: apt-get install libc++-22-dev)"
    } else {
        return error;
    };
    *messages = format!("{}\nnote: {note}", messages.trim_end());
    error
}

/// The standard headers are those whose names have no extension.
fn lacks_cxx_header(messages: &str) -> bool {
    let before = messages.split_once("' file not found");
    let name = before.and_then(|(before, _)| before.rsplit('\'').next());
    name.is_some_and(|name| !name.contains('.'))
}

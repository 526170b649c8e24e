//! `libLLVMOffload.so`: the exported functions of one release of LLVM, and the extensions. Each
//! folder beside this file builds it for one release, with a whole copy of the runtime.

#![allow(nonstandard_style, reason = "cbindgen must see the C names")]
#![allow(clippy::missing_safety_doc, reason = "the header is their contract")]
#![allow(
    unsafe_op_in_unsafe_fn,
    reason = "each passes its caller's promises on to `enter`"
)]

#[cfg(panic = "abort")]
compile_error!("build with panic = \"unwind\": a panic must not abort the program");

use offload_core::entry::{calls, enter};
use offload_core::types::*;

include!(env!("OL_EXPORTS"));

mod extensions {
    use super::*;

    include!(env!("OLX_EXPORTS"));
}

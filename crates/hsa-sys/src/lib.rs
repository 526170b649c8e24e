//! Bindings for ROCr 6, AMD's HSA runtime. [`Hsa`] opens the library and holds its functions, so
//! nothing is linked. Enums are integers, since a newer runtime may return values that these
//! headers lack.
//!
//! `bindings.rs` is bindgen's output. To write it again, with libclang installed:
//!
//! ```text
//! cargo run -p hsa-sys --features regenerate -- /opt/rocm/include
//! ```

#[allow(
    non_camel_case_types,
    non_snake_case,
    non_upper_case_globals,
    clippy::missing_safety_doc,
    clippy::too_many_arguments,
    clippy::type_complexity,
    clippy::undocumented_unsafe_blocks,
    reason = "generated from C"
)]
mod bindings;

pub use bindings::*;

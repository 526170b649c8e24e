//! Local memory is thread-local storage, since a group stays on one thread.

use std::fmt::Write;

use offload_images::cpu::DYNAMIC_LOCAL;

use crate::ir::{self, Module, Piece};

/// The function behind `__gpu_is_ptr_local`.
pub const TEST: &str = "__offload_is_local";

/// Every `extern` array names the one buffer of dynamic local memory.
const BUFFER: &str = "__offload_dynamic_local";

pub fn make_thread_local(variable: Piece) -> String {
    let name = variable.name;
    if variable.is_undefined() {
        return format!("@{name} = internal thread_local alias i8, ptr addrspace(3) @{BUFFER}\n");
    }
    let start = variable.text.find(" addrspace(3) ").unwrap_or_default();
    let rest = &variable.text[start..];
    format!("@{name} = internal thread_local{rest}")
}

/// The buffer and the test. The optimiser drops what is not used.
pub fn support(module: &Module) -> String {
    let buffer_type = format!("[{DYNAMIC_LOCAL} x i8]");
    let variables = module.pieces.iter().filter(|piece| piece.is_local_memory());
    let variables = variables.filter_map(|piece| match piece.is_undefined() {
        true => Some((BUFFER, &*buffer_type)),
        false => Some((piece.name, piece.variable_type()?)),
    });
    let mut text = format!(
        "@{BUFFER} = internal thread_local addrspace(3) global {buffer_type} undef, align 256\n\
         define internal i32 @{TEST}(ptr %pointer) {{\n\
         %address = ptrtoint ptr %pointer to i64\n"
    );
    for (n, (name, ty)) in variables.enumerate() {
        let size = ir::size_of(ty, "i64");
        _ = writeln!(
            text,
            "%start{n} = ptrtoint ptr addrspace(3) @{name} to i64\n\
             %offset{n} = sub i64 %address, %start{n}\n\
             %inside{n} = icmp ult i64 %offset{n}, {size}\n\
             br i1 %inside{n}, label %found, label %next{n}\n\
             next{n}:"
        );
    }
    text + "ret i32 0\nfound:\nret i32 1\n}\n"
}

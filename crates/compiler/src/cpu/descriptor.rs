//! Writes the image's descriptor as IR, so that LLVM and the linker fill in sizes and addresses.

use std::fmt::{Display, Write};

use offload_images::cpu::{NOTE_KIND, NOTE_OWNER, VERSION};

use super::{Kernel, total_size};
use crate::ir::{Module, Piece};

const NOTE: &str = "@__offload_note";
/// Three words, and the owner's name with its NUL.
const HEADER_SIZE: usize = 12 + (NOTE_OWNER.len() + 1).next_multiple_of(4);

pub fn write(module: &Module, kernels: &[Kernel]) -> String {
    let (mut text, mut words) = (String::new(), Words::default());
    words.push(VERSION);
    // The checksum comes after linking.
    words.push(0);

    words.push(kernels.len());
    for (number, kernel) in kernels.iter().enumerate() {
        words.name(&kernel.original.plain_name());
        words.push(kernel.reach.uses.0);
        words.push(total_size(&kernel.reach.locals));
        for (entry, exists) in [("item", true), ("groups", kernel.groups_entry().is_some())] {
            if exists {
                _ = writeln!(text, "declare hidden void @__offload_{entry}_{number}()");
                words.distance_to(&format!("ptr @__offload_{entry}_{number}"));
            } else {
                words.push(0);
            }
        }
        words.push(kernel.unpacked.parameters.len());
        for parameter in &kernel.unpacked.parameters {
            words.push(parameter.offset);
            words.push(parameter.size);
        }
    }

    let variables: Vec<_> = module.pieces.iter().filter(|p| host_sees(p)).collect();
    words.push(variables.len());
    for &variable in variables {
        let mut spaces = (1..=5).map(|space| format!("addrspace({space})"));
        let space = spaces.find(|space| variable.has(space)).unwrap_or_default();
        words.name(&variable.plain_name());
        words.push(total_size(&[variable]));
        words.distance_to(&format!("ptr {space} @{}", variable.name));
    }

    let mut note = Words::default();
    note.push(NOTE_OWNER.len() + 1);
    note.push(4 * words.0.len());
    note.push(NOTE_KIND);
    note.bytes(format!("{NOTE_OWNER}\0").as_bytes());
    note.0.append(&mut words.0);
    let (count, list) = (note.0.len(), note.0.join(", "));
    text + &format!(
        "{NOTE} = hidden constant [{count} x i32] [{list}], section \".note.offload\", align 4, \
         no_sanitize_address\n"
    )
}

pub fn host_sees(piece: &Piece) -> bool {
    let is_variable = piece.variable_type().is_some() && piece.is_exported();
    let per_thread = piece.is_local_memory() || piece.has("thread_local");
    is_variable && !per_thread && !piece.has("hidden") && !piece.has("available_externally")
}

#[derive(Default)]
struct Words(Vec<String>);

impl Words {
    fn push(&mut self, constant: impl Display) {
        self.0.push(format!("i32 {constant}"));
    }

    fn name(&mut self, name: &[u8]) {
        self.push(name.len());
        self.bytes(name);
    }

    fn bytes(&mut self, bytes: &[u8]) {
        for chunk in bytes.chunks(4) {
            let word = std::array::from_fn(|i| chunk.get(i).copied().unwrap_or(0));
            self.push(i32::from_le_bytes(word));
        }
    }

    fn distance_to(&mut self, pointer: &str) {
        let start = format!("ptr getelementptr (i8, ptr {NOTE}, i64 {HEADER_SIZE})");
        let [to, from] = [pointer, &start].map(|end| format!("i64 ptrtoint ({end} to i64)"));
        self.push(format_args!("trunc (i64 sub ({to}, {from}) to i32)"));
    }
}

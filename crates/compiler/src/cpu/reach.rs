//! What a kernel can reach through calls, tables and function pointers.

use std::collections::HashSet;

use offload_images::cpu::Uses;

use super::is_kernel;
use crate::ir::{self, Kind, Module, Piece};
use crate::{Error, Result};

#[derive(Default)]
pub struct Reach<'a> {
    pub uses: Uses,
    /// The static local memory.
    pub locals: Vec<Piece<'a>>,
}

impl<'a> Reach<'a> {
    pub fn of(kernel: Piece<'a>, module: &Module<'a>) -> Result<Self> {
        let mut reach = Self::default();
        let (mut seen, mut pending) = (HashSet::from([kernel.name]), vec![kernel]);
        let mut follows_pointers = false;
        while let Some(piece) = pending.pop() {
            reach.note(piece);
            let mut next = Vec::new();
            for (name, called) in ir::references(piece.text).skip(1) {
                let target = module.get(name);
                if called && target.as_ref().is_some_and(is_kernel) {
                    return Err(Error::Unsupported(format!(
                        "{} calls the kernel {name}, which only the host can launch",
                        piece.name
                    )));
                }
                next.extend(target);
            }
            if !follows_pointers && calls_through_pointer(piece) {
                follows_pointers = true;
                next.extend(functions_with_address_taken(module));
            }
            pending.extend(
                next.into_iter()
                    .filter(|p| !is_kernel(p) && seen.insert(p.name)),
            );
        }
        Ok(reach)
    }

    fn note(&mut self, piece: Piece<'a>) {
        self.uses.0 |= match piece.name {
            "__offload_barrier" => Uses::BARRIER.0,
            "__offload_lanes" => Uses::LANES.0,
            "__offload_suspend" => Uses::SUSPEND.0,
            "__offload_exit" => Uses::EXIT.0,
            _ => 0,
        };
        if piece.is_local_memory() && !piece.is_undefined() {
            self.locals.push(piece);
        }
    }
}

fn calls_through_pointer(piece: Piece) -> bool {
    let is_call = |line: &&str| line.contains(" call ") || line.contains(" invoke ");
    let names_value = |word: &str| word.starts_with('%') && word.contains('(');
    let mut calls = piece.text.lines().filter(is_call);
    calls.any(|line| ir::words(line).any(names_value))
}

/// Any of these may be behind a pointer, since another kernel may have stored it.
fn functions_with_address_taken<'a>(module: &Module<'a>) -> impl Iterator<Item = Piece<'a>> {
    let symbols = module.pieces.iter().filter(|p| p.kind != Kind::Other);
    symbols
        .flat_map(|piece| ir::references(piece.text).skip(1))
        .filter_map(|(name, called)| module.get(name).filter(|_| !called))
        .filter(|piece| piece.kind != Kind::Global || piece.variable_type().is_none())
}

//! Symbols.

use std::ffi::CStr;

use super::query::{Query, SymbolInfoSlot};
use crate::error::{Result, error};
use crate::runtime::{Handle, Program, RUNTIME, Symbol};
use crate::types::{SymbolInfo, SymbolKind};

pub fn get(program: Handle<Program>, name: &CStr, kind: SymbolKind) -> Result<Handle<Symbol>> {
    let program = RUNTIME.programs.get(program)?;
    let not_text = |_| error!(NotFound, "no symbol is named {name:?}, which is not UTF-8");
    RUNTIME
        .programs
        .look_up(&program, kind, name.to_str().map_err(not_text)?)
}

pub fn info(symbol: Handle<Symbol>, query: Query<SymbolInfo>) -> Result<()> {
    let symbol = RUNTIME.programs.symbol(symbol)?;
    match query.slot()? {
        SymbolInfoSlot::Kind(slot) => slot.put(symbol.kind()),
        SymbolInfoSlot::GlobalVariableAddress(slot) => slot.put(symbol.global()?.as_ptr()),
        SymbolInfoSlot::GlobalVariableSize(slot) => slot.put(symbol.global()?.len()),
    }
}

//! The header for 23, held against the values, layouts and prototypes in LLVM's sources.

use std::process::Command;

use unittests::prelude::*;

use crate::cc::Folder;

pub fn register(s: &mut Suite) {
    s.group("header");
    s.standalone("for_23_has_what_llvms_sources_say", || {
        let folder = Folder::new();
        let mut cc = Command::new("cc");
        cc.args([
            "-std=c11",
            "-Wall",
            "-Wextra",
            "-Werror",
            "-pedantic-errors",
            "-fsyntax-only",
        ]);
        cc.arg("-I").arg(paths::source("include/23"));
        process::run(cc.arg(folder.write("facts.c", include_str!("facts_23.c")))).succeeded();
    });
}

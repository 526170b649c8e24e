//! Small C programs, built against our header and the test's library.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use crate::paths;
use crate::process::{self, Ended};

pub struct CProgram {
    folder: TempDir,
}

impl CProgram {
    /// Compiles and links C11 source text. Skips the test on a machine with no compiler.
    #[track_caller]
    pub fn build(source: &str) -> Self {
        Self::build_with(source, [""; 0])
    }

    #[track_caller]
    pub fn build_with(source: &str, flags: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        let program = Self {
            folder: TempDir::new().expect("a temporary folder"),
        };
        let file = program.path().with_extension("c");
        std::fs::write(&file, source).expect("writing the source");
        let library = paths::library();
        let mut cc = Command::new("cc");
        cc.args(["-std=c11", "-Wall", "-Wextra", "-Werror", "-pthread"]);
        cc.arg("-I").arg(paths::source("include"));
        cc.arg(file).arg("-o").arg(program.path());
        cc.args(paths::to_link());
        // A RUNPATH, which `LD_LIBRARY_PATH` overrides.
        cc.args(["-Wl,--enable-new-dtags", "-Xlinker", "-rpath", "-Xlinker"]);
        cc.arg(library.with_file_name("")).args(flags);
        process::run(&mut cc).succeeded();
        program
    }

    pub fn path(&self) -> PathBuf {
        self.folder.path().join("program")
    }

    /// For [`process::run`]. The program inherits the test's rig.
    pub fn command(&self) -> Command {
        Command::new(self.path())
    }

    #[track_caller]
    pub fn run(&self) -> Ended {
        process::run(&mut self.command())
    }
}

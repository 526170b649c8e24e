//! `make install` and `make uninstall`.

use std::fs;
use std::path::Path;
use std::process::Command;

use unittests::prelude::*;

use super::{files_in, install, stdout_of};
use crate::cc::Folder;

fn uninstall(prefix: &Path) -> Ended {
    let mut make = Command::new("make");
    make.current_dir(paths::source("")).env_remove("MAKEFLAGS");
    let prefix = format!("PREFIX={}", prefix.display());
    process::run(make.args(["uninstall", "DESTDIR=", &prefix]))
}

fn installed(folder: &Folder) -> std::path::PathBuf {
    let prefix = folder.path("Tom & Jerry's prefix");
    install("".as_ref(), &prefix);
    prefix
}

pub fn register(s: &mut Suite) {
    s.standalone("uninstall_removes_our_files_and_no_others", || {
        let folder = Folder::new();
        let prefix = installed(&folder);
        fs::write(prefix.join("include/offload/theirs.h"), "").unwrap();
        installed(&folder);
        uninstall(&prefix).succeeded();
        assert_eq!(files_in(&prefix), ["include/offload/theirs.h"]);
        assert!(!prefix.join("lib/offload-23").exists());

        let again = uninstall(&prefix);
        assert!(!again.status.success(), "{again}");
        assert!(again.stderr.contains("Nothing is installed"), "{again}");
    });
    s.standalone("man_pages_and_completions_know_the_options", || {
        let folder = Folder::new();
        let share = installed(&folder).join("share");
        for (file, text) in [
            ("man/man1/offload.1", r"offload\-inspect(1)"),
            ("man/man1/offload-cc.1", r"\-\-target"),
            ("man/man1/offload-run.1", r"\-\-cpu"),
            ("fish/vendor_completions.d/offload.fish", "-l json"),
            ("zsh/site-functions/_offload", "--rpc-doorbell"),
        ] {
            let contents = fs::read_to_string(share.join(file)).unwrap();
            assert!(contents.contains(text), "{file}: {contents}");
        }

        let complete = r#". "$0"; COMP_WORDS=(offload cc --ta) COMP_CWORD=2
            _offload offload --ta cc; echo "${COMPREPLY[@]}""#;
        let mut bash = Command::new("bash");
        bash.args(["-c", complete]);
        bash.arg(share.join("bash-completion/completions/offload"));
        assert_eq!(stdout_of(&mut bash), "--target\n");
    });
}

//! The commands and examples in the README and in `docs/`. `unittests/README.md` gives the rules.

use std::fs;
use std::path::Path;
use std::process::Command;

use unittests::prelude::*;

use crate::cc::Folder;
use crate::install::{install, stdout_of, user_of};

struct Block<'a> {
    language: &'a str,
    /// What follows the language: a file's name, `norun` or `output`.
    label: &'a str,
    text: String,
}

pub fn register(s: &mut Suite) {
    s.group("docs");
    let pages = fs::read_dir(Path::new(paths::SOURCE_TREE).join("docs"));
    let pages = pages
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().file_name());
    let mut pages = Vec::from_iter(pages.map(|name| Path::new("docs").join(name)));
    pages.retain(|page| page.extension().is_some_and(|end| end == "md"));
    pages.sort();
    for page in pages.into_iter().chain(["README.md".into()]) {
        s.standalone(page.display().to_string(), move || {
            let path = paths::source(&page);
            let text = fs::read_to_string(&path).unwrap();
            check_links(&path, &text);
            follow(&text).succeeded();
        });
    }
    for (fault, page) in [
        ("command", "```sh\ntrue\nfalse\ntrue\n```"),
        ("pipeline", "```sh\nfalse | cat\n```"),
        ("kernel", "```c\n__gpu_kernel void k(nonsense) {}\n```"),
        ("host_code", "```c\nvoid f(void) { olInit(1); }\n```"),
        ("output", "```sh\necho 1\n```\n```text output\n2\n```"),
    ] {
        s.standalone(format!("a_wrong_{fault}_is_noticed"), move || {
            let ended = follow(page);
            assert!(!ended.status.success(), "{ended}");
        });
    }
    s.standalone("the_settings_page_has_what_the_code_reads", || {
        let page = settings_in(&["docs/settings.md"], r"(?<=^\| `)");
        let code = [
            "src",
            "crates/cli/src",
            "crates/compiler/src",
            "crates/cpu-exec/src",
            "crates/offload-build/src",
        ];
        assert_eq!(page, settings_in(&code, "(?<=\")"));
    });
}

/// The names of settings in some files, of those that come straight after `before`.
fn settings_in(files: &[&str], before: &str) -> Vec<String> {
    let mut grep = Command::new("grep");
    grep.arg("-rohP");
    grep.arg(format!(
        "{before}(OFFLOAD|LIBOMPTARGET)_[A-Z0-9_]+(?=[\"`])"
    ));
    let found = stdout_of(grep.args(files.iter().map(paths::source)));
    let mut names = Vec::from_iter(found.lines().map(String::from));
    names.sort();
    names.dedup();
    names
}

fn check_links(page: &Path, text: &str) {
    for rest in text.split("](").skip(1) {
        let link = rest.split([')', '#']).next().unwrap();
        let file = page.with_file_name(link);
        assert!(link.contains("://") || file.exists(), "no file {link}");
    }
}

fn blocks(page: &str) -> Vec<Block<'_>> {
    let (mut lines, mut blocks) = (page.lines(), Vec::new());
    while let Some(line) = lines.next() {
        if let Some(info) = line.trim_start().strip_prefix("```") {
            let (language, label) = info.split_once(' ').unwrap_or((info, ""));
            let inside = lines.by_ref().take_while(|line| line.trim() != "```");
            blocks.push(Block {
                language,
                label: label.trim(),
                text: inside.flat_map(|line| [line, "\n"]).collect(),
            });
        }
    }
    blocks
}

/// Does what a page says, in one shell, as a reader who has just installed.
fn follow(page: &str) -> Ended {
    let (folder, prefix) = (Folder::new(), tempfile::tempdir().unwrap());
    install("".as_ref(), prefix.path());
    let mut script = String::from("cp -r \"$1\" .\n");
    for (number, block) in blocks(page).iter().enumerate() {
        folder.write(&format!(".{number}"), &block.text);
        script += &steps(block, &format!("\"$0/.{number}\""));
    }
    let mut bash = user_of(prefix.path(), "bash");
    for (name, _) in std::env::vars_os() {
        if name.as_encoded_bytes().starts_with(b"OFFLOAD_") {
            bash.env_remove(name);
        }
    }
    let show = "trap 'status=$?; cat \"$0/.printed\"; exit $status' EXIT\n";
    bash.args(["-e", "-o", "pipefail", "-c", &format!("{show}{script}")]);
    bash.args([folder.path(""), paths::source("examples")]);
    folder.write(".printed", "");
    process::run(bash.current_dir(folder.path("")))
}

/// Shell commands for a block whose text is in `file`.
fn steps(block: &Block<'_>, file: &str) -> String {
    let Block {
        language, label, ..
    } = *block;
    let save = match label {
        "norun" => return String::new(),
        "" | "output" => String::new(),
        name => format!("install -D -m 644 {file} '{name}'\n"),
    };
    let check = match language {
        "sh" => format!("source {file} >>\"$0/.printed\" 2>&1"),
        "text" if label == "output" => format!(
            "while read -r line; do grep -qF -- \"$line\" \"$0/.printed\" || \
             {{ echo \"not printed: $line\"; exit 1; }}; done <{file}"
        ),
        "c" | "cpp" => {
            let compile = if block.text.contains("__gpu_kernel") {
                "offload cc --target cpu -o \"$0/.image\""
            } else {
                "cc -fsyntax-only $(pkg-config --cflags liboffload) -include OffloadAPI.h"
            };
            let language = language.replace("pp", "++");
            format!("{compile} -Wall -Werror -I. -x {language} {file}")
        }
        _ => String::new(),
    };
    format!("{save}{check}\n")
}

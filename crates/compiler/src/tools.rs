//! Finding the programs that do the work.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{Error, Result, process};

/// Older ones have no `<gpuintrin.h>` that the CPU device can extend.
const OLDEST_CLANG: u32 = 22;
const CLANG_SETTING: &str = "OFFLOAD_CLANG";

pub fn on_path(name: &str) -> Option<PathBuf> {
    let folders = env::var_os("PATH")?;
    let mut candidates = env::split_paths(&folders).map(|folder| folder.join(name));
    candidates.find(|path| path.is_file())
}

pub fn clang() -> Result<PathBuf> {
    let setting = env::var_os(CLANG_SETTING).unwrap_or_default();
    let setting = setting.to_str().map_or(&*setting, |text| {
        let blank = |c: char| c.is_whitespace() || c == '\u{feff}';
        text.trim_matches(blank).as_ref()
    });
    let found = if setting.is_empty() {
        let path = on_path(&format!("clang-{OLDEST_CLANG}")).or_else(|| on_path("clang"));
        path.ok_or(format!("neither clang-{OLDEST_CLANG} nor clang is on PATH"))
    } else {
        Ok(setting.into())
    };
    let checked = found.and_then(|path| check_version(&path).map(|()| path));
    checked.map_err(|cause| {
        Error::MissingTool(format!(
            "{cause}. Install clang {OLDEST_CLANG} or later (on Debian: apt-get install \
             clang-{OLDEST_CLANG}), or set {CLANG_SETTING} to its path"
        ))
    })
}

fn check_version(clang: &Path) -> std::result::Result<(), String> {
    let name = clang.display();
    let ran = process::run(Command::new(clang).arg("--version"));
    let ran = ran.map_err(|cause| format!("cannot run {name}: {cause}"))?;
    let text = ran.messages;
    let version = text.split_once("clang version ").map(|(_, rest)| rest);
    match version.and_then(|rest| rest.split('.').next()?.parse::<u32>().ok()) {
        Some(OLDEST_CLANG..) => Ok(()),
        Some(major) => Err(format!("{name} is clang {major}, which is too old")),
        None => Err(format!("{name} is not clang")),
    }
}

//! Finding the programs that do the work, and the libraries that come with them.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{Error, Result, process};

/// Older ones have no `<gpuintrin.h>` that the CPU device can extend.
const OLDEST_CLANG: u32 = 22;
const CLANG_SETTING: &str = "OFFLOAD_CLANG";
const LIBCLC_SETTING: &str = "OFFLOAD_LIBCLC";

pub fn on_path(name: &str) -> Option<PathBuf> {
    let folders = env::var_os("PATH")?;
    let mut candidates = env::split_paths(&folders).map(|folder| folder.join(name));
    candidates.find(|path| path.is_file())
}

/// Clang, and the folder that it is installed under.
pub struct Toolchain {
    pub clang: PathBuf,
    prefix: PathBuf,
}

impl Toolchain {
    /// The folder of libc++'s headers.
    pub fn libcxx(&self) -> Option<PathBuf> {
        Some(self.prefix.join("include/c++/v1")).filter(|folder| folder.join("version").exists())
    }

    /// One of libclc's bitcode files.
    pub fn libclc(&self, file: &str) -> Result<PathBuf> {
        let folders = setting(LIBCLC_SETTING).map(|folder| vec![folder]);
        let folders = folders.unwrap_or_else(|| {
            let under = |it: &Path| ["lib/clc", "lib64/clc", "share/clc"].map(|end| it.join(end));
            [under(&self.prefix), under("/usr".as_ref())].concat()
        });
        let mut files = folders.iter().map(|folder| folder.join(file));
        files.find(|path| path.is_file()).ok_or_else(|| {
            let folders = Vec::from_iter(folders.iter().map(|it| it.display().to_string()));
            Error::MissingTool(format!(
                "math on a GPU needs libclc, and there is no {file} in {}. Install it (on Debian: \
                 apt-get install libclc-{OLDEST_CLANG}), or set {LIBCLC_SETTING} to its folder",
                folders.join(", ")
            ))
        })
    }
}

/// The path in a variable of the environment, unless that is blank.
pub fn setting(name: &str) -> Option<PathBuf> {
    let value = env::var_os(name)?;
    let value = value.to_str().map_or(&*value, |text| {
        let blank = |c: char| c.is_whitespace() || c == '\u{feff}';
        text.trim_matches(blank).as_ref()
    });
    (!value.is_empty()).then(|| value.into())
}

pub fn toolchain() -> Result<Toolchain> {
    let found = setting(CLANG_SETTING)
        .or_else(|| on_path(&format!("clang-{OLDEST_CLANG}")))
        .or_else(|| on_path("clang"))
        .ok_or(format!("neither clang-{OLDEST_CLANG} nor clang is on PATH"));
    let checked = found.and_then(examine);
    checked.map_err(|cause| {
        Error::MissingTool(format!(
            "{cause}. Install clang {OLDEST_CLANG} or later (on Debian: apt-get install \
             clang-{OLDEST_CLANG}), or set {CLANG_SETTING} to its path"
        ))
    })
}

fn examine(clang: PathBuf) -> std::result::Result<Toolchain, String> {
    let name = clang.display();
    let ran = process::run(Command::new(&clang).arg("--version"));
    let ran = ran.map_err(|cause| format!("cannot run {name}: {cause}"))?;
    let text = ran.messages;
    let version = text.split_once("clang version ").map(|(_, rest)| rest);
    match version.and_then(|rest| rest.split('.').next()?.parse::<u32>().ok()) {
        Some(OLDEST_CLANG..) => {
            let bin = text
                .lines()
                .find_map(|it| it.strip_prefix("InstalledDir: "));
            let prefix = bin.and_then(|bin| Path::new(bin).parent());
            let prefix = prefix.unwrap_or("/usr".as_ref()).into();
            Ok(Toolchain { clang, prefix })
        }
        Some(major) => Err(format!("{name} is clang {major}, which is too old")),
        None => Err(format!("{name} is not clang")),
    }
}

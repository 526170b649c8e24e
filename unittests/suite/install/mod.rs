//! Each way to install, used as a new user would.

mod bundle;
mod package;
mod prefix;
mod projects;
mod rust;

use std::path::{Path, PathBuf};
use std::process::Command;

use unittests::prelude::*;

use crate::cc::Folder;

pub fn register(s: &mut Suite) {
    s.group("install");
    prefix::register(s);
    package::register(s);
    bundle::register(s);
    rust::register(s);
    for (origin, install) in [
        ("a_moved_install", moved as fn(&Folder) -> PathBuf),
        ("the_package", |folder| package::unpack(folder).join("usr")),
        ("a_clone", |_| paths::needed(paths::built("clone/prefix"))),
    ] {
        for (project, build) in [
            ("c_with_pkg_config", projects::c as fn(&Folder, &Path)),
            ("cxx_with_cmake", projects::cxx),
            ("for_llvm_23", projects::llvm23),
        ] {
            s.standalone(format!("{origin}_builds_{project}"), move || {
                let folder = Folder::new();
                build(&folder, &install(&folder));
            });
        }
    }
}

/// What `make install` runs once it has built everything.
pub fn install(destdir: &Path, prefix: &Path) {
    let mut script = Command::new(paths::source("scripts/install"));
    script.env("DESTDIR", destdir).env("PREFIX", prefix);
    stdout_of(script.arg(paths::built("")));
}

fn moved(folder: &Folder) -> PathBuf {
    install(&folder.path("a stage"), "/opt/x".as_ref());
    std::fs::rename(folder.path("a stage/opt/x"), folder.path("moved")).unwrap();
    folder.path("moved")
}

/// A program that finds what is installed in `prefix`, as if that were /usr.
pub fn user_of(prefix: &Path, program: impl AsRef<Path>) -> Command {
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    let programs = [prefix.join("bin")].into_iter();
    let programs = programs.chain(std::env::split_paths(&inherited));
    let modules = ["lib/pkgconfig", "share/pkgconfig"].map(|folder| prefix.join(folder));
    let modules = modules.iter().rfind(|folder| folder.exists()).unwrap();
    let mut command = Command::new(program.as_ref());
    command
        .env("PATH", std::env::join_paths(programs).unwrap())
        .env("PKG_CONFIG_PATH", modules)
        .env("CMAKE_PREFIX_PATH", prefix)
        .env_remove("LD_LIBRARY_PATH")
        .env_remove("MAKEFLAGS");
    command
}

#[track_caller]
pub fn stdout_of(command: &mut Command) -> String {
    process::run(command).succeeded().stdout
}

/// The files and links below `folder`, by their paths from there.
fn files_in(folder: &Path) -> Vec<String> {
    let mut find = Command::new("find");
    find.arg(folder)
        .args(["!", "-type", "d", "-printf", "%P\n"]);
    stdout_of(&mut find).lines().map(String::from).collect()
}

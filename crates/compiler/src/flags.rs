//! The user's clang flags, sorted by the step that needs them.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use crate::{Error, Result};

/// Flags whose value is the next argument.
const WITH_VALUE: &[&str] = &[
    "-D",
    "-U",
    "-I",
    "-L",
    "-l",
    "-x",
    "-MF",
    "-MQ",
    "-MT",
    "-Xclang",
    "-Xlinker",
    "-idirafter",
    "-imacros",
    "-include",
    "-iquote",
    "-isystem",
    "-mllvm",
    "--sysroot",
];

/// Flags that would stop clang short of an image.
const PARTIAL: &[&str] = &["-c", "-S", "-E", "-M", "-MM", "-emit-llvm", "-fsyntax-only"];

#[derive(Clone, Debug, Default)]
pub struct Flags {
    /// For the user's sources alone.
    source: Vec<OsString>,
    /// `-std=`, which suits only one of the languages.
    standards: Vec<String>,
    /// For all that is compiled, the device library too.
    pub(crate) code: Vec<OsString>,
    pub(crate) link: Vec<OsString>,
    /// For `offload-lower`, which only the CPU device has.
    pub(crate) lowering: Vec<OsString>,
}

/// Tells the source files in a compiler's command line from its flags.
pub fn split_command_line(arguments: Vec<OsString>) -> Result<(Vec<PathBuf>, Flags)> {
    let (mut sources, mut flags) = (Vec::new(), Flags::default());
    let mut arguments = arguments.into_iter();
    while let Some(argument) = arguments.next() {
        let text = argument.to_string_lossy().into_owned();
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| text.starts_with(prefix));
        let list = if !starts(&["-"]) {
            sources.push(argument.into());
            continue;
        } else if PARTIAL.contains(&&*text) || starts(&["-flto"]) {
            return Err(Error::Unsupported(format!(
                "{text} is not supported: one run builds a whole image from all of its sources"
            )));
        } else if starts(&["-std=", "--std="]) {
            flags.standards.push(text);
            continue;
        } else if text == "-mwavefrontsize64" {
            flags.lowering.push("--lanes-64".into());
            &mut flags.code
        } else if starts(&["-l", "-L", "-Wl,", "-Xlinker", "-fuse-ld", "--ld-path"]) {
            &mut flags.link
        } else if starts(&["-O", "-g", "-f", "-m", "-R"]) {
            &mut flags.code
        } else {
            &mut flags.source
        };
        list.push(argument);
        if WITH_VALUE.contains(&&*text) {
            let missing = || Error::Unsupported(format!("{text} needs a value"));
            list.push(arguments.next().ok_or_else(missing)?);
        }
    }
    Ok((sources, flags))
}

impl Flags {
    pub(crate) fn for_source(&self, path: &Path) -> Result<impl Iterator<Item = &OsStr>> {
        let mut flags = self.source.iter().filter_map(|flag| flag.to_str());
        let is_cxx = match path.extension().and_then(OsStr::to_str) {
            _ if flags.any(|flag| flag.starts_with("-x")) => None,
            Some("c" | "i" | "ll" | "bc") => Some(false),
            Some("cpp" | "cc" | "cxx" | "c++" | "C" | "CPP" | "CC" | "CXX" | "ii") => Some(true),
            _ => return Err(Error::UnknownLanguage(path.into())),
        };
        let suits = move |flag: &&String| is_cxx.is_none_or(|is_cxx| flag.contains("++") == is_cxx);
        let standards = self.standards.iter().filter(suits).map(OsStr::new);
        Ok(self.source.iter().map(OsString::as_os_str).chain(standards))
    }

    pub(crate) fn debug_info(&self) -> bool {
        let mut flags = self.code.iter().filter_map(|flag| flag.to_str());
        let last = flags.rfind(|flag| flag.starts_with("-g") && !flag.starts_with("-gno"));
        last.is_some_and(|flag| flag != "-g0")
    }

    pub(crate) fn sanitizes(&self) -> bool {
        let mut flags = self.code.iter().filter_map(|flag| flag.to_str());
        flags.any(|flag| flag.starts_with("-fsanitize="))
    }
}

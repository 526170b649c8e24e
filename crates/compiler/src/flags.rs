//! The user's clang flags, sorted by the step that needs them.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::language::Language;
use crate::{Error, Result};

/// Flags whose value is the next argument.
const WITH_VALUE: &[&str] = &[
    "-D",
    "-U",
    "-I",
    "-L",
    "-l",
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
    /// The value of `-x`.
    language: Option<String>,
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
        let missing = || Error::Unsupported(format!("{text} needs a value"));
        let list = if !starts(&["-"]) {
            sources.push(argument.into());
            continue;
        } else if PARTIAL.contains(&&*text) || starts(&["-flto"]) {
            return Err(Error::Unsupported(format!(
                "{text} is not supported: one run builds a whole image from all of its sources"
            )));
        } else if let Some(joined) = text.strip_prefix("-x") {
            flags.language = Some(match joined {
                "" => arguments.next().ok_or_else(missing)?.display().to_string(),
                _ => joined.into(),
            });
            continue;
        } else if text == "-fopenmp-simd" {
            // Its pragmas are hints, and the work-items already fill every device's vector lanes.
            // Clang refuses the flag for NVPTX.
            continue;
        } else if starts(&["-std=", "--std="]) {
            flags.standards.push(text);
            continue;
        } else if text == "--check" {
            &mut flags.lowering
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
            list.push(arguments.next().ok_or_else(missing)?);
        }
    }
    Ok((sources, flags))
}

impl Flags {
    pub(crate) fn language_of(&self, source: &Path) -> Result<Language> {
        Language::of(source, self.language.as_deref())
    }

    pub(crate) fn for_source(&self, language: Language) -> Vec<OsString> {
        let standards = self.standards.iter();
        let standards = standards.filter(|flag| language.takes_standard(flag));
        // For CUDA and HIP, the target decides clang's mode.
        let stated = self.language.iter();
        let stated = stated.filter(|_| !language.has_host_code());
        let added = standards.cloned().chain(stated.map(|it| format!("-x{it}")));
        Vec::from_iter(self.source.iter().cloned().chain(added.map(OsString::from)))
    }

    pub(crate) fn debug_info(&self) -> bool {
        let mut flags = self.code.iter().filter_map(|flag| flag.to_str());
        let last = flags.rfind(|flag| flag.starts_with("-g") && !flag.starts_with("-gno"));
        last.is_some_and(|flag| flag != "-g0")
    }

    pub fn checks(&self) -> bool {
        self.lowering.iter().any(|flag| flag == "--check")
    }

    pub(crate) fn sanitizes(&self) -> bool {
        let mut flags = self.code.iter().filter_map(|flag| flag.to_str());
        flags.any(|flag| flag.starts_with("-fsanitize="))
    }
}

//! The devices that images are built for, and what clang needs for each.

use std::fmt;
use std::str::FromStr;

use crate::Error;
use crate::language::Language;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    Cpu,
    /// Such as `sm_90`.
    Nvidia(String),
    /// A target ID, such as `gfx90a:xnack-`.
    Amd(String),
}

/// Only the family is checked here: clang knows the processors.
impl FromStr for Target {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let name = text.trim().to_ascii_lowercase();
        let numbered = |prefix| {
            let rest = name.strip_prefix(prefix);
            rest.is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
        };
        if name == "cpu" {
            Ok(Self::Cpu)
        } else if numbered("sm_") {
            Ok(Self::Nvidia(name))
        } else if numbered("gfx") {
            Ok(Self::Amd(name))
        } else {
            Err(Error::UnknownTarget(text.into()))
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Cpu => "cpu",
            Self::Nvidia(name) | Self::Amd(name) => name,
        })
    }
}

impl Target {
    /// Whether IR with this triple can become an image. The CPU device's kernels need headers that
    /// only a build from source has.
    pub fn takes_triple(&self, triple: &str) -> bool {
        let parts = Vec::from_iter(triple.split('-'));
        matches!(
            (self, &parts[..]),
            (Self::Nvidia(_), ["nvptx64", ..]) | (Self::Amd(_), ["amdgcn", _, "amdhsa", ..])
        )
    }

    /// IR keeps the processor that each function was built for, and clang would silently put that
    /// one's instructions into an image for ours.
    pub(crate) fn check_processors(&self, module: &str) -> Result<(), Error> {
        let (Self::Nvidia(target) | Self::Amd(target)) = self else {
            return Ok(());
        };
        let suits = |named: &&str| match self {
            Self::Nvidia(_) => sm_number(named) <= sm_number(target),
            _ => target.split(':').next() == Some(named) || named.starts_with("generic"),
        };
        let groups = module
            .lines()
            .filter(|line| line.starts_with("attributes #"));
        let mut named =
            groups.filter_map(|line| line.split_once("\"target-cpu\"=\"")?.1.split('"').next());
        match named.find(|named| !named.is_empty() && !suits(named)) {
            Some(named) => Err(Error::WrongProcessor {
                ir: named.into(),
                target: target.clone(),
            }),
            None => Ok(()),
        }
    }

    /// In CUDA and HIP, `-march` and `-mcpu` would be the host's.
    pub(crate) fn processor_flag(&self, language: Language) -> Option<String> {
        match self {
            Self::Cpu => None,
            _ if language.has_host_code() => Some(format!("--offload-arch={self}")),
            Self::Nvidia(sm) => Some(format!("-march={sm}")),
            Self::Amd(id) => Some(format!("-mcpu={id}")),
        }
    }

    /// What every run of clang needs besides.
    pub(crate) fn clang_flags(&self) -> Vec<String> {
        let flags = match self {
            Self::Cpu => vec![
                "--target=x86_64-pc-linux-gnu".into(),
                "-fPIC".into(),
                // The scheduler follows frame pointers to tell which lanes are together.
                "-fno-omit-frame-pointer".into(),
                "-fno-optimize-sibling-calls".into(),
                "-fconvergent-functions".into(),
                "-fno-math-errno".into(),
                // A large frame must not step over the guard page, into the next item's stack.
                "-fstack-clash-protection".into(),
                // One that exceeds the whole stack could only crash.
                format!("-Wframe-larger-than={}", offload_images::cpu::STACK_SIZE),
                "-Werror=frame-larger-than".into(),
                // AddressSanitizer's fake stacks belong to threads, and work-items share one.
                "-fsanitize-address-use-after-return=never".into(),
            ],
            Self::Nvidia(sm) => vec![
                "--target=nvptx64-nvidia-cuda".into(),
                "-Xclang=-target-feature".into(),
                format!("-Xclang=+ptx{}", ptx_version(sm)),
            ],
            Self::Amd(_) => vec!["--target=amdgcn-amd-amdhsa".into()],
        };
        [flags, vec!["-nogpulib".into()]].concat()
    }
}

/// The oldest PTX that knows the processor, and at least the 7.8 of CUDA 11.8, so that the most
/// drivers take it.
fn ptx_version(sm: &str) -> u32 {
    match sm_number(sm) {
        88 | 110 | 122.. => 90,
        103 | 121 => 88,
        _ if sm.ends_with('f') => 88,
        120 => 87,
        100.. => 86,
        _ if sm.ends_with('a') => 80,
        _ => 78,
    }
}

pub(crate) fn sm_number(sm: &str) -> u32 {
    let number = sm.trim_matches(|c: char| !c.is_ascii_digit());
    number.parse().unwrap_or(0)
}

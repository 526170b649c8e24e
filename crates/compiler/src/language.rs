//! The languages of sources, and how clang's front end is set up for each.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

use crate::build_dir::BuildDir;
use crate::{Error, Result, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// C, and LLVM IR, which needs no headers.
    C,
    Cxx,
    Cuda,
    Hip,
}

impl Language {
    /// `stated` is the value of `-x`.
    pub fn of(source: &Path, stated: Option<&str>) -> Result<Self> {
        let extension = source.extension().and_then(OsStr::to_str);
        match stated.filter(|&name| name != "none").or(extension) {
            Some("c" | "i" | "cpp-output" | "ll" | "bc" | "ir") => Ok(Self::C),
            Some("cpp" | "cc" | "cxx" | "c++" | "C" | "CPP" | "CC" | "CXX") => Ok(Self::Cxx),
            Some("ii" | "c++-cpp-output") => Ok(Self::Cxx),
            Some("cu" | "CU" | "cuda") => Ok(Self::Cuda),
            Some("hip" | "HIP") => Ok(Self::Hip),
            Some("cl" | "CL" | "clcpp") => Err(Error::OpenCl(source.into())),
            _ => Err(Error::UnknownLanguage(source.into())),
        }
    }

    pub fn has_host_code(self) -> bool {
        matches!(self, Self::Cuda | Self::Hip)
    }

    /// Whether a `-std=` flag applies. Our CUDA headers need C++17, which takes older sources too.
    pub fn takes_standard(self, flag: &str) -> bool {
        let year = flag.split_once("++").map(|(_, year)| year);
        match self {
            Self::C => year.is_none(),
            Self::Cxx => year.is_some(),
            Self::Cuda | Self::Hip => {
                year.is_some_and(|year| !["98", "03", "0x", "11", "1y", "14"].contains(&year))
            }
        }
    }

    /// Adds the headers, in the order in which they are searched, and what else the language needs.
    pub fn set_up(self, dir: &BuildDir, clang: &mut Command) {
        if dir.options.target != Target::Cpu {
            clang.arg("-isystem").arg(dir.device_code("gpu/include"));
            // `__builtin_expf` and its like then call the library. Otherwise they become LLVM's
            // intrinsics, which a GPU's back end approximates or refuses.
            clang.arg("-fmath-errno");
        }
        if self.has_host_code() {
            return self.set_up_cuda(dir, clang);
        }
        if let (Self::Cxx, Some(libcxx)) = (self, dir.toolchain.libcxx()) {
            clang.arg("-isystem").arg(dir.device_code("cxx/include"));
            clang.arg("-isystem").arg(libcxx);
        }
        clang.args(["-nostdlibinc", "-isystem"]);
        clang.arg(dir.device_code("libc/include"));
    }

    /// Clang reads the whole file with the host's headers, and builds only the device's functions.
    /// Its mode goes by the target; our headers make either dialect work in either mode.
    fn set_up_cuda(self, dir: &BuildDir, clang: &mut Command) {
        let host = format!("{}-linux-gnu", std::env::consts::ARCH);
        match &dir.options.target {
            Target::Nvidia(_) => {
                clang.args(["-xcuda", "--offload-device-only", "-D__OFFLOAD_NVIDIA__"])
            }
            // The version makes clang offer its wrappers of C++ headers, as it does for CUDA.
            Target::Amd(_) => clang.args(["-xhip", "--offload-device-only", "--hip-version=6.0.0"]),
            // The driver keeps the host's sanitizers, and the front end builds for the device.
            Target::Cpu => clang
                .args(["-xcuda", "--offload-host-only", "-Xclang=-fcuda-is-device"])
                .args(["-Xclang=-aux-triple", "-Xclang", &host]),
        };
        clang.arg(format!("--target={host}"));
        // No SDK on this machine may change the image.
        clang.args(["-nogpuinc", "--cuda-path=/dev/null", "-fuse-cuid=none"]);
        clang.args(["-fhosted", "-fno-builtin", "-fexceptions", "-frtti"]);
        clang.args(["-stdlib=libstdc++", "-include", "__offload_cuda.h"]);
        clang.arg("-isystem").arg(dir.device_code("cuda/include"));
        clang.arg("-idirafter").arg(dir.device_code("libc/include"));
        if self == Self::Hip {
            clang.arg("-D__OFFLOAD_HIP__");
        }
    }
}

//! The combinations of library and drivers that tests run on.

use std::path::PathBuf;
use std::process::Command;

use crate::paths;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rig {
    /// The CPU device.
    Cpu,
    /// The stand-in for `libcuda`.
    Cuda,
    /// The same as CUDA 11.8, with devices that are not peers.
    Cuda11,
    /// The stand-in for `libhsa-runtime64`.
    Hsa,
    /// The same as ROCm 7.1, on a machine without PCIe atomics.
    Rocm7,
    /// Both stand-ins and the CPU device.
    Mixed,
    /// The machine's own GPUs.
    Gpu,
    /// LLVM's library on the stand-in for `libcuda`.
    LlvmCuda,
    /// LLVM's library on the stand-in for `libhsa-runtime64`.
    LlvmHsa,
}

use Rig::*;

/// A rig, and the release of LLVM whose ABI the tests call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Setup {
    pub rig: Rig,
    pub release: u32,
}

impl Setup {
    pub const RELEASES: [u32; 2] = [22, 23];

    /// `cuda` for 22, and `cuda.23` for 23.
    pub fn name(self) -> String {
        match self.release {
            22 => self.rig.name().into(),
            release => format!("{}.{release}", self.rig.name()),
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        let (rig, release) = name.split_once('.').unwrap_or((name, "22"));
        let (rig, release) = (Rig::named(rig)?, release.parse().ok()?);
        Some(Self { rig, release })
    }

    pub fn library(self) -> PathBuf {
        match self.release {
            22 if self.rig.is_llvm() => paths::llvm_library(),
            22 => paths::our_library(),
            release => paths::built(format!("lib/libsuite-adapter-{release}.so")),
        }
    }
}

impl Rig {
    pub const ALL: &[Rig] = &[Cpu, Cuda, Cuda11, Hsa, Rocm7, Mixed, Gpu, LlvmCuda, LlvmHsa];
    pub const OURS: &[Rig] = &[Cpu, Cuda, Cuda11, Hsa, Rocm7, Mixed, Gpu];
    pub const LLVM: &[Rig] = &[LlvmCuda, LlvmHsa];

    pub fn name(self) -> &'static str {
        match self {
            Cpu => "cpu",
            Cuda => "cuda",
            Cuda11 => "cuda11",
            Hsa => "hsa",
            Rocm7 => "rocm7",
            Mixed => "mixed",
            Gpu => "gpu",
            LlvmCuda => "llvm_cuda",
            LlvmHsa => "llvm_hsa",
        }
    }

    pub(crate) fn named(name: &str) -> Option<Rig> {
        let is_named = |rig: &Rig| rig.name().eq_ignore_ascii_case(name.trim());
        Self::ALL.iter().copied().find(is_named)
    }

    pub fn is_llvm(self) -> bool {
        Self::LLVM.contains(&self)
    }

    fn stand_ins(self) -> impl Iterator<Item = PathBuf> {
        let names: &[&str] = match self {
            Cpu | Gpu => &[],
            Cuda | LlvmCuda => &["cuda"],
            Cuda11 => &["cuda11"],
            Hsa | Rocm7 | LlvmHsa => &["hsa"],
            Mixed => &["cuda", "hsa"],
        };
        names
            .iter()
            .map(|name| paths::built("stand-ins").join(name))
    }

    /// A part of the rig that this machine lacks. Our own library is not optional.
    pub(crate) fn missing_part(self) -> Option<PathBuf> {
        let llvm = self.is_llvm().then(paths::llvm_library);
        // It takes `ptxas` to build one, and LLVM's library fails to unload PTX.
        let cubin = (self == LlvmCuda).then(|| paths::built("images/basic.sm_90.cubin"));
        self.stand_ins()
            .chain(llvm)
            .chain(cubin)
            .find(|path| !path.exists())
    }

    /// Gives a program this rig's drivers and settings. It must find the library by itself.
    pub fn apply_to(self, command: &mut Command) {
        let backends = match self {
            Cpu => "cpu",
            Cuda | Cuda11 | LlvmCuda => "cuda",
            Hsa | Rocm7 | LlvmHsa => "amdgpu",
            Mixed => "amdgpu,cuda,cpu",
            Gpu => "amdgpu,cuda",
        };
        let inherited = std::env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
        let folders = self
            .stand_ins()
            .chain(std::env::split_paths(&inherited))
            .filter(|folder| !folder.as_os_str().is_empty());
        let search_path = std::env::join_paths(folders).expect("a folder's name holds a colon");
        command
            .env("OFFLOAD_BACKENDS", backends)
            .env("STAND_IN_IMAGES", paths::built("images"))
            .env("LD_LIBRARY_PATH", search_path);
        // The suite imports `dlopen`, so it must ask for batching. The other rigs go without.
        if matches!(self, Cuda | Mixed | Gpu) {
            command.env("OFFLOAD_BATCH", "on");
        }
        if self == Cuda11 {
            command.env("STAND_IN_CUDA_NO_PEERS", "1");
        }
        if self == Rocm7 {
            command.envs([
                ("STAND_IN_HSA_ROCM", "7.1"),
                ("STAND_IN_HSA_NO_ATOMICS", "1"),
            ]);
        }
    }
}

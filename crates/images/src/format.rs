//! Telling the kinds of image apart.

use std::fmt;

use object::LittleEndian as LE;
use object::elf::{ELFMAG, EM_AARCH64, EM_AMDGPU, EM_X86_64, ET_DYN};

use crate::{bitcode, bundle, elf, nvidia};

const EM_CUDA: u16 = 190;

/// What an image claims to be. Only its first bytes are looked at, so it may still be damaged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Cubin,
    Fatbin,
    Ptx,
    AmdCodeObject,
    /// Clang's bundle of images for several targets, plain or compressed.
    OffloadBundle,
    /// A shared object for a host processor, which is the form that CPU images take.
    CpuImage,
    LlvmBitcode,
    OtherElf,
    Unknown,
}

impl Format {
    pub fn of(bytes: &[u8]) -> Self {
        let starts = |magic: &[u8]| bytes.starts_with(magic);
        if starts(&ELFMAG) {
            Self::of_elf(bytes)
        } else if starts(&nvidia::FATBIN_MAGIC) {
            Self::Fatbin
        } else if bundle::is_bundle(bytes) {
            Self::OffloadBundle
        } else if starts(bitcode::MAGIC) || starts(bitcode::WRAPPER_MAGIC) {
            Self::LlvmBitcode
        } else if nvidia::is_ptx(bytes) {
            Self::Ptx
        } else {
            Self::Unknown
        }
    }

    fn of_elf(bytes: &[u8]) -> Self {
        let Ok(header) = elf::header(bytes) else {
            return Self::OtherElf;
        };
        match (header.e_machine.get(LE), header.e_type.get(LE)) {
            (EM_CUDA, _) => Self::Cubin,
            (EM_AMDGPU, _) => Self::AmdCodeObject,
            (EM_X86_64 | EM_AARCH64, ET_DYN) => Self::CpuImage,
            _ => Self::OtherElf,
        }
    }
}

/// A noun phrase that completes "the image is ...".
impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Cubin => "an NVIDIA cubin",
            Self::Fatbin => "an NVIDIA fatbin",
            Self::Ptx => "NVIDIA PTX",
            Self::AmdCodeObject => "an AMD code object",
            Self::OffloadBundle => "a clang offload bundle",
            Self::CpuImage => "a CPU image",
            Self::LlvmBitcode => "LLVM bitcode",
            Self::OtherElf => "an ELF file for no supported device",
            Self::Unknown => "in no known format",
        })
    }
}

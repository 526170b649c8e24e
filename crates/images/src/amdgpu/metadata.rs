//! The MessagePack note that describes a code object's kernels.

use serde::Deserialize;

use crate::elf::Elf;
use crate::{Error, Result};

const NOTE_OWNER: &[u8] = b"AMDGPU";
const NOTE_KIND: u32 = 32;
/// Compilers nest five levels deep. The limit keeps a damaged note from exhausting the stack.
const MAX_DEPTH: usize = 16;

#[derive(Default, Deserialize)]
pub(super) struct Metadata {
    #[serde(rename = "amdhsa.target", default)]
    pub target: String,
    #[serde(rename = "amdhsa.kernels")]
    pub kernels: Vec<Kernel>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Kernel {
    #[serde(rename = ".name")]
    pub name: String,
    /// The descriptor's symbol, usually `NAME.kd`.
    #[serde(rename = ".symbol")]
    pub symbol: String,
    #[serde(rename = ".args", default)]
    pub arguments: Vec<Argument>,
    /// Explicit and hidden arguments together.
    #[serde(rename = ".kernarg_segment_size")]
    pub kernarg_size: u32,
    #[serde(rename = ".kernarg_segment_align")]
    pub kernarg_align: u32,
    /// Static local memory, in bytes per group.
    #[serde(rename = ".group_segment_fixed_size")]
    pub group_segment_size: u32,
    /// In bytes per work-item, without a dynamic stack.
    #[serde(rename = ".private_segment_fixed_size")]
    pub private_segment_size: u32,
    #[serde(rename = ".uses_dynamic_stack", default)]
    pub uses_dynamic_stack: bool,
    #[serde(rename = ".wavefront_size")]
    pub wavefront_size: u32,
    #[serde(rename = ".max_flat_workgroup_size")]
    pub max_group_size: u32,
    /// The one group shape that the kernel is compiled for, if any.
    #[serde(rename = ".reqd_workgroup_size", default)]
    pub required_group_size: Option<[u32; 3]>,
    /// Vector registers per work-item, accumulation registers included.
    #[serde(rename = ".vgpr_count")]
    pub vector_registers: u32,
    /// Scalar registers per wave.
    #[serde(rename = ".sgpr_count")]
    pub scalar_registers: u32,
    #[serde(rename = ".vgpr_spill_count", default)]
    pub spilled_vector_registers: u32,
    #[serde(rename = ".sgpr_spill_count", default)]
    pub spilled_scalar_registers: u32,
}

/// An explicit argument lies inside the kernarg segment. A hidden one may lie past its end, where
/// the compiler has shortened the hidden block; the kernel then does not read it.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Argument {
    #[serde(rename = ".offset")]
    pub offset: u32,
    #[serde(rename = ".size")]
    pub size: u32,
    #[serde(rename = ".value_kind")]
    pub kind: ArgumentKind,
}

/// A number in a kind is an axis, from 0 for x to 2 for z.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(from = "&str")]
pub enum ArgumentKind {
    /// A parameter in the kernel's source.
    Explicit,
    BlockCount(usize),
    GroupSize(usize),
    GridDims,
    DynamicLdsSize,
    /// Remainders, global offsets and buffers of other runtimes, which are all zero here.
    OtherHidden,
}

impl From<&str> for ArgumentKind {
    fn from(kind: &str) -> Self {
        match kind.strip_prefix("hidden_") {
            None => Self::Explicit,
            Some("block_count_x") => Self::BlockCount(0),
            Some("block_count_y") => Self::BlockCount(1),
            Some("block_count_z") => Self::BlockCount(2),
            Some("group_size_x") => Self::GroupSize(0),
            Some("group_size_y") => Self::GroupSize(1),
            Some("group_size_z") => Self::GroupSize(2),
            Some("grid_dims") => Self::GridDims,
            Some("dynamic_lds_size") => Self::DynamicLdsSize,
            Some(_) => Self::OtherHidden,
        }
    }
}

impl Metadata {
    /// An image linked from several objects has a note from each.
    pub fn read(elf: &Elf<'_>) -> Result<Self> {
        let mut notes = elf.notes()?;
        notes.retain(|note| note.owner == NOTE_OWNER && note.kind == NOTE_KIND);
        if notes.is_empty() {
            return Err(Error::damaged("it has no AMDGPU metadata note"));
        }
        let mut all = Self::default();
        for note in notes {
            let mut reader = rmp_serde::Deserializer::from_read_ref(note.data);
            reader.set_max_depth(MAX_DEPTH);
            let part = Self::deserialize(&mut reader)
                .map_err(|cause| Error::damaged(format!("its metadata is unreadable: {cause}")))?;
            all.target = part.target;
            all.kernels.extend(part.kernels);
        }
        all.kernels.iter().try_for_each(Kernel::check)?;
        Ok(all)
    }
}

impl Argument {
    pub fn end(&self) -> u64 {
        u64::from(self.offset) + u64::from(self.size)
    }
}

impl Kernel {
    /// The most kernarg bytes that a kernel may have. Other GPUs stop at 32 KiB.
    pub const MAX_KERNARG_SIZE: u32 = 256 << 10;
    /// Memory from the HSA runtime is aligned to a page and no more.
    pub const MAX_KERNARG_ALIGN: u32 = 4096;

    /// Where the last explicit argument ends.
    pub fn explicit_size(&self) -> u64 {
        let explicit = |argument: &&Argument| argument.kind == ArgumentKind::Explicit;
        let ends = self.arguments.iter().filter(explicit).map(Argument::end);
        ends.max().unwrap_or(0)
    }

    fn check(&self) -> Result<()> {
        let (name, size, align) = (&self.name, self.kernarg_size, self.kernarg_align);
        let damaged = |what: String| Err(Error::damaged(format!("kernel {name:?} has {what}")));
        let (explicit, lanes) = (self.explicit_size(), self.wavefront_size);
        if explicit > size.into() {
            return damaged(format!(
                "{explicit} bytes of arguments, but room for {size}"
            ));
        }
        if !align.is_power_of_two() {
            return damaged(format!("arguments aligned to {align}"));
        }
        if lanes != 32 && lanes != 64 {
            return damaged(format!("waves of {lanes} lanes"));
        }
        if self.max_group_size == 0 {
            return damaged("groups of at most 0 work-items".into());
        }
        let (max_size, max_align) = (Self::MAX_KERNARG_SIZE, Self::MAX_KERNARG_ALIGN);
        if size > max_size || align > max_align {
            return Err(Error::Unsupported(format!(
                "kernel {name:?} takes {size} bytes of arguments aligned to {align}, \
                 but the limits are {max_size} and {max_align}"
            )));
        }
        Ok(())
    }
}

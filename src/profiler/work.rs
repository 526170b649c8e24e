//! What a queue's slices stand for.

use std::borrow::Cow;

use super::event::Fields;
use super::summary::Table;
use crate::types::{AllocType, Dimensions};

pub enum Work {
    Kernel {
        name: String,
        groups: Dimensions,
        group_size: Dimensions,
    },
    Transfer(Transfer),
    HostFunction,
}

/// A copy, or with no source a fill. The program's own memory counts as `Host`.
#[derive(Clone, Copy)]
pub struct Transfer {
    pub to: AllocType,
    pub from: Option<AllocType>,
    pub bytes: usize,
}

impl Transfer {
    pub(super) fn name(&self) -> String {
        match self.from {
            Some(from) => format!("copy {} to {}", word_for(from), word_for(self.to)),
            None => format!("fill {}", word_for(self.to)),
        }
    }
}

pub fn word_for(memory: AllocType) -> &'static str {
    match memory {
        AllocType::Host => "host",
        AllocType::Device => "device",
        AllocType::Managed => "managed",
    }
}

impl Work {
    pub(super) fn name(&self) -> Cow<'_, str> {
        match self {
            Self::Kernel { name, .. } => name.into(),
            Self::Transfer(transfer) => transfer.name().into(),
            Self::HostFunction => "host function".into(),
        }
    }

    pub(super) fn category(&self) -> &'static str {
        match self {
            Self::Kernel { .. } => "kernel",
            Self::Transfer(Transfer { from: Some(_), .. }) => "copy",
            Self::Transfer(_) => "fill",
            Self::HostFunction => "host",
        }
    }

    pub(super) fn table(&self) -> Table {
        match self {
            Self::Kernel { .. } => Table::Kernels,
            _ => Table::OtherWork,
        }
    }

    pub(super) fn fields(&self) -> Fields {
        let shape = |Dimensions { x, y, z }: Dimensions| format!("{x} x {y} x {z}").into();
        match *self {
            Self::Kernel {
                groups, group_size, ..
            } => vec![("groups", shape(groups)), ("group_size", shape(group_size))],
            Self::Transfer(transfer) => vec![("bytes", transfer.bytes.into())],
            Self::HostFunction => Fields::new(),
        }
    }
}

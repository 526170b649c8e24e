//! Target IDs, such as `gfx90a:sramecc+:xnack-`, and which devices they fit.

use std::fmt;

use super::processors;
use crate::{Error, Result};

/// A processor, and the features that an image fixes or that a device has set.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    pub processor: String,
    /// `None` in an image that takes either setting, and on a device without the feature.
    pub sramecc: Option<bool>,
    pub xnack: Option<bool>,
}

impl Target {
    /// Reads a target ID after any prefix, such as the triple in an ISA's or a bundle entry's name.
    pub fn parse(name: &str) -> Option<Self> {
        let mut words = name[name.find("gfx")?..].split(':');
        let processor = words.next()?;
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'-';
        if !processor.bytes().all(is_plain) {
            return None;
        }
        let mut target = Self {
            processor: processor.into(),
            sramecc: None,
            xnack: None,
        };
        for word in words {
            match word {
                "sramecc+" | "sramecc-" => target.sramecc = Some(word.ends_with('+')),
                "xnack+" | "xnack-" => target.xnack = Some(word.ends_with('+')),
                // A later runtime may list features that no image known to us can fix.
                _ => {}
            }
        }
        Some(target)
    }

    /// The loader goes by the ELF flags. The metadata's `spelled` target only names processors
    /// that are newer than our table.
    pub(super) fn from_flags(flags: u32, spelled: &str) -> Result<Self> {
        let [number, features, _, generic_version] = flags.to_le_bytes();
        let processor = match (processors::name(number), Self::parse(spelled)) {
            (Some(name), _) => name.into(),
            (None, Some(newer)) if !processors::is_known(&newer.processor) => newer.processor,
            _ => {
                return Err(Error::damaged(format!(
                    "its flags name processor {number:#x}, but its metadata names {spelled:?}"
                )));
            }
        };
        let setting = |bits: u8| (bits & 2 != 0).then_some(bits & 1 != 0);
        let target = Self {
            processor,
            sramecc: setting(features >> 2),
            xnack: setting(features),
        };
        if target.is_generic() && generic_version == 0 {
            return Err(Error::damaged(format!("{target} has no generic version")));
        }
        Ok(target)
    }

    pub fn is_generic(&self) -> bool {
        self.processor.ends_with("-generic")
    }

    /// Whether an image for this target runs on a device that lists `isas`.
    pub fn runs_on(&self, isas: &[Self]) -> bool {
        let agrees = |image: Option<bool>, device| image.is_none() || image == device;
        isas.iter().any(|isa| {
            self.processor == isa.processor
                && agrees(self.sramecc, isa.sramecc)
                && agrees(self.xnack, isa.xnack)
        })
    }

    /// Among images that run on a device, the most specific is the fastest.
    pub(super) fn specificity(&self) -> impl Ord + use<> {
        let fixed = self.sramecc.iter().chain(&self.xnack).count();
        (!self.is_generic(), fixed)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.processor)?;
        for (name, setting) in [("sramecc", self.sramecc), ("xnack", self.xnack)] {
            if let Some(on) = setting {
                write!(f, ":{name}{}", if on { '+' } else { '-' })?;
            }
        }
        Ok(())
    }
}

//! Which devices a piece of code runs on.

use std::fmt;

use crate::Error;

/// Tegra's GPUs. Their cubins run on no other GPU, whatever its major version.
const TEGRA: [u32; 5] = [53, 62, 72, 87, 101];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Variant {
    Plain,
    /// Suffix `f`: uses features that later generations may lack.
    Family,
    /// Suffix `a`: uses features of this one architecture.
    Exact,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    /// Machine code, as opposed to PTX that the driver has yet to compile.
    pub native: bool,
    pub sm: u32,
    pub variant: Variant,
}

impl Target {
    pub fn runs_on(self, device: u32) -> bool {
        match self.variant {
            Variant::Exact => device == self.sm,
            Variant::Plain if !self.native => device >= self.sm,
            _ if self.native && TEGRA.contains(&self.sm) => device == self.sm,
            _ => device >= self.sm && device / 10 == self.sm / 10,
        }
    }

    /// Of two targets that run on `device`, the greater suits it better. Only some drivers run a
    /// desktop GPU's cubin on Tegra, so there it comes after PTX.
    pub fn rank_on(self, device: u32) -> impl Ord + use<> {
        let is_doubtful = self.native && self.sm != device && TEGRA.contains(&device);
        (!is_doubtful, self.native, self.sm, self.variant)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let suffix = match self.variant {
            Variant::Plain => "",
            Variant::Family => "f",
            Variant::Exact => "a",
        };
        let form = if self.native { "" } else { " (PTX)" };
        write!(f, "sm_{}{suffix}{form}", self.sm)
    }
}

pub fn mismatch(targets: impl IntoIterator<Item = Target>, device: u32) -> Error {
    Error::wrong_target(targets, format!("sm_{device}"))
}

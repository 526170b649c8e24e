//! Loaded images, and the kernels and globals in them.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;
use std::{io, mem};

use offload_images::cpu::{self as format, CONSTRUCTORS, DESTRUCTORS, Parameter, Uses};

use crate::abi::{GroupsEntry, ItemEntry};
use crate::loader::SharedObject;
use crate::sanitizers;

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error(transparent)]
    Invalid(#[from] offload_images::Error),
    #[error("the dynamic loader refused the image: {0}")]
    Refused(#[from] libloading::Error),
    #[error("the image needs {symbol}: link the program with clang -fsanitize={sanitizer} too")]
    NoSanitizer {
        symbol: String,
        sanitizer: &'static str,
    },
    #[error("cannot hand the image to the dynamic loader through /proc: {0}")]
    System(#[from] io::Error),
}

/// Each load has its own globals. It is unloaded when its clones and kernels are gone.
#[derive(Clone)]
pub struct Image(Arc<Loaded>);

struct Loaded {
    object: SharedObject,
    size: usize,
    version: u32,
    lanes: u32,
    kernels: Vec<format::Kernel>,
    kernel_numbers: HashMap<String, usize>,
    globals: HashMap<String, Global>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Global {
    pub address: usize,
    pub size: usize,
}

#[derive(Clone)]
pub struct Kernel {
    image: Image,
    number: usize,
}

impl Image {
    /// Succeeds for the images that [`load`](Self::load) takes.
    pub fn check(bytes: &[u8]) -> Result<(), LoadError> {
        parse(&format::select(bytes)?).map(drop)
    }

    /// Runs no constructors.
    pub fn load(bytes: &[u8]) -> Result<Self, LoadError> {
        let bytes = &*format::select(bytes)?;
        let parsed = parse(bytes)?;
        let object = SharedObject::load(bytes)?;
        let globals = parsed.variables.into_iter().map(|variable| {
            let address = object.base + variable.address as usize;
            let size = variable.size as usize;
            (variable.name, Global { address, size })
        });
        let names = parsed.kernels.iter().map(|kernel| kernel.name.clone());
        Ok(Self(Arc::new(Loaded {
            globals: globals.collect(),
            kernel_numbers: names.zip(0..).collect(),
            kernels: parsed.kernels,
            size: parsed.size as usize,
            version: parsed.version,
            lanes: parsed.lanes,
            object,
        })))
    }

    /// The width of a wave, unless a launch asks for another.
    pub fn lanes(&self) -> u32 {
        self.0.lanes
    }

    pub fn kernel(&self, name: &str) -> Option<Kernel> {
        let &number = self.0.kernel_numbers.get(name)?;
        let image = self.clone();
        Some(Kernel { image, number })
    }

    pub fn kernel_names(&self) -> impl Iterator<Item = &str> {
        self.0.kernel_numbers.keys().map(String::as_str)
    }

    /// To be run with one work-item and no arguments.
    pub fn constructors(&self) -> Option<Kernel> {
        self.kernel(CONSTRUCTORS)
    }

    /// To be run with one work-item and no arguments.
    pub fn destructors(&self) -> Option<Kernel> {
        self.kernel(DESTRUCTORS)
    }

    pub fn global(&self, name: &str) -> Option<Global> {
        self.0.globals.get(name).copied()
    }

    pub fn globals(&self) -> impl Iterator<Item = (&str, Global)> {
        let globals = self.0.globals.iter();
        globals.map(|(name, &global)| (name.as_str(), global))
    }
}

fn parse(bytes: &[u8]) -> Result<format::Image, LoadError> {
    let image = format::Image::parse(bytes)?;
    for import in format::imports(bytes)? {
        if let Some(sanitizer) = import.sanitizer
            && sanitizers::find(import.name).is_none()
        {
            let symbol = import.name.into();
            return Err(LoadError::NoSanitizer { symbol, sanitizer });
        }
    }
    Ok(image)
}

impl Kernel {
    pub fn name(&self) -> &str {
        &self.facts().name
    }

    pub fn parameters(&self) -> &[Parameter] {
        &self.facts().parameters
    }

    /// The end of the last parameter.
    pub fn argument_size(&self) -> usize {
        let last = self.parameters().last();
        last.map_or(0, |last| last.offset as usize + last.size as usize)
    }

    /// Bytes of static local memory.
    pub fn static_local(&self) -> u32 {
        self.facts().static_local
    }

    /// Whether it was built with `--check`.
    pub fn is_checked(&self) -> bool {
        self.uses(Uses::CHECKED)
    }

    pub(crate) fn uses(&self, operation: Uses) -> bool {
        self.facts().uses.has(operation)
    }

    pub(crate) fn lanes(&self) -> u32 {
        self.image.lanes()
    }

    /// In version 1, the entry for whole groups gives each work-item a stack if there are barriers.
    pub(crate) fn groups_entry_switches_stacks(&self) -> bool {
        self.image.0.version == 1 && self.uses(Uses::BARRIER)
    }

    pub(crate) fn item_entry(&self) -> ItemEntry {
        let entry = self.facts().item_entry;
        let entry = self.address(entry.expect("the parser has checked that it is there if needed"));
        // SAFETY: the format gives the entry this type, and the parser found it in the code.
        unsafe { mem::transmute::<usize, ItemEntry>(entry) }
    }

    pub(crate) fn groups_entry(&self) -> Option<GroupsEntry> {
        let entry = self.address(self.facts().groups_entry?);
        // SAFETY: as for the other entry.
        Some(unsafe { mem::transmute::<usize, GroupsEntry>(entry) })
    }

    pub(crate) fn image_addresses(&self) -> Range<usize> {
        self.address(0)..self.address(0) + self.image.0.size
    }

    fn address(&self, in_file: u64) -> usize {
        self.image.0.object.base + in_file as usize
    }

    fn facts(&self) -> &format::Kernel {
        &self.image.0.kernels[self.number]
    }
}

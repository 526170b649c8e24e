//! Memory of every kind, with the bytes that it holds once all work so far is done.

use fastrand::Rng;
use unittests::prelude::*;

use super::actor::LastUse;
use crate::support::*;

/// Few, so that a freed block is soon wanted again. The largest is staged in several pieces.
const SIZES: [usize; 8] = [8, 200, 200, 200, 5000, 5000, 5000, 300 * KIB];

enum Storage {
    Block(Block, ol_alloc_type_t),
    /// The registration is dropped before the pages.
    Own(Option<Registered>, Pages),
}

pub struct Buffer {
    storage: Storage,
    owner: Device,
    pub expected: Vec<u8>,
    pub last_use: LastUse,
}

impl Buffer {
    /// What is in it is for the caller to set.
    pub fn new(rng: &mut Rng, owner: Device) -> Self {
        let size = rng.choice(SIZES).unwrap();
        let pages = || Pages::new(size.div_ceil(PAGE));
        let storage = match rng.usize(..9) {
            0 => Storage::Own(None, pages()),
            1 | 2 => {
                let pages = pages();
                Storage::Own(Some(owner.register(*pages, size)), pages)
            }
            other => {
                let kind = KINDS[other % 3].1;
                Storage::Block(owner.alloc(kind, size), kind)
            }
        };
        Self {
            storage,
            owner,
            expected: vec![0; size],
            last_use: LastUse::Done,
        }
    }

    pub fn place(&self) -> Place {
        match &self.storage {
            Storage::Block(block, _) => **block,
            Storage::Own(_, pages) => **pages,
        }
    }

    /// Where kernels see it.
    pub fn on_device(&self) -> Place {
        match &self.storage {
            Storage::Own(Some(range), _) => range.pinned,
            _ => self.place(),
        }
    }

    pub fn size(&self) -> usize {
        self.expected.len()
    }

    /// Whether the library keeps it for work in flight when it is dropped.
    pub fn is_block(&self) -> bool {
        matches!(self.storage, Storage::Block(..))
    }

    pub fn suits_host(&self) -> bool {
        !matches!(self.storage, Storage::Block(_, OL_ALLOC_TYPE_DEVICE))
    }

    pub fn suits_kernels_of(&self, device: Device) -> bool {
        match self.storage {
            Storage::Block(_, OL_ALLOC_TYPE_DEVICE) => self.owner == device,
            Storage::Block(..) => self.owner.platform() == device.platform(),
            Storage::Own(ref range, _) => range.is_some() && self.owner == device,
        }
    }

    pub fn word(&self, index: usize) -> u64 {
        u64::from_ne_bytes(self.expected.as_chunks().0[index])
    }

    pub fn set_word(&mut self, index: usize, value: u64) {
        self.expected.as_chunks_mut().0[index] = value.to_ne_bytes();
    }

    /// No work on it is in flight.
    pub fn check(&self) {
        let kind = match &self.storage {
            Storage::Block(_, kind) => KINDS.iter().find(|it| it.1 == *kind).unwrap().0,
            Storage::Own(None, _) => "pageable",
            Storage::Own(Some(_), _) => "registered",
        };
        let what = format_args!("{} bytes of {kind} memory", self.size());
        assert_same(&self.place().read(self.size()), &self.expected, what);
    }
}

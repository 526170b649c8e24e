//! The memory that a kernel may touch: blocks, the image's variables and local memory.

use std::collections::BTreeMap;
use std::ffi::c_char;
use std::ops::Range;

/// How many blocks a thread remembers, so that most accesses take no lock.
const REMEMBERED: usize = 16;

/// The device's knowledge of its memory.
pub trait Blocks: Send + Sync {
    /// The block that holds `address`, or else the nearest one, live or freed.
    fn nearest(&self, address: usize) -> Option<Block>;
    /// Changes whenever an earlier answer may have become wrong.
    fn generation(&self) -> u64;
}

#[derive(Clone)]
pub struct Block {
    pub bytes: Range<usize>,
    /// Differs between two blocks that have the same address, one after the other.
    pub serial: u64,
    pub is_freed: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Space {
    Global,
    Local,
}

#[derive(Clone, Copy)]
pub enum Owner {
    Block(u64),
    FreedBlock,
    /// With its name.
    Variable(*const c_char),
}

#[derive(Clone, Copy)]
pub struct Region {
    pub start: usize,
    pub end: usize,
    pub space: Space,
    pub owner: Owner,
}

/// 0 only for an address inside.
fn distance(bytes: &Range<usize>, address: usize) -> usize {
    let past_end = address.saturating_add(1).saturating_sub(bytes.end);
    bytes.start.saturating_sub(address).max(past_end)
}

impl Block {
    pub fn distance_to(&self, address: usize) -> usize {
        distance(&self.bytes, address)
    }
}

impl Region {
    fn distance_to(&self, address: usize) -> usize {
        distance(&(self.start..self.end), address)
    }
}

impl From<Block> for Region {
    fn from(block: Block) -> Self {
        Self {
            start: block.bytes.start,
            end: block.bytes.end,
            space: Space::Global,
            owner: if block.is_freed {
                Owner::FreedBlock
            } else {
                Owner::Block(block.serial)
            },
        }
    }
}

pub struct Regions<'a> {
    blocks: &'a dyn Blocks,
    variables: BTreeMap<usize, Region>,
    recent: Vec<Region>,
    generation: u64,
}

impl<'a> Regions<'a> {
    pub fn new(blocks: &'a dyn Blocks) -> Self {
        Self {
            blocks,
            variables: BTreeMap::new(),
            recent: Vec::new(),
            generation: 0,
        }
    }

    /// Every image has one at least, for its dynamic local memory.
    pub fn lacks_variables(&self) -> bool {
        self.variables.is_empty()
    }

    pub fn declare(
        &mut self,
        Range { start, end }: Range<usize>,
        space: Space,
        name: *const c_char,
    ) {
        let owner = Owner::Variable(name);
        self.variables.insert(
            start,
            Region {
                start,
                end,
                space,
                owner,
            },
        );
    }

    pub fn at(&mut self, address: usize) -> Option<Region> {
        let holds = |region: &Region| (region.start..region.end).contains(&address);
        let generation = self.blocks.generation();
        if std::mem::replace(&mut self.generation, generation) != generation {
            self.recent.clear();
        }
        if let Some(&region) = self.recent.iter().find(|region| holds(region)) {
            return Some(region);
        }
        let region = self.nearest(address).filter(holds)?;
        self.recent.truncate(REMEMBERED - 1);
        self.recent.insert(0, region);
        Some(region)
    }

    fn nearest(&self, address: usize) -> Option<Region> {
        let below = self.variables.range(..=address).next_back();
        let variables = below
            .into_iter()
            .chain(self.variables.range(address..).next());
        let regions = variables
            .map(|(_, &region)| region)
            .chain(self.blocks.nearest(address).map(Region::from));
        regions.min_by_key(|region| region.distance_to(address))
    }

    /// The live region that holds all of `bytes`, or else the one that the access was meant for.
    /// `origin` is the pointer that the address was computed from, or 0. It counts only at the start of
    /// a region: elsewhere it may be another's pointer with an offset taken off.
    pub fn holding(
        &mut self,
        bytes: &Range<usize>,
        origin: usize,
    ) -> Result<Region, Option<Region>> {
        /// An access that is farther than this from everything has nothing to do with it.
        const NEAR: usize = 256;
        let origin = (origin != 0)
            .then(|| self.at(origin).filter(|it| it.start == origin))
            .flatten();
        let meant = origin.or_else(|| self.at(bytes.start));
        match meant {
            Some(Region {
                owner: Owner::FreedBlock,
                ..
            }) => Err(meant),
            Some(region) if region.start <= bytes.start && bytes.end <= region.end => Ok(region),
            Some(_) => Err(meant),
            None => Err(self
                .nearest(bytes.start)
                .filter(|region| region.distance_to(bytes.start) <= NEAR)),
        }
    }
}

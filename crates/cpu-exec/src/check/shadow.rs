//! The last accesses of each word that a launch has touched.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use super::order::Clocks;
use super::regions::{Owner, Region, Space};
use crate::lock;

/// The bytes of memory that one page of the shadow covers.
const PAGE: usize = 1024;
const WORD: usize = 4;
/// How many pages a thread can find without asking the launch's table.
const REMEMBERED: usize = 1024;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Read,
    Write,
    AtomicRead,
    AtomicWrite,
    /// Of local memory, by code that counts on its wave's lockstep. It is atomic only in that wave.
    LockstepRead,
}

impl Kind {
    pub fn is_atomic(self) -> bool {
        matches!(self, Self::AtomicRead | Self::AtomicWrite)
    }

    fn writes(self) -> bool {
        matches!(self, Self::Write | Self::AtomicWrite)
    }
}

impl Access {
    fn conflicts_with(self, other: Self, clocks: &Clocks) -> bool {
        let is_atomic = |kind: Kind| {
            kind.is_atomic() || kind == Kind::LockstepRead && clocks.share_a_wave(self, other)
        };
        let kinds = [self.kind, other.kind];
        kinds.into_iter().any(Kind::writes) && !kinds.into_iter().all(is_atomic)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Access {
    pub group: u32,
    /// On the group's clock.
    pub time: u32,
    /// The offset in the image of a text that says where in the source it is.
    pub place: u32,
    pub item: u16,
    pub kind: Kind,
}

/// What an access has to do with the contents of the memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Value {
    Needed,
    PartlyNeeded,
    Ignored,
    Replaced,
    /// Replaced by up to eight known bytes.
    Stored(u64),
}

pub enum Clash {
    /// With this earlier access.
    Race(Access),
    Unwritten,
    NoRoom,
}

/// A word, or a byte of a page in which something smaller than a word was touched.
#[derive(Clone, Copy, Default)]
struct Cell {
    write: Option<Access>,
    /// What that write stored, if it is known.
    stored: Option<u32>,
    /// Two of the accesses since, which need not exclude each other: the oldest that is not known to
    /// be over, and a later one. A third can only repeat a race that one of these shows, unless
    /// something orders those two alone.
    others: [Option<Access>; 2],
    /// The last group that wrote it in any way.
    writer: Option<u32>,
}

impl Cell {
    fn record(
        &mut self,
        access: Access,
        stored: Option<u32>,
        space: Space,
        clocks: &Clocks,
    ) -> Result<(), Clash> {
        // Each group has local memory of its own, so the last group's accesses do not count.
        let newest = self.others[0].or(self.write);
        if space == Space::Local && newest.is_some_and(|newest| newest.group != access.group) {
            *self = Self::default();
        }
        // Work-items that all store one value, as when they raise a flag, agree in any order.
        let repeats = stored.is_some() && stored == self.stored;
        let mut is_repeat = false;
        for earlier in self.others.into_iter().chain([self.write]).flatten() {
            if earlier.conflicts_with(access, clocks) && !clocks.precedes(earlier, access) {
                if !repeats || earlier.kind != Kind::Write {
                    return Err(Clash::Race(earlier));
                }
                is_repeat = true;
            }
        }
        if access.kind.writes() {
            self.writer = Some(access.group);
        }
        if access.kind == Kind::Write && !is_repeat {
            (self.write, self.stored, self.others) = (Some(access), stored, [None; 2]);
            return Ok(());
        }
        let is_over = |old: Access| {
            old.kind == access.kind && clocks.precedes_in_group(old, access)
                || space == Space::Local && clocks.is_before_barrier(old)
        };
        let is_strangers = |old: Access| old.group != access.group;
        match self.others {
            [oldest, _] if oldest.is_none_or(is_over) => self.others[0] = Some(access),
            // Another group's access is the one that no barrier will order.
            [Some(oldest), Some(later)] if is_strangers(later) && !is_strangers(oldest) => {
                self.others = [Some(later), Some(access)];
            }
            _ => self.others[1] = Some(access),
        }
        Ok(())
    }
}

#[derive(Default)]
struct Page(Vec<Cell>);

impl Page {
    /// The cells of these bytes, and how many bytes each stands for.
    fn cells(&mut self, bytes: Range<usize>, pages: &Pages) -> Result<(&mut [Cell], usize), Clash> {
        if self.0.is_empty() {
            pages.make_room(PAGE / WORD)?;
            self.0 = vec![Cell::default(); PAGE / WORD];
        }
        if self.0.len() < PAGE && !(bytes.start | bytes.end).is_multiple_of(WORD) {
            pages.make_room(PAGE - PAGE / WORD)?;
            let split = |&cell: &Cell| {
                [0, 8, 16, 24].map(|shift| Cell {
                    stored: cell.stored.map(|word| word >> shift & 0xff),
                    ..cell
                })
            };
            self.0 = self.0.iter().flat_map(split).collect();
        }
        Ok(match self.0.len() {
            PAGE => (&mut self.0[bytes], 1),
            _ => (&mut self.0[bytes.start / WORD..bytes.end / WORD], WORD),
        })
    }
}

/// A block's serial number, or 0 for a variable, and the page's address.
type Key = (u64, usize);

pub struct Pages {
    all: Mutex<HashMap<Key, Arc<Mutex<Page>>>>,
    bytes: AtomicUsize,
    limit: usize,
}

impl Pages {
    /// They may take half of the memory that the process can have.
    pub fn new() -> Self {
        // SAFETY: `sysconf` has no preconditions.
        let pages = unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) } as u64;
        let limits = [libc::RLIMIT_AS, libc::RLIMIT_DATA, libc::RLIMIT_RSS].map(|resource| {
            let mut limit = libc::rlimit {
                rlim_cur: u64::MAX,
                rlim_max: u64::MAX,
            };
            // SAFETY: the pointer is to a whole `rlimit`.
            unsafe { libc::getrlimit(resource, &mut limit) };
            limit.rlim_cur
        });
        Self {
            all: Mutex::default(),
            bytes: AtomicUsize::new(0),
            limit: limits.into_iter().fold(pages * 4096, u64::min) as usize / 2,
        }
    }

    pub fn limit(&self) -> usize {
        self.limit
    }

    /// Whether the limit leaves room for so many bytes of other records.
    pub fn leave_room_for(&self, bytes: usize) -> bool {
        self.bytes.load(Relaxed) + bytes <= self.limit
    }

    fn make_room(&self, cells: usize) -> Result<(), Clash> {
        let before = self.bytes.fetch_add(cells * size_of::<Cell>(), Relaxed);
        (before < self.limit).then_some(()).ok_or(Clash::NoRoom)
    }
}

/// One thread's way to the launch's pages. Those of its local memory are among them, since each
/// thread has that at other addresses.
pub struct Shadow<'a> {
    pages: &'a Pages,
    recent: Vec<Option<(Key, Arc<Mutex<Page>>)>>,
}

impl<'a> Shadow<'a> {
    pub fn new(pages: &'a Pages) -> Self {
        Self {
            pages,
            recent: vec![None; REMEMBERED],
        }
    }

    fn page(&mut self, key: Key) -> &Mutex<Page> {
        // Arrays are often a power of two apart.
        let hash = (key.1 as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
        let slot = &mut self.recent[hash as usize % REMEMBERED];
        slot.take_if(|(known, _)| *known != key);
        let find = || (key, lock(&self.pages.all).entry(key).or_default().clone());
        &slot.get_or_insert_with(find).1
    }

    pub fn record(
        &mut self,
        region: &Region,
        bytes: Range<usize>,
        access: Access,
        value: Value,
        clocks: &Clocks,
    ) -> Result<(), Clash> {
        let serial = match region.owner {
            Owner::Block(serial) => serial,
            _ => 0,
        };
        let (mut at, mut any_written, mut all_written) = (bytes.start, false, true);
        let pages = self.pages;
        while at < bytes.end {
            let start = at - at % PAGE;
            let mut page = lock(self.page((serial, start)));
            let (cells, size) = page.cells(at - start..PAGE.min(bytes.end - start), pages)?;
            for cell in cells {
                let is_written = cell.writer == Some(access.group);
                (any_written, all_written) = (any_written || is_written, all_written && is_written);
                let stored = match value {
                    Value::Stored(all) => {
                        Some((all >> (8 * (at - bytes.start))) as u32 & u32::MAX >> (32 - 8 * size))
                    }
                    _ => None,
                };
                cell.record(access, stored, region.space, clocks)?;
                at += size;
            }
        }
        match value {
            _ if region.space == Space::Global => Ok(()),
            Value::Needed if !all_written => Err(Clash::Unwritten),
            Value::PartlyNeeded if !any_written => Err(Clash::Unwritten),
            _ => Ok(()),
        }
    }
}

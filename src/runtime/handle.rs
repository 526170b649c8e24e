//! Handles: numbers that name an object, and that are recognised when stale or foreign.
//!
//! A handle is never dereferenced. It still looks like an aligned user-space pointer, because
//! language runtimes keep tags in a pointer's low three bits and above its 47th.

use std::marker::PhantomData;

use crossbeam_utils::CachePadded;

use super::sync::{Mutex, rank};
use crate::error::{Error, Result, bail};
use crate::types::Errc;

const INDEX_SHIFT: u32 = 3;
const GENERATION_SHIFT: u32 = 28;
const KIND_SHIFT: u32 = 44;
pub const SLOTS: usize = 1 << (GENERATION_SHIFT - INDEX_SHIFT);

/// What tells the handles of one type of object from all others.
pub trait Object {
    /// From 1 to 7.
    const KIND: usize;
    const NAME: &'static str;
    const INVALID: Errc;
}

pub struct Handle<T>(usize, PhantomData<fn() -> T>);

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Handle<T> {}

impl<T> Handle<T> {
    pub const fn from_bits(bits: usize) -> Self {
        Self(bits, PhantomData)
    }

    pub const fn bits(self) -> usize {
        self.0
    }
}

impl<T: Object> Handle<T> {
    pub(super) fn new(index: usize, generation: u16) -> Self {
        let generation = usize::from(generation) << GENERATION_SHIFT;
        Self::from_bits(T::KIND << KIND_SHIFT | generation | index << INDEX_SHIFT)
    }

    pub(super) fn index(self) -> usize {
        (self.0 >> INDEX_SHIFT) % SLOTS
    }

    /// The next handle of the same slot, unless that has used up its generations. So no handle is
    /// ever made twice.
    pub(super) fn successor(self) -> Option<Self> {
        let generation = (self.0 >> GENERATION_SHIFT) as u16;
        Some(Self::new(self.index(), generation.checked_add(1)?))
    }

    pub(super) fn is_generation(self, generation: u16) -> bool {
        self.0 == Self::new(self.index(), generation).0
    }

    #[cold]
    pub(super) fn invalid(self) -> Error {
        let name = T::NAME;
        let cause = if self.0 >> KIND_SHIFT == T::KIND {
            format!("the {name} {:#x} no longer exists", self.0)
        } else {
            format!("{:#x} is no {name} handle", self.0)
        };
        Error::new(T::INVALID, cause)
    }
}

/// Threads that use different shards do not contend.
const SHARDS: usize = 16;

/// The live objects of type `T`, each stored as a `V` that is cheap to clone.
pub struct Table<T, V>([CachePadded<Mutex<Shard<T, V>, { rank::LEAF }>>; SHARDS]);

struct Shard<T, V> {
    /// Each with the handle that names it, or will name it next.
    slots: Vec<(Handle<T>, Option<V>)>,
    vacant: Vec<usize>,
}

impl<T: Object, V: Clone> Table<T, V> {
    pub const fn new() -> Self {
        Self(
            [const {
                CachePadded::new(Mutex::new(Shard {
                    slots: Vec::new(),
                    vacant: Vec::new(),
                }))
            }; SHARDS],
        )
    }

    /// Values with the same `affinity` share a shard, while that has room.
    pub fn insert(&self, affinity: usize, value: V) -> Result<Handle<T>> {
        for number in (affinity..affinity + SHARDS).map(|number| number % SHARDS) {
            let mut shard = self.0[number].lock();
            if let Some(place) = shard.vacant.pop() {
                shard.slots[place].1 = Some(value);
                return Ok(shard.slots[place].0);
            }
            let index = shard.slots.len() * SHARDS + number;
            if index < SLOTS {
                let handle = Handle::new(index, 0);
                shard.slots.push((handle, Some(value)));
                return Ok(handle);
            }
        }
        bail!(OutOfResources, "all {SLOTS} {} handles are in use", T::NAME)
    }

    #[inline]
    pub fn get(&self, handle: Handle<T>) -> Result<V> {
        let shard = self.0[handle.index() % SHARDS].lock();
        match shard.slots.get(handle.index() / SHARDS) {
            Some((own, Some(value))) if own.0 == handle.0 => Ok(value.clone()),
            _ => Err(handle.invalid()),
        }
    }

    pub fn remove(&self, handle: Handle<T>) -> Result<V> {
        let (mut shard, place) = (
            self.0[handle.index() % SHARDS].lock(),
            handle.index() / SHARDS,
        );
        let is_it = (shard.slots.get(place)).is_some_and(|(own, _)| own.0 == handle.0);
        let removed = is_it.then(|| shard.vacate(place)).flatten();
        removed.ok_or_else(|| handle.invalid())
    }

    pub fn count(&self) -> usize {
        let live = |shard: &Shard<T, V>| shard.slots.iter().filter(|it| it.1.is_some()).count();
        self.0.iter().map(|shard| live(&shard.lock())).sum()
    }

    pub fn remove_all(&self) -> Vec<V> {
        let mut values = Vec::new();
        for mut shard in self.0.iter().map(|shard| shard.lock()) {
            values.extend((0..shard.slots.len()).filter_map(|place| shard.vacate(place)));
        }
        values
    }
}

impl<T: Object, V> Shard<T, V> {
    fn vacate(&mut self, place: usize) -> Option<V> {
        let (handle, value) = &mut self.slots[place];
        let value = value.take()?;
        if let Some(next) = handle.successor() {
            *handle = next;
            self.vacant.push(place);
        }
        Some(value)
    }
}

//! Mutexes with a rank. A thread may wait only for a lock of a higher rank than all that it holds,
//! which rules out deadlock among them. Debug builds check that.

use std::cell::Cell;

use lock_api::{GuardNoSend, RawMutex};

use crate::raw_lock::RawLock;

const RANKS: usize = 32;

pub type Mutex<T, const RANK: usize> = lock_api::Mutex<Ranked<RANK>, T>;
pub type Guard<'a, T, const RANK: usize> = lock_api::MutexGuard<'a, Ranked<RANK>, T>;

thread_local! {
    /// How many locks of each rank this thread holds.
    static HELD: Cell<[u8; RANKS]> = const { Cell::new([0; RANKS]) };
}

pub struct Ranked<const RANK: usize>(RawLock);

impl<const RANK: usize> Ranked<RANK> {
    #[inline]
    fn count(change: i8) {
        if cfg!(debug_assertions) {
            // A thread-local's destructor may take a lock, after this one is gone.
            _ = HELD.try_with(|counts| {
                let mut held = counts.get();
                held[RANK] = held[RANK].wrapping_add_signed(change);
                counts.set(held);
            });
        }
    }
}

// SAFETY: all locking is left to the inner lock.
unsafe impl<const RANK: usize> RawMutex for Ranked<RANK> {
    const INIT: Self = Self(RawLock::INIT);

    type GuardMarker = GuardNoSend;

    #[inline]
    fn lock(&self) {
        if cfg!(debug_assertions)
            && let Some(held) = (RANK..RANKS).find(|rank| HELD.get()[*rank] > 0)
        {
            panic!("a lock of rank {RANK} is taken under one of rank {held}");
        }
        self.0.lock();
        Self::count(1);
    }

    #[inline]
    fn try_lock(&self) -> bool {
        let locked = self.0.try_lock();
        Self::count(locked.into());
        locked
    }

    #[inline]
    unsafe fn unlock(&self) {
        Self::count(-1);
        // SAFETY: the caller holds the lock.
        unsafe { self.0.unlock() }
    }

    fn is_locked(&self) -> bool {
        self.0.is_locked()
    }
}

#[cfg(all(test, debug_assertions))]
mod tests {
    use super::Mutex;

    #[test]
    #[should_panic(expected = "rank 1 is taken under one of rank 2")]
    fn only_the_rising_order_is_allowed() {
        let (low, high) = (Mutex::<(), 1>::new(()), Mutex::<(), 2>::new(()));
        drop((low.lock(), high.lock()));
        drop((high.lock(), low.lock()));
    }
}

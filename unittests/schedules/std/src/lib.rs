//! Stands in for `std`, `parking_lot` and `crossbeam_utils`, so that code written for those runs
//! unchanged under shuttle. What could block is left out unless it is modelled: using it is a
//! compile error, and never a wait that the scheduler cannot see.

mod condvar;
mod local;
mod locks;
pub mod schedule;
pub mod thread;
pub mod time;
mod waiters;

pub use std::*;

pub use condvar::Condvar;
pub use crossbeam_utils::CachePadded;
pub use locks::{Mutex, MutexGuard, Raw as RawLock, RwLock, RwLockReadGuard, RwLockWriteGuard};

pub mod sync {
    pub use shuttle::sync::atomic;
    pub use std::sync::{Arc, LazyLock, Once, OnceLock, PoisonError, Weak};

    pub use crate::locks::ShardedLock;
}

pub mod hint {
    pub use std::hint::*;

    pub use crate::thread::yield_now as spin_loop;
}

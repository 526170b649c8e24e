//! The right to run the application's host functions and handlers. LLVM's server runs one at a
//! time, and applications rely on that without knowing.

use std::cell::Cell;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};

use crate::backoff::Backoff;
use crate::rpc::wire::later;

static IS_TAKEN: AtomicBool = AtomicBool::new(false);

thread_local! {
    static IS_OURS: Cell<bool> = const { Cell::new(false) };
}

/// It is dropped before its call next waits for the client, and so on the thread that took it.
pub struct Exclusive(());

impl Exclusive {
    pub async fn wait() -> Self {
        while !try_take() {
            later().await;
        }
        Self(())
    }
}

impl Drop for Exclusive {
    fn drop(&mut self) {
        give_up();
    }
}

/// Does a wait inside the library. If this thread is in a host function, the next may run
/// meanwhile, since the work that it waits for may need that.
pub fn while_waiting<T>(wait: impl FnOnce() -> T) -> T {
    if !IS_OURS.get() {
        return wait();
    }
    give_up();
    let result = wait();
    Backoff::default().until(try_take);
    result
}

fn try_take() -> bool {
    IS_OURS.set(!IS_TAKEN.swap(true, Acquire));
    IS_OURS.get()
}

fn give_up() {
    if IS_OURS.replace(false) {
        IS_TAKEN.store(false, Release);
    }
}

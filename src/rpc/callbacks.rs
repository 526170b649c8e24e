//! The program's callbacks for all calls of a platform's kernels. Unlike a handler, a callback
//! works on the port's own memory, and waits for the client by itself.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};

use parking_lot::RwLock;

pub use super::wire::OpenPort;

/// It leaves `answer` and `is_ours` as its last step has left the port.
pub type Callback = dyn Fn(&mut OpenPort) -> Verdict + Send + Sync;

pub enum Verdict {
    Served,
    Declined,
    Failed(u32),
}

struct Registered {
    platform: usize,
    key: usize,
    callback: Arc<Callback>,
}

static CALLBACKS: RwLock<Vec<Registered>> = RwLock::new(Vec::new());
/// Spares each call the lock while there are none.
static EXIST: AtomicBool = AtomicBool::new(false);

/// Does nothing if the platform has a callback with this `key`.
pub fn register(platform: usize, key: usize, callback: Arc<Callback>) {
    let mut all = CALLBACKS.write();
    if !all
        .iter()
        .any(|it| (it.platform, it.key) == (platform, key))
    {
        all.push(Registered {
            platform,
            key,
            callback,
        });
        EXIST.store(true, Release);
    }
}

pub(super) fn unregister_all() {
    CALLBACKS.write().clear();
    EXIST.store(false, Release);
}

#[inline]
pub(super) fn exist() -> bool {
    EXIST.load(Acquire)
}

/// By the order of registration.
pub(super) fn get(platform: usize, index: usize) -> Option<Arc<Callback>> {
    let all = CALLBACKS.read();
    let mut own = all.iter().filter(|it| it.platform == platform);
    own.nth(index).map(|it| it.callback.clone())
}

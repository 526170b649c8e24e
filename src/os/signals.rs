//! Signal masks.

use std::mem::MaybeUninit;
use std::ptr;

#[derive(Clone, Copy)]
pub struct SignalMask(libc::sigset_t);

impl SignalMask {
    pub fn of_this_thread() -> Self {
        Self::exchange(ptr::null())
    }

    /// Blocks all but the signals that a thread raises by faulting, and the profiler's.
    pub(super) fn asynchronous() -> Self {
        use libc::{SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGPIPE, SIGPROF, SIGSEGV, SIGSYS, SIGTRAP};
        let mut blocked = MaybeUninit::uninit();
        // SAFETY: `sigfillset` initialises the set.
        unsafe {
            libc::sigfillset(blocked.as_mut_ptr());
            for own in [
                SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGPIPE, SIGPROF, SIGSEGV, SIGSYS, SIGTRAP,
            ] {
                libc::sigdelset(blocked.as_mut_ptr(), own);
            }
            Self(blocked.assume_init())
        }
    }

    /// Runs `action` with this mask. Threads and processes that it starts inherit the mask.
    pub fn apply<T>(&self, action: impl FnOnce() -> T) -> T {
        let before = Self::exchange(&self.0);
        let result = action();
        Self::exchange(&before.0);
        result
    }

    /// Gives the thread's mask, and replaces it unless `new` is null.
    fn exchange(new: *const libc::sigset_t) -> Self {
        let mut old = MaybeUninit::zeroed();
        // SAFETY: `new` is null or a set, and zeros are a set too.
        unsafe {
            libc::pthread_sigmask(libc::SIG_SETMASK, new, old.as_mut_ptr());
            Self(old.assume_init())
        }
    }
}

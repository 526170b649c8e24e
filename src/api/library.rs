//! Starting and stopping.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::error::{Result, bail};
use crate::runtime::RUNTIME;
use crate::start::Start;
use crate::types::{CEnum, InitArgs, PlatformBackend};
use crate::{logging, panics, profiler};

static TRACE: AtomicBool = AtomicBool::new(false);
static WATCHED: AtomicBool = AtomicBool::new(false);

/// Whether calls are traced or timed: all that an entry point asks when they are not.
#[inline]
pub fn calls_are_watched() -> bool {
    WATCHED.load(Relaxed)
}

pub fn trace_was_asked_for() -> bool {
    TRACE.load(Relaxed)
}

pub fn init() -> Result<()> {
    start(&Start::default())
}

/// # Safety
/// `arguments` is NULL, or is what the header says.
pub unsafe fn init_with(arguments: *const InitArgs) -> Result<()> {
    let is_read = !arguments.is_null() && !RUNTIME.is_running();
    // SAFETY: the caller vouches for it.
    let backends = is_read
        .then(|| unsafe { backends_in(arguments) })
        .transpose()?
        .flatten();
    start(&Start {
        backends: backends.as_deref(),
        host_has_queues: true,
        ..Start::default()
    })
}

/// `None` if the program leaves the choice to us.
unsafe fn backends_in(arguments: *const InitArgs) -> Result<Option<Vec<PlatformBackend>>> {
    // SAFETY: every version of the struct starts with its size.
    let (size, needed) = (
        unsafe { arguments.cast::<usize>().read_unaligned() },
        size_of::<InitArgs>(),
    );
    if size < needed {
        bail!(
            InvalidSize,
            "InitArgs->Size is {size}, but ol_init_args_t has {needed} bytes"
        );
    }
    // SAFETY: the whole struct is there.
    let InitArgs {
        num_platforms: count,
        platforms,
        ..
    } = unsafe { arguments.read_unaligned() };
    if count > 0 && platforms.is_null() {
        bail!(
            InvalidNullPointer,
            "InitArgs->NumPlatforms is {count}, but Platforms is NULL"
        );
    }
    // SAFETY: the list has that many entries.
    let listed = (0..count as usize).map(|index| unsafe { platforms.add(index).read_unaligned() });
    Ok((count > 0).then(|| {
        listed
            .filter_map(|it| PlatformBackend::from_number(it.0))
            .collect()
    }))
}

fn start(start: &Start<'_>) -> Result<()> {
    if !RUNTIME.is_running() {
        logging::start();
        panics::log_them();
        // As in LLVM, any value counts, even an empty one.
        TRACE.store(std::env::var_os("OFFLOAD_TRACE").is_some(), Relaxed);
    }
    let started = RUNTIME.start(start);
    WATCHED.store(trace_was_asked_for() || profiler::is_on(), Relaxed);
    started
}

pub fn shut_down() -> Result<()> {
    RUNTIME.stop()
}

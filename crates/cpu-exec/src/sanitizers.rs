//! Working with the sanitizers and valgrind, when the application runs under one.

use std::mem;
use std::ops::Range;
use std::sync::LazyLock;

use libloading::os::unix::Library;

type Unpoison = unsafe extern "C" fn(usize, usize);

static UNPOISON: LazyLock<Option<Unpoison>> = LazyLock::new(|| {
    let address = find("__asan_unpoison_memory_region")?;
    // SAFETY: this is the function's type, and the sanitizer's runtime is never unloaded.
    Some(unsafe { mem::transmute::<*const (), Unpoison>(address) })
});

type Annotation = unsafe extern "C" fn(*const ());

static ACQUIRE_AND_RELEASE: LazyLock<Option<[Annotation; 2]>> = LazyLock::new(|| {
    let addresses = [find("__tsan_acquire")?, find("__tsan_release")?];
    // SAFETY: this is the functions' type, and the sanitizer's runtime is never unloaded.
    Some(addresses.map(|address| unsafe { mem::transmute::<*const (), Annotation>(address) }))
});

/// ThreadSanitizer cannot see this library's own synchronisation. This tells it that all that came
/// before earlier calls, on any thread, comes before what follows this one.
#[inline]
pub fn show_order_to_sanitizer() {
    for annotate in ACQUIRE_AND_RELEASE.iter().flatten() {
        // SAFETY: it changes only the sanitizer's own records, under any address.
        unsafe { annotate((&raw const ACQUIRE_AND_RELEASE).cast()) };
    }
}

/// The address of one of a sanitizer's symbols, if the process has it.
pub fn find(name: &str) -> Option<*const ()> {
    // SAFETY: any symbol can be taken as an address.
    let symbol = unsafe { Library::this().get(name.as_bytes()) };
    symbol.ok().map(|address| *address)
}

/// Whether something in the process reports accesses outside of `malloc`'s blocks.
pub fn memory_is_checked() -> bool {
    UNPOISON.is_some() || is_preloaded("vgpreload_memcheck")
}

/// With any of its tools.
pub fn is_under_valgrind() -> bool {
    is_preloaded("vgpreload_core")
}

fn is_preloaded(library: &str) -> bool {
    std::env::var("LD_PRELOAD").is_ok_and(|preloads| preloads.contains(library))
}

/// Clears the red zones of functions that never returned, which would be false alarms later.
pub fn forget_frames(stacks: impl Iterator<Item = Range<usize>>) {
    if let Some(unpoison) = *UNPOISON {
        // SAFETY: it changes only the sanitizer's own records.
        stacks.for_each(|stack| unsafe { unpoison(stack.start, stack.len()) });
    }
}

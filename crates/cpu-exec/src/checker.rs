//! Working with AddressSanitizer and valgrind, when the program runs under one.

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

/// The address of one of a sanitizer's symbols, if the process has it.
pub fn find(name: &str) -> Option<*const ()> {
    // SAFETY: any symbol can be taken as an address.
    let symbol = unsafe { Library::this().get(name.as_bytes()) };
    symbol.ok().map(|address| *address)
}

/// Whether something in the process reports accesses outside of `malloc`'s blocks.
pub fn memory_is_checked() -> bool {
    let preloads = std::env::var("LD_PRELOAD").unwrap_or_default();
    UNPOISON.is_some() || preloads.contains("vgpreload_memcheck")
}

/// Clears the red zones of functions that never returned, which would be false alarms later.
pub fn forget_frames(stacks: impl Iterator<Item = Range<usize>>) {
    if let Some(unpoison) = *UNPOISON {
        // SAFETY: it changes only the sanitizer's own records.
        stacks.for_each(|stack| unsafe { unpoison(stack.start, stack.len()) });
    }
}

//! The stacks of a group's work-items: one mapping, of which only what is touched takes memory.

use std::num::NonZero;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{io, ptr};

use corosensei::stack::valgrind::ValgrindStackRegistration;
use offload_images::cpu::STACK_SIZE;

const PAGE: usize = 4096;
/// A guard page below, and a page above in which the top moves.
const STRIDE: usize = PAGE + STACK_SIZE + 2 * PAGE;

/// Each guard splits the mapping, and Linux allows a process 65,530 pieces. Past this many guards,
/// stacks go without rather than starve the program of mappings.
const MAX_GUARDS: usize = 16 << 10;
static GUARDS: AtomicUsize = AtomicUsize::new(0);

pub struct Stacks {
    mapping: Range<usize>,
    tops: Vec<usize>,
    guards: usize,
    _valgrind: Vec<ValgrindStackRegistration>,
}

/// One stack, lent to a fibre.
pub struct Stack(pub Range<usize>);

impl Stacks {
    pub fn new(count: usize) -> io::Result<Self> {
        use libc::{MAP_ANONYMOUS, MAP_NORESERVE, MAP_PRIVATE, MAP_STACK, PROT_READ, PROT_WRITE};
        let (size, flags) = (
            count * STRIDE,
            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK,
        );
        // SAFETY: a new mapping, at an address of the kernel's choice.
        let start =
            unsafe { libc::mmap(ptr::null_mut(), size, PROT_READ | PROT_WRITE, flags, -1, 0) };
        if start == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        let spare = MAX_GUARDS.saturating_sub(GUARDS.load(Ordering::Relaxed));
        let guards = count.min(spare.max(1));
        GUARDS.fetch_add(guards, Ordering::Relaxed);
        let bottoms = (0..count).map(|index| start.wrapping_byte_add(index * STRIDE));
        // SAFETY: all of this is inside the new mapping. A failure costs memory or a guard.
        unsafe {
            libc::madvise(start, size, libc::MADV_NOHUGEPAGE);
            for bottom in bottoms.clone().take(guards) {
                libc::mprotect(bottom, PAGE, libc::PROT_NONE);
            }
        }
        // Tops at one offset in their pages would all compete for the same few cache lines.
        let tops = bottoms
            .clone()
            .zip(0..)
            .map(|(bottom, index)| bottom.expose_provenance() + STRIDE - index * 3 * 64 % PAGE);
        let register =
            |bottom: *mut libc::c_void| ValgrindStackRegistration::new(bottom.cast(), STRIDE);
        Ok(Self {
            mapping: start.addr()..start.addr() + size,
            tops: tops.collect(),
            guards,
            _valgrind: bottoms.map(register).collect(),
        })
    }

    pub fn mapping(&self) -> Range<usize> {
        self.mapping.clone()
    }

    pub fn tops(&self) -> &[usize] {
        &self.tops
    }

    pub fn get(&self, index: usize) -> Stack {
        Stack(self.mapping.start + index * STRIDE..self.tops[index])
    }
}

impl Drop for Stacks {
    fn drop(&mut self) {
        GUARDS.fetch_sub(self.guards, Ordering::Relaxed);
        let start = ptr::with_exposed_provenance_mut(self.mapping.start);
        // SAFETY: the mapping is ours, and no fibre outlasts a run.
        unsafe { libc::munmap(start, self.mapping.len()) };
    }
}

// SAFETY: the range is writable but for its guard, aligned, and far larger than the minimum.
unsafe impl corosensei::stack::Stack for Stack {
    fn base(&self) -> NonZero<usize> {
        NonZero::new(self.0.end).expect("a mapping is never at 0")
    }

    fn limit(&self) -> NonZero<usize> {
        NonZero::new(self.0.start).expect("a mapping is never at 0")
    }
}

//! The stacks that kernels run on. Each has a guard page, and only what is touched takes memory.

use std::num::NonZero;
use std::ops::{Deref, Range};
use std::sync::{Mutex, MutexGuard};
use std::{io, ptr};

use corosensei::stack::valgrind::ValgrindStackRegistration;
use offload_images::cpu::STACK_SIZE;

const PAGE: usize = 4096;

/// Each guard splits a mapping in two, and Linux allows a process 65,530 pieces. So no more
/// work-items than this have stacks at once, and the application keeps half of the pieces.
const MAX_ITEM_STACKS: usize = 16 << 10;

/// How many groups of this size can have their stacks at once.
pub fn most_resident_groups(group_size: u32) -> u32 {
    MAX_ITEM_STACKS as u32 / group_size.next_power_of_two()
}

/// Stacks in one mapping.
pub struct Stacks {
    mapping: Range<usize>,
    stride: usize,
    tops: Vec<usize>,
    _valgrind: Vec<ValgrindStackRegistration>,
}

/// One stack, lent to a fibre.
pub struct Stack(pub Range<usize>);

impl Stacks {
    pub fn new(count: usize, size: usize) -> io::Result<Self> {
        use libc::{MAP_ANONYMOUS, MAP_NORESERVE, MAP_PRIVATE, MAP_STACK, PROT_READ, PROT_WRITE};
        // The guard below, and room above in which the top moves.
        let stride = PAGE + size + 2 * PAGE;
        let (total, flags) = (
            count * stride,
            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK,
        );
        // SAFETY: a new mapping, at an address of the kernel's choice.
        let start =
            unsafe { libc::mmap(ptr::null_mut(), total, PROT_READ | PROT_WRITE, flags, -1, 0) };
        if start == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        let bottoms = (0..count).map(|index| start.wrapping_byte_add(index * stride));
        // Tops at one offset in their pages would all compete for the same few cache lines.
        let tops = bottoms
            .clone()
            .zip(0..)
            .map(|(bottom, index)| bottom.expose_provenance() + stride - index * 3 * 64 % PAGE);
        let register =
            |bottom: *mut libc::c_void| ValgrindStackRegistration::new(bottom.cast(), stride);
        let stacks = Self {
            mapping: start.addr()..start.addr() + total,
            stride,
            tops: tops.collect(),
            _valgrind: bottoms.clone().map(register).collect(),
        };
        // SAFETY: advice changes no contents.
        unsafe { libc::madvise(start, total, libc::MADV_NOHUGEPAGE) };
        for bottom in bottoms {
            // SAFETY: the page is inside the new mapping.
            if unsafe { libc::mprotect(bottom, PAGE, libc::PROT_NONE) } != 0 {
                return Err(io::Error::last_os_error());
            }
        }
        Ok(stacks)
    }

    pub fn mapping(&self) -> Range<usize> {
        self.mapping.clone()
    }

    pub fn tops(&self) -> &[usize] {
        &self.tops
    }

    pub fn get(&self, index: usize) -> Stack {
        Stack(self.mapping.start + index * self.stride..self.tops[index])
    }
}

impl Drop for Stacks {
    fn drop(&mut self) {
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

/// The work-items' stacks of the whole process. They are slow to make, so they are kept.
struct Store {
    spare: Vec<Stacks>,
    /// How many stacks are lent.
    lent: usize,
}

fn store() -> MutexGuard<'static, Store> {
    static STORE: Mutex<Store> = Mutex::new(Store {
        spare: Vec::new(),
        lent: 0,
    });
    let store = crate::lock(&STORE);
    crate::show_order_to_sanitizer();
    store
}

/// A stack for each work-item of a group. The option is empty only during `drop`.
pub struct Loan(Option<Stacks>);

impl Loan {
    /// `None` while other groups have so many stacks that these would pass the limit.
    pub fn take(items: usize) -> io::Result<Option<Self>> {
        let (count, mut store) = (items.next_power_of_two(), store());
        let stacks = match store.spare.iter().rposition(|it| it.tops.len() == count) {
            Some(place) => store.spare.remove(place),
            None if store.lent + count > MAX_ITEM_STACKS => return Ok(None),
            None => {
                let spare =
                    |store: &Store| store.spare.iter().map(|it| it.tops.len()).sum::<usize>();
                while store.lent + spare(&store) + count > MAX_ITEM_STACKS {
                    store.spare.remove(0);
                }
                Stacks::new(count, STACK_SIZE)?
            }
        };
        store.lent += count;
        Ok(Some(Self(Some(stacks))))
    }
}

impl Deref for Loan {
    type Target = Stacks;

    fn deref(&self) -> &Stacks {
        self.0.as_ref().expect("only `drop` takes the stacks")
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        let mut store = store();
        store.lent -= self.tops.len();
        store.spare.extend(self.0.take());
    }
}

/// Unmaps the stacks that are not lent.
pub fn release_spare() {
    store().spare.clear();
}

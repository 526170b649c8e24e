//! Fixtures that several files of tests share.

mod area;
mod busy;
mod cuda;
mod trace;

use std::mem::ManuallyDrop;
use std::time::Duration;

use unittests::prelude::*;

pub use area::*;
pub use busy::*;
pub use cuda::*;
pub use trace::*;

pub const KIB: usize = 1 << 10;
pub const MIB: usize = 1 << 20;
pub const PAGE: usize = 4 * KIB;

/// Seeded bytes. They repeat with a prime period, so that a misplaced piece of a copy shows.
pub fn noise(size: usize, seed: usize) -> Vec<u8> {
    let mut period = vec![0; size.min(8191)];
    fastrand::Rng::with_seed(seed as u64).fill(&mut period);
    let mut bytes = period.repeat(size.div_ceil(8191));
    bytes.truncate(size);
    bytes
}

/// Like `assert_eq`, for more bytes than anyone wants printed.
#[track_caller]
pub fn assert_same(actual: &[u8], expected: &[u8], what: impl std::fmt::Display) {
    assert_eq!(actual.len(), expected.len(), "{what}");
    if actual != expected {
        let at = (0..).find(|&at| actual[at] != expected[at]).unwrap();
        panic!("{what}: byte {at} is {}, not {}", actual[at], expected[at]);
    }
}

/// One 64-bit word that starts as 0.
pub fn word(d: Device, kind: ol_alloc_type_t) -> Block {
    d.zeroed(kind, 8)
}

pub fn read_word(place: &Place) -> u64 {
    place.read(1)[0]
}

pub fn on_threads(count: usize, work: impl Fn(usize) + Sync) {
    std::thread::scope(|scope| {
        for index in 0..count {
            let work = &work;
            scope.spawn(move || work(index));
        }
    });
}

/// Gives work that must not happen yet a chance to happen. A right result never depends on it.
pub fn linger() {
    std::thread::sleep(Duration::from_millis(10));
}

/// Has another thread do `action` shortly after the start of `call`.
pub fn during_a_wait<T>(action: impl FnOnce() + Send, call: impl FnOnce() -> T) -> T {
    std::thread::scope(|scope| {
        scope.spawn(|| {
            linger();
            action();
        });
        call()
    })
}

/// The same, after longer than any brief wait of the library's.
pub fn during_a_long_wait<T>(action: impl FnOnce() + Send, call: impl FnOnce() -> T) -> T {
    let late = || {
        std::thread::sleep(Duration::from_millis(300));
        action();
    };
    during_a_wait(late, call)
}

/// Makes the last `olShutDown`. If the device is a stand-in's, that must then have everything back.
#[track_caller]
pub fn shut_down_leaving_nothing(d: Device) {
    let is_stand_in = d.kind() != OL_DEVICE_TYPE_CPU && rig() != Rig::Gpu;
    let stand_in = is_stand_in.then(|| Driver::stand_in_of(d));
    ok!(olShutDown());
    stand_in.into_iter().for_each(assert_nothing_left);
}

#[track_caller]
pub fn assert_nothing_left(stand_in: &Driver) {
    let left = (stand_in.live("*"), stand_in.live_bytes("*"));
    if left != (0, 0) {
        // SAFETY: this is the control's type.
        unsafe { stand_in.function::<extern "C" fn()>("stand_in_report")() };
        panic!("{} objects with {} bytes were leaked", left.0, left.1);
    }
}

/// Wraps a handle that is not to be destroyed, such as a dead one.
pub fn borrowed_queue(handle: ol_queue_handle_t) -> ManuallyDrop<Queue> {
    ManuallyDrop::new(Queue::from_raw(handle))
}

pub fn borrowed_event(handle: ol_event_handle_t) -> ManuallyDrop<Event> {
    ManuallyDrop::new(Event::from_raw(handle))
}

/// The kernels of `basic.c`, loaded on one device.
pub struct Basic {
    pub program: Program,
    device: Device,
    store: Kernel,
    copy_word: Kernel,
    store_when: Kernel,
    mix: Kernel,
}

impl Basic {
    pub fn on(device: Device) -> Self {
        let program = device.program("basic");
        Self {
            store: program.kernel("store"),
            copy_word: program.kernel("copy_word"),
            store_when: program.kernel("store_when"),
            mix: program.kernel("mix"),
            program,
            device,
        }
    }

    #[track_caller]
    pub fn store<'a>(&self, queue: impl Into<Option<&'a Queue>>, out: &Place, value: u64) {
        let arguments = args![out.ptr(), value];
        self.device.launch(queue, self.store, Grid::ONE, arguments);
    }

    #[track_caller]
    pub fn copy_word(&self, queue: &Queue, out: &Place, from: &Place) {
        let arguments = args![out.ptr(), from.ptr()];
        self.device
            .launch(queue, self.copy_word, Grid::ONE, arguments);
    }

    /// Changes `state` as [`mixed`] does.
    #[track_caller]
    pub fn mix(&self, queue: &Queue, state: &Place, value: u64) {
        let arguments = args![state.ptr(), value];
        self.device.launch(queue, self.mix, Grid::ONE, arguments);
    }

    /// Launches a kernel that runs until it is released, and then stores `value`.
    #[track_caller]
    pub fn hold(&self, queue: &Queue, out: &Place, value: u64) -> Hold {
        let flag = self.device.alloc(OL_ALLOC_TYPE_HOST, 8);
        flag.poke(0u64);
        let arguments = args![flag.ptr(), out.ptr(), value];
        self.device
            .launch(queue, self.store_when, Grid::ONE, arguments);
        Hold(flag)
    }

    /// Fails unless the device can still run a kernel.
    #[track_caller]
    pub fn check(&self) {
        let (queue, out) = (self.device.queue(), word(self.device, OL_ALLOC_TYPE_DEVICE));
        self.store(&queue, &out, 77);
        queue.sync();
        assert_eq!(read_word(&out), 77);
    }
}

/// What the kernel `mix` makes of a state of 0, launched with each of these values.
pub fn mixed(values: impl IntoIterator<Item = u64>) -> u64 {
    values.into_iter().fold(0, mix)
}

pub fn mix(state: u64, value: u64) -> u64 {
    state.wrapping_mul(31).wrapping_add(value)
}

/// A running kernel. Keep it until the kernel has ended.
pub struct Hold(Block);

impl Hold {
    pub fn release(&self) {
        self.0.poke(1u64);
    }

    /// Releases the kernel shortly after the start of `call`, which may or may not wait for it.
    pub fn release_during<T>(&self, call: impl FnOnce() -> T) -> T {
        during_a_wait(|| self.release(), call)
    }
}

/// Zeroed pages of the test's own, which share nothing with other allocations.
pub struct Pages {
    start: Place,
    count: usize,
}

impl Pages {
    pub fn new(count: usize) -> Self {
        let access = libc::PROT_READ | libc::PROT_WRITE;
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        // SAFETY: a new anonymous mapping disturbs nothing.
        let start = unsafe { libc::mmap(null_mut(), count * PAGE, access, flags, -1, 0) };
        assert_ne!(start, libc::MAP_FAILED);
        let start = host().place(start as usize);
        Self { start, count }
    }

    pub fn protect(&self, pages: std::ops::Range<usize>, access: i32) {
        assert!(pages.end <= self.count);
        let first = self.at(pages.start * PAGE).ptr();
        // SAFETY: the pages are within this mapping.
        let status = unsafe { libc::mprotect(first, pages.len() * PAGE, access) };
        assert_eq!(status, 0);
    }
}

impl std::ops::Deref for Pages {
    type Target = Place;

    fn deref(&self) -> &Place {
        &self.start
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: this is the mapping made in `new`.
        unsafe { libc::munmap(self.ptr(), self.count * PAGE) };
    }
}

/// Loads a library with no symbols, which the process then takes for the one with this soname.
pub fn load_empty_library(soname: &str) {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join(soname);
    let mut cc = std::process::Command::new("cc");
    cc.args([
        "-shared",
        &format!("-Wl,-soname,{soname}"),
        "-xc",
        "/dev/null",
        "-o",
    ]);
    process::run(cc.arg(&file)).succeeded();
    // SAFETY: the library has no code.
    std::mem::forget(unsafe { libloading::Library::new(file) }.unwrap());
}

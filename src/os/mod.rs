//! What the library asks of the C library and the kernel, behind safe functions.

mod objects;
mod signals;

use std::cell::Cell;
use std::ffi::{CStr, c_int};
use std::fs::File;
use std::io;
use std::mem::MaybeUninit;
use std::num::NonZero;
use std::os::fd::{AsRawFd, FromRawFd};
use std::thread::{self, JoinHandle};

use once_cell::sync::Lazy;

use crate::error::{Result, error};
pub use objects::{application_can_reach, is_library_loaded, note_application_objects};
pub use signals::SignalMask;

thread_local! {
    static OWN_THREAD: Cell<bool> = const { Cell::new(false) };
}

/// The cores that the process may use: its affinity mask and its cgroup quota both count.
pub fn cores() -> usize {
    static CORES: Lazy<usize> =
        Lazy::new(|| thread::available_parallelism().map_or(1, NonZero::get));
    *CORES
}

pub fn page_size() -> usize {
    // SAFETY: `sysconf` has no preconditions.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

pub fn physical_memory() -> usize {
    // SAFETY: `sysconf` has no preconditions.
    unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) as usize * page_size() }
}

/// What Linux expects to be able to give without swapping.
pub fn available_memory() -> Result<u64> {
    let table = std::fs::read_to_string("/proc/meminfo").unwrap_or_default();
    let kibibytes = table.lines().find_map(|line| {
        let number = line.strip_prefix("MemAvailable:")?.strip_suffix("kB")?;
        number.trim().parse::<u64>().ok()
    });
    let missing = || error!(HostIo, "cannot read MemAvailable in /proc/meminfo");
    kibibytes.map(|it| it << 10).ok_or_else(missing)
}

/// Starts a thread that can run the program's callbacks: its stack has the size that
/// `pthread_create` gives by default, and the program's asynchronous signals go to other threads.
pub fn spawn(name: &str, body: impl FnOnce() + Send + 'static) -> Result<JoinHandle<()>> {
    let builder = thread::Builder::new()
        .name(name.into())
        .stack_size(default_stack_size());
    let body = || {
        OWN_THREAD.set(true);
        body();
    };
    SignalMask::asynchronous()
        .apply(|| builder.spawn(body))
        .map_err(|cause| error!(OutOfResources, "cannot start the thread {name}: {cause}"))
}

/// Linux ends a thread's sleeps up to 50 microseconds late, unless it is told not to.
pub fn wake_on_time() {
    const NANOSECONDS: libc::c_ulong = 1000;
    // SAFETY: this changes only a setting of this thread.
    unsafe { libc::prctl(libc::PR_SET_TIMERSLACK, NANOSECONDS) };
}

/// Whether [`spawn`] started this thread.
pub fn is_own_thread() -> bool {
    OWN_THREAD.get()
}

/// Has `handler` called in the child after every `fork`.
pub fn on_fork_in_child(handler: extern "C" fn()) {
    // SAFETY: the library is never unloaded, so the handler stays callable.
    unsafe { libc::pthread_atfork(None, None, Some(handler)) };
}

pub fn at_exit(handler: extern "C" fn()) {
    // SAFETY: as for `on_fork_in_child`.
    unsafe { libc::atexit(handler) };
}

pub fn at_quick_exit(handler: extern "C" fn()) {
    unsafe extern "C" {
        fn at_quick_exit(handler: extern "C" fn()) -> c_int;
    }
    // SAFETY: as for `on_fork_in_child`.
    unsafe { at_quick_exit(handler) };
}

pub fn monotonic_nanoseconds() -> u64 {
    let mut time = MaybeUninit::uninit();
    // SAFETY: Linux always has this clock, so the call fills `time`.
    let time = unsafe {
        libc::clock_gettime(libc::CLOCK_MONOTONIC, time.as_mut_ptr());
        time.assume_init()
    };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

pub fn thread_id_and_name() -> (u64, String) {
    let mut name = [0u8; 16];
    // SAFETY: the kernel writes at most 16 bytes, the NUL included.
    let id = unsafe {
        libc::prctl(libc::PR_GET_NAME, name.as_mut_ptr());
        libc::gettid()
    };
    (id as u64, text_in(&name))
}

/// The text that a C function has left in a buffer: up to the first NUL, if there is one.
pub fn text_in(bytes: &[u8]) -> String {
    let text = CStr::from_bytes_until_nul(bytes).map_or(bytes, CStr::to_bytes);
    String::from_utf8_lossy(text).into_owned()
}

/// Writes in one piece where the system allows, so that threads do not mix their lines, and gives
/// up silently. Rust's own stderr has a lock, which the child of a `fork` may inherit held.
pub fn write_to_stderr(text: &str) {
    let mut rest = text.as_bytes();
    while !rest.is_empty() {
        // SAFETY: the pointer and the length are those of a slice.
        let written = unsafe { libc::write(libc::STDERR_FILENO, rest.as_ptr().cast(), rest.len()) };
        match usize::try_from(written) {
            Ok(written @ 1..) => rest = &rest[written..],
            Err(_) if io::Error::last_os_error().kind() == io::ErrorKind::Interrupted => {}
            _ => return,
        }
    }
}

/// Another descriptor for `file`, which stays open across `exec` and is no standard stream's.
pub fn inheritable(file: &File) -> io::Result<File> {
    // SAFETY: the descriptor is open, and nothing else owns the new one.
    unsafe {
        match libc::fcntl(file.as_raw_fd(), libc::F_DUPFD, 3) {
            -1 => Err(io::Error::last_os_error()),
            descriptor => Ok(File::from_raw_fd(descriptor)),
        }
    }
}

fn default_stack_size() -> usize {
    let mut attributes = MaybeUninit::uninit();
    let mut size = 0;
    // SAFETY: the attributes are initialised before their use and destroyed after it.
    unsafe {
        libc::pthread_attr_init(attributes.as_mut_ptr());
        libc::pthread_attr_getstacksize(attributes.as_ptr(), &mut size);
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
    }
    size
}

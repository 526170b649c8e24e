//! Tells the user when a program ends and has never loaded the library.
//!
//! The program replaces `offload run`, so a process of its own watches it. That is no child of the
//! program's, and ends as soon as the hook reports the library, from any process of the run.

use std::io::{self, Write};
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram};
use std::path::Path;
use std::time::SystemTime;
use std::{env, fs, process};

use nix::sys::wait::waitpid;
use nix::unistd::{ForkResult, fork, setsid};

/// Holds the name of the watcher's socket, for `redirect.c`.
pub const VARIABLE: &str = "LIBOFFLOAD_WATCHER";

/// What `redirect.c` sends, a byte at a time.
const LOADED: u8 = b'L';
const OTHER_RELEASE: u8 = b'R';
const OPENMP: u8 = b'O';

pub struct Watcher {
    pub name: String,
}

impl Watcher {
    /// Starts one for this process, unless an outer run has one or the system does not allow it.
    /// There must be no other thread.
    pub fn start(program: &Path) -> Option<Self> {
        // Process 1 inherits every orphan, and the program might wait for all of its children.
        if env::var_os(VARIABLE).is_some() || process::id() == 1 {
            return None;
        }
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let name = format!("offload-run-{}-{}", process::id(), now.as_nanos());
        let socket = UnixDatagram::bind_addr(&SocketAddr::from_abstract_name(&name).ok()?).ok()?;
        socket.set_nonblocking(true).ok()?;
        let this_process = descriptor_of_this_process()?;

        // SAFETY: there is no other thread.
        match unsafe { fork() }.ok()? {
            ForkResult::Parent { child } => _ = waitpid(child, None),
            ForkResult::Child => {
                // Signals from the terminal are for the program.
                _ = setsid();
                // SAFETY: as above.
                if let Ok(ForkResult::Child) = unsafe { fork() } {
                    close_all_but([
                        libc::STDERR_FILENO,
                        socket.as_raw_fd(),
                        this_process.as_raw_fd(),
                    ]);
                    _ = env::set_current_dir("/");
                    if let Some(news) = watch(&socket, &this_process) {
                        _ = io::stderr().write_all(complaint(program, &news).as_bytes());
                    }
                }
                process::exit(0);
            }
        }
        Some(Self { name })
    }

    /// Has it end without a word.
    pub fn dismiss(self) -> io::Result<()> {
        let address = SocketAddr::from_abstract_name(self.name)?;
        UnixDatagram::unbound()?
            .send_to_addr(&[LOADED], &address)
            .map(drop)
    }
}

/// It becomes readable when the process has ended, whatever program that runs by then.
fn descriptor_of_this_process() -> Option<OwnedFd> {
    // SAFETY: the call takes no pointer, and gives a new descriptor or -1.
    unsafe {
        let descriptor = libc::syscall(libc::SYS_pidfd_open, process::id(), 0) as i32;
        (descriptor >= 0).then(|| OwnedFd::from_raw_fd(descriptor))
    }
}

/// Whoever reads a pipe must see its end when the program closes it.
fn close_all_but(kept: [i32; 3]) {
    let entries = fs::read_dir("/proc/self/fd").into_iter().flatten();
    let open = entries.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
    for descriptor in Vec::from_iter(open.filter(|it| !kept.contains(it))) {
        // SAFETY: this process uses no other descriptor from here on.
        unsafe { libc::close(descriptor) };
    }
}

/// Gives all that was heard until the process ended, or `None` once the library is loaded.
fn watch(socket: &UnixDatagram, process: &OwnedFd) -> Option<[bool; 256]> {
    let mut heard = [false; 256];
    loop {
        let mut waits = [socket.as_raw_fd(), process.as_raw_fd()].map(|fd| libc::pollfd {
            fd,
            events: libc::POLLIN,
            revents: 0,
        });
        // SAFETY: the array has that many entries.
        if unsafe { libc::poll(waits.as_mut_ptr(), 2, -1) } < 0 {
            return None;
        }
        let mut news = [0];
        while socket.recv(&mut news).is_ok() {
            if news == [LOADED] {
                return None;
            }
            heard[usize::from(news[0])] = true;
        }
        if waits[1].revents != 0 {
            return Some(heard);
        }
    }
}

fn complaint(program: &Path, heard: &[bool; 256]) -> String {
    let reason = if heard[usize::from(OPENMP)] {
        "It loaded libomptarget: OpenMP's offloading has its own drivers, and does not use libLLVMOffload."
    } else if heard[usize::from(OTHER_RELEASE)] {
        "It loaded the libLLVMOffload of an LLVM release whose ABI we do not have."
    } else {
        "It does not use libLLVMOffload, has it linked in statically, or dropped LD_AUDIT."
    };
    let program = program.display();
    format!(
        "offload: {program} never loaded this library, so nothing ran on it or was measured.\n{reason}\n"
    )
}

//! Names the kernel and the work-item behind a bad access, and then lets the signal take the course
//! that the application has set for it.

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::io::{Cursor, Write};
use std::sync::OnceLock;
use std::{mem, ptr};

use offload_images::cpu::Uses;

use crate::Kernel;
use crate::abi::{Item, Position};
use crate::runner::coordinates;
use crate::stacks::Stacks;

const SIGNALS: [(c_int, &str); 3] = [
    (libc::SIGSEGV, "a bad access"),
    (libc::SIGBUS, "a bad access"),
    (libc::SIGFPE, "a bad integer division"),
];
/// The application's handler runs on it too.
const HANDLER_STACK_SIZE: usize = 1 << 20;

type Handler = extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);

/// What a thread is running.
struct Running {
    kernel: Cell<(*const Kernel, [u32; 3])>,
    /// Null while no kernel's code runs.
    item: Cell<*const Item>,
}

thread_local! {
    static RUNNING: Running = const {
        Running { kernel: Cell::new((ptr::null(), [1; 3])), item: Cell::new(ptr::null()) }
    };
}

/// A handler finds [`RUNNING`] by this key, since the first use of a thread-local may call `malloc`.
static KEY: OnceLock<libc::pthread_key_t> = OnceLock::new();
static EARLIER: [OnceLock<libc::sigaction>; SIGNALS.len()] = [const { OnceLock::new() }; _];

/// The kernel must last while [`note_item`] names an item.
pub fn note_kernel(kernel: &Kernel, group_size: [u32; 3]) {
    RUNNING.with(|running| running.kernel.set((kernel, group_size)));
}

pub fn note_item(item: *const Item) {
    RUNNING.with(|running| running.item.set(item));
}

/// While it lasts, crashes of this thread's kernels are reported, even by a stack overflow.
pub struct CrashReports(Option<Stacks>);

impl CrashReports {
    pub fn for_this_thread() -> Self {
        let key = *KEY.get_or_init(install);
        // SAFETY: `RUNNING` has no destructor, so it outlasts the thread's code. A zeroed `stack_t` is
        // valid, and the new stack is withdrawn before it is unmapped.
        unsafe {
            RUNNING.with(|running| libc::pthread_setspecific(key, ptr::from_ref(running).cast()));
            let mut own: libc::stack_t = mem::zeroed();
            libc::sigaltstack(ptr::null(), &mut own);
            let is_needed = own.ss_flags & libc::SS_DISABLE != 0;
            let stacks = is_needed
                .then(|| Stacks::new(1, HANDLER_STACK_SIZE).ok())
                .flatten();
            if let Some(stack) = stacks.as_ref().map(|stacks| stacks.get(0).0) {
                (own.ss_sp, own.ss_size, own.ss_flags) = (
                    ptr::with_exposed_provenance_mut(stack.start),
                    stack.len(),
                    0,
                );
                libc::sigaltstack(&own, ptr::null_mut());
            }
            Self(stacks)
        }
    }
}

impl Drop for CrashReports {
    fn drop(&mut self) {
        let none = libc::stack_t {
            ss_sp: ptr::null_mut(),
            ss_flags: libc::SS_DISABLE,
            ss_size: 0,
        };
        if self.0.is_some() {
            // SAFETY: this only withdraws the stack.
            unsafe { libc::sigaltstack(&none, ptr::null_mut()) };
        }
    }
}

fn install() -> libc::pthread_key_t {
    let mut key = 0;
    // SAFETY: a zeroed `sigaction` is valid, and the handler has the type that `SA_SIGINFO` asks for.
    unsafe {
        libc::pthread_key_create(&mut key, None);
        for ((signal, _), earlier) in SIGNALS.into_iter().zip(&EARLIER) {
            let mut action = mem::zeroed();
            libc::sigaction(signal, ptr::null(), &mut action);
            if earlier.get_or_init(|| action).sa_sigaction != libc::SIG_IGN {
                // The earlier handler's mask and flags stay, so it is called as it expects.
                action.sa_sigaction = on_signal as Handler as usize;
                action.sa_flags |= libc::SA_SIGINFO | libc::SA_ONSTACK;
                libc::sigaction(signal, &action, ptr::null_mut());
            }
        }
    }
    key
}

extern "C" fn on_signal(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    let mut known = SIGNALS.into_iter().zip(&EARLIER);
    let Some(((_, what), earlier)) = known.find(|&((own, _), _)| own == signal) else {
        return;
    };
    let Some(earlier) = earlier.get() else { return };
    // SAFETY: the system passes a valid `info`. The key holds this thread's `RUNNING` or null. A
    // handler has the type that its flags say.
    unsafe {
        let is_fault = (*info).si_code > 0;
        let running = KEY
            .get()
            .and_then(|&key| libc::pthread_getspecific(key).cast::<Running>().as_ref());
        if let Some(running) = running.filter(|_| is_fault) {
            report(running, what, (*info).si_addr());
        }
        match earlier.sa_sigaction {
            libc::SIG_DFL => {
                libc::sigaction(signal, earlier, ptr::null_mut());
                // A fault comes again by itself, when this returns.
                if !is_fault {
                    libc::raise(signal);
                }
            }
            handler if earlier.sa_flags & libc::SA_SIGINFO != 0 => {
                mem::transmute::<usize, Handler>(handler)(signal, info, context);
            }
            handler => mem::transmute::<usize, extern "C" fn(c_int)>(handler)(signal),
        }
    }
}

/// Speaks once for each time that a work-item starts or resumes: a handler may mend the fault.
fn report(running: &Running, what: &str, address: *mut c_void) {
    // SAFETY: an item is noted only while its fibre runs, within a run of the kernel.
    let Some(item) = (unsafe { running.item.replace(ptr::null()).as_ref() }) else {
        return;
    };
    let (kernel, size) = running.kernel.get();
    // SAFETY: as above.
    let kernel = unsafe { &*kernel };
    let lanes = (!item.lane_or_idle & u64::MAX >> (64 - item.width.clamp(1, 64))).max(1);
    let [first, last] = [lanes.trailing_zeros(), lanes.ilog2()].map(|lane| {
        let Position { mut group, mut id } = item.position;
        id[usize::from(item.axis != 0)] += lane;
        // Past the end of a row, real waves go on in the next row, and others in the next group.
        if kernel.uses(Uses::LANES) {
            id = coordinates(((id[2] * size[1] + id[1]) * size[0] + id[0]).into(), size);
        }
        (group[0], id[0]) = (group[0] + id[0] / size[0], id[0] % size[0]);
        Position { group, id }
    });

    let (mut line, name) = (Cursor::new([0; 1024]), kernel.name());
    _ = write!(
        line,
        "offload: the kernel {name:.600} made {what} at {address:p}, in "
    );
    _ = match lanes.is_power_of_two() {
        true => write!(line, "{first}"),
        false => write!(line, "a vector from {first} to {last}"),
    };
    _ = writeln!(line, ". `offload cc --check -g` can say more.");
    // SAFETY: the bytes are initialised, and `write` may be called in a handler.
    unsafe {
        libc::write(
            libc::STDERR_FILENO,
            line.get_ref().as_ptr().cast(),
            line.position() as usize,
        )
    };
}

//! Thin wrappers around the C API. A method fails the test if its call fails, unless its name
//! starts with `try_`. Objects are destroyed when dropped.
//!
//! Tests pass bad handles and addresses on purpose, so nothing here checks them: a test answers
//! for its arguments as a C program does, and runs in a process that may crash.

mod device;
mod gate;
mod info;
mod memory;
mod program;
mod queue;

use std::cell::Cell;
use std::ffi::CStr;
use std::path::PathBuf;
use std::sync::LazyLock;

use libloading::Library;

pub use device::{Device, Platform, all_devices, devices, host, start};
pub use gate::{Gate, Latch, eventually};
pub use info::Info;
pub use memory::{Block, KINDS, Place, Registered, copy, fill, try_copy, try_fill};
pub use program::{Args, Global, Grid, Kernel, Program, builds};
pub use queue::{Event, Queue};

use crate::sys::v23::Functions23;
use crate::sys::{Extensions, Functions, ol_errc_t, ol_result_t};
use crate::{paths, release};

thread_local! {
    static ON_LLVM: Cell<bool> = const { Cell::new(false) };
}

/// The library's functions. The first use loads it.
pub fn functions() -> &'static Functions {
    fn load(path: PathBuf) -> Functions {
        // SAFETY: the library implements the header that `Functions` was made from.
        unsafe { Functions::new(path) }.expect("cannot load the library")
    }
    static RIGS: LazyLock<Functions> = LazyLock::new(|| load(paths::library()));
    static LLVMS: LazyLock<Functions> = LazyLock::new(|| load(paths::llvm_library()));
    if ON_LLVM.get() { &LLVMS } else { &RIGS }
}

/// Our library for 23, with its own prototypes.
pub fn functions_23() -> &'static Functions23 {
    static OURS: LazyLock<Functions23> = LazyLock::new(|| {
        // SAFETY: the library implements the header that `Functions23` was made from.
        unsafe { Functions23::new(paths::our_library_for(23)) }.expect("cannot load the library")
    });
    &OURS
}

/// Lets the macros below call the extensions too. Through 23, the name of a twin such as
/// `olxLaunchKernel` stands for the function that it is the twin of.
impl std::ops::Deref for Functions {
    type Target = Extensions;

    fn deref(&self) -> &Extensions {
        static OURS: LazyLock<Extensions> = LazyLock::new(|| {
            let path = paths::our_library_for(release());
            // SAFETY: the library implements the header that `Extensions` was made from.
            let mut all = unsafe { Extensions::new(&path) }.expect("cannot load the extensions");
            macro_rules! originals {
                ($($twin:ident),*) => {$(
                    let name = stringify!($twin).replace("olx", "ol");
                    // SAFETY: twins have one prototype, and `all` keeps the library loaded.
                    all.$twin = unsafe { *Library::new(&path).unwrap().get(name.as_bytes()).unwrap() };
                )*};
            }
            if release() != 22 {
                originals!(olxCreateEvent, olxGetEventElapsedTime, olxLaunchKernel);
                originals!(
                    olxGetKernelMaxCooperativeGroupCount,
                    olxMemAllocAligned,
                    olxMemPrefetch
                );
            }
            all
        });
        &OURS
    }
}

/// Sends this thread's calls to LLVM's library, which is loaded beside the rig's, during `work`.
pub fn with_llvm_library<T>(work: impl FnOnce() -> T) -> T {
    paths::needed(paths::llvm_library());
    ON_LLVM.set(true);
    let result = work();
    ON_LLVM.set(false);
    result
}

#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    pub code: ol_errc_t,
    pub details: String,
}

pub type Outcome<T = ()> = Result<T, Error>;

impl Error {
    /// # Safety
    /// `result` came from the library.
    pub unsafe fn read(result: ol_result_t) -> Outcome {
        // SAFETY: a result is NULL or readable for ever.
        let Some(error) = (unsafe { result.as_ref() }) else {
            return Ok(());
        };
        assert!(!error.Details.is_null(), "{:?} has no details", error.Code);
        // SAFETY: the details are a C string that lives as long as the result.
        let details = unsafe { CStr::from_ptr(error.Details) };
        Err(Self {
            code: error.Code,
            details: details.to_string_lossy().into_owned(),
        })
    }

    /// Fails the test unless the details hold this text.
    #[track_caller]
    pub fn mentions(&self, text: impl ToString) -> &Self {
        let text = text.to_string();
        assert!(self.details.contains(&text), "{self:?} lacks {text:?}");
        self
    }
}

pub trait Refusal {
    /// Fails the test unless the call failed with this code and gave a reason.
    fn refused(self, code: ol_errc_t) -> Error;
}

impl<T> Refusal for Outcome<T> {
    #[track_caller]
    fn refused(self, code: ol_errc_t) -> Error {
        let Err(error) = self else {
            panic!("the call succeeded, but should give {code:?}");
        };
        assert_eq!(error.code, code, "{}", error.details);
        assert!(!error.details.is_empty(), "{code:?} has no details");
        error
    }
}

/// Calls a function of the C API: `call!(olSyncQueue(queue.raw()))` is an [`Outcome`].
#[macro_export]
macro_rules! call {
    ($function:ident $arguments:tt) => {
        $crate::call!(@in functions, $function $arguments)
    };
    (@in $table:ident, $function:ident($($argument:expr),* $(,)?)) => {{
        let function = $crate::ol::$table().$function;
        #[allow(clippy::macro_metavars_in_unsafe)]
        // SAFETY: the test answers for the arguments, and the result is the library's.
        let outcome = unsafe { $crate::ol::Error::read(function($($argument),*)) };
        outcome
    }};
}

/// Like [`call!`], with the prototype of LLVM 23. For tests that run only `.through(23)`.
#[macro_export]
macro_rules! call23 {
    ($function:ident $arguments:tt) => {
        $crate::call!(@in functions_23, $function $arguments)
    };
}

/// The call must succeed: `ok!(olInit())`.
#[macro_export]
macro_rules! ok {
    ($function:ident $arguments:tt) => {
        $crate::call!($function $arguments).expect(stringify!($function))
    };
}

/// The call must fail with this code. Gives the [`Error`].
#[macro_export]
macro_rules! refused {
    ($code:expr, $function:ident $arguments:tt) => {
        $crate::ol::Refusal::refused($crate::call!($function $arguments), $code)
    };
}

/// A wrapper that holds a handle as a number, which any thread may use. With a function's name,
/// it owns the object and destroys it with that function.
macro_rules! handle {
    ($name:ident, $raw:ty) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $name(usize);
        handle!(@methods $name, $raw);
    };
    ($name:ident, $raw:ty, $destroy:ident) => {
        #[derive(Debug)]
        pub struct $name(usize);
        handle!(@methods $name, $raw);

        impl $name {
            /// Gives up the object without destroying it.
            pub fn into_raw(self) -> $raw {
                std::mem::ManuallyDrop::new(self).raw()
            }

            /// Destroys the object, and returns its dead handle.
            pub fn destroy(self) -> $raw {
                self.raw()
            }
        }

        impl Drop for $name {
            fn drop(&mut self) {
                $crate::ok!($destroy(self.raw()));
            }
        }
    };
    (@methods $name:ident, $raw:ty) => {
        impl $name {
            pub fn from_raw(handle: $raw) -> Self {
                Self(handle as usize)
            }

            pub fn raw(&self) -> $raw {
                self.0 as $raw
            }
        }
    };
}
use handle;

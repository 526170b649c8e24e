//! Starting the runtime, which then runs until the process ends.

use std::sync::{Mutex, PoisonError};

use offload_core::types::PlatformBackend::{Amdgpu, Cuda, Unknown};
use offload_core::{RUNTIME, Runtime, Start};

use crate::{Error, ErrorKind, Result};

/// How the runtime starts. The first use of a [`Device`](crate::Device) starts it with the defaults.
///
/// ```standalone_crate
/// offload::Options::default().batching(false).start()?;
/// assert!(offload::Options::default().start().is_err());
/// # Ok::<(), offload::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Options {
    batching: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { batching: true }
    }
}

impl Options {
    /// Whether runs of launches may gather and reach the driver together, unless `OFFLOAD_BATCH`
    /// says. Turn it off if the program waits for this crate's work through the driver, as with
    /// `cuCtxSynchronize`.
    #[must_use]
    pub fn batching(self, batching: bool) -> Self {
        Self { batching }
    }

    /// Starts the runtime, and fails if that has started already.
    pub fn start(self) -> Result<()> {
        if !self.start_unless_running()? {
            let cause = format_args!("the runtime has started, so the options come too late");
            return Err(Error::new(ErrorKind::InvalidArgument, cause));
        }
        Ok(())
    }

    fn start_unless_running(self) -> Result<bool> {
        static STARTING: Mutex<()> = Mutex::new(());
        let _starting = STARTING.lock().unwrap_or_else(PoisonError::into_inner);
        if RUNTIME.is_running() {
            return Ok(false);
        }
        RUNTIME.start(&Start {
            backends: Some(&[Amdgpu, Cuda, Unknown]),
            batches: Some(self.batching),
            host_has_queues: false,
        })?;
        Ok(true)
    }
}

pub fn started() -> Result<&'static Runtime> {
    if !RUNTIME.is_running() {
        Options::default().start_unless_running()?;
    }
    runtime()
}

/// It has been started, so this fails only in the child of a `fork`.
#[inline]
pub fn runtime() -> Result<&'static Runtime> {
    RUNTIME.check_running()?;
    Ok(&RUNTIME)
}

/// For a `Drop`, which has nobody to tell.
pub fn release(release: impl FnOnce(&'static Runtime) -> Result<(), offload_core::Error>) {
    if let Ok(runtime) = runtime()
        && let Err(cause) = release(runtime)
    {
        log::warn!("{cause}");
    }
}

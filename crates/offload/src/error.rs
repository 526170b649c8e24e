//! Errors.

use std::fmt;

/// The result of anything that can fail here.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What kind of failure an [`Error`] is: the codes of the C API.
pub use offload_core::types::Errc as ErrorKind;

/// A failure. Its text names the cause and the values.
///
/// ```
/// use offload::{Device, ErrorKind};
///
/// let error = Device::cpu()?.load(b"no image").unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::InvalidBinary);
/// # Ok::<(), offload::Error>(())
/// ```
#[derive(Clone)]
pub struct Error(pub(crate) offload_core::Error);

impl Error {
    pub(crate) fn new(kind: ErrorKind, details: fmt::Arguments<'_>) -> Self {
        Self(offload_core::Error::new(kind, details))
    }

    /// The kind of failure.
    pub fn kind(&self) -> ErrorKind {
        self.0.code()
    }
}

#[doc(hidden)]
impl From<offload_core::Error> for Error {
    fn from(cause: offload_core::Error) -> Self {
        Self(cause)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind())
    }
}

impl std::error::Error for Error {}

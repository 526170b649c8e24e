//! The one error type: an API code, and a sentence that names the cause and the values.

use std::fmt;
use std::sync::Arc;

use crate::types::Errc;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// One word wide, so that a `Result` comes back in registers.
#[derive(Clone, Debug)]
pub struct Error(Arc<(Errc, String)>);

impl Error {
    #[cold]
    pub fn new(code: Errc, details: impl fmt::Display) -> Self {
        Self(Arc::new((code, details.to_string())))
    }

    /// The same error, with `what` in front of its details.
    pub fn context(self, what: impl fmt::Display) -> Self {
        Self::new(self.code(), format_args!("{what}: {self}"))
    }

    pub fn code(&self) -> Errc {
        self.0.0
    }

    pub fn details(&self) -> &str {
        &self.0.1
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.details())
    }
}

impl std::error::Error for Error {}

impl From<offload_images::Error> for Error {
    fn from(cause: offload_images::Error) -> Self {
        match cause {
            offload_images::Error::OutOfMemory(_) => Self::new(Errc::OutOfResources, cause),
            _ => Self::new(Errc::InvalidBinary, cause),
        }
    }
}

/// `error!(InvalidSize, "{size} is too large")` makes an [`Error`].
macro_rules! error {
    ($code:ident, $($details:tt)+) => {
        $crate::error::Error::new($crate::types::Errc::$code, format_args!($($details)+))
    };
}

/// Returns `Err(error!(…))` from the function.
macro_rules! bail {
    ($($error:tt)+) => {
        return Err($crate::error::error!($($error)+))
    };
}

pub(crate) use {bail, error};

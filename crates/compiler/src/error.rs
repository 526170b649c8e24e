use std::io;
use std::path::PathBuf;

use crate::Target;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "unknown target {0:?}: expected cpu, native, an NVIDIA one such as sm_90, or an AMD one such as \
         gfx90a, gfx90a:xnack- or gfx11-generic"
    )]
    UnknownTarget(String),
    #[error("no source file was given")]
    NoSources,
    #[error(
        "cannot tell the language of {}: name it .c, .cpp, .cu, .hip, .ll or .bc, or pass -x with \
         c, c++, cuda, hip or ir",
        .0.display()
    )]
    UnknownLanguage(PathBuf),
    #[error(
        "{} is OpenCL C, which is not supported: port it to C with <gpuintrin.h>, or to CUDA or HIP",
        .0.display()
    )]
    OpenCl(PathBuf),
    #[error("the IR is built for {ir}, but the target is {target}")]
    WrongProcessor { ir: String, target: String },
    /// A flag or a construct that images cannot have.
    #[error("{0}")]
    Unsupported(String),
    /// A tool is absent or too old. The text says what to install.
    #[error("{0}")]
    MissingTool(String),
    #[error("{tool} failed:\n{}", messages.trim_end())]
    ToolFailed { tool: String, messages: String },
    #[error("the kernels use symbols that no source defines: {}", .0.join(", "))]
    Undefined(Vec<String>),
    #[error("cannot read the IR that clang wrote: {0}")]
    UnexpectedIr(String),
    #[error("the linker made an image that cannot be loaded: {0}")]
    BadImage(#[from] offload_images::Error),
    /// One of a bundle's builds failed.
    #[error("for {target}: {cause}")]
    InBundle { target: Target, cause: Box<Error> },
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn file(path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Self {
        |cause| Self::File {
            path: path.into(),
            cause,
        }
    }

    /// An error unless `symbols` is empty.
    pub(crate) fn if_undefined<'a>(symbols: impl Iterator<Item = &'a str>) -> Result<()> {
        let symbols: Vec<_> = symbols.map(str::to_owned).collect();
        if symbols.is_empty() {
            return Ok(());
        }
        Err(Self::Undefined(symbols))
    }
}

//! How a timeline is told from a user's other files. `offload run` includes this file too.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::FileTypeExt;
use std::path::Path;

/// The first bytes of every timeline.
pub const OPENING: &[u8] = b"{\"displayTimeUnit\":\"ns\",\"traceEvents\":[";

/// Opens `path` for writing, and leaves its contents as they are. Fails unless it is new, empty, a
/// timeline, or a device such as `/dev/null`.
pub fn open_replaceable(path: &Path) -> io::Result<File> {
    let refuse = |why| Err(io::Error::other(why));
    if let Ok(found) = path.metadata() {
        let kind = found.file_type();
        if kind.is_fifo() {
            return refuse("it is a pipe, not a file");
        }
        if kind.is_block_device() {
            return refuse("it is a disk, not a file");
        }
        if kind.is_file() {
            let mut start = Vec::new();
            (File::open(path)?.take(OPENING.len() as u64)).read_to_end(&mut start)?;
            if !start.is_empty() && start != OPENING {
                return refuse("it exists and is not a timeline, so it is left as it is");
            }
        }
    }
    (File::options().write(true).create(true).truncate(false)).open(path)
}

//! Unpacks the compressed parts of images, into no more memory than the image declares.

use std::fmt::Display;
use std::io::Read;

use crate::error::{Error, Result};

const MAX_UNPACKED: u64 = 2 << 30;

/// One LZ4 block that unpacks to exactly `size` bytes.
pub fn lz4(packed: &[u8], size: u64) -> Result<Vec<u8>> {
    check_limit(size)?;
    // No LZ4 byte stands for more than 255, so a false size costs no allocation.
    let room = size.min(255 * packed.len() as u64) as usize;
    let unpacked = lz4_flex::block::decompress(packed, room).map_err(undecodable)?;
    check_size(unpacked, size)
}

/// One Zstandard frame that unpacks to exactly `size` bytes.
pub fn zstd(packed: &[u8], size: u64) -> Result<Vec<u8>> {
    check_limit(size)?;
    // The decoder reserves the window that the frame asks for. No compression level passes 128 MiB.
    let window = size.max(128 << 20);
    let decoder = ruzstd::decoding::StreamingDecoder::new_with_max_window_size(packed, window);
    let mut unpacked = Vec::new();
    let mut bounded = decoder.map_err(undecodable)?.take(size + 1);
    bounded.read_to_end(&mut unpacked).map_err(undecodable)?;
    check_size(unpacked, size)
}

fn check_limit(size: u64) -> Result<()> {
    if size > MAX_UNPACKED {
        return Err(Error::Unsupported(format!(
            "the image unpacks to {size} bytes, above the limit of {MAX_UNPACKED}"
        )));
    }
    Ok(())
}

fn check_size(unpacked: Vec<u8>, size: u64) -> Result<Vec<u8>> {
    if unpacked.len() as u64 != size {
        return Err(Error::damaged(format!(
            "its compressed code does not unpack to the declared {size} bytes"
        )));
    }
    Ok(unpacked)
}

fn undecodable(cause: impl Display) -> Error {
    Error::damaged(format!("its compressed code cannot be unpacked: {cause}"))
}

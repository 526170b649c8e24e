//! Unpacks the compressed parts of images, into no more memory than the image declares.

use std::fmt::Display;
use std::hint::black_box;
use std::io::Read;

use crate::error::{Error, Result, room_for};

const MAX_UNPACKED: u64 = 2 << 30;
/// The largest Zstandard window of any compression level.
const MAX_WINDOW: u64 = 128 << 20;

/// One LZ4 block that unpacks to exactly `size` bytes.
pub fn lz4(packed: &[u8], size: u64) -> Result<Vec<u8>> {
    check_limit(size)?;
    // No LZ4 byte stands for more than 255, so a false size costs no allocation.
    let room = size.min(255 * packed.len() as u64);
    let mut unpacked = room_for(room)?;
    unpacked.resize(room as usize, 0);
    let length = lz4_flex::block::decompress_into(packed, &mut unpacked).map_err(undecodable)?;
    unpacked.truncate(length);
    check_size(unpacked, size)
}

/// One Zstandard frame that unpacks to exactly `size` bytes.
pub fn zstd(packed: &[u8], size: u64) -> Result<Vec<u8>> {
    check_limit(size)?;
    let mut unpacked = room_for(size)?;
    // The decoder panics if its window cannot grow. At its peak it has the window three times.
    let peak = 3 * size.clamp(1 << 20, MAX_WINDOW);
    drop(black_box(room_for(peak)).map_err(|_| Error::OutOfMemory(size))?);
    let window = size.max(MAX_WINDOW);
    let decoder = ruzstd::decoding::StreamingDecoder::new_with_max_window_size(packed, window);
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

//! Copies and fills that the host does, the large ones on several cores.

use super::Transfers;
use crate::host_bytes::HostBytes;
use crate::shape::Shape;
use crate::{backoff, os};

/// The least work that pays for calling in another thread.
const BYTES_PER_THREAD: usize = 128 << 10;
/// More threads than this only contend for the memory bus.
const MOST_THREADS: usize = 8;
/// Small enough that a thread which comes late still finds some.
const PIECES_PER_THREAD: usize = 4;

impl Transfers {
    /// The sides have no byte in common.
    pub(super) fn copy_on_host(&self, to: HostBytes<'_>, from: HostBytes<'_>, shape: &Shape) {
        if shape.is_linear() {
            return self.share(shape.width, 64, |at, len| {
                to.slice(at, len).copy_from(from.slice(at, len));
            });
        }
        self.share(shape.bytes(), shape.width, |at, len| {
            shape.host_copy_rows(to, from, at / shape.width..(at + len) / shape.width);
        });
    }

    pub(super) fn fill_on_host(&self, to: HostBytes<'_>, pattern: &[u8]) {
        self.share(to.extent().len(), pattern.len(), |at, len| {
            to.slice(at, len).fill(pattern)
        });
    }

    /// Calls `work(offset, len)` on pieces that start at multiples of `unit`.
    fn share(&self, len: usize, unit: usize, work: impl Fn(usize, usize) + Sync) {
        let threads = (len / BYTES_PER_THREAD).min(MOST_THREADS).min(os::cores());
        // On a loaded machine a helper can lose its core in the middle of a piece.
        if threads < 2 || backoff::machine_is_loaded() {
            return work(0, len);
        }
        let piece = (len / threads / PIECES_PER_THREAD).next_multiple_of(unit);
        let work = |number: usize| work(number * piece, piece.min(len - number * piece));
        (self.tracker.workers).share(len.div_ceil(piece), threads - 1, &work);
    }
}

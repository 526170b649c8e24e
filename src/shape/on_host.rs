//! Copies between sides that the host can reach.

use std::ops::Range;

use super::{Pitch, Shape};
use crate::error::{Result, error};
use crate::host_bytes::HostBytes;

impl Shape {
    /// Copies the rows with these numbers.
    pub fn host_copy_rows(&self, to: HostBytes<'_>, from: HostBytes<'_>, rows: Range<usize>) {
        for row in rows {
            let source = self.row(from, self.from, row);
            self.row(to, self.to, row).copy_from(source);
        }
    }

    /// Copies all rows, and reads them all before it writes.
    pub fn host_move(&self, to: HostBytes<'_>, from: HostBytes<'_>) -> Result<()> {
        if self.is_linear() {
            to.copy_from(from);
            return Ok(());
        }
        let (len, mut bytes) = (self.bytes(), Vec::new());
        (bytes.try_reserve_exact(len))
            .map_err(|_| error!(OutOfResources, "no memory is left to move {len} bytes"))?;
        for row in 0..self.rows * self.slices {
            self.row(from, self.from, row).append_to(&mut bytes);
        }
        for (row, bytes) in bytes.chunks_exact(self.width).enumerate() {
            self.row(to, self.to, row).fill(bytes);
        }
        Ok(())
    }

    fn row<'a>(&self, side: HostBytes<'a>, pitch: Pitch, row: usize) -> HostBytes<'a> {
        side.slice(self.row_offset(pitch, row), self.width)
    }
}

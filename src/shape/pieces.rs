//! Cutting a copy into smaller ones.

use super::{Pitch, Shape};
use crate::extent::Extent;
use crate::host_bytes::HostBytes;

/// A part of a copy.
#[derive(Clone, Copy)]
pub struct Piece {
    pub shape: Shape,
    to_offset: usize,
    from_offset: usize,
}

/// What stands for the memory of one side.
pub trait Span: Copy {
    type Part;

    fn part(self, offset: usize, len: usize) -> Self::Part;
}

impl Span for HostBytes<'_> {
    type Part = Self;

    fn part(self, offset: usize, len: usize) -> Self {
        self.slice(offset, len)
    }
}

impl Span for Extent {
    type Part = Self;

    fn part(self, offset: usize, len: usize) -> Self {
        self.slice(offset, len)
    }
}

impl Piece {
    /// Its share of the whole copy's destination.
    pub fn to<S: Span>(&self, whole: S) -> S::Part {
        whole.part(self.to_offset, self.shape.span(self.shape.to))
    }

    /// Its share of the whole copy's source.
    pub fn from<S: Span>(&self, whole: S) -> S::Part {
        whole.part(self.from_offset, self.shape.span(self.shape.from))
    }
}

impl Shape {
    /// Pieces of at most `most` bytes, in the order of their addresses.
    pub fn pieces(self, most: usize) -> impl DoubleEndedIterator<Item = Piece> + ExactSizeIterator {
        let step = [
            most.min(self.width),
            (most / self.width).clamp(1, self.rows),
            (most / (self.width * self.rows)).clamp(1, self.slices),
        ];
        self.tiles(step)
    }

    /// Each row as a piece.
    pub fn single_rows(self) -> impl Iterator<Item = Piece> {
        self.tiles([self.width, 1, 1])
    }

    /// As few pieces of one slice as can be.
    pub fn planes(self) -> impl Iterator<Item = Piece> {
        self.tiles(match self.slices <= self.rows {
            true => [self.width, self.rows, 1],
            false => [self.width, 1, self.slices],
        })
    }

    /// Deals the rows of a single slice out in turn to `count` pieces.
    pub fn dealt(self, count: usize) -> impl Iterator<Item = Piece> {
        let [to, from] = [self.to, self.from].map(|pitch| Pitch {
            row: pitch.row.saturating_mul(count),
            ..pitch
        });
        (0..count.min(self.rows)).map(move |first| {
            let size = [self.width, (self.rows - first).div_ceil(count), 1];
            self.piece([0, first, 0], Self::simplest(size, to, from))
        })
    }

    fn piece(&self, start: [usize; 3], shape: Self) -> Piece {
        Piece {
            shape,
            to_offset: self.to.offset(start),
            from_offset: self.from.offset(start),
        }
    }

    fn tiles(self, step: [usize; 3]) -> impl DoubleEndedIterator<Item = Piece> + ExactSizeIterator {
        let size = self.size();
        let [across, down, deep] = [0, 1, 2].map(|axis| size[axis].div_ceil(step[axis]));
        (0..across * down * deep).map(move |index| {
            let tile = [index % across, index / across % down, index / across / down];
            let start = [0, 1, 2].map(|axis| tile[axis] * step[axis]);
            let size = [0, 1, 2].map(|axis| step[axis].min(size[axis] - start[axis]));
            self.piece(start, Self::simplest(size, self.to, self.from))
        })
    }
}

//! Strided copies, in the terms of `hsa_amd_memory_async_copy_rect`.
//!
//! It wants bases and pitches that are multiples of 4. An odd address becomes an offset from such
//! a base. With an odd pitch, every second or fourth row lies at an even one.

use hsa_sys::*;

use crate::backend::{Home, Place};
use crate::shape::{Piece, Pitch, Shape};

const ALIGNMENT: usize = 4;
/// The widest that the copy engine's packets can express.
const LARGEST_PITCH: usize = 1 << 28;
/// Keeps a call's sizes within 32 bits, and its packets within the engine's ring.
pub const LARGEST_PIECE: usize = 64 << 20;

pub struct Rect {
    pub to: Corner,
    pub from: Corner,
    pub size: hsa_dim3_t,
    pub direction: hsa_amd_copy_direction_t,
}

pub struct Corner {
    pub grid: hsa_pitched_ptr_t,
    pub offset: hsa_dim3_t,
}

impl Corner {
    fn new(place: Place, pitch: Pitch, width: usize) -> Option<Self> {
        let x = place.extent.address() % ALIGNMENT;
        let fits = (x + width..=LARGEST_PITCH).contains(&pitch.row);
        (fits && pitch.row.is_multiple_of(ALIGNMENT)).then(|| Self {
            grid: hsa_pitched_ptr_t {
                base: place.extent.as_ptr::<u8>().wrapping_sub(x).cast(),
                pitch: pitch.row,
                slice: 0,
            },
            offset: dimensions(x, 0, 0),
        })
    }
}

impl Rect {
    /// `plane` has one slice, and at most [`LARGEST_PIECE`] bytes.
    pub fn new(to: Place, from: Place, plane: &Shape) -> Option<Self> {
        Some(Self {
            to: Corner::new(to, plane.to, plane.width)?,
            from: Corner::new(from, plane.from, plane.width)?,
            size: dimensions(plane.width, plane.rows, 1),
            // The runtime refuses host to host, and uses the direction only to pick an engine.
            direction: match (to.home, from.home) {
                (Home::Device(_), Home::Device(_)) => hsaDeviceToDevice,
                (Home::Device(_), _) => hsaHostToDevice,
                _ => hsaDeviceToHost,
            },
        })
    }
}

/// Pieces of `plane` that [`Rect::new`] takes, unless the pitch is too wide.
pub fn aligned_pieces(to: Place, from: Place, plane: Shape) -> impl Iterator<Item = Piece> {
    let suits = |piece: Piece| {
        piece.shape.is_linear() || Rect::new(piece.to(to), piece.from(from), &piece.shape).is_some()
    };
    let count = [1, 2]
        .into_iter()
        .find(|&count| plane.dealt(count).all(suits));
    plane.dealt(count.unwrap_or(ALIGNMENT))
}

fn dimensions(x: usize, y: usize, z: usize) -> hsa_dim3_t {
    let [x, y, z] = [x, y, z].map(|size| size as u32);
    hsa_dim3_t { x, y, z }
}

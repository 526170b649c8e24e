//! Fills: by the device where it can repeat the pattern itself, otherwise by writing the pattern
//! once and doubling it with device copies.

use std::sync::Arc;

use super::side::Side;
use super::{host, staged, submit_on_host};
use crate::backend::{Home, Place, Word};
use crate::error::Result;
use crate::extent::Extent;
use crate::profiler;
use crate::runtime::device;
use crate::runtime::queue::{Kept, Op, Queue};

/// What the host writes before the device doubles it: about the time of three more copies.
const SEED_BYTES: usize = 128 << 10;

/// With no queue, the fill is done on return. `pattern` is not empty and divides `to`.
pub fn fill(queue: Option<&Arc<Queue>>, to: Extent, pattern: &[u8]) -> Result<()> {
    if to.is_empty() {
        return Ok(());
    }
    let asked = queue
        .map(|queue| queue.device())
        .into_iter()
        .chain(device::all());
    let to = Side::of(to, None, asked, "fill")?;
    let pattern = shortest_period(pattern);
    match queue {
        Some(queue) => on_queue(queue, to, pattern),
        None => now(to, pattern),
    }?;
    profiler::note_transfer(|| to.transfer(None, to.extent().len()));
    Ok(())
}

fn on_queue(queue: &Arc<Queue>, to: Side, pattern: &[u8]) -> Result<()> {
    let device = queue.device();
    if let Some(place) = to.place_for(device) {
        // A driver routes copies to another GPU's memory, but promises no such thing for fills.
        let on_peer = matches!(place.home, Home::Device(index) if index != device.index);
        let can_fill = device.behaviour().fills && !on_peer;
        if let Some(word) = word_for(place.extent, pattern).filter(|_| can_fill) {
            return queue.submit(Op::Fill(place, word), &[], None);
        }
        if to.gpu().is_some() {
            return by_doubling(queue, place, pattern);
        }
    }
    let transfer = to.transfer(None, to.extent().len());
    let in_program = matches!(to, Side::Program(_));
    if to.gpu().is_none() && queue.is_empty() {
        return queue.timed(transfer, || now(to, pattern));
    }
    let pattern = pattern.to_vec();
    submit_on_host(queue, transfer, in_program, None, move || now(to, &pattern))
}

fn now(to: Side, pattern: &[u8]) -> Result<()> {
    match to.gpu() {
        Some(device) => device.run_now(|queue| on_queue(queue, to, pattern)),
        None => {
            host::fill(to.extent(), pattern);
            Ok(())
        }
    }
}

fn by_doubling(queue: &Arc<Queue>, to: Place, pattern: &[u8]) -> Result<()> {
    let len = to.extent.len();
    // Device copies are fastest between addresses that are aligned alike.
    let unit = pattern.len() << 8u32.saturating_sub(pattern.len().trailing_zeros());
    let unit = if unit <= SEED_BYTES {
        unit
    } else {
        pattern.len()
    };
    let mut done = ((SEED_BYTES / unit).max(1) * unit).min(len);
    let seed = staged::snapshot_buffer(queue, done)?;
    seed.extent().host_fill(pattern);
    let op = Op::Copy {
        to: to.slice(0, done),
        from: seed.place(done),
    };
    queue.submit(op, &[], Some(Kept::Scratch(seed)))?;
    while done < len {
        let step = done.min(len - done);
        queue.submit(
            Op::Copy {
                to: to.slice(done, step),
                from: to.slice(0, step),
            },
            &[],
            None,
        )?;
        done += step;
    }
    Ok(())
}

/// Only periods that a device can write by itself are worth finding.
fn shortest_period(pattern: &[u8]) -> &[u8] {
    let repeats = |len: &usize| {
        pattern.len().is_multiple_of(*len) && pattern[*len..] == pattern[..pattern.len() - len]
    };
    &pattern[..[1, 2, 4].into_iter().find(repeats).unwrap_or(pattern.len())]
}

/// The widest word that repeats `pattern` and fits `to` exactly.
fn word_for(to: Extent, pattern: &[u8]) -> Option<Word> {
    let fits = |width: usize| {
        width.is_multiple_of(pattern.len()) && (to.address() | to.len()).is_multiple_of(width)
    };
    let byte = |index: usize| pattern[index % pattern.len()];
    match [4, 2, 1].into_iter().find(|width| fits(*width))? {
        4 => Some(Word::U32(u32::from_ne_bytes(std::array::from_fn(byte)))),
        2 => Some(Word::U16(u16::from_ne_bytes(std::array::from_fn(byte)))),
        _ => Some(Word::U8(byte(0))),
    }
}

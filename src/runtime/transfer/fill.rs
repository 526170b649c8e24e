//! Fills: by the device where it can repeat the pattern itself, otherwise by writing the pattern
//! once and doubling it with device copies.

use super::Transfers;
use super::side::{Operand, Side};
use crate::backend::owned::{Buffer, Command};
use crate::backend::{Home, Word};
use crate::error::Result;
use crate::extent::Extent;
use crate::profiler;
use crate::runtime::queue::{HostWork, Queue};
use crate::shape::Shape;

/// What the host writes before the device doubles it: about the time of three more copies.
const SEED_BYTES: usize = 128 << 10;
/// How much of a fill of host memory a device prepares in its own, where that must be in the stream.
const RELAYED_BYTES: usize = 1 << 20;

impl Transfers {
    /// With no queue, the fill is done on return. `pattern` is not empty and divides `to`.
    pub fn fill(
        &'static self,
        queue: Option<&'static Queue>,
        to: Operand<'_>,
        pattern: &[u8],
    ) -> Result<()> {
        if to.extent().is_empty() {
            return Ok(());
        }
        let asked = queue
            .map(Queue::device)
            .into_iter()
            .chain(self.devices.all());
        let (to, pattern) = (self.side(to, asked, "fill")?, shortest_period(pattern));
        match queue {
            Some(queue) => self.fill_on(queue, &to, pattern),
            None => self.fill_now(&to, pattern),
        }?;
        profiler::note_transfer(|| to.transfer(None, to.extent().len()));
        Ok(())
    }

    fn fill_on(&'static self, queue: &'static Queue, to: &Side<'_>, pattern: &[u8]) -> Result<()> {
        let (device, transfer) = (queue.device(), to.transfer(None, to.extent().len()));
        let Some(known) = to.known() else {
            queue.sync_to(queue.mark(), Some("a fill of the application's own memory"))?;
            return queue.timed(transfer, || self.fill_now(to, pattern));
        };
        if let Some(buffer) = to.buffer_for(device) {
            // A driver routes copies to another GPU's memory, but promises no such thing for fills.
            let on_peer = matches!(buffer.home(), Home::Device(index) if index != device.index());
            let can_fill = device.behaviour().fills && !on_peer;
            if let Some(word) = word_for(buffer.extent(), pattern).filter(|_| can_fill) {
                return queue
                    .submit(Command::Fill(buffer.clone(), word).into(), &[])
                    .map(drop);
            }
            if known.gpu().is_some() {
                return self.fill_by_doubling(queue, buffer, pattern);
            }
            // A later launch would have to wait for a worker's fill, and so for all before that.
            let size = buffer
                .extent()
                .len()
                .min(RELAYED_BYTES.next_multiple_of(pattern.len()));
            if device.must_issue_on_return()
                && !queue.is_empty()
                && !queue.timeline.end().is_behind_host_function()
                && let Ok(part) = self.memory.temporary(device, size)
            {
                self.fill_by_doubling(queue, &part, pattern)?;
                return Shape::linear(buffer.extent().len())
                    .pieces(size)
                    .try_for_each(|piece| {
                        let (to, from) = (piece.to(buffer), part.slice(0, piece.shape.bytes()));
                        queue
                            .submit(Command::Copy { to, from }.into(), &[])
                            .map(drop)
                    });
            }
        }
        if known.gpu().is_none() && queue.is_empty() {
            return queue.timed(transfer, || self.fill_now(to, pattern));
        }
        let (to, pattern) = (Side::Known(known.clone()), pattern.to_vec());
        queue.submit_on_host(HostWork::Transfer(transfer), move || {
            self.fill_now(&to, &pattern)
        })
    }

    fn fill_now(&'static self, to: &Side<'_>, pattern: &[u8]) -> Result<()> {
        match to.gpu() {
            Some(device) => (self.queues).run_now(device, |queue| self.fill_on(queue, to, pattern)),
            None => {
                self.fill_on_host(to.on_host(), pattern);
                Ok(())
            }
        }
    }

    fn fill_by_doubling(
        &'static self,
        queue: &'static Queue,
        to: &Buffer,
        pattern: &[u8],
    ) -> Result<()> {
        let len = to.extent().len();
        // Device copies are fastest between addresses that are aligned alike.
        let unit = pattern.len() << 8u32.saturating_sub(pattern.len().trailing_zeros());
        let unit = if unit <= SEED_BYTES {
            unit
        } else {
            pattern.len()
        };
        let seed_len = ((SEED_BYTES / unit).max(1) * unit).min(len);
        // Waiting for room behind a host function could hang, so there the seed is the smallest.
        let mut from = match queue.timeline.end().is_behind_host_function() {
            true => self.memory.staging(queue.device(), None, unit.min(len))?,
            false => self.source_buffer(queue, seed_len)?,
        };
        from.on_host().fill(pattern);
        let mut done = 0;
        while done < len {
            let step = from.extent().len().min(len - done);
            let (to_step, from_step) = (to.slice(done, step), from.narrow(0, step));
            queue.submit(
                Command::Copy {
                    to: to_step,
                    from: from_step,
                }
                .into(),
                &[],
            )?;
            done += step;
            from = to.slice(0, done);
        }
        Ok(())
    }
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

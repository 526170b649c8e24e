//! What a stream's next operation must come after.
//!
//! In a queue that the stream has to itself, the barrier bit orders packet after packet. All else
//! is ordered by signals, which the next operation waits for: a copy in its list of dependencies,
//! a kernel in barrier packets.

use parking_lot::MutexGuard;
use smallvec::SmallVec;

use super::mark::Mark;
use super::packet::{MAX_DEPENDENCIES, Sharing};
use super::queue::Writer;
use super::queue_set::QueueSet;
use super::signal::SignalKind;
use crate::error::Result;

#[derive(Default)]
pub struct Order {
    /// The queue of the latest packet.
    pub queue: usize,
    /// Set while the latest operation is a packet in that queue.
    pub last_packet: Option<Mark>,
    /// Set while copies have followed that packet. The stream goes back to its queue after them.
    packet_before_copy: Option<Mark>,
    /// All else that no packet or copy waits for yet: the stream's latest copy, and points in other
    /// streams.
    pub awaited: Vec<Mark>,
}

impl Order {
    pub fn forget_finished(&mut self) {
        self.last_packet.take_if(|mark| mark.is_reached());
        self.awaited.retain(|mark| !mark.is_reached());
    }

    pub fn marks(&self) -> impl Iterator<Item = &Mark> {
        self.awaited.iter().chain(&self.last_packet)
    }

    /// The queue for the next packet.
    pub fn lock_queue<'a>(&mut self, queues: &'a QueueSet) -> Result<MutexGuard<'a, Writer>> {
        self.last_packet = self.last_packet.take().or(self.packet_before_copy.take());
        self.forget_finished();
        if let Some(packet) = &self.last_packet {
            let writer = queues.lock(self.queue);
            // Once the packet is done, another stream may have claimed the queue.
            if writer.sharing == Sharing::Exclusive && !packet.is_reached() {
                return Ok(writer);
            }
        }
        let home = self.last_packet.as_ref().map(|_| self.queue);
        self.awaited.extend(self.last_packet.take());
        queues.claim(&mut self.queue, home)
    }

    /// Makes the queue wait for all that its barrier bit does not cover.
    pub fn add_barriers(&mut self, writer: &mut Writer) -> Result<()> {
        if !self.awaited.is_empty() {
            self.close(writer, SignalKind::Polled)?;
        }
        Ok(())
    }

    /// Sends at least one barrier packet. The last stands for all of the stream's work.
    pub fn close(&mut self, writer: &mut Writer, kind: SignalKind) -> Result<Mark> {
        if writer.sharing == Sharing::Shared {
            self.awaited.extend(self.last_packet.take());
        }
        loop {
            let rest = self.awaited.len().saturating_sub(MAX_DEPENDENCIES);
            let kind = if rest == 0 { kind } else { SignalKind::Polled };
            let done = writer.barrier(&self.awaited[rest..], kind)?;
            self.last_packet = Some(done.clone());
            self.awaited.truncate(rest);
            if rest == 0 {
                return Ok(done);
            }
        }
    }

    /// One mark that stands for all of the stream's work and wakes sleepers, unless it is idle.
    pub fn sole_mark(&mut self, queues: &QueueSet) -> Result<Option<Mark>> {
        self.forget_finished();
        if self.marks().count() <= 1 && self.marks().all(Mark::wakes_sleepers) {
            return Ok(self.marks().next().cloned());
        }
        let mut writer = self.lock_queue(queues)?;
        self.close(&mut writer, SignalKind::Interrupt).map(Some)
    }

    /// What a copy must wait for.
    pub fn dependencies(
        &mut self,
        queues: &QueueSet,
    ) -> Result<SmallVec<[Mark; MAX_DEPENDENCIES]>> {
        self.forget_finished();
        if self.marks().count() > MAX_DEPENDENCIES {
            let mut writer = self.lock_queue(queues)?;
            self.close(&mut writer, SignalKind::Polled)?;
        }
        Ok(self.marks().cloned().collect())
    }

    /// The copy waits for all of [`dependencies`](Self::dependencies).
    pub fn add_copy(&mut self, done: Mark) {
        self.packet_before_copy = self.last_packet.take().or(self.packet_before_copy.take());
        self.awaited.clear();
        self.awaited.push(done);
    }
}

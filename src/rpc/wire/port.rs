//! One port, as a call sees it.
//!
//! Whatever sends and receives a call consists of, the server's part is a row of *turns*: it gets
//! the port, reads the slots, perhaps writes them, and hands the port back. A call starts inside
//! its first turn and returns inside its last. It is a future that is polled only while the port
//! is the server's, so it needs no waker, and costs nothing while its client is slow or dead.

use std::fmt::Display;
use std::future::poll_fn;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::task::Poll;
use std::{array, iter, mem};

use super::buffer::{Header, Slot};
use super::layout::MAX_LANES;
use super::{Channel, opcode};
use crate::rpc::Device;

pub const SLOT_BYTES: usize = size_of::<Slot>();

pub type PerLane<T> = [T; MAX_LANES];

/// Why a call did not reach its end.
pub enum Fault {
    /// It cannot be served, for this reason.
    Malformed(String),
    /// Its client left, and the port holds the first packet of another call.
    Abandoned,
    /// A callback has ended it, and handed the port back.
    HandedBack,
}

/// A port in its first turn, for code that follows the protocol by itself.
pub struct OpenPort {
    pub ports: usize,
    pub lanes: usize,
    pub index: usize,
    /// The addresses of the buffer's parts.
    pub doorbell: usize,
    pub requests: usize,
    pub answers: usize,
    pub headers: usize,
    pub slots: usize,
    /// The port's flag among the answers.
    pub answer: u32,
    /// The packet has been read, so the next receive starts a new turn.
    pub has_received: bool,
    pub is_ours: bool,
}

pub type Outcome<T = ()> = Result<T, Fault>;

/// Lets the other ports be served first.
pub async fn later() {
    let mut resumed = false;
    poll_fn(|_| match mem::replace(&mut resumed, true) {
        true => Poll::Ready(()),
        false => Poll::Pending,
    })
    .await
}

pub struct Port {
    channel: Arc<Channel>,
    index: usize,
    opcode: u32,
    mask: u64,
}

impl Port {
    pub fn new(channel: Arc<Channel>, index: usize) -> Self {
        Self {
            channel,
            index,
            opcode: 0,
            mask: 0,
        }
    }

    /// Starts a call by reading its header.
    pub fn open(&mut self) -> Outcome {
        let (mask, width) = (self.header().mask.load(Relaxed), self.width());
        self.opcode = self.header().opcode.load(Relaxed);
        self.mask = mask & (u64::MAX >> (MAX_LANES - width));
        if mask == 0 || mask != self.mask {
            let cause = format!("the lane mask is {mask:#x}, and a wave has {width} lanes");
            return Err(Fault::Malformed(cause));
        }
        Ok(())
    }

    pub fn lend(&self) -> OpenPort {
        let (start, layout) = (self.channel.buffer.address(), self.channel.buffer.layout());
        OpenPort {
            ports: layout.ports,
            lanes: layout.lanes,
            index: self.index,
            doorbell: start,
            requests: start + layout.requests_at(),
            answers: start + layout.answers_at(),
            headers: start + layout.headers_at(),
            slots: start + layout.slots_at(),
            answer: self.channel.answer_flag(self.index),
            has_received: false,
            is_ours: true,
        }
    }

    /// Hands the port back, and waits for the client to pass it again.
    pub async fn next_turn(&self) -> Outcome {
        // Clients write the opcode when they open a port and never read it. So if the inverted one
        // is gone, the packet is not from our client.
        let opcode = &self.header().opcode;
        opcode.store(!self.opcode, Relaxed);
        self.channel.hand_back(self.index);
        later().await;
        if opcode.load(Relaxed) != !self.opcode {
            return Err(Fault::Abandoned);
        }
        opcode.store(self.opcode, Relaxed);
        Ok(())
    }

    /// Whether this thread can afford to block.
    pub fn may_block(&self) -> bool {
        !self.channel.affinity(self.index).is_helped()
    }

    /// Leaves the rest of the call to a thread that can.
    pub async fn prepare_to_block(&self) {
        self.channel.affinity(self.index).reserve_for_server(true);
        if !self.may_block() {
            later().await;
        }
    }

    /// Ends the call, and waits for the first packet of the next.
    pub async fn close(&self, outcome: Outcome) {
        self.channel.affinity(self.index).reserve_for_server(false);
        if let Some(doorbell) = self.channel.doorbell() {
            doorbell.call_finished();
        }
        match outcome {
            Ok(()) => {
                self.channel.hand_back(self.index);
                later().await;
            }
            Err(Fault::HandedBack) => later().await,
            Err(Fault::Abandoned) => self.complain("its client left in the middle of it"),
            Err(Fault::Malformed(cause)) => {
                self.complain(cause);
                // There is no telling how many packets will follow; none may pass for a new call.
                loop {
                    for lane in self.lanes() {
                        self.reply_pair(lane, opcode::failure(self.opcode), 0);
                    }
                    if self.next_turn().await.is_err() {
                        break;
                    }
                }
            }
        }
    }

    pub fn opcode(&self) -> u32 {
        self.opcode
    }

    pub fn device(&self) -> &dyn Device {
        self.channel.device()
    }

    pub fn complain(&self, cause: impl Display) {
        self.channel.complain(self.opcode, cause);
    }

    /// The lanes of a wave, active or not.
    pub fn width(&self) -> usize {
        self.channel.buffer.layout().lanes
    }

    /// A bit for each lane that takes part.
    pub fn mask(&self) -> u64 {
        self.mask
    }

    /// The lanes that take part, in rising order.
    pub fn lanes(&self) -> impl Iterator<Item = usize> + use<> {
        let mut left = self.mask;
        iter::from_fn(move || {
            let lane = (left != 0).then_some(left.trailing_zeros() as usize);
            left &= left.wrapping_sub(1);
            lane
        })
    }

    pub fn word(&self, lane: usize, index: usize) -> u64 {
        self.slots()[lane][index].load(Relaxed)
    }

    /// One word of every lane. Each slot is a cache miss, and in one tight loop they overlap.
    pub fn words(&self, index: usize) -> PerLane<u64> {
        let (slots, mut words) = (self.slots(), [0; MAX_LANES]);
        for lane in self.lanes() {
            words[lane] = slots[lane][index].load(Relaxed);
        }
        words
    }

    /// Word 0 of the lowest lane, for a value that the whole wave shares.
    pub fn first_word(&self) -> u64 {
        self.word(self.mask.trailing_zeros() as usize, 0)
    }

    pub fn slot(&self, lane: usize) -> [u64; 8] {
        let slot = &self.slots()[lane];
        array::from_fn(|index| slot[index].load(Relaxed))
    }

    pub fn bytes(&self, lane: usize) -> [u8; SLOT_BYTES] {
        let words = self.slot(lane).map(u64::to_le_bytes);
        let mut bytes = [0; SLOT_BYTES];
        bytes.copy_from_slice(words.as_flattened());
        bytes
    }

    pub fn reply(&self, lane: usize, result: i64) {
        self.slots()[lane][0].store(result as u64, Relaxed);
    }

    pub fn reply_pair(&self, lane: usize, result: i64, second: u64) {
        self.reply(lane, result);
        self.slots()[lane][1].store(second, Relaxed);
    }

    pub fn reply_each(&self, mut result: impl FnMut(usize) -> i64) {
        for lane in self.lanes() {
            self.reply(lane, result(lane));
        }
    }

    pub fn reply_bytes(&self, lane: usize, bytes: &[u8; SLOT_BYTES]) {
        let words = bytes.as_chunks().0;
        self.reply_slot(
            lane,
            array::from_fn(|index| u64::from_le_bytes(words[index])),
        );
    }

    pub fn reply_slot(&self, lane: usize, words: [u64; 8]) {
        for (place, word) in self.slots()[lane].iter().zip(words) {
            place.store(word, Relaxed);
        }
    }

    fn header(&self) -> &Header {
        self.channel.buffer.header(self.index)
    }

    fn slots(&self) -> &[Slot] {
        self.channel.buffer.slots(self.index)
    }
}

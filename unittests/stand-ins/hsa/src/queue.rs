//! Queues, and how packets enter them.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use hsa_sys::*;
use stand_in_common::live::Live;
use stand_in_common::stop;

use crate::caches::Debts;
use crate::dispatch::Dispatch;
use crate::events::{Callback, Event, QueueCallback};
use crate::links::Links;
use crate::packet::{Contents, Packet, Slot};
use crate::ring::Ring;
use crate::runtime::Runtime;
use crate::signal::Signal;
use crate::topology::{Agent, QUEUE_SIZES, SETTINGS};
use crate::{Outcome, record};

/// The address of a queue's `hsa_queue_t`.
pub type QueueId = usize;

pub struct Queue {
    pub gpu: Agent,
    pub ring: Ring,
    pub doorbell: Signal,
    /// The id after the last one that the doorbell has announced.
    announced: u64,
    /// Announced packets that are still in their slots.
    pub waiting: VecDeque<Packet>,
    /// A barrier packet that has left its slot, and holds later packets back.
    pub barrier: Option<Packet>,
    /// Dispatches that have left their slots and not completed.
    pub in_flight: usize,
    /// The scratch memory that those hold.
    pub scratch: u64,
    /// ROCr has freed the record that its error handler uses.
    pub is_inactive: bool,
    /// Once set, no packet of this queue starts or completes.
    pub halted: Arc<AtomicBool>,
    pub debts: Debts,
    pub is_profiled: bool,
    callback: Option<Callback<QueueCallback>>,
    _live: Live,
}

impl Queue {
    pub fn is_halted(&self) -> bool {
        self.halted.load(Relaxed)
    }

    /// Takes the oldest waiting packet out of its slot.
    pub fn take_oldest(&mut self) -> Option<Packet> {
        let packet = self.waiting.pop_front()?;
        let id = self.ring.read_index().load(Relaxed);
        if self.ring.slot(id) != packet.slot {
            stop!("packet {id} was changed after its doorbell rang");
        }
        self.ring.free_oldest();
        Some(packet)
    }

    /// Hardware may read a slot as soon as its header is valid, with no doorbell.
    pub fn look_ahead(&self) {
        let (id, slot) = (self.announced, self.ring.slot(self.announced));
        let is_reserved = id < self.ring.write_index().load(SeqCst);
        let is_its_own = (self.waiting.len() as u64) < self.ring.size();
        if is_reserved && is_its_own && !self.is_halted() && slot.is_published() {
            slot.check_written(id);
        }
    }

    /// The slots that a doorbell with this value announces.
    fn announce(&mut self, last: u64) -> Vec<(u64, Slot)> {
        let (written, read) = (self.ring.write_index(), self.ring.read_index());
        let (written, read) = (written.load(SeqCst), read.load(SeqCst));
        if last >= written {
            stop!("the doorbell rang with {last}, but the write index is {written}: store the id");
        }
        if last + 1 < self.announced {
            let latest = self.announced - 1;
            stop!("the doorbell rang with {last} after {latest}: lock from reserving to ringing");
        }
        if last.saturating_sub(read) >= self.ring.size() {
            stop!("packet {last} overwrote a slot in use: the read index is {read}");
        }
        let ids = std::mem::replace(&mut self.announced, last + 1)..=last;
        let read_slot = |id| match self.ring.slot(id) {
            slot if slot.is_published() => (id, slot),
            _ => stop!("the doorbell rang with {last}, but packet {id} is INVALID and would stall"),
        };
        ids.map(read_slot).collect()
    }

    /// Whether a barrier packet here holds the queue back until `signal` is 0.
    fn blocks_on(&self, signal: Signal) -> bool {
        let mut packets = self.barrier.iter().chain(&self.waiting);
        packets.any(|packet| packet.links.waits.contains(&signal))
    }
}

impl Runtime {
    pub fn create_queue(
        &mut self,
        gpu: Agent,
        size: u32,
        kind: hsa_queue_type32_t,
        callback: Option<Callback<QueueCallback>>,
    ) -> Outcome<QueueId> {
        if !gpu.is_gpu() {
            return Err(HSA_STATUS_ERROR_INVALID_QUEUE_CREATION);
        }
        if !size.is_power_of_two() || size > *QUEUE_SIZES.end() {
            stop!("a queue's size must be a power of two within {QUEUE_SIZES:?}, not {size}");
        }
        let siblings = self.queues.values().filter(|queue| queue.gpu == gpu);
        if siblings.count() >= SETTINGS.queues_max as usize {
            return Err(HSA_STATUS_ERROR_OUT_OF_RESOURCES);
        }
        let doorbell = self.signals.create_doorbell();
        let ring = Ring::new(size.max(*QUEUE_SIZES.start()), kind, doorbell);
        let ring = ring.ok_or(HSA_STATUS_ERROR_OUT_OF_RESOURCES)?;
        let id = ring.address();
        let queue = Queue {
            gpu,
            ring,
            doorbell,
            announced: 0,
            waiting: VecDeque::new(),
            barrier: None,
            in_flight: 0,
            scratch: 0,
            is_inactive: false,
            halted: Arc::default(),
            debts: Debts::default(),
            is_profiled: false,
            callback,
            _live: Live::new("queue", 0),
        };
        self.queues.insert(id, queue);
        Ok(id)
    }

    pub fn queue(&mut self, id: QueueId) -> &mut Queue {
        let queue = self.queues.get_mut(&id);
        queue.unwrap_or_else(|| stop!("{id:#x} is not a live queue"))
    }

    pub fn queue_with_doorbell(&self, signal: Signal) -> Option<QueueId> {
        let mut queues = self.queues.iter();
        queues.find_map(|(&id, queue)| (queue.doorbell == signal).then_some(id))
    }

    pub fn ring_doorbell(&mut self, queue: QueueId, last: u64) {
        if self.queue(queue).is_halted() {
            return;
        }
        for (id, slot) in self.queue(queue).announce(last) {
            let packet = self.accept(queue, id, slot);
            let kernargs = packet.dispatch.as_ref().map(|dispatch| &*dispatch.kernargs);
            record::add(queue, slot, kernargs.unwrap_or_default());
            self.queue(queue).waiting.push_back(packet);
        }
        self.wake_engine();
    }

    fn accept(&mut self, queue: QueueId, id: u64, slot: Slot) -> Packet {
        let gpu = self.queue(queue).gpu;
        let (waits, completion, dispatch) = match slot.contents(id) {
            Contents::Dispatch(packet) => {
                let dispatch = Dispatch::new(self, gpu, &packet);
                (Vec::new(), packet.completion_signal, Some(dispatch))
            }
            Contents::BarrierAnd(packet) => {
                let waits = packet.dep_signal.map(|dep| self.signals.get_optional(dep));
                let waits = waits.into_iter().flatten().collect();
                (waits, packet.completion_signal, None)
            }
        };
        let completion = self.signals.get_optional(completion);
        let links = Links::new(&mut self.signals, waits, completion);
        if let Some(signal) = completion
            && self.signals.has_consumers(signal)
            && self.queue(queue).blocks_on(signal)
        {
            stop!("deadlock: packet {id} fires {signal}, but is behind a barrier that awaits it");
        }
        Packet {
            slot,
            links,
            dispatch,
        }
    }

    /// Gives up the packets that have not started, and tells running kernels to end. Their signals
    /// never fire.
    pub fn halt_queue(&mut self, id: QueueId) {
        let queue = self.queue(id);
        queue.halted.store(true, Relaxed);
        let waiting = std::mem::take(&mut queue.waiting);
        for packet in queue.barrier.take().into_iter().chain(waiting) {
            packet.links.release(&mut self.signals);
        }
    }

    pub fn halt_all_queues(&mut self) {
        for id in Vec::from_iter(self.queues.keys().copied()) {
            self.halt_queue(id);
        }
    }

    pub fn report_queue_error(&mut self, id: QueueId, status: hsa_status_t) {
        self.halt_queue(id);
        let Some(callback) = self.queue(id).callback else {
            stop!("a queue with no callback met error {status:#x}, so ROCr aborts");
        };
        self.post(Event::QueueError(id, status, callback));
    }
}

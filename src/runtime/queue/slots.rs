//! Making and destroying queues. A queue's slot lives as long as the process, and is used again,
//! stream and all, once the work of a destroyed queue is done.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

use super::Queue;
use crate::backend::DriverAccess;
use crate::error::{Result, bail};
use crate::profiler::{self, Track};
use crate::runtime::device::Device;
use crate::runtime::handle::{Handle, SLOTS};
use crate::runtime::sync::{Mutex, rank};
use crate::runtime::tracker::{Retired, Reuse, Tracker};

/// The housekeeper leaves this many of a device's vacant slots their streams.
const MOST_IDLE_STREAMS: usize = 64;
/// What a slot holds in the place of a handle. Handles are aligned, so it equals none.
const VACANT: usize = 1;

pub struct Queues {
    tracker: &'static Tracker,
    slots: boxcar::Vec<Queue>,
    /// Held to add a slot.
    adding: Mutex<(), { rank::LEAF }>,
    /// By the device's `id`.
    vacancies: boxcar::Vec<Mutex<Vacancies, { rank::LEAF }>>,
    /// For the names of the profiler's rows.
    made: AtomicU64,
}

#[derive(Default)]
struct Vacancies {
    with_stream: Vec<&'static Queue>,
    closed: Vec<&'static Queue>,
    /// Idle queues for calls that name none. They have no handle.
    spare: Vec<&'static Queue>,
}

impl Reuse for Queues {
    /// The token is the slot of a destroyed queue whose work is done.
    fn reuse(&'static self, token: u64) {
        let queue = &self.slots[token as usize];
        queue.timeline.end_queue(queue.has_events.load(Relaxed));
        if queue.next_handle.load(Relaxed) == VACANT {
            return queue.close();
        }
        let mut vacancies = self.vacancies[queue.device().id].lock();
        vacancies.with_stream.push(queue);
        if vacancies.with_stream.len() > MOST_IDLE_STREAMS {
            self.tracker.housekeeper.wake();
        }
    }
}

impl Queues {
    pub(in crate::runtime) const fn new(tracker: &'static Tracker) -> Self {
        Self {
            tracker,
            slots: boxcar::Vec::new(),
            adding: Mutex::new(()),
            vacancies: boxcar::Vec::new(),
            made: AtomicU64::new(0),
        }
    }

    /// Devices come by rising `id`, at every start.
    pub(in crate::runtime) fn add_device(&self, device: &Device) {
        if device.id == self.vacancies.count() {
            self.vacancies.push(Mutex::default());
        }
    }

    #[inline]
    pub fn get(&'static self, handle: Handle<Queue>) -> Result<&'static Queue> {
        let is_it = |queue: &&Queue| queue.has_handle(handle) && handle.bits() != VACANT;
        let found = self.slots.get(handle.index()).filter(is_it);
        found.ok_or_else(|| handle.invalid())
    }

    /// The slot that has or once had this handle.
    #[inline]
    pub(in crate::runtime) fn slot_of(&'static self, handle: Handle<Queue>) -> &'static Queue {
        &self.slots[handle.index()]
    }

    pub fn create(&'static self, device: &'static Device) -> Result<Handle<Queue>> {
        device.leave_current();
        let name = || format!("queue {} on {device}", self.made.fetch_add(1, Relaxed) + 1);
        let queue = self.occupy(device, name)?;
        let handle = Handle::<Queue>::from_bits(queue.next_handle.load(Relaxed));
        let next = handle.successor().map_or(VACANT, Handle::bits);
        queue.next_handle.store(next, Relaxed);
        queue.handle.store(handle.bits(), Release);
        Ok(handle)
    }

    /// Never waits: the queue's work runs on.
    pub fn destroy(&'static self, handle: Handle<Queue>) -> Result<()> {
        let queue = self.get(handle)?;
        (queue
            .handle
            .compare_exchange(handle.bits(), VACANT, AcqRel, Acquire))
        .map_err(|_| handle.invalid())?;
        self.abandon(queue);
        Ok(())
    }

    /// The driver's handle of the queue's stream, once that has all work so far. From now on the
    /// application may add work to it.
    pub fn native_stream(&'static self, handle: Handle<Queue>) -> Result<usize> {
        let (queue, tracker) = (self.get(handle)?, self.tracker);
        if !queue.device().behaviour().lends_streams {
            bail!(
                Unsupported,
                "a queue of {} is no CUDA stream",
                queue.device()
            );
        }
        if !tracker.begin_native_use(&queue.timeline, || queue.has_handle(handle)) {
            return Err(handle.invalid());
        }
        let end = queue.timeline.end();
        queue.help_issue(end.ticket);
        // Only a callback is refused, and what is queued behind it then stays so.
        _ = tracker.wait_until_issued(end, None);
        queue.timeline.lock().stream()?.native()
    }

    /// The application is about to call the device's driver itself, and may wait through that.
    pub fn lend_device(&'static self, device: &'static Device) {
        device.set_access(DriverAccess::Loaded);
        device.leave_current();
        let timelines = self.tracker.releases(device.platform()).active();
        for end in timelines.into_iter().map(|timeline| timeline.end()) {
            if end.timeline.device == device && !end.is_behind_host_function() {
                _ = self.tracker.wait_until_issued(end, None);
            }
        }
    }

    /// Lends `work` a queue that is ordered against no other.
    pub(in crate::runtime) fn with_spare<T>(
        &'static self,
        device: &'static Device,
        work: impl FnOnce(&'static Queue) -> Result<T>,
    ) -> Result<T> {
        let spare = self.vacancies[device.id].lock().spare.pop();
        let occupy = || self.occupy(device, || format!("no queue on {device}"));
        let queue = spare.map_or_else(occupy, Ok)?;
        let result = work(queue);
        if result.is_ok() && queue.timeline.is_known_idle() {
            self.vacancies[device.id].lock().spare.push(queue);
        } else {
            self.abandon(queue);
        }
        result
    }

    /// Runs what `work` submits on a spare queue, to the end.
    pub(in crate::runtime) fn run_now(
        &'static self,
        device: &'static Device,
        work: impl FnOnce(&'static Queue) -> Result<()>,
    ) -> Result<()> {
        self.with_spare(device, |queue| work(queue).and(queue.sync()))
    }

    pub(in crate::runtime) fn count(&self) -> usize {
        let is_live = |(_, queue): &(usize, &Queue)| queue.handle.load(Relaxed) != VACANT;
        self.slots.iter().filter(is_live).count()
    }

    /// One tick of the housekeeper.
    pub(in crate::runtime) fn tick(&self) {
        self.close_vacant(MOST_IDLE_STREAMS);
    }

    pub(in crate::runtime) fn destroy_all(&'static self) {
        for (_, queue) in &self.slots {
            if queue.handle.swap(VACANT, AcqRel) != VACANT {
                self.abandon(queue);
            }
        }
        for (_, vacancies) in &self.vacancies {
            let spare = std::mem::take(&mut vacancies.lock().spare);
            spare.into_iter().for_each(|queue| self.abandon(queue));
        }
    }

    /// All work is done, and no event is left.
    pub(in crate::runtime) fn close_all(&'static self) {
        self.close_vacant(0);
        for (_, queue) in &self.slots {
            // A call that raced with a destruction may have given a closed slot a stream again.
            queue.close();
            queue.timeline.forget_failures();
        }
    }

    fn occupy(
        &'static self,
        device: &'static Device,
        name: impl FnOnce() -> String,
    ) -> Result<&'static Queue> {
        let vacancies = &self.vacancies[device.id];
        let mut vacant = vacancies.lock().with_stream.pop();
        if vacant.is_none() {
            // Looking at two for each one made keeps the destroyed ones few, at a fixed cost.
            self.tracker.collect(2);
            let mut vacancies = vacancies.lock();
            vacant = (vacancies.with_stream.pop()).or_else(|| vacancies.closed.pop());
        }
        let queue = vacant.map_or_else(|| self.add_slot(device), Ok)?;
        let track = profiler::is_on().then(|| Track::new(name()));
        (queue.timeline.open(track)).inspect_err(|_| vacancies.lock().closed.push(queue))?;
        queue.has_events.store(false, Relaxed);
        queue
            .batching
            .reset(queue.timeline.submitted(), device.batches());
        Ok(queue)
    }

    fn add_slot(&'static self, device: &'static Device) -> Result<&'static Queue> {
        let _adding = self.adding.lock();
        let index = self.slots.count();
        if index == SLOTS {
            bail!(OutOfResources, "all {SLOTS} queue handles are in use");
        }
        let first_handle = Handle::<Queue>::new(index, 0).bits();
        let queue = Queue::new(index, device, self.tracker, [VACANT, first_handle]);
        Ok(&self.slots[self.slots.push(queue)])
    }

    /// No more work will be added.
    fn abandon(&'static self, queue: &'static Queue) {
        if queue.device().behaviour().lends_streams {
            self.tracker.end_native_use(&queue.timeline);
        }
        let (end, token) = (queue.timeline.end(), queue.timeline.id as u64);
        match end.poll() {
            true => self.reuse(token),
            false => self.tracker.retire_at(end, Retired::Reuse(self, token)),
        }
    }

    fn close_vacant(&self, keep: usize) {
        for (_, vacancies) in &self.vacancies {
            let mut locked = vacancies.lock();
            let excess = locked.with_stream.len().saturating_sub(keep);
            let excess = Vec::from_iter(locked.with_stream.drain(..excess));
            drop(locked);
            excess.iter().for_each(|queue| queue.close());
            vacancies.lock().closed.extend(excess);
        }
    }
}

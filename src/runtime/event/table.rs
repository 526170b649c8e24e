//! The live events. Applications make one for each launch, so making one and reading it take no
//! lock, and destroying it takes one atomic exchange.

use std::cell::RefCell;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize};

use super::Event;
use crate::backoff::Backoff;
use crate::error::{Result, bail};
use crate::runtime::handle::{Handle, SLOTS};
use crate::runtime::sync::{Mutex, rank};
use crate::runtime::time::TICK;

/// How many vacancies pass between a thread and the table at once.
const BATCH: usize = 64;
/// What a slot holds in the place of a handle. The C boundary lets no NULL handle through.
const VACANT: usize = 0;

/// A word that names an event's queue, and its ticket.
pub type Contents = (usize, u64);

/// A vacant slot, with the handle that it gets next.
type Vacancy = (&'static Slot, Handle<Event>);

#[derive(Default)]
struct Slot {
    handle: AtomicUsize,
    queue: AtomicUsize,
    ticket: AtomicU64,
}

pub struct Table {
    slots: boxcar::Vec<Slot>,
    vacancies: Mutex<Vec<Vacancy>, { rank::LEAF }>,
}

/// The vacancies that one thread keeps, which go back to their table when it ends.
struct Stock(Option<&'static Table>, Vec<Vacancy>);

thread_local! {
    static STOCK: RefCell<Stock> = const { RefCell::new(Stock(None, Vec::new())) };
}

impl Drop for Stock {
    fn drop(&mut self) {
        // In the child of a `fork`, the lock may be held for good.
        let Some(table) = self.0 else { return };
        Backoff::default().within(TICK, || {
            let vacancies = table.vacancies.try_lock();
            vacancies.map(|mut it| it.append(&mut self.1)).is_some()
        });
    }
}

impl Slot {
    #[inline]
    fn contents(&self) -> Contents {
        (self.queue.load(Acquire), self.ticket.load(Acquire))
    }
}

impl Table {
    pub const fn new() -> Self {
        Self {
            slots: boxcar::Vec::new(),
            vacancies: Mutex::new(Vec::new()),
        }
    }

    #[inline]
    pub fn insert(&'static self, (queue, ticket): Contents) -> Result<Handle<Event>> {
        let (slot, handle) = match STOCK.try_with(|stock| stock.borrow_mut().1.pop()) {
            Ok(Some(vacancy)) => vacancy,
            _ => self.restock()?,
        };
        slot.queue.store(queue, Release);
        slot.ticket.store(ticket, Release);
        slot.handle.store(handle.bits(), Release);
        Ok(handle)
    }

    #[inline]
    pub fn get(&self, handle: Handle<Event>) -> Option<Contents> {
        let slot = self.slots.get(handle.index())?;
        let is_live = || slot.handle.load(Acquire) == handle.bits();
        // Another thread may destroy it meanwhile, and fill the slot again.
        is_live().then(|| slot.contents()).filter(|_| is_live())
    }

    #[inline]
    pub fn remove(&'static self, handle: Handle<Event>) -> Option<Contents> {
        let slot = self.slots.get(handle.index())?;
        let emptied = (slot.handle).compare_exchange(handle.bits(), VACANT, AcqRel, Relaxed);
        let contents = emptied.ok().map(|_| slot.contents())?;
        if let Some(next) = handle.successor() {
            self.with_stock(|stock| {
                stock.push((slot, next));
                if stock.len() > 2 * BATCH {
                    self.vacancies.lock().extend(stock.drain(BATCH..));
                }
            });
        }
        Some(contents)
    }

    pub fn handles(&self) -> impl Iterator<Item = Handle<Event>> {
        let bits = self.slots.iter().map(|(_, slot)| slot.handle.load(Relaxed));
        bits.filter(|it| *it != VACANT).map(Handle::from_bits)
    }

    #[cold]
    fn restock(&'static self) -> Result<Vacancy> {
        let mut vacancies = self.vacancies.lock();
        let rest = vacancies.len().saturating_sub(BATCH);
        let mut batch = vacancies.split_off(rest);
        let wanted = if batch.is_empty() { BATCH } else { 0 };
        for _ in 0..wanted.min(SLOTS - self.slots.count()) {
            let index = self.slots.push(Slot::default());
            batch.push((&self.slots[index], Handle::new(index, 0)));
        }
        drop(vacancies);
        let Some(first) = batch.pop() else {
            bail!(OutOfResources, "all {SLOTS} event handles are in use")
        };
        self.with_stock(|stock| stock.append(&mut batch));
        Ok(first)
    }

    /// A thread that is ending has no stock any more, and so gets one for the call.
    #[inline]
    fn with_stock(&'static self, mut change: impl FnMut(&mut Vec<Vacancy>)) {
        let mut apply = |stock: &mut Stock| {
            stock.0 = Some(self);
            change(&mut stock.1);
        };
        if STOCK
            .try_with(|stock| apply(&mut stock.borrow_mut()))
            .is_err()
        {
            apply(&mut Stock(None, Vec::new()));
        }
    }
}

//! The images that may have a kernel in flight, and the sleep that a change to them ends.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::Duration;

use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::doorbell::Doorbell;
use crate::rpc::image::Image;

pub struct WatchList {
    state: Mutex<State>,
    /// Written under the lock. The spinning server reads it without.
    changed: AtomicBool,
    /// Written under the lock, and lets waits that have nothing to do with RPC pass it by.
    is_empty: AtomicBool,
    alarm: Condvar,
}

struct State {
    images: Vec<Arc<Image>>,
    sleeping_on: Option<Arc<dyn Doorbell>>,
}

impl WatchList {
    pub const fn new() -> Self {
        Self {
            state: Mutex::new(State {
                images: Vec::new(),
                sleeping_on: None,
            }),
            changed: AtomicBool::new(false),
            is_empty: AtomicBool::new(true),
            alarm: Condvar::new(),
        }
    }

    pub fn add(&self, image: &Arc<Image>) {
        let mut state = self.state.lock();
        state.images.push(image.clone());
        self.announce(&state);
    }

    /// `condition` runs under the lock, so an [`add`](Self::add) that it causes comes afterwards.
    pub fn remove_if(&self, mut condition: impl FnMut(&Arc<Image>) -> bool) {
        let mut state = self.state.lock();
        let removed: Vec<_> = state
            .images
            .extract_if(.., |image| condition(image))
            .collect();
        if !removed.is_empty() {
            self.announce(&state);
        }
        // An image's last drop reaches into the runtime, which must not find the lock held.
        drop(state);
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.is_empty.load(Acquire)
    }

    pub fn for_each(&self, visit: impl FnMut(&Arc<Image>)) {
        self.state.lock().images.iter().for_each(visit);
    }

    pub fn get(&self, index: usize) -> Option<Arc<Image>> {
        self.state.lock().images.get(index).cloned()
    }

    pub fn wake(&self) {
        self.announce(&self.state.lock());
    }

    /// Whether anything has happened since [`images`](Self::images).
    pub fn has_changed(&self) -> bool {
        self.changed.load(Relaxed)
    }

    pub fn images(&self) -> Vec<Arc<Image>> {
        let state = self.state.lock();
        self.changed.store(false, Relaxed);
        state.images.clone()
    }

    /// Until the list changes, or for `time`.
    pub fn sleep(&self, time: Option<Duration>) {
        let mut state = self.state.lock();
        match time {
            _ if self.has_changed() => {}
            Some(time) => _ = self.alarm.wait_for(&mut state, time),
            None => self.alarm.wait(&mut state),
        }
    }

    /// The same, or until the doorbell rings.
    pub fn sleep_on(&self, doorbell: &Arc<dyn Doorbell>, time: Duration) {
        let mut state = self.state.lock();
        if !self.has_changed() {
            state.sleeping_on = Some(doorbell.clone());
            MutexGuard::unlocked(&mut state, || doorbell.wait(time));
            state.sleeping_on = None;
        }
    }

    fn announce(&self, state: &State) {
        self.changed.store(true, Relaxed);
        self.is_empty.store(state.images.is_empty(), Release);
        self.alarm.notify_one();
        if let Some(doorbell) = &state.sleeping_on {
            doorbell.ring();
        }
    }
}

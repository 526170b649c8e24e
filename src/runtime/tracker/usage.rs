//! The launches of an image that must be followed: one that makes RPC calls, or has destructors.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use once_cell::sync::OnceCell;
use rustc_hash::FxHashMap;

use super::{Position, Tracker};
use crate::rpc::Connection;
use crate::runtime::device::Device;
use crate::runtime::sync::{Mutex, rank};
use crate::runtime::timeline::Point;

pub struct Usage {
    pub device: &'static Device,
    /// Set before the first launch, if the image makes RPC calls.
    pub connection: OnceCell<Connection>,
    pub has_destructors: AtomicBool,
    submitted: Mutex<Launches, { rank::LEAF }>,
    pub(super) issued: Mutex<Launches, { rank::LEAF }>,
    /// The timelines that the image's host calls are waiting for, by `id`, once for each call.
    pub(super) awaited: Mutex<Vec<usize>, { rank::LEAF }>,
}

/// By the timeline's `id`: the last launch, and when the first that may be unfinished was submitted.
#[derive(Default)]
pub(super) struct Launches(FxHashMap<usize, (Point, Position)>);

impl Launches {
    pub fn note(&mut self, launch: Point, since: Position) {
        let (last, first) = self.0.entry(launch.timeline.id).or_insert((launch, since));
        if last.is_known_reached() {
            *first = since;
        }
        last.ticket = last.ticket.max(launch.ticket);
    }

    pub fn unfinished(&mut self) -> Vec<Point> {
        self.0.retain(|_, (last, _)| !last.is_known_reached());
        self.0.shrink_to(4 * self.0.len() + 16);
        Vec::from_iter(self.0.values().map(|it| it.0))
    }
}

impl Usage {
    pub fn new(device: &'static Device) -> Self {
        Self {
            device,
            connection: OnceCell::new(),
            has_destructors: false.into(),
            submitted: Mutex::default(),
            issued: Mutex::default(),
            awaited: Mutex::default(),
        }
    }

    pub fn note_submitted(&self, launch: Point) {
        self.submitted.lock().note(launch, 0);
    }

    /// The last launch on each timeline, where that may be unfinished.
    pub fn submitted(&self) -> Vec<Point> {
        self.submitted.lock().unfinished()
    }

    /// The same, of the RPC kernels that a device has or is being handed. Asks the device.
    pub fn running(&self) -> Vec<Point> {
        let mut points = self.issued.lock().unfinished();
        points.retain(|point| !point.poll());
        points
    }

    /// When the oldest RPC kernel that may be running was submitted.
    pub fn running_since(&self) -> Position {
        let issued = self.issued.lock();
        let running = issued.0.values().filter(|it| !it.0.is_known_reached());
        running.map(|it| it.1).min().unwrap_or(0)
    }
}

impl Tracker {
    pub fn add_rpc_image(&self, usage: Arc<Usage>) {
        let mut images = self.rpc_images.lock();
        images.push(usage);
        self.rpc_image_count.store(images.len(), Relaxed);
    }

    pub fn remove_rpc_image(&self, usage: &Arc<Usage>) {
        let mut images = self.rpc_images.lock();
        images.retain(|other| !Arc::ptr_eq(other, usage));
        self.rpc_image_count.store(images.len(), Relaxed);
    }

    #[inline]
    pub fn has_rpc_images(&self) -> bool {
        self.rpc_image_count.load(Relaxed) > 0
    }

    pub(super) fn rpc_images(&self) -> Vec<Arc<Usage>> {
        self.rpc_images.lock().clone()
    }
}

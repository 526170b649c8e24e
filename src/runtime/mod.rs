//! Everything that is the same on every device. It knows no C type.
//!
//! One [`Runtime`] owns all the state. Each module below imports only those that are listed before
//! it, which `tests/layers.rs` checks.

#![forbid(unsafe_code)]

mod time;

mod sync;

mod config;

mod handle;

mod device;

mod timeline;

mod tracker;

mod lifecycle;

mod memory;

mod queue;

mod event;

mod program;

mod transfer;

use std::sync::Once;

use crate::error::Result;
use crate::profiler::{self, LiveObjects, Tally};
use crate::start::Start;
use crate::types::DeviceType;
use crate::workers::Workers;
use crate::{exit, os, rpc};
use config::Config;
use device::Devices;
pub use device::{Device, Platform};
pub use event::Event;
use event::Events;
pub use handle::Handle;
use lifecycle::Lifecycle;
use memory::Memory;
use program::Programs;
pub use program::{LaunchShape, Program, Symbol};
pub use queue::Queue;
use queue::Queues;
use tracker::{Chores, Tracker};
pub use transfer::Operand;
use transfer::Transfers;

pub struct Runtime {
    lifecycle: Lifecycle,
    config: Config,
    workers: Workers,
    tracker: Tracker,
    pub devices: Devices,
    pub memory: Memory,
    pub queues: Queues,
    pub events: Events,
    pub programs: Programs,
    pub transfers: Transfers,
}

pub static RUNTIME: Runtime = Runtime {
    lifecycle: Lifecycle::new(),
    config: Config::new(),
    workers: Workers::new(time::IDLE_LIFETIME),
    tracker: Tracker::new(&RUNTIME.workers, || RUNTIME.do_chores()),
    devices: Devices::new(&RUNTIME.config),
    memory: Memory::new(&RUNTIME.config, &RUNTIME.tracker),
    queues: Queues::new(&RUNTIME.tracker),
    events: Events::new(&RUNTIME.queues),
    programs: Programs::new(
        &RUNTIME.config,
        &RUNTIME.tracker,
        &RUNTIME.memory,
        &RUNTIME.queues,
    ),
    transfers: Transfers {
        devices: &RUNTIME.devices,
        tracker: &RUNTIME.tracker,
        memory: &RUNTIME.memory,
        queues: &RUNTIME.queues,
    },
};

extern "C" fn note_fork() {
    profiler::disown();
    RUNTIME.lifecycle.note_fork();
}

impl Runtime {
    pub fn is_running(&self) -> bool {
        self.lifecycle.is_running()
    }

    /// Every call but `olInit` asks this first.
    #[inline]
    pub fn check_running(&self) -> Result<()> {
        exit::note_call();
        match self.is_running() {
            true => Ok(()),
            false => Err(self.lifecycle.not_running()),
        }
    }

    /// Starts are counted.
    pub fn start(&'static self, start: &Start<'_>) -> Result<()> {
        static WATCH_FORKS: Once = Once::new();
        self.lifecycle.add_user(|| {
            WATCH_FORKS.call_once(|| os::on_fork_in_child(note_fork));
            profiler::configure(|| RUNTIME.live_objects())?;
            self.config.read(start.batches)?;
            self.devices.start(start)?;
            for device in self.devices.all() {
                if device.info().kind == DeviceType::Gpu {
                    self.lifecycle.note_driver();
                }
                self.tracker.add_device(device);
                self.memory.add_device(device);
                self.queues.add_device(device);
            }
            self.tracker.housekeeper.start();
            profiler::start();
            Ok(())
        })
    }

    /// The last stop finishes all work, however long that takes, and then releases everything.
    pub fn stop(&'static self) -> Result<()> {
        let destroy_programs = || {
            profiler::count_live_objects();
            self.programs.destroy_all();
            self.finish_work();
        };
        (self.lifecycle).remove_user(
            || self.finish_work(),
            destroy_programs,
            || self.release_all(),
        )
    }

    #[inline]
    pub fn sync_queue(&'static self, handle: Handle<Queue>) -> Result<()> {
        let queue = self.queues.get(handle)?;
        let synced = queue.sync_to(queue.mark_for(handle)?, None);
        self.memory.after_wait();
        synced
    }

    #[inline]
    pub fn sync_event(&'static self, handle: Handle<Event>) -> Result<()> {
        let synced = self.events.get(handle)?.sync();
        self.memory.after_wait();
        synced
    }

    /// The application is about to call the device's driver itself.
    pub fn lend_device(&'static self, device: &'static Device) {
        self.queues.lend_device(device);
        self.memory.apply_limits(device);
    }

    /// Work may add more work meanwhile.
    fn finish_work(&'static self) {
        self.tracker.ticket_all_foreign_work();
        loop {
            let timelines = self.tracker.all_releases().flat_map(|it| it.active());
            let ends = Vec::from_iter(
                timelines
                    .filter(|it| !it.is_known_idle())
                    .map(|it| it.end()),
            );
            if ends.is_empty() {
                return;
            }
            for end in ends {
                // Only a callback's wait can be refused, and none makes the last stop.
                _ = self.tracker.wait(end, Some("olShutDown"));
            }
        }
    }

    fn release_all(&'static self) {
        profiler::stop();
        self.tracker.housekeeper.stop();
        self.events.destroy_all();
        self.queues.destroy_all();
        self.finish_work();
        // A worker may still be on its way out of a queue's last operation.
        self.workers.stop();
        self.memory.retire_all();
        self.tracker.poll_all();
        self.queues.close_all();
        // The second round takes what the modules of the first have left, such as RPC ports.
        _ = self.memory.release_unused();
        rpc::stop();
        _ = self.memory.release_unused();
        self.devices.close_all();
        self.workers.stop();
    }

    fn do_chores(&'static self) -> Chores {
        self.tracker.poll_all();
        self.queues.tick();
        let chores = self.memory.tick();
        chores.max(Chores::left_if(!self.tracker.awaited().is_empty()))
    }

    /// What the application has made and not given back.
    fn live_objects(&'static self) -> LiveObjects {
        if !self.is_running() {
            return LiveObjects::new();
        }
        let handles = [
            ("queues", self.queues.count()),
            ("events", self.events.count()),
            ("programs", self.programs.count()),
        ];
        let handles = handles.map(|(name, count)| (name.into(), Tally { count, bytes: 0 }));
        handles
            .into_iter()
            .chain(self.memory.live_objects())
            .collect()
    }
}

//! What the program has made and not given back.

use super::{Event, Program, Queue, is_running, memory};
use crate::profiler::{LiveObjects, Tally};

pub fn take() -> LiveObjects {
    if !is_running() {
        return LiveObjects::new();
    }
    let handles = [
        ("queues", Queue::count()),
        ("events", Event::count()),
        ("programs", Program::count()),
    ];
    let handles = handles.map(|(name, count)| (name.into(), Tally { count, bytes: 0 }));
    handles.into_iter().chain(memory::live_objects()).collect()
}

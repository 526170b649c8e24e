//! Queues.

use std::ffi::c_void;
use std::ptr;

use super::Unaligned;
use super::query::{Query, QueueInfoSlot};
use crate::error::{Result, bail};
use crate::runtime::{Device, Handle, Queue, RUNTIME};
use crate::types::{EventHandle, HostFunctionCb, Nullable, QueueInfo};

#[inline]
pub(super) fn if_given(queue: Option<Handle<Queue>>) -> Result<Option<&'static Queue>> {
    queue.map(|queue| RUNTIME.queues.get(queue)).transpose()
}

pub fn create(device: Handle<Device>) -> Result<Handle<Queue>> {
    RUNTIME.queues.create(RUNTIME.devices.get(device)?)
}

pub fn destroy(queue: Handle<Queue>) -> Result<()> {
    RUNTIME.queues.destroy(queue)
}

pub fn sync(queue: Handle<Queue>) -> Result<()> {
    RUNTIME.sync_queue(queue)
}

pub fn is_done(queue: Handle<Queue>) -> Result<bool> {
    Ok(RUNTIME.queues.get(queue)?.is_empty())
}

pub fn wait_events(queue: Handle<Queue>, events: &[Unaligned<EventHandle>]) -> Result<()> {
    let events = events.iter().map(|event| event.0);
    if let Some(index) = events.clone().position(|event| event.is_null()) {
        bail!(InvalidNullHandle, "Events[{index}] is NULL");
    }
    RUNTIME
        .events
        .hold_back(RUNTIME.queues.get(queue)?, events.map(Handle::from))
}

/// # Safety
/// `function` may be called with `user_data` later, on any thread.
pub unsafe fn launch_host_function(
    queue: Handle<Queue>,
    function: HostFunctionCb,
    user_data: *mut c_void,
) -> Result<()> {
    let user_data = user_data.expose_provenance();
    let call = move || {
        // SAFETY: the caller vouches for both.
        unsafe { function(ptr::with_exposed_provenance_mut(user_data)) };
        Ok(())
    };
    RUNTIME.queues.get(queue)?.launch_host_function(call)
}

pub fn info(queue: Handle<Queue>, query: Query<QueueInfo>) -> Result<()> {
    let queue = RUNTIME.queues.get(queue)?;
    match query.slot()? {
        QueueInfoSlot::Device(slot) => slot.put(queue.device().handle().into()),
        QueueInfoSlot::Empty(slot) => slot.put(queue.is_empty()),
    }
}

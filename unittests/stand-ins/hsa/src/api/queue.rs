//! Making and ending queues, their indices, and profiling.

use std::ffi::{c_int, c_void};
use std::sync::atomic::Ordering::SeqCst;

use hsa_sys::*;
use stand_in_common::stop;

use super::{Out, call, enter};
use crate::engine::SETTLED;
use crate::events::{self, Callback, QueueCallback};
use crate::profiling::PacketTime;
use crate::queue::QueueId;
use crate::runtime::Guard;
use crate::topology::Agent;

#[unsafe(no_mangle)]
extern "C" fn hsa_queue_create(
    agent: hsa_agent_t,
    size: u32,
    kind: hsa_queue_type32_t,
    callback: Option<QueueCallback>,
    data: *mut c_void,
    _private_segment_hint: u32,
    _group_segment_hint: u32,
    queue: Out<QueueId>,
) -> hsa_status_t {
    call("hsa_queue_create", |mut runtime| {
        let data = data as usize;
        let callback = callback.map(|function| Callback { function, data });
        queue.put(runtime.create_queue(Agent::from_handle(agent), size, kind, callback)?)
    })
}

/// Returns once none of the queue's kernels runs.
fn inactivate(runtime: &mut Guard, queue: QueueId) {
    runtime.halt_queue(queue);
    SETTLED.wait_while(runtime, |runtime| runtime.queue(queue).in_flight > 0);
}

#[unsafe(no_mangle)]
extern "C" fn hsa_queue_inactivate(queue: QueueId) -> hsa_status_t {
    call("hsa_queue_inactivate", |mut runtime| {
        runtime.queue(queue).is_inactive = true;
        inactivate(&mut runtime, queue);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hsa_queue_destroy(queue: QueueId) -> hsa_status_t {
    call("hsa_queue_destroy", |mut runtime| {
        inactivate(&mut runtime, queue);
        if events::on_own_thread() {
            stop!("deadlock: hsa_queue_destroy was called from a callback, and waits for those");
        }
        SETTLED.wait_while(&mut runtime, |it| it.events.callback_is_pending(queue));
        let doorbell = runtime.queue(queue).doorbell;
        runtime.signals.destroy(doorbell);
        runtime.queues.remove(&queue);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hsa_queue_add_write_index_relaxed(queue: QueueId, count: u64) -> u64 {
    let mut runtime = enter("hsa_queue_add_write_index_relaxed");
    let ring = &runtime.queue(queue).ring;
    let id = ring.write_index().fetch_add(count, SeqCst);
    #[cfg(target_arch = "x86_64")]
    crate::stepper::watch(id, ring.words(id));
    id
}

#[unsafe(no_mangle)]
extern "C" fn hsa_queue_load_read_index_scacquire(queue: QueueId) -> u64 {
    let mut runtime = enter("hsa_queue_load_read_index_scacquire");
    let queue = runtime.queue(queue);
    queue.look_ahead();
    queue.ring.read_index().load(SeqCst)
}

#[unsafe(no_mangle)]
extern "C" fn hsa_amd_profiling_set_profiler_enabled(
    queue: QueueId,
    enable: c_int,
) -> hsa_status_t {
    call("hsa_amd_profiling_set_profiler_enabled", |mut runtime| {
        runtime.queue(queue).is_profiled = enable != 0;
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hsa_amd_profiling_get_dispatch_time(
    agent: hsa_agent_t,
    signal: hsa_signal_t,
    time: Out<PacketTime>,
) -> hsa_status_t {
    call("hsa_amd_profiling_get_dispatch_time", |mut runtime| {
        let signal = runtime.signals.get(signal);
        time.put(runtime.packet_time(Agent::from_handle(agent), signal))
    })
}

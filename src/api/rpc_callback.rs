//! A platform's RPC callbacks. The methods of LLVM's `rpc::Server::Port` are inlined into them, so
//! the two structs here have the layout of that class and of its `rpc::Process`.

use std::sync::Arc;

use crate::error::Result;
use crate::rpc::callbacks::{self, OpenPort, Verdict};
use crate::runtime::{Handle, Platform, RUNTIME};
use crate::types::PlatformRpcCb;

const SERVED: u32 = 0;
const UNHANDLED_OPCODE: u32 = 0x1001;

#[repr(C)]
struct Process {
    port_count: u32,
    doorbell: usize,
    inbox: usize,
    outbox: usize,
    header: usize,
    packet: usize,
    /// Only opening and closing a port use these, and a callback does neither.
    lock: [u32; 512],
}

#[repr(C)]
struct Port {
    process: *mut Process,
    /// Of the server's own threads, of which one has the port.
    lane_mask: u64,
    lane_size: u32,
    index: u32,
    out: u32,
    receive: u8,
    owns_buffer: u8,
}

const _: () = assert!(size_of::<Process>() == 2096 && size_of::<Port>() == 32);

/// # Safety
/// `callback` may be called later, on any thread, and does as the header says.
pub unsafe fn register(platform: Handle<Platform>, callback: PlatformRpcCb) -> Result<()> {
    let platform = RUNTIME.devices.platform(platform)?.handle().bits();
    // SAFETY: the caller vouches for it.
    let run = move |port: &mut OpenPort| unsafe { run(callback, port) };
    callbacks::register(platform, callback as usize, Arc::new(run));
    Ok(())
}

unsafe fn run(callback: PlatformRpcCb, open: &mut OpenPort) -> Verdict {
    let mut process = Process {
        port_count: open.ports as u32,
        doorbell: open.doorbell,
        inbox: open.requests,
        outbox: open.answers,
        header: open.headers,
        packet: open.slots,
        lock: [0; _],
    };
    let mut port = Port {
        process: &mut process,
        lane_mask: 1,
        lane_size: open.lanes as u32,
        index: open.index as u32,
        out: open.answer,
        receive: open.has_received.into(),
        owns_buffer: open.is_ours.into(),
    };
    // SAFETY: the port and all that it points to outlast the call.
    let status = unsafe { callback((&raw mut port).cast(), port.lane_size) };
    (open.answer, open.has_received, open.is_ours) =
        (port.out, port.receive != 0, port.owns_buffer != 0);
    match status {
        SERVED => Verdict::Served,
        UNHANDLED_OPCODE => Verdict::Declined,
        other => Verdict::Failed(other),
    }
}

//! The two AQL packets that we send.

use std::mem;

use hsa_sys::*;

use super::mark::Mark;

/// The signals that one barrier-AND packet can wait for.
pub const MAX_DEPENDENCIES: usize = 5;

/// A packet as it lies in a queue's slot. The first word holds the header, which hands the slot
/// to the GPU.
#[repr(C)]
pub struct Packet {
    pub first: u32,
    pub rest: [u32; 15],
}

/// Whose unfinished packets a queue holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sharing {
    /// One stream's, which the barrier bit keeps in order.
    Exclusive,
    /// Several streams'. The bit would make a kernel wait for a stranger's, so barrier packets
    /// keep the order instead.
    Shared,
}

/// Every packet is coherent with the host and with copies on both sides, since either may be what
/// comes next.
fn header(kind: hsa_packet_type_t, sharing: Sharing) -> u16 {
    (kind << HSA_PACKET_HEADER_TYPE
        | u32::from(sharing == Sharing::Exclusive) << HSA_PACKET_HEADER_BARRIER
        | HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE
        | HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE) as u16
}

impl Packet {
    /// Completes a kernel's packet with its header and signal.
    pub fn dispatch(body: hsa_kernel_dispatch_packet_t, done: &Mark, sharing: Sharing) -> Self {
        let packet = hsa_kernel_dispatch_packet_t {
            header: header(HSA_PACKET_TYPE_KERNEL_DISPATCH, sharing),
            completion_signal: done.signal().handle(),
            ..body
        };
        // SAFETY: the packet has no padding, and any bytes make words.
        unsafe { mem::transmute(packet) }
    }

    /// `after` has at most [`MAX_DEPENDENCIES`] marks.
    pub fn barrier(after: &[Mark], done: &Mark, sharing: Sharing) -> Self {
        let mut packet = hsa_barrier_and_packet_t {
            header: header(HSA_PACKET_TYPE_BARRIER_AND, sharing),
            completion_signal: done.signal().handle(),
            ..Default::default()
        };
        for (index, mark) in after.iter().enumerate() {
            packet.dep_signal[index] = mark.signal().handle();
        }
        // SAFETY: the packet has no padding, and any bytes make words.
        unsafe { mem::transmute(packet) }
    }
}

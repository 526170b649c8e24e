//! An HSA signal. Its handle is the address of an `amd_signal_t`, so reading it takes no call.

use std::ptr;
use std::sync::atomic::AtomicI64;
use std::time::Duration;

use hsa_sys::*;

use super::driver::{self, call, hsa, query};
use super::platform::Platform;
use crate::error::Result;

pub struct Signal(hsa_signal_t);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SignalKind {
    /// The host can only poll it.
    Polled,
    /// The host can sleep on it too. Each change by a GPU costs an interrupt.
    Interrupt,
}

impl Signal {
    pub fn new(value: i64, kind: SignalKind) -> Result<Self> {
        let attributes = match kind {
            SignalKind::Polled => HSA_AMD_SIGNAL_AMD_GPU_ONLY.into(),
            SignalKind::Interrupt => 0,
        };
        let consumers = ptr::null();
        // SAFETY: the list of consumers is empty, and the function stores a signal.
        unsafe {
            query!(
                hsa_signal_t,
                hsa_amd_signal_create(value, 0, consumers, attributes)
            )
        }
        .map(Self)
    }

    pub fn handle(&self) -> hsa_signal_t {
        self.0
    }

    fn layout(&self) -> *mut amd_signal_t {
        ptr::with_exposed_provenance_mut(self.0.handle as usize)
    }

    /// A change made through this wakes no sleeper.
    pub fn value(&self) -> &AtomicI64 {
        // SAFETY: the value lives as long as the signal, and all agents access it atomically.
        unsafe { AtomicI64::from_ptr(&raw mut (*self.layout()).__bindgen_anon_1.value) }
    }

    /// The address to which a GPU stores the event's number to wake a sleeper, and that number.
    /// The address is 0 where the runtime has no interrupts.
    pub fn mailbox(&self) -> (u64, u32) {
        let layout = self.layout();
        // SAFETY: the signal is alive, and these fields never change.
        unsafe { ((*layout).event_mailbox_ptr, (*layout).event_id) }
    }

    pub fn add_and_wake(&self, amount: i64) {
        // SAFETY: the signal is alive.
        unsafe { hsa().hsa_signal_subtract_screlease(self.0, -amount) }
    }

    /// Sleeps until the value compares with `operand` as `condition` says, or for about `timeout`.
    /// It may return early.
    pub fn sleep(&self, condition: hsa_signal_condition_t, operand: i64, timeout: Duration) {
        let (ticks, state) = (Platform::get().ticks(timeout), HSA_WAIT_STATE_BLOCKED);
        // SAFETY: the signal is alive.
        unsafe { hsa().hsa_signal_wait_scacquire(self.0, condition, operand, ticks, state) };
    }
}

impl Drop for Signal {
    fn drop(&mut self) {
        // SAFETY: whatever hands a signal to a GPU keeps it until the GPU has done with it.
        driver::log_failure(unsafe { call!(hsa_signal_destroy(self.0)) });
    }
}

//! The runtime's reports of faults. It aborts the process unless somebody takes them.
//!
//! The callbacks run on the runtime's threads and only record the loss; waits find it there.

use std::ffi::c_void;
use std::ptr;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use hsa_sys::*;
use once_cell::sync::OnceCell;
use parking_lot::Mutex;

use super::agent::Agent;
use super::driver::{self, call};
use super::platform::Platform;
use crate::error::Result;
use crate::os;

/// Other users of the HSA runtime: HIP, OpenCL and OpenMP.
const OTHER_CLIENTS: [&str; 3] = ["libamdhip64.so", "libamdocl64.so", "libomptarget"];

const FAULT_REASONS: [(hsa_amd_memory_fault_reason_t, &str); 8] = [
    (HSA_AMD_MEMORY_FAULT_PAGE_NOT_PRESENT, "page not present"),
    (HSA_AMD_MEMORY_FAULT_READ_ONLY, "page is read-only"),
    (HSA_AMD_MEMORY_FAULT_NX, "page is not executable"),
    (HSA_AMD_MEMORY_FAULT_HOST_ONLY, "page is the host's alone"),
    (HSA_AMD_MEMORY_FAULT_DRAMECC, "DRAM ECC failure"),
    (HSA_AMD_MEMORY_FAULT_SRAMECC, "SRAM ECC failure"),
    (HSA_AMD_MEMORY_FAULT_HANG, "reset after a hang"),
    (HSA_AMD_MEMORY_FAULT_IMPRECISE, "address may be inexact"),
];

/// The queues of a GPU that a fault has stopped already.
#[derive(Default)]
pub struct Halted {
    all: AtomicBool,
    /// By address.
    queues: Mutex<Vec<usize>>,
}

impl Halted {
    pub fn includes(&self, queue: usize) -> bool {
        self.all.load(SeqCst) || self.queues.lock().contains(&queue)
    }
}

/// Takes page faults and resets from now on. A handler cannot be removed, so there is only one.
pub fn listen() -> Result<()> {
    static LISTENING: OnceCell<()> = OnceCell::new();
    let handler: hsa_amd_system_event_callback_t = Some(on_system_event);
    // SAFETY: the library is never unloaded, so the handler stays callable.
    let register = || unsafe {
        call!(hsa_amd_register_system_event_handler(
            handler,
            ptr::null_mut()
        ))
    };
    LISTENING.get_or_try_init(register).copied()
}

/// The callback of every queue. The runtime has suspended the queue, and never resumes it.
///
/// # Safety
/// `agent` is the `&'static Agent` that owns the queue.
pub unsafe extern "C" fn on_queue_error(
    status: hsa_status_t,
    queue: *mut hsa_queue_t,
    agent: *mut c_void,
) {
    let what = match status {
        HSA_STATUS_ERROR_EXCEPTION => "a kernel trapped",
        HSA_STATUS_ERROR_OUT_OF_RESOURCES => "there was no memory for a kernel's stacks",
        _ => "a queue failed",
    };
    // SAFETY: the caller vouches for `agent`.
    let agent = unsafe { &*agent.cast::<Agent>() };
    agent.lose(format_args!("{what}, with {}", driver::explain(status)));
    agent.halted.queues.lock().push(queue.addr());
}

unsafe extern "C" fn on_system_event(
    event: *const hsa_amd_event_t,
    _data: *mut c_void,
) -> hsa_status_t {
    // SAFETY: the runtime passes an event, whose type says which member of the union is set.
    let (culprit, what) = unsafe {
        let details = &(*event).__bindgen_anon_1;
        match (*event).event_type {
            HSA_AMD_GPU_MEMORY_FAULT_EVENT => {
                (details.memory_fault.agent, page_fault(details.memory_fault))
            }
            HSA_AMD_GPU_HW_EXCEPTION_EVENT => {
                (details.hw_exception.agent, reset(details.hw_exception))
            }
            other => {
                log::warn!("the HSA runtime reported system event {other}");
                return HSA_STATUS_SUCCESS;
            }
        }
    };
    let platform = Platform::get();
    let culprit = platform.gpu(culprit);
    let was_lost = culprit.is_some_and(|gpu| gpu.check_alive().is_err());
    // The runtime reports each kind once per process. A second fault, on a GPU that we went on
    // using, would be a silent hang.
    for gpu in &platform.gpus {
        match culprit {
            Some(culprit) if culprit.index != gpu.index => {
                gpu.lose(format_args!("{what} on {culprit}, which ends all AMD work"));
            }
            _ => gpu.lose(&what),
        }
    }
    let is_ours = was_lost || culprit.is_some_and(may_be_ours);
    // The kernel's driver has taken all of the process's queues off that GPU.
    culprit.inspect(|gpu| gpu.halted.all.store(true, SeqCst));
    // Whoever else caused it would wait for ever, unless they take it or the runtime aborts.
    match is_ours {
        true => HSA_STATUS_SUCCESS,
        false => HSA_STATUS_ERROR,
    }
}

/// The report does not say whose fault it is, and may come just after the kernel has ended. The
/// GPU must be lost by now, or a context that closes here would wait for this very thread.
fn may_be_ours(gpu: &Agent) -> bool {
    let context = gpu.context.lock().upgrade();
    let has_company = || OTHER_CLIENTS.into_iter().any(os::is_library_loaded);
    context.is_some_and(|it| it.is_busy() || !has_company())
}

fn page_fault(fault: hsa_amd_gpu_memory_fault_info_t) -> String {
    let reasons = FAULT_REASONS
        .iter()
        .filter(|(bit, _)| fault.fault_reason_mask & bit != 0);
    let reasons: String = reasons.map(|(_, words)| format!(" ({words})")).collect();
    let address = fault.virtual_address;
    format!("memory fault at address {address:#x}{reasons}")
}

fn reset(exception: hsa_amd_gpu_hw_exception_info_t) -> String {
    match exception.reset_cause {
        HSA_AMD_HW_EXCEPTION_CAUSE_ECC => "reset after an ECC failure".into(),
        _ => "reset after a hang".into(),
    }
}

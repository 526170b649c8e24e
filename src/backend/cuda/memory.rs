//! Memory from the driver.

use std::ffi::{c_int, c_uint, c_void};
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use cuda_driver_sys::CUpointer_attribute::{self, *};
use cuda_driver_sys::{
    CU_MEMHOSTALLOC_DEVICEMAP, CU_MEMHOSTALLOC_PORTABLE, CUdeviceptr, CUmemAttach_flags,
    CUmemorytype,
};

use super::context::Context;
use super::driver::call;
use super::pin;
use super::status::Status;
use crate::backend::{Home, Memory};
use crate::error::Result;
use crate::extent::Extent;
use crate::types::AllocType;

pub struct Allocation {
    context: Arc<Context>,
    kind: AllocType,
    is_left_to_application: AtomicBool,
    extent: Extent,
}

pub fn device_pointer(extent: Extent) -> CUdeviceptr {
    extent.address() as CUdeviceptr
}

impl Allocation {
    pub fn new(context: Arc<Context>, kind: AllocType, size: usize) -> Result<Self> {
        context.enter()?;
        let driver = context.driver;
        let (mut address, mut host) = (0, ptr::null_mut());
        // SAFETY: the context is current, and the pointers lead to locals.
        let allocated = unsafe {
            match kind {
                AllocType::Device => call!(driver, cuMemAlloc_v2(&mut address, size)),
                AllocType::Managed => {
                    call!(
                        driver,
                        cuMemAllocManaged(
                            &mut address,
                            size,
                            CUmemAttach_flags::CU_MEM_ATTACH_GLOBAL as c_uint
                        )
                    )
                }
                AllocType::Host => call!(
                    driver,
                    cuMemHostAlloc(
                        &mut host,
                        size,
                        CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP
                    )
                )
                .map(|()| address = host.expose_provenance() as CUdeviceptr),
            }
        };
        allocated.map_err(|cause| {
            let ordinal = context.device.ordinal;
            cause.context(format_args!(
                "cannot allocate {size} bytes for CUDA device {ordinal}"
            ))
        })?;
        let extent = Extent::new(address as usize, size);
        Ok(Self {
            context,
            kind,
            is_left_to_application: AtomicBool::new(false),
            extent,
        })
    }
}

impl Memory for Allocation {
    fn extent(&self) -> Extent {
        self.extent
    }

    fn leave_to_application(&self) {
        self.is_left_to_application.store(true, Relaxed);
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if *self.is_left_to_application.get_mut() {
            return;
        }
        self.context.device.platform.releases.count_one();
        // SAFETY: `new` allocated it in the matching way, and no work uses it any more.
        self.context.release_unless_lost(|driver| unsafe {
            match self.kind {
                AllocType::Host => call!(driver, cuMemFreeHost(self.extent.as_ptr())),
                AllocType::Device | AllocType::Managed => {
                    call!(driver, cuMemFree_v2(device_pointer(self.extent)))
                }
            }
        });
    }
}

pub fn locate(context: &Context, extent: Extent) -> Result<Option<Home>> {
    let (mut kind, mut managed, mut ordinal): (c_uint, c_uint, c_int) = (0, 0, 0);
    let mut owner = 0usize;
    let wanted = [
        (CU_POINTER_ATTRIBUTE_MEMORY_TYPE, (&raw mut kind).cast()),
        (CU_POINTER_ATTRIBUTE_IS_MANAGED, (&raw mut managed).cast()),
        (
            CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
            (&raw mut ordinal).cast(),
        ),
        (CU_POINTER_ATTRIBUTE_CONTEXT, (&raw mut owner).cast()),
    ];
    // SAFETY: each value leads to a local of its attribute's type.
    match unsafe { get_attributes(context, extent, wanted) } {
        // NVIDIA documents both zeros and an error for an address that the driver does not know.
        Status::INVALID_VALUE | Status::INVALID_CONTEXT => return Ok(None),
        status => context.driver.check(status, "cuPointerGetAttributes")?,
    }
    let on_device = kind == CUmemorytype::CU_MEMORYTYPE_DEVICE as c_uint;
    // A GPU that can reach pageable memory may describe that too, but no context owns it.
    Ok(if !on_device && owner == 0 {
        None
    } else if managed != 0 {
        Some(Home::Managed)
    } else if on_device {
        Some(Home::Device(ordinal as usize))
    } else {
        is_pinned_by_program(context, extent).then_some(Home::Host)
    })
}

/// When in doubt the answer is no, since any host memory can be staged.
fn is_pinned_by_program(context: &Context, extent: Extent) -> bool {
    let (mut start, mut size): (CUdeviceptr, usize) = (0, 0);
    let wanted = [
        (
            CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
            (&raw mut start).cast(),
        ),
        (CU_POINTER_ATTRIBUTE_RANGE_SIZE, (&raw mut size).cast()),
    ];
    // Our own pins cover whole pages, and may outlast the program's mapping of them.
    !pin::touches(extent)
        // SAFETY: each value leads to a local of its attribute's type.
        && unsafe { get_attributes(context, extent, wanted) } == Status::SUCCESS
        && start <= device_pointer(extent)
        && extent.end() <= start as usize + size
}

/// # Safety
/// Each pointer has room for its attribute's value.
unsafe fn get_attributes<const N: usize>(
    context: &Context,
    extent: Extent,
    wanted: [(CUpointer_attribute, *mut c_void); N],
) -> Status {
    let (mut names, mut values) = (wanted.map(|(name, _)| name), wanted.map(|(_, value)| value));
    // SAFETY: both lists have `N` entries, and the caller vouches for the values.
    context.query(|driver| unsafe {
        (driver.cuPointerGetAttributes)(
            N as c_uint,
            names.as_mut_ptr(),
            values.as_mut_ptr(),
            device_pointer(extent),
        )
    })
}

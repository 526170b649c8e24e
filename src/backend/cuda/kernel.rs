//! Kernels, and a launch in the form that the driver takes.

use std::any::Any;
use std::ffi::{c_int, c_void};
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Release};

use cuda_driver_sys::CUfunction_attribute::*;
use cuda_driver_sys::{CUDA_KERNEL_NODE_PARAMS, CUfunction};
use offload_images::nvidia::Param;
use parking_lot::Mutex;

use super::context::Context;
use super::driver::{Driver, Raw, call};
use super::module::ModuleId;
use super::status::Status;
use crate::backend::{self, Grid, KernelInfo, Launch, Parameter};
use crate::error::Result;
use crate::exit;

pub struct Kernel {
    context: Arc<Context>,
    raw: Raw<CUfunction>,
    pub module: ModuleId,
    info: KernelInfo,
    /// The dynamic local memory that the driver allows the kernel so far.
    allowed_local: AtomicU32,
    raising: Mutex<()>,
}

/// The address of each argument of one launch. Kept between launches to save allocating it.
#[derive(Default)]
pub struct ArgumentPointers(Vec<*mut c_void>);

// SAFETY: the pointers are only read during the driver call that they are made for.
unsafe impl Send for ArgumentPointers {}

impl Kernel {
    /// `declared` is what the image says of the parameters. The caller has entered the context.
    pub fn new(
        context: Arc<Context>,
        module: ModuleId,
        raw: Raw<CUfunction>,
        declared: &[Param],
    ) -> Result<Self> {
        let driver = context.driver;
        let get = |attribute| {
            let mut value = 0;
            // SAFETY: the function is live, and the pointer leads to a local.
            unsafe { call!(driver, cuFuncGetAttribute(&mut value, attribute, raw.0)) }
                .map(|()| value as u32)
        };
        // The driver has the last word on the sizes. Where they agree, the image's offsets are
        // better: PTX gives C's, which the driver's can differ from for over-aligned types.
        let sizes = |params: &[Param]| params.iter().map(|param| param.size).collect::<Vec<_>>();
        let reported =
            reported_params(driver, &raw)?.filter(|reported| sizes(reported) != sizes(declared));
        let params = reported.as_deref().unwrap_or(declared);
        let parameter = |&Param { offset, size }| Parameter { offset, size };
        let info = KernelInfo {
            parameters: params.iter().map(parameter).collect(),
            argument_size: params
                .iter()
                .map(|param| param.offset + param.size)
                .max()
                .unwrap_or(0),
            max_group_size: get(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?,
            required_group_size: None,
            max_dynamic_local: context
                .device
                .most_local_memory
                .saturating_sub(get(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)?),
        };
        let allowed_local = AtomicU32::new(get(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)?);
        Ok(Self {
            context,
            raw,
            module,
            info,
            allowed_local,
            raising: Mutex::new(()),
        })
    }

    pub fn of<'a>(launch: &Launch<'a>) -> &'a Self {
        (launch.kernel as &dyn Any)
            .downcast_ref()
            .expect("a stream gets its own device's kernels")
    }

    pub fn id(&self) -> usize {
        self.raw.0.addr()
    }

    /// Beyond 48 KiB, a kernel has to ask. The limit only ever rises.
    #[inline]
    fn allow_local(&self, bytes: u32) -> Result<()> {
        match bytes <= self.allowed_local.load(Acquire) {
            true => Ok(()),
            false => self.raise_local_limit(bytes),
        }
    }

    #[cold]
    fn raise_local_limit(&self, bytes: u32) -> Result<()> {
        let _raising = self.raising.lock();
        let bytes = bytes.max(self.allowed_local.load(Acquire));
        // SAFETY: the function is live.
        unsafe {
            call!(
                self.context.driver,
                cuFuncSetAttribute(
                    self.raw.0,
                    CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                    bytes as c_int
                )
            )?;
        }
        self.allowed_local.store(bytes, Release);
        Ok(())
    }
}

impl backend::Kernel for Kernel {
    fn info(&self) -> &KernelInfo {
        &self.info
    }

    fn best_group_size(&self, dynamic_local: u32) -> Result<u32> {
        self.context.enter()?;
        self.allow_local(dynamic_local)?;
        let (mut groups, mut size) = (0, 0);
        // SAFETY: the context is current, the function is live, and the pointers lead to locals.
        unsafe {
            call!(
                self.context.driver,
                cuOccupancyMaxPotentialBlockSize(
                    &mut groups,
                    &mut size,
                    self.raw.0,
                    None,
                    dynamic_local as usize,
                    0
                )
            )?;
        }
        Ok(size as u32)
    }

    fn resident_groups(&self, group_size: u32, dynamic_local: u32) -> Result<u32> {
        self.context.enter()?;
        self.allow_local(dynamic_local)?;
        let mut each = 0;
        // SAFETY: the context is current, the function is live, and the pointer leads to a local.
        unsafe {
            call!(
                self.context.driver,
                cuOccupancyMaxActiveBlocksPerMultiprocessor(
                    &mut each,
                    self.raw.0,
                    group_size as c_int,
                    dynamic_local as usize
                )
            )?;
        }
        Ok(each as u32 * backend::Device::info(self.context.device).compute_units)
    }
}

impl ArgumentPointers {
    /// The result points into `self` and into the launch's arguments, which the driver only reads.
    #[inline(always)]
    pub fn describe(&mut self, launch: &Launch<'_>) -> Result<CUDA_KERNEL_NODE_PARAMS> {
        let kernel = Kernel::of(launch);
        let Grid {
            groups,
            group_size,
            dynamic_local,
            ..
        } = launch.grid;
        kernel.allow_local(dynamic_local)?;
        self.0.clear();
        self.0.extend(
            (kernel.info.parameters.iter())
                .map(|it| launch.arguments[it.offset..].as_ptr().cast_mut().cast()),
        );
        Ok(CUDA_KERNEL_NODE_PARAMS {
            func: kernel.raw.0,
            gridDimX: groups.x,
            gridDimY: groups.y,
            gridDimZ: groups.z,
            blockDimX: group_size.x,
            blockDimY: group_size.y,
            blockDimZ: group_size.z,
            sharedMemBytes: dynamic_local,
            kernelParams: if self.0.is_empty() {
                ptr::null_mut()
            } else {
                self.0.as_mut_ptr()
            },
            extra: ptr::null_mut(),
        })
    }
}

/// `None` before CUDA 12.4.
fn reported_params(driver: &Driver, function: &Raw<CUfunction>) -> Result<Option<Vec<Param>>> {
    let Some(get_param) = driver.cuFuncGetParamInfo else {
        return Ok(None);
    };
    let mut params = Vec::new();
    loop {
        let mut param = Param { offset: 0, size: 0 };
        // SAFETY: the function is live, and the pointers lead to a local.
        let ask =
            || unsafe { get_param(function.0, params.len(), &mut param.offset, &mut param.size) };
        match exit::guard(ask) {
            // An index past the end is the only way to learn the count.
            Status::INVALID_VALUE => return Ok(Some(params)),
            status => driver.check(status, "cuFuncGetParamInfo")?,
        }
        params.push(param);
    }
}

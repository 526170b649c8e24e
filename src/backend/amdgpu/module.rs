//! A code object loaded on one GPU.

use std::collections::HashMap;
use std::ffi::CString;
use std::ptr;
use std::sync::Arc;

use hsa_sys::*;
use offload_images::amdgpu::{self as image, CodeObject};

use super::agent::Agent;
use super::context::AmdContext;
use super::doorbell;
use super::driver::{self, call, query};
use super::in_flight;
use super::kernel::{AmdKernel, Descriptor};
use crate::backend::{Kernel, Module, Stage};
use crate::doorbell::Doorbell;
use crate::error::{Result, bail};
use crate::extent::Extent;
use crate::types::Errc;

/// Fields drop in this order: an executable needs its reader, and a reader its bytes.
pub struct AmdModule {
    executable: Executable,
    _reader: Reader,
    kernels: HashMap<String, image::Kernel>,
    context: Arc<AmdContext>,
}

struct Executable(hsa_executable_t);

struct Reader {
    handle: hsa_code_object_reader_t,
    _bytes: Vec<u8>,
}

impl AmdModule {
    pub fn load(context: Arc<AmdContext>, image: &[u8]) -> Result<Self> {
        let mut object = CodeObject::select(image, &context.agent.isas)?;
        let reader = Reader::new(object.take_loadable()?)?;
        let by_name = |kernel: image::Kernel| (kernel.name.clone(), kernel);
        Ok(Self {
            executable: Executable::load(context.agent, &reader)?,
            _reader: reader,
            kernels: object.kernels.into_iter().map(by_name).collect(),
            context,
        })
    }

    /// `None` unless there is a symbol of this name and kind.
    fn symbol(&self, name: &str, kind: u32) -> Result<Option<hsa_executable_symbol_t>> {
        let Ok(name) = CString::new(name) else {
            return Ok(None);
        };
        let (executable, agent) = (self.executable.0, &self.context.agent.handle);
        // SAFETY: the executable is frozen, and a symbol's type is a 32-bit enum.
        unsafe {
            let symbol = match query!(
                hsa_executable_symbol_t,
                hsa_executable_get_symbol_by_name(executable, name.as_ptr(), agent)
            ) {
                Err(cause) if cause.code() == Errc::NotFound => return Ok(None),
                found => found?,
            };
            let found: u32 = attribute(symbol, HSA_EXECUTABLE_SYMBOL_INFO_TYPE)?;
            Ok((found == kind).then_some(symbol))
        }
    }
}

impl Module for AmdModule {
    fn kernel(&self, name: &str) -> Result<Option<Box<dyn Kernel>>> {
        let Some(kernel) = self.kernels.get(name) else {
            return Ok(None);
        };
        let Some(symbol) = self.symbol(&kernel.symbol, HSA_SYMBOL_KIND_KERNEL)? else {
            bail!(InvalidBinary, "the loader found no code for {name:?}");
        };
        // SAFETY: each field has the type that the header gives its attribute.
        let code = unsafe {
            Descriptor {
                address: attribute(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT)?,
                static_local: attribute(
                    symbol,
                    HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE,
                )?,
                private: attribute(
                    symbol,
                    HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE,
                )?,
                has_dynamic_stack: attribute(
                    symbol,
                    HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_DYNAMIC_CALLSTACK,
                )?,
            }
        };
        Ok(Some(Box::new(AmdKernel::new(&self.context, kernel, code)?)))
    }

    fn kernel_names(&self) -> Vec<&str> {
        self.kernels.keys().map(String::as_str).collect()
    }

    fn global(&self, name: &str) -> Result<Option<Extent>> {
        let Some(symbol) = self.symbol(name, HSA_SYMBOL_KIND_VARIABLE)? else {
            return Ok(None);
        };
        // SAFETY: the header gives these types, and the variable lives as long as the module.
        unsafe {
            let address: u64 = attribute(symbol, HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS)?;
            let size: u32 = attribute(symbol, HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE)?;
            Ok(Some(Extent::new(address as usize, size as usize)))
        }
    }

    fn lifetime_kernel(&self, stage: Stage) -> Result<Option<Box<dyn Kernel>>> {
        self.kernel(match stage {
            Stage::Constructors => "amdgcn.device.init",
            Stage::Destructors => "amdgcn.device.fini",
        })
    }

    fn lanes(&self) -> u32 {
        let widths = self.kernels.values().map(|kernel| kernel.wavefront_size);
        // An image with no kernels makes no calls, so any width will do.
        widths.max().unwrap_or(32)
    }

    fn doorbell(&self) -> Result<Option<Arc<dyn Doorbell>>> {
        // The client counts its calls with atomic additions. Without those, the server polls.
        let can_ring = self.context.agent.has_host_atomics;
        Ok(can_ring
            .then(doorbell::shared)
            .transpose()?
            .map(|it| it as _))
    }
}

/// # Safety
/// The symbol is alive, and `T` is the type that the header gives the attribute.
unsafe fn attribute<T>(
    symbol: hsa_executable_symbol_t,
    attribute: hsa_executable_symbol_info_t,
) -> Result<T> {
    // SAFETY: the caller vouches for the type, and every such type is valid when zeroed.
    unsafe { query!(T, hsa_executable_symbol_get_info(symbol, attribute)) }
}

impl Reader {
    fn new(bytes: Vec<u8>) -> Result<Self> {
        // SAFETY: the reader keeps the bytes, which do not move with the vector.
        let handle = unsafe {
            query!(
                hsa_code_object_reader_t,
                hsa_code_object_reader_create_from_memory(bytes.as_ptr().cast(), bytes.len())
            )
        }?;
        Ok(Self {
            handle,
            _bytes: bytes,
        })
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        // SAFETY: the executable that was loaded from it is gone.
        driver::log_failure(unsafe { call!(hsa_code_object_reader_destroy(self.handle)) });
    }
}

impl Executable {
    fn load(gpu: &Agent, reader: &Reader) -> Result<Self> {
        let (profile, rounding) = (HSA_PROFILE_FULL, HSA_DEFAULT_FLOAT_ROUNDING_MODE_ZERO);
        let no_options = ptr::null();
        // SAFETY: the handles are alive, the image is checked, and the outputs have their types.
        unsafe {
            let executable = Self(query!(
                hsa_executable_t,
                hsa_executable_create_alt(profile, rounding, no_options)
            )?);
            call!(hsa_executable_load_agent_code_object(
                executable.0,
                gpu.handle,
                reader.handle,
                no_options,
                ptr::null_mut(),
            ))?;
            call!(hsa_executable_freeze(executable.0, no_options))?;
            match query!(u32, hsa_executable_validate(executable.0))? {
                0 => Ok(executable),
                code => bail!(InvalidBinary, "the image fails HSA validation, code {code}"),
            }
        }
    }
}

impl Drop for Executable {
    fn drop(&mut self) {
        // Any stranded copy may be to or from one of its globals.
        if in_flight::is_stranded(|_| true) {
            return;
        }
        // SAFETY: none of its kernels is in flight.
        driver::log_failure(unsafe { call!(hsa_executable_destroy(self.0)) });
    }
}

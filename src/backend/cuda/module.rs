//! Loaded images.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ffi::{CStr, CString, c_uint, c_void};
use std::ptr;
use std::sync::Arc;

use cuda_driver_sys::CUjit_option::{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
use cuda_driver_sys::{CUfunction, CUmodule};
use offload_images::nvidia::{self, Param};

use super::context::Context;
use super::device::{Device, WARP};
use super::driver::{Raw, call};
use super::kernel::Kernel;
use super::lifetime::Lifetime;
use super::status::Status;
use crate::backend::{self, Stage};
use crate::error::{Error, Result};
use crate::extent::Extent;
use crate::{exit, os};

/// Tells the modules that are loaded at one time apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ModuleId(usize);

pub struct Module {
    pub context: Arc<Context>,
    raw: Raw<CUmodule>,
    symbols: Arc<Symbols>,
    lifetime: Lifetime,
}

/// The part of an image that a GPU can run, and what it defines.
pub struct Parsed<'a> {
    selected: nvidia::Module<'a>,
    symbols: Arc<Symbols>,
}

struct Symbols {
    params: HashMap<String, Vec<Param>>,
    a_global: Option<String>,
    lifetime_objects: Vec<String>,
}

impl<'a> Parsed<'a> {
    pub fn new(device: &Device, image: &'a [u8]) -> Result<Self> {
        let selected = device.select(image)?;
        let found = selected.symbols()?;
        let by_name = found
            .kernels
            .into_iter()
            .map(|it| (it.name.to_owned(), it.params));
        let symbols = Arc::new(Symbols {
            params: by_name.collect(),
            a_global: found.globals.first().map(|global| global.name.to_owned()),
            lifetime_objects: Lifetime::objects(&found.globals),
        });
        Ok(Self { selected, symbols })
    }
}

impl Module {
    pub fn load(context: Arc<Context>, Parsed { selected, symbols }: &Parsed<'_>) -> Result<Self> {
        let raw = load_data(&context, selected.bytes(), selected.ptx_version().is_some())?;
        Ok(Self {
            context,
            raw,
            lifetime: Lifetime::new(symbols.lifetime_objects.clone()),
            symbols: symbols.clone(),
        })
    }

    fn id(&self) -> ModuleId {
        ModuleId(self.raw.0.addr())
    }

    /// With lazy loading, this also loads the kernel.
    fn function(&self, name: &str) -> Result<Option<Raw<CUfunction>>> {
        let mut function = ptr::null_mut();
        // SAFETY: the module is live, the name ends with a NUL, and the pointer leads to a local.
        let found = self.look_up(name, "cuModuleGetFunction", |name| unsafe {
            (self.context.driver.cuModuleGetFunction)(&mut function, self.raw.0, name.as_ptr())
        })?;
        Ok(found.then_some(Raw(function)))
    }

    fn look_up(
        &self,
        name: &str,
        function: &str,
        ask: impl FnOnce(&CStr) -> Status,
    ) -> Result<bool> {
        let Ok(name) = CString::new(name) else {
            return Ok(false);
        };
        self.context.enter()?;
        match exit::guard(|| ask(&name)) {
            Status::NOT_FOUND => Ok(false),
            status => self.context.driver.check(status, function).map(|()| true),
        }
    }
}

impl backend::Module for Module {
    fn kernel(&self, name: &str) -> Result<Option<Box<dyn backend::Kernel>>> {
        let Some(declared) = self.symbols.params.get(name) else {
            return Ok(None);
        };
        let Some(function) = self.function(name)? else {
            return Ok(None);
        };
        Ok(Some(Box::new(Kernel::new(
            self.context.clone(),
            self.id(),
            function,
            declared,
        )?)))
    }

    fn kernel_names(&self) -> Vec<&str> {
        self.symbols.params.keys().map(String::as_str).collect()
    }

    fn global(&self, name: &str) -> Result<Option<Extent>> {
        let (mut address, mut size) = (0, 0);
        // SAFETY: the module is live, the name ends with a NUL, and the pointers lead to locals.
        let found = self.look_up(name, "cuModuleGetGlobal", |name| unsafe {
            (self.context.driver.cuModuleGetGlobal_v2)(
                &mut address,
                &mut size,
                self.raw.0,
                name.as_ptr(),
            )
        })?;
        Ok(found.then(|| Extent::new(address as usize, size)))
    }

    fn lifetime_kernel(&self, stage: Stage) -> Result<Option<Box<dyn backend::Kernel>>> {
        self.lifetime.prepare(self, stage)
    }

    fn lanes(&self) -> u32 {
        WARP
    }

    fn finish_loading(&self) -> Result<()> {
        // The first look-up of any variable loads them all.
        self.symbols
            .a_global
            .iter()
            .try_for_each(|name| self.global(name).map(drop))?;
        self.symbols
            .params
            .keys()
            .try_for_each(|name| self.function(name).map(drop))
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        self.context.device.platform.releases.count_one();
        self.context.chains.forget_module(self.id());
        // SAFETY: we loaded it, and neither work nor a graph names its kernels any more.
        self.context
            .release_unless_lost(|driver| unsafe { call!(driver, cuModuleUnload(self.raw.0)) });
    }
}

/// `bytes` is a cubin whose parts lie inside it, or PTX with its NUL.
fn load_data(context: &Context, bytes: &[u8], is_ptx: bool) -> Result<Raw<CUmodule>> {
    // The driver reads an ELF file's headers in place. The heap is aligned for them.
    let bytes = if bytes.as_ptr().cast::<u64>().is_aligned() {
        Cow::Borrowed(bytes)
    } else {
        Cow::Owned(bytes.to_vec())
    };
    let mut log = [0u8; 2048];
    let mut options = [CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
    let mut values: [*mut c_void; 2] = [
        log.as_mut_ptr().cast(),
        ptr::without_provenance_mut(log.len() - 1),
    ];
    // Only the compiler writes a log, and a cubin should not pay for setting one up.
    let option_count = if is_ptx { options.len() } else { 0 };
    let mut module = ptr::null_mut();
    context.enter()?;
    // SAFETY: the context is current, the image has been checked to end within `bytes`, and the
    // options describe `log`.
    let loaded = unsafe {
        call!(
            context.driver,
            cuModuleLoadDataEx(
                &mut module,
                bytes.as_ptr().cast(),
                option_count as c_uint,
                options.as_mut_ptr(),
                values.as_mut_ptr()
            )
        )
    };
    loaded.map(|()| Raw(module)).map_err(|cause| {
        let log = os::text_in(&log);
        Error::new(cause.code(), format!("{cause}\n{log}").trim_end())
    })
}

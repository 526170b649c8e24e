//! Finding the GPUs and describing them, without making a context.

use std::any::Any;
use std::ffi::c_int;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Weak};

use cuda_driver_sys::CUdevice_attribute::{self, *};
use cuda_driver_sys::{CUdevice, CUuuid};
use offload_compiler::Target;
use offload_images::nvidia;
use once_cell::sync::{Lazy, OnceCell};
use parking_lot::Mutex;

use super::context::Context;
use super::driver::{Driver, call};
use super::graph::Releases;
use super::module::{Module, Parsed};
use crate::backend::{self, Behaviour, DeviceInfo, DriverAccess, Figure, GridUnit, Parallelism};
use crate::error::{Result, bail, error};
use crate::types::{DeviceType, Dimensions};
use crate::{exit, os};

pub const WARP: u32 = 32;
const PCI_VENDOR: u32 = 0x10de;

/// Asked before we load the driver ourselves, and so only once.
static PROGRAM_LOADED_DRIVER: Lazy<bool> = Lazy::new(|| os::is_library_loaded("libcuda.so"));

/// What the GPUs have in common.
pub struct Platform {
    pub driver: Driver,
    /// 12080 for CUDA 12.8.
    version: u32,
    /// By ordinal, for peer access.
    pub contexts: Mutex<Vec<Weak<Context>>>,
    /// Whether the application may call the driver, and so change a thread's current context.
    pub application_calls: AtomicBool,
    pub releases: Releases,
    /// The application has asked for a context or a stream.
    has_lent: AtomicBool,
}

pub struct Device {
    pub platform: &'static Platform,
    pub ordinal: usize,
    pub raw: CUdevice,
    /// 90 for compute capability 9.0.
    sm: u32,
    /// The local memory that a group can have once its kernel has asked for it.
    pub most_local_memory: u32,
    /// Our own holds on the primary context. A blocked RPC call keeps one past a shutdown.
    pub holds: AtomicUsize,
    pub has_mapped_peers: AtomicBool,
    /// Whether the primary context was active, the last time that we had no hold on it.
    held_by_program: AtomicBool,
    pub info: DeviceInfo,
}

pub fn discover() -> Result<Vec<Box<dyn backend::Device>>> {
    static PLATFORM: OnceCell<Platform> = OnceCell::new();
    Lazy::force(&PROGRAM_LOADED_DRIVER);
    let platform = PLATFORM.get_or_try_init(Platform::load)?;
    let mut count = 0;
    // SAFETY: the pointer leads to a local.
    unsafe {
        call!(platform.driver, cuInit(0)).map_err(|cause| {
            error!(
                BackendFailure,
                "{cause}; check CUDA_VISIBLE_DEVICES, and that nvidia-smi lists the GPU"
            )
        })?;
        call!(platform.driver, cuDeviceGetCount(&mut count))?;
    }
    exit::watch();
    platform
        .contexts
        .lock()
        .resize_with(count as usize, Weak::new);
    (0..count)
        .map(|ordinal| Ok(Box::new(Device::new(platform, ordinal)?) as _))
        .collect()
}

impl Platform {
    fn load() -> Result<Self> {
        let driver = Driver::load()?;
        let mut version = 0;
        // SAFETY: the pointer leads to a local, and this call needs no `cuInit`.
        unsafe { call!(driver, cuDriverGetVersion(&mut version))? };
        Ok(Self {
            driver,
            version: version as u32,
            contexts: Mutex::default(),
            application_calls: AtomicBool::new(true),
            releases: Releases::default(),
            has_lent: AtomicBool::new(false),
        })
    }

    pub fn note_application_calls(&self) {
        self.has_lent.store(true, SeqCst);
        self.application_calls.store(true, SeqCst);
    }

    /// PTX 7.8 came with CUDA 11.8, 8.0 with 12.0 and 9.0 with 13.0. CUDA 12.6 brought none.
    fn newest_ptx(&self) -> (u32, u32) {
        let (major, minor) = (self.version / 1000, self.version % 1000 / 10);
        (
            major.saturating_sub(4),
            minor - u32::from(major == 12 && minor >= 6),
        )
    }
}

impl Device {
    fn new(platform: &'static Platform, ordinal: c_int) -> Result<Self> {
        let driver = &platform.driver;
        let (mut raw, mut name, mut uuid, mut memory) =
            (0, [0u8; 256], CUuuid { bytes: [0; 16] }, 0);
        // SAFETY: each pointer leads to a local of the stated size.
        unsafe {
            call!(driver, cuDeviceGet(&mut raw, ordinal))?;
            call!(
                driver,
                cuDeviceGetName(name.as_mut_ptr().cast(), name.len() as c_int - 1, raw)
            )?;
            // The first version gives all MIG instances of a GPU the same UUID.
            call!(driver, cuDeviceGetUuid_v2(&mut uuid, raw))?;
            call!(driver, cuDeviceTotalMem_v2(&mut memory, raw))?;
        }
        let get = move |attribute: CUdevice_attribute| {
            let mut value = 0;
            // SAFETY: the pointer leads to a local.
            unsafe { call!(driver, cuDeviceGetAttribute(&mut value, attribute, raw)) }
                .map(|()| value as u32)
        };
        // Unlike the other attributes, these take a call into the kernel's driver.
        let clock = |attribute| Figure::on_demand(move || Ok(get(attribute)? / 1000));
        let get_axes = |x, y, z| -> Result<_> {
            Ok(Dimensions {
                x: get(x)?,
                y: get(y)?,
                z: get(z)?,
            })
        };
        let name = os::text_in(&name);
        let sm = 10 * get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?
            + get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
        let compute_units = get(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?;
        let local_memory = get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK)?;
        let info = DeviceInfo {
            kind: DeviceType::Gpu,
            product_name: name.clone(),
            name,
            architecture: format!("sm_{sm}"),
            uid: format!(
                "CUDA-{:032x}",
                u128::from_be_bytes(uuid.bytes.map(|byte| byte.to_ne_bytes()[0]))
            ),
            vendor: "NVIDIA".into(),
            vendor_id: PCI_VENDOR,
            driver_version: platform.version.to_string(),
            max_group_size: get(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?,
            max_group_dimensions: get_axes(
                CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X,
                CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y,
                CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z,
            )?,
            max_work_size: u32::MAX,
            max_grid_dimensions: get_axes(
                CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X,
                CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y,
                CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z,
            )?,
            grid_unit: GridUnit::Groups,
            compute_units,
            clock_mhz: clock(CU_DEVICE_ATTRIBUTE_CLOCK_RATE),
            memory_clock_mhz: clock(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE),
            address_bits: 64,
            max_allocation: memory as u64,
            global_memory: memory as u64,
            local_memory: local_memory.into(),
            parallelism: Parallelism {
                waves: compute_units
                    * (get(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR)? / WARP),
                // Volta brought the guarantee that every resident thread makes progress.
                needs_port_per_wave: sm < 70,
            },
            behaviour: Behaviour {
                releases_wait_for_kernels: true,
                batches: true,
                fills: true,
                prefetches: get(CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS)? != 0,
                cooperates: get(CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH)? != 0,
                lends_streams: true,
                // Both are so under Windows, and thus on WSL 2.
                owns_managed_memory: get(CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS)? == 0,
                relocates_pins: get(CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM)?
                    == 0,
                ..Behaviour::default()
            },
        };
        let most_local_memory =
            get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?.max(local_memory);
        Ok(Self {
            platform,
            ordinal: ordinal as usize,
            raw,
            sm,
            most_local_memory,
            holds: AtomicUsize::new(0),
            has_mapped_peers: AtomicBool::new(false),
            held_by_program: AtomicBool::new(false),
            info,
        })
    }

    /// The part of `image` that this GPU and its driver can run.
    pub fn select<'a>(&self, image: &'a [u8]) -> Result<nvidia::Module<'a>> {
        let module = nvidia::Module::select(image, self.sm)?;
        let newest = self.platform.newest_ptx();
        if let Some((major, minor)) = module.ptx_version().filter(|version| *version > newest) {
            bail!(
                InvalidBinary,
                "the image is PTX {major}.{minor}, but this driver compiles PTX up to {}.{}",
                newest.0,
                newest.1
            );
        }
        Ok(module)
    }
}

impl backend::Device for Device {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn check_image(&self, image: &[u8]) -> Result<()> {
        self.select(image)?.symbols()?;
        Ok(())
    }

    fn parse<'a>(&self, image: &'a [u8]) -> Result<backend::Loader<'a>> {
        let parsed = Parsed::new(self, image)?;
        Ok(Box::new(move |context| {
            let context = Arc::<dyn Any + Send + Sync>::downcast(context);
            let context = context.expect("it is a context of this device");
            Ok(Box::new(Module::load(context, &parsed)?))
        }))
    }

    fn bitcode_targets(&self) -> Vec<Target> {
        vec![Target::Nvidia(self.info.architecture.clone())]
    }

    fn open(&'static self) -> Result<Arc<dyn backend::Context>> {
        Ok(Context::open(self)?)
    }

    fn has_mapped_peers(&self) -> bool {
        self.has_mapped_peers.load(SeqCst)
    }

    fn application_access(&self) -> DriverAccess {
        let platform = self.platform;
        let access = if self.is_used_by_application() {
            DriverAccess::Loaded
        } else if platform.has_lent.load(SeqCst) || os::application_can_reach("libcuda.so") {
            DriverAccess::Possible
        } else {
            DriverAccess::None
        };
        // The first device is asked first, and what is true of one is true of the driver.
        let before = self.ordinal > 0 && platform.application_calls.load(SeqCst);
        (platform.application_calls).store(before || access != DriverAccess::None, SeqCst);
        access
    }
}

impl Device {
    /// Whether the application has loaded the driver, or CUDA's runtime.
    pub fn is_used_by_application(&self) -> bool {
        let (mut flags, mut active) = (0, 0);
        let holds_before = self.holds.load(SeqCst);
        // SAFETY: the pointers lead to locals.
        let asked = unsafe {
            call!(
                self.platform.driver,
                cuDevicePrimaryCtxGetState(self.raw, &mut flags, &mut active)
            )
        };
        if holds_before + self.holds.load(SeqCst) == 0 {
            let held = asked.is_ok() && active != 0;
            self.held_by_program.store(held, SeqCst);
        }
        *PROGRAM_LOADED_DRIVER
            || self.held_by_program.load(SeqCst)
            || os::is_library_loaded("libcudart.so")
    }
}

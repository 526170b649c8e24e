//! Loading an image. It stays loaded after its program is destroyed, for as long as work uses it.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::rpc_link::RpcLink;
use super::{KernelRef, Programs};
use crate::backend::Stage;
use crate::backend::owned::{Image, Kernel, Module};
use crate::error::Result;
use crate::runtime::device::Device;
use crate::runtime::tracker::{Position, Precision, Releasable, Retired, Scope, Tracker, Usage};

/// Its drop retires the image.
pub struct LoadedImage {
    tracker: &'static Tracker,
    pub device: &'static Device,
    pub module: Module,
    loaded_at: Position,
    rpc: Option<RpcLink>,
    pub usage: Option<Arc<Usage>>,
    pub constructors: Option<Arc<Kernel>>,
    pub destructors: Option<Arc<Kernel>>,
}

/// In the order in which they go.
struct Unload {
    _rpc: Option<RpcLink>,
    module: Module,
}

impl Releasable for Unload {
    fn is_unused(&self) -> bool {
        self.module.is_last_owner()
    }
}

impl LoadedImage {
    /// No RPC kernel is in flight, if the driver's calls wait for kernels.
    pub fn load(
        programs: &'static Programs,
        device: &'static Device,
        image: &Image<'_>,
    ) -> Result<Self> {
        let mut loaded = Self {
            tracker: programs.tracker,
            device,
            module: image.load(&device.context()?)?,
            loaded_at: programs.tracker.position(),
            rpc: None,
            usage: None,
            constructors: None,
            destructors: None,
        };
        loaded.rpc = RpcLink::attach(programs, device, &loaded.module)?;
        programs.prevent_lazy_loads(&loaded)?;
        loaded.constructors = loaded.module.lifetime_kernel(Stage::Constructors)?;
        loaded.destructors = loaded.module.lifetime_kernel(Stage::Destructors)?;
        let for_destructors =
            || (loaded.destructors.is_some()).then(|| Arc::new(Usage::new(device)));
        loaded.usage = (loaded.rpc.as_ref().map(|it| it.usage.clone())).or_else(for_destructors);
        if let Some(usage) = &loaded.usage {
            usage
                .has_destructors
                .store(loaded.destructors.is_some(), Relaxed);
        }
        Ok(loaded)
    }

    pub fn adopt(&self, code: Arc<Kernel>) -> KernelRef {
        KernelRef {
            device: self.device,
            code,
            usage: self.usage.clone(),
        }
    }
}

impl Drop for LoadedImage {
    fn drop(&mut self) {
        let unload = Box::new(Unload {
            _rpc: self.rpc.take(),
            module: self.module.clone(),
        });
        // Other images' kernels may use its variables, so it outlives all work since its load.
        let item = Retired::Release(self.device, Scope::Device(self.device.id), unload);
        self.tracker.retire(self.loaded_at, Precision::Exact, item);
    }
}

impl Programs {
    /// A lazy load may wait for every running kernel, like any other. So once RPC is in use, all
    /// loading is done now, and a look-up of a symbol never has to wait for an RPC kernel.
    fn prevent_lazy_loads(&self, image: &LoadedImage) -> Result<()> {
        if !image.device.behaviour().releases_wait_for_kernels {
            return Ok(());
        }
        let mut modules = self.partly_loaded.lock();
        if modules.len() == modules.capacity() {
            modules.retain(|(_, module)| module.is_loaded());
            let live = modules.len();
            modules.reserve(live);
        }
        modules.push((image.device, image.module.downgrade()));
        if !self.tracker.has_rpc_images() {
            return Ok(());
        }
        let platform = image.device.platform();
        let own = Vec::from_iter(modules.extract_if(.., |it| it.0.platform() == platform));
        drop(modules);
        let mut own = own.into_iter().filter_map(|(_, module)| module.upgrade());
        own.try_for_each(|module| module.finish_loading())
    }
}

//! Loaded images and their kernels.

use std::sync::Arc;
use std::sync::atomic::AtomicU32;

use cpu_exec::{Global, Image, LoadError, MAX_DYNAMIC_LOCAL, MAX_GROUP_SIZE};
use crossbeam_utils::CachePadded;
use offload_images::RPC_CLIENT;

use super::blocks::{self, Listing};
use super::client::Client;
use super::doorbell::CpuDoorbell;
use crate::backend::{Kernel, KernelInfo, Module, Parameter, Stage};
use crate::doorbell::Doorbell;
use crate::error::{Error, Result, error};
use crate::extent::Extent;

pub fn check(image: &[u8]) -> Result<()> {
    Image::check(image).map_err(refusal)
}

fn refusal(cause: LoadError) -> Error {
    match cause {
        LoadError::System(_) => error!(OutOfResources, "{cause}"),
        _ => error!(InvalidBinary, "{cause}"),
    }
}

fn extent_of(global: Global) -> Extent {
    Extent::new(global.address, global.size)
}

pub struct CpuModule {
    image: Image,
    /// Present if the image makes RPC calls.
    client: Option<Arc<Client>>,
    /// Other images' kernels may be given their addresses.
    _variables: Vec<Listing>,
}

impl CpuModule {
    pub fn load(image: &[u8], doorbell: Arc<CpuDoorbell>) -> Result<Self> {
        let image = Image::load(image).map_err(refusal)?;
        let variables = image
            .globals()
            .map(|(_, global)| Listing::new(extent_of(global)));
        let mut module = Self {
            _variables: variables.collect(),
            image,
            client: None,
        };
        let variable = module.global(RPC_CLIENT)?;
        module.client = variable.map(|variable| Arc::new(Client::new(doorbell, variable)));
        Ok(module)
    }

    fn wrap(&self, code: cpu_exec::Kernel) -> Box<dyn Kernel> {
        let parameters = code.parameters().iter().map(|it| Parameter {
            offset: it.offset as usize,
            size: it.size as usize,
        });
        if code.is_checked() {
            blocks::watch();
        }
        let info = KernelInfo {
            parameters: parameters.collect(),
            argument_size: code.argument_size(),
            max_group_size: MAX_GROUP_SIZE,
            required_group_size: None,
            max_dynamic_local: MAX_DYNAMIC_LOCAL.saturating_sub(code.static_local()),
        };
        Box::new(CpuKernel {
            code,
            info,
            client: self.client.clone(),
            item_picoseconds: AtomicU32::new(u32::MAX).into(),
        })
    }
}

impl Module for CpuModule {
    fn kernel(&self, name: &str) -> Result<Option<Box<dyn Kernel>>> {
        Ok(self.image.kernel(name).map(|code| self.wrap(code)))
    }

    fn kernel_names(&self) -> Vec<&str> {
        self.image.kernel_names().collect()
    }

    fn global(&self, name: &str) -> Result<Option<Extent>> {
        Ok(self.image.global(name).map(extent_of))
    }

    fn lifetime_kernel(&self, stage: Stage) -> Result<Option<Box<dyn Kernel>>> {
        let code = match stage {
            Stage::Constructors => self.image.constructors(),
            Stage::Destructors => self.image.destructors(),
        };
        Ok(code.map(|code| self.wrap(code)))
    }

    fn lanes(&self) -> u32 {
        self.image.lanes()
    }

    fn doorbell(&self) -> Result<Option<Arc<dyn Doorbell>>> {
        Ok(self
            .client
            .as_ref()
            .map(|client| client.doorbell.clone() as _))
    }
}

pub struct CpuKernel {
    pub code: cpu_exec::Kernel,
    info: KernelInfo,
    pub client: Option<Arc<Client>>,
    /// What a work-item took last time, which tells whether other workers are worth waking.
    pub item_picoseconds: CachePadded<AtomicU32>,
}

impl Kernel for CpuKernel {
    fn info(&self) -> &KernelInfo {
        &self.info
    }

    /// Enough for many vectors, and few enough for what they keep across a barrier to stay in the cache.
    fn best_group_size(&self, _: u32) -> Result<u32> {
        Ok(256)
    }

    /// Each gets a worker of its own.
    fn resident_groups(&self, group_size: u32, _: u32) -> Result<u32> {
        Ok(cpu_exec::most_resident_groups(group_size).min(crate::os::cores() as u32))
    }
}

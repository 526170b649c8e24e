//! Joins a loaded image to the RPC server.

use std::sync::{Arc, Weak};

use offload_images::RPC_CLIENT;

use super::Programs;
use crate::backend::owned::{Buffer, Command, Module};
use crate::error::Result;
use crate::rpc::{self, Connection, Layout};
use crate::runtime::device::Device;
use crate::runtime::memory::Memory;
use crate::runtime::tracker::{Scope, Usage};
use crate::types::AllocType;

/// Dropped just before its module is unloaded, when none of its kernels is in flight.
pub struct RpcLink {
    programs: &'static Programs,
    pub usage: Arc<Usage>,
    /// Not from the cache, which goes at shutdown: a call that is blocked may outlast that.
    ports: Buffer,
}

impl RpcLink {
    /// `None` if the image has no RPC client. No device code of the image has run yet.
    pub fn attach(
        programs: &'static Programs,
        device: &'static Device,
        module: &Module,
    ) -> Result<Option<Self>> {
        let Some(client) = module.global(RPC_CLIENT)? else {
            return Ok(None);
        };
        let (size, waves) = (client.extent().len(), device.info().parallelism);
        let layout = Layout::new(size, module.lanes(), waves.waves, waves.needs_port_per_wave)?;
        // The client's first contents wait behind the ports, where the device can fetch them.
        let bytes = layout.buffer_size() + size;
        let allocate = |kind| Buffer::allocate(&device.context()?, kind, bytes);
        let (ports, _) = programs
            .memory
            .past_pins(device, AllocType::Host, allocate)?;
        let link = Self {
            programs,
            usage: Arc::new(Usage::new(device)),
            ports,
        };
        programs.tracker.add_rpc_image(link.usage.clone());
        programs.memory.add_rpc_image(device);

        let served = Box::new(Served {
            memory: programs.memory,
            device,
            usage: Arc::downgrade(&link.usage),
        });
        let connect = || Connection::new(layout, link.ports.clone(), served, module.doorbell()?);
        let connection = link.usage.connection.get_or_try_init(connect)?;
        let (to, from) = (client, link.ports.slice(layout.buffer_size(), size));
        from.on_host().fill(&connection.client());
        let copy = Command::Copy { to, from }.into();
        (programs.queues).run_now(device, |queue| queue.submit(copy, &[]).map(drop))?;
        Ok(Some(link))
    }
}

impl Drop for RpcLink {
    fn drop(&mut self) {
        let (
            Programs {
                tracker, memory, ..
            },
            device,
        ) = (self.programs, self.usage.device);
        self.usage.connection.get().inspect(|it| it.close());
        tracker.remove_rpc_image(&self.usage);
        memory.remove_rpc_image(device);
        (tracker.releases(device.platform()))
            .push(Scope::Platform, Box::new((self.ports.clone(), ())));
    }
}

/// A device as the RPC server sees it.
struct Served {
    memory: &'static Memory,
    device: &'static Device,
    usage: Weak<Usage>,
}

impl rpc::Device for Served {
    fn allocate(&self, size: usize) -> Result<usize> {
        let since = self.usage.upgrade().map_or(0, |it| it.running_since());
        self.memory.allocate_for_kernel(self.device, size, since)
    }

    fn free(&self, address: usize) -> Result<()> {
        self.memory.free_for_kernel(address)
    }

    fn platform(&self) -> usize {
        self.device.platform().handle().bits()
    }

    fn in_flight(&self) -> bool {
        (self.usage.upgrade()).is_some_and(|it| !it.running().is_empty())
    }
}

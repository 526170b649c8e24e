//! Allocation and registration.

use std::sync::atomic::Ordering::Relaxed;

use crate::entry::{self, Out, driver};
use crate::error::{
    HOST_MEMORY_NOT_REGISTERED, INVALID_DEVICE, INVALID_VALUE, NOT_FOUND, Result, require,
};
use crate::handles::Handle;
use crate::memory::{self, Kind, Region};
use crate::settings::SETTINGS;
use crate::stream::{self, Operation};
use crate::{context, device};

const HOST_ALLOC_FLAGS: u32 = 0x07;
const REGISTER_FLAGS: u32 = 0x0f;
const REGISTER_READ_ONLY: u32 = 0x08;
const ATTACH_GLOBAL: u32 = 1;
const ATTACH_HOST: u32 = 2;

fn allocate(out: Out<usize>, kind: Kind, size: usize) -> Result {
    out.set_with(|| memory::allocate(context::current()?, kind, size))
}

/// Waits for every device that can reach the region.
fn release(region: &Region) -> Result {
    let owner = &region.context;
    let mut users = context::all();
    users.retain(|user| match region.kind {
        Kind::Pooled => false,
        Kind::Device => user.is(owner) || user.peers.lock().contains(&owner.device.ordinal),
        _ => true,
    });
    entry::stall(&users);
    owner.check()?;
    memory::remove(region.start);
    Ok(())
}

fn free(address: usize, kinds: &[Kind]) -> Result {
    context::current()?;
    match memory::starting_at(address, kinds) {
        Some(region) => release(&region),
        None => require(address == 0, INVALID_VALUE),
    }
}

driver! { Plain:
    fn cuMemAlloc_v2(out: Out<usize>, size: usize) {
        allocate(out, Kind::Device, size)
    }

    fn cuMemAllocManaged(out: Out<usize>, size: usize, flags: u32) {
        require(flags == ATTACH_GLOBAL || flags == ATTACH_HOST, INVALID_VALUE)?;
        allocate(out, Kind::Managed, size)
    }

    fn cuMemAllocHost_v2(out: Out<usize>, size: usize) {
        allocate(out, Kind::Pinned, size)
    }

    fn cuMemHostAlloc(out: Out<usize>, size: usize, flags: u32) {
        require(flags & !HOST_ALLOC_FLAGS == 0, INVALID_VALUE)?;
        allocate(out, Kind::Pinned, size)
    }

    fn cuMemAllocAsync(out: Out<usize>, size: usize, stream: Handle) {
        out.set_with(|| memory::allocate(stream::get(stream)?.context.clone(), Kind::Pooled, size))
    }

    fn cuMemFree_v2(address: usize) {
        free(address, &[Kind::Device, Kind::Pooled, Kind::Managed])
    }

    fn cuMemFreeHost(address: usize) {
        free(address, &[Kind::Pinned])
    }

    fn cuMemFreeAsync(address: usize, stream: Handle) {
        let stream = stream::get(stream)?;
        let region = memory::starting_at(address, &[Kind::Device, Kind::Pooled]);
        let region = region.ok_or(INVALID_VALUE)?;
        memory::remove(address);
        stream.submit(Operation::device(move |_| drop(region)));
        Ok(())
    }

    fn cuMemHostRegister_v2(address: usize, size: usize, flags: u32) {
        require(flags & !REGISTER_FLAGS == 0, INVALID_VALUE)?;
        memory::register(context::current()?, address, size, flags & REGISTER_READ_ONLY != 0)
    }

    fn cuMemHostUnregister(address: usize) {
        context::current()?;
        let region = memory::starting_at(address, &[Kind::Registered]);
        release(&*region.ok_or(HOST_MEMORY_NOT_REGISTERED)?)
    }

    fn cuMemHostGetDevicePointer_v2(out: Out<usize>, address: usize, flags: u32) {
        context::current()?;
        let pinned = memory::resolve(address, 1)?.filter(|it| it.kind.on_host() && flags == 0);
        out.set(pinned.ok_or(INVALID_VALUE)?.for_kernels(address))
    }

    fn cuMemGetAddressRange_v2(start: Out<usize>, size: Out<usize>, address: usize) {
        context::current()?;
        let region = memory::containing(address).ok_or(NOT_FOUND)?;
        start.set_if_wanted(region.start);
        size.set_if_wanted(region.size);
        Ok(())
    }

    fn cuMemGetInfo_v2(free: Out<usize>, total: Out<usize>) {
        let used = context::current()?.device.memory_used.load(Relaxed);
        let size = SETTINGS.device_memory.load(Relaxed);
        free.set_if_wanted(size.saturating_sub(used));
        total.set_if_wanted(size);
        Ok(())
    }
}

driver! { Work:
    fn cuMemPrefetchAsync(address: usize, size: usize, destination: i32, stream: Handle) {
        const CPU: i32 = -1;
        let stream = stream::get(stream)?;
        require(!SETTINGS.is_wsl, INVALID_DEVICE)?;
        if destination != CPU {
            device::get(destination)?;
        }
        let region = memory::resolve(address, size)?.filter(|it| it.kind == Kind::Managed);
        let region = region.filter(|_| size > 0).ok_or(INVALID_VALUE)?;
        stream.submit(Operation::device(move |_| region.prefetched_to.store(destination, Relaxed)));
        Ok(())
    }
}

driver! { Plain:
    fn cuMemRangeGetAttribute(out: Out<i32>, room: usize, attribute: i32, address: usize, size: usize) {
        const LAST_PREFETCH_LOCATION: i32 = 4;
        require(attribute == LAST_PREFETCH_LOCATION && room == 4, INVALID_VALUE)?;
        let region = memory::resolve(address, size)?.filter(|it| it.kind == Kind::Managed);
        out.set(region.ok_or(INVALID_VALUE)?.prefetched_to.load(Relaxed))
    }
}

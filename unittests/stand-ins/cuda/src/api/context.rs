use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use stand_in_common::live::Live;

use crate::context::{self, Context};
use crate::device;
use crate::entry::{self, Out, driver};
use crate::error::{self, INVALID_CONTEXT, INVALID_VALUE, UNSUPPORTED_LIMIT, require};
use crate::handles::Handle;
use crate::settings::SETTINGS;

const SCHEDULING_FLAGS: u32 = 0x07;
const ALL_FLAGS: u32 = 0xff;

driver! { Plain:
    fn cuDevicePrimaryCtxRetain(out: Out<Handle>, ordinal: i32) {
        let device = device::get(ordinal)?;
        out.set(context::handle(device))?;
        let mut primary = device.primary.lock();
        if let (None, Some(&fault)) = (&primary.active, device.fault.get()) {
            return Err(fault);
        }
        primary.users += 1;
        let start = || (Arc::new(Context::new(device)), Live::new("context", 0));
        primary.active.get_or_insert_with(start);
        Ok(())
    }

    fn cuDevicePrimaryCtxRelease_v2(ordinal: i32) {
        let mut primary = device::get(ordinal)?.primary.lock();
        primary.users = primary.users.checked_sub(1).ok_or(INVALID_CONTEXT)?;
        if primary.users == 0 && let Some((context, _live)) = primary.active.take() {
            drop(primary);
            context.destroy();
        }
        Ok(())
    }

    fn cuDevicePrimaryCtxSetFlags_v2(ordinal: i32, flags: u32) {
        let one_policy = (flags & SCHEDULING_FLAGS).count_ones() <= 1;
        require(one_policy && flags & !ALL_FLAGS == 0, INVALID_VALUE)?;
        device::get(ordinal)?.primary.lock().flags = flags;
        Ok(())
    }

    fn cuDevicePrimaryCtxGetState(ordinal: i32, flags: Out<u32>, active: Out<i32>) {
        let primary = device::get(ordinal)?.primary.lock();
        flags.set(primary.flags)?;
        active.set(primary.active.is_some().into())
    }

    fn cuCtxSetCurrent(handle: Handle) {
        context::pop();
        if handle != 0 {
            context::push(context::device_of(handle));
        }
        Ok(())
    }

    fn cuCtxGetCurrent(out: Out<Handle>) {
        out.set(context::top().map_or(0, context::handle))
    }

    fn cuCtxPushCurrent_v2(handle: Handle) {
        require(handle != 0, INVALID_VALUE)?;
        context::push(context::device_of(handle));
        Ok(())
    }

    fn cuCtxPopCurrent_v2(out: Out<Handle>) {
        out.set_if_wanted(context::handle(context::pop().ok_or(INVALID_CONTEXT)?));
        Ok(())
    }

    fn cuCtxGetDevice(out: Out<i32>) {
        out.set(context::top().ok_or(INVALID_CONTEXT)?.ordinal)
    }

    fn cuCtxGetLimit(out: Out<usize>, limit: u32) {
        let context = context::current()?;
        out.set(context.limits.get(limit as usize).ok_or(UNSUPPORTED_LIMIT)?.load(Relaxed))
    }

    fn cuCtxSetLimit(limit: u32, value: usize) {
        let context = context::current()?;
        let limit = context.limits.get(limit as usize).ok_or(UNSUPPORTED_LIMIT)?;
        entry::stall(std::slice::from_ref(&context));
        limit.store(value, Relaxed);
        Ok(())
    }

    fn cuCtxEnablePeerAccess(peer: Handle, flags: u32) {
        let context = context::current()?;
        let peer = context::active(context::device_of(peer)).ok_or(INVALID_CONTEXT)?;
        require(!context.is(&peer), INVALID_CONTEXT)?;
        require(flags == 0, INVALID_VALUE)?;
        require(SETTINGS.peers, error::PEER_ACCESS_UNSUPPORTED)?;
        let (mut peers, ordinal) = (context.peers.lock(), peer.device.ordinal);
        require(!peers.contains(&ordinal), error::PEER_ACCESS_ALREADY_ENABLED)?;
        peers.push(ordinal);
        Ok(())
    }
}

driver! { Work:
    fn cuCtxSynchronize() {
        context::current()?.synchronize()
    }
}

//! Modules, their functions, and launches.

use std::ffi::{CStr, c_char, c_void};
use std::slice;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use crate::device::{MAX_BLOCK_SIZE, MAX_SHARED, MULTIPROCESSORS, THREADS_PER_MULTIPROCESSOR};
use crate::entry::{self, Out, driver};
use crate::error::{INVALID_CONTEXT, INVALID_HANDLE, INVALID_VALUE, NOT_FOUND, Result, require};
use crate::handles::{Handle, Table};
use crate::launch::{Launch, Request};
use crate::module::{self, FUNCTIONS, Function, MODULES};
use crate::stream::{self, Operation};
use crate::{context, image};

/// A link can be opened and closed, which shows that a context is current, and no more.
static LINKS: Table<()> = Table::new("link");

const MAX_THREADS_PER_BLOCK: i32 = 0;
const STATIC_SHARED_BYTES: i32 = 1;
const CONSTANT_BYTES: i32 = 2;
const LOCAL_BYTES: i32 = 3;
const REGISTERS: i32 = 4;
const MAX_DYNAMIC_SHARED_BYTES: i32 = 8;

/// # Safety
/// `start` is NULL or an image.
unsafe fn load(out: Out<Handle>, start: *const u8) -> Result {
    let context = context::current()?;
    require(!start.is_null(), INVALID_VALUE)?;
    // SAFETY: the caller's promise.
    let code = image::select(unsafe { image::bytes_at(start) }, context.device.sm)?;
    entry::stall(slice::from_ref(&context));
    out.set_with(|| module::load(context, &code))
}

/// # Safety
/// `name` is NULL or a C string.
unsafe fn text<'a>(name: *const c_char) -> Result<&'a str> {
    require(!name.is_null(), INVALID_VALUE)?;
    // SAFETY: the caller's promise.
    unsafe { CStr::from_ptr(name) }
        .to_str()
        .map_err(|_| NOT_FOUND)
}

fn function(handle: Handle) -> Result<Arc<Function>> {
    let function = FUNCTIONS.get(handle);
    function.context.check().map(|()| function)
}

driver! { Plain:
    fn cuModuleLoadData(out: Out<Handle>, image: *const u8) {
        // SAFETY: the caller passes an image.
        unsafe { load(out, image) }
    }

    fn cuModuleLoadDataEx(
        out: Out<Handle>,
        image: *const u8,
        option_count: u32,
        options: *const i32,
        values: *const *mut c_void,
    ) {
        require(option_count == 0 || !(options.is_null() || values.is_null()), INVALID_VALUE)?;
        // SAFETY: the caller passes an image.
        unsafe { load(out, image) }
    }

    fn cuModuleUnload(handle: Handle) {
        let context = context::current()?;
        require(context.is(&MODULES.get(handle).context), INVALID_CONTEXT)?;
        entry::stall(slice::from_ref(&context));
        context.check()?;
        MODULES.remove(handle).unload();
        Ok(())
    }

    fn cuModuleGetFunction(out: Out<Handle>, module: Handle, name: *const c_char) {
        // SAFETY: the caller passes a C string.
        let name = unsafe { text(name) }?;
        let handle = *MODULES.get(module).functions.get(name).ok_or(NOT_FOUND)?;
        let function = function(handle)?;
        if !function.loaded.swap(true, Relaxed) {
            entry::stall(slice::from_ref(&function.context));
        }
        out.set(handle)
    }

    fn cuModuleGetGlobal_v2(
        start: Out<usize>,
        size: Out<usize>,
        module: Handle,
        name: *const c_char,
    ) {
        // SAFETY: the caller passes a C string.
        let name = unsafe { text(name) }?;
        let module = MODULES.get(module);
        module.context.check()?;
        let global = module.globals.get(name).ok_or(NOT_FOUND)?;
        start.set_if_wanted(global.0);
        size.set_if_wanted(global.1);
        Ok(())
    }

    fn cuFuncGetAttribute(out: Out<u32>, attribute: i32, handle: Handle) {
        let function = function(handle)?;
        out.set(match attribute {
            MAX_THREADS_PER_BLOCK => MAX_BLOCK_SIZE,
            STATIC_SHARED_BYTES => function.static_shared(),
            CONSTANT_BYTES | LOCAL_BYTES => 0,
            REGISTERS => 32,
            MAX_DYNAMIC_SHARED_BYTES => function.max_dynamic_shared.load(Relaxed),
            _ => return Err(INVALID_VALUE),
        })
    }

    fn cuFuncSetAttribute(handle: Handle, attribute: i32, value: u32) {
        let function = function(handle)?;
        let fits = value.saturating_add(function.static_shared()) <= MAX_SHARED;
        require(attribute == MAX_DYNAMIC_SHARED_BYTES && fits, INVALID_VALUE)?;
        function.max_dynamic_shared.store(value, Relaxed);
        Ok(())
    }

    #[cfg(not(cuda11))]
    fn cuFuncGetParamInfo(handle: Handle, index: usize, offset: Out<usize>, size: Out<usize>) {
        let param = *function(handle)?.params.get(index).ok_or(INVALID_VALUE)?;
        size.set_if_wanted(param.size);
        offset.set(param.offset)
    }

    fn cuOccupancyMaxPotentialBlockSize(
        min_grid_size: Out<u32>,
        block_size: Out<u32>,
        handle: Handle,
        shared_for_block: Option<extern "C" fn(i32) -> usize>,
        shared: usize,
        limit: u32,
    ) {
        context::current()?;
        let max_shared = function(handle)?.max_dynamic_shared.load(Relaxed) as usize;
        let largest = if limit == 0 { MAX_BLOCK_SIZE } else { limit.min(MAX_BLOCK_SIZE) };
        let fits = |&size: &u32| shared_for_block.map_or(shared, |f| f(size as i32)) <= max_shared;
        // If no block fits, the answer is 0 and no error.
        let size = (1..=largest).rev().find(fits).unwrap_or(0);
        let resident = THREADS_PER_MULTIPROCESSOR.checked_div(size).unwrap_or(0);
        min_grid_size.set(MULTIPROCESSORS * resident)?;
        block_size.set(size)
    }

    fn cuOccupancyMaxActiveBlocksPerMultiprocessor(
        blocks: Out<u32>,
        handle: Handle,
        block_size: i32,
        shared: usize,
    ) {
        context::current()?;
        require(block_size > 0, INVALID_VALUE)?;
        blocks.set(function(handle)?.resident_blocks(block_size as u32, shared))
    }

    fn cuLinkCreate_v2(_count: u32, _keys: *const i32, _values: *const c_void, out: Out<Handle>) {
        context::current()?;
        out.set_with(|| Ok(LINKS.add(())))
    }

    fn cuLinkDestroy(link: Handle) {
        LINKS.remove(link);
        Ok(())
    }
}

driver! { Work:
    fn cuLaunchKernel(
        function: Handle,
        grid_x: u32,
        grid_y: u32,
        grid_z: u32,
        block_x: u32,
        block_y: u32,
        block_z: u32,
        dynamic_shared: u32,
        stream: Handle,
        pointers: *const *const u8,
        extra: *const *const c_void,
    ) {
        let (grid, block) = ([grid_x, grid_y, grid_z], [block_x, block_y, block_z]);
        let request = Request { function, grid, block, dynamic_shared, pointers, extra };
        // SAFETY: the caller's arguments.
        submit(stream, || unsafe { Launch::new(&request) })
    }

    fn cuLaunchCooperativeKernel(
        function: Handle,
        grid_x: u32,
        grid_y: u32,
        grid_z: u32,
        block_x: u32,
        block_y: u32,
        block_z: u32,
        dynamic_shared: u32,
        stream: Handle,
        pointers: *const *const u8,
    ) {
        let (grid, block) = ([grid_x, grid_y, grid_z], [block_x, block_y, block_z]);
        let extra = std::ptr::null();
        let request = Request { function, grid, block, dynamic_shared, pointers, extra };
        submit(stream, || {
            // SAFETY: the caller's arguments.
            let mut launch = unsafe { Launch::new(&request) }?;
            launch.make_cooperative(dynamic_shared).map(|()| launch)
        })
    }
}

fn submit(stream: Handle, launch: impl FnOnce() -> Result<Launch>) -> Result {
    let (context, stream, launch) = (context::current()?, stream::get(stream)?, launch()?);
    require(context.is(&stream.context), INVALID_HANDLE)?;
    require(context.is(&launch.function.context), INVALID_HANDLE)?;
    stream.submit(Operation::device(move |context| launch.run(context)));
    Ok(())
}

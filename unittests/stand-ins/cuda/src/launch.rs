//! Checks a launch, reads its arguments and runs it.

use std::ffi::c_void;
use std::slice;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;
use stand_in_common::grid::{self, Fault};

use crate::context::Context;
use crate::device::{MAX_BLOCK, MAX_BLOCK_SIZE, MAX_GRID, MULTIPROCESSORS, WARP_SIZE};
use crate::error::{self, INVALID_VALUE, Result, require};
use crate::handles::Handle;
use crate::memory;
use crate::module::{FUNCTIONS, Function};
use crate::settings::SETTINGS;

/// `CUDA_KERNEL_NODE_PARAMS_v1`, which is also what `cuLaunchKernel` takes.
#[repr(C)]
pub struct Request {
    pub function: Handle,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub dynamic_shared: u32,
    pub pointers: *const *const u8,
    pub extra: *const *const c_void,
}

const EXTRA_END: usize = 0;
const EXTRA_BUFFER: usize = 1;
const EXTRA_BUFFER_SIZE: usize = 2;

#[derive(Clone)]
pub struct Launch {
    pub handle: Handle,
    pub function: Arc<Function>,
    grid: [u32; 3],
    block: [u32; 3],
    resident: u64,
    /// In the CPU build's layout.
    arguments: Vec<u8>,
}

impl Launch {
    /// # Safety
    /// The request's pointers are as `cuLaunchKernel` asks.
    pub unsafe fn new(request: &Request) -> Result<Self> {
        let function = FUNCTIONS.get(request.function);
        function.context.check()?;
        let (grid, block) = (request.grid, request.block);
        let fits =
            |sizes: [u32; 3], most: [u32; 3]| (0..3).all(|i| (1..=most[i]).contains(&sizes[i]));
        require(
            fits(grid, MAX_GRID) && fits(block, MAX_BLOCK),
            INVALID_VALUE,
        )?;
        require(
            block.iter().product::<u32>() <= MAX_BLOCK_SIZE,
            INVALID_VALUE,
        )?;
        let max_shared = function.max_dynamic_shared.load(Relaxed);
        require(request.dynamic_shared <= max_shared, INVALID_VALUE)?;

        // SAFETY: the caller's promise.
        let values = unsafe { request.values(&function) }?;
        let mut arguments = Vec::new();
        if let Some(code) = &function.code {
            arguments.resize(code.argument_size(), 0);
            for (twin, value) in code.parameters().iter().zip(values) {
                let size = value.len().min(twin.size as usize);
                arguments[twin.offset as usize..][..size].copy_from_slice(&value[..size]);
            }
        }
        if SETTINGS.is_wsl {
            for word in arguments.as_chunks_mut().0 {
                *word = memory::swap_alias(usize::from_le_bytes(*word)).to_le_bytes();
            }
        }
        Ok(Self {
            handle: request.function,
            function,
            grid,
            block,
            resident: grid::RESIDENT_GROUPS,
            arguments,
        })
    }

    /// Has all of its blocks run at once.
    pub fn make_cooperative(&mut self, dynamic_shared: u32) -> Result {
        require(SETTINGS.is_cooperative, error::NOT_SUPPORTED)?;
        self.resident = self.grid.into_iter().map(u64::from).product();
        let size = self.block.iter().product();
        let each = self.function.resident_blocks(size, dynamic_shared as usize);
        let fits = self.resident <= (each * MULTIPROCESSORS).into();
        require(fits, error::COOPERATIVE_LAUNCH_TOO_LARGE)
    }

    pub fn run(&self, context: &Context) {
        if let Some(list) = &self.function.call_list {
            list.check(&self.function.name);
        }
        let Some(code) = &self.function.code else {
            return;
        };
        // A GPU starts a cooperative grid only when all of it has room.
        static ROOM: Mutex<()> = Mutex::new(());
        let _room = (self.resident > grid::RESIDENT_GROUPS).then(|| ROOM.lock());
        let launch = cpu_exec::Launch {
            groups: self.grid,
            group_size: self.block,
            lanes: Some(WARP_SIZE),
            check: None,
            arguments: &self.arguments,
        };
        // SAFETY: running the client's kernel on its arguments is what it asked for.
        match unsafe { grid::run(code, &launch, self.resident, &context.cancel) } {
            Ok(()) | Err(Fault::Cancelled) => {}
            Err(Fault::Trap) => context.fail(error::LAUNCH_FAILED),
            Err(Fault::IllegalAddress(_)) => context.fail(error::ILLEGAL_ADDRESS),
        }
    }
}

impl Request {
    /// The bytes of each argument.
    ///
    /// # Safety
    /// As for [`Launch::new`].
    unsafe fn values(&self, function: &Function) -> Result<Vec<&[u8]>> {
        let params = &function.params;
        if !self.pointers.is_null() {
            require(self.extra.is_null(), INVALID_VALUE)?;
            // SAFETY: the list has a pointer to each parameter's value.
            let value =
                |i: usize| unsafe { slice::from_raw_parts(*self.pointers.add(i), params[i].size) };
            return Ok((0..params.len()).map(value).collect());
        }
        // SAFETY: the caller's promise.
        let buffer = unsafe { self.buffer() }?;
        let needed = params.last().map_or(0, |last| last.offset + last.size);
        require(buffer.len() >= needed, INVALID_VALUE)?;
        require(buffer.len() == needed, error::LAUNCH_OUT_OF_RESOURCES)?;
        Ok(params
            .iter()
            .map(|p| &buffer[p.offset..][..p.size])
            .collect())
    }

    /// # Safety
    /// As for [`Launch::new`].
    unsafe fn buffer(&self) -> Result<&[u8]> {
        let (mut start, mut size, mut next) = (std::ptr::null::<u8>(), 0, self.extra);
        // SAFETY: `extra` is NULL, or pairs of a key and a value up to the end marker.
        unsafe {
            while !next.is_null() && *next as usize != EXTRA_END {
                let value = *next.add(1);
                match *next as usize {
                    EXTRA_BUFFER => start = value.cast(),
                    EXTRA_BUFFER_SIZE => {
                        size = *value.cast::<usize>().as_ref().ok_or(INVALID_VALUE)?
                    }
                    _ => return Err(INVALID_VALUE),
                }
                next = next.add(2);
            }
            Ok(if start.is_null() {
                &[]
            } else {
                slice::from_raw_parts(start, size)
            })
        }
    }
}

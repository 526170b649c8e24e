//! A loaded module: the GPU image's names and layouts, over the CPU build's code and variables.

use std::collections::HashMap;
use std::slice;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use offload_images::nvidia::{self, Param};
use stand_in_common::stop;

use crate::context::Context;
use crate::device::{self, DEFAULT_SHARED};
use crate::error::{INVALID_IMAGE, Result};
use crate::handles::{Handle, Table};
use crate::image;
use crate::memory::{self, Kind};

pub static MODULES: Table<Module> = Table::new("module");
pub static FUNCTIONS: Table<Function> = Table::new("function");

/// Each variable's address and size.
type Globals = HashMap<String, (usize, usize)>;

pub struct Module {
    pub context: Arc<Context>,
    pub functions: HashMap<String, Handle>,
    pub globals: Globals,
    /// Holds the variables.
    _image: cpu_exec::Image,
}

pub struct Function {
    pub context: Arc<Context>,
    pub name: String,
    pub params: Vec<Param>,
    /// `None` only for the constructors' or destructors' kernel, if the CPU build needs none.
    pub code: Option<cpu_exec::Kernel>,
    pub call_list: Option<CallList>,
    pub max_dynamic_shared: AtomicU32,
    /// A function is loaded when it is first asked for, except by CUDA 11.
    pub loaded: AtomicBool,
}

impl Function {
    /// The blocks of this shape that one multiprocessor holds at once.
    pub fn resident_blocks(&self, size: u32, dynamic_shared: usize) -> u32 {
        let allowed = self.max_dynamic_shared.load(Relaxed) as usize;
        if size > device::MAX_BLOCK_SIZE || dynamic_shared > allowed {
            return 0;
        }
        let shared = self.static_shared() + dynamic_shared as u32 + device::RESERVED_SHARED;
        (device::THREADS_PER_MULTIPROCESSOR / size.next_multiple_of(device::WARP_SIZE))
            .min((device::MAX_SHARED + device::RESERVED_SHARED) / shared)
            .min(device::BLOCKS_PER_MULTIPROCESSOR)
    }

    pub fn static_shared(&self) -> u32 {
        self.code.as_ref().map_or(0, |code| code.static_local())
    }
}

/// The GPU calls constructors and destructors from an array that the client must build. The CPU
/// build has its own, so the client's is only checked: each entry here holds its priority.
pub struct CallList {
    /// The variables that hold the array's start and end.
    bounds: [usize; 2],
    expected: Vec<u64>,
}

const ENTRY_TAG: u64 = 0xC7 << 56;

impl CallList {
    /// `stage` is `init` or `fini`.
    fn new(stage: &str, globals: &Globals) -> Option<Self> {
        let prefix = format!("__{stage}_array_object_");
        let mut expected = Vec::new();
        for (name, &(address, _)) in globals.iter().filter(|(name, _)| name.starts_with(&prefix)) {
            let entry = ENTRY_TAG | name.rsplit('_').next()?.parse::<u64>().ok()?;
            // SAFETY: the CPU build has no such name, so `load` gave it a page of its own.
            unsafe { (address as *mut u64).write(entry) };
            expected.push(entry);
        }
        expected.sort_unstable();
        let bound = |side| Some(globals.get(&format!("__{stage}_array_{side}"))?.0);
        let bounds = [bound("start")?, bound("end")?];
        Some(Self { bounds, expected })
    }

    /// Runs as the device, while the module is loaded.
    pub fn check(&self, kernel: &str) {
        // SAFETY: both variables have a page of their own.
        let [start, end] = self
            .bounds
            .map(|bound| unsafe { (bound as *const usize).read() });
        let size = size_of_val(&self.expected[..]);
        let is_right = end.wrapping_sub(start) == size
            && memory::resolve(start, size).is_ok_and(|region| region.is_some())
            // SAFETY: the array lies in a live region.
            && unsafe { slice::from_raw_parts(start as *const u64, size / 8) } == self.expected;
        if !is_right && size > 0 {
            stop!("{kernel} needs an array of all its functions, by rising priority");
        }
    }
}

pub fn load(context: Arc<Context>, code: &nvidia::Module) -> Result<Handle> {
    let symbols = code.symbols().map_err(|_| INVALID_IMAGE)?;
    let image = image::cpu_build(code, context.device.sm);

    let mut globals = HashMap::new();
    for global in symbols.globals.iter().filter(|global| global.size > 0) {
        let (name, size) = (global.name, global.size as usize);
        let address = match image.global(name).filter(|twin| twin.size >= size) {
            Some(twin) => {
                memory::add_global(context.clone(), twin.address, size);
                twin.address
            }
            None => memory::allocate(context.clone(), Kind::Global, size)
                .inspect_err(|_| remove_globals(&globals))?,
        };
        globals.insert(name.to_owned(), (address, size));
    }

    let mut functions = HashMap::new();
    for nvidia::Kernel { name, params } in symbols.kernels {
        let (code, call_list) = match name {
            "nvptx$device$init" => (image.constructors(), CallList::new("init", &globals)),
            "nvptx$device$fini" => (image.destructors(), CallList::new("fini", &globals)),
            _ => match image.kernel(name) {
                Some(twin) if twin.parameters().len() == params.len() => (Some(twin), None),
                _ => stop!(
                    "the CPU build has no kernel {name} with {} parameters",
                    params.len()
                ),
            },
        };
        let mut function = Function {
            context: context.clone(),
            name: name.to_owned(),
            params,
            code,
            call_list,
            max_dynamic_shared: AtomicU32::new(0),
            loaded: AtomicBool::new(cfg!(cuda11)),
        };
        function.max_dynamic_shared = DEFAULT_SHARED
            .saturating_sub(function.static_shared())
            .into();
        functions.insert(name.to_owned(), FUNCTIONS.add(function));
    }
    Ok(MODULES.add(Module {
        context,
        functions,
        globals,
        _image: image,
    }))
}

impl Module {
    pub fn unload(&self) {
        for &function in self.functions.values() {
            FUNCTIONS.remove(function);
        }
        remove_globals(&self.globals);
    }
}

fn remove_globals(globals: &Globals) {
    for &(address, _) in globals.values() {
        memory::remove(address);
    }
}

/// Unloads a context's modules, and counts them.
pub fn unload_all(context: &Context) -> usize {
    let modules = MODULES.remove_all(|module| context.is(&module.context));
    modules.iter().for_each(|module| module.unload());
    modules.len()
}

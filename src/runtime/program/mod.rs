//! Programs: an image's symbols, constructors and destructors.

mod bitcode;
mod image;
mod launch;
mod rpc_link;
mod symbol;

use std::collections::HashMap;
use std::sync::Arc;

use super::config::Config;
use super::device::Device;
use super::handle::{Handle, Object, Table};
use super::memory::Memory;
use super::queue::{Queue, Queues};
use super::sync::{Mutex, rank};
use super::tracker::{Patience, Scope, Tracker};
use crate::backend::owned::{Image, Kernel, WeakModule};
use crate::error::{Result, bail};
use crate::rpc;
use crate::types::{AllocType, Errc, SymbolKind};
use bitcode::Builds;
use image::LoadedImage;
pub use launch::LaunchShape;
use symbol::KernelRef;
pub use symbol::Symbol;

pub struct Programs {
    config: &'static Config,
    tracker: &'static Tracker,
    memory: &'static Memory,
    queues: &'static Queues,
    programs: Table<Program, Arc<Program>>,
    symbols: Table<Symbol, Symbol>,
    builds: Builds,
    /// Modules whose kernels the driver may still load lazily.
    partly_loaded: Mutex<Vec<(&'static Device, WeakModule)>, { rank::LEAF }>,
}

pub struct Program {
    image: LoadedImage,
    /// `None` once the program is destroyed.
    symbols: Mutex<Option<Symbols>, { rank::SYMBOLS }>,
}

#[derive(Default)]
struct Symbols {
    kernels: HashMap<String, Handle<Symbol>>,
    globals: HashMap<String, Handle<Symbol>>,
}

impl Object for Program {
    const KIND: usize = 5;
    const NAME: &'static str = "program";
    const INVALID: Errc = Errc::InvalidArgument;
}

impl Programs {
    pub(super) const fn new(
        config: &'static Config,
        tracker: &'static Tracker,
        memory: &'static Memory,
        queues: &'static Queues,
    ) -> Self {
        Self {
            config,
            tracker,
            memory,
            queues,
            programs: Table::new(),
            symbols: Table::new(),
            builds: Builds::new(),
            partly_loaded: Mutex::new(Vec::new()),
        }
    }

    /// Succeeds for exactly the images that the device can load.
    pub fn check_image(&self, device: &Device, bytes: &[u8]) -> Result<()> {
        let compiled = self.builds.compile(device, bytes)?;
        device
            .backend
            .check_image(compiled.as_deref().unwrap_or(bytes))
    }

    pub fn create(&'static self, device: &'static Device, bytes: &[u8]) -> Result<Handle<Program>> {
        let compiled = self.builds.compile(device, bytes)?;
        let parsed = Image::parse(device.backend, compiled.as_deref().unwrap_or(bytes))?;
        let releases = self.tracker.releases(device.platform());
        let load = || releases.without_rpc_kernels(|| LoadedImage::load(self, device, &parsed));
        let image = self
            .memory
            .making_room(device, AllocType::Device, 0, load)?;
        // An image that makes RPC calls lowers them.
        self.memory.apply_limits(device);
        if let Some(code) = image.constructors.clone() {
            (self.queues).run_now(device, |queue| self.launch_one(queue, image.adopt(code)))?;
        }
        let symbols = Mutex::new(Some(Symbols::default()));
        self.programs
            .insert(0, Arc::new(Program { image, symbols }))
    }

    pub fn destroy(&'static self, handle: Handle<Program>) -> Result<()> {
        let program = self.programs.remove(handle)?;
        let (device, result) = (program.image.device, self.tear_down(program));
        self.tracker.collect(usize::MAX);
        // Its RPC ports follow it.
        let releases = self.tracker.releases(device.platform());
        for scope in [Scope::Device(device.id), Scope::Platform] {
            if releases.pending_scopes().contains(&scope) {
                releases.try_release(scope, Patience::IfIdle, || ());
            }
        }
        result
    }

    pub fn get(&self, handle: Handle<Program>) -> Result<Arc<Program>> {
        self.programs.get(handle)
    }

    pub fn symbol(&self, handle: Handle<Symbol>) -> Result<Symbol> {
        self.symbols.get(handle)
    }

    /// The same handle each time, valid until the program is destroyed.
    pub fn look_up(
        &self,
        program: &Program,
        kind: SymbolKind,
        name: &str,
    ) -> Result<Handle<Symbol>> {
        let mut symbols = program.symbols.lock();
        let Some(symbols) = &mut *symbols else {
            bail!(InvalidArgument, "the program has been destroyed")
        };
        let (known, what) = match kind {
            SymbolKind::Kernel => (&mut symbols.kernels, "kernel"),
            SymbolKind::GlobalVariable => (&mut symbols.globals, "global variable"),
        };
        if let Some(handle) = known.get(name) {
            return Ok(*handle);
        }
        let image = &program.image;
        let symbol = match kind {
            SymbolKind::Kernel => {
                (image.module.kernel(name)?).map(|it| Symbol::Kernel(image.adopt(it)))
            }
            SymbolKind::GlobalVariable => image.module.global(name)?.map(|variable| {
                let extent = variable.extent();
                self.memory.add_global(image.device, variable);
                Symbol::Global(extent)
            }),
        };
        let Some(symbol) = symbol else {
            let nearest = (kind == SymbolKind::Kernel).then(|| image.module.nearest_kernels(name));
            let nearest = nearest.filter(|names| !names.is_empty());
            let hint = nearest.map_or(String::new(), |it| format!("; the nearest are {it:?}"));
            bail!(NotFound, "the program has no {what} named {name:?}{hint}")
        };
        let handle = self.symbols.insert(known.len(), symbol)?;
        known.insert(name.to_owned(), handle);
        Ok(handle)
    }

    pub(super) fn count(&self) -> usize {
        self.programs.count()
    }

    pub(super) fn destroy_all(&'static self) {
        self.builds.forget_all();
        for program in self.programs.remove_all() {
            if let Err(cause) = self.tear_down(program) {
                log::warn!("a program's destructors failed at shutdown: {cause}");
            }
        }
    }

    /// Withdraws the symbols, and runs the destructors after the program's kernels in flight.
    fn tear_down(&'static self, program: Arc<Program>) -> Result<()> {
        let Symbols { kernels, globals } = program.symbols.lock().take().unwrap_or_default();
        for handle in kernels.into_values().chain(globals.into_values()) {
            if let Ok(Symbol::Global(extent)) = self.symbols.remove(handle) {
                self.memory.remove_global(extent);
            }
        }
        self.tracker.unbind_kernels();
        let image = &program.image;
        let result = image.destructors.clone().map_or(Ok(()), |code| {
            (self.queues).with_spare(image.device, |queue| {
                self.run_destructors(queue, image, code)
            })
        });
        rpc::drain();
        result
    }

    /// Leaves them queued if the kernels before them are behind a host function, or behind the
    /// caller, since that may be waiting for this call to return.
    fn run_destructors(
        &'static self,
        queue: &'static Queue,
        image: &LoadedImage,
        code: Arc<Kernel>,
    ) -> Result<()> {
        let mut launches = image.usage.iter().flat_map(|usage| usage.submitted());
        launches.try_for_each(|launch| queue.follow(launch))?;
        self.launch_one(queue, image.adopt(code))?;
        let end = queue.timeline.end();
        if end.is_behind_host_function() || self.tracker.may_wait_for_caller(end) {
            return Ok(());
        }
        queue.sync()
    }
}

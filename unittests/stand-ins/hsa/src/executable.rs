//! Executables: real code objects, each paired with the CPU build of its source.

use std::collections::BTreeSet;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use cpu_exec::{Image, Launch};
use hsa_sys::*;
use object::elf::{SHT_DYNSYM, STT_OBJECT};
use offload_images::amdgpu::{self, CodeObject, Target};
use offload_images::elf::Elf;
use stand_in_common::live::Live;
use stand_in_common::{grid, images, stop};

use crate::Outcome;
use crate::memory::Memory;
use crate::topology::{Agent, Rocm, SETTINGS};

const CONSTRUCTORS: &str = "amdgcn.device.init";

/// A dispatch holds a reference to its kernel until it completes.
pub struct Kernel {
    pub facts: amdgpu::Kernel,
    pub code_object_version: u8,
    /// `None` for constructors or destructors that the CPU build has optimised away.
    pub body: Option<cpu_exec::Kernel>,
}

pub enum Definition {
    Kernel(Arc<Kernel>),
    Variable { address: usize, size: usize },
}

/// A kernel's handle also serves as its kernel object.
pub struct Symbol {
    pub name: String,
    pub gpu: Agent,
    pub executable: u64,
    pub definition: Definition,
}

pub struct Executable {
    pub frozen: bool,
    pub symbols: BTreeMap<(String, u64), u64>,
    images: Vec<Image>,
    _live: Live,
}

/// A code object that has not been loaded.
pub enum Source {
    /// A reader does not copy the client's bytes.
    Borrowed {
        address: usize,
        size: usize,
    },
    Owned(Vec<u8>),
}

#[derive(Default)]
pub struct Loader {
    last_handle: u64,
    sources: HashMap<u64, (Source, Live)>,
    executables: HashMap<u64, Executable>,
    symbols: HashMap<u64, Symbol>,
}

impl Loader {
    /// Aligned like a kernel descriptor, and never given twice.
    fn new_handle(&mut self) -> u64 {
        self.last_handle += 64;
        0xC0DE_0000_0000 + self.last_handle
    }

    pub fn add_source(&mut self, source: Source) -> u64 {
        let handle = self.new_handle();
        (self.sources).insert(handle, (source, Live::new("code object", 0)));
        handle
    }

    pub fn remove_source(&mut self, handle: u64) {
        self.source(handle);
        self.sources.remove(&handle);
    }

    fn source(&self, handle: u64) -> &[u8] {
        match self.sources.get(&handle) {
            Some((Source::Owned(bytes), _)) => bytes,
            // SAFETY: the client keeps a reader's bytes for as long as the reader.
            Some(&(Source::Borrowed { address, size }, _)) => unsafe {
                std::slice::from_raw_parts(address as _, size)
            },
            None => stop!("{handle:#x} is not a live code object or reader"),
        }
    }

    pub fn create(&mut self, frozen: bool) -> u64 {
        let handle = self.new_handle();
        let executable = Executable {
            frozen,
            symbols: BTreeMap::new(),
            images: Vec::new(),
            _live: Live::new("executable", 0),
        };
        self.executables.insert(handle, executable);
        handle
    }

    pub fn executable(&mut self, handle: u64) -> &mut Executable {
        let executable = self.executables.get_mut(&handle);
        executable.unwrap_or_else(|| stop!("{handle:#x} is not a live executable"))
    }

    pub fn destroy(&mut self, memory: &mut Memory, handle: u64) {
        for symbol in std::mem::take(&mut self.executable(handle).symbols).values() {
            match self.symbols.remove(symbol).map(|symbol| symbol.definition) {
                Some(Definition::Variable { address, .. }) => memory.remove(address),
                Some(Definition::Kernel(kernel)) if Arc::strong_count(&kernel) > 1 => {
                    let name = &kernel.facts.name;
                    stop!("an executable was destroyed while its kernel {name} is in flight");
                }
                _ => {}
            }
        }
        self.executables.remove(&handle);
    }

    pub fn load(&mut self, memory: &mut Memory, handle: u64, gpu: Agent, source: u64) -> Outcome {
        if self.executable(handle).frozen {
            return Err(HSA_STATUS_ERROR_FROZEN_EXECUTABLE);
        }
        let object = CodeObject::parse(self.source(source));
        let object = object.map_err(|_| HSA_STATUS_ERROR_INVALID_CODE_OBJECT)?;
        if object.version > 5 && SETTINGS.rocm == Rocm::V6_0 {
            return Err(HSA_STATUS_ERROR_INVALID_CODE_OBJECT);
        }
        let isas = Vec::from_iter(gpu.isas().flat_map(|isa| Target::parse(&isa.name())));
        if !object.target.runs_on(&isas) {
            return Err(HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS);
        }
        let image = cpu_build(&object);
        for (name, definition) in definitions(&object, &image) {
            if let Definition::Variable { address, size } = definition {
                memory.add_global(gpu, address, size);
            }
            let (symbol, key) = (self.new_handle(), (name.clone(), gpu.node()));
            self.executable(handle).symbols.insert(key, symbol);
            let record = Symbol {
                name,
                gpu,
                executable: handle,
                definition,
            };
            self.symbols.insert(symbol, record);
        }
        self.executable(handle).images.push(image);
        Ok(())
    }

    pub fn symbol(&self, handle: u64) -> &Symbol {
        let Some(symbol) = self.symbols.get(&handle) else {
            stop!("{handle:#x} is not a symbol or kernel object of a live executable");
        };
        if !self.executables[&symbol.executable].frozen {
            stop!("{} is used before its executable is frozen", symbol.name);
        }
        symbol
    }

    pub fn kernel(&self, object: u64, gpu: Agent) -> Arc<Kernel> {
        let symbol = self.symbol(object);
        match &symbol.definition {
            Definition::Kernel(kernel) if symbol.gpu == gpu => kernel.clone(),
            _ => stop!("{} is not a kernel that is loaded on {gpu}", symbol.name),
        }
    }
}

fn cpu_build(object: &CodeObject) -> Image {
    // A client may change the code object's version, which lies before this byte.
    const IDENT_SIZE: usize = 16;
    let mut found = images::search(|file| file.get(IDENT_SIZE..) == object.bytes.get(IDENT_SIZE..));
    if found.is_empty() {
        // The library compiles bitcode by itself, which gives other bytes but the same kernels.
        let names =
            |of: &CodeObject| BTreeSet::from_iter(of.kernels.iter().map(|it| it.name.clone()));
        let isas = std::slice::from_ref(&object.target);
        found = images::search(|file| {
            CodeObject::select(file, isas).is_ok_and(|other| names(&other) == names(object))
        });
        if found.len() != 1 {
            stop!("a code object was loaded that is not among the files in STAND_IN_IMAGES");
        }
    }
    let image = images::load(&found[0]);
    // The GPU's compiler may have turned the constructors into initial values.
    if let Some(constructors) = image.constructors()
        && !object.kernels.iter().any(|it| it.name == CONSTRUCTORS)
    {
        let launch = Launch {
            groups: [1; 3],
            group_size: [1; 3],
            lanes: None,
            check: None,
            arguments: &[],
        };
        // SAFETY: a compiler could evaluate them, so they write only the image's own globals.
        let ran = unsafe { grid::run(&constructors, &launch, 1, &AtomicBool::new(false)) };
        ran.unwrap_or_else(|fault| stop!("the constructors of a CPU build ended with {fault:?}"));
    }
    image
}

/// What the code object exports, as found in the CPU build.
fn definitions(object: &CodeObject, image: &Image) -> Vec<(String, Definition)> {
    let kernels = object.kernels.iter().map(|facts| {
        let body = match &*facts.name {
            CONSTRUCTORS => image.constructors(),
            "amdgcn.device.fini" => image.destructors(),
            name => (image.kernel(name)).or_else(|| stop!("the CPU build has no kernel {name}")),
        };
        let kernel = Kernel {
            facts: facts.clone(),
            code_object_version: object.version,
            body,
        };
        (facts.symbol.clone(), Definition::Kernel(Arc::new(kernel)))
    });
    let exported = Elf::parse(&object.bytes).and_then(|elf| elf.symbols(SHT_DYNSYM));
    let exported = exported.expect("the code object has been parsed once already");
    let data = exported
        .iter()
        .filter(|it| it.entry.st_type() == STT_OBJECT);
    let variables = data.filter_map(|symbol| {
        let cpu_exec::Global { address, size } = image.global(symbol.name)?;
        Some((symbol.name.into(), Definition::Variable { address, size }))
    });
    kernels.chain(variables).collect()
}

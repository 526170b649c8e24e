//! Constructors and destructors.
//!
//! NVIDIA's linker builds no init arrays. Clang leaves each function's address in a variable named
//! `__init_array_object_<function>_<hash>_<priority>`, and a kernel that calls the functions
//! between two bounds. The runtime builds that array. Destructors say `fini` for `init`.

use offload_images::nvidia::Global;
use parking_lot::Mutex;

use super::memory::Allocation;
use super::module::Module;
use super::stream::Stream;
use crate::backend::{Kernel, Memory, Module as _, Stage};
use crate::error::{Result, error};
use crate::extent::Extent;
use crate::types::AllocType;

const POINTER: usize = size_of::<u64>();

pub struct Lifetime {
    objects: Vec<String>,
    arrays: Mutex<Vec<Allocation>>,
}

impl Lifetime {
    /// The variables of both stages among `globals`, by rising priority.
    pub fn objects(globals: &[Global<'_>]) -> Vec<String> {
        let is_object = |name: &&str| {
            name.starts_with("__init_array_object_") || name.starts_with("__fini_array_object_")
        };
        let mut objects: Vec<_> = globals
            .iter()
            .map(|global| global.name)
            .filter(is_object)
            .map(String::from)
            .collect();
        objects.sort_by_key(|name| {
            name.rsplit('_')
                .next()
                .and_then(|priority| priority.parse::<u32>().ok())
        });
        objects
    }

    pub fn new(objects: Vec<String>) -> Self {
        Self {
            objects,
            arrays: Mutex::default(),
        }
    }

    /// Builds the stage's array, and gives the kernel that walks it.
    pub fn prepare(&self, module: &Module, stage: Stage) -> Result<Option<Box<dyn Kernel>>> {
        let (word, kernel) = match stage {
            Stage::Constructors => ("init", "nvptx$device$init"),
            Stage::Destructors => ("fini", "nvptx$device$fini"),
        };
        let Some(kernel) = module.kernel(kernel)? else {
            return Ok(None);
        };
        let prefix = format!("__{word}_array_object_");
        let objects: Vec<_> = self
            .objects
            .iter()
            .filter(|name| name.starts_with(&prefix))
            .collect();
        if objects.is_empty() {
            return Ok(None);
        }
        let pointer_named = |name: &str| -> Result<Extent> {
            let found = module
                .global(name)?
                .filter(|variable| variable.len() == POINTER);
            found.ok_or_else(|| {
                error!(
                    InvalidBinary,
                    "the image has {stage:?}, but no pointer named {name}"
                )
            })
        };
        let array = Allocation::new(
            module.context.clone(),
            AllocType::Device,
            objects.len() * POINTER,
        )?;
        let extent = array.extent();
        self.arrays.lock().push(array);

        let stream = Stream::new(module.context.clone())?;
        for (name, element) in objects.into_iter().zip(extent.chunks(POINTER)) {
            stream.copy_on_device(element, pointer_named(name)?)?;
        }
        for (bound, address) in [("start", extent.address()), ("end", extent.end())] {
            stream.write_and_wait(
                pointer_named(&format!("__{word}_array_{bound}"))?,
                &address.to_le_bytes(),
            )?;
        }
        Ok(Some(kernel))
    }
}

//! Loaded images, and the kernels and variables that keep them loaded.

use std::cmp::Reverse;
use std::sync::{Arc, Weak};

use super::{Buffer, Context};
use crate::backend::{self, Behaviour, Device, Grid, Home, KernelInfo, Loader, Place, Stage};
use crate::doorbell::Doorbell;
use crate::error::{Result, bail};
use crate::types::Dimensions;

/// An image that a device has accepted.
pub struct Image<'a>(Loader<'a>);

impl<'a> Image<'a> {
    pub fn parse(device: &'static dyn Device, bytes: &'a [u8]) -> Result<Self> {
        device.parse(bytes).map(Self)
    }

    pub fn load(&self, context: &Context) -> Result<Module> {
        Ok(Module(Arc::new(Loaded {
            raw: (self.0)(context.raw.clone())?,
            index: context.index,
            behaviour: context.behaviour,
        })))
    }
}

struct Loaded {
    raw: Box<dyn backend::Module>,
    index: usize,
    behaviour: Behaviour,
}

#[derive(Clone)]
pub struct Module(Arc<Loaded>);

pub struct WeakModule(Weak<Loaded>);

pub struct Kernel {
    pub name: String,
    pub info: KernelInfo,
    /// Declared before the module, so that it is dropped first.
    pub(super) raw: Box<dyn backend::Kernel>,
    module: Module,
}

impl Module {
    /// `None` if the image has no kernel of this name.
    pub fn kernel(&self, name: &str) -> Result<Option<Arc<Kernel>>> {
        Ok(self.0.raw.kernel(name)?.map(|raw| self.adopt(name, raw)))
    }

    /// The names of up to three kernels, by how well they match `name`. A mangled name that holds it
    /// comes first, and then those that start and end most like it, in any letter case.
    pub fn nearest_kernels(&self, name: &str) -> Vec<&str> {
        let is_same = |(a, b): &(u8, u8)| a.eq_ignore_ascii_case(b);
        let rank = |other: &str| {
            let start = name.bytes().zip(other.bytes()).take_while(is_same);
            let end = name
                .bytes()
                .rev()
                .zip(other.bytes().rev())
                .take_while(is_same);
            Reverse((other.contains(name), start.count() + end.count()))
        };
        let mut names = self.0.raw.kernel_names();
        // Each target's constructors and destructors have such names.
        names.retain(|it| !it.contains(".device.") && !it.contains("$device$"));
        names.sort_by_cached_key(|it| (rank(it), it.len(), *it));
        names.truncate(3);
        names
    }

    /// The kernel that runs the image's constructors or destructors, if it has any.
    pub fn lifetime_kernel(&self, stage: Stage) -> Result<Option<Arc<Kernel>>> {
        let name = match stage {
            Stage::Constructors => "(constructors)",
            Stage::Destructors => "(destructors)",
        };
        Ok((self.0.raw.lifetime_kernel(stage)?).map(|raw| self.adopt(name, raw)))
    }

    /// `None` if the image has no variable of this name.
    pub fn global(&self, name: &str) -> Result<Option<Buffer>> {
        let home = Home::Device(self.0.index);
        Ok(self.0.raw.global(name)?.map(|extent| {
            Buffer::new(
                Place { extent, home },
                self.0.behaviour,
                Some(self.0.clone()),
            )
        }))
    }

    pub fn lanes(&self) -> u32 {
        self.0.raw.lanes()
    }

    pub fn finish_loading(&self) -> Result<()> {
        self.0.raw.finish_loading()
    }

    pub fn doorbell(&self) -> Result<Option<Arc<dyn Doorbell>>> {
        self.0.raw.doorbell()
    }

    /// Whether dropping this value unloads the image.
    pub fn is_last_owner(&self) -> bool {
        Arc::strong_count(&self.0) == 1
    }

    pub fn downgrade(&self) -> WeakModule {
        WeakModule(Arc::downgrade(&self.0))
    }

    fn adopt(&self, name: &str, raw: Box<dyn backend::Kernel>) -> Arc<Kernel> {
        Arc::new(Kernel {
            name: name.to_owned(),
            info: raw.info().clone(),
            raw,
            module: self.clone(),
        })
    }
}

impl WeakModule {
    pub fn is_loaded(&self) -> bool {
        self.0.strong_count() > 0
    }

    pub fn upgrade(&self) -> Option<Module> {
        self.0.upgrade().map(Module)
    }
}

impl Kernel {
    pub fn best_group_size(&self, dynamic_local: u32) -> Result<u32> {
        self.raw.best_group_size(dynamic_local)
    }

    /// The most groups of a cooperative launch: 0 if the kernel can have no such group.
    pub fn resident_groups(&self, group_size: Dimensions, dynamic_local: usize) -> Result<u32> {
        if !self.module.0.behaviour.cooperates {
            let name = &self.name;
            bail!(
                Unsupported,
                "the device of kernel {name:?} has no cooperative launches"
            );
        }
        let (items, info) = (group_size.volume(), &self.info);
        let is_possible = (1..=info.max_group_size.into()).contains(&items)
            && info.required_group_size.is_none_or(|it| it == group_size)
            && dynamic_local <= info.max_dynamic_local as usize;
        match is_possible {
            true => self.raw.resident_groups(items as u32, dynamic_local as u32),
            false => Ok(0),
        }
    }

    /// Refuses a cooperative launch whose groups cannot all be resident.
    #[inline]
    pub fn check_residency(&self, grid: Grid) -> Result<()> {
        if grid.is_cooperative {
            let most = self.resident_groups(grid.group_size, grid.dynamic_local as usize)?;
            let (name, groups) = (&self.name, grid.groups.volume());
            if groups > most.into() {
                bail!(
                    InvalidSize,
                    "a cooperative launch of {groups} groups is more than the {most} of kernel \
                     {name:?} that can be resident together"
                );
            }
        }
        Ok(())
    }
}

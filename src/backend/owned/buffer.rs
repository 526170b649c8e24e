//! Ranges of memory, with their owners.

use std::sync::{Arc, Weak};

use super::{Context, Owner};
use crate::backend::{Behaviour, Home, Memory, Place};
use crate::error::Result;
use crate::extent::Extent;
use crate::host_bytes::HostBytes;
use crate::shape::Span;
use crate::types::AllocType;

/// Memory that stays allocated for as long as this value or a clone of it exists.
#[derive(Clone)]
pub struct Buffer {
    pub(super) place: Place,
    host_can_reach: bool,
    /// `None` for the application's own memory.
    pub(super) owner: Option<Owner>,
}

impl Buffer {
    /// # Safety
    /// `place` describes memory that the application keeps allocated while it is registered, or
    /// while work uses it, as the C API demands. It is on a device that has this `behaviour`.
    pub unsafe fn of_application(place: Place, behaviour: Behaviour) -> Self {
        Self::new(place, behaviour, None)
    }

    /// Gives the memory too, for [`Memory::leave_to_application`].
    pub fn allocate(
        context: &Context,
        kind: AllocType,
        size: usize,
    ) -> Result<(Self, Weak<dyn Memory>)> {
        let memory: Arc<dyn Memory> = context.raw.clone().allocate(kind, size)?.into();
        let home = match kind {
            AllocType::Host => Home::Host,
            AllocType::Device => Home::Device(context.index),
            AllocType::Managed => Home::Managed,
        };
        let (extent, weak) = (memory.extent().slice(0, size), Arc::downgrade(&memory));
        Ok((
            Self::new(Place { extent, home }, context.behaviour, Some(memory)),
            weak,
        ))
    }

    /// Pins this buffer, and gives it as the context's device sees it.
    pub fn pin(&self, context: &Context) -> Result<Self> {
        let pin = context.raw.clone().pin(self.extent())?;
        let place = Place {
            extent: pin.extent(),
            home: Home::Pinned,
        };
        let owner = Arc::new((pin, self.owner.clone()));
        Ok(Self::new(place, Behaviour::default(), Some(owner)))
    }

    /// Host memory that is not pinned, if the context's streams can copy from and to such.
    pub fn pageable(context: &Context, size: usize) -> Result<Option<Self>> {
        Ok(context.raw.allocate_pageable(size)?.map(|memory| {
            let place = Place {
                extent: memory.extent(),
                home: Home::Pageable,
            };
            Self::new(place, Behaviour::default(), Some(Arc::new(memory)))
        }))
    }

    /// What the application has allocated from the context's driver by itself, if `extent` is such.
    /// The C API demands that it stays allocated while work uses it.
    pub fn locate(context: &Context, extent: Extent) -> Result<Option<Self>> {
        let found = context.raw.locate(extent)?;
        Ok(found.map(|home| Self::new(Place { extent, home }, context.behaviour, None)))
    }

    pub(super) fn new(place: Place, behaviour: Behaviour, owner: Option<Owner>) -> Self {
        Self {
            place,
            host_can_reach: behaviour.shares_host_memory
                || matches!(place.home, Home::Host | Home::Pageable)
                || (place.home == Home::Managed && !behaviour.owns_managed_memory),
            owner,
        }
    }

    pub fn extent(&self) -> Extent {
        self.place.extent
    }

    pub fn home(&self) -> Home {
        self.place.home
    }

    pub fn host_can_reach(&self) -> bool {
        self.host_can_reach
    }

    /// Panics unless the host can reach the memory.
    pub fn on_host(&self) -> HostBytes<'_> {
        assert!(self.host_can_reach, "the host cannot reach device memory");
        // SAFETY: the memory is mapped on the host, and `self` keeps it so.
        unsafe { HostBytes::new(self.extent()) }
    }

    /// The `len` bytes at `offset`, which must lie inside.
    pub fn slice(&self, offset: usize, len: usize) -> Self {
        self.clone().narrow(offset, len)
    }

    pub fn narrow(mut self, offset: usize, len: usize) -> Self {
        self.place = self.place.slice(offset, len);
        self
    }

    /// Drops `guard` once the result, its clones and all work that uses them are gone.
    pub fn guarded_by(self, guard: impl Send + Sync + 'static) -> Self {
        Self {
            owner: Some(Arc::new((self.owner, guard))),
            ..self
        }
    }

    /// Whether dropping this value gives the memory back to the driver.
    pub fn is_last_owner(&self) -> bool {
        (self.owner.as_ref()).is_none_or(|owner| Arc::strong_count(owner) == 1)
    }
}

impl Span for &Buffer {
    type Part = Buffer;

    fn part(self, offset: usize, len: usize) -> Buffer {
        self.slice(offset, len)
    }
}

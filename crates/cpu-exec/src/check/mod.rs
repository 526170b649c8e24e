//! The checker behind `offload cc --check`. Such an image reports each access and each
//! synchronisation, and the first fault stops the launch.
//!
//! [`regions`] says which memory an address is in, [`shadow`] remembers who last touched it, and
//! [`order`] decides whether that came before.

mod finding;
mod order;
mod regions;
mod shadow;

use std::ffi::{CStr, c_char};
use std::ops::Range;

use crate::abi::{Event, EventKind, Item, Verdict};
use crate::runner::{coordinates, volume};
use crate::{Kernel, Launch};
pub use finding::Finding;
use finding::{Act, Fault};
use order::{Clocks, Releases};
pub use regions::{Block, Blocks};
use regions::{Region, Regions, Space};
use shadow::{Access, Clash, Kind, Pages, Shadow, Value};

const POLLS_PER_TURN: u64 = 8;

/// What the threads that run one launch share.
pub struct Check {
    blocks: Box<dyn Blocks>,
    dynamic_local: usize,
    pages: Pages,
    releases: Releases,
}

impl Check {
    pub fn new(blocks: Box<dyn Blocks>, dynamic_local: u32) -> Self {
        Self {
            blocks,
            dynamic_local: dynamic_local as usize,
            pages: Pages::new(),
            releases: Releases::default(),
        }
    }
}

/// Follows the groups that one thread runs, one after another.
pub struct Checker<'a> {
    check: &'a Check,
    groups: [u32; 3],
    group_size: [u32; 3],
    stacks: Range<usize>,
    /// Places are kept as offsets from here.
    image: usize,
    regions: Regions<'a>,
    shadow: Shadow<'a>,
    clocks: Clocks<'a>,
    /// The number of the barrier that work-items are waiting at, and the first to get there.
    barrier: Option<(u64, Access)>,
    arrived: Vec<bool>,
    /// The last work-item to read an atomic, and how often it has done so since another did.
    observed: (usize, u64),
    pub finding: Option<Finding>,
}

impl<'a> Checker<'a> {
    pub fn new(
        check: &'a Check,
        kernel: &Kernel,
        launch: &Launch,
        lanes: u32,
        stacks: Range<usize>,
    ) -> Self {
        let items = volume(launch.group_size) as usize;
        Self {
            check,
            groups: launch.groups,
            group_size: launch.group_size,
            stacks,
            image: kernel.image_addresses().start,
            regions: Regions::new(&*check.blocks),
            shadow: Shadow::new(&check.pages),
            clocks: Clocks::new(&check.releases, items, lanes as usize),
            barrier: None,
            arrived: vec![false; items],
            observed: (0, 0),
            finding: None,
        }
    }

    /// What images call.
    ///
    /// # Safety
    /// All three must be valid, and nothing else may be using the checker.
    pub unsafe extern "C" fn note(
        this: *mut (),
        item: *const Item,
        event: *const Event,
    ) -> Verdict {
        // SAFETY: the caller has promised this.
        let (this, item, event) = unsafe { (&mut *this.cast::<Self>(), &*item, &*event) };
        let number = |[x, y, z]: [u32; 3], [width, height, _]: [u32; 3]| {
            (z.wrapping_mul(height).wrapping_add(y))
                .wrapping_mul(width)
                .wrapping_add(x)
        };
        let (group, item) = (
            number(item.position.group, this.groups),
            number(item.position.id, this.group_size),
        );
        this.follow(group, item as usize, event)
            .unwrap_or_else(|fault| {
                this.finding = Some(Finding(fault));
                Verdict::Stop
            })
    }

    fn follow(&mut self, group: u32, item: usize, event: &Event) -> Result<Verdict, Box<Fault>> {
        let (place, time) = (
            event.place.addr().wrapping_sub(self.image) as u32,
            self.clocks.now(),
        );
        let access = |kind| Access {
            group,
            item: item as u16,
            time,
            place,
            kind,
        };
        match event.kind {
            EventKind::Begin => {
                self.clocks.enter(group);
                return Ok(self.regions.lacks_variables().into());
            }
            EventKind::Global => self.declare(event, event.size, Space::Global),
            EventKind::Local => self.declare(event, event.size, Space::Local),
            EventKind::DynamicLocal => self.declare(event, self.check.dynamic_local, Space::Local),
            EventKind::VolatileRead => {
                let kind = match self.space_of(event.address) {
                    Space::Local => Kind::LockstepRead,
                    Space::Global => Kind::AtomicRead,
                };
                self.access(access(kind), event)?;
            }
            EventKind::Misaligned => {
                let act = self.describe(access(Kind::Read));
                return Err(Fault::Misaligned(act, event.address, event.size).into());
            }
            EventKind::Read | EventKind::Copy | EventKind::IgnoredRead => {
                self.access(access(Kind::Read), event)?
            }
            EventKind::Write | EventKind::Fill => self.access(access(Kind::Write), event)?,
            EventKind::AtomicRead => self.access(access(Kind::AtomicRead), event)?,
            EventKind::AtomicWrite | EventKind::AtomicUpdate => {
                self.access(access(Kind::AtomicWrite), event)?;
                let space = self.space_of(event.address);
                self.clocks.release(item, event.address, space);
            }
            EventKind::Observe => {
                let space = self.space_of(event.address);
                self.clocks.acquire(item, event.address, space);
                if self.is_polling(item) {
                    return Ok(Verdict::Suspend);
                }
            }
            EventKind::Fence => {
                let (pages, releases) = (&self.check.pages, &self.check.releases);
                if !pages.leave_room_for(releases.bytes()) {
                    return Err(Fault::NoRoom(pages.limit()).into());
                }
                self.clocks.fence(item);
            }
            EventKind::IsLocal => return Ok((self.space_of(event.address) == Space::Local).into()),
            EventKind::ReachBarrier => self.reach_barrier(event.value, access(Kind::Read))?,
            EventKind::PassBarrier => self.pass_barrier(item)?,
            EventKind::ReachLanes => self.clocks.reach_lanes(item),
            EventKind::PassLanes => self.clocks.pass_lanes(item, event.value),
        }
        Ok(Verdict::No)
    }

    /// A work-item that waits must let others run, and must end when one of them has a finding.
    fn is_polling(&mut self, item: usize) -> bool {
        let (last, times) = &mut self.observed;
        *times = if std::mem::replace(last, item) == item {
            *times + 1
        } else {
            0
        };
        (*times + 1).is_multiple_of(POLLS_PER_TURN)
    }

    fn declare(&mut self, event: &Event, size: usize, space: Space) {
        self.regions
            .declare(event.address..event.address + size, space, event.place);
    }

    fn space_of(&mut self, address: usize) -> Space {
        self.regions
            .at(address)
            .map_or(Space::Global, |region| region.space)
    }

    fn access(&mut self, access: Access, event: &Event) -> Result<(), Box<Fault>> {
        if event.size == 0 || self.stacks.contains(&event.address) {
            return Ok(());
        }
        let bytes = event.address..event.address.saturating_add(event.size);
        let target = |region: Option<Region>| finding::Target::new(&bytes, region);
        let region = match self.regions.holding(&bytes, event.origin) {
            Ok(region) => region,
            Err(nearest) => {
                return Err(Fault::Outside(self.describe(access), target(nearest)).into());
            }
        };
        let value = match event.kind {
            EventKind::Write => Value::Stored(event.value),
            EventKind::Fill | EventKind::AtomicWrite => Value::Replaced,
            // A struct may be copied with its padding, or with members that are not in use.
            EventKind::Copy => Value::PartlyNeeded,
            EventKind::IgnoredRead => Value::Ignored,
            _ => Value::Needed,
        };
        self.clocks.touch(access);
        let clocks = &self.clocks;
        let clash = self
            .shadow
            .record(&region, bytes.clone(), access, value, clocks);
        clash.map_err(|clash| {
            let (act, target) = (self.describe(access), target(Some(region)));
            Box::new(match clash {
                Clash::Race(earlier) => Fault::Race(act, target, self.describe(earlier)),
                Clash::Unwritten => Fault::Unwritten(act, target),
                Clash::NoRoom => Fault::NoRoom(self.check.pages.limit()),
            })
        })
    }

    fn reach_barrier(&mut self, number: u64, arrival: Access) -> Result<(), Box<Fault>> {
        let (expected, first) = *self.barrier.get_or_insert((number, arrival));
        if number != expected {
            return Err(
                Fault::DifferentBarriers(self.describe(first), self.describe(arrival)).into(),
            );
        }
        self.arrived[usize::from(arrival.item)] = true;
        Ok(())
    }

    /// The first work-item to pass does the work for all. Its own next barrier may then have an
    /// arrival before the others pass this one.
    fn pass_barrier(&mut self, item: usize) -> Result<(), Box<Fault>> {
        if !self.arrived[item] {
            return Ok(());
        }
        let (_, first) = self.barrier.take().expect("a work-item has arrived");
        if let Some(absent) = self.arrived.iter().position(|arrived| !arrived) {
            let absent = coordinates(absent as u64, self.group_size);
            return Err(Fault::MissedBarrier(self.describe(first), absent).into());
        }
        self.arrived.fill(false);
        self.clocks.pass_barrier();
        Ok(())
    }

    fn describe(&self, access: Access) -> Act {
        Act {
            group: coordinates(access.group.into(), self.groups),
            item: coordinates(access.item.into(), self.group_size),
            kind: access.kind,
            place: text(std::ptr::with_exposed_provenance(
                self.image + access.place as usize,
            )),
        }
    }
}

/// A place or a name from an event.
fn text(pointer: *const c_char) -> String {
    // SAFETY: these are constant strings of the image, which outlasts its launches.
    unsafe { CStr::from_ptr(pointer) }.to_string_lossy().into()
}

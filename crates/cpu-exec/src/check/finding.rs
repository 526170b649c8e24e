//! What the checker says of a fault.

use std::fmt::{self, Display, Formatter};
use std::ops::Range;

use super::regions::{Owner, Region, Space};
use super::shadow::Kind;

pub struct Finding(pub(super) Box<Fault>);

impl Finding {
    /// Whether the checker has only run out of memory.
    pub fn is_shortage(&self) -> bool {
        matches!(*self.0, Fault::NoRoom(_))
    }
}

pub enum Fault {
    /// The later access comes first.
    Race(Act, Target, Act),
    Outside(Act, Target),
    Unwritten(Act, Target),
    /// With the address and the alignment that it lacks.
    Misaligned(Act, usize, usize),
    /// The checker's records would take more than these bytes.
    NoRoom(usize),
    DifferentBarriers(Act, Act),
    /// With a work-item that has returned.
    MissedBarrier(Act, [u32; 3]),
}

/// Something that a work-item did.
pub struct Act {
    pub group: [u32; 3],
    pub item: [u32; 3],
    pub kind: Kind,
    /// Such as ` at sum.c:12`.
    pub place: String,
}

impl Display for Act {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "work-item {:?} of group {:?}", self.item, self.group)
    }
}

impl Act {
    fn verb(&self) -> &str {
        match self.kind {
            Kind::Read | Kind::LockstepRead => "reads",
            Kind::Write => "writes",
            Kind::AtomicRead => "atomically reads",
            Kind::AtomicWrite => "atomically writes",
        }
    }

    fn on(&self, target: &Target) -> String {
        format!("{self}{} {} {}", self.place, self.verb(), target.bytes)
    }
}

/// The memory that an access was for, in words.
pub struct Target {
    bytes: String,
    space: &'static str,
    /// What is wrong if it was not allowed.
    trespass: &'static str,
}

impl Target {
    pub fn new(bytes: &Range<usize>, region: Option<Region>) -> Self {
        let plural = if bytes.len() == 1 { "" } else { "s" };
        let own = format!("{} byte{plural} at {:#x}", bytes.len(), bytes.start);
        let Some(Region {
            start,
            end,
            space,
            owner,
        }) = region
        else {
            return Self {
                bytes: format!(
                    "{own}, which is pageable host memory, memory that was freed, or nothing at all"
                ),
                space: "global",
                trespass: "an access outside the device's memory",
            };
        };
        let (name, trespass) = match owner {
            Owner::Block(_) => ("a block".into(), "an access out of bounds"),
            Owner::FreedBlock => ("a freed block".into(), "an access after a free"),
            Owner::Variable(name) => (super::text(name), "an access out of bounds"),
        };
        let offset = bytes.start.wrapping_sub(start) as isize;
        Self {
            bytes: format!("{own}, offset {offset} in {name} of {} bytes", end - start),
            space: if space == Space::Local {
                "local"
            } else {
                "global"
            },
            trespass,
        }
    }
}

impl Display for Finding {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match &*self.0 {
            Fault::Race(later, target, earlier) => write!(
                f,
                "a race on {} memory: {}, and nothing orders that after {earlier}{}, which {} there",
                target.space,
                later.on(target),
                earlier.place,
                earlier.verb()
            ),
            Fault::Outside(act, target) => write!(f, "{}: {}", target.trespass, act.on(target)),
            Fault::Unwritten(act, target) => write!(
                f,
                "a read of local memory that nothing wrote: {}",
                act.on(target)
            ),
            Fault::Misaligned(act, address, alignment) => write!(
                f,
                "a misaligned access: {act}{} needs a multiple of {alignment}, and has {address:#x}",
                act.place
            ),
            Fault::NoRoom(limit) => write!(
                f,
                "the checker needs more than {} MiB, which is half of the memory; check a smaller launch",
                limit >> 20
            ),
            Fault::DifferentBarriers(first, second) => write!(
                f,
                "work-items wait at different barriers: {first}{}, and {second}{}",
                first.place, second.place
            ),
            Fault::MissedBarrier(waiting, absent) => write!(
                f,
                "only part of a group reaches a barrier: {waiting} waits{}, but work-item {absent:?} has returned",
                waiting.place
            ),
        }
    }
}

impl fmt::Debug for Finding {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

//! Whether one access happens before another.
//!
//! Inside a group, one clock counts barriers, lane operations and fences, and each work-item knows
//! up to what time it has heard from each lane of its wave. Atomics order accesses across waves and
//! groups. A vector clock for those would have an entry for each work-item of the launch, so they
//! make a graph instead, which is searched only for accesses that nothing else orders.
//!
//! Every atomic read counts as an acquire, since CUDA code fences on the writer's side alone.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use super::regions::Space;
use super::shadow::Access;
use crate::lock;

/// In nodes.
const LONG_SEARCH: usize = 8;

/// An atomic's address, and its group if that is in local memory.
type Location = (usize, Option<u32>);

/// A location, a group that released there, and one of its work-items or all.
type Releaser = (Location, u32, Option<u16>);

/// A set of releases: a node of the graph and all that it leads to. `None` is the empty set.
type Heard = Option<usize>;

struct Node {
    /// Present if the node is a release, and not only the union of its parents.
    location: Option<Location>,
    parents: [Heard; 2],
}

#[derive(Default)]
struct Graph {
    nodes: Vec<Node>,
    latest: HashMap<Location, usize>,
    /// Each node that released their accesses, with the time before which those were made.
    released: HashMap<Releaser, Vec<(usize, u32)>>,
    /// What long searches found each node to cover, so that the next one along a chain is short.
    covered: HashSet<(usize, Access)>,
}

impl Graph {
    fn add(&mut self, location: Option<Location>, parents: [Heard; 2]) -> usize {
        self.nodes.push(Node { location, parents });
        self.nodes.len() - 1
    }

    fn union(&mut self, a: Heard, b: Heard) -> Heard {
        let (older, newer) = (a.min(b), a.max(b));
        if older.is_none() || older == newer || self.nodes[newer?].parents.contains(&older) {
            return newer;
        }
        Some(self.add(None, [newer, older]))
    }

    fn covers(&mut self, heard: Heard, access: Access) -> bool {
        // The atomic that carries a release is itself made just after it.
        let is_before = |time| access.time < time || access.time == time && access.kind.is_atomic();
        let (mut seen, mut pending) = (HashSet::new(), VecDeque::from_iter(heard));
        while let Some(number) = pending.pop_front() {
            let Node { location, parents } = self.nodes[number];
            let covers = |who| {
                let releases = self.released.get(&(location?, access.group, who))?;
                let &(_, time) =
                    releases[..releases.partition_point(|&(node, _)| node <= number)].last()?;
                Some(is_before(time))
            };
            if [Some(access.item), None].map(covers).contains(&Some(true))
                || self.covered.contains(&(number, access))
            {
                if seen.len() > LONG_SEARCH {
                    self.covered.extend(heard.map(|heard| (heard, access)));
                }
                return true;
            }
            pending.extend(
                parents
                    .into_iter()
                    .flatten()
                    .filter(|&parent| seen.insert(parent)),
            );
        }
        false
    }
}

/// The releases of a whole launch.
#[derive(Default)]
pub struct Releases {
    graph: Mutex<Graph>,
    /// Saves the lock in a launch whose atomics are all relaxed.
    exist: AtomicBool,
}

impl Releases {
    /// Roughly the memory that they take.
    pub fn bytes(&self) -> usize {
        if !self.exist.load(SeqCst) {
            return 0;
        }
        let graph = lock(&self.graph);
        graph.nodes.len() * size_of::<Node>() + (graph.released.len() + graph.covered.len()) * 128
    }
}

#[derive(Clone, Default)]
struct Item {
    heard: Heard,
    /// The node that it last read from an atomic, which a loop may read again and again.
    last_acquired: Heard,
    /// Where it last released, until it has something new to release.
    last_released: Option<Location>,
    fenced_at: u32,
    is_at_lanes: bool,
}

/// The order within the group that a thread is running.
pub struct Clocks<'a> {
    releases: &'a Releases,
    lanes: usize,
    group: Option<u32>,
    now: u32,
    barrier_at: u32,
    has_fenced: bool,
    items: Vec<Item>,
    /// For each work-item, and each lane of its wave, the time before which that lane's accesses
    /// precede its own.
    lanes_at: Vec<u32>,
}

impl<'a> Clocks<'a> {
    pub fn new(releases: &'a Releases, items: usize, lanes: usize) -> Self {
        Self {
            releases,
            lanes,
            group: None,
            now: 0,
            barrier_at: 0,
            has_fenced: false,
            items: vec![Item::default(); items],
            lanes_at: vec![0; items * lanes],
        }
    }

    pub fn now(&self) -> u32 {
        self.now
    }

    fn tick(&mut self) -> u32 {
        self.now = self.now.saturating_add(1);
        self.now
    }

    pub fn enter(&mut self, group: u32) {
        if self.group.replace(group) != Some(group) {
            (self.now, self.barrier_at, self.has_fenced) = (1, 0, false);
            self.items.fill(Item::default());
            self.lanes_at.fill(0);
        }
    }

    pub fn touch(&mut self, access: Access) {
        if !access.kind.is_atomic() {
            self.items[usize::from(access.item)].last_released = None;
        }
    }

    /// For an access of this group.
    pub fn is_before_barrier(&self, access: Access) -> bool {
        access.time < self.barrier_at
    }

    pub fn share_a_wave(&self, one: Access, other: Access) -> bool {
        usize::from(one.item ^ other.item) < self.lanes
    }

    /// By the order of the program, a barrier or a lane operation. `later` is being made now.
    pub fn precedes_in_group(&self, earlier: Access, later: Access) -> bool {
        let (from, to) = (usize::from(earlier.item), usize::from(later.item));
        let by_lanes = || {
            self.share_a_wave(earlier, later)
                && earlier.time < self.lanes_at[to * self.lanes + (from & (self.lanes - 1))]
        };
        earlier.group == later.group
            && (from == to || self.is_before_barrier(earlier) || by_lanes())
    }

    pub fn precedes(&self, earlier: Access, later: Access) -> bool {
        let heard = self.items[usize::from(later.item)].heard;
        self.precedes_in_group(earlier, later)
            || heard.is_some() && lock(&self.releases.graph).covers(heard, earlier)
    }

    /// Each of the work-items hears all that the others have.
    fn share(&mut self, items: impl Iterator<Item = usize> + Clone) {
        let mut all = None;
        for heard in items.clone().map(|item| self.items[item].heard) {
            if heard.is_some() && heard != all {
                all = lock(&self.releases.graph).union(all, heard);
            }
        }
        for item in items {
            let item = &mut self.items[item];
            (item.heard, item.last_released, item.is_at_lanes) = (all, None, false);
        }
    }

    pub fn pass_barrier(&mut self) {
        self.barrier_at = self.tick();
        self.share(0..self.items.len());
    }

    pub fn reach_lanes(&mut self, item: usize) {
        self.items[item].is_at_lanes = true;
    }

    /// The first lane to pass does the work for all.
    pub fn pass_lanes(&mut self, item: usize, mask: u64) {
        if !self.items[item].is_at_lanes {
            return;
        }
        let (lanes, now) = (self.lanes, self.tick());
        let wave = item - item % lanes..self.items.len().min(item - item % lanes + lanes);
        let takes_part = |&other: &usize| {
            other == item || mask >> (other % lanes) & 1 != 0 && self.items[other].is_at_lanes
        };
        let members = Vec::from_iter(wave.filter(takes_part));
        let mut times = vec![0; lanes];
        for &member in &members {
            for (time, &own) in times.iter_mut().zip(&self.lanes_at[member * lanes..]) {
                *time = own.max(*time);
            }
            times[member % lanes] = now;
        }
        for &member in &members {
            self.lanes_at[member * lanes..][..lanes].copy_from_slice(&times);
        }
        self.share(members.into_iter());
    }

    pub fn fence(&mut self, item: usize) {
        (self.items[item].fenced_at, self.has_fenced) = (self.tick(), true);
    }

    fn location(&self, address: usize, space: Space) -> Location {
        (address, self.group.filter(|_| space == Space::Local))
    }

    /// An atomic write releases the work-item's own accesses from before its last fence. Once anyone in
    /// the group has fenced, it also releases what it has heard of at barriers and from its wave.
    pub fn release(&mut self, item: usize, address: usize, space: Space) {
        let location = self.location(address, space);
        let (Some(group), own) = (self.group, &mut self.items[item]) else {
            return;
        };
        if !self.has_fenced || own.last_released.replace(location) == Some(location) {
            return;
        }
        self.releases.exist.store(true, SeqCst);
        let mut graph = lock(&self.releases.graph);
        let latest = graph.latest.get(&location).copied();
        let node = graph.add(Some(location), [latest, own.heard]);
        graph.latest.insert(location, node);

        let wave = item - item % self.lanes;
        let lanes = (wave..).zip(&self.lanes_at[item * self.lanes..][..self.lanes]);
        let items = lanes
            .chain([(item, &own.fenced_at)])
            .filter(|&(_, &time)| time > self.barrier_at);
        let facts = items.map(|(item, &time)| (Some(item as u16), time));
        for (who, time) in facts.chain([(None, self.barrier_at)]) {
            let releases = graph.released.entry((location, group, who)).or_default();
            if releases.last().is_none_or(|&(_, before)| before < time) {
                releases.push((node, time));
            }
        }
    }

    pub fn acquire(&mut self, item: usize, address: usize, space: Space) {
        if !self.releases.exist.load(SeqCst) {
            return;
        }
        let location = self.location(address, space);
        let (mut graph, own) = (lock(&self.releases.graph), &mut self.items[item]);
        let latest = graph.latest.get(&location).copied();
        if latest.is_some() && std::mem::replace(&mut own.last_acquired, latest) != latest {
            own.heard = graph.union(own.heard, latest);
            own.last_released.take_if(|released| *released != location);
        }
    }
}

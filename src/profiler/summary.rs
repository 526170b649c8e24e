//! The totals that `OFFLOAD_SUMMARY` prints.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::{self, Formatter};

use super::Transfer;

/// A program that compiles as it runs may never run out of kernel names.
const MOST_NAMES: usize = 10_000;
const OTHER_NAMES: &str = "(all others)";

#[derive(Clone, Copy)]
pub enum Table {
    Kernels,
    OtherWork,
    ApiCalls,
    RpcCalls,
}

const TITLES: [&str; 4] = ["kernel", "other work on queues", "API call", "RPC call"];

#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub count: usize,
    pub bytes: usize,
}

/// How much there is of each kind of object.
pub type LiveObjects = Vec<(String, Tally)>;

/// In nanoseconds.
#[derive(Default)]
struct Times {
    count: i64,
    total: i64,
    longest: i64,
}

pub struct Summary {
    pub live_objects: fn() -> LiveObjects,
    times: [BTreeMap<String, Times>; TITLES.len()],
    transfers: BTreeMap<String, Tally>,
    leftovers: BTreeMap<String, Tally>,
}

impl Tally {
    pub fn of(sizes: impl Iterator<Item = usize>) -> Self {
        let mut tally = Self::default();
        sizes.for_each(|bytes| tally.add(Self { count: 1, bytes }));
        tally
    }

    fn add(&mut self, other: Self) {
        self.count += other.count;
        self.bytes = self.bytes.saturating_add(other.bytes);
    }
}

impl Summary {
    pub fn new(live_objects: fn() -> LiveObjects) -> Self {
        Self {
            live_objects,
            times: Default::default(),
            transfers: BTreeMap::new(),
            leftovers: BTreeMap::new(),
        }
    }

    pub fn add_time(&mut self, table: Table, name: &str, nanoseconds: i64) {
        let table = &mut self.times[table as usize];
        let is_full = table.len() >= MOST_NAMES;
        let times = match table.get_mut(name) {
            Some(times) => times,
            None if is_full => table.entry(OTHER_NAMES.into()).or_default(),
            None => table.entry(name.into()).or_default(),
        };
        times.count += 1;
        times.total += nanoseconds;
        times.longest = times.longest.max(nanoseconds);
    }

    pub fn add_transfer(&mut self, transfer: Transfer) {
        let bytes = transfer.bytes;
        (self.transfers.entry(transfer.name()).or_default()).add(Tally { count: 1, bytes });
    }

    pub fn add_leftovers(&mut self, live_objects: LiveObjects) {
        for (name, tally) in live_objects
            .into_iter()
            .filter(|(_, tally)| tally.count > 0)
        {
            self.leftovers.entry(name).or_default().add(tally);
        }
    }
}

/// Names come last in their lines, since those of C++ kernels have any length.
impl fmt::Display for Summary {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "liboffload: summary of process {}", std::process::id())?;
        for (title, table) in TITLES.iter().zip(&self.times) {
            write_times(f, title, table)?;
        }
        write_tallies(f, "transfer", &self.transfers)?;
        write_tallies(f, "never freed", &self.leftovers)?;
        if self.leftovers.is_empty() {
            writeln!(f, "\nEverything was freed.")?;
        }
        Ok(())
    }
}

fn write_times(f: &mut Formatter<'_>, title: &str, table: &BTreeMap<String, Times>) -> fmt::Result {
    if !table.is_empty() {
        writeln!(
            f,
            "\n     count     total ms      mean us       max us  {title}"
        )?;
    }
    let mut lines = Vec::from_iter(table);
    lines.sort_by_key(|(_, times)| Reverse(times.total));
    lines.into_iter().try_for_each(|(name, times)| {
        let (count, total) = (times.count, times.total as f64 / 1e6);
        let (mean, longest) = (total * 1e3 / count as f64, times.longest as f64 / 1e3);
        // A name must not break its line, or steer the terminal.
        let name = name.escape_debug();
        writeln!(
            f,
            "{count:10} {total:12.3} {mean:12.1} {longest:12.1}  {name}"
        )
    })
}

fn write_tallies(
    f: &mut Formatter<'_>,
    title: &str,
    table: &BTreeMap<String, Tally>,
) -> fmt::Result {
    if !table.is_empty() {
        writeln!(f, "\n     count            bytes  {title}")?;
    }
    table
        .iter()
        .try_for_each(|(name, Tally { count, bytes })| match bytes {
            0 => writeln!(f, "{count:10} {:>16}  {name}", "-"),
            _ => writeln!(f, "{count:10} {bytes:16}  {name}"),
        })
}

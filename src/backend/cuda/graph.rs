//! Batches, as ready-made chain graphs whose nodes are patched for each use.
//!
//! Patching a node and launching the graph costs about half of a plain launch, and a node that has
//! not changed costs no patch. The driver applies a patch to later launches of the graph only, so a
//! stream can reuse one that is still in flight. Launches of one graph run in order, though, so
//! each stream has its own.

use std::collections::VecDeque;
use std::hash::{Hash, Hasher};
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use cuda_driver_sys::{CUgraph, CUgraphExec, CUstream};
use parking_lot::{Mutex, RwLock};
use rustc_hash::FxHasher;

use super::context::Context;
use super::driver::{Raw, call};
use super::kernel::{ArgumentPointers, Kernel};
use super::module::ModuleId;
use super::node::{Kind, Node};
use crate::backend::{LONGEST_BATCH, Work};
use crate::error::Result;

/// Fewer operations than this are cheaper without a graph.
const SHORTEST: usize = 4;
const MOST_CHAINS: usize = 128;
/// Full batches follow each other with no wait between, so they take turns on several graphs.
const COPIES_OF_LONGEST: usize = 8;
/// A graph is built for a shape that has come before, among this many that had none.
const SHAPES_REMEMBERED: usize = 32;
/// Building costs many times more than submitting plainly. So it is paid for with credit, of which
/// this many operations earn one node's worth. That bounds the loss on shapes that never recur.
const OPERATIONS_PER_NODE: usize = 16;
const MOST_CREDIT: usize = OPERATIONS_PER_NODE * LONGEST_BATCH * COPIES_OF_LONGEST;

/// Counts the allocations and modules that a platform has given back. A node must not be compared
/// with, or patched from, memory that has gone since. It is held shared while a chain is patched.
#[derive(Default)]
pub struct Releases(RwLock<u64>);

impl Releases {
    /// Comes before the release. A chain that is being launched meanwhile is not used again.
    pub fn count_one(&self) {
        *self.0.write() += 1;
    }
}

/// A context's graphs. Each goes when its stream does, or a module that it names.
#[derive(Default)]
pub struct Chains {
    shelf: Mutex<Shelf>,
    broken: AtomicBool,
}

#[derive(Default)]
struct Shelf {
    /// The least recently launched first.
    chains: VecDeque<Chain>,
    missed: VecDeque<Key>,
    spent: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Key {
    stream: usize,
    len: usize,
    /// A hash of the nodes' kinds.
    shape: u64,
}

struct Chain {
    context: Arc<Context>,
    key: Key,
    graph: Raw<CUgraph>,
    exec: Option<Raw<CUgraphExec>>,
    nodes: Vec<Node>,
    /// The modules that it was built with. Its nodes know those of the last patch.
    modules: Vec<ModuleId>,
    /// The platform's count of releases when it was built, if it names memory.
    releases: Option<u64>,
}

enum Choice {
    Reuse(Chain),
    Build,
    Neither,
}

/// Launches the start of `batch` as a graph, and says how much that was. The caller has entered
/// the context.
pub fn launch_chain(
    context: &Arc<Context>,
    stream: &Raw<CUstream>,
    pointers: &mut ArgumentPointers,
    batch: &[Work<'_>],
) -> Option<usize> {
    let chains = &context.chains;
    let suitable = suitable_prefix(context, batch);
    if suitable < SHORTEST || chains.broken.load(Relaxed) {
        return None;
    }
    let releases = context.device.platform.releases.0.read();
    // A length that does not recur may still start with a power of two that does.
    let mut lengths = [suitable, 1 << suitable.ilog2()].into_iter();
    let (key, choice) = lengths.find_map(|len| {
        let key = Key::new(context, stream, &batch[..len]);
        let choice = chains.shelf.lock().choose(key, *releases, len == suitable);
        match choice {
            Choice::Neither if !len.is_power_of_two() => None,
            choice => Some((key, choice)),
        }
    })?;
    let batch = &batch[..key.len];
    let chain = match choice {
        Choice::Neither => return None,
        Choice::Build => Chain::build(context, key, *releases, pointers, batch),
        Choice::Reuse(mut chain) => {
            // The driver may refuse new memory for a node, and then only this graph is of no use.
            let patched = chain.patch(pointers, batch);
            patched.inspect_err(|cause| log::debug!("{cause}")).ok()?;
            Ok(chain)
        }
    };
    // The launch blocks while the stream is full, and no release may have to wait for that.
    let seen = *releases;
    drop(releases);
    let launched = chain.and_then(|chain| {
        // SAFETY: both are live and belong to the current context.
        unsafe { call!(context.driver, cuGraphLaunch(chain.exec(), stream.0)) }?;
        let releases = context.device.platform.releases.0.read();
        if *releases == seen {
            chains.shelf.lock().chains.push_back(chain);
        }
        Ok(key.len)
    });
    let give_up = |cause: &_| {
        let ordinal = context.device.ordinal;
        log::info!("CUDA device {ordinal} no longer batches launches: {cause}");
        chains.broken.store(true, Relaxed);
    };
    launched.inspect_err(give_up).ok()
}

/// How much of a batch to submit plainly when its start has gone in no graph.
pub fn plain_prefix(context: &Context, batch: &[Work<'_>]) -> usize {
    let suitable = suitable_prefix(context, batch);
    1 << suitable.max(1).ilog2()
}

/// How much of the start of `batch` could go in a graph.
fn suitable_prefix(context: &Context, batch: &[Work<'_>]) -> usize {
    let kinds = batch.iter().map_while(|work| Kind::of(work, context));
    kinds.count()
}

impl Key {
    fn new(context: &Context, stream: &Raw<CUstream>, batch: &[Work<'_>]) -> Self {
        let mut hasher = FxHasher::default();
        (batch.iter()).for_each(|work| Kind::of(work, context).hash(&mut hasher));
        Self {
            stream: stream.0.addr(),
            len: batch.len(),
            shape: hasher.finish(),
        }
    }
}

impl Chains {
    /// Destroys the graphs that name a module whose release has been counted.
    pub fn forget_module(&self, module: ModuleId) {
        self.shelf.lock().chains.retain(|chain| {
            let patched = chain.nodes.iter().filter_map(Node::module);
            !chain
                .modules
                .iter()
                .copied()
                .chain(patched)
                .any(|it| it == module)
        });
    }

    pub fn forget_stream(&self, stream: &Raw<CUstream>) {
        let is_others = |chain: &Chain| chain.key.stream != stream.0.addr();
        self.shelf.lock().chains.retain(is_others);
    }
}

impl Shelf {
    /// `earns` is false where the same operations have been counted already.
    fn choose(&mut self, key: Key, releases: u64, earns: bool) -> Choice {
        self.spent = self.spent.saturating_sub(if earns { key.len } else { 0 });
        (self.chains).retain(|it| it.key != key || it.releases.is_none_or(|then| then == releases));
        let copies = self.chains.iter().filter(|chain| chain.key == key).count();
        let wanted = match key.len {
            LONGEST_BATCH => COPIES_OF_LONGEST,
            _ => 1,
        };
        let spent = self.spent + OPERATIONS_PER_NODE * key.len;
        if copies < wanted && spent <= MOST_CREDIT && (copies > 0 || self.missed.contains(&key)) {
            self.spent = spent;
            self.chains
                .drain(..(self.chains.len() + 1).saturating_sub(MOST_CHAINS));
            return Choice::Build;
        }
        let oldest = self.chains.iter().position(|chain| chain.key == key);
        if let Some(chain) = oldest.and_then(|at| self.chains.remove(at)) {
            return Choice::Reuse(chain);
        }
        self.missed.truncate(SHAPES_REMEMBERED - 1);
        self.missed.push_front(key);
        Choice::Neither
    }
}

impl Chain {
    fn build(
        context: &Arc<Context>,
        key: Key,
        releases: u64,
        pointers: &mut ArgumentPointers,
        batch: &[Work<'_>],
    ) -> Result<Self> {
        let (driver, mut graph) = (context.driver, ptr::null_mut());
        // SAFETY: the pointer leads to a local.
        unsafe { call!(driver, cuGraphCreate(&mut graph, 0))? };
        let modules = Vec::from_iter(batch.iter().filter_map(|work| match work {
            Work::Launch(launch) => Some(Kernel::of(launch).module),
            _ => None,
        }));
        let mut chain = Self {
            context: context.clone(),
            key,
            graph: Raw(graph),
            exec: None,
            nodes: Vec::new(),
            releases: (modules.len() < batch.len()).then_some(releases),
            modules,
        };
        for work in batch {
            let node = Node::add(context, &chain.graph, chain.nodes.last(), pointers, work)?;
            chain.nodes.push(node);
        }
        let mut exec = ptr::null_mut();
        // SAFETY: the context is current, the graph is ours, and the pointer leads to a local.
        unsafe { call!(driver, cuGraphInstantiateWithFlags(&mut exec, graph, 0))? };
        chain.exec = Some(Raw(exec));
        Ok(chain)
    }

    fn exec(&self) -> CUgraphExec {
        let exec = self.exec.as_ref();
        exec.expect("only a chain that failed to build has none").0
    }

    fn patch(&mut self, pointers: &mut ArgumentPointers, batch: &[Work<'_>]) -> Result<()> {
        let exec = Raw(self.exec());
        let mut nodes = self.nodes.iter_mut().zip(batch);
        nodes.try_for_each(|(node, work)| node.patch(&self.context, &exec, pointers, work))
    }
}

impl Drop for Chain {
    fn drop(&mut self) {
        // SAFETY: both are ours. The driver lets a launch in flight finish.
        self.context.release(|driver| unsafe {
            let exec = self.exec.as_ref();
            let destroyed = exec.map_or(Ok(()), |exec| call!(driver, cuGraphExecDestroy(exec.0)));
            call!(driver, cuGraphDestroy(self.graph.0)).and(destroyed)
        });
    }
}

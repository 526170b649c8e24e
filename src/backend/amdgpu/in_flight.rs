//! The barrier packets and copies that GPUs have not finished.
//!
//! The list keeps their signals from being reused early. It also shows which of them can never
//! finish, which nothing else reports: they wait for a failed copy, or for a GPU that is lost.
//! Such operations stay listed for ever, since a GPU may still be reading their signals.

use std::sync::Once;
use std::time::{Duration, Instant};

use hsa_sys::hsa_signal_t;
use parking_lot::Mutex;
use smallvec::SmallVec;

use super::agent::Agent;
use super::mark::Mark;
use super::packet::MAX_DEPENDENCIES;
use super::platform::Platform;
use super::route::Engine;
use crate::extent::Extent;

/// The most often that waits search the list.
const SEARCH_INTERVAL: Duration = Duration::from_millis(20);
/// How long a copy is held up by another before that is logged.
const HOLDUP_WARNING: Duration = Duration::from_secs(5);

static LIST: Mutex<List> = Mutex::new(List {
    operations: Vec::new(),
    next_sweep: 0,
    last_search: None,
    holdup: None,
});

struct List {
    operations: Vec<Operation>,
    /// The length at which finished operations are next removed.
    next_sweep: usize,
    last_search: Option<Instant>,
    /// The signal of a copy that was held up at the last search, and when it was first seen so.
    holdup: Option<(hsa_signal_t, Instant)>,
}

pub struct Operation {
    /// The GPU of the stream that submitted it.
    pub owner: &'static Agent,
    /// `None` for a barrier packet.
    pub copy: Option<Transfer>,
    pub after: SmallVec<[Mark; MAX_DEPENDENCIES]>,
    pub done: Mark,
}

pub struct Transfer {
    pub sides: [Extent; 2],
    pub engine: Engine,
}

impl Operation {
    fn can_start(&self) -> bool {
        self.after.iter().all(Mark::is_reached)
    }
}

impl List {
    /// A copy that could start, but whose engine waits for an earlier one's dependencies.
    fn held_up_copy(&self) -> Option<&Operation> {
        let mut waiting = SmallVec::<[Engine; 4]>::new();
        self.operations.iter().find(|op| {
            let Some(Transfer { engine, .. }) = op.copy else {
                return false;
            };
            if waiting.contains(&engine) {
                return op.can_start() && op.done.is_pending();
            }
            waiting.extend((!op.can_start()).then_some(engine));
            false
        })
    }

    fn warn_of_holdup(&mut self) {
        static WARNING: Once = Once::new();
        let Some(copy) = self.held_up_copy() else {
            self.holdup = None;
            return;
        };
        let (gpu, signal) = (copy.owner, copy.done.signal().handle());
        let known = self.holdup.filter(|(known, _)| *known == signal);
        let (_, since) = *self
            .holdup
            .insert(known.unwrap_or((signal, Instant::now())));
        if since.elapsed() >= HOLDUP_WARNING {
            WARNING.call_once(|| {
                log::warn!(
                    "a copy on {gpu} has waited {HOLDUP_WARNING:?} for its copy engine, which an \
                     earlier copy holds until a kernel ends. If that kernel waits for this copy, \
                     they are deadlocked: queue the earlier copy only after this one"
                );
            });
        }
    }

    fn sweep(&mut self) {
        self.operations.retain(|op| !op.done.is_reached());
        // Doubling keeps the cost per operation constant, however many are unfinished.
        self.next_sweep = 2 * self.operations.len() + 8;
    }
}

pub fn add(operation: Operation) {
    let mut list = LIST.lock();
    if list.operations.len() >= list.next_sweep {
        list.sweep();
    }
    list.operations.push(operation);
}

pub fn sweep() {
    LIST.lock().sweep();
}

/// Declares lost each GPU that is stuck behind a failure. Cheap enough for a spin loop.
pub fn find_stalls() {
    let Some(mut list) = LIST.try_lock() else {
        return;
    };
    let is_recent = |search: Instant| search.elapsed() < SEARCH_INTERVAL;
    if list.operations.is_empty() || list.last_search.is_some_and(is_recent) {
        return;
    }
    list.last_search = Some(Instant::now());
    for op in &list.operations {
        let mut marks = op.after.iter().chain([&op.done]);
        if let Err(cause) = marks.try_for_each(Mark::check_reachable) {
            op.owner.lose(cause);
        }
    }
    list.warn_of_holdup();
}

/// Whether a copy of one of this GPU's streams is under way.
pub fn is_copying(owner: &Agent) -> bool {
    LIST.lock().operations.iter().any(|op| {
        op.copy.is_some() && op.owner.index == owner.index && op.can_start() && op.done.is_pending()
    })
}

/// Whether a lost GPU has left a copy pending with a side that `matches`. The runtime still holds
/// that copy, so its memory must never be released.
pub fn is_stranded(matches: impl Fn(Extent) -> bool) -> bool {
    let is_lost = |gpu: &Agent| gpu.check_alive().is_err();
    let strands = |op: &Operation| {
        is_lost(op.owner)
            && op.done.is_pending()
            && (op.copy.iter()).flat_map(|it| it.sides).any(&matches)
    };
    Platform::get().gpus.iter().any(is_lost) && LIST.lock().operations.iter().any(strands)
}

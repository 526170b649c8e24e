//! What a queue can be asked to do.

use std::sync::Arc;

use crate::backend::owned::{Buffer, Command};
use crate::error::Result;
use crate::profiler::{Transfer, Work};
use crate::runtime::timeline::Point;
use crate::runtime::tracker::{Position, Usage};

pub enum Op {
    /// Work for the stream. A launch's arguments travel beside it.
    Device(Command, Option<RpcLaunch>),
    /// A wait for work that no device has yet, or that another vendor's has.
    Follow(Point),
    Host(HostStep),
}

impl From<Command> for Op {
    fn from(command: Command) -> Self {
        Self::Device(command, None)
    }
}

/// The launch of a kernel that may call the host.
#[derive(Clone)]
pub struct RpcLaunch {
    pub image: Arc<Usage>,
    pub submitted_at: Position,
}

/// Work for a thread of ours, once all earlier work is done.
pub struct HostStep {
    pub run: Box<dyn FnOnce() -> Result<()> + Send>,
    pub kind: HostWork,
}

#[derive(Clone, Copy)]
pub enum HostWork {
    /// One of the application's. It may write pageable memory, and block for as long as it likes.
    Function,
    Transfer(Transfer),
    /// A wait for other queues' work. It has no slice in the profiler's record.
    Wait,
}

impl HostWork {
    pub fn described(self) -> Option<Work> {
        match self {
            Self::Function => Some(Work::HostFunction),
            Self::Transfer(transfer) => Some(Work::Transfer(transfer)),
            Self::Wait => None,
        }
    }
}

/// For the profiler.
pub fn describe(command: &Command) -> Option<Work> {
    let transfer = |to: &Buffer, from: Option<&Buffer>, bytes| {
        Some(Work::Transfer(Transfer {
            to: to.home().kind(),
            from: from.map(|from| from.home().kind()),
            bytes,
        }))
    };
    match command {
        Command::Launch(kernel, grid) => Some(Work::Kernel {
            name: kernel.name.clone(),
            groups: grid.groups,
            group_size: grid.group_size,
        }),
        Command::Copy { to, from } => transfer(to, Some(from), to.extent().len()),
        Command::CopyStrided(copy) => transfer(&copy.0, Some(&copy.1), copy.2.bytes()),
        Command::Fill(to, _) => transfer(to, None, to.extent().len()),
        Command::Prefetch { .. } | Command::Stamp(_) | Command::WaitFor(_) => None,
    }
}

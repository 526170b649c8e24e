//! Operations that wait in software. In a steady state no buffer here grows.

use std::collections::VecDeque;
use std::sync::Arc;

use super::op::{Op, RpcLaunch};
use crate::backend::LONGEST_BATCH;
use crate::backend::owned::Command;

/// With this much in the backlog, a caller waits for half of it to go.
pub const BACKLOG_BYTES: usize = 1 << 20;

pub struct Entry {
    pub op: Op,
    /// Someone may wait for exactly the work before this.
    pub after_fence: bool,
}

#[derive(Default)]
pub struct Backlog {
    /// Taken from the front of `entries`, and not issued yet.
    run: Run,
    entries: VecDeque<Entry>,
    /// The arguments of the launches in `entries`, end to end.
    arguments: VecDeque<u8>,
    /// The entries that are not for the stream, the one that is being worked on included.
    pub host_entries: usize,
    /// A thread is working on the front, and has the sole right to.
    pub is_being_issued: bool,
    /// A worker will come, now or when what the front waits for has happened.
    pub is_scheduled: bool,
    /// It began in order to batch, and so the worker lets operations gather.
    pub is_gathering: bool,
    pub longest_run: usize,
}

/// Commands that go to the stream together, with no fence between them.
#[derive(Default)]
pub struct Run {
    pub commands: Vec<Command>,
    pub arguments: Vec<u8>,
    pub after_fence: bool,
    /// Its first launch that may call the host, and the place of the last. All are of one image.
    pub rpc: Option<(RpcLaunch, usize)>,
}

impl Backlog {
    pub fn is_empty(&self) -> bool {
        self.run.commands.is_empty() && self.entries.is_empty()
    }

    /// Roughly the memory in use.
    pub fn bytes(&self) -> usize {
        self.entries.len() * size_of::<Entry>() + self.arguments.len()
    }

    pub fn push(&mut self, entry: Entry, arguments: &[u8]) {
        self.host_entries += usize::from(!matches!(entry.op, Op::Device(..)));
        self.entries.push_back(entry);
        self.arguments.extend(arguments);
    }

    pub fn starts_on_device(&self) -> bool {
        let is_for_device = |entry: &Entry| matches!(entry.op, Op::Device(..));
        !self.run.commands.is_empty() || self.entries.front().is_some_and(is_for_device)
    }

    /// It does not start on the device.
    pub fn pop(&mut self) -> Option<Entry> {
        self.entries.pop_front()
    }

    pub fn put_back(&mut self, entry: Entry) {
        self.entries.push_front(entry);
    }

    /// Takes the first command, and unless that is to go `alone`, those that can go with it. It
    /// never waits for more.
    pub fn take_run(&mut self, alone: bool) -> Run {
        let mut run = std::mem::take(&mut self.run);
        if !run.commands.is_empty() {
            return run;
        }
        let (most, mut bytes) = (if alone { 1 } else { LONGEST_BATCH }, 0);
        (run.after_fence, run.rpc) = (self.entries[0].after_fence, None);
        while run.commands.len() < most
            && let Some(entry) = self.entries.pop_front_if(|entry| run.admits(entry))
            && let Op::Device(command, rpc) = entry.op
        {
            if let Some(rpc) = rpc {
                run.rpc.get_or_insert((rpc, 0)).1 = run.commands.len();
            }
            bytes += command.argument_size();
            run.commands.push(command);
        }
        let (front, back) = self.arguments.as_slices();
        let in_front = bytes.min(front.len());
        run.arguments.clear();
        run.arguments.extend_from_slice(&front[..in_front]);
        run.arguments.extend_from_slice(&back[..bytes - in_front]);
        self.arguments.drain(..bytes);
        run
    }

    /// Takes a run back: for its buffers if it is empty, and otherwise to be issued later.
    pub fn return_run(&mut self, run: Run) {
        self.run = run;
    }

    /// Gives up what a burst has left behind.
    pub fn shrink(&mut self, bytes: usize) {
        self.entries.shrink_to(bytes / size_of::<Entry>());
        self.arguments.shrink_to(bytes);
    }
}

impl Run {
    fn admits(&self, entry: &Entry) -> bool {
        let Op::Device(command, rpc) = &entry.op else {
            return false;
        };
        let images = self.rpc.as_ref().zip(rpc.as_ref());
        self.commands.first().is_none_or(|first| {
            first.suits_batch()
                && command.suits_batch()
                && !entry.after_fence
                && images.is_none_or(|((own, _), new)| Arc::ptr_eq(&own.image, &new.image))
        })
    }
}

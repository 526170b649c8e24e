//! Copies. They belong to no queue, and only their signals order them.

use stand_in_common::memory::as_device;
use stand_in_common::stop;

use crate::links::Links;
use crate::memory::{Memory, Span};
use crate::runtime::Runtime;
use crate::signal::Signal;
use crate::topology::Agent;

pub struct Route {
    pub to: Span,
    pub from: Span,
    rows: Rows,
}

#[derive(Clone, Copy)]
pub struct Rows {
    pub width: usize,
    pub count: usize,
    pub to_pitch: usize,
    pub from_pitch: usize,
}

impl Route {
    pub fn new(memory: &Memory, to: usize, from: usize, size: usize) -> Self {
        let row = Rows {
            width: size,
            count: 1,
            to_pitch: size,
            from_pitch: size,
        };
        Self::of_rows(memory, to, from, row)
    }

    pub fn of_rows(memory: &Memory, to: usize, from: usize, rows: Rows) -> Self {
        let span = |start, pitch| memory.span(start, (rows.count - 1) * pitch + rows.width);
        let (to, from) = (span(to, rows.to_pitch), span(from, rows.from_pitch));
        let (written, read) = (to.on_host(), from.on_host());
        let is_read = |first: usize| {
            // The last row that is read, of those that start before this one ends.
            let room = (first + rows.width - 1).checked_sub(read.start);
            let row = room.map(|room| (room / rows.from_pitch).min(rows.count - 1));
            row.is_some_and(|row| first < read.start + row * rows.from_pitch + rows.width)
        };
        if rows.width > 0 && written.clone().step_by(rows.to_pitch).any(is_read) {
            stop!("a copy's ranges overlap: {written:#x?} and {read:#x?}");
        }
        Self { to, from, rows }
    }

    /// Each GPU that the call names must reach both ends. With none, the host copies.
    pub fn check_reach(&self, agents: [Agent; 2]) {
        let any_gpu = agents.iter().any(|agent| agent.is_gpu());
        for agent in agents.into_iter().filter(|agent| agent.is_gpu() == any_gpu) {
            self.to.check_reach(agent, "a copy's destination");
            self.from.check_reach(agent, "a copy's source");
        }
    }

    fn check_not_released(&self) {
        self.to.check_not_released();
        self.from.check_not_released();
    }

    pub fn run(&self) {
        self.check_not_released();
        let (to, from) = (self.to.on_host(), self.from.on_host());
        let (rows, to, from) = (self.rows, to.start as *mut u8, from.start as *const u8);
        // SAFETY: the spans keep their regions mapped, and the client vouches for pageable memory.
        as_device(|| unsafe {
            for row in 0..rows.count {
                let from = from.add(row * rows.from_pitch);
                (to.add(row * rows.to_pitch)).copy_from_nonoverlapping(from, rows.width);
            }
        });
        self.check_not_released();
    }
}

/// What performs a copy on a GPU.
#[derive(Clone, Copy, PartialEq)]
pub enum CopyEngine {
    Upload(Agent),
    Download(Agent),
    BlitKernel(Agent),
}

impl CopyEngine {
    pub fn between(to: Agent, from: Agent, size: usize) -> Self {
        match from.is_gpu() {
            false => Self::Upload(to),
            true if to == from && size >= 1 << 20 => Self::BlitKernel(from),
            true => Self::Download(from),
        }
    }
}

pub struct Transfer {
    pub engine: CopyEngine,
    pub route: Route,
    pub links: Links,
    /// A test has asked that it fail.
    pub fails: bool,
}

impl Runtime {
    pub fn submit_copy(
        &mut self,
        engine: CopyEngine,
        route: Route,
        waits: Vec<Signal>,
        completion: Signal,
    ) {
        let links = Links::new(&mut self.signals, waits, Some(completion));
        // A real copy engine takes its work in order.
        if self.signals.has_consumers(completion)
            && (self.copies.iter()).any(|copy| copy.links.waits.contains(&completion))
        {
            stop!("deadlock: a copy depends on {completion} of a copy submitted later");
        }
        let fails = std::mem::take(&mut self.engine.fail_next_copy);
        self.copies.push_back(Transfer {
            engine,
            route,
            links,
            fails,
        });
        self.wake_engine();
    }

    pub fn note_written(&mut self, span: &Span) {
        if let Some(gpu) = span.gpu() {
            self.caches.copied_to(gpu, span.range.clone());
        }
    }
}

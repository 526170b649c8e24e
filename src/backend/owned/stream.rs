//! Streams that keep what their work uses, and fences that take it over.

use std::mem;
use std::sync::Arc;

use arrayvec::ArrayVec;
use rustc_hash::FxHashMap;

use super::{Arguments, Buffer, Context, Kernel, Owner, Timestamp};
use crate::backend::{self, Expect, Grid, KernelInfo, LONGEST_BATCH, Launch, Word, Work};
use crate::error::Result;
use crate::profiler::Stamp;
use crate::shape::Shape;

/// Work for a device.
pub enum Command {
    /// Its arguments travel beside it. The application has vouched for them and for the kernel.
    Launch(Arc<Kernel>, Grid),
    Copy {
        to: Buffer,
        from: Buffer,
    },
    /// To, from, and a shape of several rows. It is boxed to keep the other commands small.
    CopyStrided(Box<(Buffer, Buffer, Shape)>),
    Fill(Buffer, Word),
    Prefetch {
        range: Buffer,
        to_host: bool,
    },
    Stamp(Timestamp),
    WaitFor(FenceRef),
}

impl Command {
    pub fn copy(to: Buffer, from: Buffer, shape: &Shape) -> Self {
        match shape.is_linear() {
            true => Self::Copy { to, from },
            false => Self::CopyStrided(Box::new((to, from, *shape))),
        }
    }

    /// Whether it can be part of [`Stream::submit_batch`]. A backend may remember a batch's memory
    /// until that is freed, which it would not hear of for the application's own.
    pub fn suits_batch(&self) -> bool {
        match self {
            Self::Launch(..) => true,
            Self::Copy { to, from } => to.owner.is_some() && from.owner.is_some(),
            Self::Fill(to, _) => to.owner.is_some(),
            _ => false,
        }
    }

    pub fn argument_size(&self) -> usize {
        match self {
            Self::Launch(kernel, _) => kernel.info.argument_size,
            _ => 0,
        }
    }

    /// Takes its arguments off the front of `arguments`.
    fn work<'a, 'b: 'a>(&'a self, arguments: &mut &'b [u8]) -> Work<'a> {
        match self {
            Self::Launch(kernel, grid) => Work::Launch(Launch {
                kernel: &*kernel.raw,
                grid: *grid,
                arguments: (arguments.split_off(..kernel.info.argument_size))
                    .expect("a launch comes with its arguments"),
            }),
            Self::Copy { to, from } => {
                assert_eq!(to.extent().len(), from.extent().len());
                let (to, from) = (to.place, from.place);
                Work::Copy { to, from }
            }
            Self::Fill(to, word) => Work::Fill(to.place, *word),
            _ => unreachable!("it suits no batch"),
        }
    }
}

/// What some work uses. If it is dropped while that work may still run, it is leaked.
#[derive(Default)]
struct InUse(Vec<Owner>);

impl InUse {
    fn keep(&mut self, owner: Option<Owner>) {
        // Work tends to use the same few things again and again.
        const LOOK_BACK: usize = 8;
        let is_new = |owner: &Owner| {
            let mut recent = self.0.iter().rev().take(LOOK_BACK);
            !recent.any(|kept| Arc::ptr_eq(kept, owner))
        };
        if let Some(owner) = owner.filter(is_new) {
            self.0.push(owner);
        }
    }

    /// Takes the device's answer to the question whether the work is done. After an error none of
    /// it runs any more.
    #[inline]
    fn release_if(&mut self, answer: Result<bool>) -> Result<bool> {
        if !matches!(answer, Ok(false)) {
            self.0.clear();
        }
        answer
    }
}

impl Drop for InUse {
    fn drop(&mut self) {
        self.0.drain(..).for_each(mem::forget);
    }
}

pub struct Stream {
    raw: Box<dyn backend::Stream>,
    /// What the work since the last fence uses, apart from `bound`.
    in_use: InUse,
    /// Kernels that can be launched by a key, with no reference counting.
    bound: FxHashMap<usize, Arc<Kernel>>,
    context: Context,
}

impl Stream {
    pub fn new(context: Context) -> Result<Self> {
        Ok(Self {
            raw: context.raw.clone().create_stream()?,
            in_use: InUse::default(),
            bound: FxHashMap::default(),
            context,
        })
    }

    #[inline]
    pub fn submit(&mut self, command: Command, mut arguments: &[u8]) -> Result<()> {
        let result = match &command {
            Command::WaitFor(fence) => self.raw.wait_for(&fence.0),
            Command::Stamp(time) => self.raw.stamp().map(|stamp| time.set(stamp)),
            // SAFETY: the buffer is kept below.
            Command::Prefetch { range, to_host } => unsafe {
                self.raw.prefetch(range.extent(), *to_host)
            },
            Command::CopyStrided(copy) => {
                let (to, from, shape) = &**copy;
                assert!(shape.span(shape.to) <= to.extent().len());
                assert!(shape.span(shape.from) <= from.extent().len());
                // SAFETY: the rows lie inside the buffers, which are kept below.
                unsafe { self.raw.copy_strided(to.place, from.place, shape) }
            }
            // SAFETY: what the command names is kept below.
            _ => unsafe { self.raw.submit(command.work(&mut arguments)) },
        };
        self.keep(command);
        result
    }

    /// Empties `commands`. `arguments` holds those of its launches, end to end.
    pub fn submit_batch(
        &mut self,
        commands: &mut Vec<Command>,
        mut arguments: &[u8],
    ) -> Result<()> {
        let works = commands.iter().map(|command| command.work(&mut arguments));
        let works = ArrayVec::<_, LONGEST_BATCH>::from_iter(works);
        // SAFETY: what the commands name is kept below.
        let result = unsafe { self.raw.submit_batch(&works) };
        drop(works);
        commands.drain(..).for_each(|command| self.keep(command));
        result
    }

    #[inline]
    pub fn wait_for(&mut self, fence: &Fence) -> Result<()> {
        self.raw.wait_for(&fence.0.raw)
    }

    /// How many things the next fence would take over.
    pub fn unfenced(&self) -> usize {
        self.in_use.0.len()
    }

    pub fn has_bound_kernels(&self) -> bool {
        !self.bound.is_empty()
    }

    pub fn is_bound(&self, key: usize) -> bool {
        self.bound.contains_key(&key)
    }

    pub fn bind(&mut self, key: usize, kernel: &Arc<Kernel>) {
        self.bound.entry(key).or_insert_with(|| kernel.clone());
    }

    pub fn unbind_all(&mut self) {
        let kernels = self.bound.drain().map(|(_, kernel)| kernel as Owner);
        self.in_use.0.extend(kernels);
    }

    /// Does nothing, and gives `None`, unless a kernel has this key, `arguments` suit it and are few,
    /// and `fit` gives its grid.
    #[inline(always)]
    pub fn launch_bound(
        &mut self,
        key: usize,
        arguments: impl Arguments,
        fit: impl FnOnce(&KernelInfo) -> Option<Grid>,
    ) -> Option<Result<()>> {
        let (kernel, mut room) = (self.bound.get(&key)?, [0; 128]);
        let block = arguments.block(&kernel.info, |size| room.get_mut(..size));
        let launch = Launch {
            arguments: block.ok()?,
            grid: fit(&kernel.info)?,
            kernel: &*kernel.raw,
        };
        // SAFETY: a bound kernel is kept, and stays so after it is unbound.
        Some(unsafe { self.raw.launch(launch) })
    }

    /// Records a fence behind all work so far. `spare` is one of this stream's, to be used again.
    #[inline(always)]
    pub fn signal(&mut self, spare: Option<Fence>, expect: Expect) -> Result<Fence> {
        let mut fence = match spare.filter(Fence::is_reusable) {
            Some(spare) => spare,
            None => Fence(Box::new(Signal {
                raw: self.context.raw.clone().create_fence()?,
                in_use: InUse::default(),
                expect,
            })),
        };
        fence.0.expect = expect;
        self.raw.signal(&fence.0.raw, expect)?;
        if self.unfenced() > 0 {
            mem::swap(&mut fence.0.in_use, &mut self.in_use);
        }
        Ok(fence)
    }

    pub fn stamp(&mut self) -> Result<Box<dyn Stamp>> {
        self.raw.stamp()
    }

    #[inline]
    pub fn is_idle(&mut self) -> Result<bool> {
        self.in_use.release_if(self.raw.is_idle())
    }

    pub fn native(&self) -> Result<usize> {
        self.raw.native()
    }

    #[inline]
    fn keep(&mut self, command: Command) {
        let [first, second] = match command {
            Command::Launch(kernel, _) => [Some(kernel as Owner), None],
            Command::Copy { to, from } => [to.owner, from.owner],
            Command::CopyStrided(copy) => [copy.0.owner, copy.1.owner],
            Command::Fill(range, _) | Command::Prefetch { range, .. } => [range.owner, None],
            Command::Stamp(_) | Command::WaitFor(_) => return,
        };
        self.in_use.keep(first);
        self.in_use.keep(second);
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.unbind_all();
        if self.unfenced() > 0 {
            _ = self.is_idle();
        }
    }
}

/// A point in a stream. It keeps what the work since the fence before it uses.
pub struct Fence(Box<Signal>);

struct Signal {
    raw: Arc<dyn backend::Fence>,
    in_use: InUse,
    expect: Expect,
}

/// A fence that a thread or another stream waits for.
#[derive(Clone)]
pub struct FenceRef(Arc<dyn backend::Fence>);

impl Fence {
    pub fn is_reached(&mut self) -> Result<bool> {
        self.0.in_use.release_if(self.0.raw.is_reached())
    }

    /// Whether it keeps nothing and nobody waits for it.
    #[inline]
    pub fn is_reusable(&self) -> bool {
        self.0.in_use.0.is_empty() && Arc::strong_count(&self.0.raw) == 1
    }

    pub fn is_clean(&self) -> bool {
        self.0.raw.is_clean()
    }

    pub fn expect(&self) -> Expect {
        self.0.expect
    }

    pub fn share(&self) -> FenceRef {
        FenceRef(self.0.raw.clone())
    }
}

impl FenceRef {
    pub fn sleep(&self) -> Result<()> {
        self.0.sleep()
    }
}

//! The steps of a random program. Each makes its calls, and changes the model to match.

use std::ops::Range;
use std::sync::Arc;

use unittests::prelude::*;

use super::actor::{Actor, Kernels, Lane, LastUse};
use super::buffer::Buffer;
use crate::support::*;
use crate::trust::try_copy_rows;

const BUFFERS: Range<usize> = 12..32;
const MOST_ITEMS: usize = 64;

/// With how often each is taken. One that finds no suitable buffer gives `None`.
type Step = fn(&mut Actor) -> Option<()>;
const STEPS: [(usize, Step); 12] = [
    (24, Actor::launch),
    (2, Actor::launch_many),
    (24, Actor::copy),
    (8, Actor::fill),
    (8, Actor::host_function),
    (4, Actor::block_a_queue),
    (2, Actor::unblock_a_queue),
    (8, Actor::allocate),
    (8, Actor::free),
    (4, Actor::check),
    (2, Actor::replace_a_queue),
    (1, Actor::replace_a_program),
];

impl Actor {
    pub fn step(&mut self) {
        while self.buffers.len() < BUFFERS.start {
            self.allocate();
        }
        let mut steps = STEPS.iter().flat_map(|(weight, step)| vec![step; *weight]);
        let drawn = self.rng.usize(..steps.clone().count());
        steps.nth(drawn).unwrap()(self);
    }

    fn kernels(&self, device: Device) -> &Kernels {
        self.kernels.iter().find(|it| it.device == device).unwrap()
    }

    /// A range of this length, somewhere below `size`.
    fn somewhere(&mut self, length: usize, size: usize) -> Range<usize> {
        let start = self.rng.usize(..=size - length);
        start..start + length
    }

    /// From 1 to `most`, and often all of it.
    fn length(&mut self, most: usize) -> usize {
        let least = if self.rng.bool() { most } else { 1 };
        self.rng.usize(least..=most)
    }

    fn launch(&mut self) -> Option<()> {
        let lane = self.any_lane();
        let device = lane.device;
        let out = self.any_buffer(|_, it| it.suits_kernels_of(device))?;
        let input = self.any_buffer(|index, it| index != out && it.suits_kernels_of(device))?;
        let lane = (!self.one_in(12)).then_some(&lane);
        self.using(lane, &[out, input], |actor, queue| {
            let pauses = actor.rng.choice([0, 0, 0, 20]).unwrap();
            actor.blend(device, queue, out, input, pauses);
        });
        Some(())
    }

    /// Long enough to be batched, with a change of kernel here and there.
    fn launch_many(&mut self) -> Option<()> {
        let lane = self.any_lane();
        let device = lane.device;
        let out = self.any_buffer(|_, it| it.suits_kernels_of(device))?;
        let input = self.any_buffer(|index, it| index != out && it.suits_kernels_of(device))?;
        self.using(Some(&lane), &[out, input], |actor, queue| {
            for _ in 0..actor.rng.usize(30..200) {
                if actor.one_in(4) {
                    actor.blend(device, queue, out, input, 0);
                } else {
                    actor.stir(device, queue, out);
                }
                actor.operations += 1;
            }
        });
        Some(())
    }

    fn blend(&mut self, d: Device, queue: Option<&Queue>, out: usize, input: usize, pauses: u32) {
        let [out_words, in_words] = [out, input].map(|it| self.buffers[it].size() / 8);
        let items = self.length(MOST_ITEMS.min(out_words).min(in_words));
        let (to, from) = (
            self.somewhere(items, out_words),
            self.somewhere(items, in_words),
        );
        let groups = if items.is_multiple_of(4) { 4 } else { 1 };
        let grid = Grid::new(groups, items as u32 / groups);
        let (salt, blend) = (self.rng.u64(..), self.kernels(d).blend);
        let [out, input] = self.buffers.get_disjoint_mut([out, input]).unwrap();
        let (target, source) = (
            out.on_device().at(to.start * 8),
            input.on_device().at(from.start * 8),
        );
        d.launch(
            queue,
            blend,
            grid,
            args![target.ptr(), source.ptr(), salt, pauses],
        );
        for (to, from) in to.zip(from) {
            out.set_word(to, mix(out.word(to), input.word(from) ^ salt));
        }
    }

    fn stir(&mut self, d: Device, queue: Option<&Queue>, out: usize) {
        let (salt, stir) = (self.rng.u16(..), self.kernels(d).stir);
        let out = &mut self.buffers[out];
        d.launch(queue, stir, Grid::ONE, args![salt, out.on_device().ptr()]);
        out.set_word(0, out.word(0).wrapping_mul(33).wrapping_add(salt.into()));
    }

    fn copy(&mut self) -> Option<()> {
        let target = self.any_buffer(|_, _| true)?;
        let source = self.any_buffer(|index, _| index != target)?;
        let [target_size, source_size] = [target, source].map(|it| self.buffers[it].size());
        let length = self.length(target_size.min(source_size));
        let (to, from) = (
            self.somewhere(length, target_size),
            self.somewhere(length, source_size),
        );
        // A copy of the program's own memory waits for the queue.
        if !(self.buffers[target].is_block() && self.buffers[source].is_block()) {
            self.gates.clear();
        }
        let (lane, shape) = (
            self.lane_or_none(),
            self.one_in(5).then(|| self.rows_within(length)),
        );
        self.using(lane.as_ref(), &[target, source], |actor, queue| {
            let [target, source] = actor.buffers.get_disjoint_mut([target, source]).unwrap();
            let places = (target.place().at(to.start), source.place().at(from.start));
            let (target, source) = (&mut target.expected[to], &source.expected[from]);
            let Some(shape) = shape else {
                copy(queue, places.0, places.1, length);
                return target.copy_from_slice(source);
            };
            try_copy_rows(queue, places.0, places.1, shape).expect("olxMemcpy2D");
            let rows = target
                .chunks_mut(shape.DstRowPitch)
                .zip(source.chunks(shape.SrcRowPitch));
            for (to, from) in rows.take(shape.Height) {
                to[..shape.Width].copy_from_slice(&from[..shape.Width]);
            }
        });
        Some(())
    }

    fn rows_within(&mut self, length: usize) -> olx_shape_2d_t {
        let height = self.rng.usize(1..=length.min(5));
        let width = self.rng.usize(1..=length / height);
        olx_shape_2d_t {
            Width: width,
            Height: height,
            DstRowPitch: self.rng.usize(width..=length / height),
            SrcRowPitch: self.rng.usize(width..=length / height),
        }
    }

    fn fill(&mut self) -> Option<()> {
        let buffer = self.any_buffer(|_, _| true)?;
        let size = self.buffers[buffer].size();
        let width = self.rng.choice([1, 2, 3, 4, 8, 24]).unwrap().min(size);
        let length = width * self.length(size / width);
        let range = self.somewhere(length, size);
        self.fill_range(buffer, range, width);
        Some(())
    }

    fn fill_range(&mut self, buffer: usize, range: Range<usize>, width: usize) {
        let (lane, pattern) = (self.lane_or_none(), noise(width, self.rng.usize(..)));
        if !self.buffers[buffer].is_block() {
            self.gates.clear();
        }
        self.using(lane.as_ref(), &[buffer], |actor, queue| {
            let (buffer, length) = (&mut actor.buffers[buffer], range.len());
            fill(queue, buffer.place().at(range.start), &pattern, length);
            buffer.expected[range].copy_from_slice(&pattern.repeat(length / width));
        });
    }

    /// It checks one word, and changes it.
    fn host_function(&mut self) -> Option<()> {
        let (lane, buffer) = (self.any_lane(), self.any_buffer(|_, it| it.suits_host())?);
        self.using(Some(&lane), &[buffer], |actor, _| {
            let is_slow = actor.one_in(16);
            let buffer = &mut actor.buffers[buffer];
            let (index, new) = (actor.rng.usize(..buffer.size() / 8), actor.rng.u64(..));
            let (place, old) = (buffer.place().at(index * 8), buffer.word(index));
            lane.queue.host_function(move || {
                is_slow.then(linger);
                assert_eq!(place.peek::<u64>(), old, "in a host function");
                place.poke(new);
            });
            buffer.set_word(index, new);
        });
        Some(())
    }

    fn block_a_queue(&mut self) -> Option<()> {
        let gate = self.any_lane().queue.gate();
        self.gates.push(gate);
        self.operations += 1;
        Some(())
    }

    fn unblock_a_queue(&mut self) -> Option<()> {
        let gate = self.rng.choice(0..self.gates.len())?;
        self.gates.swap_remove(gate).open();
        Some(())
    }

    fn allocate(&mut self) -> Option<()> {
        (self.buffers.len() < BUFFERS.end).then_some(())?;
        let owner = self.any_lane().device;
        // With little memory, an allocation waits for the work that keeps freed blocks.
        if std::env::var_os("STAND_IN_CUDA_MEMORY").is_some() {
            self.gates.clear();
        }
        let buffer = Buffer::new(&mut self.rng, owner);
        let size = buffer.size();
        self.buffers.push(buffer);
        self.operations += 1;
        self.fill_range(self.buffers.len() - 1, 0..size, 8);
        Some(())
    }

    /// A block goes with its work still in flight.
    fn free(&mut self) -> Option<()> {
        let buffer = self.any_buffer(|_, _| true)?;
        if !self.buffers[buffer].is_block() {
            self.order(None, &[buffer]);
        }
        self.buffers.swap_remove(buffer);
        self.operations += 1;
        Some(())
    }

    fn check(&mut self) -> Option<()> {
        let buffer = self.any_buffer(|_, _| true)?;
        self.using(None, &[buffer], |actor, _| actor.buffers[buffer].check());
        Some(())
    }

    /// The old one is destroyed with its work in flight, unless other threads have it too.
    fn replace_a_queue(&mut self) -> Option<()> {
        let index = self.rng.usize(..self.lanes.len());
        let new = Arc::new(Lane::on(self.lanes[index].device));
        let old = std::mem::replace(&mut self.lanes[index], new);
        let end = self.event(&old);
        for buffer in &mut self.buffers {
            if matches!(&buffer.last_use, LastUse::On(lane) if Arc::ptr_eq(lane, &old)) {
                buffer.last_use = LastUse::Before(end.clone());
            }
        }
        self.operations += 2;
        Some(())
    }

    fn replace_a_program(&mut self) -> Option<()> {
        let index = self.rng.usize(..self.kernels.len());
        self.kernels[index] = Kernels::load(&mut self.rng, self.kernels[index].device);
        self.operations += 2;
        Some(())
    }
}

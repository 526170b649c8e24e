//! Stopping the library and starting it again.

use std::mem::forget;

use unittests::prelude::*;

use super::{entries, our_threads};
use crate::support::*;
use crate::trust::campaign::count;

fn heap_bytes() -> usize {
    // SAFETY: `mallinfo2` has no preconditions.
    let heap = unsafe { libc::mallinfo2() };
    heap.uordblks + heap.hblkhd
}

pub fn many() {
    // Opening a real GPU takes a good part of a second.
    let cycles = if rig() == Rig::Gpu { 20 } else { 1000 };
    let image = start().image("model");
    ok!(olShutDown());
    let cycle = || {
        let d = start();
        let (program, queue) = (d.try_load(&image).unwrap(), d.queue());
        let state = word(d, OL_ALLOC_TYPE_DEVICE).leak();
        queue.host_function(|| ());
        let stir = program.kernel("stir");
        d.launch(&queue, stir, Grid::ONE, args![5u16, state.ptr()]);
        queue.sync();
        assert_eq!(read_word(&state), 5);
        forget((queue.event(), queue, program));
        shut_down_leaving_nothing(d);
    };
    let descriptors = || entries("/proc/self/fd").len();
    // The C library and the drivers first fill caches of their own.
    (0..cycles / 3).for_each(|_| cycle());
    let before = (descriptors(), heap_bytes());
    (cycles / 3..cycles).for_each(|_| cycle());
    count("cycles of olInit and olShutDown", cycles);
    // A thread that has been joined is still listed for an instant.
    eventually(|| our_threads().is_empty());
    assert_eq!(descriptors(), before.0);
    let growth = heap_bytes().saturating_sub(before.1);
    assert!(growth < 64 * KIB, "the heap grew by {growth} bytes");
}

pub fn while_blocked() {
    let d = start();
    let (basic, queue, seen) = (Basic::on(d), d.queue(), Latch::default());
    let (gate, out) = (queue.gate(), word(d, OL_ALLOC_TYPE_HOST).leak());
    basic.store(&queue, &out, 9);
    let raised = seen.clone();
    queue.host_function(move || {
        assert_eq!(out.peek::<u64>(), 9);
        raised.raise();
    });
    forget((basic, queue));
    during_a_wait(|| gate.open(), || ok!(olShutDown()));
    assert!(seen.is_raised());
    let d = start();
    word(d, OL_ALLOC_TYPE_DEVICE).leak();
    shut_down_leaving_nothing(d);
}

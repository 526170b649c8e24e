//! When a copy reads and writes the program's own memory.

use std::hint::black_box;
use std::time::Duration;

use unittests::prelude::*;

use crate::support::*;

/// Bytes of the program's own, registered with the device or left pageable.
struct Own {
    // Dropped first, while the bytes are still there.
    _range: Option<Registered>,
    bytes: Vec<u8>,
}

impl Own {
    fn new(d: Device, registered: bool, mut bytes: Vec<u8>) -> Self {
        let _range = registered.then(|| d.register(Place::of_mut(&mut bytes), bytes.len()));
        Self { _range, bytes }
    }

    fn place(&mut self) -> Place {
        Place::of_mut(&mut self.bytes)
    }

    fn scribble(&mut self) {
        black_box(&mut self.bytes).fill(0xee);
    }
}

pub fn register(s: &mut Suite) {
    for (name, registered) in [("pageable", false), ("registered", true)] {
        s.group(format!("copies::{name}"));
        on_return(s, registered);
        behind_host_functions(s, registered);
    }
    s.group("copies");
    s.test("a_fill_pattern_is_read_at_once", |d| {
        let queue = d.queue();
        for width in [1, 4, 5, 5000] {
            let (block, mut pattern) = (d.zeroed(OL_ALLOC_TYPE_DEVICE, 3 * width), noise(width, 1));
            let (expected, gate) = (pattern.repeat(3), queue.gate());
            fill(&queue, *block, &pattern, 3 * width);
            black_box(&mut pattern).fill(0xee);
            gate.open();
            queue.sync();
            assert_same(&block.read(3 * width), &expected, width);
        }
    });
    s.test(
        "fills_behind_a_host_function_take_little_pinned_memory",
        |d| {
            let (queue, block) = (d.queue(), d.alloc(OL_ALLOC_TYPE_DEVICE, MIB));
            let (pattern, gate) = (1f64.to_ne_bytes(), queue.gate());
            (0..200).for_each(|_| fill(&queue, *block, &pattern, MIB));
            assert!(Driver::stand_in_of(d).live_bytes("pinned") < 4 * MIB as u64);
            gate.open();
            queue.sync();
            assert_same(&block.read(MIB), &pattern.repeat(MIB / 8), "the block");
        },
    )
    .own_process()
    .on(&[Rig::Cuda, Rig::Hsa])
    .once();
    registered_memory_and_kernels(s);
    s.test("a_long_wait_for_a_host_function_is_logged", |d| {
        let (queue, block) = (d.queue(), word(d, OL_ALLOC_TYPE_DEVICE));
        let mut own = [0u64];
        let source = Place::of_mut(&mut own);
        queue.host_function(move || {
            std::thread::sleep(Duration::from_millis(6000));
            source.poke(4u64);
        });
        copy(&queue, *block, source, 8);
        queue.sync();
        assert_eq!(read_word(&block), 4);
    })
    .on(&[Rig::Cuda])
    .once()
    .check_output(|ended| {
        let warnings = ended.stderr.matches("for a host function to return");
        assert_eq!(warnings.count(), 1, "{}", ended.stderr);
        assert!(ended.stderr.contains("OL_ALLOC_TYPE_HOST"));
    });
    s.test("snapshots_take_bounded_memory", snapshots)
        .own_process()
        .on(&[Rig::Cpu, Rig::Cuda, Rig::Hsa])
        .once();
    s.test("pinned_memory_is_used_in_its_turn", |d| {
        let (basic, queue) = (Basic::on(d), d.queue());
        let [source, back] = [OL_ALLOC_TYPE_HOST; 2].map(|kind| word(d, kind));
        let block = word(d, OL_ALLOC_TYPE_DEVICE);
        let hold = basic.hold(&queue, &source, 8);
        copy(&queue, *block, *source, 8);
        copy(&queue, *back, *block, 8);
        hold.release();
        queue.sync();
        assert_eq!(back.peek::<u64>(), 8);
    });
}

fn on_return(s: &mut Suite, registered: bool) {
    s.test("source_is_read_on_return", move |d| {
        let queue = d.queue();
        for size in [8, 100 * KIB, 5 * MIB] {
            let block = d.alloc(OL_ALLOC_TYPE_DEVICE, size);
            let mut source = Own::new(d, registered, noise(size, 1));
            copy(&queue, *block, source.place(), size);
            source.scribble();
            queue.sync();
            assert_same(&block.read(size), &noise(size, 1), size);
        }
    });
    if !registered {
        s.test("small_source_does_not_wait_for_a_busy_queue", |d| {
            let (basic, queue) = (Basic::on(d), d.queue());
            let block = d.alloc(OL_ALLOC_TYPE_DEVICE, KIB);
            let mut source = Own::new(d, false, noise(KIB, 2));
            // This store must land before the copy.
            let hold = basic.hold(&queue, &block, 0);
            copy(&queue, *block, source.place(), KIB);
            source.scribble();
            hold.release();
            queue.sync();
            assert_same(&block.read(KIB), &noise(KIB, 2), "the block");
        });
    }
    s.test(
        "large_source_is_read_on_return_from_a_busy_queue",
        move |d| {
            const SIZE: usize = 70 * MIB;
            let (basic, queue) = (Basic::on(d), d.queue());
            let block = d.alloc(OL_ALLOC_TYPE_DEVICE, SIZE);
            let mut source = Own::new(d, registered, noise(SIZE, 3));
            let hold = basic.hold(&queue, &block, 0);
            hold.release_during(|| {
                copy(&queue, *block, source.place(), SIZE);
                source.scribble();
            });
            copy(&queue, source.place(), *block, SIZE);
            queue.sync();
            assert_same(&source.bytes, &noise(SIZE, 3), "the block");
        },
    )
    .once();
    s.test("destination_is_written_on_return", move |d| {
        let (basic, queue) = (Basic::on(d), d.queue());
        for size in [8, 3 * MIB] {
            let mut expected = noise(size, 4);
            let block = d.alloc_with(OL_ALLOC_TYPE_DEVICE, &expected);
            let mut destination = Own::new(d, registered, vec![0; size]);
            let hold = basic.hold(&queue, &block, u64::MAX);
            expected[..8].fill(0xff);
            hold.release_during(|| {
                copy(&queue, destination.place(), *block, size);
                assert_same(&destination.bytes, &expected, size);
            });
            queue.sync();
        }
    });
}

fn behind_host_functions(s: &mut Suite, registered: bool) {
    s.test("source_is_what_a_host_function_wrote", move |d| {
        let (queue, block) = (d.queue(), word(d, OL_ALLOC_TYPE_DEVICE));
        let mut own = Own::new(d, registered, vec![0; 8]);
        let source = own.place();
        queue.host_function(move || {
            linger();
            source.poke(11u64);
        });
        copy(&queue, *block, source, 8);
        queue.sync();
        assert_eq!(read_word(&block), 11);
    });
    s.test("waits_for_a_slow_host_function", move |d| {
        let (queue, block) = (d.queue(), word(d, OL_ALLOC_TYPE_DEVICE));
        let mut own = Own::new(d, registered, vec![0; 16]);
        let (source, destination) = (own.place(), own.place().at(8));
        let slowly = || std::thread::sleep(Duration::from_millis(700));
        queue.host_function(move || {
            slowly();
            source.poke(12u64);
        });
        copy(&queue, *block, source, 8);
        source.poke(13u64);
        // This one is on another queue, and holds the copy up through an event.
        let other = d.queue();
        other.host_function(slowly);
        queue.wait_for([&other.event()]);
        copy(&queue, destination, *block, 8);
        assert_eq!(destination.peek::<u64>(), 12);
    })
    .once()
    .on(&[Rig::Cpu, Rig::Cuda, Rig::Hsa, Rig::Gpu]);
    s.test("a_fill_is_done_on_return", move |d| {
        let (queue, mut own) = (d.queue(), Own::new(d, registered, vec![0; 8]));
        let place = own.place();
        queue.host_function(move || {
            linger();
            place.poke(1u64);
        });
        fill(&queue, place, &[7], 8);
        assert_eq!(place.peek::<[u8; 8]>(), [7; 8]);
    })
    .on(Rig::OURS);
}

fn registered_memory_and_kernels(s: &mut Suite) {
    s.test("of_registered_memory_onto_itself_follows_a_kernel", |d| {
        let (basic, queue, pages) = (Basic::on(d), d.queue(), Pages::new(1));
        let range = d.register(*pages, 8);
        let hold = basic.hold(&queue, &range.pinned, 9);
        hold.release_during(|| {
            copy(&queue, *range, *range, 8);
            assert_eq!(range.peek::<u64>(), 9);
        });
    })
    .on(Rig::OURS);
    for (name, kind) in KINDS {
        let name = format!("from_registered_to_{name}_memory_follows_a_kernel");
        s.test(name, move |d| {
            let (basic, queue) = (Basic::on(d), d.queue());
            for size in [8, MIB] {
                let pages = Pages::new(size.div_ceil(PAGE));
                let (range, block) = (d.register(*pages, size), d.zeroed(kind, size));
                let hold = basic.hold(&queue, &range.pinned, 9);
                hold.release_during(|| copy(&queue, *block, *range, size));
                range.poke(1u64);
                queue.sync();
                assert_eq!(read_word(&block), 9, "{size} bytes");
            }
        })
        .on(Rig::OURS);
    }
    s.test("to_registered_memory_follows_a_kernel_that_reads_it", |d| {
        let (basic, queue, pages) = (Basic::on(d), d.queue(), Pages::new(1));
        let (range, seen) = (d.register(*pages, 8), word(d, OL_ALLOC_TYPE_DEVICE));
        range.poke(3u64);
        let hold = basic.hold(&queue, &seen, 0);
        basic.copy_word(&queue, &seen, &range.pinned);
        hold.release_during(|| copy(&queue, *range, Place::of(&[4u64]), 8));
        assert_eq!((read_word(&seen), range.peek::<u64>()), (3, 4));
    })
    .on(Rig::OURS);
}

/// Offers a busy queue twice as many bytes as the process may come to hold.
fn snapshots(d: Device) {
    const LIMIT: usize = 256 * MIB;
    let (basic, queue, source) = (Basic::on(d), d.queue(), noise(MIB, 5));
    let block = d.alloc(OL_ALLOC_TYPE_DEVICE, MIB);
    let (hold, (progress, steps)) = (basic.hold(&queue, &block, 0), std::sync::mpsc::channel());
    std::thread::scope(|scope| {
        scope.spawn(|| {
            for progress in std::iter::repeat_n(progress, 2 * LIMIT / MIB) {
                copy(&queue, *block, Place::of(&source), MIB);
                progress.send(()).unwrap();
            }
        });
        while steps.recv_timeout(Duration::from_millis(100)).is_ok() {}
        hold.release();
    });
    queue.sync();
    assert_same(&block.read(MIB), &source, "the block");
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let peak = status
        .split_whitespace()
        .skip_while(|&word| word != "VmHWM:")
        .nth(1);
    let peak = peak.unwrap().parse::<usize>().unwrap() * KIB;
    assert!(peak < LIMIT, "the process grew to {peak} bytes");
}

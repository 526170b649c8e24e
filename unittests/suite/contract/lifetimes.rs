//! Work in flight keeps what it uses.

use std::collections::HashSet;

use unittests::prelude::*;

use crate::support::*;

pub fn register(s: &mut Suite) {
    s.group("lifetimes");
    objects(s);
    memory(s);
}

fn objects(s: &mut Suite) {
    s.test("a_program_outlasts_its_queued_kernels", |d| {
        let (basic, queue, state) = (Basic::on(d), d.queue(), word(d, OL_ALLOC_TYPE_DEVICE));
        let hold = basic.hold(&queue, &state, 1);
        queue.host_function(linger);
        (2..=100).for_each(|value| basic.mix(&queue, &state, value));
        hold.release_during(|| drop(basic));
        queue.sync();
        assert_eq!(read_word(&state), mixed(1..=100));
    });
    s.test("destructors_run_after_queued_kernels", |d| {
        let (program, queue) = (d.program("destructors"), d.queue());
        let number = word(d, OL_ALLOC_TYPE_HOST);
        queue.host_function(linger);
        d.launch(
            &queue,
            program.kernel("report_to"),
            Grid::ONE,
            args![number.ptr()],
        );
        drop(program);
        queue.sync();
        eventually(|| number.peek::<u32>() == 123);
    });
    s.test("destructors_wait_for_no_later_kernel", |d| {
        let (basic, program, queue) = (Basic::on(d), d.program("destructors"), d.queue());
        let [number, out] = [OL_ALLOC_TYPE_HOST; 2].map(|kind| word(d, kind));
        d.launch(
            &queue,
            program.kernel("report_to"),
            Grid::ONE,
            args![number.ptr()],
        );
        let hold = basic.hold(&queue, &out, 1);
        drop(program);
        assert_eq!(number.peek::<u32>(), 123);
        hold.release();
        queue.sync();
    })
    .on(&[Rig::Cpu, Rig::Hsa]);
    s.test("a_queue_is_destroyed_without_waiting_and_runs_on", |d| {
        let (basic, queue, state) = (Basic::on(d), d.queue(), word(d, OL_ALLOC_TYPE_HOST));
        let hold = basic.hold(&queue, &state, 1);
        (2..=100).for_each(|value| basic.mix(&queue, &state, value));
        let event = queue.event();
        drop(queue);
        assert!(
            d.queue().is_empty(),
            "a new queue took over the old one's work"
        );
        hold.release();
        event.sync();
        assert_eq!(state.peek::<u64>(), mixed(1..=100));
    });
    s.test("an_event_answers_after_its_queue_is_gone", |d| {
        let (basic, queue, out) = (Basic::on(d), d.queue(), word(d, OL_ALLOC_TYPE_DEVICE));
        let hold = basic.hold(&queue, &out, 7);
        let event = queue.event();
        drop(queue);
        assert!(!event.is_complete());
        hold.release();
        eventually(|| event.is_complete());
        assert_eq!(read_word(&out), 7);
    });
    s.test("a_wait_outlasts_its_event_and_that_events_queue", |d| {
        let (basic, source, waiter) = (Basic::on(d), d.queue(), d.queue());
        let [out, seen] = [OL_ALLOC_TYPE_DEVICE; 2].map(|kind| word(d, kind));
        let hold = basic.hold(&source, &out, 7);
        waiter.wait_for([&source.event()]);
        basic.copy_word(&waiter, &seen, &out);
        drop(source);
        // These may reuse whatever the event was made of.
        let other = d.queue();
        for _ in 0..10 {
            other.host_function(|| ());
            other.event().sync();
        }
        hold.release();
        waiter.sync();
        assert_eq!(read_word(&seen), 7);
    });
}

fn memory(s: &mut Suite) {
    for (name, kind) in KINDS {
        for (size_name, size) in [("small", 8), ("large", 3 * MIB)] {
            s.test(
                format!("a_{size_name}_{name}_block_freed_in_use_is_not_reused"),
                move |d| {
                    let (basic, queue, seen) =
                        (Basic::on(d), d.queue(), word(d, OL_ALLOC_TYPE_DEVICE));
                    let block = d.alloc(kind, size);
                    let hold = basic.hold(&queue, &block, 7);
                    let gate = queue.gate();
                    basic.copy_word(&queue, &seen, &block);
                    let old = block.free().address;
                    let assert_not_reused = || {
                        for new in [size; 4].map(|size| d.alloc(kind, size)) {
                            assert!(new.address.abs_diff(old) >= size, "{old:#x} is out again");
                        }
                    };
                    assert_not_reused();
                    hold.release();
                    gate.wait_until_entered();
                    assert_not_reused();
                    gate.open();
                    queue.sync();
                    assert_eq!(read_word(&seen), 7);
                },
            );
        }
        s.test(
            format!("{name}_blocks_are_reused_once_their_work_is_done"),
            move |d| {
                if d.kind() == OL_DEVICE_TYPE_CPU && std::env::var_os("SUITE_WRAPPER").is_some() {
                    skip("under a memory checker, the CPU device caches no memory");
                }
                let (basic, queue, mut addresses) = (Basic::on(d), d.queue(), HashSet::new());
                for _ in 0..100 {
                    let block = d.alloc(kind, MIB);
                    basic.store(&queue, &block, 1);
                    addresses.insert(block.free().address);
                    queue.sync();
                }
                assert!(addresses.len() < 50, "{} addresses", addresses.len());
            },
        )
        .on(Rig::OURS);
    }
    s.test("a_block_freed_while_another_device_copies_from_it", |d| {
        let other = *d.others().last().unwrap();
        let (queue, seen) = (other.queue(), word(other, OL_ALLOC_TYPE_DEVICE));
        let (block, gate) = (d.alloc_with(OL_ALLOC_TYPE_DEVICE, &[7u64]), queue.gate());
        copy(&queue, *seen, *block, 8);
        drop(block);
        let _new = [8u64; 4].map(|value| d.alloc_with(OL_ALLOC_TYPE_DEVICE, &[value]));
        gate.open();
        queue.sync();
        assert_eq!(read_word(&seen), 7);
    });
    s.test("staged_bytes_never_become_a_block", staged_bytes);
    s.test("a_free_never_waits_for_a_kernel", frees_beside_kernels)
        .env("OFFLOAD_MEMORY_CACHE", "0")
        .on(&[Rig::Cuda]);
}

/// Copies and fills wait in the library's own buffers while the program allocates and writes.
fn staged_bytes(d: Device) {
    const SIZE: usize = 4095;
    let (basic, queue, bytes) = (Basic::on(d), d.queue(), noise(SIZE, 1));
    let [copied, filled] = [SIZE; 2].map(|size| d.zeroed(OL_ALLOC_TYPE_DEVICE, size));
    let hold = basic.hold(&queue, &copied, 0);
    copy(&queue, *copied, Place::of(&bytes), SIZE);
    fill(&queue, *filled, &bytes[..SIZE / 3], SIZE);
    let mut blocks = Vec::new();
    for size in [SIZE / 3, SIZE, 64 * KIB].repeat(8) {
        let block = d.alloc(OL_ALLOC_TYPE_HOST, size);
        copy(None, *block, Place::of(&vec![0xeeu8; size]), size);
        blocks.push((block, size));
    }
    hold.release();
    queue.sync();
    assert_same(&copied.read(SIZE), &bytes, "the copy");
    assert_same(&filled.read(SIZE), &bytes[..SIZE / 3].repeat(3), "the fill");
    for (block, size) in blocks {
        assert_same(&block.read(size), &vec![0xee; size], "a new block");
    }
}

/// The driver's frees wait for every kernel, and hold up all other calls while they do.
fn frees_beside_kernels(d: Device) {
    let (basic, held, other) = (Basic::on(d), d.queue(), d.queue());
    let (out, done) = (word(d, OL_ALLOC_TYPE_DEVICE), Latch::default());
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !done.is_raised() {
                drop(d.alloc(OL_ALLOC_TYPE_DEVICE, KIB));
                std::thread::yield_now();
            }
        });
        for value in 0..100 {
            let hold = basic.hold(&held, &out, value);
            basic.store(&other, &out, value);
            other.sync();
            hold.release();
            held.sync();
        }
        done.raise();
    });
    assert_eq!(cuda_stalls(), 0);
}

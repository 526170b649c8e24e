//! Life after a kernel has failed, and with no memory left.

use std::mem::ManuallyDrop;

use unittests::prelude::*;

use crate::support::*;

const STAND_INS: &[Rig] = &[Rig::Cuda, Rig::Hsa];
const MEMORY: usize = 64 * MIB;

pub fn register(s: &mut Suite) {
    s.group("trust::failed_kernels");
    failed_kernels(s);
    s.group("trust::no_memory");
    no_memory(s);
}

fn failed_kernels(s: &mut Suite) {
    s.unstarted("after_a_trap_every_call_returns", || {
        after_a_fault(|d, queue| {
            let program = d.program("trap");
            d.launch(queue, program.kernel("trap"), Grid::ONE, &[]);
        });
    })
    .on(&[Rig::Cuda, Rig::Hsa, Rig::Gpu]);
    s.unstarted("after_a_write_out_of_bounds_every_call_returns", || {
        after_a_fault(|d, queue| {
            let block = d.alloc(OL_ALLOC_TYPE_DEVICE, PAGE);
            Basic::on(d).store(queue, &block.at(PAGE), 1);
        });
    })
    .env("OFFLOAD_MEMORY_CACHE", "0")
    .on(STAND_INS);

    s.unstarted(
        "an_upload_returns_after_a_download_failed_at_its_end",
        || {
            let d = start();
            let (queue, block) = (d.queue(), d.alloc(OL_ALLOC_TYPE_DEVICE, 32 * MIB));
            let own = Place::of_mut(vec![0u8; 32 * MIB].leak());
            // Only the last piece is awaited by way of the stream.
            driver::CUDA.fail("cuStreamQuery", 0, 999);
            try_copy(&queue, own, *block, 32 * MIB).refused(OL_ERRC_BACKEND_FAILURE);
            let uploaded = try_copy(&queue, *block, own, 32 * MIB).and(queue.try_sync());
            uploaded
                .refused(OL_ERRC_BACKEND_FAILURE)
                .mentions("is lost");
        },
    )
    .on(&[Rig::Cuda])
    .once();
    s.test("a_trap_is_not_blamed_on_earlier_work", |d| {
        let (basic, program, out) = (Basic::on(d), d.program("trap"), word(d, OL_ALLOC_TYPE_HOST));
        let (queue, follower) = (d.queue(), d.queue());
        let hold = basic.hold(&queue, &out, 1);
        let before = queue.event();
        d.launch(&queue, program.kernel("trap"), Grid::ONE, &[]);
        let (after, followers_start) = (queue.event(), follower.event());
        hold.release();
        eventually(|| queue.is_empty());
        before.sync();
        follower.wait_for([&after]);
        followers_start.sync();
        follower.try_sync().refused(OL_ERRC_BACKEND_FAILURE);
        queue.try_sync().refused(OL_ERRC_BACKEND_FAILURE);
    })
    .on(&[Rig::Cpu]);
    s.test("a_second_trap_is_reported_too", |d| {
        let (program, queue) = (d.program("trap"), d.queue());
        let trap = || {
            d.launch(&queue, program.kernel("trap"), Grid::ONE, &[]);
            let event = queue.event();
            eventually(|| event.is_complete());
            event
        };
        let (first, second) = (trap(), trap());
        first.try_sync().refused(OL_ERRC_BACKEND_FAILURE);
        second.try_sync().refused(OL_ERRC_BACKEND_FAILURE);
        queue.sync();
    })
    .on(&[Rig::Cpu]);
}

/// The device is lost, says so, and holds nothing up. A restart does not bring it back.
fn after_a_fault(cause_fault: impl Fn(Device, &Queue)) {
    let d = start();
    let (basic, queue, other) = (Basic::on(d), d.queue(), d.queue());
    let (block, mut bytes) = (d.alloc(OL_ALLOC_TYPE_DEVICE, 32 * MIB), vec![0u8; 32 * MIB]);
    let (own, nothing) = (Place::of_mut(&mut bytes), basic.program.kernel("nothing"));
    cause_fault(d, &queue);
    eventually(|| queue.is_empty());

    let is_lost = |outcome: Outcome| drop(outcome.refused(OL_ERRC_BACKEND_FAILURE));
    is_lost(queue.try_sync());
    for queue in [Some(&queue), Some(&other), None] {
        let waited = |outcome: Outcome| outcome.and(queue.map_or(Ok(()), Queue::try_sync));
        is_lost(try_copy(queue, own, *block, 32 * MIB));
        is_lost(waited(try_copy(queue, *block, own, 32 * MIB)));
        is_lost(waited(try_fill(queue, *block, b"abc", 3 * MIB)));
        is_lost(waited(d.try_launch(queue, nothing, Grid::ONE, &[])));
    }
    is_lost(queue.event().try_sync());
    let ran = Latch::default();
    other.host_function({
        let ran = ran.clone();
        move || ran.raise()
    });
    ran.wait();

    drop((basic, queue, other, block));
    ok!(olShutDown());
    if rig() != Rig::Gpu {
        let refusal = start().try_alloc(OL_ALLOC_TYPE_DEVICE, 8);
        refusal.refused(OL_ERRC_BACKEND_FAILURE);
    }
}

/// On a device with little memory.
fn scarce<'a>(s: &'a mut Suite, name: &str, body: fn(Device)) -> &'a mut unittests::Test {
    s.test(name, body)
        .env("STAND_IN_CUDA_MEMORY", MEMORY.to_string())
        .env("STAND_IN_HSA_MEMORY", MEMORY.to_string())
        .on(STAND_INS)
        .once()
}

fn use_up(d: Device, size: usize) -> Vec<Block> {
    let mut blocks = Vec::new();
    loop {
        match d.try_alloc(OL_ALLOC_TYPE_DEVICE, size) {
            Ok(block) => blocks.push(block),
            refusal => {
                refusal.refused(OL_ERRC_OUT_OF_RESOURCES).mentions(size);
                return blocks;
            }
        }
    }
}

fn no_memory(s: &mut Suite) {
    scarce(s, "all_of_it_can_be_had_again_in_other_sizes", |d| {
        for size in [MIB, 16 * MIB, 64 * KIB, 4 * MIB] {
            let blocks = use_up(d, size);
            assert!(blocks.len() * size >= MEMORY * 3 / 4, "blocks of {size}");
        }
        Basic::on(d).check();
    });
    for (name, test) in [
        ("small", (|d| comes_back(d, 16 * KIB)) as fn(Device)),
        ("large", |d| comes_back(d, 8 * MIB)),
    ] {
        scarce(s, &format!("a_{name}_block_in_use_is_waited_for"), test)
            .env("OFFLOAD_MEMORY_CACHE", MIB.to_string());
    }
    scarce(s, "threads_that_fit_together_never_run_short", |d| {
        on_threads(4, |thread| {
            let queue = d.queue();
            for round in 0..100 {
                let size = (1 + (thread + round) % 7) * MIB;
                let block = d.alloc(OL_ALLOC_TYPE_DEVICE, size);
                fill(&queue, *block, &[1], 8);
            }
        });
    })
    .env("OFFLOAD_MEMORY_CACHE", MEMORY.to_string());

    s.test("a_program_loads_once_the_cache_is_emptied", |d| {
        let (stand_in, image) = (Driver::stand_in_of(d), d.image("basic"));
        drop(d.alloc(OL_ALLOC_TYPE_DEVICE, 8 * MIB));
        stand_in.fail("cuModuleLoad*", 1, 2);
        stand_in.fail("hsa_executable_load*", 1, 0x1008);
        let _program = d.try_load(&image).expect("olCreateProgram");
        assert_eq!(stand_in.stop_failing(), 1);
        assert!(stand_in.live_bytes("*") < 8 * MIB as u64);
    })
    .own_process()
    .on(STAND_INS)
    .once();
}

/// With nothing else left, an allocation gets the block that was freed under a running kernel.
fn comes_back(d: Device, size: usize) {
    let (basic, queue, out) = (Basic::on(d), d.queue(), word(d, OL_ALLOC_TYPE_HOST));
    basic.store(&queue, &out, 0);
    let mut blocks = use_up(d, size);
    let hold = ManuallyDrop::new(basic.hold(&queue, &out, 1));
    drop(blocks.swap_remove(blocks.len() / 2));
    hold.release_during(|| d.alloc(OL_ALLOC_TYPE_DEVICE, size));
    assert_eq!(out.peek::<u64>(), 1);
}

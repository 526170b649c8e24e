//! The cache is invisible: it costs no room, and what is freed goes back to the driver.

use unittests::prelude::*;

use crate::support::*;

const STAND_INS: &[Rig] = &[Rig::Cuda, Rig::Hsa];
const MEMORY: usize = 512 * MIB;

/// On a small device, in a process of its own.
fn test<'a>(s: &'a mut Suite, name: &str, body: fn(Device)) -> &'a mut unittests::Test {
    s.test(name, body)
        .env("STAND_IN_CUDA_MEMORY", MEMORY.to_string())
        .env("STAND_IN_HSA_MEMORY", MEMORY.to_string())
        .on(STAND_INS)
        .once()
}

pub fn register(s: &mut Suite) {
    s.group("cache");
    test(s, "frees_beside_a_long_kernel_are_reused", |d| {
        let (basic, busy, out) = (Basic::on(d), d.queue(), word(d, OL_ALLOC_TYPE_HOST));
        let hold = basic.hold(&busy, &out, 1);
        churn(d, &basic);
        hold.release();
        busy.sync();
    })
    .env("OFFLOAD_MEMORY_CACHE", MEMORY.to_string());
    test(s, "frees_beside_a_blocked_host_function_are_reused", |d| {
        let (basic, busy) = (Basic::on(d), d.queue());
        let _gate = busy.gate();
        churn(d, &basic);
    })
    .env("OFFLOAD_MEMORY_CACHE", MEMORY.to_string());
    s.test("an_application_that_runs_ahead_is_held_up", run_ahead)
        .own_process()
        .on(STAND_INS)
        .once();
    shortage(s);
    test(s, "a_block_keeps_no_rest_of_a_larger_one", |d| {
        // Each small block could be served from the large one that was freed just before it.
        let mut blocks = Vec::new();
        for _ in 0..MEMORY / (16 * MIB) - 2 {
            drop(d.alloc(OL_ALLOC_TYPE_DEVICE, 20 * MIB));
            blocks.push(d.alloc(OL_ALLOC_TYPE_DEVICE, 16 * MIB));
        }
        blocks.push(d.alloc(OL_ALLOC_TYPE_DEVICE, 32 * MIB - MEMORY / 100));
    })
    .env("OFFLOAD_MEMORY_CACHE", MEMORY.to_string());
    test(s, "blocks_of_awkward_sizes_fill_the_device", |d| {
        for size in [MIB + 1, 130 * KIB, 17 * MIB + 1] {
            let count = (MEMORY - MEMORY / 100) / size.next_multiple_of(PAGE);
            let blocks = (0..count).map(|_| d.alloc(OL_ALLOC_TYPE_DEVICE, size));
            drop(Vec::from_iter(blocks));
        }
    });
    test(s, "the_driver_has_what_was_just_freed", |d| {
        let (basic, queue, size) = (Basic::on(d), d.queue(), MEMORY * 9 / 10);
        let blocks = Vec::from_iter((0..9).map(|_| d.zeroed(OL_ALLOC_TYPE_DEVICE, size / 9)));
        let hold = basic.hold(&queue, &blocks[0], 1);
        during_a_long_wait(|| hold.release(), || drop(blocks));
        let mut own = 0usize;
        cuda!(cuMemAlloc_v2(&raw mut own, size));
        cuda!(cuMemFree_v2(own));
    })
    .on(&[Rig::Cuda]);
    s.test("a_busy_device_gets_everything_back", busy_device)
        .own_process()
        .on(STAND_INS)
        .once();
    s.test(
        "a_managed_size_that_cannot_fit_never_reaches_the_driver",
        |d| {
            let _open = d.queue();
            (d.try_alloc(OL_ALLOC_TYPE_MANAGED, 1 << 46))
                .refused(OL_ERRC_OUT_OF_RESOURCES)
                .mentions(1usize << 46);
            assert_eq!(driver::CUDA.calls("cuMemAllocManaged"), 0);
        },
    )
    .own_process()
    .on(&[Rig::Cuda]);
    no_pinned_memory(s);
}

/// Goes through several times the device's memory, with one block live at a time.
fn churn(d: Device, basic: &Basic) {
    const SIZE: usize = MEMORY / 16;
    let queue = d.queue();
    for round in 0..100 {
        let block = d.alloc(OL_ALLOC_TYPE_DEVICE, SIZE);
        basic.store(&queue, &block, round);
        drop(block);
        queue.sync();
        let held = Driver::stand_in_of(d).live_bytes("device");
        assert!(held <= 3 * SIZE as u64, "{held} bytes in round {round}");
    }
}

/// It never waits, and each block is freed with its work still to come.
fn run_ahead(d: Device) {
    let queue = d.queue();
    for _ in 0..100 {
        let block = d.alloc(OL_ALLOC_TYPE_HOST, 64 * MIB);
        queue.host_function(linger);
        drop(block);
        let held = Driver::stand_in_of(d).live_bytes("pinned");
        assert!(held < 3 << 30, "{held} bytes");
    }
    queue.sync();
}

fn shortage(s: &mut Suite) {
    test(s, "what_cannot_fit_fails_without_waiting", |d| {
        let (basic, busy, blocked) = (Basic::on(d), d.queue(), d.queue());
        let (out, _live) = (
            word(d, OL_ALLOC_TYPE_HOST),
            d.alloc(OL_ALLOC_TYPE_DEVICE, MEMORY / 2),
        );
        let small = d.alloc(OL_ALLOC_TYPE_DEVICE, 64);
        drop(d.alloc(OL_ALLOC_TYPE_DEVICE, MIB));
        let (hold, _gate) = (basic.hold(&busy, &out, 1), blocked.gate());
        drop(small);
        (d.try_alloc(OL_ALLOC_TYPE_DEVICE, MEMORY * 3 / 4)).refused(OL_ERRC_OUT_OF_RESOURCES);
        hold.release();
        busy.sync();
    });
    test(s, "making_room_waits_for_no_other_device", |d| {
        let other = d.others()[0];
        let (basic, busy, out) = (
            Basic::on(other),
            other.queue(),
            word(other, OL_ALLOC_TYPE_HOST),
        );
        drop(other.alloc(OL_ALLOC_TYPE_DEVICE, MIB));
        let hold = basic.hold(&busy, &out, 1);
        drop(d.alloc(OL_ALLOC_TYPE_DEVICE, MEMORY / 2));
        drop(d.alloc(OL_ALLOC_TYPE_DEVICE, MEMORY * 3 / 4));
        hold.release();
        busy.sync();
    })
    .env("OFFLOAD_MEMORY_CACHE", MEMORY.to_string());
}

fn busy_device(d: Device) {
    let (stand_in, _busy) = (Driver::stand_in_of(d), Busy::on(d));
    let held = || ["registered", "module", "executable"].map(|kind| stand_in.live(kind));
    let (before, queue, pages) = (held(), d.queue(), Pages::new(200));
    for round in 0..100 {
        let (basic, block) = (
            Basic::on(d),
            d.alloc(OL_ALLOC_TYPE_DEVICE, (1 + round) * 64 * KIB),
        );
        let range = d.register(pages.at(2 * round * PAGE), PAGE);
        basic.store(&queue, &block, 1);
        basic.store(&queue, &range.pinned, 1);
    }
    queue.sync();
    eventually(|| held() == before && stand_in.live_bytes("device") < MIB as u64);
}

fn no_pinned_memory(s: &mut Suite) {
    s.test("copies_need_no_pinned_memory", |d| {
        let queue = d.queue();
        for size in [64, 3 * MIB] {
            let (bytes, block) = (noise(size, 1), d.alloc(OL_ALLOC_TYPE_DEVICE, size));
            copy(&queue, *block, Place::of(&bytes), size);
            fill(&queue, *block, &bytes[..16], 48);
            let mut back = vec![0u8; size];
            copy(&queue, Place::of_mut(&mut back), *block, size);
            assert_same(
                &back,
                &[&bytes[..16].repeat(3), &bytes[48..]].concat(),
                size,
            );
        }
        assert_eq!(driver::CUDA.live("pinned"), 0);
    })
    .env("STAND_IN_CUDA_PINNED", "0")
    .on(&[Rig::Cuda]);
    s.test("pins_cost_no_allocation_its_room", |d| {
        let (basic, pages) = (Basic::on(d), Pages::new(12 * MIB / PAGE));
        let range = d.register(*pages, 12 * MIB);
        let queue = d.queue();
        let hold = basic.hold(&queue, &range.pinned, 1);
        let block = d.alloc(OL_ALLOC_TYPE_HOST, 12 * MIB);
        hold.release();
        queue.sync();
        for place in [*block, range.pinned] {
            basic.store(None, &place, 6);
        }
        assert_eq!((block.peek::<u64>(), pages.peek::<u64>()), (6, 6));
    })
    .env("STAND_IN_CUDA_PINNED", (16 * MIB).to_string())
    .on(&[Rig::Cuda]);
    s.test("pins_cost_rpc_ports_no_room", |d| {
        let pages = Pages::new(MIB / PAGE);
        let _range = d.register(*pages, MIB);
        drop(d.program("rpc"));
    })
    .env("STAND_IN_CUDA_PINNED", MIB.to_string())
    .on(&[Rig::Cuda]);
}

//! Where NVIDIA leaves the driver's behaviour open, the library works with the less helpful one.

use unittests::prelude::*;

use crate::support::*;

pub fn register(s: &mut Suite) {
    s.group("cuda_unknowns");
    let mut test = |name: &str, setting: &str, body: fn(Device)| {
        let test = s.test(name, body).env(setting, "1");
        test.on(&[Rig::Cuda]).own_process().once();
    };
    test(
        "queries_need_a_context",
        "STAND_IN_CUDA_QUERIES_NEED_CONTEXT",
        ask_on_new_threads,
    );
    test(
        "pageable_memory_is_refused",
        "STAND_IN_CUDA_REFUSE_PAGEABLE",
        copy_pageable_memory,
    );
    test(
        "pageable_memory_is_called_managed",
        "STAND_IN_CUDA_CLAIM_PAGEABLE",
        copy_pageable_memory,
    );
    test(
        "fills_stay_on_their_device",
        "STAND_IN_CUDA_REFUSE_PEER_FILLS",
        |d| {
            let (queue, out) = (d.queue(), word(d.others()[0], OL_ALLOC_TYPE_DEVICE));
            fill(&queue, *out, &[0xff], 8);
            queue.sync();
            assert_eq!(read_word(&out), u64::MAX);
        },
    );
    test(
        "on_wsl_the_host_keeps_off_managed_memory",
        "STAND_IN_CUDA_WSL",
        |d| {
            let (queue, bytes) = (d.queue(), noise(PAGE, 1));
            let (block, pinned) = (
                d.alloc(OL_ALLOC_TYPE_MANAGED, PAGE),
                d.alloc(OL_ALLOC_TYPE_HOST, PAGE),
            );
            for queue in [None, Some(&queue)] {
                copy(queue, *block, Place::of(&bytes), PAGE);
                copy(queue, block.at(8), *block, PAGE - 8);
                fill(queue, *block, b"abc", 6);
                copy(queue, *pinned, *block, PAGE);
                queue.inspect(|it| it.sync());
                let expected = [b"abcabc", &bytes[6..8], &bytes[..PAGE - 8]].concat();
                assert_same(&block.read(PAGE), &expected, "the block");
                assert_same(&pinned.read(PAGE), &expected, "its copy");
            }
        },
    );
    test(
        "on_wsl_kernels_get_another_address_for_registered_memory",
        "STAND_IN_CUDA_WSL",
        |d| {
            let (basic, pages, busy) = (Basic::on(d), Pages::new(100), d.queue());
            let (out, size) = (word(d, OL_ALLOC_TYPE_HOST), 99 * PAGE);
            let hold = basic.hold(&busy, &out, 1);
            drop(d.register(pages.at(40), size));
            let range = hold.release_during(|| d.register(pages.at(40), size));
            assert_ne!(range.pinned.address, range.address);
            crate::contract::registration::assert_usable(&basic, &range, size);
            // This one starts in the other's last page, and so is only staged.
            let pair = Pages::new(2);
            let (_first, second) = (d.register(*pair, 8), d.register(pair.at(8), PAGE));
            crate::contract::registration::assert_copies(d, *second, PAGE);
        },
    );
    test(
        "mig_instances_have_their_own_uid",
        "STAND_IN_CUDA_MIG",
        |d| {
            let uid = |d: Device| d.text(OL_DEVICE_INFO_UID);
            assert_ne!(uid(d), uid(d.others()[0]));
        },
    );
    s.test("a_clock_rate_is_asked_once_and_on_demand", |d| {
        let calls = || driver::CUDA.calls("cuDeviceGetAttribute");
        let before = calls();
        for _ in 0..2 {
            let mut mhz = 0u32;
            ok!(olGetDeviceInfo(
                d.raw(),
                OL_DEVICE_INFO_MAX_CLOCK_FREQUENCY,
                4,
                (&raw mut mhz).cast()
            ));
            assert_eq!((mhz, calls()), (1980, before + 1));
        }
    })
    .on(&[Rig::Cuda])
    .own_process();
    s.test("exit_finds_no_thread_in_the_driver", exit_with_a_backlog)
        .env("STAND_IN_CUDA_TEAR_DOWN", "1")
        .env("STAND_IN_CUDA_DELAY_US", "1000")
        .on(&[Rig::Cuda])
        .once()
        .check_ending(|ended| assert_eq!(ended.status.code(), Some(7), "{ended}"));
}

/// Leaves a worker with seconds of launching and polling to do.
fn exit_with_a_backlog(d: Device) {
    let (basic, queue, out) = (Basic::on(d), d.queue(), word(d, OL_ALLOC_TYPE_DEVICE));
    for value in 0..2000 {
        basic.store(&queue, &out, value);
        queue.host_function(|| ());
    }
    std::process::exit(7);
}

fn ask_on_new_threads(d: Device) {
    let (basic, queue, out) = (Basic::on(d), d.queue(), word(d, OL_ALLOC_TYPE_DEVICE));
    for with_fence in [false, true] {
        let (hold, event) = (basic.hold(&queue, &out, 1), queue.event());
        if with_fence {
            basic.store(&queue, &out, 2);
        }
        on_threads(1, |_| hold.release_during(|| event.sync()));
        on_threads(1, |_| queue.sync());
        assert_eq!(read_word(&out), 1 + u64::from(with_fence));
    }
    // Only the driver can tell that this is no host memory.
    let mut foreign = 0usize;
    cuda!(cuCtxSetCurrent(cuda_primary_context(cuda_ordinal(d))));
    cuda!(cuMemAlloc_v2(&raw mut foreign, 8usize));
    on_threads(1, |_| {
        fill(&queue, d.place(foreign), &3u64.to_ne_bytes(), 8)
    });
    queue.sync();
    assert_eq!(read_word(&d.place(foreign)), 3);
}

fn copy_pageable_memory(d: Device) {
    let (queue, block) = (d.queue(), d.alloc(OL_ALLOC_TYPE_DEVICE, 1000));
    let (bytes, mut back) = (noise(1000, 1), [0u8; 1000]);
    copy(&queue, *block, Place::of(&bytes), 1000);
    copy(&queue, Place::of_mut(&mut back), *block, 1000);
    assert_same(&back, &bytes, "the copy");
}

//! Programs that call the CUDA driver themselves.

use unittests::prelude::*;

use crate::support::*;

fn current_context() -> usize {
    let mut context = 0usize;
    cuda!(cuCtxGetCurrent(&raw mut context));
    context
}

/// A test in a process that has loaded the driver before the library starts.
fn test(s: &mut Suite, name: &str, body: fn(Device)) {
    s.unstarted(name, move || {
        driver::CUDA.load();
        let d = start();
        d.require(OL_PLATFORM_BACKEND_CUDA);
        body(d);
    })
    .env("OFFLOAD_BATCH", "auto")
    .on(CUDA_RIGS);
}

fn assert_open_and_current(d: Device) {
    assert!(cuda_is_open(cuda_ordinal(d)));
    let (current, mut ordinal) = (current_context(), -1i32);
    cuda!(cuCtxGetDevice(&raw mut ordinal));
    assert_eq!(current, cuda_primary_context(ordinal));
}

pub fn register(s: &mut Suite) {
    s.group("own_cuda");
    detection(s);
    test(s, "the_driver_links_on_the_context_that_is_left", |d| {
        let (_queue, mut link) = (d.queue(), 0usize);
        assert_eq!(current_context(), cuda_primary_context(cuda_ordinal(d)));
        cuda!(cuLinkCreate_v2(0u32, 0usize, 0usize, &raw mut link));
        cuda!(cuLinkDestroy(link));
    });
    test(
        s,
        "a_call_on_a_new_thread_leaves_the_context_current",
        |d| {
            on_threads(1, |_| {
                let _block = d.alloc(OL_ALLOC_TYPE_DEVICE, 8);
                assert_eq!(current_context(), cuda_primary_context(cuda_ordinal(d)));
            });
        },
    );
    test(
        s,
        "the_drivers_sync_covers_every_launch",
        sync_in_the_driver,
    );
    test(
        s,
        "the_drivers_sync_covers_launches_behind_host_copies",
        |d| {
            let (basic, queue, out) = (Basic::on(d), d.queue(), word(d, OL_ALLOC_TYPE_HOST));
            let block = d.zeroed(OL_ALLOC_TYPE_HOST, 24);
            for value in 1..=5 {
                let hold = basic.hold(&queue, &out, 0);
                hold.release_during(|| {
                    copy(&queue, d.place(block.address + 8), *block, 8);
                    fill(&queue, *block, b"abcdefgh", 24);
                    basic.store(&queue, &out, value);
                });
                cuda!(cuCtxSynchronize());
                assert_eq!(out.peek::<u64>(), value);
            }
        },
    );
    test(s, "a_fill_of_host_memory_keeps_no_launch_waiting", |d| {
        const SIZE: usize = 3 * MIB + 3;
        let (basic, queue, out) = (Basic::on(d), d.queue(), word(d, OL_ALLOC_TYPE_HOST));
        let block = d.zeroed(OL_ALLOC_TYPE_HOST, SIZE);
        let hold = basic.hold(&queue, &out, 1);
        fill(&queue, *block, b"abc", SIZE);
        basic.store(&queue, &out, 2);
        hold.release();
        cuda!(cuCtxSynchronize());
        assert_eq!(out.peek::<u64>(), 2);
        assert_same(&block.read(SIZE), &b"abc".repeat(SIZE / 3), "the block");
    });
    late_use(s);
    test(s, "the_programs_own_device_memory", |d| {
        let (basic, queue, mut address) = (Basic::on(d), d.queue(), 0usize);
        cuda!(cuCtxSetCurrent(cuda_primary_context(cuda_ordinal(d))));
        cuda!(cuMemAlloc_v2(&raw mut address, 32usize));
        let (foreign, mut seen) = (d.place(address), [0u64; 4]);
        fill(&queue, foreign, &1u64.to_ne_bytes(), 32);
        copy(&queue, foreign.at(8), Place::of(&[2u64]), 8);
        basic.store(&queue, &foreign.at(16), 3);
        queue.sync();
        cuda!(cuMemcpyDtoH_v2(&raw mut seen, address, 32usize));
        assert_eq!(
            (seen, foreign.read::<u64>(4)),
            ([1, 2, 3, 1], vec![1, 2, 3, 1])
        );
        refused!(OL_ERRC_INVALID_ARGUMENT, olMemFree(foreign.ptr()));
        cuda!(cuMemFree_v2(address));
    });
    test(s, "registering_changes_nothing_for_the_driver", |d| {
        let (pages, bytes) = (Pages::new(4), noise(4 * PAGE, 1));
        pages.write(&bytes);
        let _range = d.register(pages.at(40), 2 * PAGE);
        let block = d.alloc(OL_ALLOC_TYPE_DEVICE, 4 * PAGE);
        // The range itself, more than the range, and its neighbour in the last page.
        for (start, size) in [(40, 2 * PAGE), (40, 3 * PAGE), (2 * PAGE + 80, PAGE)] {
            cuda!(cuMemcpyHtoD_v2(block.ptr(), pages.at(start).ptr(), size));
            cuda!(cuCtxSynchronize());
            assert_same(&block.read(size), &bytes[start..][..size], "the block");
        }
        cuda!(cuMemHostRegister_v2(pages.address, 4 * PAGE, 0u32));
        cuda!(cuMemHostUnregister(pages.address));
    });
    test(
        s,
        "memory_that_the_program_has_pinned_can_be_registered",
        |d| {
            let (basic, pages) = (Basic::on(d), Pages::new(2));
            cuda!(cuCtxSetCurrent(cuda_primary_context(cuda_ordinal(d))));
            cuda!(cuMemHostRegister_v2(pages.address, 2 * PAGE, 0u32));
            super::registration::assert_usable(&basic, &d.register(pages.at(8), PAGE), PAGE);
            // It fails if the library has undone the program's pinning.
            cuda!(cuMemHostUnregister(pages.address));
        },
    );
}

fn sync_in_the_driver(d: Device) {
    let (basic, queue, state) = (Basic::on(d), d.queue(), word(d, OL_ALLOC_TYPE_HOST));
    let hold = basic.hold(&queue, &state, 1);
    (2..=500).for_each(|value| basic.mix(&queue, &state, value));
    hold.release();
    cuda!(cuCtxSynchronize());
    assert_eq!(state.peek::<u64>(), mixed(1..=500));
    if rig() != Rig::Gpu {
        assert_eq!(driver::CUDA.calls("cuGraph*"), 0);
    }
}

/// The suite opens the driver with `dlopen` at its first call, as a static CUDA runtime does.
fn late_use(s: &mut Suite) {
    s.unstarted("a_late_sync_in_the_driver_covers_every_launch", || {
        let d = start();
        d.require(OL_PLATFORM_BACKEND_CUDA);
        sync_in_the_driver(d);
    })
    .env("OFFLOAD_BATCH", "auto")
    .on(CUDA_RIGS);
    s.test("the_log_says_why_nothing_is_batched", |d| drop(d.queue()))
        .env("OFFLOAD_BATCH", "auto")
        .env("OFFLOAD_LOG", "info")
        .on(&[Rig::Cuda])
        .once()
        .check_output(|ended| assert!(ended.stderr.contains("OFFLOAD_BATCH=on")));
    s.test("a_block_above_8_kib_starts_a_driver_allocation", |d| {
        let sizes = [8 * KIB + 1, 100 * KIB, 256 * KIB].repeat(3);
        for block in Vec::from_iter(sizes.iter().map(|&it| d.alloc(OL_ALLOC_TYPE_DEVICE, it))) {
            const RANGE_START: i32 = 11;
            let mut start = 0usize;
            cuda!(cuPointerGetAttribute(
                &raw mut start,
                RANGE_START,
                block.address
            ));
            assert_eq!(start, block.address);
        }
    })
    .on(&[Rig::Cuda]);
}

fn detection(s: &mut Suite) {
    test(
        s,
        "devices_open_at_once_if_libcuda_was_loaded",
        assert_open_and_current,
    );
    s.unstarted("devices_open_at_once_if_libcudart_was_loaded", || {
        // The real one loads the driver only at its first call, so an empty one will do.
        load_empty_library("libcudart.so.12");
        assert_open_and_current(start());
    })
    .on(CUDA_RIGS)
    .once();
    s.unstarted("a_context_that_was_active_outlives_the_library", || {
        cuda!(cuInit(0u32));
        let (context, mut address, mut seen) = (cuda_primary_context(0), 0usize, 0u64);
        cuda!(cuCtxSetCurrent(context));
        cuda!(cuMemAlloc_v2(&raw mut address, 8usize));
        let d = start();
        d.require(OL_PLATFORM_BACKEND_CUDA);
        Basic::on(d).store(None, &d.place(address), 9);
        ok!(olShutDown());
        cuda!(cuCtxSetCurrent(context));
        cuda!(cuMemcpyDtoH_v2(&raw mut seen, address, 8usize));
        assert_eq!(seen, 9);
    })
    .on(CUDA_RIGS)
    .once();
}

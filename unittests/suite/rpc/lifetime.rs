//! When the server runs, and what it finishes before a wait returns or a program goes.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use unittests::prelude::*;

use super::library::check_host_calls;
use super::{DeviceTest, add_letters, address, own_text, sum};

pub fn register(s: &mut Suite) {
    s.group("cache");
    s.test("a_kernels_malloc_has_what_was_just_freed", |d| {
        const TENTH: usize = 50 << 20;
        let _loaded = d.program("rpc");
        drop(Vec::from_iter(
            (0..9).map(|_| d.alloc(OL_ALLOC_TYPE_DEVICE, TENTH)),
        ));
        let client = super::client::Client::new(d, "rpc");
        let mut call = client.open_alone(0, super::client::op::MALLOC);
        assert_ne!(call.send(|_| [9 * TENTH as u64]).results(), [0]);
    })
    .env("STAND_IN_CUDA_MEMORY", (500 << 20).to_string())
    .env("STAND_IN_HSA_MEMORY", (500 << 20).to_string())
    .env("OFFLOAD_RPC_PORTS", "1")
    .on(&[Rig::Cuda, Rig::Hsa])
    .once();
    s.group("rpc::lifetime");
    s.test("constructors_and_destructors_print", |d| {
        d.launch(
            None,
            d.program("rpc_lifetime").kernel("speak"),
            Grid::ONE,
            &[],
        );
    })
    .on(Rig::OURS)
    .check_output(|ended| assert_eq!(ended.stdout, "constructed\nrunning\ndestructed\n"));

    s.unstarted("destructors_print_at_shutdown", || {
        start().program("rpc_lifetime").into_raw();
        ok!(olShutDown());
    })
    .on(Rig::OURS)
    .check_output(|ended| assert_eq!(ended.stdout, "constructed\ndestructed\n"));

    s.unstarted(
        "the_server_runs_from_the_first_rpc_image_to_shutdown",
        || {
            for _ in 0..3 {
                let d = start();
                d.launch(None, d.program("basic").kernel("nothing"), Grid::ONE, &[]);
                assert_eq!(server_threads().len(), 0);
                check_host_calls(d, "rpc", Grid::ONE);
                assert!(!server_threads().is_empty());
                ok!(olShutDown());
                eventually(|| server_threads().is_empty());
            }
        },
    )
    .on(Rig::OURS)
    .once();

    s.unstarted("a_last_free_then_shutdown", || {
        let d = start();
        let (program, queue) = (d.program("rpc"), d.queue());
        let (_, list) = blocks(d, 64);
        d.launch(
            &queue,
            program.kernel("release"),
            Grid::new(1, 64),
            args![list.leak().ptr()],
        );
        let _left_to_shutdown = (program.into_raw(), queue.into_raw());
        ok!(olShutDown());
    })
    .on(Rig::OURS)
    .check_output(|ended| assert_eq!(ended.stderr, ""));

    let tests: [(&str, DeviceTest); _] = [
        ("no_polling_without_a_kernel_in_flight", no_polling),
        ("a_wait_covers_a_last_free", last_free),
        (
            "a_copy_to_pageable_memory_follows_a_kernel_that_calls",
            pageable_copy,
        ),
        ("all_devices_and_images_at_once", all_at_once),
        ("string_functions", string_functions),
    ];
    for (name, test) in tests {
        // Without spinning, the server is asleep when a kernel leaves its last packet.
        s.test(name, test)
            .on(Rig::OURS)
            .env("OFFLOAD_RPC_SPIN_US", "0");
    }
    s.test(
        "loading_in_a_loop_keeps_pinned_memory_flat",
        flat_pinned_memory,
    )
    .on(&[Rig::Cuda])
    .own_process();
}

pub fn server_threads() -> Vec<PathBuf> {
    let threads = fs::read_dir("/proc/self/task")
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let serves =
        |thread: &PathBuf| fs::read(thread.join("comm")).is_ok_and(|name| name == b"ol-rpc\n");
    threads.filter(serves).collect()
}

/// New blocks, and a list of them on the device.
fn blocks(d: Device, count: usize) -> (Vec<usize>, Block) {
    let blocks: Vec<_> = (0..count)
        .map(|_| d.alloc(OL_ALLOC_TYPE_DEVICE, 8).leak().address)
        .collect();
    let list = d.alloc_with(OL_ALLOC_TYPE_DEVICE, &blocks);
    (blocks, list)
}

/// The threads come to rest: they are asleep, and not switched to for a long while.
fn no_polling(d: Device) {
    let programs = [d.program("rpc"), d.program("rpc_doorbell")];
    let activity = || -> Vec<String> {
        let of = |thread: &PathBuf| fs::read_to_string(thread.join("status")).unwrap_or_default();
        let status: String = server_threads().iter().map(of).collect();
        let tells = |line: &&str| line.contains("ctxt_switches") || line.starts_with("State");
        status.lines().filter(tells).map(String::from).collect()
    };
    for program in &programs {
        let out = d.zeroed(OL_ALLOC_TYPE_DEVICE, 8);
        d.launch(
            None,
            program.kernel("call_host"),
            Grid::ONE,
            args![address(add_letters), out.ptr()],
        );
    }
    eventually(|| {
        let before = activity();
        std::thread::sleep(Duration::from_millis(300));
        !before.is_empty() && !before.concat().contains("running") && activity() == before
    });
}

fn last_free(d: Device) {
    let program = d.program("rpc");
    for _ in 0..50 {
        let (blocks, list) = blocks(d, 1);
        d.launch(
            None,
            program.kernel("release"),
            Grid::ONE,
            args![list.ptr()],
        );
        refused!(OL_ERRC_INVALID_ARGUMENT, olMemFree(blocks[0] as _));
    }
}

fn pageable_copy(d: Device) {
    const ITEMS: usize = 64;
    let (program, queue) = (d.program("rpc"), d.queue());
    let (results, mut back) = (d.zeroed(OL_ALLOC_TYPE_DEVICE, 8 * ITEMS), [0u64; ITEMS]);
    let arguments = args![address(add_letters), results.ptr()];
    d.launch(
        &queue,
        program.kernel("call_host"),
        Grid::new(1, ITEMS as u32),
        arguments,
    );
    copy(&queue, Place::of_mut(&mut back), *results, 8 * ITEMS);
    assert_eq!(back, std::array::from_fn(|id| sum(own_text(id).as_bytes())));
}

fn all_at_once(_: Device) {
    std::thread::scope(|scope| {
        for d in devices() {
            for image in ["rpc", "rpc", "rpc_doorbell"] {
                scope.spawn(move || check_host_calls(d, image, Grid::new(2, 32)));
            }
        }
    });
}

/// They need no host, so their image gets no client.
fn string_functions(d: Device) {
    let (program, failed) = (d.program("strings"), d.zeroed(OL_ALLOC_TYPE_DEVICE, 4));
    let text = d.alloc_with(OL_ALLOC_TYPE_DEVICE, b"hello world\0");
    d.launch(
        None,
        program.kernel("check"),
        Grid::ONE,
        args![failed.ptr(), text.ptr()],
    );
    assert_eq!(failed.read::<u32>(1), [0], "the line that failed");
    program
        .try_symbol("__llvm_rpc_client", OL_SYMBOL_KIND_GLOBAL_VARIABLE)
        .refused(OL_ERRC_NOT_FOUND);
}

fn flat_pinned_memory(d: Device) {
    let round = || {
        let _first = d.program("rpc");
        check_host_calls(d, "rpc_doorbell", Grid::ONE);
        driver::CUDA.live_bytes("pinned")
    };
    let with_one_loaded = round();
    for _ in 0..20 {
        round();
    }
    eventually(|| driver::CUDA.live_bytes("pinned") < with_one_loaded);
}

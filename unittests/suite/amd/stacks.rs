//! Scratch memory, which holds the kernels' stacks.

use unittests::prelude::*;

use super::controls::{only_dispatch, pause, record};
use super::{HSA, variant};

const STACK_SIZE: &str = "LIBOMPTARGET_STACK_SIZE";

pub fn register(s: &mut Suite) {
    s.group("amd::stacks");
    // Each kernel takes 2 GiB of the gfx90a's 4.
    s.test("kernels_that_do_not_fit_side_by_side_take_turns", |d| {
        assert!(waits_among_six_queues(d, 256) > 0);
    })
    .on(HSA)
    .once()
    .env(STACK_SIZE, "131056");
    s.test("kernels_that_fit_wait_for_no_other_queue", |d| {
        assert_eq!(waits_among_six_queues(d, 64), 0);
    })
    .on(HSA)
    .once()
    .env("LIBOMPTARGET_AMDGPU_NUM_HSA_QUEUES", "6")
    .env(STACK_SIZE, "131056");

    for (rocm, gpu, image, largest) in [
        ("6.3", "gfx1100", "gfx1100", 262_112),
        ("7.1", "gfx1100", "gfx1100.wave64", 131_056),
        ("6.3", "gfx1201", "gfx12-generic.v6", 262_112),
        ("7.0", "gfx1201", "gfx12-generic.v6", 262_112),
        ("7.1", "gfx1201", "gfx12-generic.v6", 2_097_088),
    ] {
        for stack in [largest, largest + 4] {
            s.test(
                format!("{stack}_bytes_for_{image}_on_rocm_{rocm}"),
                move |d| {
                    let (program, out) = (
                        d.try_load(&variant(image)),
                        d.try_alloc(OL_ALLOC_TYPE_HOST, 4),
                    );
                    if stack > largest {
                        // The constructors have a dynamic stack too.
                        program.refused(OL_ERRC_OUT_OF_RESOURCES).mentions(largest);
                        return;
                    }
                    let (program, out) = (program.unwrap(), out.unwrap());
                    let kernel = program.kernel("recurse");
                    let sent =
                        only_dispatch(|| d.launch(None, kernel, Grid::ONE, args![out.ptr(), 10]));
                    assert_eq!((sent.private_segment_size, out.peek()), (stack, 55u32));
                },
            )
            .on(HSA)
            .env("ROCR_VISIBLE_DEVICES", "1")
            .env("STAND_IN_HSA_ROCM", rocm)
            .env("STAND_IN_HSA_RADEON", gpu)
            .env(STACK_SIZE, stack.to_string())
            .once();
        }
    }
}

/// Starts a recursive kernel of so many waves on each queue, and counts the packets that wait for
/// a signal.
fn waits_among_six_queues(d: Device, waves: u32) -> usize {
    let program = d.program("amd");
    let lanes = [(); 6].map(|()| (d.queue(), d.zeroed(OL_ALLOC_TYPE_DEVICE, 4)));
    let (kernel, grid) = (program.kernel("recurse"), Grid::new(waves, 1));
    pause(true);
    let packets = record(|| {
        for (queue, out) in &lanes {
            d.launch(queue, kernel, grid, args![out.ptr(), 10]);
        }
    });
    pause(false);
    for (queue, out) in &lanes {
        queue.sync();
        assert_eq!(out.read::<u32>(1), [55]);
    }
    let waits = packets.iter().filter_map(|packet| packet.dependencies());
    waits.filter(|signals| !signals.is_empty()).count()
}

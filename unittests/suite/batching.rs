//! How many calls a repeated step takes to reach a busy CUDA device.

use unittests::prelude::*;

use crate::support::*;

const STEPS: u64 = 40;

/// The driver calls that submit work. Patching a graph's node submits nothing.
fn submissions() -> u64 {
    let names = ["cuLaunchKernel*", "cuGraphLaunch", "cuMemset*", "cuMemcpy*"];
    names.iter().map(|name| driver::CUDA.calls(name)).sum()
}

/// Gives the operations and the submitting calls of the later steps. Each step is a fill and
/// `kernels` launches, with a device copy after every fourth, behind a kernel that keeps the device
/// busy.
fn repeat_step(d: Device, kernels: u64) -> (u64, u64) {
    let (basic, queue) = (Basic::on(d), d.queue());
    let (words, done) = (
        d.zeroed(OL_ALLOC_TYPE_DEVICE, 16),
        word(d, OL_ALLOC_TYPE_HOST),
    );
    let (mut operations, mut calls) = (0, 0);
    for step in 0..2 * STEPS {
        let before = submissions();
        let hold = basic.hold(&queue, &done, step);
        fill(&queue, *words, &[0], 8);
        for kernel in 1..=kernels {
            basic.mix(&queue, &words, step + kernel);
            if kernel % 4 == 0 {
                copy(&queue, words.at(8), *words, 8);
            }
        }
        let end = queue.event();
        hold.release();
        end.sync();
        if step >= STEPS {
            operations += 2 + kernels + kernels / 4;
            calls += submissions() - before;
        }
        assert_eq!(words.read::<u64>(2), [mixed(step + 1..=step + kernels); 2]);
    }
    (operations, calls)
}

pub fn register(s: &mut Suite) {
    s.group("batching");
    for kernels in [12, 24] {
        let name = format!("a_step_of_{kernels}_kernels_takes_a_third_of_llvms_calls");
        s.test(name, move |d| {
            let (operations, calls) = repeat_step(d, kernels);
            match rig().is_llvm() {
                true => assert_eq!(calls, operations),
                false => assert!(3 * calls <= operations, "{calls} calls for {operations}"),
            }
        })
        .own_process()
        .on(&[Rig::Cuda, Rig::LlvmCuda])
        .once();
    }
    s.test(
        "a_launch_with_a_wait_behind_it_goes_straight_to_the_driver",
        |d| {
            let (basic, queue, out) = (Basic::on(d), d.queue(), word(d, OL_ALLOC_TYPE_HOST));
            (0..100).for_each(|value| basic.store(&queue, &out, value));
            for value in 0..100 {
                queue.sync();
                let before = driver::CUDA.calls("cuLaunchKernel*");
                basic.store(&queue, &out, value);
                assert_eq!(driver::CUDA.calls("cuLaunchKernel*"), before + 1);
            }
            queue.sync();
        },
    )
    .own_process()
    .on(&[Rig::Cuda])
    .once();
    s.test("the_demo_is_batched", |_| {
        let mut demo = std::process::Command::new(paths::needed(paths::built("bin/demo")));
        let log = process::run(demo.env_remove("OFFLOAD_BATCH").env("OFFLOAD_LOG", "debug"));
        assert!(log.stderr.contains("opened") && !log.stderr.contains("not batched"));
    })
    .on(&[Rig::Cuda])
    .once();
}

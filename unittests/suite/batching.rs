//! How many calls a repeated step takes to reach a busy CUDA device.

use unittests::prelude::*;

use crate::support::*;

/// A loaded machine can cut batches short for a while, so a test looks for a run of good steps.
const GOOD_STEPS: usize = 10;
const MOST_STEPS: u64 = 2000;

/// The driver calls that submit work. Patching a graph's node submits nothing.
fn submissions() -> u64 {
    let names = ["cuLaunchKernel*", "cuGraphLaunch", "cuMemset*", "cuMemcpy*"];
    names.iter().map(|name| driver::CUDA.calls(name)).sum()
}

/// Repeats a step until `is_good` has held of its operations and its submitting calls several times
/// in a row. A step is a fill and `kernels` launches, with a device copy after every fourth, behind a
/// kernel that keeps the device busy.
fn repeat_step(d: Device, kernels: u64, is_good: fn(u64, u64) -> bool) {
    let (basic, queue) = (Basic::on(d), d.queue());
    let (words, done) = (
        d.zeroed(OL_ALLOC_TYPE_DEVICE, 16),
        word(d, OL_ALLOC_TYPE_HOST),
    );
    let mut good_steps = 0;
    for step in 0..MOST_STEPS {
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
        let is_good = is_good(2 + kernels + kernels / 4, submissions() - before);
        good_steps = if is_good { good_steps + 1 } else { 0 };
        assert_eq!(words.read::<u64>(2), [mixed(step + 1..=step + kernels); 2]);
        if good_steps == GOOD_STEPS {
            return;
        }
    }
    panic!("the steps took too many calls");
}

pub fn register(s: &mut Suite) {
    s.group("batching");
    for kernels in [12, 24] {
        let name = format!("a_step_of_{kernels}_kernels_takes_a_third_of_llvms_calls");
        s.test(name, move |d| match rig().is_llvm() {
            true => repeat_step(d, kernels, |operations, calls| calls == operations),
            false => repeat_step(d, kernels, |operations, calls| 3 * calls <= operations),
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

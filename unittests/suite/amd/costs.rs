//! Packets and HSA calls for each launch, wait and event, in our library and in LLVM's.
//!
//! The GPU is paused while work is submitted, so the counts are those of a busy device and do not
//! depend on timing. `--nocapture` shows them.

use std::fmt;

use unittests::prelude::*;

use super::controls::{pause, record};
use super::{HSA, on_llvm};
use crate::support::{Basic, linger, mixed, read_word, word};

/// Few enough for LLVM's ring of 512 packets.
const CHAIN: u64 = 100;

#[derive(Clone, Copy)]
struct Cost {
    packets: u64,
    calls: u64,
}

impl Cost {
    /// Leaves out `hsa_signal_wait`, which is called again whenever it returns early.
    fn of(work: impl FnOnce()) -> Self {
        let calls = || driver::HSA.calls("hsa_*") - driver::HSA.calls("hsa_signal_wait*");
        let before = calls();
        let packets = record(work).len() as u64;
        let calls = calls() - before;
        Self { packets, calls }
    }
}

impl fmt::Debug for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} packets, {} calls", self.packets, self.calls)
    }
}

#[derive(Debug)]
struct Costs {
    chain_of_launches: Cost,
    wait_that_sleeps: Cost,
    launch_on_an_idle_queue: Cost,
    event: Cost,
    launch_after_an_event_wait: Cost,
}

fn measure(d: Device) -> Costs {
    let (basic, state) = (Basic::on(d), word(d, OL_ALLOC_TYPE_DEVICE));
    let (queue, other) = (d.queue(), d.queue());
    let round = || {
        state.write(&[0u64]);
        pause(true);
        let chain = Cost::of(|| (1..=CHAIN).for_each(|value| basic.mix(&queue, &state, value)));
        let wait = Cost::of(|| sync_asleep(&queue));
        pause(true);
        let launch = Cost::of(|| basic.mix(&queue, &state, CHAIN + 1));
        let mut made = None;
        let event = Cost::of(|| made = Some(queue.event()));
        let joined = Cost::of(|| {
            other.wait_for(&made);
            basic.mix(&other, &state, CHAIN + 2);
        });
        pause(false);
        other.sync();
        queue.sync();
        assert_eq!(read_word(&state), mixed(1..=CHAIN + 2));
        Costs {
            chain_of_launches: chain,
            wait_that_sleeps: wait,
            launch_on_an_idle_queue: launch,
            event,
            launch_after_an_event_wait: joined,
        }
    };
    // The first rounds fill the pools of signals and kernargs.
    round();
    round();
    round()
}

/// Lets the paused GPU go on only once the wait has reached the HSA runtime.
fn sync_asleep(queue: &Queue) {
    let waits = || driver::HSA.calls("hsa_signal_wait*");
    let before = waits();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            eventually(|| waits() > before);
            linger();
            pause(false);
        });
        queue.sync();
    });
}

pub fn register(s: &mut Suite) {
    s.group("amd::costs");
    s.test("one_packet_a_launch_and_half_of_llvms_calls", |d| {
        let (ours, llvm) = (measure(d), on_llvm(d, measure));
        let figures = format!("ours: {ours:#?}\nLLVM's: {llvm:#?}");
        println!("{figures}");
        assert_eq!(ours.chain_of_launches.packets, CHAIN, "{figures}");
        assert_eq!(ours.launch_on_an_idle_queue.packets, 1, "{figures}");
        assert!(ours.wait_that_sleeps.packets <= 1, "{figures}");
        // One packet waits for the event, and one is the launch.
        let joined = ours.event.packets + ours.launch_after_an_event_wait.packets;
        assert!(joined <= 2, "{figures}");

        let chain = |costs: &Costs| costs.chain_of_launches.calls + costs.wait_that_sleeps.calls;
        assert!(2 * chain(&ours) <= chain(&llvm), "{figures}");
        let single = |costs: &Costs| costs.launch_on_an_idle_queue.calls;
        assert!(2 * single(&ours) <= single(&llvm), "{figures}");
    })
    .on(HSA)
    .own_process();
}

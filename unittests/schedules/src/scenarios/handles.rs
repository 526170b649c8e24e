//! Destroying objects that other threads are using.

use super::tools::{Count, Lane, Loaded, restless_clock, together};
use crate::error::Result;
use crate::mock::{Body, Kind};
use crate::runtime::RUNTIME;
use crate::types::Errc;

super::scenarios![
    a_queue_is_destroyed_while_in_use,
    a_queue_is_destroyed_while_its_stream_is_asked_for,
    a_stale_event_never_names_a_new_one,
    a_program_is_destroyed_while_in_use,
];

/// Whether the call worked. It may only fail with `code`.
fn works<T>(result: Result<T>, code: Errc) -> bool {
    result
        .inspect_err(|cause| assert_eq!(cause.code(), code, "{cause}"))
        .is_ok()
}

/// Each launch is either refused with `code`, or runs.
fn launch_until_refused(lane: Lane, code: Errc) {
    let count = Count::new();
    let launch = |turn: &usize| works(lane.try_launch(Body::new(count.turn(*turn))), code);
    count.wait_for((0..3).take_while(launch).count());
}

fn a_queue_is_destroyed_while_in_use() {
    let (lane, count, destroyed) = (Lane::anywhere(), Count::new(), Count::new());
    let end = lane.some_steps(count, 0);
    let destroy = || {
        if works(RUNTIME.queues.destroy(lane.queue), Errc::InvalidQueue) {
            destroyed.raise();
        }
        // It may get the old one's slot and stream.
        let heir = lane.loaded.lane();
        assert!(
            RUNTIME.queues.get(lane.queue).is_err(),
            "a destroyed queue lives on"
        );
        heir.kernel(|| ());
        heir.sync();
    };
    let wait = || assert!(!works(lane.try_sync(), Errc::InvalidQueue) || count.get() == end);
    together(&[&destroy, &destroy, &wait, &|| {
        launch_until_refused(lane, Errc::InvalidQueue)
    }]);
    assert_eq!(destroyed.get(), 1);
    count.wait_for(end);
}

fn a_queue_is_destroyed_while_its_stream_is_asked_for() {
    let queue = Loaded::on(Kind::LikeCuda).lane().queue;
    let ask = || _ = works(RUNTIME.queues.native_stream(queue), Errc::InvalidQueue);
    together(&[&ask, &|| RUNTIME.queues.destroy(queue).unwrap()]);
}

fn a_stale_event_never_names_a_new_one() {
    let (lane, destroyed) = (Lane::anywhere(), Count::new());
    let (other, old) = (lane.loaded.lane(), lane.event());
    let replace = || {
        if works(RUNTIME.events.destroy(old), Errc::InvalidEvent) {
            destroyed.raise();
        }
        let new = other.event();
        assert_ne!(new.bits(), old.bits());
        RUNTIME
            .events
            .destroy(new)
            .expect("two events had one handle");
    };
    let look = || {
        for event in (0..3).filter_map(|_| RUNTIME.events.get(old).ok()) {
            assert_eq!(
                event.queue().bits(),
                lane.queue.bits(),
                "it is another event"
            );
        }
    };
    together(&[&replace, &replace, &look]);
    assert_eq!(destroyed.get(), 1);
}

fn a_program_is_destroyed_while_in_use() {
    let lane = Lane::anywhere();
    let other = lane.loaded.lane();
    other.step(|| ());
    together(&[
        &|| launch_until_refused(lane, Errc::InvalidArgument),
        &|| launch_until_refused(other, Errc::InvalidArgument),
        &|| RUNTIME.programs.destroy(lane.loaded.program).unwrap(),
        &restless_clock,
    ]);
}

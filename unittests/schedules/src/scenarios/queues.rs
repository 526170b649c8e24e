//! Order, waits and wake-ups. Several wait on a [`Count`] and not through the library, because a
//! thread that waits there also drains the backlog, and so would cover for a worker that never came.

use std::schedule::choose;

use super::tools::{Count, Lane, Loaded, together};
use crate::mock::{Body, Kind, add_to_stream};
use crate::runtime::RUNTIME;
use crate::types::Errc;

super::scenarios![
    submitters_and_waiters_share_a_queue,
    work_finishes_with_no_further_call,
    an_event_never_waits_for_later_work,
    a_parked_follower_is_woken,
    a_host_function_that_awaits_another_queue_is_woken,
    queues_follow_each_other_in_turn,
    waiters_and_a_worker_drain_one_backlog,
    a_shared_driver_has_each_launch_on_return,
    the_programs_own_work_keeps_its_place,
    host_functions_that_await_each_other_get_an_error,
    a_host_function_that_awaits_its_follower_gets_an_error,
];

fn submitters_and_waiters_share_a_queue() {
    let lane = Lane::anywhere();
    let user = || {
        let count = Count::new();
        let end = lane.some_steps(count, 0);
        lane.sync();
        assert_eq!(count.get(), end, "a wait ended early");
    };
    together(&[&user, &user, &user]);
}

fn work_finishes_with_no_further_call() {
    let lane = Lane::anywhere();
    let user = || {
        let count = Count::new();
        let end = lane.some_steps(count, 0);
        count.wait_for(end);
        count.wait_for(lane.some_steps(count, end));
    };
    together(&[&user, &user]);
}

fn an_event_never_waits_for_later_work() {
    let (lane, count, passed) = (Lane::anywhere(), Count::new(), Count::new());
    let follower = lane.neighbour();
    let end = lane.some_steps(count, 0);
    let event = lane.event();
    let pass = move || {
        assert_eq!(count.get(), end, "an event was reached early");
        passed.raise();
    };
    together(&[
        &|| lane.step(|| passed.wait_for(2)),
        &|| {
            RUNTIME.sync_event(event).unwrap();
            pass();
        },
        &|| {
            follower.follow(event);
            follower.step(pass);
        },
    ]);
    passed.wait_for(2);
}

fn a_parked_follower_is_woken() {
    let (leader, count, done) = (Lane::anywhere(), Count::new(), Count::new());
    let followers = [leader.neighbour(), leader.neighbour()];
    let follow = |lane: Lane, turn: usize| {
        leader.host(count.turn(turn));
        lane.follow(leader.event());
        lane.step(move || {
            assert!(count.get() > turn, "a follower ran early");
            done.raise();
        });
    };
    for first in [0, 2, 4] {
        follow(followers[0], first);
        follow(followers[1], first + 1);
        done.wait_for(first + 2);
    }
}

fn a_host_function_that_awaits_another_queue_is_woken() {
    let (lane, done) = (Lane::anywhere(), Count::new());
    let other = lane.neighbour();
    lane.host(move || {
        for turn in 0..6 {
            other.host(done.turn(turn));
            other.sync();
        }
        done.turn(6)();
    });
    done.wait_for(7);
}

/// Fences go back to the pool here, and are armed again.
fn queues_follow_each_other_in_turn() {
    let (first, count) = (Lane::anywhere(), Count::new());
    let lanes = [first, first.neighbour()];
    let relay = || {
        let mut end = 0;
        for leg in 0..4 {
            let (lane, next) = (lanes[leg % 2], lanes[1 - leg % 2]);
            end = lane.some_steps(count, end);
            let event = lane.event();
            next.follow(event);
            RUNTIME.events.destroy(event).unwrap();
        }
        count.wait_for(end);
    };
    together(&[&relay, &|| lanes.into_iter().for_each(Lane::sync)]);
}

fn waiters_and_a_worker_drain_one_backlog() {
    /// Enough for batching to begin.
    const LAUNCHES: usize = 36;
    let (lane, count) = (Loaded::on(Kind::LikeCuda).lane(), Count::new());
    let first = if choose(4) == 0 {
        (0..LAUNCHES).for_each(|turn| lane.kernel(count.turn(turn)));
        LAUNCHES
    } else {
        lane.host(count.turn(0));
        lane.kernel(count.turn(1));
        2
    };
    let waiter = || {
        lane.sync();
        assert!(count.get() >= first, "a wait ended early");
    };
    together(&[&waiter, &waiter, &|| {
        count.wait_for(lane.some_steps(count, first))
    }]);
}

fn a_shared_driver_has_each_launch_on_return() {
    let lane = Loaded::on(Kind::Shared).lane();
    let user = || {
        for _ in 0..2 {
            let body = Body::new(|| ());
            lane.try_launch(body).unwrap();
            assert!(
                body.has_reached_the_driver(),
                "a launch was left to another thread"
            );
        }
    };
    together(&[&user, &user, &user, &|| lane.sync()]);
}

fn the_programs_own_work_keeps_its_place() {
    let lane = Loaded::on(Kind::LikeCuda).lane();
    let user = || {
        let count = Count::new();
        let turn = lane.some_steps(count, 0);
        let native = RUNTIME.queues.native_stream(lane.queue).unwrap();
        add_to_stream(native, count.turn(turn));
        lane.step(count.turn(turn + 1));
        add_to_stream(native, count.turn(turn + 2));
        match choose(3) {
            0 => lane.sync(),
            1 => RUNTIME.sync_event(lane.event()).unwrap(),
            _ => {
                let follower = lane.neighbour();
                follower.follow(lane.event());
                follower.sync();
            }
        }
        assert_eq!(count.get(), turn + 3, "a wait ended early");
    };
    together(&[&user, &user]);
}

fn host_functions_that_await_each_other_get_an_error() {
    let (first, queued, refused, done) =
        (Lane::anywhere(), Count::new(), Count::new(), Count::new());
    let second = first.neighbour();
    for (lane, other) in [(first, second), (second, first)] {
        lane.host(move || {
            queued.wait_for(1);
            if let Err(cause) = other.try_sync() {
                assert_eq!(cause.code(), Errc::InvalidQueue);
                refused.raise();
            }
            done.raise();
        });
    }
    queued.raise();
    done.wait_for(2);
    assert!(refused.get() > 0, "each ended before the other");
}

fn a_host_function_that_awaits_its_follower_gets_an_error() {
    let (leader, stage) = (Lane::anywhere(), Count::new());
    let follower = leader.neighbour();
    leader.host(move || {
        stage.wait_for(1);
        assert_eq!(follower.try_sync().unwrap_err().code(), Errc::InvalidQueue);
        stage.raise();
    });
    follower.follow(leader.event());
    follower.step(stage.turn(2));
    stage.raise();
    stage.wait_for(3);
}

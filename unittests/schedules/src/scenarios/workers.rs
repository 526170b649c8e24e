//! The pool of threads: its start, growth, shrinking and stop.

use std::schedule::settle;

use super::tools::{Count, Lane, restless_clock, together};
use crate::runtime::RUNTIME;

super::scenarios![
    other_queues_go_on_beside_blocked_host_functions,
    jobs_arrive_while_idle_workers_leave,
    a_stop_finishes_the_work_and_a_start_follows,
    users_start_and_stop_at_once,
    a_stop_outlasts_a_blocked_host_function,
];

/// Host functions of which none ends before all have begun, so each needs a thread.
fn meet(lanes: &[Lane], arrived: &'static Count, everyone: usize) {
    for lane in lanes {
        lane.host(move || {
            arrived.raise();
            arrived.wait_for(everyone);
        });
    }
}

fn three_lanes() -> [Lane; 3] {
    let first = Lane::anywhere();
    [first, first.loaded.lane(), first.loaded.lane()]
}

fn other_queues_go_on_beside_blocked_host_functions() {
    let (lanes, arrived) = (three_lanes(), Count::new());
    let free = lanes[0].neighbour();
    together(&[&|| meet(&lanes, arrived, 4), &|| {
        let count = Count::new();
        count.wait_for(free.some_steps(count, 0));
        free.sync();
        arrived.raise();
    }]);
    arrived.wait_for(4);
}

fn jobs_arrive_while_idle_workers_leave() {
    let lanes = three_lanes();
    let round = || {
        let arrived = Count::new();
        meet(&lanes, arrived, lanes.len());
        arrived.wait_for(lanes.len());
    };
    round();
    settle();
    together(&[&round, &restless_clock]);
    round();
}

fn a_stop_finishes_the_work_and_a_start_follows() {
    let (lane, count) = (Lane::anywhere(), Count::new());
    let (follower, end) = (lane.neighbour(), lane.some_steps(count, 0));
    follower.follow(lane.event());
    // Work may add more work while the stop waits.
    follower.host(move || lane.step(count.turn(end)));
    RUNTIME.stop().unwrap();
    assert_eq!(count.get(), end + 1, "a stop left work undone");
    RUNTIME.start(&Default::default()).unwrap();
    count.wait_for(Lane::anywhere().some_steps(count, end + 1));
}

fn users_start_and_stop_at_once() {
    let user = || {
        RUNTIME.start(&Default::default()).unwrap();
        let count = Count::new();
        count.wait_for(Lane::anywhere().some_steps(count, 0));
        RUNTIME.stop().unwrap();
    };
    together(&[&user, &user, &|| RUNTIME.stop().unwrap()]);
    RUNTIME.start(&Default::default()).unwrap();
}

fn a_stop_outlasts_a_blocked_host_function() {
    let (lane, stage) = (Lane::anywhere(), Count::new());
    lane.host(|| stage.wait_for(1));
    lane.step(stage.turn(1));
    let stop = || {
        RUNTIME.stop().unwrap();
        assert_eq!(stage.get(), 2, "a stop left work undone");
    };
    together(&[&stop, &|| {
        restless_clock();
        stage.raise();
    }]);
    RUNTIME.start(&Default::default()).unwrap();
}

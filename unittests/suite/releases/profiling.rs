//! Profiled events, and the time between them.

use std::time::{Duration, Instant};

use unittests::prelude::*;

use super::test;
use crate::support::*;

const PAUSE: Duration = Duration::from_millis(20);

fn event(queue: &Queue, flags: u32) -> Event {
    let mut event = null_mut();
    ok!(olxCreateEvent(queue.raw(), flags, &mut event));
    Event::from_raw(event)
}

pub fn profiled(queue: &Queue) -> Event {
    event(queue, OLX_EVENT_FLAGS_ENABLE_PROFILING)
}

pub fn elapsed(start: &Event, end: &Event) -> Outcome<f32> {
    let mut milliseconds = f32::NAN;
    call!(olxGetEventElapsedTime(
        start.raw(),
        end.raw(),
        &mut milliseconds
    ))?;
    Ok(milliseconds)
}

/// The interval holds a pause, and lies within the test. The clocks may differ by a tenth.
#[track_caller]
fn assert_holds_the_pause(milliseconds: f32, began: Instant) {
    let [least, most] = [PAUSE, began.elapsed()].map(|time| time.as_secs_f32() * 1e3);
    assert!(
        (0.9 * least..1.1 * most).contains(&milliseconds),
        "{milliseconds} ms of {most}"
    );
}

pub fn register(s: &mut Suite) {
    s.group("profiled_events");
    test(s, "time_a_kernel_and_not_the_wait_after_it", |d| {
        let (basic, queue, out) = (Basic::on(d), d.queue(), word(d, OL_ALLOC_TYPE_DEVICE));
        let (began, start) = (Instant::now(), profiled(&queue));
        start.sync();
        let hold = basic.hold(&queue, &out, 5);
        let end = profiled(&queue);
        std::thread::sleep(PAUSE);
        assert!(!end.is_complete());
        hold.release();
        // It waits for the end by itself.
        let time = elapsed(&start, &end).unwrap();
        assert_holds_the_pause(time, began);
        assert_eq!(read_word(&out), 5);

        queue.destroy();
        linger();
        assert_eq!(elapsed(&start, &end).unwrap(), time);
        assert_eq!(elapsed(&end, &start).unwrap(), -time);
        assert_eq!(elapsed(&end, &end).unwrap(), 0.0);
    });
    test(s, "follow_host_functions_and_other_queues", |d| {
        let (first, second, began) = (d.queue(), d.queue(), Instant::now());
        let start = profiled(&first);
        first.host_function(|| std::thread::sleep(PAUSE));
        second.wait_for([&profiled(&first)]);
        assert_holds_the_pause(elapsed(&start, &profiled(&second)).unwrap(), began);
    });
    test(s, "keep_their_order_among_batches_and_copies", |d| {
        let (basic, queue) = (Basic::on(d), d.queue());
        let [state, copied] = [(); 2].map(|()| word(d, OL_ALLOC_TYPE_DEVICE));
        let events = Vec::from_iter((0..6).map(|step| {
            (20 * step..20 * step + 20).for_each(|value| basic.mix(&queue, &state, value));
            copy(&queue, *copied, *state, 8);
            profiled(&queue)
        }));
        for [start, end] in events.array_windows() {
            assert!(elapsed(start, end).unwrap() > 0.0);
        }
        assert_eq!(read_word(&copied), mixed(0..120));
    });
    test(s, "may_be_destroyed_early_and_leave_nothing", |d| {
        let queue = d.queue();
        let gate = queue.gate();
        drop(profiled(&queue));
        profiled(&queue).into_raw();
        drop((gate, queue));
        shut_down_leaving_nothing(d);
        start();
    })
    .own_process();
    test(s, "plain_ones_ask_nothing_of_the_driver", |d| {
        let (queue, driver) = (d.queue(), Driver::stand_in_of(d));
        let before = driver.calls("*");
        assert!(event(&queue, OLX_EVENT_FLAGS_NONE).is_complete());
        assert_eq!(driver.calls("*"), before);
    })
    .on(&[Rig::Cuda, Rig::Hsa])
    .own_process();
    test(s, "an_unprofiled_event_is_refused", |d| {
        let queue = d.queue();
        let timed = profiled(&queue);
        for plain in [
            queue.event(),
            event(&queue, OLX_EVENT_FLAGS_NONE),
            event(&queue, 3),
        ] {
            elapsed(&plain, &timed)
                .refused(OL_ERRC_INVALID_ARGUMENT)
                .mentions("start");
            elapsed(&timed, &plain)
                .refused(OL_ERRC_INVALID_ARGUMENT)
                .mentions("end");
        }
    });
    test(s, "bad_handles_and_pointers_are_refused", |d| {
        let queue = d.queue();
        let (timed, dead) = (profiled(&queue), borrowed_event(profiled(&queue).destroy()));
        elapsed(&timed, &dead).refused(OL_ERRC_INVALID_EVENT);
        elapsed(&borrowed_event(null_mut()), &timed).refused(OL_ERRC_INVALID_NULL_HANDLE);
        refused!(
            OL_ERRC_INVALID_NULL_POINTER,
            olxGetEventElapsedTime(timed.raw(), timed.raw(), null_mut())
        );
    });
    test(s, "two_devices_are_refused", |d| {
        let (own, other) = (d.queue(), d.others()[0].queue());
        elapsed(&profiled(&own), &profiled(&other)).refused(OL_ERRC_INVALID_DEVICE);
        elapsed(&profiled(&own), &other.event()).refused(OL_ERRC_INVALID_ARGUMENT);
    });
    test(s, "a_trap_is_reported", |d| {
        let (program, queue) = (d.program("trap"), d.queue());
        let start = profiled(&queue);
        start.sync();
        let gate = queue.gate();
        d.launch(&queue, program.kernel("trap"), Grid::ONE, &[]);
        let end = profiled(&queue);
        gate.open();
        elapsed(&start, &end).refused(OL_ERRC_BACKEND_FAILURE);
        program.into_raw();
    })
    .own_process();
}

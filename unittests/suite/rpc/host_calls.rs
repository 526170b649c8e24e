//! The API from inside a host call: it works, or fails where it could only deadlock.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use unittests::prelude::*;

use super::{DeviceTest, address};

type Action<'a> = &'a (dyn Fn() + Sync);

extern "C" fn run_action(data: *mut c_void) -> u64 {
    // SAFETY: the kernel passes on the address that `launch` gave it, which outlives the kernel.
    let action = unsafe { **data.cast::<*const Action<'_>>() };
    action();
    0
}

/// Launches a kernel that runs `action` on the host. The caller waits for it.
fn launch(d: Device, program: &Program, queue: &Queue, action: &Action<'_>) {
    let arguments = args![address(run_action), std::ptr::from_ref(action)];
    d.launch(
        queue,
        program.kernel("call_host_with"),
        Grid::ONE,
        arguments,
    );
}

/// Runs `action` in a host call, and gives it the calling kernel's program and queue.
pub fn inside(d: Device, action: impl Fn(&Program, &Queue) + Sync) {
    let (program, queue, ran) = (d.program("rpc"), d.queue(), Latch::default());
    let action: Action<'_> = &|| {
        action(&program, &queue);
        ran.raise();
    };
    launch(d, &program, &queue, &action);
    queue.sync();
    assert!(ran.is_raised());
}

pub fn register(s: &mut Suite) {
    s.group("rpc::api_in_host_calls");
    let tests: [(&str, DeviceTest); _] = [
        ("memory_and_other_queues_work", other_work),
        ("a_kernel_that_calls_the_host_works", nested_call),
        ("waiting_for_the_calling_kernel_fails", own_queue),
        (
            "waiting_for_a_queue_behind_the_caller_fails",
            dependent_queues,
        ),
        ("two_callers_that_wait_for_themselves_fail", two_own_queues),
        ("loading_works_or_fails", load),
        ("the_calling_program_can_be_destroyed", destroy_caller),
        ("the_last_shutdown_fails", shut_down),
    ];
    for (name, test) in tests {
        s.test(name, test)
            .on(Rig::OURS)
            .env("OFFLOAD_RPC_PORTS", "4");
    }
    s.group("rpc::blocking");
    s.test("a_trap_beside_a_call_costs_no_port", trap)
        .on(&[Rig::Cpu])
        .env("OFFLOAD_RPC_PORTS", "1");
}

/// The wait ends though the call is blocked, and its port is free again afterwards.
fn trap(d: Device) {
    if d.info::<u32>(OL_DEVICE_INFO_NUM_COMPUTE_UNITS) < 2 {
        skip("needs two groups to run at once");
    }
    let (program, entered) = (d.program("rpc"), d.zeroed(OL_ALLOC_TYPE_HOST, 4));
    let waited = Latch::default();
    let action: Action<'_> = &|| {
        entered.poke(1u32);
        waited.wait();
    };
    let arguments = args![address(run_action), &raw const action, entered.ptr()];
    let kernel = program.kernel("trap_beside_a_call");
    d.try_launch(None, kernel, Grid::new(2, 1), arguments)
        .refused(OL_ERRC_BACKEND_FAILURE);
    waited.raise();

    let (queue, ran) = (d.queue(), Latch::default());
    let action: Action<'_> = &|| ran.raise();
    launch(d, &program, &queue, &action);
    queue.sync();
    assert!(ran.is_raised());
}

fn other_work(d: Device) {
    let basic = d.program("basic");
    inside(d, |_, _| {
        let (queue, out) = (d.queue(), d.zeroed(OL_ALLOC_TYPE_DEVICE, 8));
        d.launch(
            &queue,
            basic.kernel("store"),
            Grid::ONE,
            args![out.ptr(), 7u64],
        );
        queue.sync();
        assert_eq!(out.read::<u64>(1), [7]);
    });
}

fn nested_call(d: Device) {
    inside(d, |program, _| {
        let (queue, ran) = (d.queue(), Latch::default());
        let action: Action<'_> = &|| ran.raise();
        launch(d, program, &queue, &action);
        queue.sync();
        assert!(ran.is_raised());
    });
}

fn own_queue(d: Device) {
    let (block, mut back) = (d.alloc(OL_ALLOC_TYPE_DEVICE, 8), [0u64]);
    let back = Place::of_mut(&mut back);
    inside(d, |_, queue| {
        queue
            .try_sync()
            .refused(OL_ERRC_INVALID_QUEUE)
            .mentions("host call");
        queue.event().try_sync().refused(OL_ERRC_INVALID_QUEUE);
        // A copy to pageable memory waits too.
        try_copy(queue, back, *block, 8).refused(OL_ERRC_INVALID_QUEUE);
    });
}

fn dependent_queues(d: Device) {
    inside(d, |_, own| {
        let (near, far) = (d.queue(), d.queue());
        near.wait_for([&own.event()]);
        near.try_sync().refused(OL_ERRC_INVALID_QUEUE);
        // Behind a host function, this wait stays in software.
        near.host_function(|| {});
        far.wait_for([&near.event()]);
        far.try_sync().refused(OL_ERRC_INVALID_QUEUE);
    });
}

fn two_own_queues(d: Device) {
    let (program, queues) = (d.program("rpc"), [d.queue(), d.queue()]);
    let refusals = AtomicUsize::new(0);
    let wait = |queue: &Queue| {
        queue.try_sync().refused(OL_ERRC_INVALID_QUEUE);
        refusals.fetch_add(1, SeqCst);
    };
    let actions: [Action<'_>; 2] = [&|| wait(&queues[0]), &|| wait(&queues[1])];
    for (queue, action) in queues.iter().zip(&actions) {
        launch(d, &program, queue, action);
    }
    queues.iter().for_each(Queue::sync);
    assert_eq!(refusals.load(SeqCst), 2);
}

/// NVIDIA's driver loads nothing while a kernel runs.
fn load(d: Device) {
    let image = d.image("basic");
    inside(d, |_, _| match d.backend() {
        OL_PLATFORM_BACKEND_CUDA => {
            d.try_load(&image)
                .refused(OL_ERRC_UNSUPPORTED)
                .mentions("host call");
        }
        _ => drop(d.try_load(&image).unwrap()),
    });
}

fn destroy_caller(d: Device) {
    let (program, queue) = (d.program("rpc"), d.queue());
    let handle = program.raw() as usize;
    let action: Action<'_> = &|| ok!(olDestroyProgram(handle as _));
    launch(d, &program, &queue, &action);
    queue.sync();
    refused!(
        OL_ERRC_INVALID_ARGUMENT,
        olDestroyProgram(program.into_raw())
    );
}

fn shut_down(d: Device) {
    inside(d, |_, _| {
        refused!(OL_ERRC_INVALID_ARGUMENT, olShutDown()).mentions("host calls");
    });
}

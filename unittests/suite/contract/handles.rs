//! Handles that are dead, made up or of another kind, and the virtual host device's.

use std::mem::ManuallyDrop;

use unittests::prelude::*;

use crate::api::best_group_size;
use crate::support::*;

/// Passes a bad handle to every function that takes one of its kind.
type Probe = fn(Device, usize);
/// Makes an object and gives it up, destroyed if asked.
type Maker = fn(Device, bool) -> usize;

fn assert_no_info(object: &dyn Info, code: ol_errc_t) {
    object
        .try_query(0, 64, Place::of_mut(&mut [0u8; 64]).ptr())
        .refused(code);
    object.try_query_size(0, &mut 0).refused(code);
}

fn probe_platform(_: Device, handle: usize) {
    assert_no_info(&Platform::from_raw(handle as _), OL_ERRC_INVALID_PLATFORM);
}

fn probe_device(d: Device, handle: usize) {
    let (bad, code) = (Device::from_raw(handle as _), OL_ERRC_INVALID_DEVICE);
    let (program, block) = (d.program("basic"), word(d, OL_ALLOC_TYPE_DEVICE));
    assert_no_info(&bad, code);
    assert_cannot_work(bad, code, &program, *block);
    best_group_size(bad, program.kernel("nothing"), 0).refused(code);
    refused!(code, olMemUnregister(bad.raw(), block.ptr()));
    try_copy(None, bad.place(block.address), *block, 8).refused(code);
    try_copy(None, *block, bad.place(block.address), 8).refused(code);
    refused!(
        code,
        olIsValidBinary(bad.raw(), c"image".as_ptr().cast(), 5, &mut false)
    );
}

fn assert_cannot_work(bad: Device, code: ol_errc_t, program: &Program, memory: Place) {
    bad.try_alloc(OL_ALLOC_TYPE_HOST, 8).refused(code);
    bad.try_register(memory, 8).refused(code);
    bad.try_load(b"image").refused(code);
    bad.try_launch(None, program.kernel("nothing"), Grid::ONE, &[])
        .refused(code);
    refused!(code, olCreateQueue(bad.raw(), &mut null_mut()));
}

fn probe_queue(d: Device, handle: usize) {
    extern "C" fn never(_: *mut c_void) {
        panic!("a host function ran on a bad queue");
    }
    let (bad, code) = (borrowed_queue(handle as _), OL_ERRC_INVALID_QUEUE);
    let (program, queue, block) = (d.program("basic"), d.queue(), word(d, OL_ALLOC_TYPE_DEVICE));
    assert_no_info(&*bad, code);
    bad.try_sync().refused(code);
    try_copy(&*bad, *block, Place::of(&[1u64]), 8).refused(code);
    try_fill(&*bad, *block, b"a", 8).refused(code);
    d.try_launch(&*bad, program.kernel("nothing"), Grid::ONE, &[])
        .refused(code);
    refused!(code, olCreateEvent(bad.raw(), &mut null_mut()));
    refused!(code, olWaitEvents(bad.raw(), &mut queue.event().raw(), 1));
    refused!(
        code,
        olLaunchHostFunction(bad.raw(), Some(never), null_mut())
    );
    refused!(code, olDestroyQueue(bad.raw()));
}

fn probe_event(d: Device, handle: usize) {
    let (bad, code, queue) = (
        borrowed_event(handle as _),
        OL_ERRC_INVALID_EVENT,
        d.queue(),
    );
    let good = queue.event();
    assert_no_info(&*bad, code);
    bad.try_sync().refused(code);
    refused!(
        code,
        olWaitEvents(queue.raw(), [good.raw(), bad.raw()].as_mut_ptr(), 2)
    );
    refused!(code, olDestroyEvent(bad.raw()));
}

fn probe_program(d: Device, handle: usize) {
    let (bad, _live) = (
        ManuallyDrop::new(Program::from_raw(handle as _)),
        d.program("basic"),
    );
    bad.try_symbol("nothing", OL_SYMBOL_KIND_KERNEL)
        .refused(OL_ERRC_INVALID_ARGUMENT);
    refused!(OL_ERRC_INVALID_ARGUMENT, olDestroyProgram(bad.raw()));
}

fn probe_symbol(d: Device, handle: usize) {
    let (bad, code) = (Kernel::from_raw(handle as _), OL_ERRC_INVALID_ARGUMENT);
    let _live = Basic::on(d);
    assert_no_info(&bad, code);
    d.try_launch(None, bad, Grid::ONE, &[]).refused(code);
    best_group_size(d, bad, 0).refused(code);
}

/// Keeps the object for good, or destroys it.
fn give_up<T>(object: T, destroy: bool, handle: impl Fn(&T) -> usize) -> usize {
    let handle = handle(&object);
    if !destroy {
        std::mem::forget(object);
    }
    handle
}

const LASTING: [(&str, Maker, Probe); 2] = [
    ("platform", |d, _| d.platform().raw() as _, probe_platform),
    ("device", |d, _| d.raw() as _, probe_device),
];

const DESTRUCTIBLE: [(&str, Maker, Probe); 4] = [
    (
        "queue",
        |d, destroy| give_up(d.queue(), destroy, |it| it.raw() as _),
        probe_queue,
    ),
    (
        "event",
        |d, destroy| give_up(d.queue().event(), destroy, |it| it.raw() as _),
        probe_event,
    ),
    (
        "program",
        |d, destroy| give_up(d.program("basic"), destroy, |it| it.raw() as _),
        probe_program,
    ),
    (
        "symbol",
        |d, destroy| {
            give_up(d.program("basic"), destroy, |it| {
                it.kernel("nothing").raw() as _
            })
        },
        probe_symbol,
    ),
];

pub fn register(s: &mut Suite) {
    s.group("handles");
    let kinds = || LASTING.into_iter().chain(DESTRUCTIBLE);
    // Each probe makes a live object of the kind, which may take the dead one's place.
    for (kind, make, probe) in DESTRUCTIBLE {
        s.test(format!("destroyed_{kind}"), move |d| {
            probe(d, make(d, true))
        });
        s.unstarted(format!("{kind}_from_before_a_restart"), move || {
            let handle = make(start(), false);
            ok!(olShutDown());
            probe(start(), handle);
        })
        .once();
    }
    for (kind, _, probe) in kinds() {
        s.test(format!("made_up_{kind}"), move |d| {
            let junk = [0xabu8; 256];
            for handle in [1, 8, 0xdead_beef, usize::MAX, Place::of(&junk).address] {
                probe(d, handle);
            }
        })
        .once();
        s.test(format!("another_kind_as_{kind}"), move |d| {
            for (_, make, _) in kinds().filter(|(other, ..)| *other != kind) {
                probe(d, make(d, false));
            }
        })
        .own_process()
        .once();
    }
    s.test("the_host_device_runs_and_holds_nothing", |d| {
        let (program, mut memory) = (d.program("basic"), [0u8; 8]);
        assert_cannot_work(
            host(),
            OL_ERRC_INVALID_DEVICE,
            &program,
            Place::of_mut(&mut memory),
        );
    })
    .through(22)
    .once();
}

//! `olQueryQueue`, the flags of a registration, and the new properties of a device.

use unittests::prelude::*;

use super::test;
use crate::support::*;

fn is_done(queue: &Queue) -> bool {
    let mut done = false;
    call23!(olQueryQueue(queue.raw(), &mut done)).unwrap();
    done
}

pub fn register(s: &mut Suite) {
    s.group("olQueryQueue");
    test(s, "follows_the_work_and_never_waits", |d| {
        let (basic, queue, out) = (Basic::on(d), d.queue(), word(d, OL_ALLOC_TYPE_HOST));
        assert!(is_done(&queue));
        let (gate, hold) = (queue.gate(), basic.hold(&queue, &out, 3));
        assert!(!is_done(&queue));
        gate.open();
        call23!(olQueryQueue(queue.raw(), null_mut())).unwrap();
        assert!(!is_done(&queue));
        hold.release();
        eventually(|| is_done(&queue));
        assert_eq!(out.peek::<u64>(), 3);
    })
    .through(23);
    test(s, "refuses_bad_queues", |d| {
        call23!(olQueryQueue(null_mut(), &mut false)).refused(OL_ERRC_INVALID_NULL_HANDLE);
        call23!(olQueryQueue(d.queue().destroy(), null_mut())).refused(OL_ERRC_INVALID_QUEUE);
    })
    .through(23);

    s.group("register_flags");
    test(s, "only_lock_pins", |d| {
        let (lock, unlock) = (
            v23::OL_MEMORY_REGISTER_FLAG_LOCK_MEMORY,
            v23::OL_MEMORY_REGISTER_FLAG_UNLOCK_MEMORY,
        );
        let (pages, block) = (Pages::new(64), d.alloc(OL_ALLOC_TYPE_DEVICE, 64 * PAGE));
        let has_stand_in = d.kind() == OL_DEVICE_TYPE_GPU && rig() != Rig::Gpu;
        let assert_pinned = |expected: bool| {
            if has_stand_in {
                eventually(|| (Driver::stand_in_of(d).live("registered") > 0) == expected);
            }
        };
        for (flags, at_the_end) in [(0, unlock), (lock, unlock), (!lock, 0), (!0, 0)] {
            let (bytes, mut pinned) = (noise(64 * PAGE, flags as usize % 100), null_mut());
            call23!(olMemRegister(
                d.raw(),
                pages.ptr(),
                bytes.len(),
                flags,
                &mut pinned
            ))
            .unwrap();
            assert_pinned(flags & lock != 0);
            pages.write(&bytes);
            copy(None, *block, host().place(pinned.addr()), bytes.len());
            assert_same(&block.read::<u8>(bytes.len()), &bytes, flags);
            call23!(olMemUnregister(d.raw(), pages.ptr(), at_the_end)).unwrap();
            call23!(olMemUnregister(d.raw(), pages.ptr(), unlock))
                .refused(OL_ERRC_INVALID_ARGUMENT);
            assert_pinned(false);
        }
    })
    .through(23)
    .own_process();

    s.group("olGetDeviceInfo");
    test(s, "has_four_more_properties_in_23", |d| {
        for (property, expected) in [
            (v23::OL_DEVICE_INFO_SINGLE_FP_SUPPORT, true),
            (v23::OL_DEVICE_INFO_DOUBLE_FP_SUPPORT, true),
            (v23::OL_DEVICE_INFO_HALF_FP_SUPPORT, false),
            (v23::OL_DEVICE_INFO_COOPERATIVE_LAUNCH_SUPPORT, true),
        ] {
            if release() == 22 {
                (d.try_info::<bool>(property)).refused(OL_ERRC_INVALID_ENUMERATION);
                continue;
            }
            assert_eq!((d.info_size(property), d.info(property)), (1, expected));
        }
        (d.try_info::<u64>(v23::OL_DEVICE_INFO_LAST)).refused(OL_ERRC_INVALID_ENUMERATION);
    });
}

//! The host device of 23, which has memory and queues.

use unittests::prelude::*;

use super::aligned::aligned;
use super::profiling::{elapsed, profiled};
use crate::support::*;

fn test(s: &mut Suite, name: &str, body: fn(Device)) {
    super::test(s, name, body).through(23).once();
}

pub fn register(s: &mut Suite) {
    s.group("host_device");
    test(s, "has_the_values_of_llvm_23", |_| {
        let host = host();
        assert_eq!(all_devices().last(), Some(&host));
        assert_eq!(host.backend(), OL_PLATFORM_BACKEND_HOST);
        for (property, text) in [
            (OL_DEVICE_INFO_NAME, "Host Offload Device"),
            (OL_DEVICE_INFO_PRODUCT_NAME, "Host"),
            (OL_DEVICE_INFO_VENDOR, "Unknown"),
            (OL_DEVICE_INFO_DRIVER_VERSION, "Unknown"),
        ] {
            assert_eq!(host.text(property), text);
        }
        assert_eq!(host.info::<u32>(OL_DEVICE_INFO_VENDOR_ID), 1);
        assert_eq!(host.info::<u64>(OL_DEVICE_INFO_GLOBAL_MEM_SIZE), 1);
        assert!(!host.info::<bool>(v23::OL_DEVICE_INFO_COOPERATIVE_LAUNCH_SUPPORT));
    });
    test(s, "has_memory_that_the_host_and_copies_reach", |d| {
        let (queue, bytes) = (d.queue(), noise(MIB + 3, 1));
        let on_device = d.alloc_with(OL_ALLOC_TYPE_DEVICE, &bytes);
        for (name, kind) in KINDS {
            let block = host().alloc(kind, bytes.len());
            assert_eq!(
                block.info::<ol_device_handle_t>(OL_MEM_INFO_DEVICE),
                host().raw()
            );
            copy(&queue, *block, *on_device, bytes.len());
            fill(&queue, *on_device, &[0], bytes.len());
            copy(&queue, *on_device, *block, bytes.len());
            queue.sync();
            assert_eq!(block.at(MIB).peek::<u8>(), bytes[MIB]);
            assert_same(&on_device.read::<u8>(bytes.len()), &bytes, name);
            try_fill(None, *block, &[0], bytes.len() + 1).refused(OL_ERRC_INVALID_SIZE);
            host()
                .try_alloc(kind, 1 << 55)
                .refused(OL_ERRC_OUT_OF_RESOURCES);
        }
        let block = aligned(host(), OL_ALLOC_TYPE_DEVICE, 10, MIB).unwrap();
        assert_eq!(block.address % MIB, 0);
        ok!(olMemFree(block.ptr()));
    });
    test(s, "does_fills_and_copies_at_once", |_| {
        let queue = host().queue();
        let [a, b] = [(); 2].map(|()| host().alloc(OL_ALLOC_TYPE_DEVICE, 12));
        for pattern in [&[7][..], &[1, 2, 3]] {
            fill(&queue, *a, pattern, 12);
            copy(&queue, *b, *a, 12);
            assert_eq!(b.peek::<[u8; 12]>()[..], pattern.repeat(12 / pattern.len()));
            assert!(queue.event().is_complete());
        }
        assert!(elapsed(&profiled(&queue), &profiled(&queue)).unwrap() >= 0.0);
    });
    test(s, "orders_its_queues_with_a_devices", |d| {
        let (basic, own, theirs) = (Basic::on(d), host().queue(), d.queue());
        let (out, seen) = (
            word(d, OL_ALLOC_TYPE_DEVICE),
            word(host(), OL_ALLOC_TYPE_HOST),
        );
        let (hold, ran) = (basic.hold(&theirs, &out, 9), Latch::default());
        own.wait_for([&theirs.event()]);
        copy(&own, *seen, *out, 8);
        let raised = ran.clone();
        own.host_function(move || raised.raise());
        assert!(!own.is_empty() && !ran.is_raised());
        hold.release();
        own.sync();
        assert!(ran.is_raised() && seen.peek::<u64>() == 9);
    });
    test(s, "leaves_kernels_to_the_cpu_device", |d| {
        (host()
            .try_load(&d.image("basic"))
            .refused(OL_ERRC_INVALID_DEVICE))
        .mentions("CPU device");
    });
}

//! Moving managed memory ahead of its use.

use unittests::prelude::*;

use super::test;
use crate::support::*;

const TO_DEVICE: u32 = OLX_MEM_MIGRATION_FLAG_HOST_TO_DEVICE;
const TO_HOST: u32 = OLX_MEM_MIGRATION_FLAG_DEVICE_TO_HOST;

fn prefetch(queue: &Queue, ranges: &[(usize, usize)], flags: u32) -> Outcome {
    let (mut starts, sizes): (Vec<_>, Vec<_>) = ranges.iter().copied().unzip();
    call!(olxMemPrefetch(
        queue.raw(),
        sizes.len(),
        starts.as_mut_ptr().cast(),
        sizes.as_ptr(),
        flags
    ))
}

/// A device's ordinal, -1 for the host, or -2 if it was never prefetched.
fn last_destination(block: &Block, size: usize) -> i32 {
    const LAST_PREFETCH_LOCATION: i32 = 4;
    let mut place = 0i32;
    cuda!(cuMemRangeGetAttribute(
        &raw mut place,
        4usize,
        LAST_PREFETCH_LOCATION,
        block.address,
        size
    ));
    place
}

pub fn register(s: &mut Suite) {
    s.group("prefetch");
    test(s, "changes_no_data_in_any_memory", |d| {
        let (queue, bytes) = (d.queue(), noise(3 * PAGE, 1));
        let all = devices()
            .into_iter()
            .flat_map(|d| KINDS.map(|(_, kind)| d.alloc_with(kind, &bytes)));
        let blocks = Vec::from_iter(all);
        let mut ranges = Vec::from_iter(blocks.iter().map(|block| (block.address + 5, 2 * PAGE)));
        ranges.extend([
            (bytes.as_ptr().addr(), PAGE),
            (blocks[2].address, 0),
            (0, 0),
        ]);
        for flags in 0..4 {
            prefetch(&queue, &ranges, flags).unwrap();
        }
        ok!(olxMemPrefetch(
            queue.raw(),
            0,
            null_mut(),
            null(),
            TO_DEVICE
        ));
        queue.sync();
        for block in &blocks {
            assert_same(&block.read::<u8>(bytes.len()), &bytes, "a block");
        }
    });
    test(s, "reaches_cuda_in_the_queues_order", |d| {
        let (queue, block) = (d.queue(), d.alloc(OL_ALLOC_TYPE_MANAGED, MIB));
        let (own, mut before) = (cuda_ordinal(d), -2);
        for (flags, place) in [
            (TO_DEVICE, own),
            (TO_HOST, -1),
            (0, own),
            (TO_HOST | TO_DEVICE, -1),
        ] {
            let gate = queue.gate();
            prefetch(&queue, &[(block.address, MIB)], flags).unwrap();
            assert_eq!(last_destination(&block, MIB), before);
            gate.open();
            queue.sync();
            assert_eq!(last_destination(&block, MIB), place);
            before = place;
        }
    })
    .on(&[Rig::Cuda, Rig::Cuda11])
    .own_process();
    test(s, "is_passed_over_where_cuda_cannot_do_it", |d| {
        let (queue, block) = (d.queue(), d.alloc(OL_ALLOC_TYPE_MANAGED, MIB));
        prefetch(&queue, &[(block.address, MIB)], TO_DEVICE).unwrap();
        queue.sync();
        assert_eq!(Driver::stand_in_of(d).calls("cuMemPrefetchAsync"), 0);
    })
    .on(&[Rig::Cuda])
    .env("STAND_IN_CUDA_WSL", "1");
    test(s, "bad_arguments_are_refused", |d| {
        let (queue, block) = (d.queue(), d.alloc(OL_ALLOC_TYPE_MANAGED, PAGE));
        prefetch(&queue, &[], 4).refused(OL_ERRC_INVALID_ENUMERATION);
        for size in [PAGE + 1, usize::MAX] {
            prefetch(&queue, &[(block.address, size)], TO_HOST).refused(OL_ERRC_INVALID_SIZE);
        }
        prefetch(&borrowed_queue(null_mut()), &[], TO_HOST).refused(OL_ERRC_INVALID_NULL_HANDLE);
        let code = OL_ERRC_INVALID_NULL_POINTER;
        refused!(
            code,
            olxMemPrefetch(queue.raw(), 1, null_mut(), &8, TO_HOST)
        );
        refused!(
            code,
            olxMemPrefetch(queue.raw(), 1, &mut null(), null(), TO_HOST)
        );
    });
}

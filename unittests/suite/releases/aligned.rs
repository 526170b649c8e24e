//! Allocation at a chosen alignment.

use unittests::prelude::*;

use super::test;
use crate::support::*;

pub fn aligned(d: Device, kind: ol_alloc_type_t, size: usize, alignment: usize) -> Outcome<Place> {
    let mut address = null_mut();
    call!(olxMemAllocAligned(
        d.raw(),
        kind,
        size,
        alignment,
        &mut address
    ))?;
    Ok(d.place(address.addr()))
}

pub fn register(s: &mut Suite) {
    s.group("aligned_allocation");
    for (name, kind) in KINDS {
        s.test(format!("{name}_blocks_are_aligned_and_apart"), move |d| {
            let cases = (0..=23).flat_map(|power| [1, 1000, 70_000].map(|size| (size, 1 << power)));
            let blocks = Vec::from_iter(cases.enumerate().map(|(seed, (size, alignment))| {
                let block = aligned(d, kind, size, alignment).unwrap();
                assert_eq!(
                    block.address % alignment.max(256),
                    0,
                    "{size} at {alignment}"
                );
                block.write(&noise(size, seed));
                (block, size)
            }));
            for (seed, (block, size)) in blocks.into_iter().enumerate() {
                assert_same(&block.read::<u8>(size), &noise(size, seed), seed);
                let last = block.at(size - 1);
                assert_eq!(last.info::<usize>(OL_MEM_INFO_BASE), block.address);
                assert_eq!(last.info::<usize>(OL_MEM_INFO_SIZE), size);
                ok!(olMemFree(block.ptr()));
            }
        })
        .on(Rig::OURS);
    }
    test(s, "the_padding_is_no_part_of_a_block", |d| {
        // Their spans' blocks are not 4096 bytes apart, so most of these have padding in front.
        let blocks = [(); 8].map(|()| aligned(d, OL_ALLOC_TYPE_DEVICE, 600, PAGE).unwrap());
        for block in blocks {
            let before = d.place(block.address - 256);
            (before.try_info::<usize>(OL_MEM_INFO_SIZE)).refused(OL_ERRC_NOT_FOUND);
            refused!(OL_ERRC_INVALID_ARGUMENT, olMemFree(before.ptr()));
            try_fill(None, block, &[0], 601).refused(OL_ERRC_INVALID_SIZE);
            ok!(olMemFree(block.ptr()));
            refused!(OL_ERRC_INVALID_ARGUMENT, olMemFree(block.ptr()));
        }
        // Plain blocks get the same memory, whole.
        for block in [(); 8].map(|()| d.alloc(OL_ALLOC_TYPE_DEVICE, 4400)) {
            assert_eq!(block.info::<usize>(OL_MEM_INFO_BASE), block.address);
        }
    })
    .own_process();
    test(s, "bad_requests_are_refused", |d| {
        let kind = OL_ALLOC_TYPE_DEVICE;
        for alignment in [0, 3, 24, usize::MAX] {
            aligned(d, kind, 8, alignment).refused(OL_ERRC_INVALID_ARGUMENT);
        }
        aligned(d, kind, 0, 3).refused(OL_ERRC_INVALID_SIZE);
        aligned(d, 9, 8, 8).refused(OL_ERRC_INVALID_ENUMERATION);
        for (size, alignment) in [(8, 1 << 63), (usize::MAX, PAGE), (1 << 63, 1 << 63)] {
            aligned(d, kind, size, alignment).refused(OL_ERRC_OUT_OF_RESOURCES);
        }
        refused!(
            OL_ERRC_INVALID_NULL_POINTER,
            olxMemAllocAligned(d.raw(), kind, 8, 8, null_mut())
        );
    });
}

//! Registered ranges work however they lie in their pages.

use unittests::prelude::*;

use crate::support::*;

/// Fails unless a kernel and copies both ways reach the range's first and last words.
#[track_caller]
pub fn assert_usable(basic: &Basic, range: &Registered, size: usize) {
    for offset in [0, size - 8] {
        basic.store(None, &range.pinned.at(offset), 21);
        assert_eq!(range.at(offset).peek::<u64>(), 21);
    }
    assert_copies(range.pinned.device, **range, size);
}

#[track_caller]
pub fn assert_copies(d: Device, place: Place, size: usize) {
    let (queue, bytes) = (d.queue(), noise(size, place.address));
    let (full, empty) = (
        d.alloc_with(OL_ALLOC_TYPE_DEVICE, &bytes),
        d.zeroed(OL_ALLOC_TYPE_DEVICE, size),
    );
    copy(&queue, place, *full, size);
    copy(&queue, *empty, place, size);
    queue.sync();
    assert_same(&place.read(size), &bytes, "the range");
    assert_same(&empty.read(size), &bytes, "the copy of the range");
}

pub fn register(s: &mut Suite) {
    s.group("registration");
    s.test("a_kernel_writes_to_the_range", |d| {
        let pages = Pages::new(3);
        assert_usable(&Basic::on(d), &d.register(pages.at(40), 2 * PAGE), 2 * PAGE);
    });
    s.test("ranges_share_pages_and_go_in_any_order", |d| {
        let (basic, pages) = (Basic::on(d), Pages::new(4));
        // Two within the first page; the others each begin in the page where one ends.
        let spans = [(0, 64), (128, 64), (256, PAGE), (PAGE + 512, 2 * PAGE)];
        for first_to_go in 0..spans.len() {
            let register = |(start, size)| (d.register(pages.at(start), size), size);
            let mut ranges = Vec::from(spans.map(register));
            ranges.rotate_left(first_to_go);
            while !ranges.is_empty() {
                ranges
                    .iter()
                    .for_each(|(range, size)| assert_usable(&basic, range, *size));
                ranges.remove(0);
            }
        }
    });
    s.test("ranges_in_a_host_block_may_overlap", |d| {
        let (basic, block) = (Basic::on(d), d.alloc(OL_ALLOC_TYPE_HOST, 1000));
        let ranges = [200, 400, 0].map(|start| d.register(block.at(start), 400));
        for range in &ranges {
            assert_usable(&basic, range, 400);
        }
        drop(ranges);
        refused!(
            OL_ERRC_INVALID_ARGUMENT,
            olMemUnregister(d.raw(), block.ptr())
        );
    })
    .on(Rig::OURS);
    s.test("a_copy_may_reach_beyond_the_range", |d| {
        let pages = Pages::new(6);
        let _ranges = [1, 2, 4].map(|page| d.register(pages.at(page * PAGE), PAGE));
        for (start, size) in [(0, 2), (1, 2), (2, 2), (0, 6)] {
            assert_copies(d, pages.at(start * PAGE + 8), size * PAGE - 16);
        }
    });
    s.test("read_only_memory", |d| {
        let (pages, bytes) = (Pages::new(2), noise(2 * PAGE, 1));
        pages.write(&bytes);
        pages.protect(0..2, libc::PROT_READ);
        let (range, block) = (
            d.register(*pages, 2 * PAGE),
            d.zeroed(OL_ALLOC_TYPE_DEVICE, 2 * PAGE),
        );
        copy(None, *block, *range, 2 * PAGE);
        assert_same(&block.read(2 * PAGE), &bytes, "the block");
    });
    s.test("a_block_that_is_pinned_already", |d| {
        let block = d.alloc(OL_ALLOC_TYPE_HOST, PAGE);
        assert_usable(&Basic::on(d), &d.register(block.at(64), 256), 256);
        assert_copies(d, *block, PAGE);
    });
    s.test("one_range_on_two_devices", |d| {
        let (other, pages) = (d.others()[0], Pages::new(1));
        let (here, there) = (d.register(*pages, 200), other.register(*pages, 200));
        assert_usable(&Basic::on(d), &here, 200);
        drop(here);
        assert_usable(&Basic::on(other), &there, 200);
    });
    s.test("new_pages_at_an_address_that_was_registered", |d| {
        let basic = Basic::on(d);
        for _ in 0..10 {
            let pages = Pages::new(2);
            assert_usable(&basic, &d.register(*pages, 2 * PAGE), 2 * PAGE);
        }
    });
    s.test("registering_again_waits_for_no_kernel", |d| {
        let (basic, busy, out) = (Basic::on(d), d.queue(), word(d, OL_ALLOC_TYPE_HOST));
        let (pages, queue) = (Pages::new(4), d.queue());
        let block = d.zeroed(OL_ALLOC_TYPE_DEVICE, 4 * PAGE);
        let hold = basic.hold(&busy, &out, 1);
        for round in 0..20 {
            let range = d.register(*pages, 4 * PAGE);
            pages.write(&noise(4 * PAGE, round));
            copy(&queue, *block, *range, 4 * PAGE);
            queue.sync();
            assert_same(&block.read(4 * PAGE), &noise(4 * PAGE, round), round);
        }
        // On CUDA the first pin is still there, so this launch waits for a new one.
        let range = d.register(*pages, 4 * PAGE);
        basic.store(&queue, &range.pinned, 2);
        hold.release();
        queue.sync();
        busy.sync();
        assert_eq!(pages.peek::<u64>(), 2);
    })
    .on(&[Rig::Cuda, Rig::Hsa, Rig::Gpu]);
    s.test("a_neighbour_that_goes_holds_up_no_new_pin", |d| {
        let (basic, queue, pages) = (Basic::on(d), d.queue(), Pages::new(1));
        let (neighbour, first) = (d.register(*pages, 64), d.register(pages.at(64), 64));
        let hold = basic.hold(&queue, &first.pinned, 1);
        drop(first);
        let second = d.register(pages.at(64), 64);
        basic.store(&queue, &second.pinned, 2);
        drop(neighbour);
        hold.release();
        queue.sync();
        assert_eq!(second.peek::<u64>(), 2);
    })
    .on(Rig::OURS);
    s.test("pinning_is_real_and_undone", |d| {
        let (stand_in, pages, _open) = (Driver::stand_in_of(d), Pages::new(8), d.queue());
        let before = stand_in.live_bytes("*");
        let range = d.register(*pages, 8 * PAGE);
        assert_eq!(stand_in.live_bytes("*"), before + 8 * PAGE as u64);
        drop(range);
        assert_eq!(stand_in.live_bytes("*"), before);
    })
    .own_process()
    .on(&[Rig::Cuda, Rig::Hsa]);
    s.test("a_range_that_cannot_be_pinned_is_staged", |d| {
        let (stand_in, pages) = (Driver::stand_in_of(d), Pages::new(4));
        let _pinned = d.register(*pages, 64);
        stand_in.fail("cuMemHostRegister", 0, 2);
        stand_in.fail("hsa_amd_memory_lock*", 0, 0x1008);
        // Only its first page is pinned, by its neighbour.
        let range = d.register(pages.at(128), 3 * PAGE);
        assert_ne!(stand_in.stop_failing(), 0);
        assert_copies(d, *range, 3 * PAGE);
    })
    .own_process()
    .on(&[Rig::Cuda, Rig::Hsa]);
    s.test("flags_are_ignored", |d| {
        let pages = Pages::new(1);
        ok!(olMemRegister(
            d.raw(),
            pages.ptr(),
            PAGE,
            u32::MAX,
            &mut null_mut()
        ));
        assert_copies(d, *pages, PAGE);
        ok!(olMemUnregister(d.raw(), pages.ptr()));
    });
}

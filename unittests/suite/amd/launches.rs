//! Launches at the limits of a dispatch packet, and past them.

use unittests::prelude::*;

use super::controls::{only_dispatch, record, skip_kernels};
use super::{EVERY_RELEASE, HSA};

const LOCAL_MEMORY: usize = 64 << 10;
/// What the kernel `both_kinds_of_local` has of its own.
const STATIC_LOCAL: usize = 100;

pub fn register(s: &mut Suite) {
    s.group("amd::launches");
    s.test("four_million_groups_of_one_item_each_run_once", |d| {
        const GROUPS: usize = 1 << 22;
        let (program, visits) = (d.program("amd"), d.zeroed(OL_ALLOC_TYPE_DEVICE, GROUPS + 1));
        let (kernel, grid) = (program.kernel("count_visits"), Grid::new(GROUPS as u32, 1));
        d.launch(None, kernel, grid, args![visits.ptr()]);
        let visits = visits.read::<u8>(GROUPS + 1);
        assert_eq!(visits.iter().position(|&count| count != 1), Some(GROUPS));
        assert_eq!(visits[GROUPS], 0);
    })
    .on(HSA);

    s.test("a_grid_may_have_more_than_65535_items_in_y", |d| {
        let program = d.program("amd");
        let grid = Grid::cube([1, 4096, 1], [1, 16, 1]);
        d.launch(None, program.kernel("no_arguments"), grid, &[]);
        assert_eq!(
            program.global("seen").place(d).read::<u32>(6),
            [1, 4096, 1, 1, 16, 1]
        );
    })
    .on(EVERY_RELEASE);

    s.test("the_largest_grid_on_each_axis_is_sent_whole", |d| {
        skip_kernels(true);
        let program = d.program("amd");
        for axis in 0..3 {
            let along = |size| std::array::from_fn(|it| if it == axis { size } else { 1 });
            let grid = Grid::cube(along(u32::MAX / 255), along(255));
            let sent = only_dispatch(|| d.launch(None, program.kernel("no_arguments"), grid, &[]));
            let items = [sent.grid_size_x, sent.grid_size_y, sent.grid_size_z];
            assert_eq!(items, along(u32::MAX));
        }
    })
    .on(EVERY_RELEASE)
    .own_process();

    s.test("static_and_dynamic_local_memory_add_up_to_the_limit", |d| {
        let (program, out) = (d.program("amd"), d.zeroed(OL_ALLOC_TYPE_DEVICE, 4));
        let kernel = program.kernel("both_kinds_of_local");
        let grid = Grid::ONE.local(LOCAL_MEMORY - STATIC_LOCAL);
        let sent = only_dispatch(|| d.launch(None, kernel, grid, args![out.ptr()]));
        assert_eq!(sent.group_segment_size as usize, LOCAL_MEMORY);
        assert_eq!(out.read::<u32>(1), [7]);
    })
    .on(HSA)
    .own_process();

    s.test("past_a_limit_nothing_is_sent", |d| {
        let (program, out) = (d.program("amd"), d.zeroed(OL_ALLOC_TYPE_DEVICE, 4));
        let (queue, kernel) = (d.queue(), program.kernel("both_kinds_of_local"));
        let too_large = [
            // Each of these would wrap round, in a packet's field, to a size that is allowed.
            Grid::new((1 << 22) + 1, 1024),
            Grid::cube([1, (1 << 31) + 1, 1], [1, 2, 1]),
            Grid::cube([1, 1, (1 << 26) + 1], [1, 1, 64]),
            Grid::new(1, (1 << 16) + 1),
            Grid::ONE.local(1 << 32),
            Grid::ONE.local((1 << 32) - STATIC_LOCAL),
            // These are just too large.
            Grid::new(1, 1025),
            Grid::cube([1; 3], [41, 5, 5]),
            Grid::ONE.local(LOCAL_MEMORY - STATIC_LOCAL + 1),
        ];
        let packets = record(|| {
            for grid in too_large {
                let launched = d.try_launch(&queue, kernel, grid, args![out.ptr()]);
                launched.refused(OL_ERRC_INVALID_SIZE);
            }
            queue.sync();
        });
        assert_eq!(packets.len(), 0);
    })
    .on(HSA)
    .own_process();
}

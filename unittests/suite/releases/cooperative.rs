//! Cooperative launches, and how many groups they can have.

use unittests::prelude::*;

use super::{Launch, argument, test};
use crate::support::*;

const GROUP: u32 = 512;

fn most_groups(d: Device, kernel: Kernel, grid: Grid) -> Outcome<u32> {
    let mut count = u32::MAX;
    call!(olxGetKernelMaxCooperativeGroupCount(
        d.raw(),
        kernel.raw(),
        &grid,
        &mut count
    ))?;
    Ok(count)
}

fn full<'a>(s: &'a mut Suite, name: &str, body: fn(Device)) -> &'a mut unittests::Test {
    test(s, name, body).env("STAND_IN_HSA_FULL_OCCUPANCY", "1")
}

pub fn register(s: &mut Suite) {
    s.group("cooperative");
    full(s, "the_most_groups_all_meet_in_several_queues", |d| {
        const ROUNDS: u32 = 4;
        let program = d.program("grid_sync");
        let gather = program.kernel("gather");
        let count = most_groups(d, gather, Grid::new(1, GROUP)).unwrap();
        assert!(count > 0);
        let size = 4 * (count as usize + 1);
        let users = [(); 3].map(|()| (d.queue(), d.zeroed(OL_ALLOC_TYPE_DEVICE, size)));
        for (queue, words) in (0..ROUNDS).flat_map(|_| &users) {
            let launch = Launch::new(d, queue, gather).over(Grid::new(count, GROUP));
            (launch.cooperative().run(&[argument(&words.address)])).unwrap();
        }
        for (queue, words) in &users {
            queue.sync();
            assert_eq!(words.read::<u32>(size / 4), vec![ROUNDS * count; size / 4]);
        }
    });
    test(s, "one_group_too_many_is_refused", |d| {
        let (program, queue) = (d.program("basic"), d.queue());
        let nothing = program.kernel("nothing");
        let count = most_groups(d, nothing, Grid::new(1, GROUP)).unwrap();
        let launch =
            |groups| Launch::new(d, &queue, nothing).over(Grid::cube(groups, [GROUP, 1, 1]));
        for groups in [[count + 1, 1, 1], [1, count + 1, 1], [count, 1, 2]] {
            launch(groups).run(&[]).unwrap();
            let off = OLX_KERNEL_LAUNCH_PROP_TYPE_IS_COOPERATIVE;
            launch(groups).with(off, &false).run(&[]).unwrap();
            let refused = launch(groups).cooperative().run(&[]);
            refused.refused(OL_ERRC_INVALID_SIZE).mentions(count);
        }
        queue.sync();
    });
    test(s, "the_count_follows_the_shape", |d| {
        let program = d.program("basic");
        let count = |grid| most_groups(d, program.kernel("nothing"), grid).unwrap();
        let with_axes = |axes| {
            let mut grid = Grid::cube([0; 3], [64, 4, 4]);
            grid.Dimensions = axes;
            count(grid)
        };
        let expected = [64, 256, 1024].map(|size| count(Grid::new(1, size)));
        assert_eq!([1, 2, 3].map(with_axes), expected);
        let with_memory = count(Grid::new(1, 64).local(32 * KIB));
        assert!(with_memory > 0);
        if d.kind() == OL_DEVICE_TYPE_GPU {
            assert!(expected[2] < expected[0] && with_memory < expected[0]);
        }
        for impossible in [
            Grid::new(1, 0),
            Grid::new(1, 4096),
            Grid::cube([1; 3], [u32::MAX; 3]),
            Grid::ONE.local(1 << 40),
        ] {
            assert_eq!(count(impossible), 0);
        }
    });
    test(s, "the_count_refuses_bad_arguments", |d| {
        let program = d.program("rpc_custom");
        let variable = Kernel::from_raw(program.global(offload_images::RPC_CLIENT).raw());
        most_groups(d, variable, Grid::ONE).refused(OL_ERRC_SYMBOL_KIND);
        most_groups(d, Kernel::from_raw(null_mut()), Grid::ONE)
            .refused(OL_ERRC_INVALID_NULL_HANDLE);
        refused!(
            OL_ERRC_INVALID_NULL_POINTER,
            olxGetKernelMaxCooperativeGroupCount(
                d.raw(),
                program.kernel("talk").raw(),
                null(),
                &mut 0
            )
        );
    });
    test(s, "is_unsupported_where_the_driver_says_so", |d| {
        let program = d.program("basic");
        let nothing = program.kernel("nothing");
        most_groups(d, nothing, Grid::ONE).refused(OL_ERRC_UNSUPPORTED);
        (Launch::new(d, None, nothing).cooperative().run(&[])).refused(OL_ERRC_UNSUPPORTED);
        if release() == 23 {
            assert!(!d.info::<bool>(v23::OL_DEVICE_INFO_COOPERATIVE_LAUNCH_SUPPORT));
        }
    })
    .on(&[Rig::Cuda, Rig::Hsa])
    .env("STAND_IN_CUDA_NO_COOPERATION", "1")
    .env("STAND_IN_HSA_NO_COOPERATION", "1");
    // Two of them could each get half of the GPU, and wait for ever for the rest.
    test(s, "on_amd_they_take_turns", |d| {
        let (program, [first, second, plain]) = (d.program("basic"), [(); 3].map(|()| d.queue()));
        let (gate, out) = (word(d, OL_ALLOC_TYPE_HOST), word(d, OL_ALLOC_TYPE_HOST));
        let held = Launch::new(d, &first, program.kernel("store_when")).cooperative();
        (held.run(&[
            argument(&gate.address),
            argument(&out.address),
            argument(&1u64),
        ]))
        .unwrap();
        let next = Launch::new(d, &second, program.kernel("mix")).cooperative();
        (next.run(&[argument(&out.address), argument(&2u64)])).unwrap();
        (Launch::new(d, &plain, program.kernel("nothing")).run(&[])).unwrap();
        plain.sync();
        linger();
        gate.poke(1u64);
        second.sync();
        assert_eq!(read_word(&out), mixed([1, 2]));
    })
    .on(&[Rig::Hsa]);
}

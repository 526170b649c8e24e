//! Group sizes on AMD GPUs, from what a kernel's metadata says.

use unittests::prelude::*;

use super::{HSA, processor};

fn best_size(d: Device, kernel: Kernel, local: usize) -> usize {
    let mut size = 0;
    ok!(olCalculateOptimalOccupancy(
        d.raw(),
        kernel.raw(),
        local,
        &mut size
    ));
    size
}

pub fn register(s: &mut Suite) {
    s.group("amd::occupancy");
    // Clang's `-Rpass-analysis=kernel-resource-usage` gives these kernels 8, 6 and 4 waves a SIMD
    // on gfx90a, and 16, 16 and 12 on gfx1100. Groups must divide the waves of four SIMDs.
    for (name, local, gfx90a, gfx1100) in [
        ("few_registers", 0, 1024, 1024),
        ("registers_76", 0, 768, 1024),
        ("registers_101", 0, 1024, 768),
        // Now only one group fits in a compute unit's local memory, so it should be large.
        ("registers_76", 60_000, 1024, 1024),
    ] {
        s.test(format!("{name}_with_{local}_local_bytes"), move |d| {
            let is_gfx90a = processor(d) == "gfx90a";
            let size = best_size(d, d.program("registers").kernel(name), local);
            assert_eq!(size, if is_gfx90a { gfx90a } else { gfx1100 });
        })
        .on(HSA);
    }

    s.test("a_group_on_gfx1250_has_one_compute_unit", |d| {
        let image = std::fs::read(paths::built("images/registers.gfx1250.hsaco")).unwrap();
        let program = d.try_load(&image).unwrap();
        let kernel = program.kernel("registers_76");
        // Clang gives it 12 waves a SIMD.
        assert_eq!(
            [0, 60_000].map(|local| best_size(d, kernel, local)),
            [768, 1024]
        );
    })
    .on(HSA)
    .once()
    .env("ROCR_VISIBLE_DEVICES", "1")
    .env("STAND_IN_HSA_RADEON", "gfx1250");

    s.test("a_required_shape_is_the_only_one_launched", |d| {
        let image = format!("images/registers.{}.one_shape.hsaco", processor(d));
        let image = std::fs::read(paths::built(image)).expect("run `make images`");
        let (program, queue) = (d.try_load(&image).unwrap(), d.queue());
        let kernel = program.kernel("few_registers");
        assert_eq!(best_size(d, kernel, 0), 64);
        let launch = |size| {
            let grid = Grid::cube([1, 1, 1], size);
            d.try_launch(&queue, kernel, grid, &[])
        };
        let gate = queue.gate();
        let error = launch([4, 16, 1]).refused(OL_ERRC_INVALID_SIZE);
        error.mentions("[4, 16, 1]").mentions("[16, 4, 1]");
        launch([16, 4, 1]).unwrap();
        gate.open();
        queue.sync();
    })
    .on(HSA);
}

//! `olxMemcpy2D` and `olxMemcpy3D`, held against a plain loop.

use unittests::prelude::*;

use crate::support::*;
use Memory::*;

type Shape = olx_shape_3d_t;

/// The width, height and depth; then each side's pitches for a row and a slice.
const fn shape(size: [usize; 3], to: [usize; 2], from: [usize; 2]) -> Shape {
    Shape {
        Width: size[0],
        Height: size[1],
        Depth: size[2],
        DstRowPitch: to[0],
        DstSlicePitch: to[1],
        SrcRowPitch: from[0],
        SrcSlicePitch: from[1],
    }
}

/// Uses the 2-D call wherever that can say the same.
fn try_strided(queue: Option<&Queue>, to: Place, from: Place, shape: Shape) -> Outcome {
    let (queue, to_device, from_device) = (
        Queue::raw_or_null(queue),
        to.device.raw(),
        from.device.raw(),
    );
    let (to, from) = (to.ptr(), from.ptr());
    let flat = olx_shape_2d_t {
        Width: shape.Width,
        Height: shape.Height,
        DstRowPitch: shape.DstRowPitch,
        SrcRowPitch: shape.SrcRowPitch,
    };
    match shape.Depth {
        1 => call!(olxMemcpy2D(queue, to, to_device, from, from_device, &flat)),
        _ => call!(olxMemcpy3D(queue, to, to_device, from, from_device, &shape)),
    }
}

fn model(to: &mut [u8], from: &[u8], shape: Shape) {
    for z in 0..shape.Depth {
        for y in 0..shape.Height {
            let row = &from[z * shape.SrcSlicePitch + y * shape.SrcRowPitch..][..shape.Width];
            to[z * shape.DstSlicePitch + y * shape.DstRowPitch..][..shape.Width]
                .copy_from_slice(row);
        }
    }
}

/// Small, often with no gap or an aligned one, and within 4 KiB on each side.
fn random_shape(random: &mut fastrand::Rng) -> Shape {
    let size = [random.usize(1..24), random.usize(1..8), random.usize(1..6)];
    let mut pitch = |least: usize, unit: usize| match random.u8(..4) {
        0 => least,
        1 => least.next_multiple_of(unit),
        2 => least.next_multiple_of(unit) + unit,
        _ => least + random.usize(1..8),
    };
    let [to, from] = [(); 2].map(|()| {
        let row = pitch(size[0], 4);
        [row, pitch((size[1] - 1) * row + size[0], row)]
    });
    shape(size, to, from)
}

fn check_pair(d: Device, from: Memory, to: Memory) {
    const COPIES: usize = 24;
    let (queue, mut random) = (d.queue(), fastrand::Rng::with_seed(7));
    let source = Area::new(d, from, 2 * PAGE, 1);
    let mut target = Area::new(d, to, COPIES * PAGE, 2);
    for index in 0..COPIES {
        let (shape, queue) = (random_shape(&mut random), (index % 3 > 0).then_some(&queue));
        // The sources lie around the end of a page.
        let (at, start) = (
            index * PAGE + random.usize(..8),
            PAGE - random.usize(60..200),
        );
        try_strided(queue, target.place.at(at), source.place.at(start), shape).unwrap();
        model(&mut target.expected[at..], &source.expected[start..], shape);
    }
    queue.sync();
    target.check("the destination");
    source.check("the source");
}

fn check_large(d: Device, from: Memory, to: Memory, shape: Shape) {
    let room = |row: usize, slice: usize| (shape.Height * row).max(shape.Depth * slice) + 1;
    let source = Area::new(d, from, room(shape.SrcRowPitch, shape.SrcSlicePitch), 1);
    let mut target = Area::new(d, to, room(shape.DstRowPitch, shape.DstSlicePitch), 2);
    let queue = d.queue();
    try_strided(Some(&queue), target.place.at(1), source.place, shape).unwrap();
    model(&mut target.expected[1..], &source.expected, shape);
    queue.sync();
    target.check(format_args!("{from:?} to {to:?}"));
}

pub fn register(s: &mut Suite) {
    s.group("olxMemcpy");
    for (from_name, from) in MEMORIES {
        for (to_name, to) in MEMORIES {
            s.test(format!("{from_name}_to_{to_name}"), move |d| {
                check_pair(d, from, to)
            })
            .on(Rig::OURS);
        }
    }
    large(s);
    order(s);
    refusals(s);
    for (name, memory) in [
        ("pageable", Pageable),
        ("managed", Managed),
        ("device", Local),
    ] {
        s.test(format!("overlapping_in_{name}_memory"), move |d| {
            let (queue, mut random) = (d.queue(), fastrand::Rng::with_seed(8));
            let mut area = Area::new(d, memory, 2 * PAGE, 1);
            for round in 0..200 {
                let mut shape = random_shape(&mut random);
                if random.bool() {
                    (shape.SrcRowPitch, shape.SrcSlicePitch) =
                        (shape.DstRowPitch, shape.DstSlicePitch);
                }
                let [to, from] = [(); 2].map(|()| random.usize(..40));
                try_strided(Some(&queue), area.place.at(to), area.place.at(from), shape).unwrap();
                let before = area.expected.clone();
                model(&mut area.expected[to..], &before[from..], shape);
                queue.sync();
                area.check(format_args!("round {round}, {from} to {to}, {shape:?}"));
            }
        })
        .on(Rig::OURS)
        .once();
    }
}

fn copies(driver: &Driver) -> u64 {
    driver.calls("cuMemcpy*") + driver.calls("hsa_amd_memory_async_copy*")
}

fn large(s: &mut Suite) {
    const PAIRS: [(Memory, Memory); 3] = [(Pageable, Local), (Local, Pageable), (Local, Local)];
    for (name, shape) in [
        (
            "rows_longer_than_a_chunk",
            shape([300_001, 3, 1], [300_008, 0], [400_000, 0]),
        ),
        (
            "slices_longer_than_a_chunk",
            shape([1000, 300, 3], [1024, 310_000], [1001, 301 * 1001]),
        ),
        (
            "many_small_slices",
            shape([50, 3, 4000], [64, 256], [50, 151]),
        ),
    ] {
        s.test(name, move |d| {
            PAIRS
                .into_iter()
                .for_each(|(from, to)| check_large(d, from, to, shape))
        })
        .on(Rig::OURS)
        .once();
    }
    s.test("more_than_a_relay_holds_to_another_device", |d| {
        check_large(d, Local, Peer, shape([4001, 1500, 1], [4096, 0], [4003, 0]));
    })
    .on(Rig::OURS)
    .env("STAND_IN_HSA_NO_PEERS", "1")
    .once();
    s.test("a_million_short_rows_are_few_operations", |d| {
        let driver = Driver::stand_in_of(d);
        for (from, to) in PAIRS {
            let before = copies(driver);
            check_large(d, from, to, shape([3, 1 << 20, 1], [5, 0], [4, 0]));
            assert!(
                copies(driver) - before < 100,
                "{} copies",
                copies(driver) - before
            );
        }
    })
    .on(&[Rig::Cuda, Rig::Hsa])
    .own_process()
    .once();
    s.test("a_column_moves_within_its_matrix_in_one_operation", |d| {
        let (driver, queue) = (Driver::stand_in_of(d), d.queue());
        let (mut area, column) = (
            Area::new(d, Local, 64 * 100, 1),
            shape([8, 100, 1], [64, 0], [64, 0]),
        );
        let (before, old) = (copies(driver), area.expected.clone());
        try_strided(Some(&queue), area.place.at(56), area.place, column).unwrap();
        queue.sync();
        assert_eq!(copies(driver) - before, 1);
        model(&mut area.expected[56..], &old, column);
        area.check("the matrix");
    })
    .on(&[Rig::Cuda, Rig::Hsa])
    .own_process();
    s.test("rows_are_copied_if_the_driver_refuses_the_whole", |d| {
        let driver = Driver::stand_in_of(d);
        driver.fail("cuMemcpy3DAsync", 0, 1);
        driver.fail("hsa_amd_memory_async_copy_rect", 0, 0x1008);
        check_pair(d, Local, Host);
        assert!(driver.stop_failing() > 0);
    })
    .on(&[Rig::Cuda, Rig::Hsa])
    .own_process();
}

fn order(s: &mut Suite) {
    const SECOND_WORDS: Shape = shape([8, 2, 1], [16, 0], [16, 0]);
    s.test("pageable_sides_are_done_with_on_return", |d| {
        let (basic, queue, block) = (Basic::on(d), d.queue(), d.zeroed(OL_ALLOC_TYPE_DEVICE, 32));
        let (hold, mut words) = (basic.hold(&queue, &block, 9), [1u64, 2, 3, 4]);
        try_strided(
            Some(&queue),
            block.at(8),
            Place::of(&words).at(8),
            SECOND_WORDS,
        )
        .unwrap();
        words = [0; 4];
        let pairs = shape([16, 2, 1], [16, 0], [16, 0]);
        hold.release_during(|| {
            try_strided(Some(&queue), Place::of_mut(&mut words), *block, pairs).unwrap()
        });
        assert_eq!(words, [9, 2, 0, 4]);
    })
    .on(Rig::OURS);
    s.test("sees_what_a_host_function_wrote", |d| {
        let (queue, pages, block) = (d.queue(), Pages::new(1), d.zeroed(OL_ALLOC_TYPE_DEVICE, 32));
        let source = *pages;
        queue.host_function(move || {
            linger();
            source.poke([1u64, 2, 3, 4]);
        });
        try_strided(Some(&queue), block.at(8), source.at(8), SECOND_WORDS).unwrap();
        queue.sync();
        assert_eq!(block.read::<u64>(4), [0, 2, 0, 4]);
    })
    .on(Rig::OURS)
    .once();
}

fn refusals(s: &mut Suite) {
    s.test("bad_shapes_are_refused_and_write_nothing", |d| {
        let (to, from) = (Area::new(d, Local, 1000, 1), Area::new(d, Host, 2000, 2));
        for (shape, cause) in [
            (
                shape([10, 2, 1], [9, 0], [10, 0]),
                "destination's row pitch is 9",
            ),
            (
                shape([10, 2, 1], [10, 0], [0, 0]),
                "source's row pitch is 0",
            ),
            (
                shape([10, 2, 2], [20, 29], [10, 20]),
                "slice pitch is 29, but a slice takes 30",
            ),
            (
                shape([11, 100, 1], [11, 0], [11, 0]),
                "destination runs past the end",
            ),
            (
                shape([1, 2, 2], [1, 2], [1000, 1001]),
                "source runs past the end",
            ),
            (shape([1, 3, 1], [1 << 63, 0], [1, 0]), "no address space"),
            (
                shape([usize::MAX, 1, 1], [0, 0], [0, 0]),
                "no address space",
            ),
        ] {
            let outcome = try_strided(None, to.place, from.place, shape);
            outcome.refused(OL_ERRC_INVALID_SIZE).mentions(cause);
        }
        for size in [[0, 5, 5], [5, 0, 1], [5, 5, 0]] {
            try_strided(None, to.place, from.place, shape(size, [0, 0], [0, 0])).unwrap();
        }
        let (address, device) = (to.place.ptr(), d.raw());
        refused!(
            OL_ERRC_INVALID_NULL_POINTER,
            olxMemcpy3D(null_mut(), address, device, address, device, null())
        );
        to.check("the destination");
        // The last row needs no gap behind it.
        try_strided(
            None,
            to.place,
            from.place,
            shape([10, 2, 1], [990, 0], [1990, 0]),
        )
        .unwrap();
    })
    .on(Rig::OURS);
}

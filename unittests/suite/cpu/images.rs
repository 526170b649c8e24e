//! Loading CPU images.

use unittests::prelude::*;

use super::{CPU, count_of};
use crate::support::*;

pub const VERSION_1: &[u8] = include_bytes!("version1.cpu.so");
const VERSION_2: &[u8] = include_bytes!("version2.cpu.so");

/// Where the descriptor starts, with the format's version.
pub fn descriptor(image: &[u8]) -> usize {
    let header = b"\x01\0\0\0Offload\0";
    image
        .windows(header.len())
        .position(|at| at == header)
        .unwrap()
        + header.len()
}

#[track_caller]
fn refusal(d: Device, image: &[u8]) -> Error {
    assert!(!d.accepts(image));
    d.try_load(image).refused(OL_ERRC_INVALID_BINARY)
}

fn run_version_1(d: Device, image: &[u8]) {
    let (program, out) = (
        d.try_load(image).unwrap(),
        d.zeroed(OL_ALLOC_TYPE_DEVICE, 24),
    );
    let grid = Grid::new(2, 3).local(12);
    for (kernel, add, expected) in [
        ("plain", 1u8, [101; 3]),
        ("with_barrier", 10, [112, 111, 110]),
        ("scheduled", 20, [122, 121, 120]),
    ] {
        d.launch(None, program.kernel(kernel), grid, args![add, out.ptr()]);
        assert_eq!(out.read::<[u32; 3]>(2), [expected; 2], "{kernel}");
    }
    assert_eq!(program.global("base").place(d).read::<u32>(1), [100]);
    let trapped = d.try_launch(None, program.kernel("plain"), grid, args![0u8, out.ptr()]);
    trapped.refused(OL_ERRC_BACKEND_FAILURE);
}

fn mappings() -> usize {
    std::fs::read_to_string("/proc/self/maps")
        .unwrap()
        .lines()
        .count()
}

pub fn register(s: &mut Suite) {
    s.group("cpu_images");
    s.test("version_1_still_runs", |d| run_version_1(d, VERSION_1))
        .on(CPU);
    s.test("version_2_still_runs", |d| {
        assert_eq!(VERSION_2[descriptor(VERSION_2)], 2);
        run_version_1(d, VERSION_2);
        let (program, out) = (
            d.try_load(VERSION_2).unwrap(),
            d.zeroed(OL_ALLOC_TYPE_DEVICE, 256),
        );
        d.launch(
            None,
            program.kernel("lanes"),
            Grid::new(1, 64),
            args![3u8, out.ptr()],
        );
        assert_eq!(out.read::<u32>(64), [96; 64]);
    })
    .on(CPU);
    s.test("a_stripped_image_runs", |d| {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, VERSION_1).unwrap();
        process::run(std::process::Command::new("strip").arg(file.path())).succeeded();
        let stripped = std::fs::read(&file).unwrap();
        assert!(stripped.len() < VERSION_1.len());
        run_version_1(d, &stripped);
    })
    .on(CPU);
    s.test("a_later_version_is_refused_by_its_number", |d| {
        let mut image = VERSION_1.to_vec();
        image[descriptor(VERSION_1)] = 77;
        refusal(d, &image).mentions("version 77");
    })
    .on(CPU);
    s.test("another_shared_object_is_refused", |d| {
        refusal(d, &std::fs::read(paths::library()).unwrap()).mentions("offload cc");
    })
    .on(CPU);
    s.test("an_image_cut_anywhere_is_refused", |d| {
        for length in (1..VERSION_1.len()).step_by(97) {
            refusal(d, &VERSION_1[..length]);
        }
    })
    .on(CPU);
    s.test("a_damaged_image_is_refused_or_unharmed", |d| {
        let (mut random, mut refused) = (fastrand::Rng::with_seed(1), 0);
        let anywhere: Vec<_> = (0..60).map(|_| random.usize(..VERSION_1.len())).collect();
        for at in (0..descriptor(VERSION_1) + 200).step_by(3).chain(anywhere) {
            let mut image = VERSION_1.to_vec();
            image[at] ^= random.u8(1..);
            if d.accepts(&image) {
                run_version_1(d, &image);
            } else {
                refusal(d, &image);
                refused += 1;
            }
        }
        assert!(refused > 200);
    })
    .on(CPU);
    s.test("thousands_of_loads_leak_nothing", |d| {
        let (image, out) = (d.image("local_memory"), word(d, OL_ALLOC_TYPE_DEVICE));
        let cycle = |count| {
            for _ in 0..count {
                let program = d.try_load(&image).unwrap();
                d.launch(
                    None,
                    program.kernel("sum_static"),
                    Grid::new(1, 4),
                    args![out.ptr()],
                );
                assert_eq!(read_word(&out), 6);
            }
        };
        cycle(50);
        let before = (count_of("fd"), mappings());
        cycle(2000);
        // A worker that starts late brings a few mappings of its own.
        let workers = 32 * count_of("task");
        eventually(|| count_of("fd") <= before.0 && mappings() <= before.1 + workers);
    })
    .on(CPU)
    .own_process();
    s.test(
        "more_programs_than_descriptors_have_their_own_globals",
        |d| {
            let limit = libc::rlimit {
                rlim_cur: 64,
                rlim_max: 64,
            };
            // SAFETY: the pointer is to a whole `rlimit`.
            assert_eq!(unsafe { libc::setrlimit(libc::RLIMIT_NOFILE, &limit) }, 0);
            let programs: Vec<_> = (0..200).map(|_| d.try_load(VERSION_1).unwrap()).collect();
            let places = || (0u32..).zip(programs.iter().map(|p| p.global("base").place(d)));
            places().for_each(|(number, place)| place.write(&[number]));
            places().for_each(|(number, place)| assert_eq!(place.read::<u32>(1), [number]));
        },
    )
    .on(CPU)
    .own_process();
}

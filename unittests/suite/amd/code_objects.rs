//! Each kind of code object loads where it fits, and nowhere else.

use unittests::prelude::*;

use super::controls::only_dispatch;
use super::{HSA, processor, variant};

/// A variant of `amd.c`, and the GPU that takes it: gfx90a with sramecc on and xnack off, or
/// gfx1100.
const VARIANTS: &[(&str, Option<&str>)] = &[
    ("gfx90a", Some("gfx90a")),
    ("gfx90a.v4", Some("gfx90a")),
    ("gfx90a.v5", Some("gfx90a")),
    ("gfx90a.xnack_off", Some("gfx90a")),
    ("gfx90a.xnack_on", None),
    ("gfx90a.sramecc_on", Some("gfx90a")),
    ("gfx90a.sramecc_off", None),
    ("gfx9-generic.v6", Some("gfx90a")),
    ("gfx1100", Some("gfx1100")),
    ("gfx1100.v4", Some("gfx1100")),
    ("gfx1100.v5", Some("gfx1100")),
    ("gfx1100.wave64", Some("gfx1100")),
    ("gfx11-generic.v6", Some("gfx1100")),
    ("gfx12-generic.v6", None),
    ("gfx942.v6", None),
];

pub fn register(s: &mut Suite) {
    s.group("amd::code_objects");
    for &(name, home) in VARIANTS {
        s.test(name, move |d| match home == Some(&processor(d)) {
            true => check_works(d, &variant(name)),
            false => _ = check_refused(d, &variant(name)).mentions(name.split('.').next().unwrap()),
        })
        .on(HSA);
    }
    s.test("with_xnack_on_the_other_setting_fits", |d| {
        check_works(d, &variant("gfx90a.xnack_on"));
        check_works(d, &variant("gfx90a"));
        let refusal = check_refused(d, &variant("gfx90a.xnack_off"));
        refusal.mentions("xnack-").mentions("xnack+");
    })
    .on(HSA)
    .once()
    .env("HSA_XNACK", "1");

    s.test("version_6_runs_on_rocm_6_0_unless_it_is_generic", |d| {
        check_works(d, &variant("gfx90a"));
        check_refused(d, &variant("gfx9-generic.v6"));
    })
    .on(HSA)
    .once()
    .env("STAND_IN_HSA_ROCM", "6.0");

    s.test("a_bundle_gives_each_gpu_its_member", |d| {
        let members = [
            ("gfx942", "gfx942.v6"),
            ("gfx90a:xnack+", "gfx90a.xnack_on"),
            ("gfx90a:xnack-", "gfx90a.xnack_off"),
            ("gfx1100", "gfx1100"),
        ];
        check_works(d, &bundle(&members));
        check_refused(d, &bundle(&members[..2])).mentions("gfx942");
    })
    .on(HSA);
    s.test(
        "a_bundle_prefers_the_exact_processor_to_a_generic_one",
        |d| {
            if processor(d) == "gfx1100" {
                let (generic, exact) = (
                    ("gfx11-generic", "gfx11-generic.v6"),
                    ("gfx1100", "gfx1100.wave64"),
                );
                assert_eq!(lanes(d, &bundle(&[generic, exact])), 64);
                assert_eq!(lanes(d, &bundle(&[exact, generic])), 64);
                assert_eq!(lanes(d, &bundle(&[generic])), 32);
            } else {
                check_works(d, &bundle(&[("gfx9-generic", "gfx9-generic.v6")]));
            }
        },
    )
    .on(HSA);
    s.test("the_wave_size_is_the_kernels", |d| {
        let expected: &[_] = match &*processor(d) {
            "gfx90a" => &[("gfx90a", 64)],
            _ => &[("gfx1100", 32), ("gfx1100.wave64", 64)],
        };
        for &(name, count) in expected {
            assert_eq!(lanes(d, &variant(name)), count, "{name}");
        }
    })
    .on(HSA);

    for (name, setting, stack) in [("default", None, 16384), ("set", Some("65536"), 65536)] {
        let test = s.test(format!("dynamic_stack_of_the_{name}_size"), move |d| {
            assert_eq!(private_segment(d, "recurse"), stack);
        });
        test.on(HSA).own_process();
        if let Some(size) = setting {
            test.env("LIBOMPTARGET_STACK_SIZE", size);
        }
    }
    s.test("stack_of_a_large_frame", |d| {
        assert!(private_segment(d, "recurse_with_a_large_frame") >= 20_000);
    })
    .on(HSA)
    .own_process();
}

/// The constructor has run once, and kernels read their grid whatever their arguments.
fn check_works(d: Device, image: &[u8]) {
    assert!(d.accepts(image));
    let program = d.try_load(image).unwrap();
    assert_eq!(program.global("constructed").place(d).read::<u32>(1), [1]);
    let seen = program.global("seen").place(d);
    let grid = Grid::cube([2, 3, 4], [5, 6, 7]);
    d.launch(None, program.kernel("no_arguments"), grid, &[]);
    assert_eq!(seen.read::<u32>(7), [2, 3, 4, 5, 6, 7, 0]);
    d.launch(None, program.kernel("one_int"), Grid::new(9, 70), args![11]);
    assert_eq!(seen.read::<u32>(7), [9, 1, 1, 70, 1, 1, 11]);
}

fn check_refused(d: Device, image: &[u8]) -> Error {
    assert!(!d.accepts(image));
    let refusal = d.try_load(image).refused(OL_ERRC_INVALID_BINARY);
    refusal.mentions(processor(d)).clone()
}

fn lanes(d: Device, image: &[u8]) -> u32 {
    let (program, out) = (
        d.try_load(image).unwrap(),
        d.zeroed(OL_ALLOC_TYPE_DEVICE, 4),
    );
    let kernel = program.kernel("count_lanes");
    d.launch(None, kernel, Grid::new(1, 64), args![out.ptr()]);
    out.read(1)[0]
}

fn private_segment(d: Device, name: &str) -> u32 {
    let (program, out) = (d.program("amd"), d.zeroed(OL_ALLOC_TYPE_DEVICE, 4));
    let launch = || d.launch(None, program.kernel(name), Grid::ONE, args![out.ptr(), 10]);
    let packet = only_dispatch(launch);
    assert_eq!(out.read::<u32>(1), [55]);
    packet.private_segment_size
}

/// A clang offload bundle as HIP makes it: an empty host entry, then these targets and variants.
fn bundle(members: &[(&str, &str)]) -> Vec<u8> {
    const ALIGNMENT: usize = 4096;
    let gpu_entry = |&(target, name)| (format!("hipv4-amdgcn-amd-amdhsa--{target}"), variant(name));
    let mut entries = vec![("host-x86_64-unknown-linux-gnu-".into(), Vec::new())];
    entries.extend(members.iter().map(gpu_entry));
    let (mut head, mut body) = (b"__CLANG_OFFLOAD_BUNDLE__".to_vec(), Vec::new());
    head.extend((entries.len() as u64).to_le_bytes());
    for (id, bytes) in entries {
        for number in [ALIGNMENT + body.len(), bytes.len(), id.len()] {
            head.extend((number as u64).to_le_bytes());
        }
        head.extend(id.as_bytes());
        body.extend(bytes);
        body.resize(body.len().next_multiple_of(ALIGNMENT), 0);
    }
    head.resize(ALIGNMENT, 0);
    [head, body].concat()
}

//! Kernels mean on the CPU device what they mean on a GPU, whatever the application has done.

use std::os::unix::process::ExitStatusExt;

use unittests::prelude::*;

use super::CPU;
use crate::cc::Folder;
use crate::support::*;

type Expected = fn(u32) -> u32;

/// Each kernel, with what each of 64 work-items writes.
const RESULTS: &[(&str, Expected)] = &[
    ("butterfly", |_| 496),
    ("local_as_plain_pointer", |me| 63 - me),
    ("brain_floats", |me| if me == 0 { 256 } else { 258 }),
    ("host_math", |me| me + me % 2 + me + 2),
    ("math_by_pointer", |me| if me % 2 == 0 { 5 } else { 17 }),
    ("simd_loop", |me| me * (me + 1) / 2),
    ("odd\\5Cname\\", |_| 7),
    ("spin_lock", |_| 64),
    ("large_arrays", |me| me + 4000),
    ("reads_its_additions", |_| 63 * 32),
];

unsafe extern "C" {
    fn feenableexcept(exceptions: i32) -> i32;
    fn fesetround(mode: i32) -> i32;
}

fn build(flags: &[&str]) -> Vec<u8> {
    let folder = Folder::new();
    folder.write("k.c", include_str!("meaning.c"));
    folder.build("cpu", &[&["k.c", "-fopenmp-simd"], flags].concat())
}

fn load(d: Device, flags: &[&str]) -> Program {
    d.try_load(&build(flags)).unwrap()
}

fn results(d: Device, program: &Program, kernel: &str) -> Vec<u32> {
    let out = d.zeroed(OL_ALLOC_TYPE_DEVICE, 4 * 64);
    d.launch(
        None,
        program.kernel(kernel),
        Grid::new(1, 64),
        args![out.ptr()],
    );
    out.read(64)
}

fn atomics_add_up(d: Device, program: &Program) {
    let [bins, count] = [4 * 3000, 8].map(|size| d.zeroed(OL_ALLOC_TYPE_DEVICE, size));
    d.launch(
        None,
        program.kernel("histogram"),
        Grid::new(300, 100),
        args![bins.ptr(), count.ptr()],
    );
    assert_eq!(bins.read::<u32>(3000), [10; 3000]);
    assert_eq!(read_word(&count), (29_999 * 15_000) << 20);

    count.write(&[0u64]);
    d.launch(
        None,
        program.kernel("tickets"),
        Grid::new(45, 100),
        args![bins.ptr(), count.ptr()],
    );
    assert_eq!(
        (bins.read::<u32>(3000), read_word(&count)),
        (vec![11; 3000], 3000)
    );
}

fn extremes_are_found(d: Device, program: &Program) {
    let out = d.zeroed(OL_ALLOC_TYPE_DEVICE, 4 * 3003);
    d.launch(
        None,
        program.kernel("extremes"),
        Grid::new(30, 100),
        args![out.ptr()],
    );
    let (out, value) = (out.read::<i32>(3003), |all| all * 7919 % 3001 - 1000);
    let least = |first| (first..3000).step_by(2).map(value).min().unwrap();
    assert_eq!(out[..3], [least(0), least(1), 2000]);
    for (all, &set_a_record) in (0..).zip(&out[3..]) {
        assert!(if set_a_record == 1 {
            value(all) > 0
        } else {
            value(all) < 2000
        });
    }
}

/// Whichever groups are merged, and in whatever order their work-items run.
fn each_work_item_runs_once(d: Device, program: &Program) {
    const COLUMNS: usize = 1000;
    for kernel in [
        "by_rows",
        "by_columns",
        "by_tiles_of_8",
        "mirrored_in_groups",
    ] {
        for [width, height] in [[8, 1], [8, 4], [5, 3], [1, 7]] {
            let pitch = if kernel == "by_tiles_of_8" { 8 } else { width };
            let mut expected = vec![0; COLUMNS * COLUMNS];
            for x in (0..37 * pitch).filter(|x| x % pitch < width) {
                for y in 0..3 * height {
                    let (row, column) = if kernel == "by_columns" {
                        (x, y)
                    } else {
                        (y, x)
                    };
                    expected[row as usize * COLUMNS + column as usize] = 1 + x + 1000 * y;
                }
            }
            let out = d.zeroed(OL_ALLOC_TYPE_DEVICE, 4 * expected.len());
            let grid = Grid::cube([37, 3, 1], [width, height, 1]);
            d.launch(None, program.kernel(kernel), grid, args![out.ptr()]);
            assert!(
                out.read::<u32>(expected.len()) == expected,
                "{kernel} in {width} x {height}"
            );
        }
    }
}

fn crash(d: Device, kernel: &str) {
    let (program, nowhere) = (load(d, &[]), 0x1230usize);
    d.launch(
        None,
        program.kernel(kernel),
        Grid::new(400, 64),
        args![nowhere, 165u32],
    );
}

fn names_the_culprit(ended: &Ended, kernel: &str) {
    let line =
        format!("{kernel} made a bad access at 0x1230, in work-item [37, 0, 0] of group [2, 0, 0]");
    assert!(ended.stderr.contains(&line), "{ended}");
}

pub fn register(s: &mut Suite) {
    s.group("cpu_meaning");
    for level in ["-O0", "-O2"] {
        s.test(
            format!("kernels_give_a_gpus_results_at_{level}"),
            move |d| {
                let program = load(d, &[level]);
                for (kernel, expected) in RESULTS {
                    assert_eq!(
                        results(d, &program, kernel),
                        Vec::from_iter((0..64).map(expected)),
                        "{kernel}"
                    );
                }
                atomics_add_up(d, &program);
                extremes_are_found(d, &program);
                each_work_item_runs_once(d, &program);
            },
        )
        .on(CPU);
    }
    s.test("waves_have_64_lanes_on_request", |d| {
        assert_eq!(
            results(d, &load(d, &["-mwavefrontsize64"]), "butterfly"),
            [2016; 64]
        );
    })
    .on(CPU);
    #[cfg(target_arch = "x86_64")]
    s.unstarted("kernels_get_the_default_floating_point_mode", || {
        const DIVISION_BY_ZERO: i32 = 4;
        const UPWARD: i32 = 0x800;
        const FLUSH_TO_ZERO: u32 = 0x8040;
        let (image, mut mode) = (build(&[]), 0u32);
        // SAFETY: the rest of this test does no arithmetic on floats.
        unsafe {
            feenableexcept(DIVISION_BY_ZERO);
            fesetround(UPWARD);
            std::arch::asm!("stmxcsr [{0}]", "or dword ptr [{0}], {1}", "ldmxcsr [{0}]", in(reg) &mut mode, const FLUSH_TO_ZERO);
        }
        let d = start();
        let (program, out) = (d.try_load(&image).unwrap(), d.zeroed(OL_ALLOC_TYPE_DEVICE, 12));
        d.launch(None, program.kernel("float_mode"), Grid::ONE, args![out.ptr(), 0u32, 2u32]);
        assert_eq!(out.read::<u32>(3), [f32::INFINITY.to_bits(), 1, 1f32.to_bits()]);
    })
    .on(CPU);

    s.group("cpu_crashes");
    for kernel in ["wild", "wild_without_barrier"] {
        s.test(format!("{kernel}_names_its_work_item"), move |d| {
            crash(d, kernel)
        })
        .on(CPU)
        .own_process()
        .check_ending(move |ended| {
            names_the_culprit(ended, kernel);
            assert_eq!(ended.status.signal(), Some(libc::SIGSEGV), "{ended}");
        });
    }
    s.unstarted("the_applications_handler_still_runs", || {
        extern "C" fn leave(_: i32) {
            // SAFETY: a handler may call this.
            unsafe { libc::_exit(42) }
        }
        // SAFETY: the handler has this type.
        unsafe { libc::signal(libc::SIGSEGV, leave as *const () as usize) };
        crash(start(), "wild");
    })
    .on(CPU)
    .check_ending(|ended| {
        names_the_culprit(ended, "wild");
        assert_eq!(ended.status.code(), Some(42), "{ended}");
    });
    s.test("the_last_of_many_stacks_has_a_guard", |d| {
        let program = load(d, &[]);
        let [started, gate, open] = [(); 3].map(|()| word(d, OL_ALLOC_TYPE_HOST));
        let (queues, grid) = ([(); 17].map(|()| d.queue()), Grid::new(1, 1024));
        for queue in &queues[1..] {
            d.launch(
                queue,
                program.kernel("deep"),
                grid,
                args![started.ptr(), gate.ptr(), 9u32],
            );
        }
        eventually(|| started.peek::<u32>() == 16);
        // Its stack overflows by less than the neighbour's size, which no other guard would stop.
        open.poke(1u32);
        d.launch(
            &queues[0],
            program.kernel("deep"),
            grid,
            args![started.ptr(), open.ptr(), 200u32],
        );
        linger();
        gate.poke(1u32);
        queues.iter().for_each(Queue::sync);
    })
    .on(CPU)
    .own_process()
    .check_ending(|ended| {
        assert!(
            ended.stderr.contains("kernel deep") && ended.stderr.contains("[1023, 0, 0]"),
            "{ended}"
        );
        assert_eq!(ended.status.signal(), Some(libc::SIGSEGV), "{ended}");
    });
}

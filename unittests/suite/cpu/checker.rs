//! `offload cc --check` finds each planted fault, and nothing in sound kernels.

use std::sync::OnceLock;

use unittests::prelude::*;

use super::CPU;
use crate::cc::Folder;
use crate::support::word;

const SOURCE: &str = include_str!("checked.c");
const BYTES: usize = 1024;

const LOCAL_RACE: &str = "a race on local memory";
const GLOBAL_RACE: &str = "a race on global memory";
const OUT_OF_BOUNDS: &str = "an access out of bounds";
const UNWRITTEN: &str = "a read of local memory that nothing wrote";
const PARTIAL: &str = "only part of a group reaches a barrier";
const DIFFERENT: &str = "work-items wait at different barriers";
const OUTSIDE: &str = "an access outside the device's memory";

/// Each kernel, with what its error must hold.
const FAULTS: &[(&str, &[&str])] = &[
    (
        "no_barrier",
        &[
            LOCAL_RACE,
            "work-item [1, 0, 0]",
            "work-item [0, 0, 0]",
            "offset 0 in tile",
        ],
    ),
    ("no_second_barrier", &[LOCAL_RACE]),
    (
        "lane_sync_across_waves",
        &[LOCAL_RACE, "work-item [32, 0, 0]"],
    ),
    ("lane_sync_of_half_a_wave", &[LOCAL_RACE]),
    ("volatile_across_waves", &[LOCAL_RACE]),
    ("lock_without_fences", &[GLOBAL_RACE]),
    ("past_a_chosen_block", &[OUT_OF_BOUNDS]),
    ("misaligned", &["a misaligned access", "a multiple of 8"]),
    ("plain_count", &[GLOBAL_RACE]),
    ("groups_write_one_word", &[GLOBAL_RACE]),
    ("barrier_across_groups", &[GLOBAL_RACE]),
    (
        "plain_read_of_an_atomic",
        &[GLOBAL_RACE, "atomically writes"],
    ),
    ("byte_inside_a_word", &[GLOBAL_RACE, "writes 1 byte at"]),
    ("overlapping_copies", &[GLOBAL_RACE, "12 bytes"]),
    ("no_fence", &[GLOBAL_RACE]),
    ("write_after_the_fence", &[GLOBAL_RACE]),
    (
        "barrier_in_a_branch",
        &[PARTIAL, "work-item [16, 0, 0] has returned"],
    ),
    ("barrier_in_an_uneven_loop", &[PARTIAL]),
    ("two_barriers", &[DIFFERENT]),
    ("one_barrier_by_two_calls", &[DIFFERENT]),
    (
        "past_a_block",
        &[
            OUT_OF_BOUNDS,
            "[63, 0, 0] of group [3, 0, 0]",
            "offset 1024 in a block of 1024",
        ],
    ),
    ("before_a_block", &[OUT_OF_BOUNDS, "offset -4 in a block"]),
    ("into_another_block", &[OUT_OF_BOUNDS]),
    ("astride_a_blocks_end", &[OUT_OF_BOUNDS, "8 bytes"]),
    (
        "past_a_global",
        &[OUT_OF_BOUNDS, "offset 32 in table of 32 bytes"],
    ),
    ("past_local_memory", &[OUT_OF_BOUNDS, "offset 256 in tile"]),
    (
        "past_dynamic_memory",
        &[OUT_OF_BOUNDS, "the dynamic local memory of 256 bytes"],
    ),
    ("null_pointer", &[OUTSIDE, "at 0x0,"]),
    (
        "after_its_own_free",
        &["an access after a free", "of 40 bytes"],
    ),
    ("half_of_a_tile", &[UNWRITTEN, "offset 252 in tile"]),
    ("counts_never_cleared", &[UNWRITTEN]),
    ("left_by_the_last_group", &[UNWRITTEN]),
];

/// Each kernel, with what it leaves in `other[1]`.
const SOUND: &[(&str, i32)] = &[
    ("sound_last_group", 10),
    ("sound_atomics", 256),
    ("sound_lock", 256),
    ("sound_swap_loop", 256),
    ("sound_wait_for_a_later_work_item", 256),
    ("sound_members_not_in_use", 256),
    ("sound_chain", 256),
    ("sound_lane_syncs", 256),
    ("sound_lockstep", 256),
    ("sound_bytes_flags_and_padding", 256),
    ("sound_host_calls", 256),
];

fn build(flags: &[&str]) -> Vec<u8> {
    let folder = Folder::new();
    folder.write("checked.c", SOURCE);
    folder.build("cpu", &[&["checked.c", "-std=c23"], flags].concat())
}

fn checked(d: Device) -> Program {
    static IMAGE: OnceLock<Vec<u8>> = OnceLock::new();
    d.try_load(IMAGE.get_or_init(|| build(&["--check", "-g"])))
        .unwrap()
}

/// Launches on a queue, and gives the outcome of the wait.
fn run(d: Device, program: &Program, kernel: &str, other: *mut std::ffi::c_void) -> Outcome<()> {
    let (queue, words) = (d.queue(), d.zeroed(OL_ALLOC_TYPE_DEVICE, BYTES));
    let grid = Grid::new(4, 64).local(256);
    d.launch(
        &queue,
        program.kernel(kernel),
        grid,
        args![words.ptr(), other],
    );
    queue.try_sync()
}

fn finds_every_fault(d: Device, program: &Program) {
    for &(kernel, phrases) in FAULTS {
        // Blocks that come first must be known too.
        let other = d.zeroed(OL_ALLOC_TYPE_DEVICE, BYTES);
        eprintln!("{kernel}");
        let error = run(d, program, kernel, other.ptr()).refused(OL_ERRC_BACKEND_FAILURE);
        let marked = (1..)
            .zip(SOURCE.lines())
            .filter(|(_, line)| line.ends_with(&format!("// {kernel}")));
        let lines = Vec::from_iter(marked.map(|(number, _)| format!("checked.c:{number}")));
        for phrase in phrases
            .iter()
            .copied()
            .chain([kernel])
            .chain(lines.iter().map(|line| &**line))
        {
            error.mentions(phrase);
        }
    }
}

fn passes_sound_kernels(d: Device, program: &Program) {
    for &(kernel, expected) in SOUND {
        let other = d.zeroed(OL_ALLOC_TYPE_DEVICE, BYTES);
        run(d, program, kernel, other.ptr()).unwrap();
        assert_eq!(other.read::<i32>(2)[1], expected, "{kernel}");
    }
}

pub fn register(s: &mut Suite) {
    s.group("cpu_checker");
    s.test("finds_every_fault", |d| finds_every_fault(d, &checked(d)))
        .on(CPU);
    s.test("passes_sound_kernels", |d| {
        passes_sound_kernels(d, &checked(d))
    })
    .on(CPU);
    s.test("works_without_optimisation", |d| {
        let program = d.try_load(&build(&["--check", "-g", "-O0"])).unwrap();
        finds_every_fault(d, &program);
        passes_sound_kernels(d, &program);
    })
    .on(CPU);
    s.test("sound_kernels_give_the_same_unchecked", |d| {
        passes_sound_kernels(d, &d.try_load(&build(&[])).unwrap());
    })
    .on(CPU);
    s.test("knows_which_memory_is_the_devices", |d| {
        let early = d.zeroed(OL_ALLOC_TYPE_HOST, 4);
        let program = checked(d);
        let read = |other| run(d, &program, "reads_other", other);
        read(early.ptr()).unwrap();
        let globals = d.try_load(super::images::VERSION_1).unwrap();
        read(globals.global("base").place(d).ptr()).unwrap();

        let mut pageable = vec![0u8; 8192];
        let host = Place::of_mut(&mut pageable);
        let error = read(host.ptr()).refused(OL_ERRC_BACKEND_FAILURE);
        error
            .mentions("pageable host memory")
            .mentions(format!("{:p}", host.ptr()));
        let registered = d.register(host, pageable.len());
        read(host.ptr()).unwrap();
        drop(registered);
        read(host.ptr())
            .refused(OL_ERRC_BACKEND_FAILURE)
            .mentions(OUTSIDE);

        let freed = early.free().ptr();
        read(freed)
            .refused(OL_ERRC_BACKEND_FAILURE)
            .mentions("an access after a free");
    })
    .on(CPU)
    .own_process();
    s.test("a_pointer_may_start_outside_its_block", |d| {
        let (program, blocks) = (
            checked(d),
            [(); 4].map(|()| d.zeroed(OL_ALLOC_TYPE_DEVICE, BYTES)),
        );
        for block in &blocks {
            let range = args![block.ptr(), block.at(BYTES).ptr()];
            d.launch(None, program.kernel("sound_range"), Grid::new(5, 64), range);
            assert_eq!(block.read::<i32>(256), [1; 256]);
            let before = args![block.ptr().wrapping_byte_sub(4)];
            d.launch(
                None,
                program.kernel("sound_from_one"),
                Grid::new(4, 64),
                before,
            );
        }
    })
    .on(CPU);
    s.test("a_block_may_be_freed_behind_its_kernel", |d| {
        let (program, queue) = (checked(d), d.queue());
        let [words, other] = [(); 2].map(|()| d.zeroed(OL_ALLOC_TYPE_DEVICE, BYTES));
        let gate = queue.gate();
        d.launch(
            &queue,
            program.kernel("reads_other"),
            Grid::new(4, 64),
            args![words.ptr(), other.ptr()],
        );
        drop((words, other));
        gate.open();
        queue.sync();
    })
    .on(CPU);
    s.test("a_free_counts_only_for_later_launches", |d| {
        let (program, spinner) = (checked(d), d.program("cooperation"));
        let [started, gate] = [(); 2].map(|()| word(d, OL_ALLOC_TYPE_HOST));
        let (words, other) = (
            d.zeroed(OL_ALLOC_TYPE_DEVICE, BYTES),
            d.zeroed(OL_ALLOC_TYPE_DEVICE, BYTES),
        );
        let (queues, arguments) = ([(); 2].map(|()| d.queue()), args![words.ptr(), other.ptr()]);
        let launch = |queue: &Queue| {
            d.launch(
                queue,
                program.kernel("reads_other"),
                Grid::new(4, 64),
                arguments,
            )
        };
        d.launch(
            &queues[0],
            spinner.kernel("hog"),
            Grid::ONE,
            args![started.ptr(), gate.ptr()],
        );
        launch(&queues[0]);
        drop(other);
        launch(&queues[1]);
        let later = queues[1].try_sync();
        gate.poke(1u32);
        queues[0].sync();
        later
            .refused(OL_ERRC_BACKEND_FAILURE)
            .mentions("an access after a free");
    })
    .on(CPU)
    .own_process();
    s.test("a_launch_too_large_to_check_is_refused", |d| {
        let (program, words) = (checked(d), d.zeroed(OL_ALLOC_TYPE_DEVICE, 4 << 20));
        let limit = libc::rlimit {
            rlim_cur: 64 << 20,
            rlim_max: 64 << 20,
        };
        // SAFETY: the pointer is to a whole `rlimit`.
        assert_eq!(unsafe { libc::setrlimit(libc::RLIMIT_RSS, &limit) }, 0);
        let launch = |groups| {
            d.try_launch(
                None,
                program.kernel("touches_each_page"),
                Grid::new(groups, 64),
                args![words.ptr()],
            )
        };
        launch(64)
            .refused(OL_ERRC_OUT_OF_RESOURCES)
            .mentions("32 MiB");
        launch(16).unwrap();
    })
    .on(CPU)
    .own_process();
    s.standalone("is_refused_for_a_gpu", || {
        let folder = Folder::new();
        folder.write("k.c", "");
        let ended = folder.cc("sm_90", &["--check", "k.c"]);
        assert!(
            !ended.status.success() && ended.stderr.contains("--target cpu"),
            "{ended}"
        );
    });
}

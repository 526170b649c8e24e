//! The environment variables that steer the runtime.

use unittests::prelude::*;

use crate::contract::start::{AMDGPU, CPU, CUDA, HOST, listed_backends};
use crate::long_runs::run_with_events;
use crate::support::*;

pub fn register(s: &mut Suite) {
    s.group("settings");
    backends(s);
    bad_values(s);
    memory_cache(s);
    batching(s);
    llvm_sizes(s);
}

fn backends(s: &mut Suite) {
    for (name, value, expected) in [
        ("one", "cuda", &[CUDA, HOST][..]),
        ("in_any_order", "cpu,amdgpu", &[AMDGPU, CPU, HOST]),
        (
            "with_capitals_and_spaces",
            " CUDA , Cpu\t",
            &[CUDA, CPU, HOST],
        ),
        ("from_a_windows_file", "\u{feff}cpu\r", &[CPU, HOST]),
        ("with_repeats_and_spare_commas", "cpu,,cpu,", &[CPU, HOST]),
        ("empty_is_the_default", " ", &[AMDGPU, CUDA, HOST]),
    ] {
        s.unstarted(format!("backends_{name}"), move || {
            assert_eq!(listed_backends(), expected)
        })
        .env("OFFLOAD_BACKENDS", value)
        .on(&[Rig::Mixed])
        .once();
    }
}

fn bad_values(s: &mut Suite) {
    for (setting, value, allowed) in [
        ("OFFLOAD_BACKENDS", "cpu,nvidia", "amdgpu"),
        ("OFFLOAD_MEMORY_CACHE", "lots", "size"),
        ("OFFLOAD_MEMORY_CACHE", "-1", "size"),
        ("OFFLOAD_MEMORY_CACHE", "99999999999999999999", "size"),
        ("OFFLOAD_MEMORY_CACHE", "99999999999.5g", "size"),
        ("OFFLOAD_MEMORY_CACHE", "1.5", "size"),
        ("OFFLOAD_MEMORY_CACHE", "1.2.3m", "size"),
        ("OFFLOAD_BATCH", "maybe", "off"),
    ] {
        s.unstarted(format!("{setting}_of_{value}_fails_the_start"), move || {
            let error = refused!(OL_ERRC_INVALID_VALUE, olInit());
            error.mentions(setting).mentions(value).mentions(allowed);
            refused!(OL_ERRC_UNINITIALIZED, olShutDown());
            // SAFETY: this process has no other thread yet.
            unsafe { std::env::remove_var(setting) };
            assert!(listed_backends().contains(&HOST));
        })
        .env(setting, value)
        .on(&[Rig::Cpu]);
    }
}

/// The bytes that the driver has lent, as a block is allocated and freed.
fn bytes_around_a_block(d: Device, kind: ol_alloc_type_t) -> [u64; 3] {
    let lent = || Driver::stand_in_of(d).live_bytes("*");
    let (_open, before) = (d.queue(), lent());
    let block = d.alloc(kind, 100 * KIB);
    let during = lent();
    drop(block);
    [before, during, lent()]
}

fn memory_cache(s: &mut Suite) {
    const STAND_INS: &[Rig] = &[Rig::Cuda, Rig::Hsa];
    s.test("memory_is_cached_by_default", |d| {
        for (name, kind) in KINDS {
            let [before, during, after] = bytes_around_a_block(d, kind);
            assert!(
                before < during && during == after,
                "{name}: {before}, {during}, {after}"
            );
            assert_eq!(bytes_around_a_block(d, kind), [after; 3], "{name}");
        }
    })
    .own_process()
    .on(STAND_INS);
    for setting in [
        "OFFLOAD_MEMORY_CACHE",
        "LIBOMPTARGET_MEMORY_MANAGER_THRESHOLD",
    ] {
        s.test(format!("{setting}_of_0_gives_memory_back_at_once"), |d| {
            for (name, kind) in KINDS {
                let [before, during, after] = bytes_around_a_block(d, kind);
                assert!(
                    before < during && before == after,
                    "{name}: {before}, {during}, {after}"
                );
            }
        })
        .env(setting, "0")
        .on(STAND_INS);
    }
    s.test("with_no_cache_a_freed_block_still_outlasts_its_work", |d| {
        let (basic, queue, seen) = (Basic::on(d), d.queue(), word(d, OL_ALLOC_TYPE_DEVICE));
        let block = d.alloc(OL_ALLOC_TYPE_DEVICE, MIB);
        let hold = basic.hold(&queue, &block, 7);
        basic.copy_word(&queue, &seen, &block);
        drop(block);
        hold.release();
        queue.sync();
        assert_eq!(read_word(&seen), 7);
    })
    .env("OFFLOAD_MEMORY_CACHE", "0")
    .on(Rig::OURS);
    s.test("the_cache_keeps_to_its_size", |d| {
        drop(Vec::from_iter(
            (0..20).map(|_| d.alloc(OL_ALLOC_TYPE_DEVICE, 4 * MIB)),
        ));
        let kept = Driver::stand_in_of(d).live_bytes("*") as usize;
        assert!(kept <= 16 * MIB, "{kept} bytes");
    })
    .env("OFFLOAD_MEMORY_CACHE", " 16 MiB ")
    .on(STAND_INS);
}

fn batching(s: &mut Suite) {
    for (name, value, batches) in [
        // The suite imports `dlopen`.
        ("default", "", false),
        ("auto", "AUTO ", false),
        ("on", "1", true),
        ("0", "0", false),
        ("off", " Off", false),
    ] {
        s.test(format!("batching_{name}"), move |d| {
            let (basic, queue, state) = (Basic::on(d), d.queue(), word(d, OL_ALLOC_TYPE_DEVICE));
            // Launches pile up behind the gate however fast the machine is.
            let gate = queue.gate();
            (1..=500).for_each(|value| basic.mix(&queue, &state, value));
            gate.open();
            queue.sync();
            assert_eq!(read_word(&state), mixed(1..=500));
            run_with_events(d);
            assert_eq!(driver::CUDA.calls("cuGraphLaunch") > 0, batches);
        })
        .env("OFFLOAD_BATCH", value)
        .on(&[Rig::Cuda])
        .once();
    }
}

fn llvm_sizes(s: &mut Suite) {
    // The numbers are those of `CUlimit`.
    for (setting, limit, size) in [
        ("LIBOMPTARGET_STACK_SIZE", 0u32, 8 * KIB),
        ("LIBOMPTARGET_HEAP_SIZE", 2, 32 * MIB),
    ] {
        let limit_of = move |d: Device| {
            Basic::on(d).check();
            let mut value = 0usize;
            cuda!(cuCtxSetCurrent(cuda_primary_context(cuda_ordinal(d))));
            cuda!(cuCtxGetLimit(&raw mut value, limit));
            value
        };
        s.test(setting, move |d| assert_eq!(limit_of(d), size))
            .env(setting, size.to_string())
            .on(CUDA_RIGS);
        s.test(format!("{setting}_with_a_fraction"), move |d| {
            assert_eq!(limit_of(d), 1536 * MIB)
        })
        .env(setting, "1.5GB")
        .on(&[Rig::Cuda])
        .once();
        s.test(
            format!("{setting}_that_is_no_number_is_ignored"),
            move |d| assert_ne!(limit_of(d), 0),
        )
        .env(setting, "plenty")
        .on(CUDA_RIGS)
        .once();
    }
    const SHARED: &str = "LIBOMPTARGET_SHARED_MEMORY_SIZE";
    s.test(format!("{SHARED}_is_every_launchs_least"), |d| {
        let (program, sum) = (d.program("local_memory"), word(d, OL_ALLOC_TYPE_DEVICE));
        for (asked, words) in [(0, 2048u32), (16, 2048), (16 * KIB, 4096)] {
            d.launch(
                None,
                program.kernel("use_all"),
                Grid::ONE.local(asked),
                args![sum.ptr(), words],
            );
            assert_eq!(sum.read::<u32>(1), [(0..words).sum::<u32>()]);
        }
    })
    .env(SHARED, "8192");
    s.test(format!("{SHARED}_counts_against_the_limit"), |d| {
        let launched = d.try_launch(None, d.program("basic").kernel("nothing"), Grid::ONE, &[]);
        launched.refused(OL_ERRC_INVALID_SIZE).mentions(1 << 30);
    })
    .env(SHARED, (1 << 30).to_string())
    .on(Rig::OURS);
}

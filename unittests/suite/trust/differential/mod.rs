//! The same random calls, right and wrong, go to our library and to LLVM's, each in a process of
//! its own. Codes and trace lines must be equal; the trace shows every output but memory, whose
//! contents are read back. The only exceptions are the rows of `docs/compatibility.md`.

mod memory;
mod objects;
mod page;
mod player;
mod queries;
mod registration;
mod work;

use std::collections::{BTreeMap, BTreeSet};

use tempfile::NamedTempFile;
use unittests::prelude::*;

use super::campaign::{Tallied, count, each_seed};
use super::child::Child;
use page::Row;
use player::{Player, Record, Step};

const STEPS: usize = 5000;

/// Each step, and how often it is taken.
const WEIGHTS: &[(Step, usize)] = &[
    (objects::start_or_stop, 2),
    (objects::list_devices, 2),
    (objects::create_queue, 8),
    (objects::destroy_queue, 5),
    (objects::create_event, 10),
    (objects::destroy_event, 8),
    (objects::create_program, 6),
    (objects::destroy_program, 2),
    (objects::get_symbol, 20),
    (queries::info, 50),
    (queries::judge_image, 16),
    (queries::occupancy, 6),
    (memory::change_gpu, 8),
    (memory::allocate, 14),
    (memory::free, 8),
    (registration::register, 8),
    (registration::unregister, 10),
    (registration::in_a_block, 3),
    (memory::copy, 30),
    (memory::fill, 20),
    (work::launch, 30),
    (work::host_function, 6),
    (work::wait, 16),
];

pub fn register(s: &mut Suite) {
    s.group("trust::differential");
    s.unstarted("random_calls", random_calls)
        .through(22)
        .on(&[Rig::Cuda, Rig::Hsa])
        .once()
        .env("OFFLOAD_TRACE", "1")
        .tallied();
}

fn random_calls() {
    paths::needed(paths::llvm_library());
    if rig() == Rig::Cuda {
        // LLVM's library fails to unload PTX.
        paths::needed(paths::built("images/basic.sm_90.cubin"));
    }
    let (mut functions, mut rows_met) = (BTreeSet::new(), BTreeSet::new());
    each_seed(|seed| {
        let (ours, llvms) = (play(seed, false), with_llvm_library(|| play(seed, true)));
        let mut faults = BTreeMap::new();
        for (index, (our, llvm)) in ours.iter().zip(&llvms).enumerate() {
            if !agree(our, llvm) {
                let kind = (&our.function, &our.row, &our.code, &llvm.code);
                let text = format!("call {index}\nours:   {}LLVM's: {}", our.shown, llvm.shown);
                faults.entry(kind).or_insert(text);
                // The two runs have parted, and the rest would be noise.
                if our.function != llvm.function
                    || (our.code == "SUCCESS") != (llvm.code == "SUCCESS") && our.row.is_none()
                {
                    break;
                }
            }
            if our != llvm {
                rows_met.extend(our.row.clone());
            } else if our.code == "SUCCESS" {
                functions.insert(our.function.clone());
            }
        }
        faults
            .iter()
            .for_each(|(kind, text)| eprintln!("{kind:?}, first at {text}"));
        assert!(
            faults.is_empty(),
            "docs/compatibility.md allows none of these"
        );
        let compared = llvms.iter().filter(|record| record.was_made()).count();
        count("calls compared with LLVM's library", compared);
        count("calls that LLVM's would not survive", ours.len() - compared);
    });
    // LLVM's library has no occupancy on AMD.
    let expected = if rig() == Rig::Hsa { 34 } else { 35 };
    assert_eq!(functions.len(), expected, "{functions:?}");
    for row in page::rows().filter(Row::applies) {
        assert!(rows_met.contains(row.call), "no call bore out {row:?}");
    }
}

fn play(seed: u64, on_llvm: bool) -> Vec<Record> {
    let trace = NamedTempFile::new().unwrap();
    let child = Child::fork(|| {
        let mut player = Player::new(seed, on_llvm, &trace);
        let steps = WEIGHTS
            .iter()
            .flat_map(|&(step, weight)| vec![step; weight]);
        objects::play(&mut player, &Vec::from_iter(steps), STEPS);
        Record::pack(player.records)
    });
    Record::unpack(&child.try_finish().unwrap_or_else(|status| {
        let stderr = String::from_utf8_lossy(&std::fs::read(&trace).unwrap()).into();
        let ended = Ended {
            status,
            stdout: String::new(),
            stderr,
        };
        panic!("on_llvm = {on_llvm}: {ended}")
    }))
}

fn agree(our: &Record, llvm: &Record) -> bool {
    let Some(row) = our.row.as_deref().map(Row::named) else {
        return our == llvm;
    };
    // Outputs come last in a trace line, and have their values in brackets.
    let inputs = |record: &Record| {
        let line = record.shown.split(")->").next()?;
        let end = [" (", ", .NumEvents"]
            .iter()
            .filter_map(|it| line.find(it))
            .min();
        Some(line[..end.unwrap_or(line.len())].to_owned())
    };
    row.allows(&our.code, &llvm.code) && (!llvm.was_made() || inputs(our) == inputs(llvm))
}

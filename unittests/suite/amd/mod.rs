//! Evidence for the AMDGPU backend, packet by packet, and for the stand-in that gives it.

mod against_llvm;
mod code_objects;
mod controls;
mod costs;
mod engines;
mod failures;
mod faults;
mod launches;
mod memory;
mod occupancy;
mod queues;
mod rocr;
mod stacks;
mod stand_in;
mod vendors;

use unittests::prelude::*;

const HSA: &[Rig] = &[Rig::Hsa];
const EVERY_RELEASE: &[Rig] = &[Rig::Hsa, Rig::Rocm7];

pub fn register(s: &mut Suite) {
    stand_in::register(s);
    against_llvm::register(s);
    code_objects::register(s);
    launches::register(s);
    memory::register(s);
    queues::register(s);
    stacks::register(s);
    engines::register(s);
    costs::register(s);
    faults::register(s);
    failures::register(s);
    occupancy::register(s);
    rocr::register(s);
    vendors::register(s);
}

fn processor(d: Device) -> String {
    d.text(OL_DEVICE_INFO_NAME)
}

/// The file `amd.VARIANT.hsaco`, as `amd.mk` names it.
fn variant(name: &str) -> Vec<u8> {
    let path = paths::built(format!("images/amd.{name}.hsaco"));
    std::fs::read(path).expect("run `make images`")
}

/// Runs `work` on LLVM's library, in this process and on the same GPU as `d`.
fn on_llvm<T>(d: Device, work: impl FnOnce(Device) -> T) -> T {
    let name = processor(d);
    with_llvm_library(|| {
        ok!(olInit());
        let twin = devices().into_iter().find(|&it| processor(it) == name);
        let result = work(twin.expect("LLVM's library lists the same GPU"));
        ok!(olShutDown());
        result
    })
}

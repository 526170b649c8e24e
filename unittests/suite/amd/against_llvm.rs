//! Our dispatch packets and kernargs, held against those of LLVM's library for the same launches.
//!
//! They are equal but for these:
//!
//! - The kernel object, the kernargs' address and the completion signal, which are addresses.
//! - The barrier bit. We set it; LLVM orders launches with a second packet each.
//! - The padding before the hidden arguments. We zero it; LLVM leaves what was there.
//! - A dynamic stack for a kernel whose own frame is over 16 KiB. LLVM gives it 16 KiB, which it
//!   overflows.

use std::path::PathBuf;

use hsa_sys::*;
use offload_images::amdgpu::{self, CodeObject};
use unittests::prelude::*;

use super::controls::{Packet, record, skip_kernels};
use super::{HSA, on_llvm};
use crate::support::{assert_same, noise};

const BARRIER_BIT: u16 = 1 << HSA_PACKET_HEADER_BARRIER;
const LLVM_STACK: u32 = 16 << 10;
const GRIDS_PER_KERNEL: usize = 24;

pub fn register(s: &mut Suite) {
    s.group("amd::against_llvm");
    s.test("every_kernel_gets_the_same_packets_and_kernargs", |d| {
        // The arguments are noise, and some grids are vast.
        skip_kernels(true);
        let cases = on_llvm(d, cases);
        let send_all = |d| Vec::from_iter(cases.iter().flat_map(|case| case.send(d)));
        let (ours, theirs) = (send_all(d), on_llvm(d, send_all));
        assert!(ours.len() > 30 * GRIDS_PER_KERNEL, "only {}", ours.len());
        assert_eq!(ours.len(), theirs.len());
        for (ours, theirs) in ours.iter().zip(&theirs) {
            compare(ours, theirs);
        }
    })
    .on(HSA)
    .through(22)
    .own_process();
}

/// One image, and the launches to make from it.
struct Case {
    path: PathBuf,
    image: Vec<u8>,
    launches: Vec<(String, Grid, Vec<u8>)>,
}

struct Sent {
    what: String,
    /// The size of the explicit arguments.
    explicit: usize,
    packet: Packet,
}

/// Every code object that LLVM's library takes for this GPU. That leaves out version 4.
fn cases(d: Device) -> Vec<Case> {
    let folder = std::fs::read_dir(paths::built("images")).unwrap();
    let mut paths = Vec::from_iter(folder.map(|entry| entry.unwrap().path()));
    // LLVM 22 knows only one layout of RPC client.
    let foreign_client = ["rpc_custom_doorbell", "rpc_doorbell", "rpc_odd_client"].map(Some);
    paths.retain(|path| !foreign_client.contains(&path.file_prefix().unwrap().to_str()));
    paths.sort();

    let mut dice = fastrand::Rng::with_seed(4);
    let mut cases = Vec::new();
    for path in paths {
        let image = std::fs::read(&path).unwrap();
        if !d.accepts(&image) {
            continue;
        }
        let mut launches = Vec::new();
        for kernel in CodeObject::parse(&image).unwrap().kernels {
            // Loading and unloading launch those. `stack_of_a_large_frame` covers the other.
            if kernel.name.starts_with("amdgcn.device.") || overflows_llvms_stack(&kernel) {
                continue;
            }
            for _ in 0..GRIDS_PER_KERNEL {
                let arguments = noise(kernel.explicit_size() as usize, dice.usize(..));
                launches.push((kernel.name.clone(), any_grid(&mut dice, &kernel), arguments));
            }
        }
        cases.push(Case {
            path,
            image,
            launches,
        });
    }
    cases
}

fn overflows_llvms_stack(kernel: &amdgpu::Kernel) -> bool {
    kernel.uses_dynamic_stack && kernel.private_segment_size > LLVM_STACK
}

/// Sizes of every order of magnitude, with 1 often, in up to three dimensions.
fn any_grid(dice: &mut fastrand::Rng, kernel: &amdgpu::Kernel) -> Grid {
    let mut up_to = |limit: u32| match dice.u8(..4) {
        0 => 1,
        1 => limit,
        _ => (dice.u32(1..=limit) >> dice.u32(..=limit.ilog2())).max(1),
    };
    let (mut groups, mut size) = ([1; 3], [1; 3]);
    let (mut group_room, mut grid_room) = (kernel.max_group_size, u32::MAX / 1024);
    let (dimensions, first) = (up_to(3) as usize, up_to(3) as usize);
    for axis in (0..dimensions).map(|axis| (axis + first) % dimensions) {
        (size[axis], groups[axis]) = (up_to(group_room), up_to(grid_room));
        group_room /= size[axis];
        grid_room /= groups[axis];
    }
    let size = kernel.required_group_size.unwrap_or(size);
    let local = up_to((64 << 10) - kernel.group_segment_size + 1) - 1;
    Grid {
        Dimensions: dimensions,
        ..Grid::cube(groups, size).local(local as usize)
    }
}

impl Case {
    /// The dispatches from the program's constructors to its destructors.
    fn send(&self, d: Device) -> Vec<Sent> {
        let mut program = None;
        let load = record(|| program = Some(d.try_load(&self.image).unwrap()));
        let (program, queue) = (program.unwrap(), d.queue());
        let launched = record(|| {
            for (name, grid, arguments) in &self.launches {
                d.launch(&queue, program.kernel(name), *grid, arguments);
            }
            queue.sync();
        });
        let unload = record(|| drop(program));

        let dispatches =
            |packets: Vec<Packet>| packets.into_iter().filter(|it| it.dispatch().is_some());
        let sent = |what: &str, explicit, packet| Sent {
            what: format!("{}: {what}", self.path.display()),
            explicit,
            packet,
        };
        let launched = Vec::from_iter(dispatches(launched));
        assert_eq!(launched.len(), self.launches.len());
        let launched = launched.into_iter().zip(&self.launches);
        (dispatches(load).map(|packet| sent("constructors", 0, packet)))
            .chain(launched.map(|(packet, (name, grid, arguments))| {
                sent(&format!("{name}, {grid:?}"), arguments.len(), packet)
            }))
            .chain(dispatches(unload).map(|packet| sent("destructors", 0, packet)))
            .collect()
    }
}

fn compare(ours: &Sent, theirs: &Sent) {
    let what = &ours.what;
    assert_eq!(what, &theirs.what);
    let without_addresses = |sent: &Sent| hsa_kernel_dispatch_packet_t {
        kernel_object: 0,
        kernarg_address: null_mut(),
        completion_signal: hsa_signal_t::default(),
        ..sent.packet.dispatch().unwrap()
    };
    let mut expected = without_addresses(theirs);
    expected.header |= BARRIER_BIT;
    assert_eq!(without_addresses(ours), expected, "{what}");

    let mut expected = theirs.packet.kernargs.clone();
    let hidden = ours.explicit.next_multiple_of(8).min(expected.len());
    expected[ours.explicit..hidden].fill(0);
    assert_same(&ours.packet.kernargs, &expected, what);
}

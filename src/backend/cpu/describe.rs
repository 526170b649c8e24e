//! What the CPU device says of itself.

use std::fs::File;
use std::io::{BufRead, BufReader};

use cpu_exec::{MAX_DYNAMIC_LOCAL, MAX_GROUP_SIZE};

use crate::backend::{Behaviour, DeviceInfo, Figure, GridUnit, Parallelism};
use crate::os;
use crate::types::{DeviceType, Dimensions};

pub fn device() -> DeviceInfo {
    let processor = first_processor();
    let field = |key: &str| {
        let mut fields = processor.iter().filter_map(|line| line.split_once(':'));
        Some(fields.find(|(name, _)| name.trim() == key)?.1.trim())
    };
    let name = field("model name").unwrap_or("x86-64 processor");
    // The makers' PCI numbers, as GPUs report.
    let (vendor, vendor_id) = match field("vendor_id") {
        Some("GenuineIntel") => ("Intel", 0x8086),
        Some("AuthenticAMD") => ("AMD", 0x1022),
        other => (other.unwrap_or("Unknown"), 0),
    };
    let clock = field("cpu MHz").and_then(|text| text.parse::<f64>().ok());
    let clock_mhz = clock.map_or(1, |clock| clock as u32).max(1);
    // SAFETY: `sysconf` has no preconditions.
    let memory = unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) } as u64 * os::page_size() as u64;
    let cores = os::cores() as u32;
    DeviceInfo {
        kind: DeviceType::Cpu,
        name: name.into(),
        product_name: name.into(),
        architecture: "cpu".into(),
        uid: "CPU-0".into(),
        vendor: vendor.into(),
        vendor_id,
        driver_version: env!("CARGO_PKG_VERSION").into(),
        max_group_size: MAX_GROUP_SIZE,
        max_group_dimensions: [MAX_GROUP_SIZE; 3].into(),
        max_work_size: u32::MAX,
        // NVIDIA's limits, under which the number of groups fits in 63 bits.
        max_grid_dimensions: Dimensions {
            x: i32::MAX as u32,
            y: u16::MAX.into(),
            z: u16::MAX.into(),
        },
        grid_unit: GridUnit::Groups,
        compute_units: cores,
        clock_mhz: Figure::Known(clock_mhz),
        // Only root can read the real one, and programs divide by it.
        memory_clock_mhz: Figure::Known(clock_mhz),
        address_bits: usize::BITS,
        max_allocation: memory,
        global_memory: memory,
        local_memory: MAX_DYNAMIC_LOCAL.into(),
        parallelism: Parallelism {
            // A port may be held by a thread that has lost its core, or by a wave whose call blocks.
            waves: 8 * cores,
            needs_port_per_wave: false,
        },
        behaviour: Behaviour {
            shares_host_memory: true,
            fills: true,
            cooperates: true,
            exact_allocations: cpu_exec::memory_is_checked(),
            ..Behaviour::default()
        },
    }
}

/// Its lines in `/proc/cpuinfo`. Linux takes long to write out all of a large machine's.
fn first_processor() -> Vec<String> {
    let lines = File::open("/proc/cpuinfo").map(|file| BufReader::new(file).lines());
    let lines = lines.into_iter().flatten().map_while(Result::ok);
    lines.take_while(|line| !line.is_empty()).collect()
}

//! Copies of rectangles, of one layer.

use hsa_sys::*;
use stand_in_common::stop;

use super::{call, list};
use crate::copy::{CopyEngine, Route, Rows};
use crate::topology::Agent;

/// What the engine's packets can express in elements of one byte.
const LARGEST_PITCH: usize = 1 << 28;

#[unsafe(no_mangle)]
unsafe extern "C" fn hsa_amd_memory_async_copy_rect(
    to: &hsa_pitched_ptr_t,
    to_offset: &hsa_dim3_t,
    from: &hsa_pitched_ptr_t,
    from_offset: &hsa_dim3_t,
    size: &hsa_dim3_t,
    agent: hsa_agent_t,
    direction: hsa_amd_copy_direction_t,
    count: u32,
    waits: *const hsa_signal_t,
    completion: hsa_signal_t,
) -> hsa_status_t {
    call("hsa_amd_memory_async_copy_rect", |mut runtime| {
        // SAFETY: the client passes that many signals.
        let waits = unsafe { list(waits, count as usize, "dependencies") };
        let waits = Vec::from_iter(waits.into_iter().map(|it| runtime.signals.get(it)));
        let (completion, agent) = (runtime.signals.get(completion), Agent::from_handle(agent));
        if !agent.is_gpu() || direction == hsaHostToHost {
            stop!("the host cannot copy a rectangle");
        }
        if size.x == 0 || size.y == 0 || size.z != 1 {
            stop!("a rectangle of {size:?} is empty, or has more layers than a stand-in copies");
        }
        let rows = Rows {
            width: size.x as usize,
            count: size.y as usize,
            to_pitch: to.pitch,
            from_pitch: from.pitch,
        };
        let to = first_byte(to, to_offset, rows.width);
        let from = first_byte(from, from_offset, rows.width);
        let route = Route::of_rows(&runtime.memory, to, from, rows);
        route.check_reach([agent; 2]);
        let engine = match direction == hsaHostToDevice {
            true => CopyEngine::Upload(agent),
            false => CopyEngine::Download(agent),
        };
        runtime.submit_copy(engine, route, waits, completion);
        Ok(())
    })
}

fn first_byte(grid: &hsa_pitched_ptr_t, offset: &hsa_dim3_t, width: usize) -> usize {
    let [x, y, z] = [offset.x, offset.y, offset.z].map(|it| it as usize);
    if !(grid.base.addr() | grid.pitch | grid.slice).is_multiple_of(4) {
        stop!("a rectangle's {grid:?} is not aligned to 4");
    }
    if !(x + width..=LARGEST_PITCH).contains(&grid.pitch) {
        stop!(
            "a rectangle's pitch of {} does not suit {width} bytes at {x}",
            grid.pitch
        );
    }
    grid.base.addr() + x + y * grid.pitch + z * grid.slice
}

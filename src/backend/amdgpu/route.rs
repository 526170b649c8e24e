//! Which GPU performs a copy.

use hsa_sys::*;

use super::agent::Agent;
use super::memory::Mapping;
use super::platform::Platform;
use super::rect::Rect;
use crate::backend::{Home, Place};
use crate::error::Result;

/// From this size, ROCr runs a kernel for a copy that names one GPU twice.
const BLIT_KERNEL_SIZE: usize = 1 << 20;

/// The two agents that a copy names, by which ROCr picks the engine. The host's side has a CPU
/// agent, so that each direction gets its own copy engine and none takes compute units.
#[derive(Clone, Copy)]
pub struct Agents {
    pub destination: hsa_agent_t,
    pub source: hsa_agent_t,
    /// The one that does the work.
    pub gpu: &'static Agent,
}

/// A GPU's index, and the direction that one of its engines serves. Each engine takes its copies
/// in the order of submission.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Engine(usize, hsa_amd_copy_direction_t);

pub enum Route {
    Direct(Agents),
    /// Neither GPU reaches the other's memory, so the bytes pass through the host's.
    ThroughHost {
        out: Agents,
        back: Agents,
    },
}

impl Agents {
    fn only(gpu: &'static Agent) -> Self {
        Self {
            destination: gpu.handle,
            source: gpu.handle,
            gpu,
        }
    }

    fn upload(gpu: &'static Agent) -> Self {
        Self {
            source: Platform::get().cpus[0],
            ..Self::only(gpu)
        }
    }

    fn download(gpu: &'static Agent) -> Self {
        Self {
            destination: Platform::get().cpus[0],
            ..Self::only(gpu)
        }
    }

    /// The engine for downloads also takes whatever has no engine of its own.
    pub fn engine(self, size: usize, rect: Option<&Rect>) -> Engine {
        let is_blit = self.source == self.destination && size >= BLIT_KERNEL_SIZE;
        let direction = match rect {
            _ if self.source != self.gpu.handle => hsaHostToDevice,
            None if is_blit => hsaDeviceToDevice,
            _ => hsaDeviceToHost,
        };
        Engine(self.gpu.index, direction)
    }
}

impl Route {
    /// `own` is the stream's GPU.
    pub fn find(to: Place, from: Place, own: &'static Agent) -> Result<Self> {
        // Every GPU reaches the host memory that streams are given.
        Ok(Self::Direct(match (owner(to), owner(from)) {
            (Some(gpu), None) => Agents::upload(gpu),
            (None, Some(gpu)) => Agents::download(gpu),
            (None, None) => Agents::only(own),
            (Some(gpu), Some(same)) if gpu.index == same.index => Agents::only(gpu),
            // The runtime is asked, because globals are mapped for no peer even where blocks are.
            (Some(destination), Some(source)) => {
                match (reaches(source, to)?, reaches(destination, from)?) {
                    (true, true) => Agents {
                        destination: destination.handle,
                        ..Agents::only(source)
                    },
                    (true, false) => Agents::only(source),
                    (false, true) => Agents::only(destination),
                    (false, false) => {
                        let (out, back) = (Agents::download(source), Agents::upload(destination));
                        return Ok(Self::ThroughHost { out, back });
                    }
                }
            }
        }))
    }
}

fn owner(place: Place) -> Option<&'static Agent> {
    match place.home {
        Home::Device(index) => Some(&Platform::get().gpus[index]),
        Home::Managed | Home::Host | Home::Pageable | Home::Pinned => None,
    }
}

fn reaches(gpu: &Agent, place: Place) -> Result<bool> {
    Ok(Mapping::find(place.extent)?.is_some_and(|mapping| mapping.is_readable_by(gpu)))
}

//! Images of LLVM bitcode, which the installed clang compiles for the device.

use std::collections::VecDeque;
use std::sync::Arc;

use offload_compiler::{Error as Cause, Target};
use offload_images::{Format, bitcode};

use crate::error::{Error, Result, bail};
use crate::runtime::device::Device;
use crate::runtime::sync::{Mutex, rank};
use crate::types::Errc;

/// Applications ask whether an image is valid, and then load it on each of several like devices.
const REMEMBERED: usize = 8;

pub struct Builds(Mutex<VecDeque<Build>, { rank::LEAF }>);

struct Build {
    bitcode: Box<[u8]>,
    targets: Vec<Target>,
    image: Arc<[u8]>,
}

impl Builds {
    pub const fn new() -> Self {
        Self(Mutex::new(VecDeque::new()))
    }

    /// What the device can load in place of `bytes`, if those are bitcode. This runs other programs,
    /// so the caller holds no lock.
    pub fn compile(&self, device: &Device, bytes: &[u8]) -> Result<Option<Arc<[u8]>>> {
        if Format::of(bytes) != Format::LlvmBitcode || device.is_virtual_host() {
            return Ok(None);
        }
        let (triple, mut targets) = (bitcode::triple(bytes)?, device.backend.bitcode_targets());
        targets.retain(|target| target.takes_triple(&triple));
        if targets.is_empty() {
            bail!(
                InvalidBinary,
                "the image is LLVM bitcode for {triple:?}, which {device} cannot run"
            );
        }
        let is_it = |build: &&Build| build.targets == targets && *build.bitcode == *bytes;
        if let Some(build) = self.0.lock().iter().find(is_it) {
            return Ok(Some(build.image.clone()));
        }
        let image = build(&targets, bytes).map_err(|cause| explain(device, cause))?;
        let mut recent = self.0.lock();
        recent.truncate(REMEMBERED - 1);
        recent.push_front(Build {
            bitcode: bytes.into(),
            targets,
            image: image.clone(),
        });
        Ok(Some(image))
    }

    pub fn forget_all(&self) {
        self.0.lock().clear();
    }
}

/// Builds for the first of the targets that the bitcode allows.
fn build(targets: &[Target], bytes: &[u8]) -> Result<Arc<[u8]>, Cause> {
    match offload_compiler::compile_ir(targets[0].clone(), bytes) {
        Err(wrong @ Cause::WrongProcessor { .. }) if targets.len() > 1 => {
            build(&targets[1..], bytes).map_err(|cause| match cause {
                Cause::WrongProcessor { .. } => wrong,
                other => other,
            })
        }
        Err(cause) => Err(cause),
        Ok(output) => {
            output
                .messages
                .lines()
                .for_each(|line| log::info!("{line}"));
            Ok(output.image.into())
        }
    }
}

fn explain(device: &Device, cause: Cause) -> Error {
    let code = match cause {
        Cause::MissingTool(_) => Errc::HostToolNotFound,
        Cause::WrongProcessor { .. } => Errc::InvalidBinary,
        Cause::Undefined(_) => Errc::LinkFailure,
        Cause::File { .. } => Errc::HostIo,
        _ => Errc::CompileFailure,
    };
    Error::new(
        code,
        format_args!("cannot compile LLVM bitcode for {device}: {cause}"),
    )
}

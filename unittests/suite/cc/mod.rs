//! The `offload cc` command.

mod bundles;
mod cuda;
mod everywhere;
mod languages;
mod refusals;
mod signals;
mod targets;

use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;
use unittests::prelude::*;

const STORE: &str = "#include <gpuintrin.h>\n__gpu_kernel void store(int *out) { *out = 7; }\n";
const TARGETS: [&str; 3] = ["cpu", "sm_90", "gfx90a"];

pub fn register(s: &mut Suite) {
    s.group("offload_cc");
    bundles::register(s);
    cuda::register(s);
    everywhere::register(s);
    languages::register(s);
    refusals::register(s);
    signals::register(s);
    targets::register(s);
}

/// A folder to compile in. Its name has a space, as users' folders do.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::with_prefix("my kernels ").unwrap())
    }

    fn with(name: &str, text: &str) -> Self {
        let folder = Self::new();
        folder.write(name, text);
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) -> PathBuf {
        std::fs::write(self.path(name), text).unwrap();
        self.path(name)
    }

    fn command(&self, target: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(paths::needed(paths::built("bin/offload")));
        command
            .current_dir(&self.0)
            .args(["cc", "--target", target]);
        command.args(arguments).args(["-o", "image"]);
        command
    }

    pub fn cc(&self, target: &str, arguments: &[&str]) -> Ended {
        process::run(&mut self.command(target, arguments))
    }

    pub fn image_path(&self) -> PathBuf {
        self.path("image")
    }

    #[track_caller]
    pub fn build(&self, target: &str, arguments: &[&str]) -> Vec<u8> {
        self.cc(target, arguments).succeeded();
        std::fs::read(self.image_path()).unwrap()
    }
}

/// What the image's kernel `store` writes.
fn stored(d: Device, image: &[u8]) -> i32 {
    let program = d.try_load(image).unwrap();
    let out = d.zeroed(OL_ALLOC_TYPE_DEVICE, 4);
    d.launch(None, program.kernel("store"), Grid::ONE, args![out.ptr()]);
    out.read(1)[0]
}

#[track_caller]
fn assert_refused(folder: &Folder, mut command: Command, message: &str) {
    let ended = process::run(&mut command);
    assert!(matches!(ended.status.code(), Some(1 | 2)), "{ended}");
    assert!(ended.stderr.contains(message), "no {message:?} in {ended}");
    assert!(!folder.image_path().exists());
}

fn contains(image: &[u8], text: &str) -> bool {
    image.windows(text.len()).any(|at| at == text.as_bytes())
}

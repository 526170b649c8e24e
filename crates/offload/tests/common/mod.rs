//! What the tests share.

use std::path::Path;
use std::sync::LazyLock;
use std::{env, fs};

use offload::{Device, Program, Queue};

/// A program of `examples/scale.c` and a queue, on each device.
pub fn each_device(test: impl Fn(&Program, &Queue)) {
    static IMAGE: LazyLock<Vec<u8>> = LazyLock::new(image);
    for device in Device::all().unwrap() {
        test(&device.load(&IMAGE).unwrap(), &device.queue().unwrap());
    }
}

fn image() -> Vec<u8> {
    let devices = Device::all().unwrap();
    let mut targets = Vec::from_iter(devices.iter().map(|it| it.architecture()));
    targets.dedup();
    let kernels = offload_build::Kernels::new().file("examples/scale.c");
    let image = kernels.targets(targets).build().unwrap();

    // A stand-in for a driver runs the CPU's code, which it finds beside the GPU's.
    if let Some(folder) = env::var_os("STAND_IN_IMAGES") {
        assert!(devices.len() > 1, "the stand-ins were not found");
        fs::create_dir_all(&folder).unwrap();
        let entries = offload_images::bundle::entries(&image).unwrap();
        for (index, entry) in entries.iter().enumerate() {
            let name = match entry.family {
                offload_images::bundle::Family::Cpu => "scale.cpu.so".into(),
                _ => format!("scale.{index}"),
            };
            fs::write(Path::new(&folder).join(name), entry.image).unwrap();
        }
    }
    image
}

//! `offload info`, and `offload cc --target native`, which asks the same question.

use std::process::Command;

use unittests::prelude::*;

use super::{json, offload};
use crate::cc::Folder;

fn reason(command: &mut Command, backend: &str) -> String {
    let report = json(command);
    let mut absent = report["absent"].as_array().unwrap().iter();
    let entry = absent.find(|entry| entry["backend"] == backend);
    let entry = entry.unwrap_or_else(|| panic!("{backend} is not absent: {report}"));
    entry["reason"].as_str().unwrap().into()
}

pub fn register(s: &mut Suite) {
    s.group("offload_info");
    s.test("lists_what_the_api_does", |_| {
        let report = json(&mut offload(&["info"]));
        let text = process::run(&mut offload(&["info"])).succeeded().stdout;
        let listed = report["devices"].as_array().unwrap();
        assert_eq!(listed.len(), devices().len(), "{report}");
        for (number, (entry, device)) in listed.iter().zip(devices()).enumerate() {
            let name = device.text(OL_DEVICE_INFO_PRODUCT_NAME);
            assert_eq!(entry["name"], name);
            assert_eq!(entry["uid"], device.text(OL_DEVICE_INFO_UID));
            let memory: u64 = device.info(OL_DEVICE_INFO_GLOBAL_MEM_SIZE);
            let units: u32 = device.info(OL_DEVICE_INFO_NUM_COMPUTE_UNITS);
            assert_eq!(entry["memory_bytes"], memory);
            assert_eq!(entry["compute_units"], units);
            assert!((1..=memory).contains(&entry["free_memory_bytes"].as_u64().unwrap()));
            assert!(
                text.contains(&format!("Device {number}: {name}\n")),
                "{text}"
            );
        }
    })
    .on(Rig::OURS)
    .once();
    s.test("names_each_devices_target", |_| {
        let report = json(offload(&["info"]).env("STAND_IN_CUDA_DEVICES", "75,86,90,120"));
        let devices = report["devices"].as_array().unwrap().iter();
        let targets = Vec::from_iter(devices.map(|device| device["target"].as_str().unwrap()));
        assert_eq!(
            targets.join(" "),
            "gfx90a gfx1100 sm_75 sm_86 sm_90 sm_120 cpu"
        );
    })
    .on(&[Rig::Mixed])
    .once();
    s.test("cpu_lists_the_cpu_device_alone", |_| {
        let report = json(&mut offload(&["info", "--cpu"]));
        assert_eq!(report["devices"].as_array().unwrap().len(), 1, "{report}");
        assert_eq!(report["devices"][0]["target"], "cpu");
    })
    .on(&[Rig::Mixed])
    .once();
    absences(s);
    native(s);
}

fn absences(s: &mut Suite) {
    s.standalone("says_how_to_get_the_cpu_device", || {
        let mut info = offload(&["info"]);
        info.env_remove("OFFLOAD_BACKENDS")
            .env("OFFLOAD_LOG", "off");
        let text = process::run(&mut info).succeeded().stdout;
        let line =
            "No cpu devices: OFFLOAD_BACKENDS does not name them; set it to cpu, or to all\n";
        assert!(text.contains(line), "{text}");
    });
    for (backend, failure, advice) in [
        ("cuda", "cuInit:1:100", "CUDA_VISIBLE_DEVICES"),
        ("amdgpu", "hsa_init:1:4104", "/dev/kfd"),
    ] {
        s.test(format!("says_what_to_do_when_{backend}_fails"), move |_| {
            let reason = reason(offload(&["info"]).env("STAND_IN_FAIL", failure), backend);
            assert!(reason.contains(advice), "{reason}");
        })
        .on(&[Rig::Mixed])
        .once();
    }
    s.standalone(
        "says_what_to_install_for_a_driver_that_does_not_load",
        || {
            let folder = Folder::new();
            folder.write("libcuda.so.1", "");
            folder.write("libcuda.so", "");
            let mut info = offload(&["info"]);
            info.env("LD_LIBRARY_PATH", folder.path(""));
            let reason = reason(info.env("OFFLOAD_BACKENDS", "cuda"), "cuda");
            assert!(reason.contains("NVIDIA's driver"), "{reason}");
        },
    );
    s.standalone("names_a_bad_setting", || {
        let ended = process::run(offload(&["info"]).env("OFFLOAD_BACKENDS", "vulkan"));
        assert_eq!(ended.status.code(), Some(1), "{ended}");
        assert!(
            ended.stderr.contains("OFFLOAD_BACKENDS is \"vulkan\""),
            "{ended}"
        );
    });
}

fn native(s: &mut Suite) {
    s.group("offload_cc");
    s.test("native_is_the_first_devices_target", |d| {
        let folder = Folder::new();
        folder.write(
            "k.c",
            "#include <gpuintrin.h>\n__gpu_kernel void k(void) {}\n",
        );
        folder.cc(" Native", &["k.c"]).succeeded();
        assert!(d.accepts(&std::fs::read(folder.image_path()).unwrap()));
    })
    .on(Rig::OURS)
    .once();
}

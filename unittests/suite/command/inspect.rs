//! `offload inspect`.

use std::fs;
use std::path::Path;

use serde_json::{Value, json as value};
use unittests::prelude::*;

use super::{json, offload};
use crate::cc::Folder;

fn inspect(image: &Path) -> Value {
    json(offload(&["inspect"]).arg(image))
}

fn named<'a>(list: &'a Value, name: &str) -> &'a Value {
    let found = list
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["name"] == name);
    found.unwrap_or_else(|| panic!("no {name} in {list}"))
}

fn targets(report: &Value) -> Vec<&str> {
    let code = report["code"].as_array().unwrap().iter();
    code.map(|code| code["target"].as_str().unwrap()).collect()
}

pub fn register(s: &mut Suite) {
    s.group("offload_inspect");
    s.standalone("finds_the_same_symbols_in_every_format", || {
        for image in builds("formats") {
            let report = inspect(&image);
            assert!(!targets(&report).is_empty(), "{report}");
            for code in report["code"].as_array().unwrap() {
                let arguments = value!([{"offset": 0, "size": 1}, {"offset": 8, "size": 8}]);
                assert_eq!(named(&code["kernels"], "add")["arguments"], arguments);
                assert_eq!(named(&code["globals"], "total")["size"], 8);
                assert!(!code["globals"].to_string().contains(".kd"), "{code}");
                assert_eq!(code["uses_rpc"], false);
            }
        }
    });
    s.standalone("tells_that_an_image_uses_rpc", || {
        for image in builds("pipeline_kernels") {
            assert_eq!(inspect(&image)["code"][0]["uses_rpc"], true, "{image:?}");
        }
    });
    for (triple, processor) in [
        ("nvptx64-nvidia-cuda", "-march=sm_90"),
        ("amdgcn-amd-amdhsa", "-mcpu=gfx1100"),
        ("amdgcn-amd-amdhsa", "-mcpu=gfx90a"),
    ] {
        s.standalone(format!("reads_bitcode_built_with{processor}"), move || {
            let image = tempfile::NamedTempFile::new().unwrap();
            let bitcode = crate::bitcode::basic(&[&format!("--target={triple}"), processor]);
            fs::write(&image, bitcode).unwrap();
            let report = inspect(image.path());
            assert!(targets(&report)[0].starts_with(triple), "{report}");
            let kernel = named(&report["code"][0]["kernels"], "mix_scaled");
            assert_eq!(kernel["arguments"][3], value!({"offset": 20, "size": 2}));
        });
    }
    let bundle = "gfx9-generic, gfx90a:sramecc+:xnack-, gfx1100";
    for (file, expected) in [
        ("cuda12.sm_90a.cubin", "sm_90a"),
        ("zstd.fatbin", "sm_90, sm_100, sm_100a, sm_75 (PTX)"),
        ("amdgpu/plain.bundle", bundle),
        ("amdgpu/zstd_v3.bundle", bundle),
    ] {
        s.standalone(format!("names_the_targets_of_{file}"), move || {
            let report = inspect(&paths::source("crates/images/tests/fixtures").join(file));
            let (mut found, mut expected) =
                (targets(&report), Vec::from_iter(expected.split(", ")));
            found.sort();
            expected.sort();
            assert_eq!(found, expected);
        });
    }
    s.test("agrees_with_olIsValidBinary_and_gives_reasons", |_| {
        for image in builds("basic") {
            let (report, bytes) = (inspect(&image), fs::read(&image).unwrap());
            for (number, device) in devices().into_iter().enumerate() {
                let verdict = &report["devices"][number];
                assert_eq!(verdict["accepts"], device.accepts(&bytes), "{report}");
                let has_reason = verdict["reason"]
                    .as_str()
                    .is_some_and(|it| it.contains("image"));
                assert_eq!(has_reason, !device.accepts(&bytes), "{report}");
            }
        }
    })
    .on(&[Rig::Mixed])
    .once();
    s.standalone("prints_for_people_and_asks_the_cpu_device_unbidden", || {
        let mut command = offload(&["inspect"]);
        command.arg(paths::built("images/formats.cpu.so"));
        let ended = process::run(command.env_remove("OFFLOAD_BACKENDS")).succeeded();
        for line in [
            "Target cpu\n",
            "  kernel add(1 byte at 0, 8 bytes at 8)\n",
            "  global total, 8 bytes\n",
            "  no RPC\n",
            "\nAccepted by ",
        ] {
            assert!(ended.stdout.contains(line), "{ended}");
        }
    });
    s.standalone("names_the_file_and_the_cause_of_a_refusal", || {
        let folder = Folder::new();
        let image = fs::read(paths::built("images/basic.gfx90a.hsaco")).unwrap();
        fs::write(folder.path("half"), &image[..image.len() / 2]).unwrap();
        for (path, cause) in [
            (folder.path("half"), "is damaged"),
            (folder.write("empty", ""), "in no known format"),
            (folder.path("absent"), "No such file"),
            (folder.path(""), "Is a directory"),
            ("/dev/zero".into(), "not a file"),
        ] {
            let ended = process::run(offload(&["inspect"]).arg(&path));
            assert_eq!(ended.status.code(), Some(1), "{ended}");
            assert!(ended.stderr.contains(&*path.to_string_lossy()), "{ended}");
            assert!(ended.stderr.contains(cause), "{ended}");
        }
    });
}

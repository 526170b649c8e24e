//! `offload inspect`.

use std::fs;
use std::path::Path;

use serde_json::{Value, json as value};
use unittests::prelude::*;

use super::{json, offload};
use crate::cc::Folder;

/// It keeps more values than a work-item has registers.
const HUNGRY: &str = "#include <gpuintrin.h>
float f;
namespace app {
int n;
[[clang::loader_uninitialized]] static __gpu_local float tile[100];
__gpu_kernel void hungry(float *data, int at) {
  float kept[260];
  _Pragma(\"unroll\") for (int i = 0; i < 260; i++) kept[i] = data[i + 260 * __gpu_thread_id(0)];
  tile[at] = f;
  __gpu_sync_threads();
  _Pragma(\"unroll\") for (int i = 0; i < 260; i++) data[i] = kept[i] * tile[n];
}
}";
const MANGLED: &str = "_ZN3app6hungryEPfi";

fn number_in<'a>(mut words: impl Iterator<Item = &'a str>) -> u64 {
    words.next().unwrap().parse().unwrap()
}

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
    s.standalone("demangles_names_and_gives_local_memory", || {
        let folder = Folder::new();
        folder.write("k.cpp", HUNGRY);
        for target in ["cpu", "gfx90a"] {
            folder.build(target, &["k.cpp"]);
            let code = &inspect(&folder.image_path())["code"][0];
            let kernel = named(&code["kernels"], MANGLED);
            assert_eq!(kernel["demangled"], "app::hungry(float*, int)");
            assert_eq!(kernel["local_memory_bytes"], 400);
            assert_eq!(named(&code["globals"], "_ZN3app1nE")["demangled"], "app::n");
            assert_eq!(named(&code["globals"], "f")["demangled"], Value::Null);
            let ended = process::run(offload(&["inspect"]).arg(folder.image_path())).succeeded();
            for line in [
                "\n    app::hungry(float*, int)\n",
                " local memory 400 bytes\n",
            ] {
                assert!(ended.stdout.contains(line), "{ended}");
            }
        }
    });
    s.standalone("gives_the_registers_and_spills_that_clang_reports", || {
        let folder = Folder::new();
        folder.write("k.cpp", HUNGRY);
        let remarks = folder.cc(
            "gfx1100",
            &["k.cpp", "-Rpass-analysis=kernel-resource-usage"],
        );
        let remarks = remarks.succeeded().stderr;
        let figure =
            |label: &str| number_in(remarks.split(label).nth(1).expect(&remarks).split(' '));
        let report = inspect(&folder.image_path());
        let kernel = named(&report["code"][0]["kernels"], MANGLED);
        assert_eq!(kernel["registers"], figure(" VGPRs: "));
        assert_eq!(kernel["scalar_registers"], figure("SGPRs: "));
        assert_eq!(kernel["stack_bytes"], figure("[bytes/lane]: "));
        let spilled = figure("VGPRs Spill: ") + figure("SGPRs Spill: ");
        assert!(
            spilled > 0 && kernel["spilled_registers"] == spilled,
            "{kernel}"
        );
    });
    for (release, sm) in [
        ("cuda12", "sm_80"),
        ("cuda12", "sm_90"),
        ("cuda13", "sm_120"),
    ] {
        let name = format!("gives_what_ptxas_of_{release}_reports_for_{sm}");
        s.standalone(name, move || {
            let ptxas = paths::needed(paths::built(format!("tools/{release}/bin/ptxas")));
            let (folder, ptx) = (Folder::new(), "k.ptx");
            folder.write("k.cpp", HUNGRY);
            let mut cc = offload(&["cc", "--target=sm_75", "k.cpp", "-o", ptx]);
            process::run(cc.current_dir(folder.path(""))).succeeded();
            let mut ptxas = std::process::Command::new(ptxas);
            ptxas.args(["-v", "-arch", sm, "--maxrregcount=24", ptx, "-o", "image"]);
            let said = process::run(ptxas.current_dir(folder.path("")))
                .succeeded()
                .stderr;
            let figure = |label: &str| number_in(said.split(label).next().unwrap().rsplit(' '));
            let report = inspect(&folder.image_path());
            let kernel = named(&report["code"][0]["kernels"], MANGLED);
            assert_eq!(kernel["registers"], figure(" registers"));
            assert_eq!(kernel["stack_bytes"], figure(" bytes stack frame"));
            assert_eq!(kernel["local_memory_bytes"], figure(" bytes smem"));
            // An instruction moves from 4 to 16 bytes.
            let bytes = figure(" bytes spill stores") + figure(" bytes spill loads");
            let spills = kernel["spill_instructions"].as_u64().unwrap();
            assert!(
                spills > 0 && (4 * spills..=16 * spills).contains(&bytes),
                "{kernel}: {said}"
            );
            let report = inspect(&folder.path(ptx));
            assert_eq!(report["code"][0]["kernels"][0]["registers"], Value::Null);
        });
    }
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

//! One image for several targets.

use std::process::Command;

use offload_images::{Format, bundle, nvidia};
use unittests::prelude::*;

use super::{Folder, STORE};
use crate::support::*;

/// `basic.c`, which the stand-ins know.
fn basic(targets: &str) -> Vec<u8> {
    let source = paths::source("device_code/tests/basic.c");
    Folder::new().build(targets, &[source.to_str().unwrap()])
}

fn with_ptxas(folder: &Folder, targets: &str) -> Vec<u8> {
    let mut path = paths::needed(paths::built("tools/cuda12/bin")).into_os_string();
    path.extend([":".into(), std::env::var_os("PATH").unwrap()]);
    process::run(folder.command(targets, &["k.c"]).env("PATH", path)).succeeded();
    std::fs::read(folder.image_path()).unwrap()
}

fn processors(image: &[u8]) -> Vec<&str> {
    let entries = bundle::entries(image).unwrap();
    entries.iter().map(|entry| entry.processor).collect()
}

pub fn register(s: &mut Suite) {
    s.test("a_bundle_runs_on_every_device", |_| {
        let image = basic("cpu,compute_70,gfx90a,gfx1100");
        for d in devices() {
            assert!(d.accepts(&image), "{:?}", d.try_load(&image));
            let (program, out) = (d.try_load(&image).unwrap(), word(d, OL_ALLOC_TYPE_DEVICE));
            let arguments = args![out.ptr(), 7u64];
            d.launch(None, program.kernel("store"), Grid::ONE, arguments);
            assert_eq!(read_word(&out), 7);
        }
    })
    .on(&[Rig::Mixed])
    .once();
    s.test("a_bundle_for_other_devices_names_its_targets", |_| {
        let image = basic("gfx803,compute_121");
        for d in devices() {
            assert!(!d.accepts(&image));
            let refusal = d.try_load(&image).refused(OL_ERRC_INVALID_BINARY);
            refusal.mentions("built for gfx803, compute_121, but the device is");
        }
    })
    .on(&[Rig::Mixed])
    .once();
    s.test("a_bundle_that_is_cut_short_is_refused", |_| {
        let image = basic("cpu,compute_70");
        for d in devices() {
            for length in (24..image.len()).step_by(331) {
                let refusal = d.try_load(&image[..length]).refused(OL_ERRC_INVALID_BINARY);
                refusal.mentions("damaged");
            }
        }
    })
    .on(&[Rig::Mixed])
    .once();
    s.standalone("a_bundle_has_the_best_code_for_each_nvidia_gpu", || {
        let image = with_ptxas(&Folder::with("k.c", STORE), "sm_90a,sm_80, SM_86,sm_80");
        assert_eq!(
            processors(&image),
            ["sm_90a", "sm_80", "sm_86", "compute_86"]
        );
        let chosen = |sm| nvidia::Module::select(&image, sm).map(|module| module.target());
        for (sm, target) in [
            (80, "sm_80"),
            (89, "sm_86"),
            (90, "sm_90a"),
            (120, "sm_86 (PTX)"),
        ] {
            assert_eq!(chosen(sm).as_deref(), Ok(target));
        }
        assert!(chosen(75).is_err());
    });
    s.standalone("one_target_for_ptx_gives_plain_ptx", || {
        let image = with_ptxas(&Folder::with("k.c", STORE), "compute_80");
        assert_eq!(Format::of(&image), Format::Ptx);
    });
    s.standalone("clangs_bundler_unpacks_a_bundle", || {
        let folder = Folder::with("k.c", STORE);
        let ids = [
            ("cpu", "openmp-x86_64-unknown-linux-gnu-"),
            ("compute_80", "openmp-nvptx64-nvidia-cuda--compute_80"),
            ("gfx90a", "hipv4-amdgcn-amd-amdhsa--gfx90a"),
        ];
        let alone = ids.map(|(target, _)| folder.build(target, &["k.c"]));
        folder.build("cpu,compute_80,gfx90a", &["k.c"]);
        for ((_, id), alone) in ids.into_iter().zip(alone) {
            let mut bundler = Command::new("clang-offload-bundler-22");
            bundler.args(["--unbundle", "--type=o", "--input=image", "--output=part"]);
            bundler.arg(format!("--targets={id}"));
            process::run(bundler.current_dir(folder.path(""))).succeeded();
            assert!(std::fs::read(folder.path("part")).unwrap() == alone, "{id}");
        }
    });
    s.standalone("inspect_lists_each_target_of_a_bundle", || {
        let folder = Folder::with("k.c", STORE);
        folder.build("cpu,compute_80,gfx90a", &["k.c"]);
        let mut inspect = Command::new(paths::built("bin/offload"));
        let report = process::run(inspect.arg("inspect").arg(folder.image_path())).succeeded();
        for target in ["cpu", "sm_80", "gfx90a"] {
            let line = format!("Target {target}");
            assert!(report.stdout.contains(&line), "{report}");
        }
    });
    s.standalone("an_embedded_image_has_the_files_bytes", || {
        let folder = Folder::with("k.c", STORE);
        let image = folder.build("cpu,compute_80", &["k.c"]);
        let object = folder.build("cpu,compute_80", &["k.c", "--embed", "mine"]);
        std::fs::write(folder.path("k.o"), object).unwrap();
        let source = r#"#include <stdio.h>
            extern const unsigned char mine[];
            extern const size_t mine_size;
            int main(int argc, char **argv) {
              return fwrite(mine, mine_size, 1, fopen(argv[argc - 1], "w")) != 1;
            }"#;
        let program = CProgram::build_with(source, [folder.path("k.o")]);
        process::run(program.command().arg(folder.path("copy"))).succeeded();
        assert!(std::fs::read(folder.path("copy")).unwrap() == image);
    });
}

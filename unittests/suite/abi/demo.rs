//! The program that `make demo` runs.

use std::process::Command;

use unittests::prelude::*;

pub fn register(s: &mut Suite) {
    s.group("demo");
    s.test(
        "names_its_device_prints_from_it_and_checks_the_result",
        |d| {
            let report = super::stdout_of(demo().arg(d.image_path("pipeline_kernels")));
            for line in [
                &format!("Device: {}\n", d.text(OL_DEVICE_INFO_NAME)),
                "Work-item 2 says: 27 takes 111 steps\n",
                "the step counts of all 1048576 numbers are right\n",
            ] {
                assert!(report.contains(line), "{report}");
            }
        },
    )
    .on(Rig::OURS)
    .once();
    s.test("runs_its_embedded_image", |_| {
        let report = super::stdout_of(&mut demo());
        assert!(report.contains("numbers are right"), "{report}");
    })
    .on(&[Rig::Cpu, Rig::Cuda, Rig::Gpu])
    .once();
    s.standalone("with_no_device_says_how_to_get_the_cpu", || {
        let mut demo = demo();
        demo.arg(paths::built("images/pipeline_kernels.cpu.so"));
        let ended = process::run(demo.env_remove("OFFLOAD_BACKENDS"));
        assert_eq!(ended.status.code(), Some(1), "{ended}");
        assert!(ended.stderr.contains("OFFLOAD_BACKENDS=cpu"), "{ended}");
    });
}

fn demo() -> Command {
    Command::new(paths::needed(paths::built("bin/demo")))
}

//! Kernels that `offload-build` compiles.

use std::fs;

use offload::{Device, LaunchConfig};

#[test]
fn a_kernel_writes_a_file() -> Result<(), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    let (source, output) = (folder.path().join("my kernel.c"), folder.path().join("out"));
    let kernel = "#include <gpuintrin.h>\n#include <stdio.h>
        __gpu_kernel void say(int it) { FILE *f = fopen(OUT, \"w\"); fprintf(f, \"%d\", it); fclose(f); }";
    fs::write(&source, kernel)?;
    let kernels = offload_build::Kernels::new().file(source).targets(["cpu"]);
    let image = kernels.flag(format!("-DOUT={output:?}")).build()?;

    let device = Device::cpu()?;
    let (queue, say) = (device.queue()?, device.load(&image)?.kernel("say")?);
    // SAFETY: the kernel takes an `int`.
    unsafe { queue.launch(&say, LaunchConfig::new(1, 1), (42,)) }?;
    queue.synchronize()?;
    assert_eq!(fs::read_to_string(output)?, "42");
    Ok(())
}

#[test]
fn a_build_that_cannot_work_says_why() {
    let kernels = offload_build::Kernels::new();
    for (kernels, cause) in [
        (kernels.clone().file("examples/scale.c"), "no target"),
        (
            kernels.clone().file("examples/scale.c").targets(["z80"]),
            "z80",
        ),
        (kernels.file("missing.c").targets(["cpu"]), "missing.c"),
    ] {
        let error = kernels.build().unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

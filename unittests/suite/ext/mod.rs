//! The functions of `OffloadExt.h`. Those for RPC are tested in `rpc/handlers.rs`, and the
//! twins in `releases/`.

mod cache;
mod inspect;
mod native;
mod shared_stream;
mod strided;

use unittests::prelude::*;

pub fn register(s: &mut Suite) {
    cache::register(s);
    inspect::register(s);
    native::register(s);
    strided::register(s);
    s.group("ext");
    s.test("the_example_runs", |d| {
        let source = std::fs::read_to_string(paths::source("examples/extensions.c")).unwrap();
        let program = CProgram::build_with(&source, ["-I".into(), paths::source("examples")]);
        let image = d.image_path("extensions_kernels");
        let report = process::run(program.command().arg(image))
            .succeeded()
            .stdout;
        let native = match d.backend() {
            OL_PLATFORM_BACKEND_CUDA => "The driver stored 42\n",
            _ => "is no CUDA stream\n",
        };
        for line in ["Column 2: 2 12 22\n", "The host says HELLO\n", native] {
            assert!(report.contains(line), "{report}");
        }
    })
    .on(Rig::OURS)
    .once();
}

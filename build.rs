//! Turns `api-spec/` into code, headers and a page, and tells the C libraries what they export.

#[path = "codegen/mod.rs"]
mod codegen;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

use codegen::Spec;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=api-spec");
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("cargo did not set OUT_DIR")?);
    let spec = Spec::load(Path::new("api-spec/api.toml"))?;
    codegen::generate(&spec, &out)?;

    // The rest of these lines are for `crates/abi/build.rs`.
    println!("cargo::metadata=out={}", out.display());
    for api in &spec.releases {
        println!("cargo::metadata=soname_{}={}", api.release, api.soname);
        // This only declares the versions. Each function claims one with `.symver`, since rustc
        // passes a version script of its own that lists them all.
        let versions = [api, &spec.extension].map(|it| format!("{} {{ }};\n", it.symbol_version));
        fs::write(out.join(format!("{}.map", api.release)), versions.concat())?;
    }

    // cuda-driver-sys always links with -lcuda, but we load the driver at run time. An empty linker
    // script satisfies the linker and leaves no NEEDED entry.
    fs::write(out.join("libcuda.so"), "/* Links nothing. */\n")?;
    println!("cargo::rustc-link-search=native={}", out.display());
    Ok(())
}

//! Picks the exports of the release that the package is named after, and tells the linker what the
//! library is called.

use std::env;

fn main() -> Result<(), env::VarError> {
    println!("cargo::rerun-if-changed=../build.rs");
    let release = env!("CARGO_PKG_NAME").trim_start_matches(|c: char| !c.is_ascii_digit());
    let out = env::var("DEP_OFFLOAD_CORE_OUT")?;
    let soname = env::var(format!("DEP_OFFLOAD_CORE_SONAME_{release}"))?;
    println!("cargo::rustc-env=OL_EXPORTS={out}/generated/ol{release}_exports.rs");
    println!("cargo::rustc-env=OLX_EXPORTS={out}/generated/olx_exports.rs");
    for argument in [
        &format!("--version-script={out}/{release}.map"),
        &format!("-soname={soname}"),
        // Our threads and the errors that we return outlive a `dlclose`.
        "-znodelete",
    ] {
        println!("cargo::rustc-link-arg-cdylib=-Xlinker");
        println!("cargo::rustc-link-arg-cdylib={argument}");
    }
    Ok(())
}

//! Binds the public headers, so that the tests see the library exactly as a C program does.

use std::error::Error;
use std::path::PathBuf;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=../include");
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    // LLVM's library lacks the extensions, so they have a table of their own.
    let api = table("Functions").allowlist_item("(ol|OL).*");
    let api = api.blocklist_function("olx.*");
    api.generate()?.write_to_file(out.join("api.rs"))?;
    let extensions = table("Extensions").allowlist_function("olx.*");
    let extensions = extensions.allowlist_recursively(false);
    extensions.generate()?.write_to_file(out.join("ext.rs"))?;
    // What 23 adds or changes. It shares the other types.
    let newer = table_in("../include/23/OffloadAPI.h", "Functions23").allowlist_item(NEW_IN_23);
    let newer = newer.allowlist_recursively(false).generate()?;
    Ok(newer.write_to_file(out.join("api23.rs"))?)
}

const NEW_IN_23: &str = "olInit|olMem(Unr|R)egister|olQueryQueue|olPlatformRegisterRPCCallback|\
                         ol_(init_args|device_info|memory_register_flag|platform_rpc_cb)_t";

fn table(name: &str) -> bindgen::Builder {
    table_in("../include/OffloadExt.h", name)
}

fn table_in(header: &str, name: &str) -> bindgen::Builder {
    bindgen::builder()
        .header(header)
        .rustified_enum("ol_errc_t")
        .prepend_enum_name(false)
        .derive_partialeq(true)
        .generate_comments(false)
        .layout_tests(false)
        .wrap_unsafe_ops(true)
        .dynamic_library_name(name)
        .dynamic_link_require_all(true)
}

//! Building an image from IR in memory, which `offload cc` never does.

use offload_compiler::{Error, Output, compile_ir};

const KERNEL: &str = "define hidden ptx_kernel void @seven(ptr %out) {
  store i32 7, ptr %out
  ret void
}";

fn to_ptx(module: &str) -> Result<Output, Error> {
    compile_ir("sm_80".parse()?, module.as_bytes())
}

#[test]
fn ir_becomes_an_image() {
    let ptx = String::from_utf8(to_ptx(KERNEL).unwrap().image).unwrap();
    assert!(
        ptx.contains(".target sm_80") && ptx.contains(".entry seven("),
        "{ptx}"
    );
}

#[test]
fn broken_ir_is_refused_with_clangs_message() {
    let error = to_ptx(&KERNEL.replace("ret void", "retreat"))
        .err()
        .unwrap();
    assert!(error.to_string().contains("retreat"), "{error}");
}

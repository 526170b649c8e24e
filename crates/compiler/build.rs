fn main() {
    // `include_dir!` does not tell cargo when a file is added.
    for folder in ["cpu", "cuda", "cxx", "gpu", "libc", "libm"] {
        println!("cargo::rerun-if-changed=../../device_code/{folder}");
    }
}

//! What kernels may rely on. The CPU device and the stand-ins must act as a GPU does.

mod arguments;
mod cooperation;
mod intrinsics;
mod lanes;

pub fn register(s: &mut unittests::Suite) {
    arguments::register(s);
    cooperation::register(s);
    intrinsics::register(s);
    lanes::register(s);
}

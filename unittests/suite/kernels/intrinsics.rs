//! CUDA's intrinsics. The kernels check them.

use unittests::prelude::*;

pub fn register(s: &mut Suite) {
    s.group("cuda_intrinsics");
    for kernel in ["integers", "reals", "atomics", "warps"] {
        s.test(kernel, move |d| {
            let (program, failed) = (d.program("intrinsics"), d.zeroed(OL_ALLOC_TYPE_DEVICE, 4));
            d.launch(
                None,
                program.kernel(kernel),
                Grid::new(2, 64),
                args![failed.ptr(), 1],
            );
            assert_eq!(failed.read::<i32>(1), [0], "the line in intrinsics.cu");
        })
        .on(crate::corpus::RIGS)
        .once();
    }
}

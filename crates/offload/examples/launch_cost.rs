//! Times a launch through each C library and through this crate, in turns. `docs/rust.md` says how
//! to run it, on a driver that does nothing.

use std::ffi::{c_char, c_void};
use std::ptr::{self, null_mut};
use std::time::Instant;

use libloading::Library;
use offload::{Device, LaunchConfig};

type Raw = *mut c_void;
const LAUNCHES: u32 = 20_000;

/// `ol_kernel_launch_size_args_t`.
#[repr(C)]
struct Size(usize, [u32; 6], usize);
static ONE_ITEM: Size = Size(1, [1; 6], 0);

macro_rules! function {
    ($library:expr, $name:literal, $($type:ty),*) => {
        *$library.get::<unsafe extern "C" fn($($type),*) -> Raw>($name).unwrap()
    };
}

/// Gives the library, and a queue, the first device and the kernel `mix`.
///
/// # Safety
/// `path` is a `libLLVMOffload`.
unsafe fn open(path: &str, image: &[u8]) -> (Library, [Raw; 3]) {
    extern "C" fn take_first(device: Raw, first: &mut Raw) -> bool {
        *first = device;
        false
    }
    type Visit = extern "C" fn(Raw, &mut Raw) -> bool;
    let [mut queue, mut device, mut program, mut kernel] = [null_mut(); 4];
    // SAFETY: these are the header's prototypes, but that 22's `olInit` ignores its argument.
    unsafe {
        let it = Library::new(path).unwrap();
        let load = function!(it, b"olCreateProgram", Raw, *const u8, usize, &mut Raw);
        let find = function!(it, b"olGetSymbol", Raw, *const c_char, u32, &mut Raw);
        let results = [
            function!(it, b"olInit", Raw)(null_mut()),
            function!(it, b"olIterateDevices", Visit, &mut Raw)(take_first, &mut device),
            function!(it, b"olCreateQueue", Raw, &mut Raw)(device, &mut queue),
            load(device, image.as_ptr(), image.len(), &mut program),
            find(program, c"mix".as_ptr(), 0, &mut kernel),
        ];
        assert_eq!(results, [null_mut(); 5]);
        (it, [queue, device, kernel])
    }
}

fn nanoseconds(launch: impl Fn()) -> f64 {
    let start = Instant::now();
    (0..LAUNCHES).for_each(|_| launch());
    start.elapsed().as_secs_f64() * 1e9 / f64::from(LAUNCHES)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    assert!(
        std::env::var_os("STAND_IN_CUDA_INSTANT").is_some(),
        "the kernel must not run"
    );
    let image = std::fs::read("target/images/basic.sm_90.cubin")?;
    let device = Device::gpu(0)?;
    let (queue, mix) = (device.queue()?, device.load(&image)?.kernel("mix")?);
    let values = std::hint::black_box([0u64, 7]);
    let (pointers, sizes) = (values.each_ref(), [8usize; 2]);

    let mut best = [f64::MAX; 3];
    // SAFETY: these are the headers' prototypes and the kernel's arguments, and it never runs.
    unsafe {
        let (old, [q22, d22, k22]) = open("target/lib/libLLVMOffload.so.22.1", &image);
        let (new, [q23, d23, k23]) = open("target/lib/libLLVMOffload.so.23.1", &image);
        let old = function!(
            old,
            b"olLaunchKernel",
            Raw,
            Raw,
            Raw,
            &[u64; 2],
            usize,
            &Size
        );
        let new = function!(
            new,
            b"olLaunchKernel",
            Raw,
            Raw,
            Raw,
            &Size,
            *const u8,
            usize,
            &[&u64; 2],
            &[usize; 2]
        );
        let one = LaunchConfig::new(1, 1);
        for _ in 0..500 {
            let times = [
                nanoseconds(|| assert!(old(q22, d22, k22, &values, 16, &ONE_ITEM).is_null())),
                nanoseconds(|| {
                    assert!(
                        new(q23, d23, k23, &ONE_ITEM, ptr::null(), 2, &pointers, &sizes).is_null()
                    )
                }),
                nanoseconds(|| queue.launch(&mix, one, (values[0], values[1])).unwrap()),
            ];
            best = [0, 1, 2].map(|way| best[way].min(times[way]));
        }
    }
    let [old, new, rust] = best;
    println!("22: {old:.1} ns, 23: {new:.1} ns, Rust: {rust:.1} ns");
    Ok(())
}

//! Each function of `math.h` and `complex.h` against the host's, on seeded and special values.

mod complex;
mod real;

use std::process::Command;

use fastrand::Rng;
use unittests::prelude::*;

use crate::cc::Folder;

const SEEDED: usize = 3000;

pub fn register(s: &mut Suite) {
    s.group("math");
    for precision in [Precision::Float, Precision::Double] {
        let name = precision.name();
        s.test(format!("{name}_is_within_its_error"), move |d| {
            check_all(d, &d.program("math"), precision)
        })
        .on(&[Rig::Cpu, Rig::Gpu])
        .once();
    }
    s.test("the_code_for_nvidia_is_within_its_error_on_the_cpu", |d| {
        let program = d.try_load(&with_libclc()).unwrap();
        check_all(d, &program, Precision::Double);
        check_all(d, &program, Precision::Float);
    })
    .on(&[Rig::Cpu]);
}

/// A CPU image that has a GPU's math in place of the host's: our wrappers, and libclc's code.
fn with_libclc() -> Vec<u8> {
    let (folder, libclc) = (Folder::new(), paths::needed("/usr/lib/clc/nvptx64--.bc"));
    let mut clang = Command::new("clang-22");
    clang.args([
        "--target=nvptx64-nvidia-cuda",
        "-nogpulib",
        "-ffreestanding",
        "-std=gnu23",
    ]);
    clang.args([
        "-O2",
        "-fvisibility=hidden",
        "-w",
        "-c",
        "-emit-llvm",
        "-o",
        "gpu.bc",
    ]);
    clang
        .args(["-Xclang=-mlink-builtin-bitcode", "-Xclang"])
        .arg(libclc);
    clang
        .arg("-isystem")
        .arg(paths::source("device_code/libc/include"));
    clang
        .arg("-xc")
        .arg(paths::source("device_code/libm/libclc.h"));
    process::run(clang.current_dir(folder.path(""))).succeeded();
    let kernels = paths::source("device_code/tests/math.c");
    let image = folder.build("cpu", &[kernels.to_str().unwrap(), "gpu.bc", "-O0"]);
    assert!(
        !image.windows(7).any(|name| name == b"\0expf\0"),
        "it imports the host's"
    );
    image
}

#[derive(Clone, Copy, PartialEq)]
enum Precision {
    Float,
    Double,
}

impl Precision {
    fn name(self) -> &'static str {
        self.pick("float", "double")
    }

    fn pick<T>(self, float: T, double: T) -> T {
        if self == Self::Float { float } else { double }
    }

    fn round(self, x: f64) -> f64 {
        self.pick(f64::from(x as f32), x)
    }

    /// The distance between neighbours at `x`.
    fn ulp(self, x: f64) -> f64 {
        let power = f64::from_bits(x.to_bits() & f64::INFINITY.to_bits());
        let least_normal = self.pick(f32::MIN_POSITIVE.into(), f64::MIN_POSITIVE);
        power.max(least_normal) * self.pick(f32::EPSILON.into(), f64::EPSILON)
    }

    /// Both signs of zero, the ends of each range, infinity, NaN and some small numbers.
    fn specials(self) -> Vec<f64> {
        let floats = [f32::from_bits(1), f32::MIN_POSITIVE, f32::MAX].map(f64::from);
        let ends = self.pick(floats, [f64::from_bits(1), f64::MIN_POSITIVE, f64::MAX]);
        let plain = [0.0, 0.5, 1.0, 2.0, 2.5, 3.0, f64::INFINITY];
        let signed = ends.into_iter().chain(plain).flat_map(|x| [x, -x]);
        signed.chain([f64::NAN]).collect()
    }

    /// Each pair of special values, and then numbers of every size, but mostly modest ones.
    fn arguments(self) -> Vec<[f64; 4]> {
        let (specials, mut rng) = (self.specials(), Rng::with_seed(1));
        let mut all = Vec::new();
        for (&x, &y) in specials
            .iter()
            .flat_map(|x| specials.iter().map(move |y| (x, y)))
        {
            let mut other = || *rng.choice(&specials).unwrap();
            all.extend([[x, y, other(), other()], [other(), other(), x, y]]);
        }
        let mut number = || match rng.usize(..5) {
            0 => self.pick(
                f32::from_bits(rng.u32(..)).into(),
                f64::from_bits(rng.u64(..)),
            ),
            size => self.round(
                (2.0 * rng.f64() - 1.0) * [1.0, 4.0, 40.0, self.pick(160.0, 1100.0)][size - 1],
            ),
        };
        // Signalling NaNs have rules of their own.
        let mut quiet = || Some(number()).filter(|x| !x.is_nan()).unwrap_or(f64::NAN);
        all.extend((0..SEEDED).map(|_| [(); 4].map(|()| quiet())));
        all.truncate(all.len() / 64 * 64);
        all
    }

    fn apply(
        self,
        d: Device,
        program: &Program,
        function: usize,
        all: &[[f64; 4]],
    ) -> Vec<[f64; 2]> {
        let floats = Vec::from_iter(all.iter().map(|four| four.map(|x| x as f32)));
        let arguments = match self {
            Self::Float => d.alloc_with(OL_ALLOC_TYPE_DEVICE, &floats),
            Self::Double => d.alloc_with(OL_ALLOC_TYPE_DEVICE, all),
        };
        let results = d.zeroed(OL_ALLOC_TYPE_DEVICE, 16 * all.len());
        let kernel = program.kernel(&format!("apply_{}", self.name()));
        let grid = Grid::new(all.len() as u32 / 64, 64);
        d.launch(
            None,
            kernel,
            grid,
            args![results.ptr(), arguments.ptr(), function as i32],
        );
        match self {
            Self::Float => Vec::from_iter(
                results
                    .read::<[f32; 2]>(all.len())
                    .iter()
                    .map(|two| two.map(f64::from)),
            ),
            Self::Double => results.read(all.len()),
        }
    }
}

/// Takes the arguments and the results. Gives what the results should have been, if they are wrong.
type Judge = Box<dyn Fn([f64; 4], [f64; 2]) -> Option<[f64; 2]>>;

fn check_all(d: Device, program: &Program, precision: Precision) {
    let names = program.global("names");
    let size: usize = names.info(OL_SYMBOL_INFO_GLOBAL_VARIABLE_SIZE);
    let names = String::from_utf8(names.place(d).read(size - 1)).unwrap();
    let (all, mut faults) = (precision.arguments(), Vec::new());
    for (number, name) in names.split_whitespace().enumerate() {
        let judge = complex::judge(name, precision).unwrap_or_else(|| real::judge(name, precision));
        let results = precision.apply(d, program, number, &all);
        let wrong = all.iter().zip(results).filter_map(|(&arguments, results)| {
            let expected = judge(arguments, results)?;
            Some(format!("{arguments:?} gives {results:?}, not {expected:?}"))
        });
        let wrong = Vec::from_iter(wrong);
        if let (Some(first), Some(last)) = (wrong.first(), wrong.last()) {
            faults.push(format!(
                "{name}, {} times:\n  {first}\n  {last}",
                wrong.len()
            ));
        }
    }
    assert!(
        faults.is_empty(),
        "in {}:\n{}",
        precision.name(),
        faults.join("\n")
    );
}

/// A function of the host's, from libm or libgcc.
///
/// # Safety
/// `F` is its type.
unsafe fn host<F: Copy>(name: &str) -> F {
    let library = if name.starts_with("__") {
        "libgcc_s.so.1"
    } else {
        "libm.so.6"
    };
    // SAFETY: the suite itself links both libraries, so they stay loaded. The caller knows the type.
    unsafe {
        *libloading::Library::new(library)
            .unwrap()
            .get(name.as_bytes())
            .unwrap()
    }
}

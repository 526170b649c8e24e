//! The kernels of `device_code/corpus/`, each against a plain loop on the host.

mod c;
mod cuda;
mod cxx;

use std::fmt::Debug;
use std::ops::Range;

use fastrand::Rng;
use unittests::prelude::*;

use crate::cc::Folder;

/// A stand-in runs the CPU's build, with the GPU image's arguments and its own width of wave.
pub const RIGS: &[Rig] = &[Rig::Cpu, Rig::Cuda, Rig::Hsa, Rig::Gpu];
/// The work-items of most launches.
const COUNT: usize = 1024;
const GRID: Grid = Grid::new(8, 128);

/// The source's name, and a name and a test for each kernel.
type Tests = (&'static str, &'static [(&'static str, fn(&mut Run))]);

pub fn register(s: &mut Suite) {
    s.group("corpus");
    for (source, tests) in [
        c::STREAM,
        c::SCIENCE,
        cxx::TEMPLATES,
        cuda::SAMPLES,
        cuda::WAVES,
    ] {
        for (name, test) in tests {
            s.test(format!("{source}::{name}"), move |device| {
                test(&mut Run::new(device, device.program(source)))
            })
            .on(RIGS)
            .once();
        }
        s.test(format!("{source}::passes_the_checker"), move |device| {
            let files = std::fs::read_dir(paths::source("device_code/corpus")).unwrap();
            let mut paths = files.map(|file| file.unwrap().path());
            let path = paths
                .find(|path| path.file_stem().unwrap() == source)
                .unwrap();
            let image = Folder::new().build(
                "cpu",
                &["--check", "-g", "-std=c++20", path.to_str().unwrap()],
            );
            for (_, test) in tests {
                test(&mut Run::new(device, device.try_load(&image).unwrap()));
            }
        })
        .on(&[Rig::Cpu])
        .through(22);
    }
}

struct Run {
    device: Device,
    program: Program,
    rng: Rng,
    blocks: Vec<Block>,
}

impl Run {
    fn new(device: Device, program: Program) -> Self {
        Self {
            device,
            program,
            rng: Rng::with_seed(1),
            blocks: Vec::new(),
        }
    }

    fn doubles(&mut self, count: usize, Range { start, end }: Range<f64>) -> Vec<f64> {
        Vec::from_iter((0..count).map(|_| start + (end - start) * self.rng.f64()))
    }

    fn floats(&mut self, count: usize, range: Range<f64>) -> Vec<f32> {
        Vec::from_iter(self.doubles(count, range).into_iter().map(|x| x as f32))
    }

    fn ints(&mut self, count: usize, range: Range<i32>) -> Vec<i32> {
        Vec::from_iter((0..count).map(|_| self.rng.i32(range.clone())))
    }

    /// A copy in device memory.
    fn put<T: Copy>(&mut self, values: &[T]) -> *mut c_void {
        let block = self.device.alloc_with(OL_ALLOC_TYPE_DEVICE, values);
        self.blocks.push_mut(block).ptr()
    }

    fn zeros<T: Copy + Default>(&mut self, count: usize) -> *mut c_void {
        self.put(&vec![T::default(); count])
    }

    fn get<T: Copy + Default>(&self, address: *mut c_void, count: usize) -> Vec<T> {
        self.device.place(address as usize).read(count)
    }

    #[track_caller]
    fn launch(&self, kernel: &str, grid: Grid, arguments: &[u8]) {
        let kernel = self.program.kernel(kernel);
        self.device.launch(None, kernel, grid, arguments);
    }

    #[track_caller]
    fn expect<T>(&self, address: *mut c_void, expected: impl IntoIterator<Item = T>)
    where
        T: Copy + Default + PartialEq + Debug,
    {
        let expected = Vec::from_iter(expected);
        assert_eq!(self.get::<T>(address, expected.len()), expected);
    }

    /// The error may be `tolerance` times the expected value, or times 1 if that is more.
    #[track_caller]
    fn expect_near<T>(
        &self,
        address: *mut c_void,
        tolerance: f64,
        expected: impl IntoIterator<Item = T>,
    ) where
        T: Copy + Default + Into<f64>,
    {
        let expected = Vec::from_iter(expected.into_iter().map(Into::into));
        let actual = self.get::<T>(address, expected.len());
        for (i, (actual, expected)) in actual.into_iter().map(Into::into).zip(expected).enumerate()
        {
            let is_near = (actual - expected).abs() <= tolerance * expected.abs().max(1.0);
            assert!(is_near, "element {i} is {actual}, not {expected}");
        }
    }
}

/// `i + step`, kept within `0..count`.
fn beside(i: usize, step: isize, count: usize) -> usize {
    i.saturating_add_signed(step).min(count - 1)
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

//! What LLVM 23 adds to 22. A test that calls an `olx` twin runs through both releases.

mod aligned;
mod arguments;
mod both;
mod callbacks;
mod cooperative;
mod header;
mod host_device;
mod prefetch;
mod profiling;
mod small;
mod start;

use unittests::prelude::*;

pub fn register(s: &mut Suite) {
    aligned::register(s);
    arguments::register(s);
    both::register(s);
    callbacks::register(s);
    cooperative::register(s);
    header::register(s);
    host_device::register(s);
    prefetch::register(s);
    profiling::register(s);
    small::register(s);
    start::register(s);
}

fn test<'a>(s: &'a mut Suite, name: &str, body: fn(Device)) -> &'a mut unittests::Test {
    s.test(name, body).on(Rig::OURS)
}

/// An argument's address and size.
type Argument = (*const c_void, usize);

fn argument<T>(value: &T) -> Argument {
    (std::ptr::from_ref(value).cast(), size_of::<T>())
}

struct Launch<'a> {
    device: Device,
    queue: Option<&'a Queue>,
    kernel: Kernel,
    grid: Grid,
    /// With no entry to close the list.
    properties: Vec<olx_kernel_launch_prop_t>,
}

impl<'a> Launch<'a> {
    fn new(device: Device, queue: impl Into<Option<&'a Queue>>, kernel: Kernel) -> Self {
        Self {
            device,
            queue: queue.into(),
            kernel,
            grid: Grid::ONE,
            properties: Vec::new(),
        }
    }

    fn over(self, grid: Grid) -> Self {
        Self { grid, ..self }
    }

    fn with(mut self, type_: u32, data: *const bool) -> Self {
        let data = data.cast_mut().cast();
        (self.properties).push(olx_kernel_launch_prop_t { type_, data });
        self
    }

    fn cooperative(self) -> Self {
        self.with(OLX_KERNEL_LAUNCH_PROP_TYPE_IS_COOPERATIVE, &true)
    }

    fn run(self, arguments: &[Argument]) -> Outcome {
        let (mut pointers, sizes): (Vec<_>, Vec<_>) = arguments.iter().copied().unzip();
        let launch = self.with(OLX_KERNEL_LAUNCH_PROP_TYPE_NONE, null());
        call!(olxLaunchKernel(
            Queue::raw_or_null(launch.queue),
            launch.device.raw(),
            launch.kernel.raw(),
            &launch.grid,
            launch.properties.as_ptr(),
            sizes.len(),
            pointers.as_mut_ptr().cast(),
            sizes.as_ptr()
        ))
    }
}

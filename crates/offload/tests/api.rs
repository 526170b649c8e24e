//! The crate on every device that it finds: the CPU device, and GPUs or their stand-ins.

mod common;

use std::sync::mpsc;

use offload::{Argument, Buffer, Device, ErrorKind, LaunchConfig, MemoryKind, Program, Queue};

use common::each_device;

#[test]
fn work_outlives_its_buffer_program_and_queue() {
    each_device(|program, other| {
        let (queue, (open, gate)) = (other.device().queue().unwrap(), mpsc::channel::<()>());
        let (from, to) = (
            queue.upload(&[1f32; 1000]).unwrap(),
            queue.zeros(1000).unwrap(),
        );
        queue.host_function(move || _ = gate.recv()).unwrap();
        let scale = program.kernel("scale").unwrap();
        for _ in 0..20 {
            // SAFETY: the arguments are the kernel's, and the count is the buffer's.
            unsafe {
                queue.launch(
                    &scale,
                    LaunchConfig::for_items(1000),
                    (&from, 2f32, 1000u32),
                )
            }
            .unwrap();
        }
        queue.copy(&to, &from).unwrap();
        let done = queue.event().unwrap();
        assert!(!done.is_complete().unwrap() && !queue.is_idle().unwrap());
        drop((from, scale, queue));
        let _must_get_other_memory = other.upload(&[9f32; 1000]).unwrap();
        other.wait(&done).unwrap();
        drop(open);
        assert_eq!(other.download(&to).unwrap(), [(1 << 20) as f32; 1000]);
    });
}

#[test]
fn a_slice_is_an_argument_and_arguments_are_checked() {
    each_device(|program, queue| {
        let (scale, numbers) = (
            program.kernel("scale").unwrap(),
            queue.upload(&[1f32; 4]).unwrap(),
        );
        let (one, part) = (LaunchConfig::new(1, 4), numbers.slice(1..=2));
        // SAFETY: the launches that are not refused have the kernel's arguments.
        unsafe {
            let listed: &[&dyn Argument] = &[&part, &3f32, &2u32];
            queue.launch(&scale, one, listed).unwrap();
            let too_many = scale.max_cooperative_groups(one).unwrap() + 1;
            let crowd = LaunchConfig::new(too_many, 4).cooperative();
            for (refused, kind, cause) in [
                (
                    queue.launch(&scale, one, ()),
                    ErrorKind::InvalidArgument,
                    "takes 3 arguments",
                ),
                (
                    queue.launch(&scale, one, (part, 3f64, 2u32)),
                    ErrorKind::InvalidArgument,
                    "4 bytes for argument 1",
                ),
                (
                    queue.launch(&scale, LaunchConfig::new(0, 1), listed),
                    ErrorKind::InvalidSize,
                    "is 0",
                ),
                (
                    queue.launch(&scale, crowd, listed),
                    ErrorKind::InvalidSize,
                    "cooperative",
                ),
            ] {
                let error = refused.unwrap_err();
                assert!(
                    error.kind() == kind && error.to_string().contains(cause),
                    "{error:?}"
                );
            }
        }
        assert_eq!(queue.download(&numbers).unwrap(), [1.0, 3.0, 3.0, 1.0]);
    });
}

#[test]
fn buffers_of_every_kind_hold_any_plain_type() {
    #[derive(Clone, Copy)]
    #[repr(C, align(4096))]
    struct Page([u8; 4096]);
    // SAFETY: it is bytes, with no padding.
    unsafe impl offload::bytemuck::Zeroable for Page {}
    // SAFETY: as above.
    unsafe impl offload::Pod for Page {}

    each_device(|_, queue| {
        for kind in [MemoryKind::Device, MemoryKind::Host, MemoryKind::Managed] {
            let triples = queue.zeros_in::<[u8; 3]>(kind, 4).unwrap();
            queue.fill(triples.slice(..2), [1, 2, 3]).unwrap();
            queue.prefetch(&triples).unwrap();
            queue.copy(triples.slice(1..), triples.slice(..3)).unwrap();
            queue.prefetch_to_host(&triples).unwrap();
            assert_eq!(
                queue.download(triples.slice(2..)).unwrap(),
                [[1, 2, 3], [0; 3]]
            );
            let pages = [(); 3].map(|()| queue.zeros_in::<Page>(kind, 1).unwrap());
            assert!(pages.iter().all(|it| it.as_ptr().is_aligned()));
        }
        assert_eq!(
            queue.download(&queue.upload::<u32>(&[]).unwrap()).unwrap(),
            [0u32; 0]
        );
        assert_eq!(
            queue.download(&queue.upload(&[(); 3]).unwrap()).unwrap(),
            [(); 3]
        );
    });
}

#[test]
fn wrong_sizes_and_names_are_errors() {
    each_device(|program, queue| {
        let (buffer, event) = (queue.zeros::<u32>(4).unwrap(), queue.event().unwrap());
        for (refused, kind) in [
            (queue.write(&buffer, &[1; 5]), ErrorKind::InvalidSize),
            (queue.read(&mut [0; 3], &buffer), ErrorKind::InvalidSize),
            (
                queue.zeros::<u64>(usize::MAX).map(drop),
                ErrorKind::OutOfResources,
            ),
            (
                queue.zeros::<u8>(usize::MAX).map(drop),
                ErrorKind::OutOfResources,
            ),
            (program.kernel("offset").map(drop), ErrorKind::NotFound),
            (
                program.global::<u64>("offset").map(drop),
                ErrorKind::InvalidSize,
            ),
            (
                program.global::<()>("offset").map(drop),
                ErrorKind::InvalidSize,
            ),
            (
                event.duration_since(&event).map(drop),
                ErrorKind::InvalidArgument,
            ),
            (Device::gpu(1000).map(drop), ErrorKind::NotFound),
        ] {
            assert_eq!(refused.unwrap_err().kind(), kind);
        }
    });
}

#[test]
#[should_panic = "2..5 is out of range for 4 items"]
fn a_slice_past_the_end_panics() {
    each_device(|_, queue| _ = queue.zeros::<u8>(4).unwrap().slice(2..5));
}

#[test]
fn a_panic_in_a_host_function_comes_from_the_next_wait() {
    each_device(|_, queue| {
        queue.host_function(|| panic!("on purpose")).unwrap();
        let error = queue.synchronize().unwrap_err();
        assert_eq!(error.to_string(), "a host function panicked: on purpose");
        queue.synchronize().unwrap();
    });
}

#[test]
fn everything_can_cross_threads() {
    fn check<T: Send + Sync + 'static>() {}
    check::<(
        Device,
        Queue,
        offload::Event,
        Buffer<u8>,
        Program,
        offload::Kernel,
        offload::Error,
    )>();
    each_device(|_, queue| {
        let buffer = queue.zeros::<u8>(4).unwrap();
        std::thread::scope(|scope| {
            for index in 0..4 {
                let part = buffer.slice(index..=index);
                scope.spawn(move || queue.fill(part, index as u8).unwrap());
            }
        });
        assert_eq!(queue.download(&buffer).unwrap(), [0, 1, 2, 3]);
    });
}

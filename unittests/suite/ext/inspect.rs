//! What the extensions tell of devices, backends, images and kernels.

use std::ffi::CStr;

use unittests::prelude::*;

use crate::support::*;

fn free_memory(d: Device) -> u64 {
    let (property, mut bytes) = (OLX_DEVICE_PROPERTY_FREE_MEMORY, 0u64);
    ok!(olxGetDeviceProperty(
        d.raw(),
        property,
        8,
        (&raw mut bytes).cast()
    ));
    bytes
}

fn architecture(d: Device) -> String {
    let (property, mut size) = (OLX_DEVICE_PROPERTY_ARCHITECTURE, 0);
    ok!(olxGetDevicePropertySize(d.raw(), property, &mut size));
    let mut text = vec![0xffu8; size];
    ok!(olxGetDeviceProperty(
        d.raw(),
        property,
        size,
        text.as_mut_ptr().cast()
    ));
    CStr::from_bytes_with_nul(&text)
        .unwrap()
        .to_str()
        .unwrap()
        .into()
}

pub fn register(s: &mut Suite) {
    s.group("ext::inspect");
    let mut test = |name, body: fn(Device)| _ = s.test(name, body).on(Rig::OURS).own_process();
    test("free_memory_follows_the_drivers_allocations", |d| {
        let (total, before) = (d.info(OL_DEVICE_INFO_GLOBAL_MEM_SIZE), free_memory(d));
        assert!((1..=total).contains(&before), "{before} of {total}");
        assert!(free_memory(host()) > 0);
        // Other processes allocate from a real device too.
        if d.kind() == OL_DEVICE_TYPE_GPU && rig() != Rig::Gpu {
            let block = d.alloc(OL_ALLOC_TYPE_DEVICE, 64 * MIB);
            assert_eq!(before - free_memory(d), 64 * MIB as u64);
            drop(block);
            ok!(olxEmptyMemCache());
            assert_eq!(free_memory(d), before);
        }
    });
    test("the_architecture_is_a_target_of_the_compiler", |d| {
        let (folder, target) = (crate::cc::Folder::new(), architecture(d));
        folder.write(
            "k.c",
            "#include <gpuintrin.h>\n__gpu_kernel void k(void) {}\n",
        );
        assert!(d.accepts(&folder.build(&target, &["k.c"])), "{target}");
        assert_eq!(architecture(host()), "");
        refused!(
            OL_ERRC_INVALID_ENUMERATION,
            olxGetDevicePropertySize(d.raw(), 2, &mut 0)
        );
    });
    test("a_backend_with_no_devices_says_why", |d| {
        ok!(olxCheckBackend(d.backend()));
        ok!(olxCheckBackend(OL_PLATFORM_BACKEND_HOST));
        refused!(
            OL_ERRC_NOT_FOUND,
            olxCheckBackend(OL_PLATFORM_BACKEND_LEVEL_ZERO)
        );
        refused!(OL_ERRC_INVALID_ENUMERATION, olxCheckBackend(77));
        if rig() == Rig::Cpu {
            let error = refused!(OL_ERRC_NOT_FOUND, olxCheckBackend(OL_PLATFORM_BACKEND_CUDA));
            error.mentions("OFFLOAD_BACKENDS");
        }
    });
    test("a_refused_image_gets_the_loaders_error", |d| {
        let check =
            |image: &[u8]| call!(olxCheckBinary(d.raw(), image.as_ptr().cast(), image.len()));
        let image = d.image("basic");
        check(&image).unwrap();
        let error = check(&image[..40]).refused(OL_ERRC_INVALID_BINARY);
        assert_eq!(error, d.try_load(&image[..40]).unwrap_err());
    });
    test("parameters_lie_as_in_a_struct", |d| {
        let (program, mut count) = (d.program("arguments"), 0);
        let kernel = program.kernel("padded").raw();
        ok!(olxGetKernelParameterCount(kernel, &mut count));
        let parameter = |index| {
            let mut it = olx_kernel_parameter_t { Offset: 0, Size: 0 };
            call!(olxGetKernelParameter(kernel, index, &mut it)).map(|()| (it.Offset, it.Size))
        };
        let all: Outcome<Vec<_>> = (0..count).map(parameter).collect();
        assert_eq!(all.unwrap(), [(0, 1), (8, 8), (16, 2)]);
        parameter(3).refused(OL_ERRC_NOT_FOUND);
        let variable = program.global("last_byte").raw();
        refused!(
            OL_ERRC_SYMBOL_KIND,
            olxGetKernelParameterCount(variable, &mut count)
        );
    });
}

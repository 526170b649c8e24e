//! Listing devices, and what they and their platforms say of themselves.

use std::collections::HashSet;

use unittests::prelude::*;

use super::info::{DEVICE, Shape};
use crate::support::*;

pub fn register(s: &mut Suite) {
    listing(s);
    identity(s);
    numbers(s);
    s.test("agrees_with_the_cuda_driver", cuda_facts)
        .on(CUDA_RIGS);
    s.test("uid_is_the_cuda_drivers", cuda_uid).on(CUDA_RIGS);
    platforms(s);
}

fn listing(s: &mut Suite) {
    /// Counts down, and stops the walk at 0.
    extern "C" fn count_down(_: ol_device_handle_t, left: *mut c_void) -> bool {
        // SAFETY: the tests below pass a counter of their own.
        let left = unsafe { &mut *left.cast::<isize>() };
        *left -= 1;
        *left != 0
    }
    let visits = |limit: isize| {
        let mut left = limit;
        ok!(olIterateDevices(Some(count_down), (&raw mut left).cast()));
        (limit - left) as usize
    };

    s.group("olIterateDevices");
    s.test("visits_each_device_once_and_the_host_last", move |_| {
        let list = all_devices();
        let uids: HashSet<_> = list.iter().map(|d| d.text(OL_DEVICE_INFO_UID)).collect();
        assert_eq!((visits(1000), uids.len()), (list.len(), list.len()));
        assert_eq!(list, [devices(), vec![host()]].concat());
    })
    .once();
    s.test("stops_at_false", move |_| assert_eq!(visits(1), 1))
        .once();
    s.test("null_callback", |_| {
        refused!(
            OL_ERRC_INVALID_NULL_POINTER,
            olIterateDevices(None, null_mut())
        );
    })
    .once();
}

fn identity(s: &mut Suite) {
    s.group("olGetDeviceInfo");
    s.test("type", |d| {
        let kind = match d.backend() {
            OL_PLATFORM_BACKEND_UNKNOWN => OL_DEVICE_TYPE_CPU,
            _ => OL_DEVICE_TYPE_GPU,
        };
        assert_eq!(d.kind(), kind);
    });
    s.test("host_type", |_| {
        assert_eq!(host().backend(), OL_PLATFORM_BACKEND_HOST);
        assert_eq!(host().kind(), OL_DEVICE_TYPE_HOST);
    })
    .once();
    s.test("platform", |d| {
        for other in all_devices() {
            assert_eq!(
                other.platform() == d.platform(),
                other.backend() == d.backend()
            );
        }
    });
    for (name, property, on_host) in [
        ("name", OL_DEVICE_INFO_NAME, "Virtual Host Device"),
        (
            "product_name",
            OL_DEVICE_INFO_PRODUCT_NAME,
            "Virtual Host Device",
        ),
        ("uid", OL_DEVICE_INFO_UID, "HOST"),
        ("vendor", OL_DEVICE_INFO_VENDOR, "Liboffload"),
        ("driver_version", OL_DEVICE_INFO_DRIVER_VERSION, "22.1."),
    ] {
        s.test(name, move |d| assert_ne!(d.text(property), ""));
        s.test(format!("host_{name}"), move |_| {
            let text = host().text(property);
            // The last part of the version depends on LLVM's release.
            assert_eq!(text.trim_end_matches(|c: char| c.is_ascii_digit()), on_host);
        })
        .through(22)
        .once();
    }
}

/// A property that is one number or three, widened.
fn values(d: Device, property: u32) -> Vec<u64> {
    match d.info_size(property) {
        4 => vec![d.info::<u32>(property).into()],
        8 => vec![d.info(property)],
        _ => d.info::<[u32; 3]>(property).map(u64::from).into(),
    }
}

fn value_on_host(property: u32) -> u64 {
    match property {
        OL_DEVICE_INFO_MAX_WORK_SIZE | OL_DEVICE_INFO_MAX_WORK_SIZE_PER_DIMENSION => {
            u32::MAX.into()
        }
        OL_DEVICE_INFO_MAX_CLOCK_FREQUENCY
        | OL_DEVICE_INFO_MEMORY_CLOCK_RATE
        | OL_DEVICE_INFO_ADDRESS_BITS => 64,
        OL_DEVICE_INFO_SINGLE_FP_CONFIG | OL_DEVICE_INFO_DOUBLE_FP_CONFIG => 127,
        OL_DEVICE_INFO_VENDOR_ID
        | OL_DEVICE_INFO_MAX_MEM_ALLOC_SIZE
        | OL_DEVICE_INFO_GLOBAL_MEM_SIZE
        | OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE
        | OL_DEVICE_INFO_HALF_FP_CONFIG
        | OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_HALF => 0,
        _ => 1,
    }
}

fn numbers(s: &mut Suite) {
    for &(name, property, shape) in DEVICE.properties {
        if shape == Shape::Text || property <= OL_DEVICE_INFO_PLATFORM {
            continue;
        }
        s.test(name, move |d| {
            let values = values(d, property);
            match property {
                OL_DEVICE_INFO_SINGLE_FP_CONFIG..=OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_HALF
                | OL_DEVICE_INFO_ADDRESS_BITS => assert_eq!(values, [value_on_host(property)]),
                _ => assert!(!values.contains(&0), "{values:?}"),
            }
        });
        s.test(format!("host_{name}"), move |_| {
            for value in values(host(), property) {
                assert_eq!(value, value_on_host(property));
            }
        })
        .through(22)
        .once();
    }
}

fn platforms(s: &mut Suite) {
    let both = |d: Device| [d.platform(), host().platform()];
    s.group("olGetPlatformInfo");
    s.test("name", move |d| {
        for platform in both(d) {
            let expected = match platform.info(OL_PLATFORM_INFO_BACKEND) {
                OL_PLATFORM_BACKEND_HOST => "Host",
                OL_PLATFORM_BACKEND_CUDA => "CUDA",
                OL_PLATFORM_BACKEND_AMDGPU => "AMDGPU",
                _ => "CPU",
            };
            assert_eq!(platform.text(OL_PLATFORM_INFO_NAME), expected);
        }
    });
    for (name, property, expected) in [
        (
            "vendor_name",
            OL_PLATFORM_INFO_VENDOR_NAME,
            "Unknown platform vendor",
        ),
        ("version", OL_PLATFORM_INFO_VERSION, "v0.0.1"),
    ] {
        s.test(name, move |d| {
            for platform in both(d) {
                assert_eq!(platform.text(property), expected);
            }
        });
    }
    s.test("backend", |d| {
        let (amd, cuda) = (OL_PLATFORM_BACKEND_AMDGPU, OL_PLATFORM_BACKEND_CUDA);
        let expected: &[_] = match rig() {
            Rig::Cpu => &[OL_PLATFORM_BACKEND_UNKNOWN],
            Rig::Cuda | Rig::Cuda11 | Rig::LlvmCuda => &[cuda],
            Rig::Hsa | Rig::Rocm7 | Rig::LlvmHsa => &[amd],
            Rig::Gpu => &[amd, cuda],
            Rig::Mixed => &[amd, cuda, OL_PLATFORM_BACKEND_UNKNOWN],
        };
        assert!(expected.contains(&d.backend()), "{}", d.backend());
    });
    s.test("strings_fit_in_24_bytes", move |d| {
        for platform in both(d) {
            for property in OL_PLATFORM_INFO_NAME..=OL_PLATFORM_INFO_VERSION {
                assert!(
                    platform.info_size(property) <= 24,
                    "{}",
                    platform.text(property)
                );
            }
        }
    });
}

fn cuda_facts(d: Device) {
    let ordinal = cuda_ordinal(d);
    let (mut name, mut memory) = ([0u8; 256], 0u64);
    cuda!(cuDeviceGetName(&raw mut name, 256i32, ordinal));
    cuda!(cuDeviceTotalMem_v2(&raw mut memory, ordinal));
    let name = std::ffi::CStr::from_bytes_until_nul(&name)
        .unwrap()
        .to_str()
        .unwrap();
    for (property, text) in [
        (OL_DEVICE_INFO_NAME, name),
        (OL_DEVICE_INFO_PRODUCT_NAME, name),
        (OL_DEVICE_INFO_VENDOR, "NVIDIA"),
        (
            OL_DEVICE_INFO_DRIVER_VERSION,
            &cuda_driver_version().to_string(),
        ),
    ] {
        assert_eq!(d.text(property), text);
    }
    let attribute = |number| u64::from(cuda_attribute(d, number));
    for (property, expected) in [
        (OL_DEVICE_INFO_VENDOR_ID, &[4318][..]),
        (OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE, &[attribute(1)]),
        (
            OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE_PER_DIMENSION,
            &[2, 3, 4].map(attribute),
        ),
        (OL_DEVICE_INFO_MAX_WORK_SIZE, &[u32::MAX.into()]),
        (
            OL_DEVICE_INFO_MAX_WORK_SIZE_PER_DIMENSION,
            &[5, 6, 7].map(attribute),
        ),
        (OL_DEVICE_INFO_NUM_COMPUTE_UNITS, &[attribute(16)]),
        (OL_DEVICE_INFO_MAX_CLOCK_FREQUENCY, &[attribute(13) / 1000]),
        (OL_DEVICE_INFO_MEMORY_CLOCK_RATE, &[attribute(36) / 1000]),
        (OL_DEVICE_INFO_MAX_MEM_ALLOC_SIZE, &[memory]),
        (OL_DEVICE_INFO_GLOBAL_MEM_SIZE, &[memory]),
        (OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE, &[attribute(8)]),
    ] {
        assert_eq!(values(d, property), expected, "property {property}");
    }
}

fn cuda_uid(d: Device) {
    let (ordinal, mut uuid) = (cuda_ordinal(d), [0u8; 16]);
    cuda!(cuDeviceGetUuid(&raw mut uuid, ordinal));
    let expected = format!("CUDA-{:032x}", u128::from_be_bytes(uuid));
    assert_eq!(d.text(OL_DEVICE_INFO_UID), expected);
}

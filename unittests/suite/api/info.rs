//! What all six families of info queries have in common: sizes, and the refusal of mistakes.

use unittests::prelude::*;

use crate::support::*;
use Shape::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Text,
    Bytes(usize),
}

const POINTER: Shape = Bytes(size_of::<usize>());

/// Lends an object to a check.
type Lender = fn(Device, &dyn Fn(&dyn Info));

pub struct Family {
    function: &'static str,
    object: Lender,
    null_object: Lender,
    null_code: ol_errc_t,
    /// In the order of their values.
    pub properties: &'static [(&'static str, u32, Shape)],
}

#[rustfmt::skip]
pub static DEVICE: Family = Family {
    function: "olGetDeviceInfo",
    object: |d, check| check(&d),
    null_object: |_, check| check(&Device::from_raw(null_mut())),
    null_code: OL_ERRC_INVALID_NULL_HANDLE,
    properties: &[
        ("type", OL_DEVICE_INFO_TYPE, Bytes(4)),
        ("platform", OL_DEVICE_INFO_PLATFORM, POINTER),
        ("name", OL_DEVICE_INFO_NAME, Text),
        ("product_name", OL_DEVICE_INFO_PRODUCT_NAME, Text),
        ("uid", OL_DEVICE_INFO_UID, Text),
        ("vendor", OL_DEVICE_INFO_VENDOR, Text),
        ("driver_version", OL_DEVICE_INFO_DRIVER_VERSION, Text),
        ("max_group_size", OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE, Bytes(4)),
        ("max_group_size_by_axis", OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE_PER_DIMENSION, Bytes(12)),
        ("max_work_size", OL_DEVICE_INFO_MAX_WORK_SIZE, Bytes(4)),
        ("max_work_size_by_axis", OL_DEVICE_INFO_MAX_WORK_SIZE_PER_DIMENSION, Bytes(12)),
        ("vendor_id", OL_DEVICE_INFO_VENDOR_ID, Bytes(4)),
        ("compute_units", OL_DEVICE_INFO_NUM_COMPUTE_UNITS, Bytes(4)),
        ("clock", OL_DEVICE_INFO_MAX_CLOCK_FREQUENCY, Bytes(4)),
        ("memory_clock", OL_DEVICE_INFO_MEMORY_CLOCK_RATE, Bytes(4)),
        ("address_bits", OL_DEVICE_INFO_ADDRESS_BITS, Bytes(4)),
        ("max_allocation", OL_DEVICE_INFO_MAX_MEM_ALLOC_SIZE, Bytes(8)),
        ("global_memory", OL_DEVICE_INFO_GLOBAL_MEM_SIZE, Bytes(8)),
        ("local_memory", OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE, Bytes(8)),
        ("single_fp_config", OL_DEVICE_INFO_SINGLE_FP_CONFIG, Bytes(4)),
        ("double_fp_config", OL_DEVICE_INFO_DOUBLE_FP_CONFIG, Bytes(4)),
        ("half_fp_config", OL_DEVICE_INFO_HALF_FP_CONFIG, Bytes(4)),
        ("vector_width_char", OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_CHAR, Bytes(4)),
        ("vector_width_short", OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_SHORT, Bytes(4)),
        ("vector_width_int", OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_INT, Bytes(4)),
        ("vector_width_long", OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_LONG, Bytes(4)),
        ("vector_width_float", OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_FLOAT, Bytes(4)),
        ("vector_width_double", OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_DOUBLE, Bytes(4)),
        ("vector_width_half", OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_HALF, Bytes(4)),
    ],
};

static PLATFORM: Family = Family {
    function: "olGetPlatformInfo",
    object: |d, check| check(&d.platform()),
    null_object: |_, check| check(&Platform::from_raw(null_mut())),
    null_code: OL_ERRC_INVALID_NULL_HANDLE,
    properties: &[
        ("name", OL_PLATFORM_INFO_NAME, Text),
        ("vendor_name", OL_PLATFORM_INFO_VENDOR_NAME, Text),
        ("version", OL_PLATFORM_INFO_VERSION, Text),
        ("backend", OL_PLATFORM_INFO_BACKEND, Bytes(4)),
    ],
};

static MEMORY: Family = Family {
    function: "olGetMemInfo",
    object: |d, check| check(&*d.alloc(OL_ALLOC_TYPE_DEVICE, KIB)),
    null_object: |d, check| check(&d.place(0)),
    null_code: OL_ERRC_INVALID_NULL_POINTER,
    properties: &[
        ("device", OL_MEM_INFO_DEVICE, POINTER),
        ("base", OL_MEM_INFO_BASE, POINTER),
        ("size", OL_MEM_INFO_SIZE, POINTER),
        ("type", OL_MEM_INFO_TYPE, Bytes(4)),
    ],
};

static QUEUE: Family = Family {
    function: "olGetQueueInfo",
    object: |d, check| check(&d.queue()),
    null_object: |_, check| check(&*borrowed_queue(null_mut())),
    null_code: OL_ERRC_INVALID_NULL_HANDLE,
    properties: &[
        ("device", OL_QUEUE_INFO_DEVICE, POINTER),
        ("empty", OL_QUEUE_INFO_EMPTY, Bytes(1)),
    ],
};

static EVENT: Family = Family {
    function: "olGetEventInfo",
    object: |d, check| {
        let queue = d.queue();
        check(&queue.event());
    },
    null_object: |_, check| check(&*borrowed_event(null_mut())),
    null_code: OL_ERRC_INVALID_NULL_HANDLE,
    properties: &[
        ("queue", OL_EVENT_INFO_QUEUE, POINTER),
        ("is_complete", OL_EVENT_INFO_IS_COMPLETE, Bytes(1)),
    ],
};

static SYMBOL: Family = Family {
    function: "olGetSymbolInfo",
    object: |d, check| check(&d.program("globals").global("words")),
    null_object: |_, check| check(&Global::from_raw(null_mut())),
    null_code: OL_ERRC_INVALID_NULL_HANDLE,
    properties: &[
        ("kind", OL_SYMBOL_INFO_KIND, Bytes(4)),
        ("address", OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS, POINTER),
        ("size", OL_SYMBOL_INFO_GLOBAL_VARIABLE_SIZE, POINTER),
    ],
};

pub fn register(s: &mut Suite) {
    for family in [&DEVICE, &PLATFORM, &MEMORY, &QUEUE, &EVENT, &SYMBOL] {
        s.group(family.function);
        value_query(s, family);
        s.group(format!("{}Size", family.function));
        size_query(s, family);
    }
}

impl Family {
    fn test(&self, s: &mut Suite, name: &str, check: impl Fn(&dyn Info) + Sync + 'static) {
        let lend = self.object;
        s.test(name, move |d| lend(d, &check));
    }

    /// The first value past the enum's end, and the largest.
    fn bad_properties(&self) -> [u32; 2] {
        let added = match (self.function, release()) {
            ("olGetDeviceInfo", 23) => 4,
            _ => 0,
        };
        [self.properties.len() as u32 + added, 0x7fff_ffff]
    }
}

fn query(object: &dyn Info, property: u32, size: usize) -> Outcome<Vec<u8>> {
    let mut bytes = vec![0xa5; 512];
    object.try_query(property, size, bytes.as_mut_ptr().cast())?;
    Ok(bytes)
}

fn value_query(s: &mut Suite, family: &'static Family) {
    s.test("null_object", |d| {
        (family.null_object)(d, &|null| {
            drop(query(null, 0, 512).refused(family.null_code))
        });
    });
    family.test(s, "unknown_property", |object| {
        for property in family.bad_properties() {
            query(object, property, 512).refused(OL_ERRC_INVALID_ENUMERATION);
            query(object, property, 1).refused(OL_ERRC_INVALID_ENUMERATION);
        }
    });
    family.test(s, "size_zero", |object| {
        query(object, 0, 0).refused(OL_ERRC_INVALID_SIZE);
    });
    family.test(s, "size_one_short", |object| {
        for &(_, property, _) in family.properties {
            query(object, property, object.info_size(property) - 1).refused(OL_ERRC_INVALID_SIZE);
        }
    });
    family.test(s, "null_value", |object| {
        object
            .try_query(0, 512, null_mut())
            .refused(OL_ERRC_INVALID_NULL_POINTER);
    });
    family.test(s, "writes_only_the_value", |object| {
        for &(name, property, _) in family.properties {
            let exact = query(object, property, object.info_size(property)).unwrap();
            let roomy = query(object, property, 512).unwrap();
            let rest = &roomy[object.info_size(property)..];
            assert_same(rest, &vec![0xa5; rest.len()], name);
            assert_same(&roomy, &exact, name);
        }
    });
}

fn size_query(s: &mut Suite, family: &'static Family) {
    for &(name, property, shape) in family.properties {
        family.test(s, name, move |object| match shape {
            Text => assert_eq!(object.info_size(property), object.text(property).len() + 1),
            Bytes(size) => assert_eq!(object.info_size(property), size),
        });
    }
    s.test("null_object", |d| {
        (family.null_object)(d, &|null| {
            null.try_query_size(0, &mut 0).refused(family.null_code);
        });
    });
    family.test(s, "unknown_property", |object| {
        for property in family.bad_properties() {
            object
                .try_query_size(property, &mut 0)
                .refused(OL_ERRC_INVALID_ENUMERATION);
        }
    });
    family.test(s, "null_size", |object| {
        object
            .try_query_size(0, null_mut())
            .refused(OL_ERRC_INVALID_NULL_POINTER);
    });
}

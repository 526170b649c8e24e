//! AMD images, against what `fixtures/amdgpu/build.sh` made with LLVM's own tools.

use offload_images::amdgpu::{ArgumentKind, CodeObject, Kernel, Target};
use offload_images::{Error, Result};

const MI250: &[&str] = &["amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-"];
const MI250_XNACK: &[&str] = &["amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack+"];
const RADEON: &[&str] = &["amdgcn-amd-amdhsa--gfx1100"];
const VEGA: &[&str] = &["gfx906:sramecc-:xnack-", "gfx9-generic:xnack-"];

/// Each fixture that loads, with a device that takes it.
const SAMPLES: [(&str, &[&str]); 10] = [
    ("v4.hsaco", MI250),
    ("v5.hsaco", MI250),
    ("v6.hsaco", MI250_XNACK),
    ("fixed.hsaco", MI250),
    ("generic.hsaco", VEGA),
    ("wave32.hsaco", RADEON),
    ("two_notes.hsaco", MI250),
    ("plain.bundle", MI250),
    ("zstd_v2.bundle", VEGA),
    ("zstd_v3.bundle", RADEON),
];

const ELF_OS_ABI: usize = 7;
const ELF_ABI_VERSION: usize = 8;
const ELF_TYPE: usize = 16;
const ELF_FLAGS: usize = 48;

fn fixture(name: &str) -> Vec<u8> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/amdgpu");
    std::fs::read(format!("{folder}/{name}")).unwrap()
}

fn load<'a>(image: &'a [u8], device: &[&str]) -> Result<CodeObject<'a>> {
    let isas = Vec::from_iter(device.iter().map(|name| Target::parse(name).unwrap()));
    CodeObject::select(image, &isas)
}

fn kernel(file: &str, name: &str) -> Kernel {
    let mut kernels = CodeObject::parse(fixture(file))
        .unwrap()
        .kernels
        .into_iter();
    kernels.find(|kernel| kernel.name == name).unwrap()
}

fn with_byte(file: &str, offset: usize, byte: u8) -> Vec<u8> {
    let mut image = fixture(file);
    image[offset] = byte;
    image
}

/// The image with its first `old` replaced by as many bytes.
fn replaced(mut image: Vec<u8>, old: &[u8], new: &[u8]) -> Vec<u8> {
    let start = memchr::memmem::find(&image, old).unwrap();
    image[start..][..old.len()].copy_from_slice(new);
    image
}

#[test]
fn every_sample_has_its_explicit_arguments() {
    for (name, device) in SAMPLES {
        let image = fixture(name);
        let kernels = load(&image, device).unwrap().kernels;
        let sizes = kernels.iter().map(|k| (&*k.symbol, k.explicit_size()));
        let expected = [("scale.kd", 32), ("empty.kd", 0)];
        assert_eq!(Vec::from_iter(sizes.take(2)), expected, "{name}");
    }
}

#[test]
fn hidden_arguments_follow_the_version() {
    use ArgumentKind::*;
    for version in 4..=6 {
        let file = format!("v{version}.hsaco");
        assert_eq!(CodeObject::parse(fixture(&file)).unwrap().version, version);
        let mut filled = kernel(&file, "scale").arguments;
        filled.retain(|argument| !matches!(argument.kind, Explicit | OtherHidden));
        let filled = Vec::from_iter(filled.iter().map(|a| (a.kind, a.offset - 32, a.size)));
        let from_v5 = [
            (BlockCount(0), 0, 4),
            (BlockCount(1), 4, 4),
            (BlockCount(2), 8, 4),
            (GroupSize(0), 12, 2),
            (GroupSize(1), 14, 2),
            (GroupSize(2), 16, 2),
            (GridDims, 64, 2),
            (DynamicLdsSize, 120, 4),
        ];
        assert_eq!(filled, if version == 4 { &[][..] } else { &from_v5 });
    }
}

#[test]
fn each_kernel_has_its_own_wave_and_stack() {
    assert_eq!(kernel("v6.hsaco", "scale").wavefront_size, 64);
    assert_eq!(kernel("wave32.hsaco", "scale").wavefront_size, 32);
    assert!(!kernel("two_notes.hsaco", "scale").uses_dynamic_stack);
    assert!(kernel("two_notes.hsaco", "recurses").uses_dynamic_stack);
}

#[test]
fn a_wrong_target_is_named_with_the_device() {
    let all = "gfx9-generic, gfx90a:sramecc+:xnack-, gfx1100";
    for (file, isas, image, device) in [
        ("v6.hsaco", RADEON, "gfx90a", "gfx1100"),
        (
            "fixed.hsaco",
            MI250_XNACK,
            "gfx90a:sramecc+:xnack-",
            "gfx90a:sramecc+:xnack+",
        ),
        (
            "fixed.hsaco",
            &["gfx90a"],
            "gfx90a:sramecc+:xnack-",
            "gfx90a",
        ),
        ("generic.hsaco", &["gfx906"], "gfx9-generic", "gfx906"),
        (
            "plain.bundle",
            &["gfx1200", "gfx12-generic"],
            all,
            "gfx1200 or gfx12-generic",
        ),
        ("zstd_v3.bundle", MI250_XNACK, all, "gfx90a:sramecc+:xnack+"),
    ] {
        let (image, device) = (image.into(), device.into());
        let refusal = load(&fixture(file), isas).unwrap_err();
        assert_eq!(refusal, Error::WrongTarget { image, device });
    }
}

#[test]
fn a_bundle_gives_its_most_specific_image() {
    let both = &[MI250[0], "gfx9-generic"][..];
    for bundle in ["plain.bundle", "zstd_v2.bundle", "zstd_v3.bundle"].map(fixture) {
        for (device, expected) in [(both, "fixed"), (VEGA, "generic"), (RADEON, "wave32")] {
            let chosen = load(&bundle, device).unwrap().bytes;
            assert!(
                chosen == fixture(&format!("{expected}.hsaco")),
                "{expected}"
            );
        }
    }
}

#[test]
fn a_processor_newer_than_the_table_is_named_by_the_metadata() {
    let image = with_byte("wave32.hsaco", ELF_FLAGS, 0xF0);
    let image = replaced(image, b"--gfx1100", b"--gfx9900");
    assert_eq!(load(&image, &["gfx9900"]).unwrap().kernels.len(), 2);
}

#[test]
fn a_refusal_says_why() {
    let v6 = |old, new| replaced(fixture("v6.hsaco"), old, new);
    for (image, cause) in [
        (b"not a program".to_vec(), "in no known format"),
        (fixture("undefined.hsaco"), "uses `elsewhere`"),
        (with_byte("v6.hsaco", ELF_OS_ABI, 65), "OS ABI 65"),
        (with_byte("v6.hsaco", ELF_ABI_VERSION, 1), "version 3"),
        (with_byte("v6.hsaco", ELF_ABI_VERSION, 5), "version 7"),
        (with_byte("v6.hsaco", ELF_TYPE, 1), "not linked"),
        (with_byte("v6.hsaco", ELF_FLAGS, 0xF0), "processor 0xf0"),
        (
            with_byte("generic.hsaco", ELF_FLAGS + 3, 0),
            "no generic version",
        ),
        (with_byte("zstd_v3.bundle", 6, 0), "by method 0"),
        (v6(&b"AMDGPU\0"[..], &b"AMDGPX\0"[..]), "no AMDGPU metadata"),
        (v6(b"scale.kd", b"scalp.kd"), "no descriptor \"scalp.kd\""),
        (
            v6(b".wavefront_size\x40", b".wavefront_size\x10"),
            "waves of 16",
        ),
        (v6(b"_align\x08", b"_align\x03"), "aligned to 3"),
        (
            v6(b"_size\xcd\x01\x20", b"_size\xcd\x00\x10"),
            "room for 16",
        ),
    ] {
        let refusal = load(&image, MI250).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal:?} lacks {cause:?}");
    }
}

#[test]
fn every_image_cut_short_is_refused() {
    for (name, device) in SAMPLES {
        let image = fixture(name);
        for size in 0..image.len() {
            assert!(load(&image[..size], device).is_err(), "{name} at {size}");
        }
    }
}

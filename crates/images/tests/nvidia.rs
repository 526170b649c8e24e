//! NVIDIA images, against what `fixtures/build.sh` made with NVIDIA's own tools.

use std::fmt::Write;

use offload_images::nvidia::{Module, Symbols};
use offload_images::{Error, Format};

/// Each fixture built from `sample.c`, with a device that takes it.
const SAMPLES: [(&str, u32); 14] = [
    ("sample.ptx", 90),
    ("cuda12.sm_80.cubin", 86),
    ("cuda12.sm_90.cubin", 90),
    ("cuda12.sm_90a.cubin", 90),
    ("cuda13.sm_90.cubin", 90),
    ("cuda13.sm_100a.cubin", 100),
    ("cuda13.sm_100f.cubin", 103),
    ("relocatable.cubin", 90),
    ("plain.fatbin", 90),
    ("plain.fatbin", 120),
    ("lz4.fatbin", 80),
    ("lz4.fatbin", 75),
    ("zstd.fatbin", 100),
    ("zstd.fatbin", 89),
];

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!(
        "{}/tests/fixtures/{name}",
        env!("CARGO_MANIFEST_DIR")
    ))
    .unwrap()
}

fn load(name: &str, sm: u32) -> Module<'static> {
    Module::select(&fixture(name), sm).unwrap().into_owned()
}

fn check(image: &[u8], sm: u32) -> Result<(), Error> {
    Module::select(image, sm)?.symbols().map(drop)
}

fn params(symbols: &Symbols, name: &str) -> Vec<(usize, usize)> {
    let kernel = symbols.kernels.iter().find(|k| k.name == name).unwrap();
    kernel.params.iter().map(|p| (p.offset, p.size)).collect()
}

fn names<'a>(symbols: &Symbols<'a>) -> (Vec<&'a str>, Vec<(&'a str, u64)>) {
    let mut kernels: Vec<_> = symbols.kernels.iter().map(|k| k.name).collect();
    let mut globals: Vec<_> = symbols.globals.iter().map(|g| (g.name, g.size)).collect();
    kernels.sort();
    globals.sort();
    (kernels, globals)
}

#[test]
fn formats_are_told_apart() {
    let own_program = std::fs::read(std::env::current_exe().unwrap()).unwrap();
    for (bytes, format) in [
        (&fixture("cuda12.sm_90.cubin")[..], Format::Cubin),
        (&fixture("zstd.fatbin"), Format::Fatbin),
        (&fixture("forms.ptx"), Format::Ptx),
        (&own_program, Format::CpuImage),
        (b"__CLANG_OFFLOAD_BUNDLE__", Format::OffloadBundle),
        (b"BC\xC0\xDE", Format::LlvmBitcode),
        (b"\x7fELF\x01", Format::OtherElf),
        (&fixture("sample.c"), Format::Unknown),
        (b"", Format::Unknown),
    ] {
        assert_eq!(Format::of(bytes), format);
    }
}

#[test]
fn every_form_of_a_program_gives_the_same_symbols() {
    for (name, sm) in SAMPLES {
        let module = load(name, sm);
        let symbols = module.symbols().unwrap();
        let (kernels, mut globals) = names(&symbols);
        assert_eq!(
            kernels,
            ["aligned", "mixed", "none", "nvptx$device$init"],
            "{name}"
        );
        let (constructor, size) = globals.remove(1);
        assert!(
            constructor.starts_with("__init_array_object_setup_") && size == 8,
            "{name}"
        );
        let expected = [
            ("__init_array_end", 8),
            ("__init_array_start", 8),
            ("counter", 4),
            ("limits", 16),
            ("table", 6),
        ];
        assert_eq!(globals, expected, "{name}");
        assert_eq!(params(&symbols, "none"), [], "{name}");
        let expected = [(0, 1), (8, 8), (16, 2), (24, 16), (40, 4)];
        assert_eq!(params(&symbols, "mixed"), expected, "{name}");
    }
}

#[test]
fn over_aligned_parameters_lie_where_the_image_says() {
    let aligned = |name| params(&load(name, 90).symbols().unwrap(), "aligned");
    assert_eq!(aligned("sample.ptx"), [(0, 1), (32, 64), (96, 8)]);
    assert_eq!(aligned("cuda12.sm_90.cubin"), [(0, 1), (16, 64), (80, 8)]);
}

#[test]
fn parameters_may_pass_four_kibibytes() {
    for name in ["large.ptx", "large.cubin"] {
        let found = params(&load(name, 90).symbols().unwrap(), "large");
        assert_eq!(found, [(0, 8), (8, 20000), (20008, 4)], "{name}");
    }
}

#[test]
fn hand_written_ptx_reads_as_ptxas_reads_it() {
    let (ptx, cubin) = (load("forms.ptx", 90), load("forms.cubin", 90));
    assert_eq!(
        (ptx.ptx_version(), cubin.ptx_version()),
        (Some((7, 8)), None)
    );
    let (ptx, cubin) = (ptx.symbols().unwrap(), cubin.symbols().unwrap());
    assert_eq!(names(&ptx), names(&cubin));
    assert_eq!(params(&ptx, "later"), params(&cubin, "later"));
}

#[test]
fn ptx_reaches_the_driver_clean_however_it_was_saved() {
    let text = String::from_utf8(fixture("sample.ptx")).unwrap();
    let crlf = text.replace('\n', "\r\n");
    for (saved, clean) in [
        (text.clone(), &text),
        (format!("{text}\0"), &text),
        (format!("{text}\0\0left over"), &text),
        (format!("\u{feff}{crlf}"), &crlf),
        (format!("// café\n{text}\0"), &format!("// caf??\n{text}")),
    ] {
        let module = Module::select(saved.as_bytes(), 90).unwrap();
        assert_eq!(module.bytes(), format!("{clean}\0").as_bytes());
        assert_eq!(module.symbols(), load("sample.ptx", 90).symbols());
    }
}

#[test]
fn a_fatbin_gives_its_best_cubin_and_else_its_ptx() {
    for (fatbin, sm, cubin) in [
        ("plain", 89, "cuda12.sm_80"),
        ("plain", 90, "cuda12.sm_90"),
        ("lz4", 90, "cuda12.sm_90a"),
        ("zstd", 90, "cuda13.sm_90"),
        ("zstd", 100, "cuda13.sm_100a"),
        ("zstd", 103, "cuda13.sm_100f"),
    ] {
        let (chosen, cubin) = (
            load(&format!("{fatbin}.fatbin"), sm),
            format!("{cubin}.cubin"),
        );
        assert!(chosen.bytes() == fixture(&cubin), "{fatbin} on {sm}");
    }
    assert_eq!(load("zstd.fatbin", 120).ptx_version(), Some((8, 1)));
}

#[test]
fn tegras_cubins_stay_on_tegra() {
    // The low byte of the ELF flags names the processor.
    let cubin = |sm: u8| {
        let mut bytes = fixture("cuda12.sm_80.cubin");
        bytes[48] = sm;
        bytes
    };
    let entry = |sm: u8| {
        let mut header = [0; 64];
        (header[0], header[4], header[28]) = (2, 64, sm);
        header[8..16].copy_from_slice(&cubin(sm).len().to_le_bytes());
        [&header[..], &cubin(sm)].concat()
    };
    let entries = [80, 86, 87, 90].map(entry).concat();
    let header = [
        *b"\x50\xed\x55\xba\x01\0\x10\0",
        entries.len().to_le_bytes(),
    ];
    let fatbin = [header.as_flattened(), &entries].concat();
    for (device, chosen) in [(86, "sm_86"), (87, "sm_87"), (89, "sm_86")] {
        assert_eq!(Module::select(&fatbin, device).unwrap().target(), chosen);
    }
    for (tegra, later) in [(72, 75), (87, 89), (101, 103)] {
        assert_eq!(check(&cubin(tegra), tegra.into()), Ok(()));
        let refusal = check(&cubin(tegra), later);
        assert!(matches!(refusal, Err(Error::WrongTarget { .. })));
    }
    assert_eq!(load("plain.fatbin", 87).target(), "sm_75 (PTX)");
}

#[test]
fn the_wrong_device_is_named_with_the_targets() {
    let ptx = |target| format!(".version 8.8\n.target {target}\n").into_bytes();
    for (image, sm, targets) in [
        (fixture("cuda12.sm_80.cubin"), 90, "sm_80"),
        (fixture("cuda13.sm_90.cubin"), 89, "sm_90"),
        (fixture("cuda12.sm_90a.cubin"), 100, "sm_90a"),
        (fixture("cuda13.sm_100a.cubin"), 103, "sm_100a"),
        (fixture("cuda13.sm_100f.cubin"), 120, "sm_100"),
        (
            fixture("zstd.fatbin"),
            70,
            "sm_90, sm_100f, sm_100a, sm_75 (PTX)",
        ),
        (ptx("sm_90"), 89, "sm_90 (PTX)"),
        (ptx("sm_100a, debug"), 103, "sm_100a (PTX)"),
        (ptx("sm_100f"), 120, "sm_100f (PTX)"),
    ] {
        let expected = format!("the image is built for {targets}, but the device is sm_{sm}");
        assert_eq!(check(&image, sm).unwrap_err().to_string(), expected);
    }
    assert_eq!(check(&ptx("sm_100f"), 103), Ok(()));
}

#[test]
fn an_image_that_is_cut_short_is_refused() {
    for (name, sm) in SAMPLES
        .into_iter()
        .filter(|(name, _)| !name.ends_with(".ptx"))
    {
        let image = fixture(name);
        for size in 0..image.len() {
            assert!(check(&image[..size], sm).is_err(), "{name} at {size}");
        }
    }
    let text = String::from_utf8(fixture("sample.ptx")).unwrap();
    let kernel = text.rfind(".entry").unwrap() + ".entry".len()..text.rfind('}').unwrap();
    for size in kernel {
        assert!(
            check(&text.as_bytes()[..size], 90).is_err(),
            "PTX at {size}"
        );
    }
}

#[test]
fn ten_thousand_kernels_are_all_found() {
    let mut text = String::from(".version 8.0\n.target sm_90\n");
    for index in 0..10_000 {
        writeln!(
            text,
            ".entry k{index}(.param .b8 a[{}]) {{ ret; }}",
            index + 1
        )
        .unwrap();
    }
    let module = Module::select(text.as_bytes(), 90).unwrap();
    let kernels = module.symbols().unwrap().kernels;
    assert!(kernels.iter().map(|k| k.argument_size()).eq(1..=10_000));
}

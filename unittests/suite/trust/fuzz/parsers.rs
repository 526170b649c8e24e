//! A damaged image gives an error or a sound description. The parsers have no unsafe code, so a
//! read past its end would show as a panic.

use std::path::PathBuf;

use fastrand::Rng;
use offload_images::amdgpu::{self, CodeObject, Target};
use offload_images::nvidia::Module;
use offload_images::{Format, Result, bundle, cpu};
use unittests::prelude::*;

use super::super::campaign::{Tallied, count, each_seed};
use super::mutation::mutate;

const INPUTS: usize = 3000;

/// Fails the test on an unsound description.
type Parser = fn(Vec<u8>, &mut Rng) -> Result<()>;

pub fn register(s: &mut Suite) {
    for (format, extensions, parse) in [
        ("cubin", &["cubin"][..], nvidia as Parser),
        ("fatbin", &["fatbin"], nvidia),
        ("ptx", &["ptx"], nvidia),
        ("amd", &["hsaco", "bundle"], amd),
        ("cpu", &["so"], cpu),
    ] {
        s.standalone(format!("parser::{format}"), move || {
            let samples = samples(extensions);
            each_seed(|seed| {
                let dice = &mut Rng::with_seed(seed);
                let is_taken = |_: &usize| {
                    let image = mutate(dice.choice(&samples).unwrap(), dice);
                    parse(image, dice).is_ok()
                };
                // Damage that is always or never noticed would test little.
                let taken = (0..INPUTS).filter(is_taken).count();
                assert!((INPUTS / 100..INPUTS * 9 / 10).contains(&taken), "{taken}");
                count("damaged images given to the parsers", INPUTS);
            });
        })
        .tallied();
    }
}

fn samples(extensions: &[&str]) -> Vec<Vec<u8>> {
    let folders = [
        "crates/images/tests/fixtures",
        "crates/images/tests/fixtures/amdgpu",
        "unittests/suite/cpu",
    ];
    let entries = folders.map(|it| paths::source(it).read_dir().unwrap());
    let mut files = Vec::from_iter(entries.into_iter().flatten().map(|it| it.unwrap().path()));
    let suits = |file: &PathBuf| {
        extensions
            .iter()
            .any(|it| file.extension() == Some(it.as_ref()))
    };
    files.retain(suits);
    files.sort();
    Vec::from_iter(files.iter().map(|file| std::fs::read(file).unwrap()))
}

fn nvidia(image: Vec<u8>, dice: &mut Rng) -> Result<()> {
    let check = |module: Result<Module>| {
        let module = module?;
        _ = module.resources();
        for kernel in module.symbols()?.kernels {
            for pair in kernel.params.windows(2) {
                assert!(pair[0].offset + pair[0].size <= pair[1].offset);
            }
        }
        Ok(())
    };
    let sm = dice.choice([75, 80, 86, 89, 90, 100, 103, 120]).unwrap();
    check(Module::select(&image, sm)).or_else(|_| Module::all(&image)?.try_for_each(check))
}

fn amd(image: Vec<u8>, dice: &mut Rng) -> Result<()> {
    let check = |object: &CodeObject| {
        for kernel in &object.kernels {
            assert!(kernel.explicit_size() <= kernel.kernarg_size.into());
            assert!(kernel.kernarg_size <= amdgpu::Kernel::MAX_KERNARG_SIZE);
            assert!(kernel.kernarg_align.is_power_of_two());
        }
        object.globals().map(drop)
    };
    let devices = [
        &["gfx90a:sramecc+:xnack-"][..],
        &["gfx906:sramecc-:xnack-", "gfx9-generic:xnack-"],
        &["gfx1100"],
    ];
    let isas = dice.choice(devices).unwrap().iter();
    let isas = Vec::from_iter(isas.map(|name| Target::parse(name).unwrap()));
    let selected = CodeObject::select(&image, &isas).and_then(|object| check(&object));
    selected.or_else(|_| match Format::of(&image) {
        Format::OffloadBundle => bundle::entries(&bundle::plain(&image)?)?
            .iter()
            .try_for_each(|entry| check(&CodeObject::parse(entry.image)?)),
        _ => check(&CodeObject::parse(&image[..])?),
    })
}

/// With a fresh checksum, or nothing behind that check would be reached.
fn cpu(mut image: Vec<u8>, _: &mut Rng) -> Result<()> {
    cpu::seal(&mut image)?;
    let parsed = cpu::Image::parse(&image)?;
    for kernel in parsed.kernels {
        assert!(kernel.item_entry.max(kernel.groups_entry) < Some(parsed.size));
    }
    for variable in parsed.variables {
        assert!(variable.address.saturating_add(variable.size.into()) <= parsed.size);
    }
    cpu::imports(&image).map(drop)
}

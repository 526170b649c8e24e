//! One image for several targets: a clang offload bundle of a build for each.

use std::num::NonZero;
use std::path::PathBuf;
use std::thread;

use offload_images::Format;
use offload_images::bundle::{self, Entry, Family};

use crate::{Error, Options, Output, Result, Target, compile, target};

/// Builds the sources once for each of `builds`, on all cores.
pub fn compile_bundle(builds: &[Options], sources: &[PathBuf]) -> Result<Output> {
    let ptx = ptx_for_later_gpus(builds);
    let builds = Vec::from_iter(builds.iter().chain(&ptx));
    let outputs = compile_each(&builds, sources)?;

    let targets = builds.iter().map(|options| &options.target);
    let names = Vec::from_iter(targets.zip(&outputs).map(name));
    let mut entries = Vec::new();
    let mut messages = Vec::new();
    for ((family, processor), output) in names.iter().zip(&outputs) {
        let entry = Entry {
            family: *family,
            processor,
            image: &output.image,
        };
        if !entries.contains(&entry) {
            entries.push(entry);
        }
        // Most warnings are the same for every target.
        if !messages.contains(&&*output.messages) {
            messages.push(&*output.messages);
        }
    }
    Ok(Output {
        image: bundle::write(&entries),
        messages: messages.concat(),
        dependencies: Vec::from_iter(outputs.iter().flat_map(|it| &it.dependencies).copied()),
    })
}

/// A cubin runs on one generation. The newest target's PTX runs on all that follow it, unless the
/// target has a suffix, as `sm_90a` does.
fn ptx_for_later_gpus(builds: &[Options]) -> Option<Options> {
    let number = |options: &Options| match &options.target {
        Target::Nvidia(sm) if sm.ends_with(|c: char| c.is_ascii_digit()) => target::sm_number(sm),
        _ => 0,
    };
    let newest = builds.iter().max_by_key(|it| (number(it), it.ptx))?;
    (number(newest) > 0 && !newest.ptx).then(|| Options {
        ptx: true,
        ..newest.clone()
    })
}

fn compile_each(builds: &[&Options], sources: &[PathBuf]) -> Result<Vec<Output>> {
    let one = |options: &Options| {
        compile(options, sources).map_err(|cause| Error::InBundle {
            target: options.target.clone(),
            cause: cause.into(),
        })
    };
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let mut outputs = Vec::new();
    for together in builds.chunks(cores) {
        thread::scope(|scope| {
            let threads = Vec::from_iter(together.iter().map(|it| scope.spawn(|| one(it))));
            for thread in threads {
                outputs.push(thread.join().expect("a build does not panic")?);
            }
            Result::Ok(())
        })?;
    }
    Ok(outputs)
}

/// PTX goes by nvcc's name for it, so that it differs from the cubin for the same processor.
fn name((target, output): (&Target, &Output)) -> (Family, String) {
    match target {
        Target::Cpu => (Family::Cpu, String::new()),
        Target::Amd(id) => (Family::Amd, id.clone()),
        Target::Nvidia(sm) if Format::of(&output.image) == Format::Ptx => {
            (Family::Nvidia, sm.replace("sm_", "compute_"))
        }
        Target::Nvidia(sm) => (Family::Nvidia, sm.clone()),
    }
}

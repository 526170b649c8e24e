//! `offload cc`.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{Arg, CommandFactory, Parser, ValueHint};
use offload_compiler::{Options, Output, Target};

use crate::{native, signals};

/// Our options may stand anywhere among clang's, so clap sees them only once they are picked out.
#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub struct Arguments {
    #[arg(allow_hyphen_values = true)]
    all: Vec<OsString>,
}

/// Compile kernels into an image for one device or several
#[derive(Parser)]
#[command(
    name = "offload cc",
    override_usage = "offload cc --target <TARGET>,... [FLAGS] <SOURCES>... -o <IMAGE>",
    after_help = "Sources are C, C++, CUDA, HIP, LLVM IR or bitcode. Other flags go to clang, after -O2.\n\
                  --check makes the CPU device look for races and bad accesses in these kernels.\n\
                  OFFLOAD_CLANG names the clang to use."
)]
struct Own {
    /// cpu, an NVIDIA processor (sm_90, or compute_90 for PTX), an AMD one (gfx90a, gfx90a:xnack-,
    /// gfx11-generic), or native: this machine's first GPU, else cpu. Several make a bundle
    #[arg(long, required = true, value_delimiter = ',', value_parser = parse_target)]
    target: Vec<Choice>,
    /// The file to write. For NVIDIA, a name that ends in .ptx asks for PTX instead of a cubin
    #[arg(short, long, value_name = "IMAGE")]
    output: PathBuf,
    /// Write an object file to link into a program, with the image as the array NAME and its length
    /// as the size_t NAME_size
    #[arg(long, value_name = "NAME")]
    embed: Option<String>,
    /// Build the RPC client in the layout with a doorbell, which LLVM 22's library refuses
    #[arg(long)]
    rpc_doorbell: bool,
    /// Also write the headers that the image depends on, as rules for make
    #[arg(long, value_name = "FILE")]
    depfile: Option<PathBuf>,
}

#[derive(Clone)]
enum Choice {
    Native,
    Named(Target),
    Ptx(Target),
}

fn parse_target(text: &str) -> offload_compiler::Result<Choice> {
    let name = text.trim().to_ascii_lowercase();
    let as_ptx = name.strip_prefix("compute_");
    match as_ptx.and_then(|number| format!("sm_{number}").parse().ok()) {
        Some(target) => Ok(Choice::Ptx(target)),
        None if name == "native" => Ok(Choice::Native),
        None => text.parse().map(Choice::Named),
    }
}

/// For man pages and completions.
pub fn command() -> clap::Command {
    let sources = Arg::new("SOURCES").help("Source files, and flags for clang");
    let sources = sources.required(true).num_args(1..);
    Own::command()
        .name("cc")
        .arg(sources.value_hint(ValueHint::FilePath))
}

pub fn run(arguments: Arguments) -> Result<()> {
    let (own, clangs) = pick_out_own(arguments.all);
    let own = Own::parse_from(own);
    let (sources, flags) = offload_compiler::split_command_line(clangs)?;
    for output in own.depfile.iter().chain([&own.output]) {
        let existing = fs::canonicalize(output).ok();
        let is_output = |source| existing.is_some() && fs::canonicalize(source).ok() == existing;
        ensure!(
            !sources.iter().any(is_output),
            "the output would overwrite its source, {}",
            output.display()
        );
    }

    let extension = own.output.extension().unwrap_or_default();
    let options = |choice: &Choice| {
        Ok(Options {
            target: match choice {
                Choice::Native => native::target()?,
                Choice::Named(target) | Choice::Ptx(target) => target.clone(),
            },
            flags: flags.clone(),
            ptx: matches!(choice, Choice::Ptx(_)) || extension.eq_ignore_ascii_case("ptx"),
            rpc_doorbell: own.rpc_doorbell,
            make_target: own.depfile.is_some().then(|| own.output.clone()),
        })
    };
    let builds = own.target.iter().map(options).collect::<Result<Vec<_>>>()?;
    ensure!(
        !flags.checks() || builds.iter().any(|it| it.target == Target::Cpu),
        "--check works only with --target cpu"
    );
    let output = signals::deferred(offload_compiler::stop_builds, || {
        build(&builds, &sources, own.embed.as_deref())
    })?;
    eprint!("{}", output.messages);
    if let Some(depfile) = &own.depfile {
        write(depfile, &output.dependencies)?;
    }
    write(&own.output, &output.image)
}

fn build(builds: &[Options], sources: &[PathBuf], embed: Option<&str>) -> Result<Output> {
    let mut output = match builds {
        [only] => offload_compiler::compile(only, sources),
        _ => offload_compiler::compile_bundle(builds, sources),
    }?;
    if let Some(name) = embed {
        output.image = offload_compiler::embed(&builds[0], name, &output.image)?;
    }
    Ok(output)
}

fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    fs::write(path, bytes).with_context(|| format!("cannot write {}", path.display()))
}

fn pick_out_own(all: Vec<OsString>) -> (Vec<OsString>, Vec<OsString>) {
    let (mut own, mut clangs) = (vec!["offload cc".into()], Vec::new());
    let mut all = all.into_iter();
    while let Some(argument) = all.next() {
        let text = argument.to_string_lossy().into_owned();
        let starts = |prefix| text.starts_with(prefix);
        match &*text {
            "--target" | "--output" | "-o" | "--depfile" | "--embed" => {
                own.extend([argument].into_iter().chain(all.next()))
            }
            "--rpc-doorbell" | "--help" | "-h" => own.push(argument),
            _ if ["--target=", "--output=", "-o", "--depfile=", "--embed="]
                .into_iter()
                .any(starts) =>
            {
                own.push(argument)
            }
            _ => clangs.push(argument),
        }
    }
    (own, clangs)
}

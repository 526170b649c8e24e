//! What an image defines, in the same terms for every format.

use std::fmt;

use anyhow::{Result, bail, ensure};
use offload_compiler::{Error, Target};
use offload_images::amdgpu::{ArgumentKind, CodeObject};
use offload_images::{Format, RPC_CLIENT, bitcode, bundle, cpu, nvidia};
use serde::Serialize;

use super::resources::Resources;

/// The part of an image that is for one target.
#[derive(Serialize)]
pub struct Code {
    target: String,
    uses_rpc: bool,
    kernels: Vec<Kernel>,
    globals: Vec<Global>,
}

#[derive(Serialize)]
struct Kernel {
    name: String,
    demangled: Option<String>,
    arguments: Vec<Argument>,
    #[serde(flatten)]
    resources: Resources,
}

#[derive(Serialize)]
struct Argument {
    offset: u64,
    size: u64,
}

#[derive(Serialize)]
struct Global {
    name: String,
    demangled: Option<String>,
    size: u64,
}

pub fn in_image(image: &[u8]) -> Result<Vec<Code>> {
    match Format::of(image) {
        Format::Cubin | Format::Fatbin | Format::Ptx => {
            let modules = nvidia::Module::all(image)?;
            modules.map(|module| of_nvidia(&module?)).collect()
        }
        Format::AmdCodeObject => Ok(vec![of_amd(&CodeObject::parse(image)?)?]),
        Format::OffloadBundle => of_bundle(image),
        Format::CpuImage => Ok(vec![of_cpu(&cpu::Image::parse(image)?)]),
        Format::LlvmBitcode => of_bitcode(image),
        other => bail!("the image is {other}"),
    }
}

fn of_bundle(image: &[u8]) -> Result<Vec<Code>> {
    let mut code = Vec::new();
    for entry in bundle::entries(&bundle::plain(image)?)? {
        let is_nested = Format::of(entry.image) == Format::OffloadBundle;
        ensure!(!is_nested, "the offload bundle holds another");
        code.extend(in_image(entry.image)?);
    }
    Ok(code)
}

/// Only a build gives the layout of the arguments. That is the same for all of a vendor's
/// processors, so any will do unless the bitcode names one.
fn of_bitcode(image: &[u8]) -> Result<Vec<Code>> {
    let triple = bitcode::triple(image)?;
    let guesses = [Target::Nvidia("sm_70".into()), Target::Amd("gfx90a".into())];
    let Some(guess) = guesses.into_iter().find(|it| it.takes_triple(&triple)) else {
        bail!("the image is LLVM bitcode for {triple:?}, which no device runs");
    };
    let build = |target| offload_compiler::compile_ir(target, image);
    let (built, target) = match build(guess) {
        Err(Error::WrongProcessor { ir, .. }) => (build(ir.parse()?)?, format!("{triple}, {ir}")),
        built => (built?, triple),
    };
    let mut code = in_image(&built.image)?;
    for part in &mut code {
        part.target.clone_from(&target);
        // Unlike the layout, they depend on the processor.
        (part.kernels.iter_mut()).for_each(|kernel| kernel.resources = Resources::default());
    }
    Ok(code)
}

fn of_nvidia(module: &nvidia::Module<'_>) -> Result<Code> {
    let (symbols, resources) = (module.symbols()?, module.resources()?);
    let kernels = symbols.kernels.iter().map(|kernel| {
        let params = kernel.params.iter();
        Kernel::new(
            kernel.name,
            params.map(|p| (p.offset as u64, p.size as u64)),
            resources
                .get(kernel.name)
                .map(Resources::from)
                .unwrap_or_default(),
        )
    });
    let globals = symbols.globals.iter().map(|it| (it.name, it.size));
    Ok(Code::new(module.target(), kernels, globals))
}

fn of_amd(object: &CodeObject<'_>) -> offload_images::Result<Code> {
    let kernels = object.kernels.iter().map(|kernel| {
        let arguments = kernel.arguments.iter();
        let explicit = arguments.filter(|argument| argument.kind == ArgumentKind::Explicit);
        Kernel::new(
            &kernel.name,
            explicit.map(|it| (it.offset, it.size)),
            kernel.into(),
        )
    });
    Ok(Code::new(&object.target, kernels, object.globals()?))
}

fn of_cpu(image: &cpu::Image) -> Code {
    let kernels = image.kernels.iter().map(|kernel| {
        let parameters = kernel.parameters.iter();
        Kernel::new(
            &kernel.name,
            parameters.map(|it| (it.offset, it.size)),
            kernel.into(),
        )
    });
    let globals = image.variables.iter().map(|it| (&*it.name, it.size.into()));
    Code::new("cpu", kernels, globals)
}

impl Code {
    fn new<'a>(
        target: impl ToString,
        kernels: impl Iterator<Item = Kernel>,
        globals: impl IntoIterator<Item = (&'a str, u64)>,
    ) -> Self {
        let mut kernels = Vec::from_iter(kernels);
        let mut globals = Vec::from_iter(globals.into_iter().map(|(name, size)| Global {
            name: name.into(),
            demangled: demangle(name),
            size,
        }));
        kernels.sort_by(|a, b| a.name.cmp(&b.name));
        globals.sort_by(|a, b| a.name.cmp(&b.name));
        Self {
            target: target.to_string(),
            uses_rpc: globals.iter().any(|global| global.name == RPC_CLIENT),
            kernels,
            globals,
        }
    }
}

impl Kernel {
    fn new<N: Into<u64>>(
        name: &str,
        arguments: impl Iterator<Item = (N, N)>,
        resources: Resources,
    ) -> Self {
        let arguments = arguments.map(|(offset, size)| Argument {
            offset: offset.into(),
            size: size.into(),
        });
        Self {
            name: name.into(),
            demangled: demangle(name),
            arguments: arguments.collect(),
            resources,
        }
    }
}

/// Names are escaped: they come from the file, and must not steer the terminal.
impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Target {}", self.target.escape_debug())?;
        let source_name = |f: &mut fmt::Formatter<'_>, name: &Option<String>| {
            (name.iter()).try_for_each(|name| writeln!(f, "    {}", name.escape_debug()))
        };
        for kernel in &self.kernels {
            let place =
                |Argument { offset, size }: &Argument| format!("{} at {offset}", bytes(*size));
            let arguments = Vec::from_iter(kernel.arguments.iter().map(place)).join(", ");
            writeln!(f, "  kernel {}({arguments})", kernel.name.escape_debug())?;
            source_name(f, &kernel.demangled)?;
            writeln!(f, "    {}", kernel.resources)?;
        }
        for global in &self.globals {
            let (name, size) = (global.name.escape_debug(), bytes(global.size));
            writeln!(f, "  global {name}, {size}")?;
            source_name(f, &global.demangled)?;
        }
        let calls = if self.uses_rpc { "uses" } else { "no" };
        writeln!(f, "  {calls} RPC")
    }
}

/// `None` unless it is a C++ name. The prefix keeps a C name such as `f` from reading as a type.
fn demangle(name: &str) -> Option<String> {
    let symbol = cpp_demangle::Symbol::new(name).ok();
    symbol.filter(|_| name.starts_with("_Z"))?.demangle().ok()
}

fn bytes(count: u64) -> String {
    format!("{count} byte{}", if count == 1 { "" } else { "s" })
}

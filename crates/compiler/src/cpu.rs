//! The CPU device. Sources are compiled as for an NVIDIA GPU, so that types, address spaces and
//! kernels' parameters mean the same. `offload-lower` then makes that IR into x86-64's.

use std::path::PathBuf;
use std::process::Command;
use std::sync::OnceLock;

use offload_images::cpu as format;

use crate::build_dir::BuildDir;
use crate::{Error, Result};

const LOWER: &str = "offload-lower";

/// Marks the device library's functions for `offload-lower`.
pub const LIBRARY_FLAGS: [&str; 2] = ["-Xclang=-default-function-attr", "-Xclang=offload-library"];

/// Only the front end hears of NVPTX. The driver still works out debug information and sanitizers
/// as for x86-64.
pub fn set_up_front_end(dir: &BuildDir, clang: &mut Command) {
    for (flag, value) in [
        ("-triple", "nvptx64-nvidia-cuda"),
        ("-target-cpu", "sm_80"),
        ("-tune-cpu", "sm_80"),
    ] {
        clang.args(["-Xclang", flag, "-Xclang", value]);
    }
    clang.args(["-U__NVPTX__", "-U__PTX__", "-U__CUDA_ARCH__"]);
    clang.args(["-D__OFFLOAD_CPU__", "-isystem"]);
    clang.arg(dir.device_code("cpu/include"));
}

pub fn build(dir: &BuildDir, program: &str) -> Result<Vec<u8>> {
    let mut lower = Command::new(lowering_tool()?);
    lower.arg(dir.write("ll", program)?);
    lower.arg(dir.write("bc", runtime(dir)?)?);
    lower.args(&dir.options.flags.lowering);
    let lowered = dir.produce(&mut lower).map_err(|error| match error {
        Error::ToolFailed { messages, .. } => Error::Unsupported(messages.trim_end().into()),
        other => other,
    })?;

    let mut clang = dir.clang();
    clang.arg(dir.write("bc", lowered)?);
    clang.args(["-shared", "-nostartfiles", "-ffunction-sections"]);
    // Each load binds to its own symbols, whatever else in the process has their names.
    clang.arg("-Wl,-Bsymbolic,-z,now,-z,noexecstack,--gc-sections,--as-needed");
    if !dir.options.flags.debug_info() {
        clang.arg("-Wl,--strip-debug");
    }
    clang.args(&dir.options.flags.link).arg("-lm");
    let mut image = dir.produce(&mut clang).map_err(explain_large_frame)?;
    // The linker cannot check this, since it must let the sanitizers' symbols pass.
    let imports = format::imports(&image)?;
    let missing = imports.iter().filter(|import| import.sanitizer.is_none());
    Error::if_undefined(missing.map(|import| import.name))?;
    format::seal(&mut image)?;
    format::Image::parse(&image)?;
    Ok(image)
}

static CHOSEN_TOOL: OnceLock<PathBuf> = OnceLock::new();

/// For a program that has no `offload-lower` beside it. The first call holds.
pub fn use_lowering_tool(path: PathBuf) {
    _ = CHOSEN_TOOL.set(path);
}

/// The tool is installed beside the `offload` command.
fn lowering_tool() -> Result<PathBuf> {
    if let Some(tool) = CHOSEN_TOOL.get() {
        return Ok(tool.clone());
    }
    let command = std::env::current_exe().map_err(Error::file("/proc/self/exe"))?;
    let tool = command.with_file_name(LOWER);
    if !tool.is_file() {
        return Err(Error::MissingTool(format!(
            "{} is missing: --target cpu needs it, and `make` builds it",
            tool.display()
        )));
    }
    Ok(tool)
}

/// It is built for the host, and with none of the user's flags: no sanitizer should look into it.
fn runtime(dir: &BuildDir) -> Result<Vec<u8>> {
    let mut clang = dir.host_clang();
    clang.args(dir.options.target.clang_flags());
    clang.args(["-O2", "-std=gnu23", "-ffreestanding", "-fvisibility=hidden"]);
    clang.args([
        "-Qunused-arguments",
        "-c",
        "-emit-llvm",
        "-Xclang=-disable-llvm-passes",
    ]);
    dir.produce(clang.arg(dir.device_code("cpu/runtime.c")))
}

/// Once a kernel is inlined, clang names only its entries.
fn explain_large_frame(mut error: Error) -> Error {
    if let Error::ToolFailed { messages, .. } = &mut error
        && messages.contains("-Wframe-larger-than]")
    {
        *messages += "note: a function's variables exceed a work-item's stack; -O0 names it";
    }
    error
}

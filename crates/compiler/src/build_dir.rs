//! One build's scratch folder, and the runs of clang that all targets share.

use std::cell::{Cell, RefCell};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::language::Language;
use crate::process::{self, Ending, Ran};
use crate::tools::Toolchain;
use crate::{Error, Options, Result, Target, cpu, libraries, tools};

pub struct BuildDir<'a> {
    pub options: &'a Options,
    pub toolchain: Toolchain,
    folder: TempDir,
    files: Cell<u32>,
    messages: RefCell<String>,
}

impl<'a> BuildDir<'a> {
    pub fn open(options: &'a Options) -> Result<Self> {
        if options.flags.sanitizes() && options.target != Target::Cpu {
            let cause = "-fsanitize works only with --target cpu";
            return Err(Error::Unsupported(cause.into()));
        }
        let folder = TempDir::with_prefix("offload-").map_err(Error::file(std::env::temp_dir()))?;
        libraries::unpack(folder.path())?;
        Ok(Self {
            options,
            toolchain: tools::toolchain()?,
            folder,
            files: Cell::default(),
            messages: RefCell::default(),
        })
    }

    /// A path in the unpacked `device_code` folder.
    pub fn device_code(&self, path: &str) -> PathBuf {
        self.folder.path().join(path)
    }

    pub fn write(&self, extension: &str, contents: impl AsRef<[u8]>) -> Result<PathBuf> {
        let path = self.new_path(extension);
        file_limit::write(&path, contents).map_err(Error::file(&path))?;
        Ok(path)
    }

    /// Clang, with no flags: it builds for the host.
    pub fn host_clang(&self) -> Command {
        Command::new(&self.toolchain.clang)
    }

    /// Clang, set up for the target and with the user's flags for code.
    pub fn clang(&self) -> Command {
        self.clang_in(Language::C)
    }

    fn clang_in(&self, language: Language) -> Command {
        let mut command = self.host_clang();
        command
            .args(["-O2", "-Qunused-arguments", "-fno-discard-value-names"])
            .args(["-ffreestanding", "-fvisibility=protected"])
            .args(["-fno-exceptions", "-fno-rtti"])
            .args(&self.options.flags.code)
            .args(self.options.target.processor_flag(language))
            .args(self.options.target.clang_flags());
        command
    }

    /// Clang, set up to write unoptimised bitcode, or IR with `-S`.
    pub fn front_end(&self) -> Command {
        self.front_end_in(Language::C)
    }

    fn front_end_in(&self, language: Language) -> Command {
        let mut command = self.clang_in(language);
        command.args(["-c", "-emit-llvm", "-Xclang=-disable-llvm-passes"]);
        // Keeps the scratch folder's random name out of the image.
        let mut map = OsString::from("-ffile-prefix-map=");
        map.extend([self.folder.path().as_os_str(), "=device_code".as_ref()]);
        language.set_up(self, command.arg(map));
        if self.options.target == Target::Cpu {
            cpu::set_up_front_end(self, &mut command);
        }
        command
    }

    /// Clang, set up to write one of the user's files as IR. The caller names the input.
    pub fn front_end_for(&self, source: &Path) -> Result<Command> {
        fs::metadata(source).map_err(Error::file(source))?;
        let language = self.options.flags.language_of(source)?;
        let mut command = self.front_end_in(language);
        command.args(self.options.flags.for_source(language));
        command.arg("-S");
        Ok(command)
    }

    pub fn merge(&self, first: String, others: &[String]) -> Result<String> {
        if others.is_empty() {
            return Ok(first);
        }
        let mut command = self.front_end();
        for module in others {
            let bitcode = self.produce(self.front_end().arg(self.write("ll", module)?))?;
            self.link_bitcode(&mut command, &bitcode)?;
        }
        self.produce_text(command.arg("-S").arg(self.write("ll", first)?))
    }

    /// Has clang merge `bitcode` into its input before it optimises.
    pub fn link_bitcode(&self, clang: &mut Command, bitcode: &[u8]) -> Result<()> {
        clang.args(["-Xclang=-mlink-bitcode-file", "-Xclang"]);
        clang.arg(self.write("bc", bitcode)?);
        Ok(())
    }

    /// Runs a tool that takes `-o`, and returns what it wrote there.
    pub fn produce(&self, command: &mut Command) -> Result<Vec<u8>> {
        let (tool, path) = (PathBuf::from(command.get_program()), self.new_path("out"));
        // Clang's own temporary files then go with the folder.
        command.env("TMPDIR", self.folder.path());
        let ran = process::run(command.arg("-o").arg(&path));
        let Ran { ending, messages } = ran.map_err(Error::file(&tool))?;
        // The folder will be gone by the time that the user reads of a file in it.
        let messages = messages.replace(&*self.folder.path().to_string_lossy(), "device_code");
        // The tools write their output last, and leave none if they fail.
        if ending == Ending::Failure || !path.exists() {
            let tool = tool.display().to_string();
            return Err(Error::ToolFailed { tool, messages });
        }
        self.say(&messages);
        fs::read(&path).map_err(Error::file(path))
    }

    pub fn produce_text(&self, command: &mut Command) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.produce(command)?).into_owned())
    }

    pub fn say(&self, lines: &str) {
        self.messages.borrow_mut().push_str(lines);
    }

    pub fn into_messages(self) -> String {
        self.messages.into_inner()
    }

    fn new_path(&self, extension: &str) -> PathBuf {
        let number = self.files.replace(self.files.get() + 1);
        self.folder.path().join(format!("{number}.{extension}"))
    }
}

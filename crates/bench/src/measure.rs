//! Running one case on one library, in a process of its own.

use std::env;
use std::path::PathBuf;
use std::process::Command;
use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};

const TIMED_OUT: i32 = 124;

#[derive(Clone)]
pub struct Library {
    pub name: String,
    folder: PathBuf,
}

impl FromStr for Library {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, folder) = text.split_once('=').context("expected NAME=FOLDER")?;
        let folder = PathBuf::from(folder);
        // The loader would quietly take the system's library instead.
        ensure!(
            folder.join("libLLVMOffload.so").exists(),
            "the folder has no libLLVMOffload.so"
        );
        Ok(Self {
            name: name.into(),
            folder,
        })
    }
}

pub struct Cases {
    pub program: PathBuf,
    pub images: Vec<PathBuf>,
    /// A case that hangs, or is hopelessly slow on some library, must not stop the run.
    pub most_seconds: u32,
}

pub struct Case {
    pub table: String,
    pub name: String,
}

#[derive(Default)]
pub struct Measurement {
    pub device: String,
    pub figures: Vec<Figure>,
}

pub struct Figure {
    pub what: String,
    pub unit: String,
    pub value: f64,
}

impl Cases {
    pub fn list(&self, library: &Library) -> Result<Vec<Case>> {
        let listing = self.output(library, None)?;
        let cases = listing.lines().filter_map(|line| line.split_once('\t'));
        Ok(cases
            .map(|(table, name)| Case {
                table: table.into(),
                name: name.into(),
            })
            .collect())
    }

    pub fn run(&self, case: &Case, library: &Library) -> Result<Measurement> {
        let mut measurement = Measurement::default();
        for line in self.output(library, Some(case))?.lines() {
            match line.split('\t').collect::<Vec<_>>()[..] {
                ["device", name] => measurement.device = name.into(),
                ["figure", what, unit, value] => {
                    measurement.figures.push(Figure {
                        what: what.into(),
                        unit: unit.into(),
                        value: value.parse()?,
                    });
                }
                _ => bail!("unexpected output {line:?}"),
            }
        }
        Ok(measurement)
    }

    fn output(&self, library: &Library, case: Option<&Case>) -> Result<String> {
        let inherited = env::var_os("LD_LIBRARY_PATH");
        let folders = [library.folder.clone()]
            .into_iter()
            .chain(inherited.iter().flat_map(env::split_paths));
        let mut command = Command::new("timeout");
        command
            .arg(self.most_seconds.to_string())
            .arg(&self.program)
            .env("LD_LIBRARY_PATH", env::join_paths(folders)?);
        if let Some(case) = case {
            command.args([&case.table, &case.name]).args(&self.images);
        }
        let ended = command.output().context("cannot run `timeout`")?;
        ensure!(
            ended.status.code() != Some(TIMED_OUT),
            "not done after {} s",
            self.most_seconds
        );
        let said = String::from_utf8_lossy(&ended.stderr);
        ensure!(
            ended.status.success(),
            "{} ({})",
            said.split_whitespace().collect::<Vec<_>>().join(" "),
            ended.status
        );
        Ok(String::from_utf8_lossy(&ended.stdout).into_owned())
    }
}

//! What `info` and `inspect` print: the same facts for people or for programs.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};

use anyhow::{Context, Result};
use serde::Serialize;

#[derive(clap::Args)]
pub struct Style {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Style {
    pub fn print(&self, report: &(impl Display + Serialize)) -> Result<()> {
        let text = if self.json {
            serde_json::to_string_pretty(report)? + "\n"
        } else {
            report.to_string()
        };
        match io::stdout().write_all(text.as_bytes()) {
            // The reader has seen enough, as `head` does.
            Err(cause) if cause.kind() == ErrorKind::BrokenPipe => Ok(()),
            written => written.context("cannot write the report"),
        }
    }
}

//! The `offload` command: a module for each subcommand.

#![deny(unsafe_code)]

mod cc;
mod info;
mod inspect;
mod installation;
#[expect(unsafe_code, reason = "it calls the library's C functions")]
mod library;
mod manuals;
mod native;
mod report;
mod run;
mod signals;
#[path = "../../../src/profiler/signature.rs"]
mod signature;
mod static_tls;
#[path = "../../../src/types.rs"]
#[expect(dead_code, reason = "the command calls a small part of the API")]
mod types;
#[expect(unsafe_code, reason = "it forks and makes system calls")]
mod watcher;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

/// Tools for programs that use libLLVMOffload
#[derive(Parser)]
#[command(name = "offload", version, disable_help_subcommand = true)]
enum Command {
    /// List the devices that a program would see, and say why others are absent
    Info(info::Arguments),
    /// Run a program, and those that it starts, on this library instead of LLVM's
    Run(run::Arguments),
    /// Compile kernels into an image for one device or several
    Cc(cc::Arguments),
    /// Show what an image defines, and which devices accept it
    Inspect(inspect::Arguments),
    /// Print this help, or that of a command
    Help { command: Option<String> },
    #[command(hide = true)]
    Manuals(manuals::Arguments),
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Info(arguments) => info::run(arguments),
        Command::Run(arguments) => run::run(arguments),
        Command::Cc(arguments) => cc::run(arguments),
        Command::Inspect(arguments) => inspect::run(arguments),
        Command::Help { command } => help(command),
        Command::Manuals(arguments) => manuals::run(arguments, as_users_see_it()),
    };
    if let Err(error) = result {
        eprintln!("offload: {error:#}");
        return error
            .downcast_ref()
            .map_or(ExitCode::FAILURE, run::NotStarted::status);
    }
    ExitCode::SUCCESS
}

/// Clap's own `help` would not know the options of `cc`.
fn help(command: Option<String>) -> ! {
    let words = ["offload".into()].into_iter().chain(command);
    as_users_see_it().get_matches_from(words.chain(["--help".into()]));
    unreachable!("clap exits once it has printed the help")
}

/// With the options that `cc` parses for itself, and without the installer's subcommand.
fn as_users_see_it() -> clap::Command {
    let parsed = Command::command().mut_subcommand("cc", |_| cc::command());
    let public = parsed.get_subcommands().filter(|it| !it.is_hide_set());
    clap::Command::new("offload")
        .version(env!("CARGO_PKG_VERSION"))
        .about(parsed.get_about().cloned().unwrap_or_default())
        .disable_help_subcommand(true)
        .subcommand_required(true)
        .subcommands(public.cloned())
}

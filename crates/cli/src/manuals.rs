//! The man pages and shell completions that `make install` puts under `share`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Command;
use clap_complete::Shell;

#[derive(clap::Args)]
pub struct Arguments {
    share: PathBuf,
}

pub fn run(Arguments { share }: Arguments, command: Command) -> Result<()> {
    write(&share, command).with_context(|| format!("cannot write to {}", share.display()))
}

fn write(share: &Path, mut command: Command) -> Result<()> {
    let folder = |name| {
        let folder = share.join(name);
        fs::create_dir_all(&folder).map(|()| folder)
    };
    clap_mangen::generate_to(command.clone(), folder("man/man1")?)?;
    for (shell, place, file) in [
        (Shell::Bash, "bash-completion/completions", "offload"),
        (Shell::Fish, "fish/vendor_completions.d", "offload.fish"),
        (Shell::Zsh, "zsh/site-functions", "_offload"),
    ] {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut command, "offload", &mut script);
        fs::write(folder(place)?.join(file), script)?;
    }
    Ok(())
}

//! `src/types.rs`, which the command shares with the library, looks for the API's types here.

use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let types = "../../generated/types.rs";
    println!("cargo::rerun-if-changed={types}");
    let folder = PathBuf::from(env::var("OUT_DIR")?).join("generated");
    fs::create_dir_all(&folder)?;
    Ok(fs::write(folder.join("types.rs"), fs::read(types)?)?)
}

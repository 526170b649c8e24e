//! Runs the cases in `cases/` on several builds of the library, and writes tables and charts.

#![forbid(unsafe_code)]

mod chart;
mod measure;
mod table;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Parser;

use measure::{Cases, Library};
use table::Table;

/// Times the same programs on each library in turn. Given two, it says how many times faster the
/// second is. It fails if the last one fails a case.
#[derive(Parser)]
struct Options {
    /// The program built from crates/bench/cases
    #[arg(long, value_name = "FILE")]
    cases: PathBuf,
    /// The images of the benchmark's kernels; each device takes the first that suits it
    #[arg(long, value_name = "FILE", num_args = 1.., required = true)]
    images: Vec<PathBuf>,
    /// A name, and the folder that holds its libLLVMOffload
    #[arg(long = "library", value_name = "NAME=FOLDER", required = true)]
    libraries: Vec<Library>,
    /// Run only the cases whose table or name holds one of these
    #[arg(long, value_name = "TEXT", value_delimiter = ',')]
    only: Vec<String>,
    /// Processes for each case and library; the best one counts
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// Seconds after which a case counts as failed
    #[arg(long, default_value_t = 180)]
    time_limit: u32,
    /// Where TABLE.md and TABLE.svg go
    #[arg(long, value_name = "FOLDER")]
    out: PathBuf,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let cases = Cases {
        program: options.cases,
        images: options.images,
        most_seconds: options.time_limit,
    };
    let names: Vec<_> = options
        .libraries
        .iter()
        .map(|library| library.name.clone())
        .collect();
    let mut chosen = cases.list(&options.libraries[0])?;
    chosen.retain(|case| {
        let matches = |text: &String| case.table.contains(text) || case.name.contains(text);
        options.only.is_empty() || options.only.iter().any(matches)
    });
    ensure!(!chosen.is_empty(), "no case matches {:?}", options.only);
    std::fs::create_dir_all(&options.out).with_context(|| options.out.display().to_string())?;

    let (mut started, mut failed) = (0, false);
    for same_table in chosen.chunk_by(|a, b| a.table == b.table) {
        let mut table = Table::new(&same_table[0].table, &names);
        for case in same_table {
            started += 1;
            eprintln!("[{started}/{}] {}: {}", chosen.len(), case.table, case.name);
            for _ in 0..options.rounds {
                for (column, library) in options.libraries.iter().enumerate() {
                    table.add(&case.name, column, cases.run(case, library));
                }
            }
        }
        failed |= table.last_library_failed();
        println!("{table}");
        for (extension, text) in [("md", table.to_string()), ("svg", chart::draw(&table))] {
            let path = options.out.join(&table.name).with_extension(extension);
            std::fs::write(&path, text).with_context(|| path.display().to_string())?;
        }
    }
    eprintln!("The tables and charts are in {}.", options.out.display());
    ensure!(
        !failed,
        "{} failed a case; its table says why",
        names[names.len() - 1]
    );
    Ok(())
}

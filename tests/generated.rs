//! `generated/`, the headers and the API page are committed for people to read, while the build makes its own.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;
use std::{env, fs};

fn contents(folder: &Path) -> BTreeMap<OsString, String> {
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
    entries
        .filter(|entry| entry.path().is_file())
        .map(|entry| (entry.file_name(), fs::read_to_string(entry.path()).unwrap()))
        .collect()
}

/// `is_generated` picks the folder's files that the spec gives, by name.
fn assert_fresh(folder: &str, is_generated: fn(&OsString) -> bool) {
    let built = contents(&Path::new(env!("OUT_DIR")).join(folder));
    let committed = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    if env::var_os("REFRESH_GENERATED").is_some() {
        fs::create_dir_all(&committed).unwrap();
        for (name, text) in &built {
            fs::write(committed.join(name), text).unwrap();
        }
    }
    let committed = contents(&committed);
    let stale: Vec<_> = (built.keys().chain(committed.keys()))
        .filter(|name| is_generated(name) && built.get(*name) != committed.get(*name))
        .collect();
    assert!(
        stale.is_empty(),
        "{folder}/ differs from the spec in {stale:?}: run `make generated`"
    );
}

#[test]
fn generated_code_is_fresh() {
    assert_fresh("generated", |_| true);
}

#[test]
fn headers_are_fresh() {
    assert_fresh("include", |_| true);
    let built = fs::read_dir(Path::new(env!("OUT_DIR")).join("include")).unwrap();
    for release in built.map(Result::unwrap).filter(|it| it.path().is_dir()) {
        assert_fresh(
            &format!("include/{}", release.file_name().display()),
            |_| true,
        );
    }
}

#[test]
fn api_page_is_fresh() {
    assert_fresh("docs", |name| name == "api.md");
}

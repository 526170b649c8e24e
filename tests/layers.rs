//! Each of the runtime's modules imports only those that `src/runtime/mod.rs` declares before it.

use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{TokenStream, TokenTree};

fn sources(module: &Path) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(module) else {
        return vec![module.with_extension("rs")];
    };
    let paths = entries.map(|entry| entry.unwrap().path().with_extension(""));
    paths.flat_map(|path| sources(&path)).collect()
}

/// The items of the runtime's root that `tokens` name, in a module `depth` levels below that root.
fn imports(tokens: TokenStream, depth: usize) -> Vec<String> {
    let is_separator = |token: &TokenTree| token.to_string() == ":";
    let tokens = Vec::from_iter(tokens.into_iter().filter(|token| !is_separator(token)));
    let (mut found, mut supers) = (Vec::new(), 0);
    for (place, token) in tokens.iter().enumerate() {
        let word = |back: usize| place.checked_sub(back).map(|it| tokens[it].to_string());
        let follows_root = supers == depth || word(1).is_some_and(|it| it == "runtime");
        match token {
            TokenTree::Ident(name) if follows_root => found.push(name.to_string()),
            TokenTree::Group(list) if follows_root => {
                let list = list.stream().into_iter().collect::<Vec<_>>();
                let items = list.split(|token| token.to_string() == ",");
                found.extend(items.filter_map(|item| Some(item.first()?.to_string())));
            }
            TokenTree::Group(group) => {
                let is_module = word(2).is_some_and(|it| it == "mod");
                found.extend(imports(group.stream(), depth + usize::from(is_module)));
            }
            _ => {}
        }
        supers = if token.to_string() == "super" {
            supers + 1
        } else {
            0
        };
    }
    found
}

#[test]
fn imports_are_found_in_every_spelling() {
    let source = "use super::own; use super::super::{a::X, b}; fn f() { crate::runtime::c::g() } \
                  mod tests { use super::super::own; use super::super::super::d; }";
    assert_eq!(imports(source.parse().unwrap(), 2), ["a", "b", "c", "d"]);
}

#[test]
fn the_runtime_has_no_import_cycle() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/runtime");
    let declared = fs::read_to_string(root.join("mod.rs")).unwrap();
    let declared = declared
        .lines()
        .filter_map(|line| line.strip_prefix("mod "));
    let layers = Vec::from_iter(declared.map(|rest| rest.trim_end_matches(';')));
    assert_eq!(layers.len() + 1, fs::read_dir(&root).unwrap().count());
    for (place, layer) in layers.iter().enumerate() {
        for file in sources(&root.join(layer)) {
            let parts = file.strip_prefix(&root).unwrap().iter().count();
            let depth = parts - usize::from(file.ends_with("mod.rs"));
            let tokens = fs::read_to_string(&file).unwrap().parse().unwrap();
            for import in imports(tokens, depth) {
                let is_allowed = layers[..=place].contains(&import.as_str());
                assert!(is_allowed, "{} imports {import}", file.display());
            }
        }
    }
}

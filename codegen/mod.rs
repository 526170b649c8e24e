//! The generator: each module writes one file from the spec. A mistake in the spec stops the build
//! with a message that names it.

mod calls;
mod checks;
mod ctype;
mod docs;
mod exports;
mod header;
mod load;
mod page;
mod queries;
mod release;
mod spec;
mod trace;
mod twins;
mod types;

use std::error::Error;
use std::fs;
use std::path::Path;

use proc_macro2::TokenStream;

pub use load::Spec;

const NOTICE: &str = "Generated from api-spec/ by `make generated`. Do not edit.";

/// Fills `out/generated`, `out/include` and `out/docs`, for those folders in the repository.
pub fn generate(spec: &Spec, out: &Path) -> Result<(), Box<dyn Error>> {
    let [rust, include, docs] = ["generated", "include", "docs"].map(|name| out.join(name));
    for folder in [&rust, &include, &docs] {
        // A file that an earlier spec gave must not pass for a fresh one.
        _ = fs::remove_dir_all(folder);
        fs::create_dir_all(folder)?;
    }

    let types = types::Types::of(spec);
    write_rust(&rust.join("types.rs"), types::generate(spec, &types))?;
    write_rust(&rust.join("queries.rs"), queries::generate(&types))?;
    write_rust(&rust.join("trace.rs"), trace::generate(&types))?;
    write_rust(&rust.join("calls.rs"), calls::generate(spec))?;

    // The oldest release's headers have no version in their path.
    let mut folders = vec![include.clone()];
    folders.extend((spec.releases[1..].iter()).map(|api| include.join(api.release.to_string())));
    for (index, api) in spec.groups().enumerate() {
        let declarations = out.join("declarations.rs");
        let exports = rust.join(format!("{}_exports.rs", api.module()));
        write_rust(&declarations, header::declarations(api))?;
        write_rust(&exports, exports::generate(spec, api))?;
        let header = header::bindings(api, &[declarations, exports])?;
        for folder in folders.get(index..=index).unwrap_or(&folders) {
            header.write_to_file(folder.join(&api.header));
        }
    }
    Ok(fs::write(docs.join("api.md"), page::generate(spec))?)
}

/// Items are printed one by one, to get blank lines between them.
fn write_rust(path: &Path, code: TokenStream) -> Result<(), Box<dyn Error>> {
    let mut text = format!("// {NOTICE}\n");
    for item in syn::parse2::<syn::File>(code)?.items {
        text.push('\n');
        text += &prettyplease::unparse(&syn::parse_quote!(#item));
    }
    Ok(fs::write(path, text)?)
}

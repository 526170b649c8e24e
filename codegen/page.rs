//! `docs/api.md`: every function and type, on one page.

use super::spec::{Api, Enum, Field, Function};
use super::{NOTICE, Spec, docs};

pub fn generate(spec: &Spec) -> String {
    let mut text = format!("<!-- {NOTICE} -->\n\n# The API\n");
    text += &whole(&spec.releases[0]);
    text.extend(spec.releases.array_windows().map(|[a, b]| changes(a, b)));
    text + &whole(&spec.extension)
}

fn whole(api: &Api) -> String {
    let mut text = format!("\n## {}\n\n{}\n", api.header, escape(&api.doc));
    text += &format!("\nIts symbols have the version `{}`.\n", api.symbol_version);
    if api.is_llvms() {
        text +=
            "Each function has a `WithCodeLoc` twin, which takes an `ol_code_location_t *` last.\n";
    }
    text + &entries(api).concat()
}

fn changes(before: &Api, api: &Api) -> String {
    let (known, mut changed) = (entries(before), entries(api));
    changed.retain(|entry| !known.contains(entry));
    format!(
        "\n## {} of LLVM {}\n\nThese entries are new in `{}`, or differ from those of LLVM {}.\n{}",
        api.header,
        api.release,
        api.soname,
        before.release,
        changed.concat()
    )
}

/// The text of each function and type.
fn entries(api: &Api) -> Vec<String> {
    let items = &api.items;
    let mut all = Vec::from_iter(items.functions.iter().map(|it| function(api, it)));
    all.extend(items.handles.iter().map(|it| heading(&it.name, &it.doc)));
    for it in &items.typedefs {
        all.push(heading(&it.name, &format!("A `{}`. {}", it.ty, it.doc)));
    }
    all.extend(items.enums.iter().map(enumeration));
    for it in &items.structs {
        all.push(heading(&it.name, &it.doc) + &fields("field", &it.fields));
    }
    for it in &items.callbacks {
        let returns = it
            .returns
            .as_ref()
            .map_or("void".into(), ToString::to_string);
        let doc = format!("A function that returns `{returns}`. {}", it.doc);
        all.push(heading(&it.name, &doc) + &fields("parameter", &it.params));
    }
    all
}

fn function(api: &Api, of: &Function) -> String {
    let params = of.params.iter().map(|it| {
        let output = if it.is_output() { "(out) " } else { "" };
        let meaning = format!("{output}{}", docs::param(it));
        [code(&it.name), code(&it.ty), meaning]
    });
    let errors = docs::errors(api, of).into_iter();
    heading(&of.name, &of.doc)
        + &table(["parameter", "type", "meaning"], params)
        + &table(
            ["error", "if"],
            errors.map(|(name, when)| [code(name), when]),
        )
}

fn enumeration(of: &Enum) -> String {
    let values = of.values.iter().map(|it| {
        let ty = it.ty.as_ref().map(|ty| format!("(`{ty}`) "));
        let meaning = ty.unwrap_or_default() + &it.doc;
        [code(of.c_name(&it.name)), meaning]
    });
    heading(&of.name, &of.doc) + &table(["value", "meaning"], values)
}

fn fields(noun: &str, fields: &[Field]) -> String {
    let row = |it: &Field| [code(&it.name), code(&it.ty), it.doc.clone()];
    table([noun, "type", "meaning"], fields.iter().map(row))
}

fn heading(name: &str, doc: &str) -> String {
    format!("\n### {name}\n\n{}\n", escape(doc))
}

/// Nothing at all if there are no rows.
fn table<const N: usize>(titles: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let line = |cells: [String; N]| format!("| {} |\n", cells.join(" | "));
    let cell = |text: String| text.replace('|', "\\|").replace('\n', " ");
    let rows: String = rows.map(|row| line(row.map(cell))).collect();
    if rows.is_empty() {
        return rows;
    }
    let titles = line(titles.map(Into::into));
    format!("\n{titles}{}|\n{rows}", "|---".repeat(N))
}

fn code(text: impl std::fmt::Display) -> String {
    format!("`{text}`")
}

/// The spec's prose is plain text, in which a star stands for the rest of a name.
fn escape(prose: &str) -> String {
    prose.replace("_*", "_\\*")
}

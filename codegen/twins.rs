//! Twins: entries of one of LLVM's releases that the extensions offer under names of their own.

use serde::Deserialize;
use toml::{Table, Value};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Twins {
    /// Their prototypes stay this release's.
    pub release: u32,
    /// The functions, and the types and macros that only they need.
    pub names: Vec<String>,
}

impl Twins {
    /// The twins of the entries in one file of the spec.
    pub fn of(&self, file: Table) -> Table {
        let has_twin = |entry: &Value| {
            let name = entry.get("name").and_then(Value::as_str);
            self.names.iter().any(|it| Some(&**it) == name)
        };
        let lists = file.into_iter().filter_map(|(key, value)| {
            let entries = value.as_array()?.iter().filter(|entry| has_twin(entry));
            let twins = Vec::from_iter(entries.map(|entry| self.rename(entry.clone())));
            (!twins.is_empty()).then(|| (key, twins.into()))
        });
        lists.collect()
    }

    fn rename(&self, value: Value) -> Value {
        match value {
            Value::String(text) => self.rename_in(text).into(),
            Value::Array(items) => {
                Vec::from_iter(items.into_iter().map(|it| self.rename(it))).into()
            }
            Value::Table(table) => {
                let entries = table.into_iter().map(|(key, it)| (key, self.rename(it)));
                Table::from_iter(entries).into()
            }
            other => other,
        }
    }

    /// An enum's values follow the enum.
    fn rename_in(&self, text: String) -> String {
        self.names.iter().fold(text, |text, name| {
            let (rest, stem) = (&name[2..], name[2..].trim_end_matches("_t").to_uppercase());
            text.replace(&format!("ol{rest}"), &format!("olx{rest}"))
                .replace(&format!("OL{stem}"), &format!("OLX{stem}"))
        })
    }
}

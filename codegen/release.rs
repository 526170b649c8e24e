//! One spec holds every release of LLVM's API, and this module cuts it down to one of them.
//!
//! - An entry of any list may have `since = 23` or `until = 22`. Both include the release.
//! - Any value may be a table of columns, `{ 22 = …, 23 = … }`. A column holds from its release up
//!   to the next column, and before the first one the key is absent.
//! - `$RELEASE` in a string becomes the release's number.
//!
//! An enum's values are numbered by their places among those that the release has.

use toml::{Table, Value};

/// `None` if the release lacks the value.
pub fn select(value: Value, release: u32) -> Option<Value> {
    Some(match value {
        Value::String(text) => text.replace("$RELEASE", &release.to_string()).into(),
        Value::Array(items) => {
            Vec::from_iter(items.into_iter().filter_map(|it| select(it, release))).into()
        }
        Value::Table(table) => return select_table(table, release),
        other => other,
    })
}

fn select_table(mut table: Table, release: u32) -> Option<Value> {
    let columns: Result<Vec<u32>, _> = table.keys().map(|key| key.parse()).collect();
    if let Ok(columns) = columns
        && !columns.is_empty()
    {
        let column = columns.into_iter().filter(|it| *it <= release).max()?;
        return select(table.remove(&column.to_string())?, release);
    }
    let mut bound = |key: &str| {
        let number = table.remove(key)?.try_into::<u32>();
        Some(number.unwrap_or_else(|cause| panic!("`{key}` takes a release: {cause}")))
    };
    let (since, until) = (bound("since"), bound("until"));
    if !(since.unwrap_or(0)..=until.unwrap_or(u32::MAX)).contains(&release) {
        return None;
    }
    let entries = table.into_iter();
    let entries = entries.filter_map(|(key, value)| Some((key, select(value, release)?)));
    Some(Table::from_iter(entries).into())
}

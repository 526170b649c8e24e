//! Reading `api-spec/`.

use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use toml::{Table, Value};

use super::spec::{Api, Items};
use super::{queries, release};

pub struct Spec {
    /// LLVM's API in each release, the oldest first.
    pub releases: Vec<Api>,
    /// Ours, which is the same in all of them.
    pub extension: Api,
}

impl Spec {
    pub fn load(path: &Path) -> Result<Self, String> {
        let numbers = group(path, u32::MAX)?.releases;
        let releases = numbers.iter().map(|number| group(path, *number));
        let releases = releases.collect::<Result<Vec<_>, _>>()?;
        let base = group(path, *numbers.first().ok_or("the spec names no release")?)?;
        let name = base.extension.as_ref().ok_or("the spec has no extension")?;
        let mut extension = group(&beside(path, name), base.release)?;
        if let Some(twins) = extension.twins.take() {
            let objects = base.objects.iter().map(|object| beside(path, object));
            for file in objects.chain([path.into()]) {
                extension.add(parse(&file, twins.of(read(&file, twins.release)?))?);
            }
        }
        extension.base = Some(Box::new(base));
        Ok(Self {
            releases,
            extension,
        })
    }

    pub fn groups(&self) -> impl Iterator<Item = &Api> {
        self.releases.iter().chain([&self.extension])
    }
}

impl Api {
    fn add(&mut self, more: Items) {
        self.macros.extend(more.macros);
        let items = &mut self.items;
        items.handles.extend(more.handles);
        items.enums.extend(more.enums);
        items.structs.extend(more.structs);
        items.typedefs.extend(more.typedefs);
        items.callbacks.extend(more.callbacks);
        items.functions.extend(more.functions);
        let pairs = more.queries.iter().flat_map(queries::functions);
        items.functions.extend(pairs);
    }
}

fn group(path: &Path, release: u32) -> Result<Api, String> {
    let mut api: Api = parse(path, read(path, release)?)?;
    api.release = release;
    for file in Vec::from_iter(api.objects.iter().map(|object| beside(path, object))) {
        api.add(parse(&file, read(&file, release)?)?);
    }
    Ok(api)
}

fn beside(path: &Path, name: &str) -> PathBuf {
    path.with_file_name(format!("{name}.toml"))
}

fn read(path: &Path, release: u32) -> Result<Table, String> {
    let text = fs::read_to_string(path).map_err(|cause| blame(path, cause))?;
    let whole: Table = toml::from_str(&text).map_err(|cause| blame(path, cause))?;
    match release::select(whole.into(), release) {
        Some(Value::Table(table)) => Ok(table),
        _ => Err(blame(path, "a whole file cannot depend on the release")),
    }
}

fn parse<T: DeserializeOwned>(path: &Path, table: Table) -> Result<T, String> {
    table.try_into().map_err(|cause| blame(path, cause))
}

fn blame(path: &Path, cause: impl Display) -> String {
    format!("{}: {cause}", path.display())
}

//! What an API asks for when it starts the runtime, and the backends that follow from that.

use crate::backend::{BACKENDS, Backend, HOST, HOST_WITH_QUEUES};
use crate::error::{Result, bail};
use crate::settings;
use crate::types::PlatformBackend;

const ALL: &str = "all";

#[derive(Default)]
pub struct Start<'a> {
    /// In the place of those that are on by default. `OFFLOAD_BACKENDS` can leave some out.
    pub backends: Option<&'a [PlatformBackend]>,
    pub host_has_queues: bool,
    /// Whether to batch launches, unless `OFFLOAD_BATCH` says.
    pub batches: Option<bool>,
}

impl Start<'_> {
    /// Each backend in the order of listing, with the reason if it is not to start.
    pub(crate) fn backends(&self) -> Result<Vec<(&'static Backend, Result<()>)>> {
        let words = words_of_setting()?;
        let choose = |backend: &Backend| {
            let name = backend.setting;
            let is_asked_for = self
                .backends
                .map(|it| it.contains(&backend.platform_backend));
            if is_asked_for == Some(false) {
                bail!(NotFound, "the program did not ask for them");
            }
            let is_named = words
                .as_ref()
                .map(|it| it.contains(&name) || it.contains(&ALL));
            if !is_named.or(is_asked_for).unwrap_or(backend.on_by_default) {
                bail!(
                    NotFound,
                    "OFFLOAD_BACKENDS does not name them; set it to {name}, or to all"
                );
            }
            Ok(())
        };
        let host = if self.host_has_queues {
            &HOST_WITH_QUEUES
        } else {
            &HOST
        };
        let others = BACKENDS.iter().map(|backend| (backend, choose(backend)));
        Ok(others.chain([(host, Ok(()))]).collect())
    }
}

fn words_of_setting() -> Result<Option<Vec<&'static str>>> {
    let names: Vec<_> = BACKENDS.iter().map(|backend| backend.setting).collect();
    let expected = format_args!(
        "a list of {}, separated by commas, or all",
        names.join(", ")
    );
    settings::parsed("OFFLOAD_BACKENDS", expected, |value| {
        let words = value.split(|c: char| c == ',' || c == ';' || c.is_whitespace());
        let known = |word| {
            let mut all = names.iter().chain([&HOST.setting, &ALL]);
            all.find(|name| **name == word).copied()
        };
        words.filter(|word| !word.is_empty()).map(known).collect()
    })
}

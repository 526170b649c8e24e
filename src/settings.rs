//! Reading settings from the environment. Letter case, spaces and a byte-order mark never matter,
//! an empty value is no value, and a bad one is an error that says what is allowed.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use crate::error::{Error, Result, error};

/// The value, trimmed and in lower case.
pub fn text(name: &str) -> Option<String> {
    let value = std::env::var_os(name)?.to_string_lossy().to_lowercase();
    let value = trim(&value);
    (!value.is_empty()).then(|| value.to_owned())
}

/// The value, trimmed and in its own letter case.
pub fn path(name: &str) -> Option<PathBuf> {
    let value = std::env::var_os(name)?;
    let value = value.to_str().map_or(&*value, |text| trim(text).as_ref());
    (!value.is_empty()).then(|| value.into())
}

fn trim(value: &str) -> &str {
    value.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}')
}

pub fn number(name: &str, range: RangeInclusive<u64>) -> Result<Option<u64>> {
    let expected = format_args!("a whole number from {} to {}", range.start(), range.end());
    parsed(name, expected, |value| {
        value.parse().ok().filter(|n| range.contains(n))
    })
}

const SWITCH: &str = "1, on, true or yes, or 0, off, false or no";

fn parse_switch(value: &str) -> Option<bool> {
    match value {
        "1" | "on" | "true" | "yes" => Some(true),
        "0" | "off" | "false" | "no" => Some(false),
        _ => None,
    }
}

pub fn switch(name: &str) -> Result<Option<bool>> {
    parsed(name, SWITCH, parse_switch)
}

/// `Some(None)` for `auto`.
pub fn switch_or_auto(name: &str) -> Result<Option<Option<bool>>> {
    let parse = |value: &str| match value {
        "auto" => Some(None),
        _ => parse_switch(value).map(Some),
    };
    parsed(name, format_args!("auto, or {SWITCH}"), parse)
}

/// A count of bytes, with an optional binary unit: `4096`, `64k`, `512 MiB`, `1.5GB`.
pub fn size(name: &str) -> Result<Option<usize>> {
    parsed(name, "a size such as 0, 65536, 512M or 1.5G", |value| {
        let unit = value.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
        let number = value.strip_suffix(unit)?;
        let shift = match unit.trim_start() {
            "" | "b" => return number.parse().ok(),
            "k" | "kb" | "kib" => 10,
            "m" | "mb" | "mib" => 20,
            "g" | "gb" | "gib" => 30,
            "t" | "tb" | "tib" => 40,
            _ => return None,
        };
        let bytes = number.parse::<f64>().ok()? * (1u64 << shift) as f64;
        (bytes < usize::MAX as f64).then_some(bytes as usize)
    })
}

/// One of LLVM's `LIBOMPTARGET_*` sizes. LLVM ignores a value that it cannot read, so a program
/// may be running with one: here it costs a warning.
pub fn llvm_size(name: &str) -> Option<usize> {
    size(name)
        .inspect_err(|cause| log::warn!("{cause}; ignored"))
        .ok()
        .flatten()
}

pub fn parsed<T>(
    name: &str,
    expected: impl std::fmt::Display,
    parse: impl FnOnce(&str) -> Option<T>,
) -> Result<Option<T>> {
    let refuse = |value: &str| -> Error {
        error!(InvalidValue, "{name} is {value:?}, but must be {expected}")
    };
    text(name)
        .map(|value| parse(&value).ok_or_else(|| refuse(&value)))
        .transpose()
}

//! The schema of `api-spec/`. Types are written as in C.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::ctype::CType;
use super::twins::Twins;

/// A group of functions that share a header and a symbol version, as one release has them.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Api {
    /// LLVM's major versions, the oldest first. An extension has none of its own, and no soname.
    #[serde(default)]
    pub releases: Vec<u32>,
    #[serde(skip)]
    pub release: u32,
    #[serde(default)]
    pub soname: String,
    pub symbol_version: String,
    pub header: String,
    /// What the name of every function and type starts with.
    pub prefix: String,
    pub doc: String,
    #[serde(default)]
    pub macros: Vec<Macro>,
    /// The files beside this one that hold the rest, without `.toml`.
    pub objects: Vec<String>,
    /// The file of a group that builds on this one, named in the same way.
    pub extension: Option<String>,
    pub twins: Option<Twins>,
    #[serde(skip)]
    pub items: Items,
    /// The group that this one builds on.
    #[serde(skip)]
    pub base: Option<Box<Api>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Macro {
    pub name: String,
    pub value: String,
    pub doc: String,
}

/// The contents of an object's file.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Items {
    pub macros: Vec<Macro>,
    pub handles: Vec<Handle>,
    pub enums: Vec<Enum>,
    pub structs: Vec<Struct>,
    pub typedefs: Vec<Field>,
    pub callbacks: Vec<Callback>,
    pub functions: Vec<Function>,
    pub queries: Vec<Query>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Handle {
    pub name: String,
    pub doc: String,
    /// No function uses it, so it gets no Rust type.
    #[serde(default)]
    pub header_only: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Enum {
    pub name: String,
    pub doc: String,
    /// The values are 1, 2, 4… instead of 0, 1, 2…
    #[serde(default)]
    pub bits: bool,
    pub values: Vec<Enumerator>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Enumerator {
    pub name: String,
    pub doc: String,
    /// For a property, the type of its value. `char[]` is a string.
    #[serde(rename = "type")]
    pub ty: Option<CType>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Struct {
    pub name: String,
    pub doc: String,
    pub fields: Vec<Field>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Field {
    pub name: String,
    #[serde(rename = "type")]
    pub ty: CType,
    pub doc: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Callback {
    pub name: String,
    pub doc: String,
    pub params: Vec<Field>,
    pub returns: Option<CType>,
    /// A C++ exception may pass from it through the function that takes it. Such a function's
    /// handler must catch its own panics.
    #[serde(default)]
    pub may_throw: bool,
}

/// Each of LLVM's has a `WithCodeLoc` twin.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Function {
    pub name: String,
    /// The function in `src/api/` that does the work.
    pub handler: String,
    pub doc: String,
    /// It may be called while the library is not started.
    #[serde(default)]
    pub starts_library: bool,
    #[serde(default)]
    pub params: Vec<Param>,
    /// Conditions on values. The checks for NULL follow from the parameters.
    #[serde(default)]
    pub checks: Vec<Check>,
    /// The handler's notable errors, by code, for the docs.
    #[serde(default)]
    pub errors: BTreeMap<String, String>,
}

/// The handler gets each parameter in its Rust form, but for outputs and for those that others name.
#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Param {
    pub name: String,
    #[serde(rename = "type")]
    pub ty: CType,
    pub doc: String,
    /// It may be NULL.
    #[serde(default)]
    pub optional: bool,
    /// It may be NULL unless this condition holds.
    pub required_if: Option<String>,
    /// It receives what the handler returns.
    #[serde(default)]
    pub out: bool,
    /// The handler gets it as C gave it.
    #[serde(default)]
    pub raw: bool,
    /// The handler does not get it.
    #[serde(default)]
    pub unused: bool,
    /// It points to as many items as this parameter says, which are read during the call.
    pub slice: Option<String>,
    /// It points to as many bytes as this parameter says, on the host or on a device.
    pub extent: Option<String>,
    /// It receives the reply to a query.
    #[serde(skip)]
    pub reply: Option<Reply>,
}

#[derive(Clone)]
pub struct Reply {
    /// The parameter that names the property.
    pub property: String,
    /// The parameter that gives the room for the value. With none, the reply is the value's size.
    pub capacity: Option<String>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Check {
    /// The call fails if this holds: an expression that C and Rust read alike, but for `NULL`.
    pub when: String,
    pub code: String,
}

/// Stands for two functions with one handler: `NAME` and `NAMESize`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Query {
    pub name: String,
    pub handler: String,
    pub subject: Param,
    /// The enum of properties.
    pub properties: String,
    #[serde(default)]
    pub errors: BTreeMap<String, String>,
}

impl Api {
    /// This group, and then those that it builds on.
    pub fn line(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |api| api.base.as_deref())
    }

    /// Whether it needs what only LLVM's clients use: twins, and structs of arguments.
    pub fn is_llvms(&self) -> bool {
        self.base.is_none()
    }

    /// What its generated files and modules are called: `ol22` or `olx`.
    pub fn module(&self) -> String {
        match self.is_llvms() {
            true => format!("{}{}", self.prefix, self.release),
            false => self.prefix.clone(),
        }
    }
}

impl Enum {
    /// The number of the enumerator at `index`.
    pub fn number(&self, index: usize) -> u32 {
        if self.bits { 1 << index } else { index as u32 }
    }

    /// `HOST` in `ol_alloc_type_t` is `OL_ALLOC_TYPE_HOST`.
    pub fn c_name(&self, enumerator: &str) -> String {
        let stem = self.name.trim_end_matches("_t").to_uppercase();
        format!("{stem}_{enumerator}")
    }
}

impl Param {
    pub fn is_output(&self) -> bool {
        self.out || self.reply.is_some()
    }

    /// The other parameters that describe this one.
    pub fn companions(&self) -> impl Iterator<Item = &String> {
        let reply = self.reply.iter();
        let reply = reply.flat_map(|it| it.capacity.iter().chain([&it.property]));
        self.slice.iter().chain(&self.extent).chain(reply)
    }
}

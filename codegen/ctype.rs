//! The spec's C types, and what they are called in Rust.

use std::fmt;

use heck::{ToSnakeCase, ToUpperCamelCase};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use serde::Deserialize;

use super::spec::{Api, Callback, Function};

/// `[const] BASE [*…]`.
#[derive(Clone, Default, Deserialize)]
#[serde(from = "String")]
pub struct CType {
    constant: bool,
    pub base: String,
    depth: usize,
}

impl<T: AsRef<str>> From<T> for CType {
    fn from(text: T) -> Self {
        let text = text.as_ref();
        let rest = text.strip_prefix("const ");
        Self {
            constant: rest.is_some(),
            base: rest.unwrap_or(text).trim_end_matches(['*', ' ']).into(),
            depth: text.matches('*').count(),
        }
    }
}

impl fmt::Display for CType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let constant = if self.constant { "const " } else { "" };
        let text = format!("{constant}{} {}", self.base, "*".repeat(self.depth));
        f.write_str(text.trim_end())
    }
}

impl CType {
    pub fn pointee(&self) -> Option<Self> {
        let depth = self.depth.checked_sub(1)?;
        Some(Self {
            depth,
            ..self.clone()
        })
    }

    /// In Rust's syntax but with the C names, as cbindgen must see it.
    pub fn declared(&self) -> TokenStream {
        self.spell(|name| ident(name).into_token_stream())
    }

    fn spell(&self, named: impl Fn(&str) -> TokenStream) -> TokenStream {
        let base = primitive(&self.base).unwrap_or_else(|| named(&self.base));
        (0..self.depth).fold(base, |pointee, level| match level {
            0 if self.constant => quote!(*const #pointee),
            _ => quote!(*mut #pointee),
        })
    }
}

fn primitive(name: &str) -> Option<TokenStream> {
    Some(match name {
        "void" => quote!(std::ffi::c_void),
        "char" => quote!(std::ffi::c_char),
        "char[]" => quote!(str),
        "bool" => quote!(bool),
        "float" => quote!(f32),
        "size_t" => quote!(usize),
        "uint32_t" => quote!(u32),
        "uint64_t" => quote!(u64),
        _ => return None,
    })
}

/// What decides how a value is checked, converted and traced.
pub enum Kind<'a> {
    /// A number or a struct.
    Plain,
    Bool,
    Enum,
    Handle,
    Callback(&'a Callback),
    /// `void *`
    Address,
    /// `const char *` or `char[]`
    Text,
    /// Any other pointer, and what it points to.
    Pointer(CType),
}

impl Api {
    pub fn kind(&self, ty: &CType) -> Kind<'_> {
        let (items, name) = (&self.items, ty.base.as_str());
        match (name, ty.pointee()) {
            ("void", _) if ty.depth == 1 => Kind::Address,
            ("char", _) if ty.depth == 1 => Kind::Text,
            (_, Some(pointee)) => Kind::Pointer(pointee),
            ("char[]", _) => Kind::Text,
            ("bool", _) => Kind::Bool,
            _ if items.enums.iter().any(|it| it.name == name) => Kind::Enum,
            _ if items.handles.iter().any(|it| it.name == name) => Kind::Handle,
            _ if let Some(it) = items.callbacks.iter().find(|it| it.name == name) => {
                Kind::Callback(it)
            }
            _ => self.base.as_ref().map_or(Kind::Plain, |base| base.kind(ty)),
        }
    }

    /// `ol_alloc_type_t` is `AllocType`, and `olMemAlloc` is `MemAlloc`.
    pub fn rust_name(&self, c_name: &str) -> Ident {
        let stem = self.stem(c_name);
        let stem = stem.unwrap_or_else(|| panic!("{c_name} is neither C's nor the API's"));
        camel(stem.trim_end_matches("_t"))
    }

    /// The name without its prefix, if it is one of the API's.
    pub fn stem<'a>(&self, c_name: &'a str) -> Option<&'a str> {
        self.line().find_map(|api| c_name.strip_prefix(&api.prefix))
    }

    /// The type of a value that is known to be valid.
    pub fn checked(&self, ty: &CType) -> TokenStream {
        ty.spell(|name| self.rust_name(name).into_token_stream())
    }

    /// The type of a value as it comes from C, where an enum may hold any number and a callback
    /// may be NULL.
    pub fn unchecked(&self, ty: &CType) -> TokenStream {
        ty.spell(|name| {
            let rust = self.rust_name(name);
            match self.kind(&name.into()) {
                Kind::Enum => quote!(Raw<#rust>),
                Kind::Callback(_) => quote!(Option<#rust>),
                _ => quote!(#rust),
            }
        })
    }

    pub fn may_throw(&self, function: &Function) -> bool {
        let mut kinds = function.params.iter().map(|param| self.kind(&param.ty));
        kinds.any(|kind| matches!(kind, Kind::Callback(it) if it.may_throw))
    }
}

pub fn ident(name: &str) -> Ident {
    match name {
        "type" => format_ident!("r#{name}"),
        _ => format_ident!("{name}"),
    }
}

pub fn camel(name: &str) -> Ident {
    ident(&name.to_upper_camel_case())
}

pub fn snake(name: &str) -> Ident {
    ident(&name.to_snake_case())
}

pub fn abi(may_throw: bool) -> &'static str {
    if may_throw { "C-unwind" } else { "C" }
}

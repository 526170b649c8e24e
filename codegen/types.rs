//! `types.rs`: the API's types under their Rust names.

use std::collections::HashSet;

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::Spec;
use super::ctype::{CType, abi, camel, snake};
use super::docs::comment;
use super::spec::{Api, Callback, Enum, Enumerator, Field, Handle, Items, Struct};

/// Each type once, with the group that describes it. Releases and twins share their Rust types.
pub struct Types<'a> {
    pub handles: Vec<(&'a Api, &'a Handle)>,
    pub enums: Vec<(&'a Api, &'a Enum)>,
    pub structs: Vec<(&'a Api, &'a Struct)>,
    spec: &'a Spec,
}

impl<'a> Types<'a> {
    pub fn of(spec: &'a Spec) -> Self {
        let mut handles = newest(spec, |it| &it.handles, |it| &it.name);
        handles.retain(|(_, it)| !it.header_only);
        Self {
            handles,
            enums: newest(spec, |it| &it.enums, |it| &it.name),
            structs: newest(spec, |it| &it.structs, |it| &it.name),
            spec,
        }
    }

    /// The values that the enum has in any release.
    pub fn values(&self, of: &Enum) -> Vec<&'a Enumerator> {
        let mut seen = HashSet::new();
        let all = self.versions(of).into_iter().rev();
        Vec::from_iter((all.flat_map(|(_, it)| &it.values)).filter(|it| seen.insert(&it.name)))
    }

    /// Each value with its type, if this is an enum of properties.
    pub fn properties(&self, of: &Enum) -> Option<Vec<(&'a Enumerator, &'a CType)>> {
        let values = self.values(of).into_iter();
        values.map(|it| Some((it, it.ty.as_ref()?))).collect()
    }

    /// The enum in each release that changes its values, the oldest first.
    fn versions(&self, of: &Enum) -> Vec<(u32, &'a Enum)> {
        let all = self.spec.groups().filter_map(|api| {
            let found = api.items.enums.iter().find(|it| it.name == of.name)?;
            Some((api.release, found))
        });
        let mut all = Vec::from_iter(all);
        all.dedup_by_key(|(_, it)| Vec::from_iter(it.values.iter().map(|it| it.name.clone())));
        all
    }
}

fn newest<T>(spec: &Spec, list: fn(&Items) -> &Vec<T>, name: fn(&T) -> &String) -> Vec<(&Api, &T)> {
    let mut seen = HashSet::new();
    let groups = spec.releases.iter().rev().chain([&spec.extension]);
    let all = groups.flat_map(|api| list(&api.items).iter().map(move |it| (api, it)));
    Vec::from_iter(all.filter(|(api, it)| seen.insert(api.rust_name(name(it)))))
}

pub fn generate(spec: &Spec, types: &Types<'_>) -> TokenStream {
    let oldest = &spec.releases[0];
    let version = oldest
        .macros
        .iter()
        .filter(|it| it.name.contains("_VERSION_"));
    let version = Vec::from_iter(version.map(|it| it.value.as_str())).join(".");
    let release = Literal::u32_unsuffixed(oldest.release);
    let mut code = quote! {
        pub const API_VERSION: &str = #version;
        const OLDEST_RELEASE: u32 = #release;
    };
    code.extend(types.handles.iter().map(|(api, it)| handle(api, it)));
    code.extend((types.enums.iter()).map(|(api, it)| enumeration(types, api, it)));
    code.extend(types.structs.iter().map(|(api, it)| structure(api, it)));
    let typedefs = newest(spec, |it| &it.typedefs, |it| &it.name);
    code.extend(typedefs.iter().map(|(api, it)| typedef(api, it)));
    let callbacks = newest(spec, |it| &it.callbacks, |it| &it.name);
    code.extend(callbacks.iter().map(|(api, it)| callback(api, it)));
    code
}

fn handle(api: &Api, of: &Handle) -> TokenStream {
    let (doc, name) = (comment(&of.doc), api.rust_name(&of.name));
    quote! {
        #doc
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(transparent)]
        pub struct #name(pub usize);

        impl Nullable for #name {
            fn is_null(&self) -> bool { self.0 == 0 }
        }
    }
}

fn enumeration(types: &Types<'_>, api: &Api, of: &Enum) -> TokenStream {
    let (doc, c_name, name) = (comment(&of.doc), &of.name, api.rust_name(&of.name));
    let (values, versions) = (types.values(of), types.versions(of));
    let docs = values.iter().map(|it| comment(&it.doc));
    let c_names = values.iter().map(|it| of.c_name(&it.name));
    let variants: Vec<_> = values.iter().map(|it| camel(&it.name)).collect();
    let numbers = (0..variants.len()).map(|index| Literal::u32_unsuffixed(of.number(index)));

    let lists = versions
        .iter()
        .enumerate()
        .rev()
        .map(|(index, (since, it))| {
            let variants = it.values.iter().map(|it| camel(&it.name));
            let since = Literal::u32_unsuffixed(*since);
            match index {
                0 if versions.len() == 1 => quote!(&[#(Self::#variants),*]),
                0 => quote!({ &[#(Self::#variants),*] }),
                _ => quote!(if release() >= #since { &[#(Self::#variants),*] } else),
            }
        });
    let bits = of.bits.then(|| {
        quote!(
            const IS_BITS: bool = true;
        )
    });
    quote! {
        #doc
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u32)]
        pub enum #name { #(#docs #variants = #numbers),* }

        impl CEnum for #name {
            const C_TYPE: &str = #c_name;
            #bits

            #[inline]
            fn values() -> &'static [Self] { #(#lists)* }

            fn c_name(self) -> &'static str {
                match self { #(Self::#variants => #c_names),* }
            }
        }
    }
}

fn structure(api: &Api, of: &Struct) -> TokenStream {
    let (doc, name) = (comment(&of.doc), api.rust_name(&of.name));
    let fields = of.fields.iter().map(|field| {
        let (doc, name) = (comment(&field.doc), snake(&field.name));
        let ty = api.unchecked(&field.ty);
        quote!(#doc pub #name: #ty)
    });
    quote! {
        #doc
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(C)]
        pub struct #name { #(#fields),* }
    }
}

fn typedef(api: &Api, of: &Field) -> TokenStream {
    let (doc, name) = (comment(&of.doc), api.rust_name(&of.name));
    let ty = api.unchecked(&of.ty);
    quote!(#doc pub type #name = #ty;)
}

fn callback(api: &Api, of: &Callback) -> TokenStream {
    let (doc, name) = (comment(&of.doc), api.rust_name(&of.name));
    let abi = abi(of.may_throw);
    let params = of.params.iter().map(|param| api.checked(&param.ty));
    let returns = of.returns.iter().map(|ty| api.unchecked(ty));
    quote!(#doc pub type #name = unsafe extern #abi fn(#(#params),*) #(-> #returns)*;)
}

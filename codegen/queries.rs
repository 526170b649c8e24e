//! Info queries: the two functions that each stands for, and `queries.rs`, which ties each property
//! to the type of its value.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::ctype::camel;
use super::spec::{Api, Check, Enum, Function, Param, Query, Reply};
use super::types::Types;

pub fn functions(query: &Query) -> [Function; 2] {
    let param = |name: &str, ty: &str, doc: &str| Param {
        name: name.into(),
        ty: ty.into(),
        doc: doc.into(),
        ..Param::default()
    };
    let reply = |param, capacity: Option<&str>| Param {
        reply: Some(Reply {
            property: "PropName".into(),
            capacity: capacity.map(Into::into),
        }),
        ..param
    };
    let function = |name, doc, rest: &[Param]| {
        let property = param("PropName", &query.properties, "which property");
        Function {
            name,
            handler: query.handler.clone(),
            doc,
            starts_library: false,
            params: [&[query.subject.clone(), property], rest].concat(),
            checks: Vec::new(),
            errors: query.errors.clone(),
        }
    };

    let mut value = function(
        query.name.clone(),
        "Reads a property. Only the bytes of its value are written.".into(),
        &[
            param("PropSize", "size_t", "the bytes of room at PropValue"),
            reply(param("PropValue", "void *", "the value"), Some("PropSize")),
        ],
    );
    value.checks.push(Check {
        when: "PropSize == 0".into(),
        code: "INVALID_SIZE".into(),
    });
    let too_short = "the value is longer than PropSize";
    value.errors.insert("INVALID_SIZE".into(), too_short.into());

    let size = function(
        format!("{}Size", query.name),
        format!("Says how much room {} needs for a property.", query.name),
        &[reply(
            param(
                "PropSizeRet",
                "size_t *",
                "the bytes, a string's final NUL included",
            ),
            None,
        )],
    );
    [value, size]
}

pub fn generate(all: &Types<'_>) -> TokenStream {
    let enums = all.enums.iter();
    enums.filter_map(|(api, it)| slots(all, api, it)).collect()
}

fn slots(all: &Types<'_>, api: &Api, of: &Enum) -> Option<TokenStream> {
    let (variants, types): (Vec<_>, Vec<_>) = (all.properties(of)?.into_iter())
        .map(|(property, ty)| (camel(&property.name), api.checked(ty)))
        .unzip();
    let name = api.rust_name(&of.name);
    let slots = format_ident!("{name}Slot");
    Some(quote! {
        pub enum #slots { #(#variants(Slot<#types>)),* }

        impl Property for #name {
            type Slot = #slots;

            fn slot(self, reply: Reply) -> #slots {
                match self { #(Self::#variants => #slots::#variants(Slot::new(reply))),* }
            }
        }
    })
}

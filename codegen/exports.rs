//! `GROUP_exports.rs`: the functions that a library exports. cbindgen reads the prototypes from here.

use std::collections::BTreeSet;

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::ctype::{abi, ident};
use super::spec::{Api, Function};
use super::{Spec, calls, docs};

pub fn generate(spec: &Spec, api: &Api) -> TokenStream {
    let functions = &api.items.functions;
    let params = functions.iter().flat_map(|function| &function.params);
    let named: BTreeSet<_> = (params.map(|param| param.ty.base.as_str()))
        .filter(|name| api.stem(name).is_some())
        .chain(["ol_result_t"])
        .chain(api.is_llvms().then_some("ol_code_location_t"))
        .collect();
    let aliases = named.into_iter().map(|name| {
        let (alias, rust) = (ident(name), api.unchecked(&name.into()));
        quote! {
            #[doc = " cbindgen:ignore"]
            type #alias = #rust;
        }
    });
    let twins = functions.iter().map(|function| twins(spec, api, function));
    let release = Literal::u32_unsuffixed(api.release);
    let release = api.is_llvms().then(|| {
        quote! {
            #[doc = " cbindgen:ignore"]
            const RELEASE: u32 = #release;
        }
    });
    release.into_iter().chain(aliases).chain(twins).collect()
}

fn twins(spec: &Spec, api: &Api, function: &Function) -> TokenStream {
    let (name, abi) = (&function.name, abi(api.may_throw(function)));
    let call = calls::name(spec, api, function);
    let names: Vec<_> = function.params.iter().map(|it| ident(&it.name)).collect();
    let types: Vec<_> = function.params.iter().map(|it| it.ty.declared()).collect();

    let export = |name: &str, doc: TokenStream, extra: TokenStream, location: TokenStream| {
        let version = format!(".symver {name}, {name}@@@{}", api.symbol_version);
        let name = ident(name);
        quote! {
            #doc
            #[unsafe(no_mangle)]
            pub unsafe extern #abi fn #name(#(#names: #types,)* #extra) -> ol_result_t {
                enter(RELEASE, || calls::#call { #(#names),* }, #location)
            }
            std::arch::global_asm!(#version);
        }
    };
    let mut all = export(
        name,
        docs::function(api, function),
        quote!(),
        quote!(std::ptr::null()),
    );
    if api.is_llvms() {
        all.extend(export(
            &format!("{name}WithCodeLoc"),
            docs::comment(&format!(
                "{name}, told where it is called from. CodeLocation may be NULL."
            )),
            quote!(CodeLocation: *mut ol_code_location_t),
            quote!(CodeLocation),
        ));
    }
    all
}

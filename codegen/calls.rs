//! `calls.rs`: a struct of arguments per function, which validates them and calls the handler.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::ctype::{Kind, ident};
use super::spec::{Api, Function, Param};
use super::{Spec, checks, trace};

pub fn generate(spec: &Spec) -> TokenStream {
    let mut code = TokenStream::new();
    for api in spec.groups() {
        for function in &api.items.functions {
            if first_with(spec, api, function).release == api.release {
                code.extend(call(api, function, &name(spec, api, function)));
            }
        }
    }
    code
}

/// `olInit` of 23 is `Init23`, and `olxMemcpy2D` is `Memcpy2DExt`. Releases that agree on a
/// function share the struct of the first.
pub fn name(spec: &Spec, api: &Api, function: &Function) -> Ident {
    let stem = api.rust_name(&function.name);
    match api.is_llvms() {
        true => format_ident!("{stem}{}", first_with(spec, api, function).release),
        false => format_ident!("{stem}Ext"),
    }
}

/// The oldest group that has the same code for the function.
fn first_with<'a>(spec: &'a Spec, api: &'a Api, function: &Function) -> &'a Api {
    let code = |api, function| call(api, function, &ident("Any")).to_string();
    let agrees = |other: &&'a Api| {
        let mut functions = other.items.functions.iter();
        functions.any(|it| it.name == function.name && code(other, it) == code(api, function))
    };
    spec.groups().find(agrees).unwrap_or(api)
}

fn call(api: &Api, function: &Function, name: &Ident) -> TokenStream {
    let (c_name, params) = (&function.name, &function.params);
    let fields: Vec<_> = params.iter().map(|param| ident(&param.name)).collect();
    let types = params.iter().map(|param| api.unchecked(&param.ty));
    let unpack = (!fields.is_empty()).then(|| quote!(let Self { #(#fields),* } = self;));
    let unused = params.iter().filter(|param| param.unused);
    let unused = unused.map(|param| ident(&param.name));

    let starts = (function.starts_library).then(|| {
        quote!(
            const STARTS_LIBRARY: bool = true;
        )
    });
    let throws = (api.may_throw(function)).then(|| {
        quote!(
            const MAY_THROW: bool = true;
        )
    });
    let checks = checks::in_order(api, function);
    let checks = checks.iter().map(checks::Validation::statement);
    let handle = handle(api, function);
    let labels = params.iter().map(|param| &param.name);
    let shown = params.iter().map(|param| trace::argument(api, param));

    quote! {
        #[derive(Clone, Copy)]
        pub struct #name { #(pub #fields: #types),* }

        impl Call for #name {
            const NAME: &str = #c_name;
            #starts
            #throws

            #[inline(always)]
            unsafe fn run(self) -> Result<()> {
                #unpack
                #(_ = #unused;)*
                #(#checks)*
                #handle
            }

            unsafe fn arguments(self) -> Vec<(&'static str, String)> {
                #unpack
                Vec::from([#((#labels, #shown)),*])
            }
        }
    }
}

/// Calls the handler, and stores what it returns.
fn handle(api: &Api, function: &Function) -> TokenStream {
    let params = &function.params;
    let handler: syn::Path = syn::parse_str(&function.handler)
        .unwrap_or_else(|cause| panic!("the handler of {}: {cause}", function.name));
    let companions: Vec<_> = params.iter().flat_map(Param::companions).collect();
    let arguments = (params.iter())
        .filter(|param| !param.out && !param.unused && !companions.contains(&&param.name))
        .map(|param| argument(api, param));
    let call = quote!(api::#handler(#(#arguments),*));

    match params.iter().find(|param| param.out) {
        Some(out) => {
            let is_handle = |ty| matches!(api.kind(&ty), Kind::Handle);
            let into = out
                .ty
                .pointee()
                .is_some_and(is_handle)
                .then(|| quote!(.into()));
            let (is_optional, out) = (out.optional, ident(&out.name));
            match is_optional {
                true => quote! {
                    let answer = #call? #into;
                    if !#out.is_null() { #out.write_unaligned(answer); }
                    Ok(())
                },
                false => quote!(#out.write_unaligned(#call? #into); Ok(())),
            }
        }
        None => call,
    }
}

fn argument(api: &Api, param: &Param) -> TokenStream {
    let (label, name) = (&param.name, ident(&param.name));
    if param.raw {
        return quote!(#name);
    }
    if let Some(reply) = &param.reply {
        let property = ident(&reply.property);
        return match reply.capacity.as_deref().map(ident) {
            Some(capacity) => quote!(Query::value(#property, #name, #capacity)),
            None => quote!(Query::size(#property, #name)),
        };
    }
    if let Some(len) = param.extent.as_deref().map(ident) {
        return quote!(extent(#label, #name, #len)?);
    }
    match (api.kind(&param.ty), param.slice.as_deref().map(ident)) {
        (Kind::Address, Some(len)) => quote!(slice(#label, #name.cast::<u8>(), #len)?),
        (_, Some(len)) => quote!(items(#label, #name, #len)?),
        (Kind::Handle, _) if param.optional => quote!((!#name.is_null()).then_some(#name.into())),
        (Kind::Handle, _) => quote!(#name.into()),
        (Kind::Enum, _) => quote!(#name.check()?),
        (Kind::Callback(_), _) => quote!(#name.expect("validated above")),
        (Kind::Text, _) => quote!(std::ffi::CStr::from_ptr(#name)),
        (Kind::Pointer(_), _) => quote!(#name.read_unaligned()),
        (Kind::Plain | Kind::Bool | Kind::Address, _) => quote!(#name),
    }
}

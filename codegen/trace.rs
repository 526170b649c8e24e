//! `trace.rs`: how `OFFLOAD_TRACE` shows each type, and each argument of a call.

use proc_macro2::TokenStream;
use quote::quote;

use super::ctype::{CType, Kind, camel, ident, snake};
use super::spec::{Api, Enum, Param, Struct};
use super::types::Types;

pub fn generate(all: &Types<'_>) -> TokenStream {
    let handles = all.handles.iter().map(|(api, it)| {
        let name = api.rust_name(&it.name);
        quote!(impl Show for #name { fn show(self) -> String { address(self.0) } })
    });
    let structs = all.structs.iter().filter_map(|(api, it)| fields(api, it));
    let properties = (all.enums.iter()).filter_map(|(api, it)| values(all, api, it));
    handles.chain(structs).chain(properties).collect()
}

/// No traced argument is a struct with pointers.
fn fields(api: &Api, of: &Struct) -> Option<TokenStream> {
    if of.fields.iter().any(|field| field.ty.pointee().is_some()) {
        return None;
    }
    let (c_name, name) = (&of.name, api.rust_name(&of.name));
    let labels = of.fields.iter().map(|field| &field.name);
    let fields = of.fields.iter().map(|field| snake(&field.name));
    Some(quote! {
        impl Show for #name {
            fn show(self) -> String {
                structure(#c_name, &[#((#labels, self.#fields.show())),*])
            }
        }
    })
}

fn values(all: &Types<'_>, api: &Api, of: &Enum) -> Option<TokenStream> {
    let name = api.rust_name(&of.name);
    let arms = all.properties(of)?.into_iter().map(|(property, ty)| {
        let (variant, stored) = (camel(&property.name), stored(api, ty));
        match api.kind(ty) {
            Kind::Text => quote!(Self::#variant => text(value.cast(), capacity)),
            Kind::Address => quote!(Self::#variant => address_value(value, capacity)),
            Kind::Handle => quote!(Self::#variant => sized_value::<Hex>(value, capacity)),
            _ => quote!(Self::#variant => sized_value::<#stored>(value, capacity)),
        }
    });
    Some(quote! {
        impl ShowValue for #name {
            unsafe fn show_value(self, value: *const c_void, capacity: usize) -> String {
                match self { #(#arms),* }
            }
        }
    })
}

/// A type that any bytes in the program's memory are valid for.
fn stored(api: &Api, ty: &CType) -> TokenStream {
    match api.kind(ty) {
        Kind::Bool => quote!(u8),
        _ => api.unchecked(ty),
    }
}

/// An expression for the text of an argument.
pub fn argument(api: &Api, param: &Param) -> TokenStream {
    let name = ident(&param.name);
    if let Some(reply) = &param.reply
        && let Some(capacity) = reply.capacity.as_deref().map(ident)
    {
        let property = ident(&reply.property);
        return quote!(trace::property_value(#property, #name, #capacity));
    }
    match (api.kind(&param.ty), param.slice.as_deref().map(ident)) {
        (Kind::Callback(_), _) => quote!(trace::Hex(#name.map_or(0, |it| it as usize)).show()),
        // Only the handler knows how much of it there is.
        (Kind::Pointer(_), _) if param.raw => quote!(trace::address(#name.addr())),
        (Kind::Text, _) => quote!(trace::text(#name, usize::MAX)),
        (Kind::Pointer(_), Some(len)) => quote!(trace::pointee(#name, #len > 0)),
        (Kind::Pointer(to), None) if matches!(api.kind(&to), Kind::Bool) => {
            quote!(trace::pointee(#name.cast::<u8>(), true))
        }
        (Kind::Pointer(_), None) => quote!(trace::pointee(#name, true)),
        _ => quote!(#name.show()),
    }
}

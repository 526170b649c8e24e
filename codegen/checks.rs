//! What is checked before a handler runs. The order and the wording are LLVM's, since programs see
//! both: conditions on values, then handles, then pointers.

use proc_macro2::TokenStream;
use quote::quote;

use super::ctype::{Kind, camel};
use super::spec::{Api, Function, Param};

pub struct Validation {
    pub code: String,
    /// The call fails if this holds, and the error quotes it.
    when: String,
    only_if: Option<String>,
}

pub fn in_order(api: &Api, function: &Function) -> Vec<Validation> {
    let values = function.checks.iter().map(|check| Validation {
        code: check.code.clone(),
        when: check.when.clone(),
        only_if: None,
    });
    let (mut handles, mut pointers) = (Vec::new(), Vec::new());
    for param in function.params.iter().filter(|param| !param.optional) {
        match api.kind(&param.ty) {
            Kind::Plain | Kind::Bool | Kind::Enum => {}
            Kind::Handle => handles.push(not_null(param, "INVALID_NULL_HANDLE")),
            Kind::Callback(_) | Kind::Address | Kind::Text | Kind::Pointer(_) => {
                pointers.push(not_null(param, "INVALID_NULL_POINTER"));
            }
        }
    }
    values.chain(handles).chain(pointers).collect()
}

fn not_null(param: &Param, code: &str) -> Validation {
    Validation {
        code: code.into(),
        when: format!("NULL == {}", param.name),
        only_if: param.required_if.clone(),
    }
}

impl Validation {
    pub fn describe(&self) -> String {
        match &self.only_if {
            Some(only_if) => format!("`{only_if} && {}`", self.when),
            None => format!("`{}`", self.when),
        }
    }

    pub fn statement(&self) -> TokenStream {
        let (code, text, when) = (camel(&self.code), &self.when, condition(&self.when));
        let only_if = self.only_if.as_deref().map(condition).into_iter();
        quote!(refuse_if(#(#only_if &&)* #when, Errc::#code, #text)?;)
    }
}

/// Rewrites each comparison of a name with `NULL`.
fn condition(text: &str) -> TokenStream {
    let rust = match text.strip_prefix("NULL == ") {
        Some(name) => format!("{name}.is_null()"),
        None => text.replace(" == NULL", ".is_null()"),
    };
    let parsed = syn::parse_str::<syn::Expr>(&rust);
    let parsed = parsed.unwrap_or_else(|cause| panic!("`{text}`: {cause}"));
    quote!(#parsed)
}

//! Writes the description of a user's kernel, by which Python calls it.

use crate::options::Shape;
use crate::signature::{Argument, Role, Signature};
use crate::traits::Head;
use proc_macro2::TokenStream;
use quote::quote;
use syn::Ident;
use syn::ext::IdentExt;

fn described(Argument { role, kind, name }: &Argument) -> TokenStream {
    let argument = quote!(::samebits_kernels::export::Argument);
    let name = name.as_ref().map(|name| name.unraw().to_string()).unwrap_or_default();
    let role = match role {
        Role::Param | Role::Row => return quote!(#argument::param::<#kind>(#name)),
        Role::Index => return quote!(#argument::index::<#kind>(#name)),
        Role::Table | Role::Over => "table",
        Role::Input => "input",
        Role::InPlace | Role::Around => "updated",
    };
    quote!(#argument::array::<#kind>(#name, #role))
}

pub fn export(signature: &Signature, name: &Ident, head: &Head) -> TokenStream {
    let is_built_in = signature.instances.iter().any(|instance| instance.ptx.is_some());
    if is_built_in || matches!(signature.shape, Shape::Map) {
        return quote!();
    }
    let (Head { generics, kernel, bounds }, root) = (head, quote!(::samebits_kernels));
    let (function, module) = (signature.function.sig.ident.to_string(), signature.shape.module());
    let shape = quote!(#root::shapes::#module::RawShape);
    let docs = signature.function.attrs.iter().filter(|attribute| attribute.path().is_ident("doc"));
    let docs = docs.filter_map(|doc| Some(&doc.meta.require_name_value().ok()?.value));
    let (arguments, outputs) = (signature.arguments.iter().map(described), signature.outputs());
    let (axes, result) = (&signature.axes_and_reach[0], &signature.result);
    let total = match &signature.shape {
        Shape::Reduce(reducer) => {
            vec![quote!(<#root::reduce::#reducer as #root::reduce::Reducer<#result>>::Total)]
        }
        Shape::Stencil => vec![quote!(#root::Stepped)],
        _ => vec![],
    };
    let instances = signature.instances.iter().map(|instance| {
        let arguments = &instance.arguments;
        let words: Vec<_> = arguments.iter().map(TokenStream::to_string).collect();
        let text = if words.is_empty() { String::new() } else { format!("<{}>", words.join(", ")) };
        let instance = quote!(#name<#(#arguments),*>);
        quote! {
            #root::export_kernel!(::core::option::Option::Some(
                &#root::export::Export::of::<#instance, #shape>(<#instance>::SAMEBITS_FUNCTION, #text)
            ));
        }
    });
    quote! {
        #[cfg(target_os = "linux")]
        const _: () = {
            impl #generics #kernel #bounds {
                const SAMEBITS_FUNCTION: #root::export::Function = #root::export::Function {
                    path: concat!(module_path!(), "::", #function),
                    line: line!(),
                    doc: concat!(#(#docs, "\n"),*),
                    shape: stringify!(#module),
                    axes: #axes,
                    arguments: &[
                        #(#arguments,)*
                        #(#root::export::Argument::array::<#outputs>("", "output"),)*
                        #(#root::export::Argument::array::<#total>("", "total"),)*
                    ],
                };
            }
            #(#instances)*
        };
    }
}

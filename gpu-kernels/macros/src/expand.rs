//! Writes all that `#[kernel]` adds to a function: a type, its traits, its launch and its entries.

use crate::export::export;
use crate::launch::launch;
use crate::options::Instance;
use crate::signature::Signature;
use crate::traits::{Head, traits};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::Ident;

pub fn kernel(signature: Signature) -> TokenStream {
    let Signature { function, generics, .. } = &signature;
    let name = &function.sig.ident;
    let kernel = Ident::new(&camel_case(&name.to_string()), name.span());
    let docs = function.attrs.iter().filter(|attribute| attribute.path().is_ident("doc"));
    let origin = format!(" This type names the kernel `{name}` in a launch.");
    let visibility = &function.vis;
    let types = generics.type_params().map(|generic| &generic.ident);
    let body = (!generics.params.is_empty())
        .then(|| quote!(#generics (::core::marker::PhantomData<(#(#types,)*)>)));
    let bounds = &generics.where_clause;
    let head = Head::of(&signature, &kernel);
    let (traits, launch) = (traits(&signature, &head), launch(&signature, &head));
    let export = export(&signature, &kernel, &head);
    let entries = signature.instances.iter().map(|instance| entry(&signature, &kernel, instance));
    quote! {
        #[inline(always)]
        #function

        #(#docs)*
        #[doc = ""]
        #[doc = #origin]
        #visibility struct #kernel #body #bounds;

        #traits
        #launch
        #(#entries)*
        #export
    }
}

fn camel_case(snake_case: &str) -> String {
    let capitalised = |word: &str| {
        let mut letters = word.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>()
    };
    snake_case.split('_').map(capitalised).collect()
}

/// An instance's entry, named after the function and its generic arguments: `det_f64_3`.
fn entry(signature: &Signature, kernel: &Ident, instance: &Instance) -> TokenStream {
    let arguments = &instance.arguments;
    let name = arguments.iter().fold(signature.function.sig.ident.clone(), |name, argument| {
        let word = argument.to_string().to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        format_ident!("{name}_{word}", span = name.span())
    });
    let shape = signature.shape.module();
    let ptx = instance.ptx.iter();
    quote!(::samebits_kernels::own_entry!(#kernel<#(#arguments),*>: #shape as #name #(in #ptx)*);)
}

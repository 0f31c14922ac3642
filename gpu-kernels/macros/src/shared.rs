//! From a struct or enum to a type that crosses to a device.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Data, DataEnum, DeriveInput, Error, Fields, Result};

pub fn expand(item: &DeriveInput) -> Result<TokenStream> {
    if !item.generics.params.is_empty() {
        return Err(Error::new(item.generics.span(), "a shared type cannot be generic, or borrow"));
    }
    match &item.data {
        Data::Struct(data) => Ok(of_struct(item, &data.fields)),
        Data::Enum(data) if data.variants.iter().all(|variant| variant.fields.is_empty()) => {
            Ok(of_enum(item, data))
        }
        _ => Err(Error::new(
            item.ident.span(),
            "a shared type is a struct, or an enum without fields: pass their values as further #[param]s",
        )),
    }
}

fn of_struct(item: &DeriveInput, fields: &Fields) -> TokenStream {
    let (name, root) = (&item.ident, quote!(::samebits_kernels));
    let shared = |kind: &syn::Type| quote_spanned!(kind.span() => <#kind as #root::Shared>);
    let shared: Vec<_> = fields.iter().map(|field| shared(&field.ty)).collect();
    let (members, kinds): (Vec<_>, _) =
        (fields.members().collect(), fields.iter().map(|field| &field.ty));
    let names: String =
        members.iter().map(|field| format!("{} ", field.to_token_stream())).collect();
    let padded = format!("`{name}` has padding: put its widest fields first, and fill out its end");
    quote! {
        #[repr(C)]
        #[derive(Clone, Copy, Debug, PartialEq)]
        #item

        const _: () = assert!(size_of::<#name>() == 0 #(+ size_of::<#kinds>())*, #padded);

        // SAFETY: C's layout with no padding, of fields that `canonical` requires to be `Pod`.
        unsafe impl #root::bytemuck::Zeroable for #name {}
        // SAFETY: likewise.
        unsafe impl #root::bytemuck::Pod for #name {}

        impl #root::Shared for #name {
            const LAYOUT: u64 = #root::shared::layout::of_type::<Self>(#names, &[#(#shared::LAYOUT),*]);

            #[inline(always)]
            fn canonical(self) -> Self {
                Self { #(#members: #shared::canonical(self.#members),)* }
            }
        }
    }
}

fn of_enum(item: &DeriveInput, data: &DataEnum) -> TokenStream {
    let (name, root) = (&item.ident, quote!(::samebits_kernels));
    let has_repr = item.attrs.iter().any(|attribute| attribute.path().is_ident("repr"));
    let repr = (!has_repr).then(|| quote!(#[repr(i32)]));
    let variants = data.variants.iter().map(|variant| {
        let conditions = variant.attrs.iter().filter(|attribute| attribute.path().is_ident("cfg"));
        let variant = &variant.ident;
        quote! {
            #(#conditions)*
            #root::shared::layout::of_type::<Self>(stringify!(#variant), &[Self::#variant as u64])
        }
    });
    quote! {
        #repr
        #[derive(Clone, Copy, Debug, PartialEq)]
        #item

        // SAFETY: it is an integer, whose size and values are hashed.
        unsafe impl #root::shared::Param for #name {
            #root::param_as_itself!(#root::shared::layout::combine(&[#(#variants),*]));
        }
    }
}

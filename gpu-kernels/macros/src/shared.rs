//! Expands `#[shared]`, which lets a struct or enum cross to a device.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::Parser;
use syn::spanned::Spanned;
use syn::{Data, DataEnum, DeriveInput, Error, Expr, Fields, Result};

pub fn expand(options: TokenStream, item: &DeriveInput) -> Result<TokenStream> {
    if !item.generics.params.is_empty() {
        return Err(Error::new(item.generics.span(), "a shared type cannot be generic, or borrow"));
    }
    let mut expanded = match &item.data {
        Data::Struct(data) => of_struct(item, &data.fields),
        Data::Enum(data) if data.variants.iter().all(|variant| variant.fields.is_empty()) => {
            of_enum(item, data)
        }
        _ => {
            let rule = "a shared type is a struct, or an enum without fields: pass their values \
                        as further #[param]s";
            return Err(Error::new(item.ident.span(), rule));
        }
    };
    let read_option = syn::meta::parser(|option| {
        if !option.path.is_ident("bytes") {
            return Err(option.error("the only option is bytes = N"));
        }
        let (name, bytes): (_, Expr) = (&item.ident, option.value()?.parse()?);
        expanded.extend(quote! {
            const _: () = assert!(size_of::<#name>() == #bytes && align_of::<#name>() <= 8);
        });
        Ok(())
    });
    read_option.parse2(options).map(|()| expanded)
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

        // SAFETY: every field is `Shared`, as `canonical` below requires, and so may be all zeros.
        unsafe impl #root::bytemuck::Zeroable for #name {}
        // SAFETY: the fields are `Pod`, in C's layout, and the assertion above rules out padding.
        unsafe impl #root::bytemuck::Pod for #name {}

        impl #root::Shared for #name {
            const LAYOUT: u64 = #root::shared::layout::of_type::<Self>(#names, &[#(#shared::LAYOUT),*]);
            const TYPE: #root::shared::Type = #root::shared::Type::Struct(
                concat!(module_path!(), "::", stringify!(#name)),
                &[#((stringify!(#members), #shared::TYPE)),*],
            );

            #[inline(always)]
            fn canonical(self) -> Self {
                Self { #(#members: #shared::canonical(self.#members),)* }
            }

            #[inline(always)]
            fn distance(self, _other: Self) -> f64 {
                let most = 0.0;
                #(let most = #root::shared::farther(most, #shared::distance(self.#members, _other.#members));)*
                most
            }
        }
    }
}

fn of_enum(item: &DeriveInput, data: &DataEnum) -> TokenStream {
    let (name, root) = (&item.ident, quote!(::samebits_kernels));
    let has_repr = item.attrs.iter().any(|attribute| attribute.path().is_ident("repr"));
    let repr = (!has_repr).then(|| quote!(#[repr(i32)]));
    let conditions = |variant: &syn::Variant| {
        let conditions = variant.attrs.iter().filter(|attribute| attribute.path().is_ident("cfg"));
        quote!(#(#conditions)*)
    };
    let conditions: Vec<_> = data.variants.iter().map(conditions).collect();
    let variants: Vec<_> = data.variants.iter().map(|variant| &variant.ident).collect();
    quote! {
        #repr
        #[derive(Clone, Copy, Debug, PartialEq)]
        #item

        // SAFETY: an enum without fields is an integer, and `LAYOUT` hashes its size and values.
        unsafe impl #root::shared::Param for #name {
            const LAYOUT: u64 = #root::shared::layout::combine(&[#(
                #conditions
                #root::shared::layout::of_type::<Self>(stringify!(#variants), &[Self::#variants as u64])
            ),*]);
            const TYPE: #root::shared::Type = #root::shared::Type::Enum(
                concat!(module_path!(), "::", stringify!(#name)),
                size_of::<Self>(),
                &[#(#conditions (stringify!(#variants), Self::#variants as i128)),*],
            );
        }
    }
}

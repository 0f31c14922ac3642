//! The attributes that declare a kernel and its types. Use them through `samebits_kernels`.

mod expand;
mod signature;

use proc_macro::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, ItemFn, ItemStruct, parse_macro_input};

/// Makes a function a kernel, under a type of its name in camel case: `fn free_fall` is `FreeFall`.
///
/// | Argument | Meaning |
/// |---|---|
/// | `x: T`, one or two | An element of each input |
/// | `#[param] p: T`, at most one | The same for every element; a struct holds several |
/// | `table: &[T]`, up to four | A whole read-only array |
/// | `#[over] c: T`, at most one | Each element of one more table. The function gives an `f64`, and the output is the `Least` of them |
///
/// | Option | Meaning |
/// |---|---|
/// | none | An output for each element, by `Device::run` |
/// | `sum` | The correctly rounded sum of the results, by `Device::reduce` |
/// | `argmin` | The index and value of the least result |
/// | `histogram = N` | How many results fall in each of N bins; `None` is in none |
/// | `f32`, `f64` | For a function with one type parameter, the types to compile it for |
#[proc_macro_attribute]
pub fn kernel(options: TokenStream, function: TokenStream) -> TokenStream {
    let function = parse_macro_input!(function as ItemFn);
    signature::read(options.into(), function)
        .map_or_else(Error::into_compile_error, expand::kernel)
        .into()
}

/// Makes a struct one that crosses to a device: plain data in C's layout, with no padding.
///
/// It also derives `Clone`, `Copy`, `Debug` and `PartialEq`.
#[proc_macro_attribute]
pub fn shared(_: TokenStream, item: TokenStream) -> TokenStream {
    let item = parse_macro_input!(item as ItemStruct);
    if !item.generics.params.is_empty() {
        return Error::new(item.generics.span(), "a shared struct cannot be generic, or borrow")
            .into_compile_error()
            .into();
    }
    let (name, members) = (&item.ident, item.fields.members());
    let canonical = item.fields.iter().zip(members).map(|(field, member)| {
        let kind = &field.ty;
        quote_spanned!(kind.span() => #member: <#kind as ::samebits_kernels::Shared>::canonical(self.#member))
    });
    let kinds = item.fields.iter().map(|field| &field.ty);
    let padded = format!("`{name}` has padding: put its widest fields first, and fill out its end");
    quote! {
        #[repr(C)]
        #[derive(Clone, Copy, Debug, PartialEq)]
        #item

        const _: () = assert!(size_of::<#name>() == 0 #(+ size_of::<#kinds>())*, #padded);

        // SAFETY: C's layout with no padding, of fields that `canonical` requires to be `Pod`.
        unsafe impl ::samebits_kernels::bytemuck::Zeroable for #name {}
        // SAFETY: likewise.
        unsafe impl ::samebits_kernels::bytemuck::Pod for #name {}

        impl ::samebits_kernels::Shared for #name {
            #[inline(always)]
            fn canonical(self) -> Self {
                Self { #(#canonical,)* }
            }
        }
    }
    .into()
}

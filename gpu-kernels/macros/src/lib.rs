//! The attributes that declare a kernel and its types. Use them through `samebits_kernels`.

mod dependencies;
mod expand;
mod shared;
mod signature;

use proc_macro::TokenStream;
use syn::{DeriveInput, Error, Ident, ItemFn, parse_macro_input};

/// Makes a function a kernel, under a type of its name in camel case: `fn free_fall` is `FreeFall`.
///
/// | Argument | Meaning |
/// |---|---|
/// | `x: T`, one or two | An element of each input |
/// | `#[param] p: T` | The same for every element. A launch takes several as a tuple |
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
/// On an enum without fields, it makes that a type for a `#[param]`. It also derives `Clone`, `Copy`,
/// `Debug` and `PartialEq`.
#[proc_macro_attribute]
pub fn shared(_: TokenStream, item: TokenStream) -> TokenStream {
    let item = parse_macro_input!(item as DeriveInput);
    shared::expand(&item).unwrap_or_else(Error::into_compile_error).into()
}

/// Refuses the named kernel if the host has a dependency in another form than the kernels have.
#[doc(hidden)]
#[proc_macro]
pub fn check_dependencies(kernel: TokenStream) -> TokenStream {
    let kernel = parse_macro_input!(kernel as Ident);
    let refuse = |why| Error::new(kernel.span(), format!("kernel `{kernel}` {why}"));
    dependencies::mismatch().map(|why| refuse(why).into_compile_error()).unwrap_or_default().into()
}

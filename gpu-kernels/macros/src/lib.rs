//! The attributes that declare a kernel and its types. Use them through `samebits_kernels`.

mod dependencies;
mod expand;
mod options;
mod shared;
mod signature;

use proc_macro::TokenStream;
use signature::Signature;
use syn::{DeriveInput, Error, Ident, ItemFn, parse_macro_input};

/// Makes a function of one element a kernel, which can be launched on whole arrays.
///
/// A launch names the kernel by a type, whose name is the function's in camel case: `fn free_fall`
/// is `FreeFall`. The function can still be called as usual.
///
/// | Argument | Meaning |
/// |---|---|
/// | `x: T`, one or two | An element of each input |
/// | `#[param] p: T` | A value that is the same for every element. A launch takes several as a tuple |
/// | `table: &[T]`, up to four | A whole read-only array |
/// | `#[over] c: T`, at most one | Each element of one more table in turn. The function returns an `f64`, and the output is the `Least` of those |
/// | `#[row] row: usize` | The row of the output, in a `map` kernel |
///
/// | Option | Meaning |
/// |---|---|
/// | none | `Device::run` writes an output for each element. A function that returns a pair has two outputs |
/// | `sum` | `Device::reduce` gives the correctly rounded sum of the results |
/// | `argmin`, `argmax` | `Device::reduce` gives the index and value of the least or greatest result |
/// | `histogram = N` | `Device::reduce` counts the results that fall in each of N bins; `None` is in no bin |
/// | `map` | `Device::map` writes several rows of outputs from one input |
/// | `T = [f32, f64]`, `N = 3` | The values of a generic parameter. Every combination is compiled |
/// | `f32`, `f64` | The same as `T = [f32, f64]`, for a function with one generic parameter |
/// | `ptx = "name"` | For samebits' built-in kernels only: the committed PTX file that holds the kernel |
///
/// A further `#[kernel(...)]` on the same function lists more combinations.
///
/// A function with a `const CAREFUL: bool` parameter returns an `Attempt`, and has two forms. The
/// quick form runs first, and the careful one only on the elements that the quick one is not sure of.
#[proc_macro_attribute]
pub fn kernel(options: TokenStream, function: TokenStream) -> TokenStream {
    let function = parse_macro_input!(function as ItemFn);
    Signature::read(options.into(), function)
        .map_or_else(Error::into_compile_error, expand::kernel)
        .into()
}

/// Lets a struct cross between the host and a device, as plain data in C's layout with no padding.
///
/// On an enum without fields, it makes that a type for a `#[param]`. It also derives `Clone`, `Copy`,
/// `Debug` and `PartialEq`.
///
/// `#[shared(bytes = N)]` also asserts, for every target, that the type has that size and an
/// alignment of at most 8.
#[proc_macro_attribute]
pub fn shared(options: TokenStream, item: TokenStream) -> TokenStream {
    let item = parse_macro_input!(item as DeriveInput);
    shared::expand(options.into(), &item).unwrap_or_else(Error::into_compile_error).into()
}

/// Fails to compile, naming the kernel, if a dependency has other features or another revision in the
/// host's build than in the kernels' build.
#[doc(hidden)]
#[proc_macro]
pub fn check_dependencies(kernel: TokenStream) -> TokenStream {
    let kernel = parse_macro_input!(kernel as Ident);
    let refuse = |why| Error::new(kernel.span(), format!("kernel `{kernel}` {why}"));
    dependencies::mismatch().map(|why| refuse(why).into_compile_error()).unwrap_or_default().into()
}

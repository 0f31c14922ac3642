//! The attributes that declare a kernel and its types. Use them through `samebits_kernels`.

mod dependencies;
mod expand;
mod export;
mod launch;
mod options;
mod shared;
mod signature;
mod traits;

use proc_macro::TokenStream;
use signature::Signature;
use syn::{DeriveInput, Error, Ident, ItemFn, parse_macro_input};

/// Makes a function of one item a kernel, which can be launched on whole arrays.
///
/// The kernel is a type, whose name is the function's in camel case: `fn free_fall` is launched by
/// `FreeFall::launch(&device, …)`. That takes the function's own arguments in order, and then any outputs.
/// The function can still be called as usual.
///
/// | Argument | The function gets | The launch takes |
/// |---|---|---|
/// | `x: T` | The item's element of an input | `&array` |
/// | `x: &mut T` | The item's element of an array that is updated in place | `&mut array` |
/// | `#[index] i: u32`, or `[i, j]: [u32; 2]` | The item's place in a range of up to three axes | The range's size |
/// | `#[param] p: T` | A value that is the same for every item | The value |
/// | `table: &[T]` | A whole read-only array | `&array` |
/// | `#[over] c: T` | Each element of a table in turn. It returns an `f64`, and the output is the `Least` of those | `&array` |
/// | `u: Around<T>` | In a stencil, the cells around the item's | `&mut array`, and last a `Grid` and the `Steps` |
///
/// | Option | What the launch does with the function's results |
/// |---|---|
/// | none | It writes them to an output. A function that returns a tuple has an output for each part |
/// | `sum` | It returns their exact sum, with each float rounded once |
/// | `min`, `max` | It returns the least or the greatest |
/// | `argmin`, `argmax` | It returns the index and value of the least or the greatest |
/// | `histogram = N` | It returns how many fall in each of N bins; `None` is in no bin |
/// | `histogram` | It writes those counts to an output, which has any number of bins |
/// | `scatter_sum` | Each is some `(cell, amount)`s, and it writes each cell's exact sum to an output |
/// | `filter` | It writes those that are `Some` to an output, in order, and returns their number |
/// | `running_sum` | It writes the sum up to each item to an output |
/// | `stencil` | They are the cells' next values, at each of many steps |
/// | `map` | There is no `launch`. `Device::map` writes rows of them from one input, and a `#[row] row: usize` is the row |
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

//! Reads the options in the parentheses of `#[kernel(...)]`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Error, Expr, Ident, Meta, MetaNameValue, Result, Token};

/// How a kernel is applied to its inputs.
pub enum Shape {
    Zip,
    Map,
    /// A reduction, by this type of the kernel crate's `reduce` module.
    Reduce(TokenStream),
    ScatterSum,
    /// A scatter of ones.
    Histogram,
    Filter,
    RunningSum,
    Stencil,
}

impl Shape {
    /// The shape's module in the kernel crate.
    pub fn module(&self) -> TokenStream {
        match self {
            Self::Zip => quote!(zip),
            Self::Map => quote!(map),
            Self::Reduce(_) => quote!(reduce),
            Self::ScatterSum | Self::Histogram => quote!(scatter),
            Self::Filter => quote!(filter),
            Self::RunningSum => quote!(scan),
            Self::Stencil => quote!(grid),
        }
    }

    /// The shape that an option of one word asks for.
    fn named(word: &str) -> Option<Self> {
        Some(match word {
            "sum" => Self::Reduce(quote!(ExactSum)),
            "min" => Self::Reduce(quote!(Bound<false>)),
            "max" => Self::Reduce(quote!(Bound<true>)),
            "argmin" => Self::Reduce(quote!(Extreme<false>)),
            "argmax" => Self::Reduce(quote!(Extreme<true>)),
            "scatter_sum" => Self::ScatterSum,
            "histogram" => Self::Histogram,
            "filter" => Self::Filter,
            "running_sum" => Self::RunningSum,
            "stencil" => Self::Stencil,
            "map" => Self::Map,
            _ => return None,
        })
    }
}

/// One compiled form of a kernel. A function that is not generic has a single one.
pub struct Instance {
    /// A value for each generic parameter, in the function's order.
    pub arguments: Vec<TokenStream>,
    /// The committed PTX file that holds it, if it is a built-in kernel.
    pub ptx: Option<Expr>,
}

/// What all of a function's `#[kernel]` attributes ask for.
#[derive(Default)]
pub struct Options {
    /// Every shape that was named. The caller refuses more than one.
    pub shapes: Vec<Shape>,
    pub instances: Vec<Instance>,
}

const KNOWN: &str = "the options are sum, min, max, argmin, argmax, histogram, histogram = N, \
                     scatter_sum, filter, running_sum, stencil, and the values of \
                     generic parameters, as in T = [f32, f64]";
const UNLISTED: &str = "a generic kernel lists the values of each generic parameter, as in \
                        #[kernel(T = [f32, f64], N = [2, 3])]";

impl Options {
    /// Reads one attribute of a function with those generic parameters.
    pub fn read(&mut self, attribute: TokenStream, generics: &[Ident]) -> Result<()> {
        let (mut lists, mut ptx) = (vec![Vec::new(); generics.len()], None);
        for option in Punctuated::<Meta, Token![,]>::parse_terminated.parse2(attribute)? {
            let word = option.path().require_ident()?;
            let value = match &option {
                Meta::NameValue(MetaNameValue { value, .. }) => Some(value),
                Meta::Path(_) => None,
                Meta::List(_) => return Err(Error::new(option.span(), KNOWN)),
            };
            let place = generics.iter().position(|generic| generic == word);
            match (&*word.to_string(), value, place) {
                ("f32" | "f64", None, _) if generics.len() == 1 => lists[0].push(quote!(#word)),
                (word, None, _) if let Some(shape) = Shape::named(word) => self.shapes.push(shape),
                ("histogram", Some(bins), _) => {
                    self.shapes.push(Shape::Reduce(quote!(Histogram<{ #bins }>)))
                }
                ("ptx", Some(file), _) => ptx = Some(file.clone()),
                (_, Some(Expr::Array(list)), Some(place)) => {
                    lists[place].extend(list.elems.iter().map(Expr::to_token_stream))
                }
                (_, Some(value), Some(place)) => lists[place].push(quote!(#value)),
                _ => return Err(Error::new(option.span(), KNOWN)),
            }
        }

        let mut combinations = vec![Vec::new()];
        for (generic, list) in generics.iter().zip(&lists) {
            if list.is_empty() {
                return Err(Error::new(generic.span(), UNLISTED));
            }
            let extended = |start: Vec<TokenStream>| {
                list.iter().map(move |value| [&start[..], std::slice::from_ref(value)].concat())
            };
            combinations = combinations.into_iter().flat_map(extended).collect();
        }
        let instance = |arguments| Instance { arguments, ptx: ptx.clone() };
        self.instances.extend(combinations.into_iter().map(instance));
        Ok(())
    }
}

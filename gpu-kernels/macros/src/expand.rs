//! From a signature to a kernel's type, its shape and its PTX entry.

use crate::signature::{Role, Signature};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Ident, Index, ReturnType};

pub fn kernel(signature: Signature) -> TokenStream {
    let function = &signature.function;
    let (name, visibility) = (function.sig.ident.to_string(), &function.vis);
    let capital = |word: &str| {
        word.chars()
            .take(1)
            .flat_map(char::to_uppercase)
            .chain(word.chars().skip(1))
            .collect::<String>()
    };
    let kernel = format_ident!(
        "{}",
        name.split('_').map(capital).collect::<String>(),
        span = function.sig.ident.span()
    );
    let doc = format!("The kernel of [`{name}`].");
    let (declaration, instances) = match function.sig.generics.type_params().next() {
        None => {
            (quote!(#kernel), instance(&signature, quote!(#kernel), &function.sig.ident, quote!()))
        }
        Some(parameter) => {
            let parameter = &parameter.ident;
            let each = signature.types.iter().map(|kind| {
                let items = instance(
                    &signature,
                    quote!(#kernel<#kind>),
                    &format_ident!("{name}_{kind}"),
                    quote!(::<#kind>),
                );
                quote!(const _: () = { type #parameter = #kind; #items };)
            });
            (quote!(#kernel<T>(::core::marker::PhantomData<T>)), each.collect())
        }
    };
    quote! {
        #[inline(always)]
        #function

        #[doc = #doc]
        #visibility struct #declaration;

        #instances
    }
}

fn instance(
    signature: &Signature,
    kernel: TokenStream,
    entry: &Ident,
    turbofish: TokenStream,
) -> TokenStream {
    let root = quote!(::samebits_kernels);
    let or_unit = |kind: Option<&syn::Type>| kind.map_or(quote!(()), |kind| quote!(#kind));
    // A lone parameter is passed as it is, and several as a tuple.
    let kinds: Vec<_> = signature.of_role(Role::Param).collect();
    let (params, mut param_values) = match kinds[..] {
        [kind] => (quote!(#kind), vec![quote!(_args.params)].into_iter()),
        _ => {
            let places = (0..kinds.len()).map(Index::from);
            let values: Vec<_> = places.map(|place| quote!(_args.params.#place)).collect();
            (quote!((#(#kinds),*)), values.into_iter())
        }
    };
    let left = or_unit(signature.of_role(Role::Input).next());
    let right = or_unit(signature.of_role(Role::Input).nth(1));
    let ReturnType::Type(_, result) = &signature.function.sig.output else {
        unreachable!("checked")
    };

    let (mut inputs, mut tables, mut over) =
        ([quote!(left), quote!(_right)].into_iter(), Vec::new(), None);
    let mut values = Vec::new();
    for (role, kind) in &signature.arguments {
        let place = Index::from(tables.len());
        tables.extend(matches!(role, Role::Table | Role::Over).then_some(kind));
        values.extend(match role {
            Role::Input => inputs.next(),
            Role::Param => param_values.next(),
            Role::Table => Some(quote!(_args.tables.#place)),
            Role::Over => {
                over = Some(place);
                Some(quote!(candidate))
            }
        });
    }
    let name = &signature.function.sig.ident;
    let (mut call, mut output) = (quote!(#name #turbofish(#(#values),*)), quote!(#result));
    if let Some(place) = over {
        call = quote!(#root::user::Least::of(_args.tables.#place, #[inline(always)] |candidate| #call));
        output = quote!(#root::user::Least);
    }

    let arguments = quote!(_args: &#root::kernel::Args<Self>, left: #left, _right: #right);
    let (shape, implementation) = match &signature.reducer {
        None => (
            quote!(zip),
            quote! {
                impl #root::shapes::zip::Zip for #kernel {
                    type Left = #left;
                    type Right = #right;
                    type Output = #output;
                    type Note = ();

                    #[inline(always)]
                    fn apply<const CAREFUL: bool>(#arguments) -> #root::kernel::Attempt<(#output, ())> {
                        #root::kernel::Attempt::sure((#call, ()))
                    }
                }
            },
        ),
        Some(reducer) => (
            quote!(fold),
            quote! {
                impl #root::user::Reduce for #kernel {
                    type Left = #left;
                    type Right = #right;
                    type Value = #output;
                    type Reducer = #root::user::#reducer;

                    #[inline(always)]
                    fn value(#arguments) -> #output {
                        #call
                    }
                }
            },
        ),
    };
    quote! {
        impl #root::kernel::Kernel for #kernel {
            type Params = #params;
            type Tables = (#(#tables,)*);
        }
        #implementation
        #root::own_entry!(#kernel: #shape as #entry);
    }
}

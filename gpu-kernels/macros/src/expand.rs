//! Writes a kernel's type, its implementation of a shape's trait, and an entry for each instance.

use crate::options::{Instance, Shape};
use crate::signature::{Argument, Role, Signature, name_of};
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::{Ident, Index, Type};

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
    let traits = traits(&signature, &kernel);
    let entries = signature.instances.iter().map(|instance| entry(&signature, &kernel, instance));
    quote! {
        #[inline(always)]
        #function

        #(#docs)*
        #[doc = ""]
        #[doc = #origin]
        #visibility struct #kernel #body #bounds;

        #traits
        #(#entries)*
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
    let shape = match signature.shape {
        Shape::Zip => quote!(zip),
        Shape::Map => quote!(map),
        Shape::Fold(_) => quote!(fold),
    };
    let ptx = instance.ptx.iter();
    quote!(::samebits_kernels::own_entry!(#kernel<#(#arguments),*>: #shape as #name #(in #ptx)*);)
}

/// A variable of the generated code, which cannot hide a function of the same name.
fn local(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

/// A call of the function, with `careful` as its `CAREFUL` parameter if it has one.
fn call(signature: &Signature, careful: TokenStream) -> TokenStream {
    let (args, header) = (local("_args"), &signature.function.sig);
    let values = signature.arguments.iter().enumerate().map(|(place, Argument { role, .. })| {
        let earlier = |roles: &[Role]| {
            let before = &signature.arguments[..place];
            Index::from(before.iter().filter(|other| roles.contains(&other.role)).count())
        };
        let (param, table) = (earlier(&[Role::Param]), earlier(&[Role::Table, Role::Over]));
        let variable = match role {
            // A lone parameter is passed as it is, and several as a tuple.
            Role::Param if signature.of_role(*role).count() == 1 => return quote!(#args.params),
            Role::Param => return quote!(#args.params.#param),
            Role::Table => return quote!(#args.tables.#table),
            Role::Input => local(["left", "_right"][earlier(&[Role::Input]).index as usize]),
            Role::Over => local("candidate"),
            Role::Row => local("_row"),
        };
        quote!(#variable)
    });
    let generics = header.generics.params.iter().map(name_of);
    let generics =
        generics.map(|name| if name == "CAREFUL" { careful.clone() } else { quote!(#name) });
    let name = &header.ident;
    quote!(#name::<#(#generics),*>(#(#values),*))
}

/// The function's final value: that of its quick form if that is sure, or else of its careful one.
fn settled(signature: &Signature) -> TokenStream {
    let [quick, careful] = [quote!(false), quote!(true)].map(|form| call(signature, form));
    if !signature.has_two_forms {
        return quick;
    }
    let attempt = local("attempt");
    quote!({
        let #attempt = #quick;
        if #attempt.sure { #attempt.value } else { #careful.value }
    })
}

/// The implementations of `Kernel` and of the shape's trait, for every instance that has an entry.
fn traits(signature: &Signature, kernel: &Ident) -> TokenStream {
    let root = quote!(::samebits_kernels);
    let [args, left, right, row, candidate, value] =
        ["_args", "left", "_right", "_row", "candidate", "value"].map(local);
    let params: Vec<_> = signature.of_role(Role::Param).collect();
    let params = if let [only] = params[..] { quote!(#only) } else { quote!((#(#params),*)) };
    let tables: Vec<_> = (signature.arguments.iter())
        .filter(|argument| matches!(argument.role, Role::Table | Role::Over))
        .collect();
    let over = tables.iter().position(|table| table.role == Role::Over).map(Index::from);
    let tables: Vec<_> = tables.iter().map(|table| &table.kind).collect();
    let [first, second] = [0, 1].map(|place| {
        signature.of_role(Role::Input).nth(place).map_or(quote!(()), |kind| quote!(#kind))
    });

    let (result, settled) = (&signature.result, settled(signature));
    let (output, attempt) = match over {
        Some(table) => (
            quote!(#root::Least),
            quote! {
                #root::Attempt::sure(
                    #root::Least::of(#args.tables.#table, #[inline(always)] |#candidate| #settled)
                )
            },
        ),
        None if signature.has_two_forms => (quote!(#result), call(signature, quote!(CAREFUL))),
        None => (quote!(#result), quote!(#root::Attempt::sure(#settled))),
    };

    let context = quote!(#args: &#root::kernel::Args<Self>);
    let (shape, needs, items) = match &signature.shape {
        Shape::Zip => {
            let (output, note, attempt) = match result {
                Type::Tuple(pair) if pair.elems.len() == 2 => {
                    let (output, note) = (&pair.elems[0], &pair.elems[1]);
                    (quote!(#output), quote!(#note), attempt)
                }
                _ => (
                    output,
                    quote!(()),
                    quote!(#attempt.map(#[inline(always)] |#value| (#value, ()))),
                ),
            };
            let items = quote! {
                type Left = #first;
                type Right = #second;
                type Output = #output;
                type Note = #note;

                #[inline(always)]
                fn apply<const CAREFUL: bool>(#context, #left: #first, #right: #second)
                    -> #root::Attempt<(#output, #note)> { #attempt }
            };
            (quote!(shapes::zip::Zip), quote!(#output: #root::Shared, #note: #root::Shared), items)
        }
        Shape::Map => {
            let items = quote! {
                type Input = #first;
                type Output = #output;

                #[inline(always)]
                fn apply<const CAREFUL: bool>(#context, #row: usize, #left: #first)
                    -> #root::Attempt<#output> { #attempt }
            };
            (quote!(shapes::map::Map), quote!(#output: #root::Shared), items)
        }
        Shape::Fold(reducer) => {
            let reducer = quote!(#root::reduce::#reducer);
            let items = quote! {
                type Left = #first;
                type Right = #second;
                type Value = #output;
                type Reducer = #reducer;

                #[inline(always)]
                fn value(#context, #left: #first, #right: #second) -> #output { #settled }
            };
            (quote!(reduce::Reduce), quote!(#reducer: #root::reduce::Reducer<#output>), items)
        }
    };

    // A generic function need not state what crossing to a device asks of its types.
    let (generics, arguments, own_bounds) = signature.generics.split_for_impl();
    let own_bounds = own_bounds.iter().flat_map(|clause| &clause.predicates);
    let bounds = (!signature.generics.params.is_empty()).then(|| {
        quote! {
            where #(#own_bounds,)* Self: #root::kernel::Entry, #params: #root::shared::Param,
                #(#tables: #root::Shared,)* #first: #root::Shared, #second: #root::Shared, #needs
        }
    });
    quote! {
        impl #generics #root::kernel::Kernel for #kernel #arguments #bounds {
            type Params = #params;
            type Tables = (#(#tables,)*);
        }

        impl #generics #root::#shape for #kernel #arguments #bounds { #items }
    }
}

//! Writes a kernel's implementations of `Kernel` and of its shape's trait, which call the function.

use crate::options::Shape;
use crate::signature::{Role, Signature, name_of};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Ident, Index, Type};

/// A variable of the generated code, which cannot hide a function of the same name.
pub fn local(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

/// The variable that holds the argument at a place.
fn variable(place: usize) -> Ident {
    local(&format!("argument_{place}"))
}

/// Joins types, patterns or values by `And`. `syntax` writes a pair of them.
fn chain(
    parts: &[TokenStream],
    syntax: fn(&TokenStream, TokenStream) -> TokenStream,
) -> TokenStream {
    match parts {
        [] => quote!(()),
        [only] => only.clone(),
        [first, rest @ ..] => syntax(first, chain(rest, syntax)),
    }
}

fn chain_of_types(parts: &[TokenStream]) -> TokenStream {
    chain(parts, |first, rest| quote!(::samebits_kernels::items::And<#first, #rest>))
}

fn chain_of_values(parts: &[TokenStream]) -> TokenStream {
    chain(parts, |first, rest| quote!(::samebits_kernels::items::And(#first, #rest)))
}

/// A lone parameter is passed as it is, and several as a tuple.
pub fn params_of(parts: &[impl ToTokens]) -> TokenStream {
    if let [only] = parts { quote!(#only) } else { quote!((#(#parts),*)) }
}

/// The pieces of an `impl` that holds for every instance which has an entry.
pub struct Head {
    pub generics: TokenStream,
    pub kernel: TokenStream,
    pub bounds: TokenStream,
}

impl Head {
    pub fn of(signature: &Signature, kernel: &Ident) -> Self {
        let (root, result) = (quote!(::samebits_kernels), &signature.result);
        let (generics, arguments, own_bounds) = signature.generics.split_for_impl();
        let own_bounds = own_bounds.iter().flat_map(|clause| &clause.predicates);
        let needs =
            signature.arguments.iter().map(|argument| match (&argument.kind, argument.role) {
                (kind, Role::Param) => quote!(#kind: #root::shared::Param),
                (kind, Role::Index) => quote!(#kind: #root::items::Coordinates),
                (_, Role::Row) => quote!(Self: Sized),
                (kind, _) => quote!(#kind: #root::Shared),
            });
        let outputs = signature.outputs();
        let result_needs = match &signature.shape {
            Shape::Zip | Shape::Map | Shape::Stencil => quote!(#(#outputs: #root::Shared,)*),
            Shape::Reduce(reducer) => {
                quote!(#result: Copy, #root::reduce::#reducer: #root::reduce::Reducer<#result>)
            }
            Shape::ScatterSum => quote!(#result: #root::shapes::scatter::Terms),
            Shape::Histogram => quote!(#result: #root::reduce::Bin),
            Shape::Filter => quote!(#result: #root::shapes::filter::Kept),
            Shape::RunningSum => quote!(#result: #root::reduce::Summable),
        };
        // A generic function need not state what crossing to a device asks of its types.
        let bounds = (!signature.generics.params.is_empty()).then(
            || quote!(where #(#own_bounds,)* Self: #root::kernel::Entry, #(#needs,)* #result_needs),
        );
        Self {
            generics: quote!(#generics),
            kernel: quote!(#kernel #arguments),
            bounds: quote!(#bounds),
        }
    }
}

/// A call of the function, with `careful` as its `CAREFUL` parameter if it has one.
fn call(signature: &Signature, careful: TokenStream) -> TokenStream {
    let (args, header) = (local("_args"), &signature.function.sig);
    let (params, tables) = (signature.places(&[Role::Param]), signature.tables());
    let values = signature.arguments.iter().enumerate().map(|(place, argument)| {
        let among = |places: &[usize]| {
            Index::from(places.iter().take_while(|&&other| other < place).count())
        };
        let (param, table, variable) = (among(&params), among(&tables), variable(place));
        match argument.role {
            Role::Param if params.len() == 1 => quote!(#args.params),
            Role::Param => quote!(#args.params.#param),
            Role::Table => quote!(#args.tables.#table),
            Role::InPlace => quote!(&mut #variable),
            Role::Index => quote!(#variable.0),
            Role::Around => quote!(::samebits_kernels::Around(#variable)),
            Role::Input | Role::Over => quote!(#variable),
            Role::Row => local("_row").into_token_stream(),
        }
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

/// An `Attempt` at the function's value, by the form that the shape's `CAREFUL` asks for.
fn attempt(signature: &Signature) -> TokenStream {
    let (root, args, settled) = (quote!(::samebits_kernels), local("_args"), settled(signature));
    let tables = signature.tables();
    match tables.iter().position(|&place| signature.arguments[place].role == Role::Over) {
        Some(table) => {
            let (candidate, table) = (variable(tables[table]), Index::from(table));
            quote! {
                #root::Attempt::sure(
                    #root::Least::over(#args.tables.#table, #[inline(always)] |&#candidate| #settled)
                )
            }
        }
        None if signature.has_two_forms => call(signature, quote!(CAREFUL)),
        None => quote!(#root::Attempt::sure(#settled)),
    }
}

/// How the arguments that differ from item to item make up a shape's `Left` and `Right`.
struct Item {
    left: TokenStream,
    right: TokenStream,
    /// The two parameters of the trait's function, which bind a variable for each argument.
    parameters: TokenStream,
}

impl Item {
    fn of(signature: &Signature) -> Self {
        let kind = |&place: &usize| match &signature.arguments[place] {
            argument if argument.role == Role::Index => {
                let kind = &argument.kind;
                quote!(::samebits_kernels::items::Index<#kind>)
            }
            argument => argument.kind.to_token_stream(),
        };
        let pattern = |&place: &usize| {
            let mutable = (signature.arguments[place].role == Role::InPlace).then(|| quote!(mut));
            let variable = variable(place);
            quote!(#mutable #variable)
        };
        let places = signature.places(&[Role::Input, Role::Index, Role::InPlace]);
        let sides: [_; 2] = places.split_at(signature.of_role(Role::Input).count().min(1)).into();
        let [left, right] =
            sides.map(|side| chain_of_types(&side.iter().map(kind).collect::<Vec<_>>()));
        let [first, rest] =
            sides.map(|side| chain_of_values(&side.iter().map(pattern).collect::<Vec<_>>()));
        Self { parameters: quote!(#first: #left, #rest: #right), left, right }
    }
}

/// The items of the trait `Zip`.
fn zip(signature: &Signature, context: &TokenStream) -> TokenStream {
    let (root, outputs) = (quote!(::samebits_kernels), signature.outputs());
    let Item { left, right, parameters } = Item::of(signature);
    let (attempt, tried) = (attempt(signature), local("attempt"));
    let results: Vec<_> =
        (0..outputs.len()).map(|place| local(&format!("output_{place}"))).collect();
    let pattern = match signature.result {
        Type::Tuple(_) => quote!((#(#results,)*)),
        _ => quote!(#(#results)*),
    };

    // A quick form that is not sure leaves the elements as they were, for the careful one.
    let in_place = signature.places(&[Role::InPlace]);
    let updated: Vec<_> = in_place.iter().copied().map(variable).collect();
    let before: Vec<_> = in_place.iter().map(|place| local(&format!("before_{place}"))).collect();
    let kept = (updated.iter().zip(&before))
        .map(|(updated, before)| quote!(if #tried.sure || CAREFUL { #updated } else { #before }));
    let notes: Vec<_> = kept.chain(results.iter().skip(1).map(Ident::to_token_stream)).collect();
    let kinds = signature.of_role(Role::InPlace).chain(outputs.iter().skip(1));
    let note = chain_of_types(&kinds.map(Type::to_token_stream).collect::<Vec<_>>());
    let output = outputs.first().map_or(quote!(()), Type::to_token_stream);
    let (result, notes) =
        (results.first().map_or(quote!(()), Ident::to_token_stream), chain_of_values(&notes));
    let in_place = in_place.len();
    quote! {
        type Left = #left;
        type Right = #right;
        type Output = #output;
        type Note = #note;
        const IN_PLACE: usize = #in_place;

        #[inline(always)]
        fn apply<const CAREFUL: bool>(#context, #parameters) -> #root::Attempt<(#output, #note)> {
            #(let #before = #updated;)*
            let #tried = #attempt;
            let #pattern = #tried.value;
            #root::Attempt { value: (#result, #notes), sure: #tried.sure }
        }
    }
}

pub fn traits(signature: &Signature, Head { generics, kernel, bounds }: &Head) -> TokenStream {
    let (root, result, args) = (quote!(::samebits_kernels), &signature.result, local("_args"));
    let implement =
        |name, items| quote!(impl #generics #root::#name for #kernel #bounds { #items });
    let context = quote!(#args: &#root::kernel::Args<Self>);
    let (Item { left, right, parameters }, settled) = (Item::of(signature), settled(signature));
    let function = |value: TokenStream, body: TokenStream| {
        let items = quote! {
            type Left = #left;
            type Right = #right;
            type Value = #value;

            #[inline(always)]
            fn value(#context, #parameters) -> #value { #body }
        };
        implement(quote!(kernel::Function), items)
    };

    let shape = match &signature.shape {
        Shape::Zip => implement(quote!(shapes::zip::Zip), zip(signature, &context)),
        Shape::Map => {
            let (row, input) = (local("_row"), variable(signature.places(&[Role::Input])[0]));
            let attempt = attempt(signature);
            let items = quote! {
                type Input = #left;
                type Output = #result;

                #[inline(always)]
                fn apply<const CAREFUL: bool>(#context, #row: usize, #input: #left)
                    -> #root::Attempt<#result> { #attempt }
            };
            implement(quote!(shapes::map::Map), items)
        }
        Shape::Stencil => {
            let place = signature.places(&[Role::Around])[0];
            let (around, cell) = (variable(place), &signature.arguments[place].kind);
            let [axes, reach] = &signature.axes_and_reach;
            let items = quote! {
                type Cell = #cell;
                type Left = #left;
                type Right = #right;
                const AXES: usize = #axes;
                const REACH: usize = #reach;

                #[inline(always)]
                fn update(#context, #around: #root::shapes::grid::Neighbours<#cell>, #parameters) -> #cell {
                    #settled
                }
            };
            implement(quote!(shapes::grid::Update), items)
        }
        Shape::Reduce(reducer) => {
            let function = function(quote!(#result), settled.clone());
            let reduce = implement(
                quote!(shapes::reduce::Reduce),
                quote!(type Reducer = #root::reduce::#reducer;),
            );
            quote!(#function #reduce)
        }
        Shape::Histogram => {
            let count = quote!(#root::shapes::scatter::Count);
            function(quote!(#count<#result>), quote!(#count(#settled)))
        }
        Shape::ScatterSum | Shape::Filter | Shape::RunningSum => {
            function(quote!(#result), settled.clone())
        }
    };

    let params = params_of(&signature.of_role(Role::Param).collect::<Vec<_>>());
    let tables = signature.tables().into_iter().map(|place| &signature.arguments[place].kind);
    let kernel = implement(
        quote!(kernel::Kernel),
        quote!(type Params = #params; type Tables = (#(#tables,)*);),
    );
    quote!(#kernel #shape)
}

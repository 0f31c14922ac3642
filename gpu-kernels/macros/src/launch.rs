//! Writes a kernel's `launch`, which takes the function's own arguments and then its outputs.

use crate::options::Shape;
use crate::signature::{Role, Signature};
use crate::traits::{Head, local, params_of};
use proc_macro2::TokenStream;
use quote::quote;
use syn::Ident;

/// What the launch returns, and the sentence of its documentation that says what it does.
fn outcome(signature: &Signature) -> (TokenStream, &'static str) {
    let (root, result) = (quote!(::samebits_kernels), &signature.result);
    match &signature.shape {
        Shape::Zip | Shape::Map => (
            quote!(()),
            " Runs the kernel on each item. All the arrays but tables have one length.",
        ),
        Shape::Reduce(reducer) => (
            quote!(<#root::reduce::#reducer as #root::reduce::Reducer<#result>>::Total),
            " Runs the kernel on each item, and returns the reduction of its results.",
        ),
        Shape::ScatterSum => {
            (quote!(()), " Overwrites each cell of the output with the exact sum of its terms.")
        }
        Shape::Histogram => {
            (quote!(()), " Overwrites each bin of the output with the number of its items.")
        }
        Shape::Filter => (
            quote!(usize),
            " Writes the kept values to the start of the output, in order, and returns their number.",
        ),
        Shape::RunningSum => {
            (quote!(()), " Writes the sum of the results up to and including each item.")
        }
        Shape::Stencil => (quote!(#root::Stepped), " Steps the cells of a grid, in place."),
    }
}

pub fn launch(signature: &Signature, Head { generics, kernel, bounds }: &Head) -> TokenStream {
    if matches!(signature.shape, Shape::Map) {
        return quote!();
    }
    let (root, module) = (quote!(::samebits_kernels), signature.shape.module());
    let [device, grid, steps, arguments] = ["device", "grid", "steps", "arguments"].map(local);
    let is_stencil = matches!(signature.shape, Shape::Stencil);
    let names: Vec<Ident> = (signature.arguments.iter().enumerate())
        .map(|(place, argument)| {
            argument.name.clone().unwrap_or_else(|| local(&format!("argument_{place}")))
        })
        .collect();
    let read = |kind| quote!(impl Into<AnyDevice::Input<'arrays, #kind>>);
    let written = |kind| quote!(impl Into<AnyDevice::Target<'arrays, #kind>>);
    let input = |name: &Ident| quote!(#device.input(#name.into())?);
    let target = |name: &Ident, access| quote!(#device.target(#name.into(), #root::launch::Access::#access)?);

    let mut parameters = Vec::new();
    for (name, argument) in names.iter().zip(&signature.arguments) {
        let kind = &argument.kind;
        let kind = match argument.role {
            // A stencil's range is its grid.
            Role::Index if is_stencil => continue,
            Role::Param | Role::Index | Role::Row => quote!(#kind),
            Role::Input | Role::Table | Role::Over => read(kind),
            Role::InPlace | Role::Around => written(kind),
        };
        parameters.push(quote!(#name: #kind));
    }
    let kinds = signature.outputs();
    let mut outputs = Vec::new();
    for (place, kind) in kinds.iter().enumerate() {
        let name =
            local(&if kinds.len() == 1 { "output".into() } else { format!("output_{place}") });
        let kind = written(kind);
        parameters.push(quote!(#name: #kind));
        outputs.push(target(&name, quote!(Write)));
    }

    let named = |role| signature.places(&[role]).into_iter().map(|place| &names[place]);
    let params = params_of(&named(Role::Param).collect::<Vec<_>>());
    let tables = signature.tables().into_iter().map(|place| input(&names[place]));
    let mut items: Vec<_> = named(Role::Input).map(input).collect();
    items.extend(named(Role::InPlace).map(|name| target(name, quote!(Update))));
    let range_of = |size| quote!(range: Some(#root::items::Coordinates::range(#size)),);
    let mut fields: Vec<_> = named(Role::Index).map(|name| range_of(quote!(#name))).collect();
    let mut checks = quote!();
    match signature.shape {
        Shape::Stencil => {
            let axes = &signature.axes_and_reach[0];
            let cells = named(Role::Around).map(|name| target(name, quote!(Update)));
            parameters.extend([
                quote!(#grid: #root::Grid<#axes>),
                quote!(#steps: impl Into<#root::Steps>),
            ]);
            fields = vec![
                range_of(quote!(#grid.shape)),
                quote!(#(output: Some(#cells),)* borders: #grid.three_borders(), steps: #steps.into(),),
            ];
            checks.extend(signature.of_role(Role::Index).map(|kind| {
                let rule = "a stencil's #[index] has as many axes as its `Around`";
                quote!(const { assert!(<#kind as #root::items::Coordinates>::AXES == #axes, #rule) };)
            }));
        }
        Shape::ScatterSum | Shape::Histogram | Shape::Filter => {
            fields.push(quote!(#(output: Some(#outputs),)*))
        }
        // The first output has the last slot.
        _ => items.extend(outputs.iter().skip(1).chain(outputs.first()).cloned()),
    }

    let ((outcome, summary), visibility) = (outcome(signature), &signature.function.vis);
    quote! {
        #[cfg(not(target_arch = "nvptx64"))]
        #[allow(dead_code, clippy::too_many_arguments)]
        impl #generics #kernel #bounds {
            #[doc = #summary]
            #visibility fn launch<'arrays, AnyDevice: #root::launch::Launcher>(
                #device: &AnyDevice,
                #(#parameters),*
            ) -> ::core::result::Result<#outcome, AnyDevice::Error> {
                #checks
                let #arguments = #root::launch::Arguments {
                    tables: &[#(#tables),*],
                    items: &[#(#items),*],
                    #(#fields)*
                    ..::core::default::Default::default()
                };
                // SAFETY: the parameters above have the kernel's types, and are listed in the order of its
                // tables and slots. They stay borrowed, those that are written exclusively.
                unsafe { #device.launch::<Self, #root::shapes::#module::RawShape>(#params, #arguments) }
            }
        }
    }
}

//! What a kernel's options and arguments mean.

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Error, FnArg, Ident, ItemFn, Meta, Result, Token, Type};

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Input,
    Param,
    Table,
    Over,
}

pub struct Signature {
    /// Without the attributes on its arguments.
    pub function: ItemFn,
    /// In order. A table's type is that of its elements.
    pub arguments: Vec<(Role, Type)>,
    pub reducer: Option<TokenStream>,
    /// What the type parameter stands for, if there is one.
    pub types: Vec<Ident>,
}

impl Signature {
    pub fn of_role(&self, role: Role) -> impl Iterator<Item = &Type> {
        self.arguments.iter().filter(move |argument| argument.0 == role).map(|argument| &argument.1)
    }
}

pub fn read(options: TokenStream, mut function: ItemFn) -> Result<Signature> {
    let (mut reducers, mut types) = (Vec::new(), Vec::new());
    for option in Punctuated::<Meta, Token![,]>::parse_terminated.parse2(options)? {
        let word = option.path().require_ident()?;
        match (&*word.to_string(), &option) {
            ("f32" | "f64", Meta::Path(_)) => types.push(word.clone()),
            ("sum", Meta::Path(_)) => reducers.push(quote!(ExactSum)),
            ("argmin", Meta::Path(_)) => reducers.push(quote!(Argmin)),
            ("histogram", Meta::NameValue(syn::MetaNameValue { value, .. })) => {
                reducers.push(quote!(Histogram<{ #value }>))
            }
            _ => {
                return Err(Error::new(
                    option.span(),
                    "the options are sum, argmin, histogram = N, f32 and f64",
                ));
            }
        }
    }

    let mut arguments = Vec::new();
    for argument in &mut function.sig.inputs {
        let FnArg::Typed(argument) = argument else {
            return Err(Error::new(argument.span(), "a kernel has no `self`"));
        };
        let mut marked = |word| {
            argument.attrs.extract_if(.., |attribute| attribute.path().is_ident(word)).count() > 0
        };
        let role = if marked("param") {
            Role::Param
        } else if marked("over") {
            Role::Over
        } else {
            Role::Input
        };
        arguments.push(match &*argument.ty {
            Type::Reference(reference) => match &*reference.elem {
                Type::Slice(slice) if reference.mutability.is_none() && role == Role::Input => {
                    (Role::Table, (*slice.elem).clone())
                }
                _ => {
                    return Err(Error::new(
                        reference.span(),
                        "a kernel takes values and `&[T]` tables, and writes only by returning",
                    ));
                }
            },
            kind => (role, kind.clone()),
        });
    }

    let signature = Signature { function, arguments, reducer: reducers.first().cloned(), types };
    let (count, header) = (|role| signature.of_role(role).count(), &signature.function.sig);
    let generics = usize::from(!signature.types.is_empty());
    for (holds, rule) in [
        (
            !matches!(header.safety, syn::Safety::Unsafe(_)) && header.asyncness.is_none(),
            "a kernel is a plain, safe function",
        ),
        (matches!(header.output, syn::ReturnType::Type(..)), "a kernel returns its result"),
        (
            (1..=2).contains(&count(Role::Input)),
            "a kernel takes an element of one or two inputs; mark a constant #[param]",
        ),
        (
            count(Role::Param) <= 12,
            "a kernel has at most twelve #[param]s; put more in a #[shared] struct",
        ),
        (count(Role::Table) + count(Role::Over) <= 4, "a kernel has at most four tables"),
        (
            count(Role::Over) + reducers.len() <= 1,
            "a kernel has at most one of sum, argmin, histogram and #[over]",
        ),
        (
            header.generics.params.len() == generics
                && header.generics.type_params().count() == generics,
            "a generic kernel has one type parameter, and lists its types: #[kernel(f32, f64)]",
        ),
    ] {
        if !holds {
            return Err(Error::new(header.ident.span(), rule));
        }
    }
    Ok(signature)
}

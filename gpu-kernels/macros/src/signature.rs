//! Reads and checks the function under `#[kernel]`.

use crate::options::{Instance, Options, Shape};
use proc_macro2::TokenStream;
use syn::spanned::Spanned;
use syn::{Error, FnArg, GenericArgument, GenericParam, Generics, Ident, ItemFn, PathArguments};
use syn::{Result, ReturnType, Type};

/// Where a launch finds the value of one of the function's arguments.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Input,
    Param,
    Table,
    Over,
    Row,
}

pub struct Argument {
    pub role: Role,
    /// Its type or, for a table, that of its elements.
    pub kind: Type,
}

pub struct Signature {
    /// The function, without the attributes that this macro consumes.
    pub function: ItemFn,
    pub arguments: Vec<Argument>,
    /// The function's generic parameters other than `CAREFUL`, which are those of the kernel's type.
    pub generics: Generics,
    /// Whether it has a `CAREFUL` parameter, and so returns an `Attempt`.
    pub has_two_forms: bool,
    /// What it returns, inside any `Attempt`.
    pub result: Type,
    pub shape: Shape,
    pub instances: Vec<Instance>,
}

/// The name of a generic parameter.
pub fn name_of(generic: &GenericParam) -> Ident {
    match generic {
        GenericParam::Type(generic) => generic.ident.clone(),
        GenericParam::Const(generic) => generic.ident.clone(),
        GenericParam::Lifetime(generic) => generic.lifetime.ident.clone(),
    }
}

fn read_argument(argument: &mut FnArg) -> Result<Argument> {
    let FnArg::Typed(argument) = argument else {
        return Err(Error::new(argument.span(), "a kernel has no `self`"));
    };
    let mut role = Role::Input;
    for (word, marked) in [("param", Role::Param), ("over", Role::Over), ("row", Role::Row)] {
        if argument.attrs.extract_if(.., |attribute| attribute.path().is_ident(word)).count() > 0 {
            role = marked;
        }
    }
    let Type::Reference(reference) = &*argument.ty else {
        return Ok(Argument { role, kind: (*argument.ty).clone() });
    };
    match &*reference.elem {
        Type::Slice(slice) if reference.mutability.is_none() && role == Role::Input => {
            Ok(Argument { role: Role::Table, kind: (*slice.elem).clone() })
        }
        _ => Err(Error::new(
            reference.span(),
            "a kernel takes values and `&[T]` tables, and writes only by returning",
        )),
    }
}

/// The `T` of `Attempt<T>`.
fn inside_attempt(kind: &Type) -> Option<&Type> {
    let Type::Path(path) = kind else { return None };
    let last = path.path.segments.last().filter(|last| last.ident == "Attempt")?;
    let PathArguments::AngleBracketed(list) = &last.arguments else { return None };
    if let GenericArgument::Type(inner) = list.args.first()? { Some(inner) } else { None }
}

impl Signature {
    /// `attribute` holds the options of the first `#[kernel]`. Any others are still on the function.
    pub fn read(attribute: TokenStream, mut function: ItemFn) -> Result<Self> {
        let name = function.sig.ident.span();
        let arguments = function.sig.inputs.iter_mut().map(read_argument).collect::<Result<_>>()?;

        let mut generics = function.sig.generics.clone();
        let others = generics.params.into_iter().filter(|generic| name_of(generic) != "CAREFUL");
        generics.params = others.collect();
        let has_two_forms = generics.params.len() < function.sig.generics.params.len();
        let result = match &function.sig.output {
            ReturnType::Default => Err("a kernel returns its result"),
            ReturnType::Type(_, result) if has_two_forms => inside_attempt(result)
                .ok_or("a kernel with a `const CAREFUL: bool` parameter returns `Attempt<T>`"),
            ReturnType::Type(_, result) => Ok(&**result),
        };
        let result = result.map_err(|rule| Error::new(name, rule))?.clone();

        let names: Vec<Ident> = generics.params.iter().map(name_of).collect();
        let mut options = Options::default();
        options.read(attribute, &names)?;
        for further in function.attrs.extract_if(.., |further| further.path().is_ident("kernel")) {
            options.read(further.meta.require_list()?.tokens.clone(), &names)?;
        }
        let Options { mut shapes, instances } = options;
        let shapes_named = shapes.len();
        let shape = shapes.pop().unwrap_or(Shape::Zip);
        let signature =
            Self { function, arguments, generics, has_two_forms, result, shape, instances };
        match signature.broken_rule(shapes_named) {
            Some(rule) => Err(Error::new(name, rule)),
            None => Ok(signature),
        }
    }

    /// The types of the arguments with that role, in order.
    pub fn of_role(&self, role: Role) -> impl Iterator<Item = &Type> {
        let with_role = self.arguments.iter().filter(move |argument| argument.role == role);
        with_role.map(|argument| &argument.kind)
    }

    fn broken_rule(&self, shapes_named: usize) -> Option<&'static str> {
        let (count, header) = (|role| self.of_role(role).count(), &self.function.sig);
        let is_map = matches!(self.shape, Shape::Map);
        let rules = [
            (
                !matches!(header.safety, syn::Safety::Unsafe(_)) && header.asyncness.is_none(),
                "a kernel is a plain, safe function",
            ),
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
                count(Role::Over) + shapes_named <= 1,
                "a kernel has at most one of sum, argmin, argmax, histogram, map and #[over]",
            ),
            (!is_map || count(Role::Input) == 1, "a #[kernel(map)] has one input"),
            (is_map || count(Role::Row) == 0, "only a #[kernel(map)] has a #[row]"),
        ];
        rules.into_iter().find(|(holds, _)| !holds).map(|(_, rule)| rule)
    }
}

//! Reads and checks the function under `#[kernel]`.

use crate::options::{Instance, Options, Shape};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{Error, FnArg, GenericArgument, GenericParam, Generics, Ident, ItemFn, PathArguments};
use syn::{Pat, Result, ReturnType, Type, parse_quote};

/// Where a launch finds the value of one of the function's arguments.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Input,
    /// A `&mut T`: an element that is read and then written.
    InPlace,
    Index,
    /// A stencil's `Around`.
    Around,
    Param,
    Table,
    Over,
    Row,
}

pub struct Argument {
    pub role: Role,
    /// Its type, without any reference. For a table or an `Around` it is that of the elements.
    pub kind: Type,
    /// Its name, unless it has a pattern in place of one.
    pub name: Option<Ident>,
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
    /// The `AXES` and `REACH` of a stencil's `Around`.
    pub axes_and_reach: [TokenStream; 2],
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

/// The generic arguments of a type with that name, other than lifetimes: the `T` of `Attempt<T>`.
fn inside<'a>(kind: &'a Type, name: &str) -> Option<Vec<&'a GenericArgument>> {
    let Type::Path(path) = kind else { return None };
    let last = path.path.segments.last().filter(|last| last.ident == name)?;
    let PathArguments::AngleBracketed(list) = &last.arguments else { return None };
    Some(list.args.iter().filter(|inner| !matches!(inner, GenericArgument::Lifetime(_))).collect())
}

/// The first of those arguments, if it is a type.
fn first_inside(kind: &Type, name: &str) -> Option<Type> {
    let GenericArgument::Type(inner) = inside(kind, name)?.first()? else { return None };
    Some(inner.clone())
}

fn read_argument(argument: &mut FnArg) -> Result<Argument> {
    let FnArg::Typed(argument) = argument else {
        return Err(Error::new(argument.span(), "a kernel has no `self`"));
    };
    let mut role = Role::Input;
    let marks =
        [("param", Role::Param), ("index", Role::Index), ("over", Role::Over), ("row", Role::Row)];
    for (word, marked) in marks {
        if argument.attrs.extract_if(.., |attribute| attribute.path().is_ident(word)).count() > 0 {
            role = marked;
        }
    }
    let name =
        if let Pat::Ident(plain) = &*argument.pat { Some(plain.ident.clone()) } else { None };
    let Type::Reference(reference) = &*argument.ty else {
        return Ok(match first_inside(&argument.ty, "Around") {
            Some(kind) if role == Role::Input => Argument { role: Role::Around, kind, name },
            _ => Argument { role, kind: (*argument.ty).clone(), name },
        });
    };
    let rule = match (&*reference.elem, reference.mutability.is_some()) {
        _ if role != Role::Input => "an argument with an attribute is passed by value",
        (Type::Slice(slice), false) => {
            return Ok(Argument { role: Role::Table, kind: (*slice.elem).clone(), name });
        }
        (Type::Slice(_), true) => {
            "items run in no fixed order, so none may write a whole array. Take `&mut T` for the \
             item's own element, or add to others with #[kernel(scatter_sum)]"
        }
        (kind, true) => return Ok(Argument { role: Role::InPlace, kind: kind.clone(), name }),
        (_, false) => "a kernel takes an element by value, or a whole table as `&[T]`",
    };
    Err(Error::new(reference.span(), rule))
}

/// The `AXES` and `REACH` of the function's `Around`, with that type's defaults.
fn axes_and_reach(function: &ItemFn) -> [TokenStream; 2] {
    let given = function.sig.inputs.iter().find_map(|argument| match argument {
        FnArg::Typed(argument) => inside(&argument.ty, "Around"),
        FnArg::Receiver(_) => None,
    });
    let given = given.unwrap_or_default();
    [(1, quote!(2)), (2, quote!(1))]
        .map(|(place, default)| given.get(place).map_or(default, ToTokens::to_token_stream))
}

impl Signature {
    /// `attribute` holds the options of the first `#[kernel]`. Any others are still on the function.
    pub fn read(attribute: TokenStream, mut function: ItemFn) -> Result<Self> {
        let name = function.sig.ident.span();
        let arguments = function.sig.inputs.iter_mut().map(read_argument).collect::<Result<_>>()?;
        let axes_and_reach = axes_and_reach(&function);

        let mut generics = function.sig.generics.clone();
        let others = generics.params.into_iter().filter(|generic| name_of(generic) != "CAREFUL");
        generics.params = others.collect();
        let has_two_forms = generics.params.len() < function.sig.generics.params.len();
        let mut result = match &function.sig.output {
            ReturnType::Default => parse_quote!(()),
            ReturnType::Type(_, result) => (**result).clone(),
        };
        if has_two_forms {
            let rule = "a kernel with a `const CAREFUL: bool` parameter returns `Attempt<T>`";
            result = first_inside(&result, "Attempt").ok_or(Error::new(name, rule))?;
        }

        let names: Vec<Ident> = generics.params.iter().map(name_of).collect();
        let mut options = Options::default();
        options.read(attribute, &names)?;
        for further in function.attrs.extract_if(.., |further| further.path().is_ident("kernel")) {
            options.read(further.meta.require_list()?.tokens.clone(), &names)?;
        }
        let Options { mut shapes, instances } = options;
        let shapes_named = shapes.len();
        let shape = shapes.pop().unwrap_or(Shape::Zip);
        let signature = Self {
            function,
            arguments,
            generics,
            has_two_forms,
            result,
            axes_and_reach,
            shape,
            instances,
        };
        match signature.broken_rule(shapes_named) {
            Some(rule) => Err(Error::new(name, rule)),
            None => Ok(signature),
        }
    }

    /// The element types of the arrays that a launch takes after the function's own arguments, and writes.
    pub fn outputs(&self) -> Vec<Type> {
        let (result, root) = (&self.result, quote!(::samebits_kernels));
        vec![match (&self.shape, result) {
            (Shape::Zip, _) if self.of_role(Role::Over).count() > 0 => parse_quote!(#root::Least),
            (Shape::Zip, Type::Tuple(tuple)) => return tuple.elems.iter().cloned().collect(),
            (Shape::Zip | Shape::Map, _) => result.clone(),
            (Shape::Reduce(_) | Shape::Stencil, _) => return Vec::new(),
            (Shape::ScatterSum, _) => parse_quote!(#root::shapes::scatter::Cell<#result>),
            (Shape::Histogram, _) => parse_quote!(u64),
            (Shape::Filter, _) => parse_quote!(<#result as #root::shapes::filter::Kept>::Element),
            (Shape::RunningSum, _) => parse_quote!(<#result as #root::reduce::Summable>::Sum),
        }]
    }

    /// The places among the arguments of those with any of these roles: all with the first role, and so on.
    pub fn places(&self, roles: &[Role]) -> Vec<usize> {
        let with_role = |role| {
            (0..self.arguments.len()).filter(move |&place| self.arguments[place].role == role)
        };
        roles.iter().copied().flat_map(with_role).collect()
    }

    /// The places of the tables, of which an `#[over]` is one, in the function's order.
    pub fn tables(&self) -> Vec<usize> {
        let mut places = self.places(&[Role::Table, Role::Over]);
        places.sort();
        places
    }

    /// The types of the arguments with that role, in order.
    pub fn of_role(&self, role: Role) -> impl Iterator<Item = &Type> {
        let with_role = self.arguments.iter().filter(move |argument| argument.role == role);
        with_role.map(|argument| &argument.kind)
    }

    fn broken_rule(&self, shapes_named: usize) -> Option<&'static str> {
        let (count, header) = (|role| self.of_role(role).count(), &self.function.sig);
        let (is_map, is_zip) = (matches!(self.shape, Shape::Map), matches!(self.shape, Shape::Zip));
        let per_item = count(Role::Input) + count(Role::InPlace);
        let returns = !matches!(&self.result, Type::Tuple(tuple) if tuple.elems.is_empty());
        let rules = [
            (
                !matches!(header.safety, syn::Safety::Unsafe(_)) && header.asyncness.is_none(),
                "a kernel is a plain, safe function",
            ),
            (
                count(Role::Around) == usize::from(matches!(self.shape, Shape::Stencil)),
                "a #[kernel(stencil)] takes one `Around<T>`, and no other kernel takes any",
            ),
            (
                per_item + count(Role::Index) + count(Role::Around) > 0,
                "a kernel takes an element of an input, a `&mut` element, or an #[index]",
            ),
            (returns || count(Role::InPlace) > 0, "a kernel returns its result, or takes `&mut T`"),
            (
                count(Role::InPlace) == 0 || is_zip && count(Role::Over) == 0,
                "only a plain #[kernel] takes `&mut T`, since the others may compute an item twice",
            ),
            (count(Role::Index) <= 1, "a kernel has one #[index]; for more axes make it an array"),
            (
                per_item + self.outputs().len() <= 32,
                "a kernel has at most 32 inputs and outputs; put more in a #[shared] struct",
            ),
            (
                count(Role::Param) <= 12,
                "a kernel has at most twelve #[param]s; put more in a #[shared] struct",
            ),
            (self.tables().len() <= 12, "a kernel has at most twelve tables"),
            (
                count(Role::Over) + shapes_named <= 1,
                "a kernel has at most one of #[over] and the options that name a kind, such as sum",
            ),
            (
                !is_map || (count(Role::Input), count(Role::Index)) == (1, 0),
                "a #[kernel(map)] has one input, and no #[index]",
            ),
            (is_map || count(Role::Row) == 0, "only a #[kernel(map)] has a #[row]"),
        ];
        rules.into_iter().find(|(holds, _)| !holds).map(|(_, rule)| rule)
    }
}

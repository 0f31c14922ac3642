//! The short launches of kernels that are plain functions.

use super::{ArraysOf, Device, Input, Target};
use crate::Result;
use samebits_kernels::shapes::fold::Totals;
use samebits_kernels::shapes::zip::Zip;
use samebits_kernels::user::{Reduce, Reducer};

/// What a reducing kernel gives.
pub type Total<K> = <<K as Reduce>::Reducer as Reducer<<K as Reduce>::Value>>::Total;

/// A tuple of a kernel's one or two [`Input`]s.
pub trait Inputs<'a, Left, Right> {
    /// Both, with `()` for a second that it lacks.
    fn both(self) -> (Input<'a, Left>, Input<'a, Right>);
}

impl<'a, Left: 'a, A: Into<Input<'a, Left>>> Inputs<'a, Left, ()> for (A,) {
    fn both(self) -> (Input<'a, Left>, Input<'a, ()>) {
        (self.0.into(), ().into())
    }
}

impl<'a, Left: 'a, Right: 'a, A: Into<Input<'a, Left>>, B: Into<Input<'a, Right>>>
    Inputs<'a, Left, Right> for (A, B)
{
    fn both(self) -> (Input<'a, Left>, Input<'a, Right>) {
        (self.0.into(), self.1.into())
    }
}

impl Device {
    /// Runs a `#[kernel]` on each element. Tables and inputs come as tuples, and `()` is none.
    /// So do `#[param]`s, unless there is just one.
    pub fn run<'a, K: Zip<Note = ()>>(
        &self,
        params: K::Params,
        tables: impl ArraysOf<K::Tables>,
        inputs: impl Inputs<'a, K::Left, K::Right>,
        out: impl Into<Target<'a, K::Output>>,
    ) -> Result<()> {
        self.zip::<K>(params, tables, inputs.both(), (out.into(), ().into()))
    }

    /// Runs a `#[kernel(sum)]`, `#[kernel(argmin)]` or `#[kernel(histogram = N)]`.
    pub fn reduce<'a, K: Reduce>(
        &self,
        params: K::Params,
        tables: impl ArraysOf<K::Tables>,
        inputs: impl Inputs<'a, K::Left, K::Right>,
    ) -> Result<Total<K>> {
        let mut totals = Totals::default();
        self.fold::<K>(params, tables, inputs.both(), 0, &mut totals)?;
        Ok(K::Reducer::total(&totals.words, totals.least))
    }
}

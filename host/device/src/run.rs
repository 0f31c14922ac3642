//! The launches of kernels that `#[kernel]` declares.

use super::{ArraysOf, Device, Input, Target};
use crate::Result;
use samebits_kernels::reduce::{Reduce, Reducer};
use samebits_kernels::shapes::fold::Totals;
use samebits_kernels::shapes::zip::Zip;

/// The result of a reducing kernel.
pub type Total<K> = <<K as Reduce>::Reducer as Reducer<<K as Reduce>::Value>>::Total;

/// A tuple of a kernel's one or two [`Input`]s.
pub trait Inputs<'a, Left, Right> {
    /// Gives both inputs, with `()` as the second if there is only one.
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

/// A kernel's one [`Target`], or a pair of them.
pub trait Outputs<'a, First, Second> {
    /// Gives both outputs, with `()` as the second if there is only one.
    fn both(self) -> (Target<'a, First>, Target<'a, Second>);
}

impl<'a, First: 'a, A: Into<Target<'a, First>>> Outputs<'a, First, ()> for A {
    fn both(self) -> (Target<'a, First>, Target<'a, ()>) {
        (self.into(), ().into())
    }
}

impl<'a, First: 'a, Second: 'a, A: Into<Target<'a, First>>, B: Into<Target<'a, Second>>>
    Outputs<'a, First, Second> for (A, B)
{
    fn both(self) -> (Target<'a, First>, Target<'a, Second>) {
        (self.0.into(), self.1.into())
    }
}

impl Device {
    /// Runs a `#[kernel]` on each element of its inputs, which must be as long as its outputs.
    ///
    /// `tables` and `inputs` are tuples, and `()` stands for no tables. `params` is `()`, the one
    /// `#[param]`, or a tuple of several. `out` is the output, or a pair if the kernel returns a pair.
    pub fn run<'a, K: Zip>(
        &self,
        params: K::Params,
        tables: impl ArraysOf<K::Tables>,
        inputs: impl Inputs<'a, K::Left, K::Right>,
        out: impl Outputs<'a, K::Output, K::Note>,
    ) -> Result<()> {
        self.zip_cast::<K, _, _, _, _>(params, tables, inputs.both(), out.both())
    }

    /// Runs a `#[kernel(sum)]`, `argmin`, `argmax` or `histogram = N`, and returns its result. The
    /// arguments are those of [`run`](Self::run).
    pub fn reduce<'a, K: Reduce>(
        &self,
        params: K::Params,
        tables: impl ArraysOf<K::Tables>,
        inputs: impl Inputs<'a, K::Left, K::Right>,
    ) -> Result<Total<K>> {
        let mut totals = Totals::default();
        self.fold::<K>(params, tables, inputs.both(), 0, &mut totals)?;
        Ok(K::Reducer::total(&totals))
    }
}

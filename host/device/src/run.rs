//! The typed launches of kernels that `#[kernel]` declares, and of hand-written folds.

use super::drivers::{Gathered, Job};
use super::{ArraysOf, Call, Device, Input, Target};
use crate::{Error, Result};
use samebits_kernels::kernel::{Kernel, Shape};
use samebits_kernels::launch::{Access, Arguments, Launcher, Operand, Planned};
use samebits_kernels::shapes::fold::{self, Fold, Totals};
use samebits_kernels::shapes::reduce::{self, Reduce, Total};
use samebits_kernels::shapes::zip::{self, Zip};
use samebits_kernels::shared::Shared;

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

impl Launcher for Device {
    type Error = Error;
    type Input<'a, T: 'a> = Input<'a, T>;
    type Target<'a, T: 'a> = Target<'a, T>;

    fn input<T: Shared>(&self, input: Input<T>) -> Result<Operand> {
        input.operand(self)
    }

    fn target<T: Shared>(&self, target: Target<T>, access: Access) -> Result<Operand> {
        target.operand(self, access)
    }

    unsafe fn launch<K: Kernel, S: Planned<K>>(
        &self,
        params: K::Params,
        arguments: Arguments,
    ) -> Result<S::Outcome> {
        // SAFETY: the caller vouches for the arguments.
        unsafe { self.launch_typed::<K, S>(Call::of::<K, S>(&params), arguments) }
    }
}

/// Whether an array of `Own`s can be taken as one of `Wanted`s.
const fn fits<Own, Wanted>() -> bool {
    size_of::<Own>() == size_of::<Wanted>() && align_of::<Own>() >= align_of::<Wanted>()
}

impl Device {
    /// # Safety
    ///
    /// The call must be for `K` and `S`, and with the arguments must meet
    /// [`launch_planned`](Self::launch_planned).
    unsafe fn launch_typed<K: Kernel, S: Planned<K>>(
        &self,
        call: Call,
        arguments: Arguments,
    ) -> Result<S::Outcome> {
        // SAFETY: this is the kernel's own plan, and the caller vouches for the rest.
        unsafe { self.launch_planned(call, S::PLAN, arguments) }
            .map(|bytes| bytemuck::pod_read_unaligned(&bytes))
    }

    /// Runs a `#[kernel]` of one or two inputs and outputs, with its arguments grouped by kind. Code that
    /// is generic over kernels needs this, where other code would call the kernel's own `launch`.
    ///
    /// `tables` and `inputs` are tuples, and `()` stands for no tables. `params` is `()`, the one
    /// `#[param]`, or a tuple of several. `out` is the output, or a pair if the kernel returns a pair.
    pub fn run<'a, K: Zip<Right: Shared, Note: Shared>>(
        &self,
        params: K::Params,
        tables: impl ArraysOf<K::Tables>,
        inputs: impl Inputs<'a, K::Left, K::Right>,
        out: impl Outputs<'a, K::Output, K::Note>,
    ) -> Result<()> {
        self.zip_cast::<K, _, _, _, _>(params, tables, inputs.both(), out.both())
    }

    /// Runs a kernel of the zip shape on arrays of other types than its own, reinterpreting their bytes.
    /// Each type must have the size of the kernel's, and at least its alignment.
    #[doc(hidden)]
    pub fn zip_cast<
        K: Zip<Right: Shared, Note: Shared>,
        L: Shared,
        R: Shared,
        O: Shared,
        N: Shared,
    >(
        &self,
        params: K::Params,
        tables: impl ArraysOf<K::Tables>,
        (left, right): (Input<L>, Input<R>),
        (output, notes): (Target<O>, Target<N>),
    ) -> Result<()> {
        const {
            assert!(fits::<L, K::Left>() && fits::<R, K::Right>());
            assert!(fits::<O, K::Output>() && fits::<N, K::Note>());
            assert!(K::IN_PLACE == 0, "a kernel that takes `&mut T` is run by its own `launch`");
        }
        let (notes, output) =
            (notes.operand(self, Access::Write)?, output.operand(self, Access::Write)?);
        let items = &[left.operand(self)?, right.operand(self)?, notes, output];
        let call = self.begin::<K, zip::RawShape>(&params, &tables)?;
        // SAFETY: the arrays fit `K`'s types, are in the order of its slots, and stay borrowed.
        unsafe {
            self.launch_typed::<K, zip::RawShape>(call, Arguments { items, ..Arguments::default() })
        }
    }

    /// Runs a `#[kernel(sum)]`, `min`, `max`, `argmin`, `argmax` or `histogram = N`, and returns its result.
    /// The arguments are those of [`run`](Self::run).
    pub fn reduce<'a, K: Reduce<Right: Shared>>(
        &self,
        params: K::Params,
        tables: impl ArraysOf<K::Tables>,
        inputs: impl Inputs<'a, K::Left, K::Right>,
    ) -> Result<Total<K>> {
        let (left, right) = inputs.both();
        let items = &[left.operand(self)?, right.operand(self)?];
        let call = self.begin::<K, reduce::RawShape>(&params, &tables)?;
        // SAFETY: the arrays have `K`'s types, are in the order of its slots, and stay borrowed.
        unsafe {
            self.launch_typed::<K, reduce::RawShape>(
                call,
                Arguments { items, ..Arguments::default() },
            )
        }
    }

    /// Does what [`fold`](Self::fold) does, for a kernel that [`reduce`](Self::reduce) runs. Its reducer's
    /// `total` reads the result.
    #[doc(hidden)]
    pub fn reduce_into<K: Reduce<Right: Shared>>(
        &self,
        params: K::Params,
        tables: impl ArraysOf<K::Tables>,
        inputs: (Input<K::Left>, Input<K::Right>),
        first_index: u64,
        totals: &mut Totals,
    ) -> Result<()> {
        const { assert!(reduce::Plan::of::<K>().words <= fold::WORDS) }
        // SAFETY: the inputs have `K`'s types, and this is its own shape and plan.
        unsafe {
            let reduce = |job: &Job| job.reduce(reduce::Plan::of::<K>());
            self.gather::<K, reduce::RawShape, _, _>(params, tables, inputs, first_index, reduce)
        }
        .map(|gathered| gathered.add_to(totals))
    }

    /// Runs a kernel of the fold shape, and adds its sink to `totals`. The first item has the index
    /// `first_index`, so that a long array can be folded in several calls.
    pub fn fold<K: Fold>(
        &self,
        params: K::Params,
        tables: impl ArraysOf<K::Tables>,
        inputs: (Input<K::Left>, Input<K::Right>),
        first_index: u64,
        totals: &mut Totals,
    ) -> Result<()> {
        // SAFETY: the inputs have `K`'s types, and this is its own shape.
        unsafe {
            self.gather::<K, fold::RawShape, _, _>(params, tables, inputs, first_index, |job| {
                job.fold()
            })
        }
        .map(|gathered| gathered.add_to(totals))
    }

    /// # Safety
    ///
    /// The inputs must have `K`'s types.
    unsafe fn gather<K: Kernel, S: Shape<K>, L: Shared, R: Shared>(
        &self,
        params: K::Params,
        tables: impl ArraysOf<K::Tables>,
        (left, right): (Input<L>, Input<R>),
        first_index: u64,
        run: impl FnOnce(&Job) -> Result<Gathered>,
    ) -> Result<Gathered> {
        let (call, items) =
            (self.begin::<K, S>(&params, &tables)?, &[left.operand(self)?, right.operand(self)?]);
        // SAFETY: the caller promises `K`'s types, and the arrays stay borrowed.
        let mut job = unsafe { Job::new(self, call, Arguments { items, ..Arguments::default() })? };
        job.items.first = first_index;
        run(&job)
    }
}

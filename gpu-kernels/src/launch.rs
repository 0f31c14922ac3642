//! What passes between a kernel's `launch` function and the device that runs it.
//!
//! [`#[kernel]`](macro@crate::kernel) writes a `launch` that takes the function's own arguments, and so
//! has the compiler check their types. It hands them on as addresses and sizes, with a [`Plan`] in place
//! of the kernel's type. One driver for each shape thus serves every kernel, from Rust or from Python.

use crate::kernel::{Kernel, RawSlice, Shape};
use crate::shapes::grid::{Border, Steps};
use crate::shapes::{grid, reduce, scan, scatter, zip};
use crate::shared::Shared;
use bytemuck::Pod;

/// A device that runs kernels. `samebits_device::Device` is the only one: this crate cannot name it, as
/// it is also compiled for the GPU.
pub trait Launcher {
    /// Why a launch failed.
    type Error;
    /// An array that is read: it converts from a reference to a slice, `Vec`, array or device array.
    type Input<'a, T: 'a>;
    /// An array that is written: it converts from a mutable reference to the same types.
    type Target<'a, T: 'a>;

    /// Finds an array that is to be read.
    #[doc(hidden)]
    fn input<T: Shared>(&self, input: Self::Input<'_, T>) -> Result<Operand, Self::Error>;

    /// Finds an array that is to be written, or to be updated.
    #[doc(hidden)]
    fn target<T: Shared>(
        &self,
        target: Self::Target<'_, T>,
        access: Access,
    ) -> Result<Operand, Self::Error>;

    /// Runs a kernel to its end.
    ///
    /// # Safety
    ///
    /// The arguments must be as [`Arguments`] describes them, with `K`'s types, and be this device's.
    #[doc(hidden)]
    unsafe fn launch<K: Kernel, S: Planned<K>>(
        &self,
        params: K::Params,
        arguments: Arguments,
    ) -> Result<S::Outcome, Self::Error>;
}

/// What a kernel does with an array.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Access {
    Read,
    Write,
    /// It reads each element, and then writes it.
    Update,
}

/// One of a launch's arrays, without its type.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub array: RawSlice,
    pub element_bytes: usize,
    /// Whether it is in the host's memory. If not, it is on the launch's GPU, at a multiple of its
    /// elements' [`alignment`](crate::shapes::alignment).
    pub is_on_host: bool,
    pub access: Access,
}

/// A launch's arguments, apart from its `#[param]`s.
///
/// Every array must stay live throughout the launch. One that is written must overlap no other.
#[doc(hidden)]
#[derive(Clone, Copy, Default)]
pub struct Arguments<'a> {
    /// The tables, in the function's order.
    pub tables: &'a [Operand],
    /// The arrays that have an element for each item, in the order of their slots: the inputs, the
    /// `&mut` arguments, the outputs after the first, and last the first output.
    pub items: &'a [Operand],
    /// The array that a scatter or a filter writes, or the cells that a stencil updates.
    pub output: Option<Operand>,
    /// The size of the `#[index]`'s range, or of a stencil's grid, with leading axes of length 1.
    pub range: Option<[u64; 3]>,
    /// A stencil's borders, for the same three axes.
    pub borders: [Border; 3],
    /// How long a stencil runs.
    pub steps: Steps,
}

/// All that a shape's driver needs to know of a kernel's types.
///
/// It has C's layout, so that a library of kernels can give it to the program that loads it.
#[doc(hidden)]
#[repr(C, u32)]
#[derive(Clone, Copy)]
pub enum Plan {
    Zip(zip::Plan),
    Reduce(reduce::Plan),
    Scatter(scatter::Plan),
    Filter,
    Scan(scan::Plan),
    Grid(grid::Plan),
}

/// A shape that has a [`Plan`], with a kernel in it.
#[doc(hidden)]
pub trait Planned<K: Kernel>: Shape<K> {
    /// What a launch returns.
    type Outcome: Pod;
    const PLAN: Plan;
}

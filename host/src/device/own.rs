//! The short launches of kernels that are plain functions, and their comparison between devices.

use super::{Array, ArraysOf, Device, Input, Target};
use crate::Result;
use samebits_kernels::kernel::Tables;
use samebits_kernels::shapes::fold::Totals;
use samebits_kernels::shapes::zip::Zip;
use samebits_kernels::shared::Shared;
use samebits_kernels::user::{Reduce, Reducer};
use std::fmt::{self, Debug};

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

/// A kernel's tables, which can be copied to any device.
pub trait Upload: Tables + Sized {
    /// The tuple of [`Array`]s.
    type Arrays: ArraysOf<Self>;
    /// Copies them.
    fn upload(device: &Device, tables: Self::Slices<'_>) -> Result<Self::Arrays>;
}

macro_rules! upload {
    ($($type:ident $index:tt),*) => {
        impl<$($type: Shared),*> Upload for ($($type,)*) {
            type Arrays = ($(Array<$type>,)*);

            fn upload(_device: &Device, _tables: Self::Slices<'_>) -> Result<Self::Arrays> {
                Ok(($(_device.upload(_tables.$index)?,)*))
            }
        }
    };
}
upload!();
upload!(A 0);
upload!(A 0, B 1);
upload!(A 0, B 1, C 2);
upload!(A 0, B 1, C 2, D 3);

/// The first result in which two devices differ.
#[derive(Clone, Debug, PartialEq)]
pub struct Difference<T> {
    /// Which result.
    pub index: usize,
    /// Its input, in words.
    pub input: String,
    /// The two devices, in words.
    pub devices: [String; 2],
    /// What each gave.
    pub results: [T; 2],
}

/// With the bits of each result, a word at a time.
impl<T: Shared + Debug> fmt::Display for Difference<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "element {} differs, for the input {}", self.index, self.input)?;
        for (device, result) in self.devices.iter().zip(&self.results) {
            write!(f, "\n  {device}: {result:?}, bits")?;
            for word in bytemuck::bytes_of(result).chunks(align_of::<T>()) {
                f.write_str(" 0x")?;
                word.iter().rev().try_for_each(|byte| write!(f, "{byte:02x}"))?;
            }
        }
        Ok(())
    }
}

/// Runs a kernel on two devices, with its inputs and tables on the host. `None` if no bit differs.
pub fn compare<'a, K: Zip<Note = (), Left: Debug, Right: Debug, Tables: Upload>>(
    devices: [&Device; 2],
    params: K::Params,
    tables: <K::Tables as Tables>::Slices<'_>,
    inputs: impl Inputs<'a, K::Left, K::Right>,
) -> Result<Option<Difference<K::Output>>> {
    let (left, right) = inputs.both();
    let run = |device: &Device| {
        let mut out = bytemuck::zeroed_vec(left.count().unwrap_or(0));
        device
            .run::<K>(params, K::Tables::upload(device, tables)?, (left, right), &mut out)
            .map(|()| out)
    };
    compare_with(devices, run, |index| match (left, right) {
        (Input::Host(left), Input::Host(right)) if size_of::<K::Right>() > 0 => {
            format!("{:?}", (left[index], right[index]))
        }
        (Input::Host(left), _) => format!("{:?}", left[index]),
        _ => "on the device".into(),
    })
}

/// The same for a kernel of any shape: `run` launches it, and `input` describes a result's input.
///
/// # Panics
///
/// If `run` gives the devices different numbers of results.
pub fn compare_with<T: Shared>(
    devices: [&Device; 2],
    run: impl Fn(&Device) -> Result<Vec<T>>,
    input: impl FnOnce(usize) -> String,
) -> Result<Option<Difference<T>>> {
    let [a, b] = [run(devices[0])?, run(devices[1])?];
    assert_eq!(a.len(), b.len(), "the runs differ in length");
    let index = a.iter().zip(&b).position(|(a, b)| bytemuck::bytes_of(a) != bytemuck::bytes_of(b));
    Ok(index.map(|index| Difference {
        index,
        input: input(index),
        devices: devices.map(Device::to_string),
        results: [a[index], b[index]],
    }))
}

//! A launch's inputs and outputs, which may be on the host or already on the device.

use super::{Array, Device};
use crate::{Result, require};
use samebits_kernels::kernel::RawSlice;
use samebits_kernels::shared::Shared;
use std::ops::Range;

/// What a kernel reads: a slice, a `Vec`, an array, an [`Array`], or `()` for an input that it lacks.
#[derive(Clone, Copy)]
pub enum Input<'a, T> {
    /// A slice on the host, which is copied to a GPU in chunks.
    Host(&'a [T]),
    /// An array on the device that runs the kernel.
    Resident(&'a Array<T>),
}

/// What a kernel writes: a mutable slice, `Vec`, array or [`Array`], or `()` for an output that it lacks.
pub enum Target<'a, T> {
    /// A slice on the host, which a GPU fills in chunks.
    Host(&'a mut [T]),
    /// An array on the device that runs the kernel.
    Resident(&'a mut Array<T>),
}

macro_rules! conversions {
    ($name:ident, $AsSlice:ident::$as_slice:ident $(, $mutable:tt)?) => {
        impl<'a, T, S: $AsSlice<[T]> + ?Sized> From<&'a $($mutable)? S> for $name<'a, T> {
            fn from(values: &'a $($mutable)? S) -> Self {
                Self::Host(values.$as_slice())
            }
        }

        impl<'a, T> From<&'a $($mutable)? Array<T>> for $name<'a, T> {
            fn from(array: &'a $($mutable)? Array<T>) -> Self {
                Self::Resident(array)
            }
        }

        impl From<()> for $name<'_, ()> {
            fn from((): ()) -> Self {
                // A slice of units is longer than any other array, and takes no memory.
                Self::Host(Box::leak(Box::new([(); usize::MAX])))
            }
        }

        impl<T: Shared> $name<'_, T> {
            /// The number of elements, or `None` for `()`.
            pub fn count(&self) -> Option<usize> {
                (size_of::<T>() > 0).then(|| match self {
                    Self::Host(values) => values.len(),
                    Self::Resident(array) => array.len(),
                })
            }

            /// The bytes of each element that must cross to or from a GPU.
            pub(super) fn bytes_to_move(&self) -> usize {
                if matches!(self, Self::Host(_)) { size_of::<T>() } else { 0 }
            }
        }
    };
}
conversions!(Input, AsRef::as_ref);
conversions!(Target, AsMut::as_mut, mut);

/// A range of an array, ready for a launch. If the array is the host's and the device a GPU, this owns
/// a copy.
pub(super) struct Staged<T> {
    pub raw: RawSlice,
    copy: Option<Array<T>>,
}

impl<T: Shared> Staged<T> {
    fn copy(device: &Device, mut copy: Array<T>) -> Result<Self> {
        Ok(Self { raw: copy.raw_mut(device)?, copy: Some(copy) })
    }

    fn part(whole: RawSlice, range: Range<usize>) -> Self {
        Self { raw: whole.part::<T>(range), copy: None }
    }
}

impl<T: Shared> Input<'_, T> {
    /// Copies one element to the host.
    pub fn get(self, index: usize) -> Result<T> {
        let mut element = [T::zeroed()];
        match self {
            Self::Host(values) => {
                require!(index < values.len(), "there is no element {index}");
                element[0] = values[index];
            }
            Self::Resident(array) => array.read_from(index, &mut element)?,
        }
        Ok(element[0])
    }

    pub(super) fn stage(self, device: &Device, range: Range<usize>) -> Result<Staged<T>> {
        match self {
            Self::Host(values) if !device.is_gpu() => Ok(Staged::part(RawSlice::of(values), range)),
            Self::Host(values) => Staged::copy(device, device.upload(&values[range])?),
            Self::Resident(array) => Ok(Staged::part(array.raw(device)?, range)),
        }
    }
}

impl<T: Shared> Target<'_, T> {
    pub(super) fn stage(&mut self, device: &Device, range: Range<usize>) -> Result<Staged<T>> {
        match self {
            Self::Host(_) if device.is_gpu() => Staged::copy(device, device.zeros(range.len())?),
            Self::Host(values) => Ok(Staged::part(RawSlice::of_mut(values), range)),
            Self::Resident(array) => Ok(Staged::part(array.raw_mut(device)?, range)),
        }
    }

    pub(super) fn collect(&mut self, staged: Staged<T>, range: Range<usize>) -> Result<()> {
        match (self, staged.copy) {
            (Self::Host(values), Some(copy)) => copy.read(&mut values[range]),
            _ => Ok(()),
        }
    }
}

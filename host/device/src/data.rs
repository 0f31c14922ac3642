//! A launch's inputs and outputs, which may be on the host or already on the device.

use super::{Array, Device};
use crate::{Result, require};
use samebits_kernels::kernel::RawSlice;
use samebits_kernels::launch::{Access, Operand};
use samebits_kernels::shared::Shared;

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
        }
    };
}
conversions!(Input, AsRef::as_ref);
conversions!(Target, AsMut::as_mut, mut);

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

    /// Describes the array for a launch on a device. It fails if the array is another device's.
    pub(super) fn operand(self, device: &Device) -> Result<Operand> {
        let (array, is_on_host) = match self {
            Self::Host(values) => (RawSlice::of(values), true),
            Self::Resident(array) => (array.raw(device)?, !device.is_gpu()),
        };
        Ok(Operand { array, element_bytes: size_of::<T>(), is_on_host, access: Access::Read })
    }
}

impl<T: Shared> Target<'_, T> {
    /// Describes the array for a launch on a device. It fails if the array is another device's.
    pub(super) fn operand(self, device: &Device, access: Access) -> Result<Operand> {
        let (array, is_on_host) = match self {
            Self::Host(values) => (RawSlice::of_mut(values), true),
            Self::Resident(array) => (array.raw_mut(device)?, !device.is_gpu()),
        };
        Ok(Operand { array, element_bytes: size_of::<T>(), is_on_host, access })
    }
}

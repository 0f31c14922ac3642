//! Arrays that stay on a device between launches.

use super::cuda::Buffer;
use super::{Backend, Device};
use crate::{Error, Result, require};
use samebits_kernels::kernel::{MAX_TABLES, RawSlice, Tables};
use samebits_kernels::shapes::alignment;
use samebits_kernels::shared::Shared;
use std::borrow::Borrow;

/// An array in the memory of the [`Device`] that made it.
pub struct Array<T> {
    len: usize,
    storage: Storage<T>,
}

enum Storage<T> {
    Host(Vec<T>),
    Gpu(Buffer),
}

/// Asks Linux to back the middle of a large array with huge pages, as NumPy does. Small pages take longer to
/// fault in than a stencil takes to fill them, and miss the TLB at each term of a scatter.
#[cfg(target_os = "linux")]
fn ask_for_huge_pages(bytes: &mut [u8]) {
    const HUGE_PAGE: usize = 2 << 20;
    let skipped = bytes.as_ptr().align_offset(HUGE_PAGE);
    if let Some(pages) = bytes.get_mut(skipped..).filter(|pages| pages.len() >= HUGE_PAGE) {
        // SAFETY: the pages are within the array, and this advice changes none of their contents.
        unsafe {
            libc::madvise(
                pages.as_mut_ptr().cast(),
                pages.len() / HUGE_PAGE * HUGE_PAGE,
                libc::MADV_HUGEPAGE,
            )
        };
    }
}

impl Device {
    /// Copies values to this device.
    pub fn upload<T: Shared>(&self, values: &[T]) -> Result<Array<T>> {
        let storage = match &self.backend {
            Backend::Cpu(_) => Storage::Host(values.to_vec()),
            Backend::Gpu(gpu, _) => {
                Storage::Gpu(Buffer::copy_of(gpu, bytemuck::cast_slice(values))?)
            }
        };
        Ok(Array { len: values.len(), storage })
    }

    /// Allocates an array of zeros on this device.
    pub fn zeros<T: Shared>(&self, len: usize) -> Result<Array<T>> {
        let too_large = || Error::Device(format!("no memory for an array of {len} elements"));
        let bytes = len.checked_mul(size_of::<T>()).ok_or_else(too_large)?;
        let storage = match &self.backend {
            Backend::Cpu(_) => {
                let mut values = bytemuck::try_zeroed_vec(len).map_err(|()| too_large())?;
                #[cfg(target_os = "linux")]
                ask_for_huge_pages(bytemuck::cast_slice_mut(&mut values));
                Storage::Host(values)
            }
            Backend::Gpu(gpu, _) => Storage::Gpu(Buffer::zeros(gpu, bytes)?),
        };
        Ok(Array { len, storage })
    }

    /// Wraps memory that another library holds on this GPU. It is not copied, and not freed.
    ///
    /// # Safety
    ///
    /// `len` elements at `address` must be in this card's primary context, and outlive the array.
    /// While a kernel uses them nothing else may write them, nor read them if they are its output.
    pub unsafe fn borrow<T: Shared>(&self, address: u64, len: usize) -> Result<Array<T>> {
        let step = alignment::<T>() as u64;
        require!(address.is_multiple_of(step), "the array is not at a multiple of {step} bytes");
        let (card, bytes) = (self.card()?, len * size_of::<T>());
        card.check_holds(address, bytes)?;
        // SAFETY: the caller promises that these bytes are in this card's context and outlive the array.
        let buffer = unsafe { Buffer::borrowed(card, address, bytes) };
        Ok(Array { len, storage: Storage::Gpu(buffer) })
    }

    /// Copies bytes from one place in this device's memory to another.
    ///
    /// # Safety
    ///
    /// Both places must be live and apart, and nothing else may use the second.
    pub(super) unsafe fn copy_within(&self, from: u64, to: u64, bytes: usize) -> Result<()> {
        // SAFETY: the caller promises both places, and sole use of the one that is written.
        unsafe {
            let Ok(card) = self.card() else {
                std::ptr::copy_nonoverlapping(from as *const u8, to as *mut u8, bytes);
                return Ok(());
            };
            Buffer::borrowed(card, to, bytes).copy_from(&Buffer::borrowed(card, from, bytes))
        }
    }
}

impl<T: Shared> Array<T> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether the array has no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Copies the first `into.len()` elements to the host.
    pub fn read(&self, into: &mut [T]) -> Result<()> {
        self.read_from(0, into)
    }

    pub(super) fn read_from(&self, first: usize, into: &mut [T]) -> Result<()> {
        let end = first.saturating_add(into.len());
        require!(end <= self.len, "cannot read {end} elements of {}", self.len);
        match &self.storage {
            Storage::Host(values) => into.copy_from_slice(&values[first..end]),
            Storage::Gpu(buffer) => {
                buffer.read(first * size_of::<T>(), bytemuck::cast_slice_mut(into))?
            }
        }
        Ok(())
    }

    /// Copies values from the host over the first elements.
    pub fn write(&mut self, values: &[T]) -> Result<()> {
        let len = values.len();
        require!(len <= self.len, "cannot write {len} elements of {}", self.len);
        match &mut self.storage {
            Storage::Host(own) => own[..len].copy_from_slice(values),
            Storage::Gpu(buffer) => buffer.write(bytemuck::cast_slice(values))?,
        }
        Ok(())
    }

    /// Keeps only the first `len` elements, as after a filter. Like a `Vec`, it frees no memory.
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
        if let Storage::Host(values) = &mut self.storage {
            values.truncate(len);
        }
    }

    /// Moves or copies the elements to the host.
    pub fn into_vec(self) -> Result<Vec<T>> {
        if let Storage::Host(values) = self.storage {
            return Ok(values);
        }
        let mut values = bytemuck::zeroed_vec(self.len);
        self.read(&mut values)?;
        Ok(values)
    }

    /// Reinterprets the array's bytes as another type, such as reals as complex numbers or matrices.
    pub fn cast<U: Shared>(self) -> Result<Array<U>> {
        let bytes = self.len * size_of::<T>();
        let misfit =
            || Error::input(format!("{bytes} bytes are not whole elements of {}", size_of::<U>()));
        let len = bytes
            .checked_div(size_of::<U>())
            .filter(|len| len * size_of::<U>() == bytes)
            .ok_or_else(misfit)?;
        let storage = match self.storage {
            Storage::Gpu(buffer) => {
                let is_aligned = buffer.address().is_multiple_of(alignment::<U>() as u64);
                require!(is_aligned, "the borrowed array is not aligned for that type");
                Storage::Gpu(buffer)
            }
            Storage::Host(values) => Storage::Host(
                bytemuck::try_cast_vec(values)
                    .unwrap_or_else(|(_, values)| bytemuck::pod_collect_to_vec(&values)),
            ),
        };
        Ok(Array { len, storage })
    }

    /// Sets every byte of the first `len` elements. An array that is too short is replaced first.
    pub(super) fn reset(&mut self, device: &Device, len: usize, byte: u8) -> Result<()> {
        let is_new = self.len < len;
        if is_new {
            *self = device.zeros(len)?;
        }
        match &mut self.storage {
            _ if is_new && byte == 0 => {}
            Storage::Host(values) => bytemuck::cast_slice_mut(&mut values[..len]).fill(byte),
            Storage::Gpu(buffer) => buffer.fill(len * size_of::<T>(), byte)?,
        }
        Ok(())
    }

    /// The array's address, for a kernel to read. It fails if the array is not on that device.
    pub(super) fn raw(&self, device: &Device) -> Result<RawSlice> {
        match (&self.storage, &device.backend) {
            (Storage::Host(values), Backend::Cpu(_)) => Ok(RawSlice::of(values)),
            (Storage::Gpu(buffer), Backend::Gpu(gpu, _)) => {
                let address = buffer.address_on(gpu).ok_or_else(foreign)?;
                Ok(RawSlice { address, len: self.len as u64 })
            }
            _ => Err(foreign()),
        }
    }

    /// The array's address, for a kernel to write. It fails if the array is not on that device.
    pub(super) fn raw_mut(&mut self, device: &Device) -> Result<RawSlice> {
        match (&mut self.storage, &device.backend) {
            // Unlike a slice's pointer, the `Vec`'s own stays valid when the host next reads or writes the
            // array, as it does with working memory between the phases of a launch.
            (Storage::Host(values), Backend::Cpu(_)) => Ok(RawSlice {
                address: values.as_mut_ptr().expose_provenance() as u64,
                len: values.len() as u64,
            }),
            _ => self.raw(device),
        }
    }
}

pub(super) fn foreign() -> Error {
    Error::input("an array belongs to another device than the one that runs the kernel")
}

/// A tuple of `Array`s or `&Array`s that matches a kernel's tables, in type and in order.
pub trait ArraysOf<T: Tables>: sealed::Resolve<T::Elements> {}
impl<T: Tables, A: sealed::Resolve<T::Elements>> ArraysOf<T> for A {}

/// A kernel's tables, which can be copied to any device.
pub trait Upload: Tables + Sized {
    /// The tuple of [`Array`]s.
    type Arrays: ArraysOf<Self>;
    /// Copies the tables to a device.
    fn upload(device: &Device, tables: Self::Slices<'_>) -> Result<Self::Arrays>;
}

pub(super) mod sealed {
    use super::*;

    pub trait Resolve<T: Tables> {
        fn raw(&self, device: &Device) -> Result<[RawSlice; MAX_TABLES]>;
    }
}

/// Implements the traits above for one number of tables. Each `$array` is an `Array<$type>` or a
/// reference to one.
macro_rules! tuple {
    ($($index:tt $type:ident $array:ident),*) => {
        impl<$($type: Shared, $array: Borrow<Array<$type>>),*> sealed::Resolve<($($type,)*)>
            for ($($array,)*)
        {
            fn raw(&self, _device: &Device) -> Result<[RawSlice; MAX_TABLES]> {
                let given: &[RawSlice] = &[$(self.$index.borrow().raw(_device)?),*];
                Ok(std::array::from_fn(|i| given.get(i).copied().unwrap_or_default()))
            }
        }

        impl<$($type: Shared),*> Upload for ($($type,)*) {
            type Arrays = ($(Array<$type>,)*);

            fn upload(_device: &Device, _tables: Self::Slices<'_>) -> Result<Self::Arrays> {
                Ok(($(_device.upload(_tables.$index)?,)*))
            }
        }
    };
}
tuple!();
tuple!(0 T0 A0);
tuple!(0 T0 A0, 1 T1 A1);
tuple!(0 T0 A0, 1 T1 A1, 2 T2 A2);
tuple!(0 T0 A0, 1 T1 A1, 2 T2 A2, 3 T3 A3);

//! Other libraries' arrays, borrowed through the buffer protocol or DLPack.

use crate::raised;
use pyo3::buffer::PyUntypedBuffer;
use pyo3::exceptions::{PyBufferError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;
use samebits::device::{Input, Target};
use samebits::kernels::kernel::RawSlice;
use samebits::kernels::launch::{Access, Operand};
use samebits::kernels::shapes::alignment;
use samebits::kernels::shared::Shared;
use samebits::{Array, Device};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{ptr, slice};

pyo3::create_exception!(
    samebits._native,
    Unfit,
    PyBufferError,
    "The array at the index in `args[0]` cannot be used where it is, and a copy can."
);

/// Where an array's bytes are.
#[derive(Clone, Copy)]
pub struct Span {
    pub address: usize,
    pub bytes: usize,
    /// The GPU that holds them, or `None` for the host.
    pub card: Option<u32>,
    /// Whether the elements are contiguous, in C's order.
    pub is_in_order: bool,
    pub is_writable: bool,
}

impl Span {
    fn of_buffer(buffer: &PyUntypedBuffer) -> Self {
        Self {
            address: buffer.buf_ptr().expose_provenance(),
            bytes: buffer.len_bytes(),
            card: None,
            is_in_order: buffer.is_c_contiguous(),
            is_writable: !buffer.readonly(),
        }
    }

    fn overlaps(&self, other: &Self) -> bool {
        let end = |span: &Self| span.address + span.bytes;
        self.card == other.card && self.address.max(other.address) < end(self).min(end(other))
    }
}

/// The inputs of a launch, and then its outputs, which overlap no other operand. Their memory stays
/// alive as long as this does.
#[derive(Default)]
pub struct Operands {
    spans: Vec<Span>,
    inputs: usize,
    /// How many outputs have been handed out.
    taken: AtomicUsize,
    /// The owners of the memory, which are only held.
    buffers: Vec<PyUntypedBuffer>,
    capsules: Vec<Py<PyCapsule>>,
}

/// An operand as elements of one type: a slice `H` on the host, or an array on a GPU.
pub enum View<H, T> {
    Host(H),
    Resident(Array<T>),
}

impl Operands {
    /// `type_of` gives NumPy's code for the elements that the kernel takes at each index.
    pub fn new(
        objects: &[Bound<PyAny>],
        inputs: usize,
        type_of: impl Fn(usize) -> char,
    ) -> PyResult<Self> {
        let mut operands = Self { inputs, ..Self::default() };
        let Self { spans, buffers, capsules, .. } = &mut operands;
        for (index, object) in objects.iter().enumerate() {
            let span = match object.cast::<PyCapsule>() {
                Ok(capsule) => {
                    capsules.push(capsule.clone().unbind());
                    crate::dlpack::span(capsule, type_of(index))?
                }
                Err(_) if object.is_none() => return Err(Unfit::new_err(index)),
                Err(_) => Span::of_buffer(buffers.push_mut(PyUntypedBuffer::get(object)?)),
            };
            let is_free = || span.is_writable && !spans.iter().any(|other| other.overlaps(&span));
            if !(span.is_in_order && (index < inputs || is_free())) {
                return Err(Unfit::new_err(index));
            }
            spans.push(span);
        }
        Ok(operands)
    }

    /// The card that holds them, if any does.
    pub fn card(&self) -> PyResult<Option<u32>> {
        let mut cards = self.spans.iter().filter_map(|span| span.card);
        let first = cards.next();
        match cards.find(|&card| Some(card) != first) {
            Some(_) => Err(PyValueError::new_err("the arrays are on different GPUs")),
            None => Ok(first),
        }
    }

    /// The size of the largest operand, in bytes.
    pub fn most_bytes(&self) -> usize {
        self.spans.iter().map(|span| span.bytes).max().unwrap_or(0)
    }

    /// Views an operand as `T`s. For an operand that the kernel lacks, `T` is `()`, and none is read.
    /// `on_host` makes the slice of one on the host, from its aligned address and its length.
    ///
    /// # Safety
    ///
    /// An output may have one view at a time.
    unsafe fn view<H, T: Shared>(
        &self,
        device: &Device,
        index: usize,
        on_host: impl FnOnce(*mut T, usize) -> H,
    ) -> PyResult<View<H, T>> {
        if size_of::<T>() == 0 {
            return Ok(View::Host(on_host(ptr::dangling_mut(), usize::MAX)));
        }
        let layout = [size_of::<T>(), align_of::<T>(), alignment::<T>()];
        let (RawSlice { address, len }, is_on_host) = self.locate(device, index, layout)?;
        Ok(if is_on_host {
            View::Host(on_host(ptr::with_exposed_provenance_mut(address as usize), len as usize))
        } else {
            // SAFETY: `self` holds the capsule, which keeps the memory alive, and CuPy and PyTorch
            // allocate in the card's primary context.
            View::Resident(unsafe { device.borrow(address, len as usize) }.map_err(raised)?)
        })
    }

    /// Finds an operand's elements, and says whether they are on the host or else on the device.
    /// `layout` is the size of an element, and its alignments on the host and on a GPU.
    fn locate(
        &self,
        device: &Device,
        index: usize,
        layout: [usize; 3],
    ) -> PyResult<(RawSlice, bool)> {
        let Span { address, bytes, card, .. } = self.spans[index];
        let step = layout[if card.is_some() { 2 } else { 1 }];
        // An empty array may have any address, null included.
        let address = if bytes == 0 { step } else { address };
        if !address.is_multiple_of(step) {
            return Err(Unfit::new_err(index));
        }
        if let Some(card) = card.filter(|_| device.ordinal() != card) {
            let cause =
                format!("the arrays are on gpu:{card}; leave `device` as auto, or copy them");
            return Err(PyValueError::new_err(cause));
        }
        let len = bytes.checked_div(layout[0]).unwrap_or(0);
        Ok((RawSlice { address: address as u64, len: len as u64 }, card.is_none()))
    }

    /// Describes an operand of which only the layout, as for [`locate`](Self::locate), is known.
    pub fn untyped(
        &self,
        device: &Device,
        index: usize,
        layout: [usize; 3],
        access: Access,
    ) -> PyResult<Operand> {
        let (array, is_on_host) = self.locate(device, index, layout)?;
        if !is_on_host {
            // SAFETY: as in `view`. Borrowing the bytes checks that the card holds them.
            unsafe { device.borrow::<u8>(array.address, self.spans[index].bytes) }
                .map_err(raised)?;
        }
        Ok(Operand { array, element_bytes: layout[0], is_on_host, access })
    }

    pub fn input<T: Shared>(&self, device: &Device, index: usize) -> PyResult<View<&[T], T>> {
        assert!(index < self.inputs || size_of::<T>() == 0);
        // SAFETY: `self` keeps the memory alive, `view` has checked its alignment, and `new` that no
        // output overlaps it. Any bits are a valid `T`.
        unsafe { self.view(device, index, |first, len| slice::from_raw_parts(first, len)) }
    }

    /// The first output that has not been taken.
    #[expect(clippy::mut_from_ref, reason = "each is given once")]
    pub fn next_output<T: Shared>(&self, device: &Device) -> PyResult<View<&mut [T], T>> {
        let index = self.inputs + self.taken.fetch_add(1, Ordering::Relaxed);
        // SAFETY: `taken` gives each output out once. `self` keeps the memory alive, `view` has checked
        // its alignment, and `new` that it is writable and overlaps no other operand.
        unsafe { self.view(device, index, |first, len| slice::from_raw_parts_mut(first, len)) }
    }
}

impl<'a, T> From<&'a View<&[T], T>> for Input<'a, T> {
    fn from(view: &'a View<&[T], T>) -> Self {
        match view {
            View::Host(values) => Self::Host(values),
            View::Resident(array) => Self::Resident(array),
        }
    }
}

impl<'a, T> From<&'a mut View<&mut [T], T>> for Target<'a, T> {
    fn from(view: &'a mut View<&mut [T], T>) -> Self {
        match view {
            View::Host(values) => Self::Host(values),
            View::Resident(array) => Self::Resident(array),
        }
    }
}

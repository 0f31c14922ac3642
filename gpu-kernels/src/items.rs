//! The items of a launch: an element of each of its arrays, and a place in its range.
//!
//! A shape hands a kernel its item as two values. `Left` is an element of the first input. `Right` is
//! all the rest: a lone element, an [`Index`], or a chain of those joined by [`And`]. A kernel's further
//! outputs are chained in the same way. [`#[kernel]`](macro@crate::kernel) writes and unpacks the chains.

use crate::kernel::RawSlice;
use crate::math::nearest;
use crate::shared;
use crate::shared::{Shared, layout};
use core::ops::Range;

/// The most inputs and outputs that a kernel can have. Their addresses are among the launch's
/// parameters, whose size the driver limits.
pub const MAX_ARRAYS: usize = 32;
/// The most items in a range. Up to here, an item's coordinates can be found exactly with floats.
pub const MAX_RANGE: u64 = 1 << 50;

/// Consecutive items of a launch.
#[doc(hidden)]
#[shared(bytes = 304)]
pub struct Items {
    /// The address of the first item's element in each array. An array's place here is its *slot*. On a
    /// GPU each address is a multiple of the element's [`alignment`](crate::shapes::alignment).
    pub addresses: [u64; MAX_ARRAYS],
    /// The index of the first item in the whole launch.
    pub first: u64,
    /// The number of items.
    pub len: u64,
    /// The lengths of the range's last two axes.
    lengths: [u64; 2],
    /// The reciprocals of those lengths.
    inverses: [f64; 2],
}

impl Items {
    /// Describes the whole of a range, with no arrays yet.
    pub fn of_range([planes, rows, columns]: [u64; 3]) -> Self {
        let (len, lengths) = (planes * rows * columns, [rows, columns]);
        let inverses = lengths.map(|length| 1.0 / length as f64);
        Self { addresses: [0; _], first: 0, len, lengths, inverses }
    }

    /// The coordinates of an item in a range of one to three axes, of which the last varies fastest.
    #[inline(always)]
    fn place(&self, index: usize, axes: usize) -> [u64; 3] {
        // No vector instruction divides integers, and a GPU has none at all. Under `MAX_RANGE`,
        // (n + ½) / length is further from a whole number than its rounding errors can move it.
        let divide = |n: u64, axis: usize| {
            const TWO_TO_52: f64 = (1u64 << 52) as f64;
            let half_more = f64::from_bits(TWO_TO_52.to_bits() | n) - (TWO_TO_52 - 0.5);
            let quotient = nearest(half_more * self.inverses[axis] - 0.5, 1.0).1 % MAX_RANGE;
            (quotient, n - quotient * self.lengths[axis])
        };
        let index = self.first + index as u64;
        let (line, column) = if axes > 1 { divide(index, 1) } else { (0, index) };
        let (plane, row) = if axes > 2 { divide(line, 0) } else { (0, line) };
        [plane, row, column]
    }

    /// The address of an element. A type of no size has no array, and so takes no slot.
    #[inline(always)]
    fn element<T>(&self, slot: usize, index: usize) -> *mut T {
        match size_of::<T>() {
            0 => core::ptr::dangling_mut(),
            _ => (self.addresses[slot] as *mut T).wrapping_add(index),
        }
    }

    /// Describes a range of the array in one slot.
    #[inline(always)]
    pub(crate) fn slice<T>(&self, slot: usize, range: Range<usize>) -> RawSlice {
        let address = self.element::<T>(slot, range.start).expose_provenance() as u64;
        RawSlice { address, len: range.len() as u64 }
    }

    /// Reads an item, whose arrays are in the first slots.
    ///
    /// # Safety
    ///
    /// As for [`Source::load`].
    #[inline(always)]
    pub(crate) unsafe fn item<L: Source, R: Source, const ON_GPU: bool>(
        &self,
        index: usize,
    ) -> (L, R) {
        // SAFETY: the caller promises that these slots hold the item's arrays, and that it is in them.
        let And(left, right) = unsafe { And::load::<ON_GPU>(self, 0, index) };
        (left, right)
    }
}

/// Two parts of an item, or two outputs, each with arrays of its own.
#[derive(Clone, Copy)]
pub struct And<A, B>(pub A, pub B);

/// An item's place in the range of its launch.
#[derive(Clone, Copy)]
pub struct Index<C>(pub C);

/// The type of an `#[index]`: `u32`, `u64` or `usize`, or an array of up to three of one of them.
///
/// A launch takes the size of its range in the same type.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a kernel's #[index]",
    note = "`u32`, `u64` and `usize` can, and an array of up to three of one of them"
)]
pub trait Coordinates: Copy {
    /// The number of axes.
    const AXES: usize;
    /// The bytes of each coordinate.
    const BYTES: usize;
    /// Takes the last [`AXES`](Self::AXES) of three coordinates.
    fn of(place: [u64; 3]) -> Self;
    /// Widens the size of a range to three axes, by leading axes of length 1.
    fn range(self) -> [u64; 3];
}

macro_rules! coordinates {
    ($($type:ty)*) => {$(
        impl<const AXES: usize> Coordinates for [$type; AXES] {
            const AXES: usize = {
                assert!(matches!(AXES, 1..=3), "a range has one, two or three axes");
                AXES
            };
            const BYTES: usize = size_of::<$type>();

            #[inline(always)]
            fn of(place: [u64; 3]) -> Self {
                core::array::from_fn(|axis| place[3 - AXES + axis] as $type)
            }

            fn range(self) -> [u64; 3] {
                core::array::from_fn(|axis| (axis + AXES).checked_sub(3).map_or(1, |own| self[own] as u64))
            }
        }

        impl Coordinates for $type {
            const AXES: usize = 1;
            const BYTES: usize = size_of::<$type>();

            #[inline(always)]
            fn of(place: [u64; 3]) -> Self {
                place[2] as $type
            }

            fn range(self) -> [u64; 3] {
                [self].range()
            }
        }
    )*};
}
coordinates!(u32 u64 usize);

/// What a kernel can be given for each item: a [`Shared`] element, an [`Index`], or two such in an [`And`].
pub trait Source: Copy + sealed::Source {
    /// The number of arrays that it is read from, which is the number of slots that it takes.
    const ARRAYS: usize;
    /// The bytes that are read for each item.
    const BYTES: usize;
    /// A hash of the types; see [`Shared::LAYOUT`].
    const HASH: u64;

    /// Any value, to fill an array that is about to be written.
    fn blank() -> Self;

    /// Calls `visit(slot, element_bytes)` for each of its arrays, whose slots start at `slot`.
    #[doc(hidden)]
    fn arrays(slot: usize, visit: &mut impl FnMut(usize, usize));

    /// Reads the value for an item. On a GPU it uses the widest loads that the elements' sizes allow.
    ///
    /// # Safety
    ///
    /// The slots from `slot` on must hold live arrays of these types, on the device that `ON_GPU` says,
    /// and `index` must be under `items.len`.
    #[doc(hidden)]
    unsafe fn load<const ON_GPU: bool>(items: &Items, slot: usize, index: usize) -> Self;
}

/// What a kernel can write for each item: a [`Shared`] element, or two such in an [`And`].
pub trait Destination: Source {
    /// Writes the [canonical](Shared::canonical) value for an item.
    ///
    /// # Safety
    ///
    /// As for [`Source::load`], and no other thread may use that item's elements.
    #[doc(hidden)]
    unsafe fn store<const ON_GPU: bool>(self, items: &Items, slot: usize, index: usize);
}

mod sealed {
    pub trait Source {}
    impl<T: super::Shared> Source for T {}
    impl<C> Source for super::Index<C> {}
    impl<A, B> Source for super::And<A, B> {}
}

// Wrappers that tell the compiler of a greater alignment, so that it uses wider loads and stores.
#[repr(C, align(16))]
struct Aligned16<T>(T);
#[repr(C, align(8))]
struct Aligned8<T>(T);

/// Writes the [canonical](Shared::canonical) form of a value.
///
/// # Safety
///
/// The element must be this thread's to write. If `ON_GPU`, its array must have its
/// [`alignment`](crate::shapes::alignment).
#[inline(always)]
pub(crate) unsafe fn write<T: Shared, const ON_GPU: bool>(element: *mut T, value: T) {
    let value = value.canonical();
    // SAFETY: on a GPU the array's address and the element's size are both multiples of the wrapper's
    // alignment, so the element's address is too.
    unsafe {
        match size_of::<T>() % 16 {
            0 if ON_GPU && size_of::<T>() > 0 => {
                element.cast::<Aligned16<T>>().write(Aligned16(value))
            }
            8 if ON_GPU => element.cast::<Aligned8<T>>().write(Aligned8(value)),
            _ => element.write(value),
        }
    }
}

impl<T: Shared> Source for T {
    const ARRAYS: usize = (size_of::<T>() > 0) as usize;
    const BYTES: usize = size_of::<T>();
    const HASH: u64 = layout::of::<T>();

    #[inline(always)]
    fn blank() -> Self {
        T::zeroed()
    }

    #[inline(always)]
    fn arrays(slot: usize, visit: &mut impl FnMut(usize, usize)) {
        if size_of::<T>() > 0 {
            visit(slot, size_of::<T>());
        }
    }

    #[inline(always)]
    unsafe fn load<const ON_GPU: bool>(items: &Items, slot: usize, index: usize) -> Self {
        let element = items.element::<T>(slot, index);
        // SAFETY: the caller promises that the element is live. It is aligned as in `write`.
        unsafe {
            match size_of::<T>() % 16 {
                0 if ON_GPU && size_of::<T>() > 0 => element.cast::<Aligned16<T>>().read().0,
                8 if ON_GPU => element.cast::<Aligned8<T>>().read().0,
                _ => element.read(),
            }
        }
    }
}

impl<T: Shared> Destination for T {
    #[inline(always)]
    unsafe fn store<const ON_GPU: bool>(self, items: &Items, slot: usize, index: usize) {
        // SAFETY: the caller promises that the element is live and this thread's alone.
        unsafe { write::<T, ON_GPU>(items.element(slot, index), self) }
    }
}

impl<C: Coordinates> Source for Index<C> {
    const ARRAYS: usize = 0;
    const BYTES: usize = 0;
    const HASH: u64 = layout::of_type::<C>("index", &[C::AXES as u64]);

    #[inline(always)]
    fn blank() -> Self {
        Self(C::of([0; 3]))
    }

    #[inline(always)]
    fn arrays(_: usize, _: &mut impl FnMut(usize, usize)) {}

    #[inline(always)]
    unsafe fn load<const ON_GPU: bool>(items: &Items, _: usize, index: usize) -> Self {
        Self(C::of(items.place(index, C::AXES)))
    }
}

impl<A: Source, B: Source> Source for And<A, B> {
    const ARRAYS: usize = A::ARRAYS + B::ARRAYS;
    const BYTES: usize = A::BYTES + B::BYTES;
    const HASH: u64 = layout::combine(&[layout::of_name("and"), A::HASH, B::HASH]);

    #[inline(always)]
    fn blank() -> Self {
        Self(A::blank(), B::blank())
    }

    #[inline(always)]
    fn arrays(slot: usize, visit: &mut impl FnMut(usize, usize)) {
        A::arrays(slot, visit);
        B::arrays(slot + A::ARRAYS, visit);
    }

    #[inline(always)]
    unsafe fn load<const ON_GPU: bool>(items: &Items, slot: usize, index: usize) -> Self {
        // SAFETY: the slots that the caller vouches for hold `A`'s arrays, and then `B`'s.
        unsafe {
            let first = A::load::<ON_GPU>(items, slot, index);
            Self(first, B::load::<ON_GPU>(items, slot + A::ARRAYS, index))
        }
    }
}

impl<A: Destination, B: Destination> Destination for And<A, B> {
    #[inline(always)]
    unsafe fn store<const ON_GPU: bool>(self, items: &Items, slot: usize, index: usize) {
        // SAFETY: the slots that the caller vouches for hold `A`'s arrays, and then `B`'s.
        unsafe {
            self.0.store::<ON_GPU>(items, slot, index);
            self.1.store::<ON_GPU>(items, slot + A::ARRAYS, index);
        }
    }
}

#[test]
fn places_are_exact_up_to_the_greatest_range() {
    for lengths in
        [[1, 1], [1, 3], [7, 49], [3, (1 << 32) - 1], [1_000_003, 999_983], [1, MAX_RANGE]]
    {
        let [rows, columns] = lengths;
        let items = Items::of_range([MAX_RANGE / (rows * columns), rows, columns]);
        let lines = (0..50).map(|bit| (items.len / columns) >> bit);
        let near_line_ends =
            lines.flat_map(|line| [0, 1, 2].map(|back| (line * columns).wrapping_sub(back)));
        for index in near_line_ends.filter(|&index| index < items.len) {
            let wanted = [index / columns / rows, index / columns % rows, index % columns];
            assert_eq!(items.place(index as usize, 3), wanted, "{index} in {lengths:?}");
        }
    }
}

//! The traits that describe a kernel, from which its PTX entry, CPU loop and typed launch all follow.
//!
//! [`#[kernel]`](macro@crate::kernel) implements them. A kernel that it cannot express implements
//! [`Kernel`] and the trait of one of the [shapes](crate::shapes), and uses [`own_entry!`](crate::own_entry).

use crate::items::Source;
use crate::shared;
use crate::shared::{Param, Shared, layout};

/// Declares the arguments that every item of a launch sees.
pub trait Kernel: Entry + Sized {
    /// The parameters, which are passed by value.
    type Params: Param;
    /// The read-only tables, as a tuple of their element types.
    type Tables: Tables;
}

/// Where a kernel's compiled code is. [`kernel`](macro@crate::kernel) and
/// [`own_entry!`](crate::own_entry) implement this.
///
/// # Safety
///
/// The code must have been compiled for the shape and types that `SIGNATURE` stands for.
pub unsafe trait Entry: 'static {
    /// The entry's name in the PTX.
    const NAME: &'static str;
    /// The [`Shape::SIGNATURE`] of the one shape that the kernel can be launched as. The PTX holds a
    /// copy, named `NAME_signature`, which the host compares with this when it loads the entry.
    const SIGNATURE: u64;
    /// Whether the kernel is one of this crate's, whose items are known to take little time each.
    const BUILT_IN: bool;
    /// Identifies the PTX module. Two kernels have the same value only if they are in one module.
    #[cfg(not(target_arch = "nvptx64"))]
    const MODULE: &'static str;
    /// The code that a build script made for the baseline, AVX2 and AVX-512. A built-in kernel has
    /// none, and is compiled with its caller.
    const CPU: Option<[CpuEntry; 3]> = None;

    /// The text of the PTX module.
    #[cfg(not(target_arch = "nvptx64"))]
    fn ptx() -> &'static str;
}

/// The compiled form of [`Shape::on_cpu`]. It takes the address of a [`RawLaunch`] of a [`Shape::Part`].
#[doc(hidden)]
pub type CpuEntry = unsafe extern "C-unwind" fn(launch: *const ());

/// One of the [`shapes`](crate::shapes) with a kernel in it. Each shape's `RawShape` implements this.
pub trait Shape<K: Kernel>: Copy + 'static {
    /// A hash of the shape, and of every type that crosses to the kernel or back.
    const SIGNATURE: u64;
    /// Describes, in C's layout, the piece of a launch that one CPU thread does at a time.
    type Part: Copy;

    /// Runs the kernel on one part. The caller inlines this into a function that is compiled for the
    /// CPU's instruction set.
    ///
    /// # Safety
    ///
    /// The part's arrays must be in the host's memory, live, and as the part describes them. Nothing
    /// else may use those that it writes meanwhile, except by atomics where it uses atomics.
    unsafe fn on_cpu(args: &Args<K>, part: &Self::Part);
}

/// Computes a [`Shape::SIGNATURE`] from the shape's name and hashes of the types that its trait adds.
pub(crate) const fn signature<K: Kernel>(shape: &str, own: &[u64]) -> u64 {
    let own = layout::combine(own);
    layout::combine(&[layout::of_name(shape), K::Params::LAYOUT, K::Tables::LAYOUT, own])
}

/// A kernel that gives a value for each item, which its shape then sums, scatters or filters.
///
/// [`#[kernel]`](macro@crate::kernel) implements this for every such shape.
pub trait Function: Kernel {
    /// The elements of the first input, or `()` if there is none.
    type Left: Shared;
    /// The rest of an [item](crate::items).
    type Right: Source;
    /// What the function gives for one item.
    type Value: Copy;

    /// Computes the value of one item.
    fn value(args: &Args<Self>, left: Self::Left, right: Self::Right) -> Self::Value;
}

/// A kernel's view of its arguments.
pub struct Args<'a, K: Kernel> {
    /// The by-value parameters.
    pub params: K::Params,
    /// The tables, as slices.
    pub tables: <K::Tables as Tables>::Slices<'a>,
}

/// A result, and whether it can be trusted.
///
/// A function with a `const CAREFUL: bool` parameter has two forms. A launch first calls the quick
/// form, with `false`. That should be free of branches, so that it vectorises, and may give up on rare
/// input by returning `sure: false`. The launch then calls the careful form, with `true`, for those
/// items alone, and takes its value whatever its `sure` says.
#[derive(Clone, Copy, Debug)]
pub struct Attempt<T> {
    /// The result, or anything at all if it is not `sure`.
    pub value: T,
    /// Whether the value is right.
    pub sure: bool,
}

impl<T> Attempt<T> {
    /// A value that needs no second attempt.
    #[inline(always)]
    pub fn sure(value: T) -> Self {
        Self { value, sure: true }
    }

    /// Transforms the value, and keeps `sure` as it is.
    #[inline(always)]
    pub fn map<U>(self, f: impl FnOnce(T) -> U) -> Attempt<U> {
        Attempt { value: f(self.value), sure: self.sure }
    }
}

/// Calls the quick form of a function or method and, if that is not sure, the careful form.
macro_rules! settle {
    ($owner:ident $separator:tt $function:ident($($argument:expr),*)) => {{
        let quick = $owner $separator $function::<false>($($argument),*);
        if quick.sure { quick.value } else { $owner $separator $function::<true>($($argument),*).value }
    }};
}
pub(crate) use settle;

/// The address and length of an array in a device's memory, without its type.
#[doc(hidden)]
#[shared(bytes = 16)]
#[derive(Default)]
pub struct RawSlice {
    /// The address of the first element. It may be null if the array is empty.
    pub address: u64,
    /// The number of elements.
    pub len: u64,
}

impl RawSlice {
    /// Describes a slice in the host's memory that is to be read.
    pub fn of<T>(values: &[T]) -> Self {
        Self { address: values.as_ptr().expose_provenance() as u64, len: values.len() as u64 }
    }

    /// Describes a slice in the host's memory that is to be written.
    pub fn of_mut<T>(values: &mut [T]) -> Self {
        Self { address: values.as_mut_ptr().expose_provenance() as u64, len: values.len() as u64 }
    }

    /// Describes a range of this array, whose elements are `T`s.
    ///
    /// # Panics
    ///
    /// If the range is not within the array.
    pub fn part<T>(self, range: core::ops::Range<usize>) -> Self {
        assert!(range.start <= range.end && range.end as u64 <= self.len);
        let address = self.address + (range.start * size_of::<T>()) as u64;
        Self { address, len: range.len() as u64 }
    }

    /// # Safety
    ///
    /// The memory must hold `len` values of `T` for `'a`, changed meanwhile by atomics alone.
    #[inline(always)]
    pub(crate) unsafe fn get<'a, T>(self) -> &'a [T] {
        // SAFETY: the caller promises `len` live values. If there are none, `pointer` gives an
        // aligned address that is not null.
        unsafe { core::slice::from_raw_parts(self.pointer(), self.len as usize) }
    }

    /// # Safety
    ///
    /// The memory must hold `len` values of `T` that nothing else uses for `'a`.
    #[inline(always)]
    pub(crate) unsafe fn get_mut<'a, T>(self) -> &'a mut [T] {
        // SAFETY: the caller promises sole use of `len` live values, and `pointer` is never null.
        unsafe { core::slice::from_raw_parts_mut(self.pointer(), self.len as usize) }
    }

    #[inline(always)]
    pub(crate) fn pointer<T>(self) -> *mut T {
        if self.len == 0 { core::ptr::dangling_mut() } else { self.address as *mut T }
    }
}

/// The most tables that a kernel can have.
pub const MAX_TABLES: usize = 12;

/// Everything that a launch passes to a kernel. It is the only parameter of every entry.
#[doc(hidden)]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct RawLaunch<Shape, Params: Param> {
    /// The kernel's tables, followed by empty slices.
    pub tables: [RawSlice; MAX_TABLES],
    /// The shape's own arguments.
    pub shape: Shape,
    /// The kernel's by-value parameters.
    pub params: Params,
}

impl<Shape, Params: Param> RawLaunch<Shape, Params> {
    /// Gives the tables and parameters the types that the kernel declares.
    ///
    /// # Safety
    ///
    /// `tables` must be live, unchanging arrays of the types that `K` declares.
    #[inline(always)]
    pub unsafe fn args<'a, K: Kernel<Params = Params>>(&self) -> Args<'a, K> {
        // SAFETY: the caller promises live, unchanging tables of `K`'s types.
        let tables = unsafe { K::Tables::from_raw(self.tables) };
        Args { params: self.params, tables }
    }
}

/// The types of a kernel's tables: a tuple of up to [`MAX_TABLES`] element types.
///
/// This crate's kernels also have structs here, which give the tables names.
pub trait Tables: sealed::Tables {
    /// The tuple of the element types, in the order in which a launch passes the tables.
    type Elements: Tables;
    /// The slices that the kernel reads.
    type Slices<'a>: Copy + Sync;
    /// A hash of the element types; see [`Shared::LAYOUT`].
    const LAYOUT: u64;

    /// Views the tables in the memory of the device that runs this code.
    ///
    /// # Safety
    ///
    /// `raw` must begin with arrays of these element types, live and unchanging for `'a`.
    unsafe fn from_raw<'a>(raw: [RawSlice; MAX_TABLES]) -> Self::Slices<'a>;
}

pub(crate) mod sealed {
    pub trait Tables {}
}

/// Implements [`Tables`] for the tuple of the types in brackets, and for each that adds more of the rest.
macro_rules! tables {
    ([$($index:literal $type:ident)*] $($next_index:literal $next:ident $($rest:tt)*)?) => {
        impl<$($type),*> sealed::Tables for ($($type,)*) {}

        impl<$($type: Shared),*> Tables for ($($type,)*) {
            type Elements = Self;
            type Slices<'a> = ($(&'a [$type],)*);
            const LAYOUT: u64 = layout::combine(&[$(layout::of::<$type>()),*]);

            #[inline(always)]
            #[allow(clippy::unused_unit, reason = "the empty tuple")]
            unsafe fn from_raw<'a>(_raw: [RawSlice; MAX_TABLES]) -> Self::Slices<'a> {
                // SAFETY: the caller promises a live, unchanging array of each type, in this order.
                ($(unsafe { _raw[$index].get::<$type>() },)*)
            }
        }
        tables!(@more [$($index $type)*] $($next_index $next $($rest)*)?);
    };
    (@more $done:tt) => {};
    (@more [$($done:tt)*] $index:tt $type:tt $($rest:tt)*) => {
        tables!([$($done)* $index $type] $($rest)*);
    };
}
tables!([] 0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H 8 I 9 J 10 K 11 L);

/// Declares [`Tables`] that a kernel reads by name. A launch passes them as a tuple, in this order.
macro_rules! named_tables {
    ($(#[$doc:meta])* pub struct $name:ident { $($(#[$about:meta])* $table:ident: $type:ty,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $name<'a> {
            $($(#[$about])* pub $table: &'a [$type],)*
        }

        impl $crate::kernel::sealed::Tables for $name<'static> {}

        impl $crate::kernel::Tables for $name<'static> {
            type Elements = ($($type,)*);
            type Slices<'a> = $name<'a>;
            const LAYOUT: u64 = Self::Elements::LAYOUT;

            #[inline(always)]
            unsafe fn from_raw<'a>(raw: [$crate::kernel::RawSlice; $crate::kernel::MAX_TABLES]) -> $name<'a> {
                // SAFETY: the caller promises live, unchanging arrays of these very element types.
                let ($($table,)*) = unsafe { Self::Elements::from_raw(raw) };
                $name { $($table),* }
            }
        }
    };
}
pub(crate) use named_tables;

//! A kernel's signature, from which its PTX entry, CPU driver and typed launch all derive.

use crate::shared::{Param, Shared, layout, shared_struct};

/// The arguments that every item of a launch sees.
pub trait Kernel: Entry + Sized {
    /// Passed by value.
    type Params: Param;
    /// The element types of its read-only tables, as a tuple.
    type Tables: Tables;
}

/// Where a kernel's compiled code is. [`kernel`](macro@crate::kernel) and
/// [`own_entry!`](crate::own_entry) implement this.
///
/// # Safety
///
/// The code must have been compiled for the shape and types that `SIGNATURE` stands for.
pub unsafe trait Entry {
    /// The entry's name in the PTX.
    const NAME: &'static str;
    /// The [`Shape::SIGNATURE`] of the one shape that it can be launched as. The PTX holds its own
    /// under this entry's name followed by `_signature`.
    const SIGNATURE: u64;
    /// Whether it is one of this crate's, whose items are all known to be quick.
    const BUILT_IN: bool;
    /// The same for kernels that share their PTX, and for no others.
    #[cfg(not(target_arch = "nvptx64"))]
    const MODULE: &'static str;
    /// The code that a build script made for the baseline, AVX2 and AVX-512. A built-in kernel has
    /// none, and is compiled with its caller.
    #[cfg(not(target_arch = "nvptx64"))]
    const CPU: Option<[CpuEntry; 3]>;

    /// The module's code.
    #[cfg(not(target_arch = "nvptx64"))]
    fn ptx() -> &'static str;
}

/// [`Shape::on_cpu`], compiled. It takes the address of a [`RawLaunch`] of a [`Shape::Part`].
pub type CpuEntry = unsafe extern "C-unwind" fn(launch: *const ());

/// One of the [`shapes`](crate::shapes) with a kernel in it. Each shape's `RawShape` implements this.
pub trait Shape<K: Kernel>: Copy {
    /// A hash of the shape, and of every type that crosses to the kernel or back.
    const SIGNATURE: u64;
    /// What one thread of a CPU does at a time, in C's layout.
    type Part: Copy;

    /// Does a part. Inline it into a function compiled for the CPU's instruction set.
    ///
    /// # Safety
    ///
    /// The part's arrays must be in the host's memory, live, and as the part describes them. Nothing
    /// else may use those that it writes meanwhile, except by atomics where it uses atomics.
    unsafe fn on_cpu(args: &Args<K>, part: &Self::Part);
}

/// A [`Shape::SIGNATURE`], from the shape's name and the layouts of the types that its trait adds.
pub(crate) const fn signature<K: Kernel>(shape: &str, types: &[u64]) -> u64 {
    let own = layout::combine(types);
    layout::combine(&[layout::of_name(shape), K::Params::LAYOUT, K::Tables::LAYOUT, own])
}

/// A kernel's view of its arguments.
pub struct Args<'a, K: Kernel> {
    /// The by-value parameters.
    pub params: K::Params,
    /// A tuple of slices.
    pub tables: <K::Tables as Tables>::Slices<'a>,
}

/// A result, and whether it holds.
///
/// A kernel's functions take a `const CAREFUL: bool`. The shapes first call them with `false`:
/// that form should be free of branches, so that it vectorises, and may give up on rare input.
/// They then call the `true` form for those items alone, and take its value as it is.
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

    /// Another value, as sure as this one.
    #[inline(always)]
    pub fn map<U>(self, f: impl FnOnce(T) -> U) -> Attempt<U> {
        Attempt { value: f(self.value), sure: self.sure }
    }
}

/// The value of a function or method: its quick attempt or, failing that, its careful one.
macro_rules! settle {
    ($owner:ident $separator:tt $function:ident($($argument:expr),*)) => {{
        let quick = $owner $separator $function::<false>($($argument),*);
        if quick.sure { quick.value } else { $owner $separator $function::<true>($($argument),*).value }
    }};
}
pub(crate) use settle;

shared_struct! {
    /// An array in a device's memory.
    pub struct RawSlice [16 bytes] {
        /// Of the first element. Null when there is none.
        pub address: u64,
        /// In elements.
        pub len: u64,
    }
}

impl RawSlice {
    /// Where a slice of the host's is.
    pub fn of<T>(values: &[T]) -> Self {
        Self { address: values.as_ptr().expose_provenance() as u64, len: values.len() as u64 }
    }

    /// The same, for a slice that is to be written.
    pub fn of_mut<T>(values: &mut [T]) -> Self {
        Self { address: values.as_mut_ptr().expose_provenance() as u64, len: values.len() as u64 }
    }

    /// Some of its elements, which are `T`s.
    ///
    /// # Panics
    ///
    /// If the range is not within it.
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
        // SAFETY: the caller's promise; an empty slice gets an aligned address that is not null.
        unsafe { core::slice::from_raw_parts(self.pointer(), self.len as usize) }
    }

    /// # Safety
    ///
    /// The memory must hold `len` values of `T` that nothing else uses for `'a`.
    #[inline(always)]
    pub(crate) unsafe fn get_mut<'a, T>(self) -> &'a mut [T] {
        // SAFETY: as in `get`.
        unsafe { core::slice::from_raw_parts_mut(self.pointer(), self.len as usize) }
    }

    #[inline(always)]
    pub(crate) fn pointer<T>(self) -> *mut T {
        if self.len == 0 { core::ptr::dangling_mut() } else { self.address as *mut T }
    }
}

/// The most tables that a kernel can have.
pub const MAX_TABLES: usize = 4;

/// The one parameter of every entry.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct RawLaunch<Shape, Params: Param> {
    /// The kernel's tables, then empty slices.
    pub tables: [RawSlice; MAX_TABLES],
    /// The shape's own arguments.
    pub shape: Shape,
    /// The kernel's by-value parameters.
    pub params: Params::Raw,
}

impl<Shape, Params: Param> RawLaunch<Shape, Params> {
    /// Packs a launch's arguments.
    pub fn new(tables: [RawSlice; MAX_TABLES], shape: Shape, params: Params) -> Self {
        Self { tables, shape, params: params.into_raw() }
    }

    /// The same tables and parameters, with other arguments for the shape.
    pub fn with<Other>(&self, shape: Other) -> RawLaunch<Other, Params> {
        RawLaunch { tables: self.tables, shape, params: self.params }
    }

    /// The kernel's view of them.
    ///
    /// # Safety
    ///
    /// `tables` must be live, unchanging arrays of the types that `K` declares.
    #[inline(always)]
    pub unsafe fn args<'a, K: Kernel<Params = Params>>(&self) -> Args<'a, K> {
        // SAFETY: the caller's promise.
        let tables = unsafe { K::Tables::from_raw(self.tables) };
        Args { params: Params::from_raw(self.params), tables }
    }
}

/// A tuple of the element types of up to [`MAX_TABLES`] tables.
pub trait Tables: sealed::Tuple {
    /// The tuple of slices that the kernel reads.
    type Slices<'a>: Copy + Sync;
    /// See [`Shared::LAYOUT`].
    const LAYOUT: u64;

    /// Views the tables on a device.
    ///
    /// # Safety
    ///
    /// `raw` must begin with arrays of this tuple's types, live and unchanging for `'a`.
    unsafe fn from_raw<'a>(raw: [RawSlice; MAX_TABLES]) -> Self::Slices<'a>;
}

mod sealed {
    pub trait Tuple {}
}

macro_rules! tables {
    ($($type:ident $index:literal),*) => {
        impl<$($type),*> sealed::Tuple for ($($type,)*) {}

        impl<$($type: Shared),*> Tables for ($($type,)*) {
            type Slices<'a> = ($(&'a [$type],)*);
            const LAYOUT: u64 = layout::combine(&[$(layout::of::<$type>()),*]);

            #[inline(always)]
            #[allow(clippy::unused_unit, reason = "the empty tuple")]
            unsafe fn from_raw<'a>(_raw: [RawSlice; MAX_TABLES]) -> Self::Slices<'a> {
                // SAFETY: the caller's promise.
                ($(unsafe { _raw[$index].get::<$type>() },)*)
            }
        }
    };
}
tables!();
tables!(A 0);
tables!(A 0, B 1);
tables!(A 0, B 1, C 2);
tables!(A 0, B 1, C 2, D 3);

/// The PTX entry of a kernel and its signature, under those two names.
#[doc(hidden)]
#[macro_export]
macro_rules! gpu_entry {
    ($kernel:ty, $shape:ident, $entry:expr, $signature:expr) => {
        #[unsafe(export_name = $signature)]
        static SAMEBITS_SIGNATURE: u64 = <$kernel as $crate::kernel::Entry>::SIGNATURE;

        #[unsafe(export_name = $entry)]
        unsafe extern "ptx-kernel" fn samebits_on_gpu(
            launch: $crate::kernel::RawLaunch<
                $crate::shapes::$shape::RawShape,
                <$kernel as $crate::kernel::Kernel>::Params,
            >,
        ) {
            // SAFETY: the host's typed launch built the argument, and has checked the signature.
            unsafe { $crate::shapes::$shape::on_gpu::<$kernel>(&launch) }
        }
    };
}

/// Gives a built-in kernel its PTX entry: `entry!(Kernel: shape as entry_name in "module")`.
macro_rules! entry {
    ($kernel:ty: $shape:ident as $name:ident in $module:literal) => {
        // SAFETY: the entry below is what `cargo xtask build-ptx` compiles into this file.
        unsafe impl $crate::kernel::Entry for $kernel {
            const NAME: &'static str = stringify!($name);
            const SIGNATURE: u64 =
                <$crate::shapes::$shape::RawShape as $crate::kernel::Shape<Self>>::SIGNATURE;
            const BUILT_IN: bool = true;
            #[cfg(not(target_arch = "nvptx64"))]
            const MODULE: &'static str = $module;
            #[cfg(not(target_arch = "nvptx64"))]
            const CPU: Option<[$crate::kernel::CpuEntry; 3]> = None;

            #[cfg(not(target_arch = "nvptx64"))]
            #[inline]
            fn ptx() -> &'static str {
                include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/ptx/", $module, ".ptx"))
            }
        }

        #[cfg(all(target_arch = "nvptx64", feature = $module))]
        const _: () = {
            $crate::gpu_entry!(
                $kernel,
                $shape,
                stringify!($name),
                concat!(stringify!($name), "_signature")
            );
        };
    };
}
pub(crate) use entry;

/// The same for each of some instances of generic kernels.
macro_rules! entries {
    ($shape:ident in $module:literal: $($kernel:ty as $name:ident),* $(,)?) => {
        $($crate::kernel::entry!($kernel: $shape as $name in $module);)*
    };
}
pub(crate) use entries;

//! A kernel's signature, from which its PTX entry, CPU driver and typed launch all derive.

use crate::shared::{Shared, shared_struct};

/// The arguments that every item of a launch sees.
pub trait Kernel: Entry + Sized {
    /// Passed by value.
    type Params: Shared;
    /// The element types of its read-only tables, as a tuple.
    type Tables: Tables;
}

/// Where a kernel's GPU code is. The `entry!` macro implements this.
///
/// # Safety
///
/// `PTX` must hold an entry `NAME` compiled from this very type's kernel and shape.
pub unsafe trait Entry {
    /// The entry's name in the PTX.
    const NAME: &'static str;
    /// The workload: kernels of one module share their PTX.
    const MODULE: &'static str;
    /// The module's code.
    const PTX: &'static str;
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
    /// # Safety
    ///
    /// The memory must hold `len` values of `T` for `'a`, changed meanwhile by atomics alone.
    #[cfg(target_arch = "nvptx64")]
    #[inline(always)]
    pub(crate) unsafe fn get<'a, T>(self) -> &'a [T] {
        // SAFETY: the caller's promise; an empty slice gets an aligned address that is not null.
        unsafe { core::slice::from_raw_parts(self.pointer(), self.len as usize) }
    }

    #[inline(always)]
    pub(crate) fn pointer<T>(self) -> *mut T {
        if self.len == 0 { core::ptr::dangling_mut() } else { self.address as *mut T }
    }
}

/// The most tables that a kernel can have.
pub const MAX_TABLES: usize = 4;

/// The one parameter of every PTX entry.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct RawLaunch<Shape, Params> {
    /// The kernel's tables, then empty slices.
    pub tables: [RawSlice; MAX_TABLES],
    /// The shape's own arguments.
    pub shape: Shape,
    /// The kernel's by-value parameters.
    pub params: Params,
}

#[cfg(target_arch = "nvptx64")]
impl<Shape, Params: Shared> RawLaunch<Shape, Params> {
    /// # Safety
    ///
    /// `tables` must be live, unchanging arrays of the types that `K` declares.
    #[inline(always)]
    pub(crate) unsafe fn args<'a, K: Kernel<Params = Params>>(&self) -> Args<'a, K> {
        // SAFETY: the caller's promise.
        Args { params: self.params, tables: unsafe { K::Tables::from_raw(self.tables) } }
    }
}

/// A tuple of the element types of up to [`MAX_TABLES`] tables.
pub trait Tables {
    /// The tuple of slices that the kernel reads.
    type Slices<'a>: Copy + Sync;

    /// Views the tables on the GPU.
    ///
    /// # Safety
    ///
    /// `raw` must begin with arrays of this tuple's types, live and unchanging for `'a`.
    #[cfg(target_arch = "nvptx64")]
    unsafe fn from_raw<'a>(raw: [RawSlice; MAX_TABLES]) -> Self::Slices<'a>;
}

macro_rules! tables {
    ($($type:ident $index:literal),*) => {
        impl<$($type: Shared),*> Tables for ($($type,)*) {
            type Slices<'a> = ($(&'a [$type],)*);

            #[cfg(target_arch = "nvptx64")]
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

/// Gives a kernel its PTX entry: `entry!(Kernel: shape as entry_name in "module")`.
macro_rules! entry {
    ($kernel:ty: $shape:ident as $name:ident in $module:literal) => {
        // SAFETY: the entry below is what `cargo xtask build-ptx` compiles into this file.
        unsafe impl $crate::kernel::Entry for $kernel {
            const NAME: &'static str = stringify!($name);
            const MODULE: &'static str = $module;
            #[cfg(not(target_arch = "nvptx64"))]
            const PTX: &'static str =
                include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/ptx/", $module, ".ptx"));
            #[cfg(target_arch = "nvptx64")]
            const PTX: &'static str = "";
        }

        #[cfg(all(target_arch = "nvptx64", feature = $module))]
        #[unsafe(no_mangle)]
        unsafe extern "ptx-kernel" fn $name(
            launch: $crate::kernel::RawLaunch<
                $crate::shapes::$shape::RawShape,
                <$kernel as $crate::kernel::Kernel>::Params,
            >,
        ) {
            // SAFETY: the host's typed launch built the argument from this kernel's signature.
            unsafe { $crate::shapes::$shape::on_gpu::<$kernel>(&launch) }
        }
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

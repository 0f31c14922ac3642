//! A kernel's compiled code and the arguments that all its items share, without their types.
//!
//! The drivers take these, so that each is compiled once, and can run a kernel from a loaded library.

use crate::InstructionSet;
use samebits_kernels::kernel::{Kernel, MAX_TABLES, RawLaunch, RawSlice, Shape};
use samebits_kernels::own::MOST_LAUNCH_BYTES;
use std::marker::PhantomData;
use std::mem::{MaybeUninit, offset_of};

/// A kernel's code for every device. The methods are those of `samebits_kernels::kernel::Entry`.
#[doc(hidden)]
pub trait Code: Sync {
    fn name(&self) -> &'static str;
    fn signature(&self) -> u64;
    fn is_built_in(&self) -> bool;
    fn module(&self) -> &'static str;
    fn ptx(&self) -> &str;
    /// Does one part of a launch. A panic in the kernel unwinds out of this.
    ///
    /// # Safety
    ///
    /// The machine must have the set, and `launch` must point to a `RawLaunch` of the shape's `Part` and
    /// the kernel's parameters, which meets `Shape::on_cpu`.
    unsafe fn on_cpu(&self, set: InstructionSet, launch: *const ());
}

/// The code of a kernel that is linked into this program.
struct Linked<K, S>(PhantomData<fn() -> (K, S)>);

impl<K: Kernel, S: Shape<K>> Code for Linked<K, S> {
    fn name(&self) -> &'static str {
        K::NAME
    }

    fn signature(&self) -> u64 {
        K::SIGNATURE
    }

    fn is_built_in(&self) -> bool {
        K::BUILT_IN
    }

    fn module(&self) -> &'static str {
        K::MODULE
    }

    fn ptx(&self) -> &str {
        K::ptx()
    }

    unsafe fn on_cpu(&self, set: InstructionSet, launch: *const ()) {
        // SAFETY: `Call::of` has checked that `S` is `K`'s shape, and the caller vouches for the rest.
        unsafe { set.call::<K, S>(&*launch.cast()) }
    }
}

/// A kernel, with the parameters and tables of one launch.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub(crate) code: &'a dyn Code,
    pub(crate) tables: [RawSlice; MAX_TABLES],
    params: &'a [MaybeUninit<u8>],
    params_alignment: usize,
}

/// Room for any `RawLaunch`. It has the greatest alignment that a shared type may.
#[repr(C, align(256))]
struct Packed([MaybeUninit<u8>; 2 * MOST_LAUNCH_BYTES]);

impl<'a> Call<'a> {
    /// `params` are the bytes of the kernel's `Params`, which has that alignment. It has no tables yet.
    pub fn new(code: &'a dyn Code, params: &'a [MaybeUninit<u8>], params_alignment: usize) -> Self {
        assert!(params_alignment <= align_of::<Packed>());
        Self { code, tables: Default::default(), params, params_alignment }
    }

    /// It checks at compile time that `K` was built for the shape `S`.
    pub(crate) fn of<K: Kernel, S: Shape<K>>(params: &'a K::Params) -> Self {
        const {
            assert!(
                K::SIGNATURE == S::SIGNATURE,
                "this kernel's entry is of another shape, and only that one can be launched. \
                 Implement this shape's trait on a type of its own, with its own `own_entry!`"
            );
        }
        // SAFETY: the parameters are borrowed for `'a`, and any byte of them, padding too, is a `MaybeUninit`.
        let bytes = unsafe {
            std::slice::from_raw_parts(std::ptr::from_ref(params).cast(), size_of_val(params))
        };
        Self::new(&Linked::<K, S>(PhantomData), bytes, align_of_val(params))
    }

    /// Lays out the `RawLaunch` of a shape's arguments, and gives its address to `launch`.
    pub(crate) fn packed<S, T>(&self, shape: S, launch: impl FnOnce(*mut ()) -> T) -> T {
        const { assert!(size_of::<RawLaunch<S, ()>>() <= MOST_LAUNCH_BYTES) }
        let mut packed = Packed([MaybeUninit::uninit(); _]);
        let head = RawLaunch { tables: self.tables, shape, params: () };
        // SAFETY: the buffer is large enough, by the assertion, and more aligned than any shape's arguments.
        unsafe { packed.0.as_mut_ptr().cast::<RawLaunch<S, ()>>().write(head) };
        let at = offset_of!(RawLaunch<S, ()>, params).next_multiple_of(self.params_alignment);
        packed.0[at..][..self.params.len()].copy_from_slice(self.params);
        launch(packed.0.as_mut_ptr().cast())
    }
}

//! The C interface by which another program runs the kernels of a crate that is built as a `cdylib`.
//!
//! [`#[kernel]`](macro@crate::kernel) puts an [`Export`] for each instance in one section of the library,
//! which the linker makes an array. The program calls `samebits_source` first. Only if that gives its own
//! [`SOURCE`] do the two agree on the rest: `samebits_export`, `samebits_call` and every layout.

use crate::items::Coordinates;
use crate::kernel::{CpuEntry, Kernel, RawSlice};
use crate::launch::{Plan, Planned};
use crate::shapes::alignment;
use crate::shared::description::{json_list, json_text};
use crate::shared::{Param, Shared, Type, layout};
use core::ffi::c_char;
use core::fmt::{self, Display, Formatter};
use core::mem::MaybeUninit;
use core::slice;
use std::string::{String, ToString};

/// A hash of this crate's source, as its stamp records it.
pub const SOURCE: u64 = layout::of_name(include_str!("../ptx/stamp.txt"));

/// An argument or output of a kernel's function.
pub struct Argument {
    name: &'static str,
    role: &'static str,
    /// Its type or, for an array, that of its elements.
    kind: Type,
    /// An element's size, and its array's alignment on the host and on a GPU.
    layout: [usize; 3],
}

impl Argument {
    /// An array of `T`s.
    pub const fn array<T: Shared>(name: &'static str, role: &'static str) -> Self {
        let layout = [size_of::<T>(), align_of::<T>(), alignment::<T>()];
        Self { name, role, kind: <T as Shared>::TYPE, layout }
    }

    /// A `#[param]`.
    pub const fn param<T: Param>(name: &'static str) -> Self {
        Self { name, role: "param", kind: T::TYPE, layout: [0; 3] }
    }

    /// An `#[index]`, which is described as an array of coordinates.
    pub const fn index<C: Coordinates>(name: &'static str) -> Self {
        let coordinate =
            if C::BYTES == 4 { &<u32 as Shared>::TYPE } else { &<u64 as Shared>::TYPE };
        Self { name, role: "index", kind: Type::Array(coordinate, C::AXES), layout: [0; 3] }
    }
}

/// A kernel's function, with the types of one instance.
pub struct Function {
    pub path: &'static str,
    pub line: u32,
    pub doc: &'static str,
    /// The name of its shape's module.
    pub shape: &'static str,
    /// The axes of a stencil's grid.
    pub axes: usize,
    /// Its own arguments in order, and then its outputs and the total of a reduction.
    pub arguments: &'static [Argument],
}

/// One instance of a kernel.
pub struct Export {
    function: Function,
    /// Its generic arguments, as in `<f32, 2>`, if it has any.
    generics: &'static str,
    params: Type,
    name: &'static str,
    ptx: fn() -> &'static str,
    code: Compiled,
}

/// What a launch needs of a kernel, apart from text.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Compiled {
    pub signature: u64,
    pub params_bytes: usize,
    pub params_align: usize,
    pub plan: Plan,
    /// For `samebits_call`. See [`Entry::CPU`](crate::kernel::Entry::CPU).
    pub cpu: [CpuEntry; 3],
}

/// What `samebits_export` gives. The texts are UTF-8, and last as long as the library is loaded.
#[repr(C)]
pub struct Exported {
    pub name: RawSlice,
    pub ptx: RawSlice,
    /// The kernel's [`Function`], generic arguments and parameters, as JSON.
    pub description: RawSlice,
    pub code: Compiled,
}

impl Export {
    /// Describes the instance `K`, whose shape is `S`.
    pub const fn of<K: Kernel, S: Planned<K>>(function: Function, generics: &'static str) -> Self {
        let code = Compiled {
            signature: K::SIGNATURE,
            params_bytes: size_of::<K::Params>(),
            params_align: align_of::<K::Params>(),
            plan: S::PLAN,
            cpu: K::CPU.expect("a build script has compiled the kernel"),
        };
        Self { function, generics, params: K::Params::TYPE, name: K::NAME, ptx: K::ptx, code }
    }
}

impl Display for Export {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Function { path, line, doc, shape, axes, arguments } = self.function;
        let ([path, doc, generics], params) =
            ([path, doc, self.generics].map(json_text), self.params);
        let arguments = json_list(arguments, |Argument { name, role, kind, layout }, f| {
            write!(f, r#"{{"name":"{name}","role":"{role}","type":{kind},"layout":{layout:?}}}"#)
        });
        write!(f, r#"{{"path":{path},"line":{line},"doc":{doc},"generics":{generics},"#)?;
        write!(f, r#""shape":"{shape}","axes":{axes},"params":{params},"arguments":{arguments}}}"#)
    }
}

/// Adds an [`Export`] to the library's list.
#[doc(hidden)]
#[macro_export]
macro_rules! export_kernel {
    ($export:expr) => {
        const _: () = {
            #[used]
            #[unsafe(link_section = "samebits_exports")]
            static EXPORT: ::core::option::Option<&$crate::export::Export> = $export;
        };
    };
}

// With this, the section exists even in a program that has no kernel.
export_kernel!(None);

/// The type of `samebits_source`, which never changes.
pub type SourceFunction = extern "C" fn() -> u64;
/// The type of `samebits_export`.
pub type ExportFunction = extern "C" fn(usize, &mut MaybeUninit<Exported>) -> bool;
/// The type of `samebits_call`.
pub type CallFunction =
    unsafe extern "C" fn(CpuEntry, *const (), &mut MaybeUninit<Message>) -> bool;
/// A panic's message, cut short if it is long, with a zero after it.
pub type Message = [c_char; 1024];

/// Returns [`SOURCE`], or 0 if this library would abort its process at a kernel's panic.
#[unsafe(no_mangle)]
extern "C" fn samebits_source() -> u64 {
    if cfg!(panic = "unwind") { SOURCE } else { 0 }
}

/// Describes the library's kernel with that index, if it has so many.
#[unsafe(no_mangle)]
extern "C" fn samebits_export(index: usize, exported: &mut MaybeUninit<Exported>) -> bool {
    unsafe extern "Rust" {
        #[link_name = "__start_samebits_exports"]
        static START: [Option<&'static Export>; 0];
        #[link_name = "__stop_samebits_exports"]
        static STOP: [Option<&'static Export>; 0];
    }
    let [start, stop] = [&raw const START, &raw const STOP].map(|end| end.expose_provenance());
    // SAFETY: the linker puts these symbols at the ends of the section, which holds only the statics of
    // `export_kernel!`. Each is one aligned pointer, so there is no gap between them.
    let exports: &[Option<&Export>] =
        unsafe { slice::from_raw_parts(start as *const _, (stop - start) / size_of::<&Export>()) };
    let Some(export) = exports.iter().flatten().nth(index) else { return false };
    let [name, ptx, description] = [export.name, (export.ptx)(), export.to_string().leak()]
        .map(|text| RawSlice::of(text.as_bytes()));
    exported.write(Exported { name, ptx, description, code: export.code });
    true
}

/// Calls one of this library's CPU entries. If the kernel panics, it writes the message and returns false.
///
/// The caller has another copy of `std`, which cannot catch this library's panics.
///
/// # Safety
///
/// The CPU must have the entry's instruction set, and `launch` must be as the entry needs it.
#[unsafe(no_mangle)]
unsafe extern "C" fn samebits_call(
    entry: CpuEntry,
    launch: *const (),
    message: &mut MaybeUninit<Message>,
) -> bool {
    // SAFETY: the caller vouches for the entry and its argument.
    let Err(panic) = std::panic::catch_unwind(|| unsafe { entry(launch) }) else { return true };
    let text = panic.downcast_ref::<String>().map_or("", String::as_str);
    let [letters @ .., _] = message.write([0; _]);
    for (letter, byte) in letters.iter_mut().zip(text.bytes()) {
        *letter = byte as c_char;
    }
    false
}

const _: (SourceFunction, ExportFunction, CallFunction) =
    (samebits_source, samebits_export, samebits_call);

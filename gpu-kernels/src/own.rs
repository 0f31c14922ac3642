//! Entries: the symbols through which the host calls a kernel's compiled code.
//!
//! A built-in kernel has an entry in one of the committed PTX files, and its CPU code is compiled with
//! its caller. Another crate's kernels are compiled by that crate's build script, once, for the GPU's
//! target. There each exports an entry for the GPU, one for the CPU, and its signature. The script makes
//! both devices' machine code from that, and links it into the library's ordinary build, which only
//! refers to it.

pub use samebits_macros::check_dependencies;

/// The most bytes that the driver passes to an entry.
pub const MOST_LAUNCH_BYTES: usize = 4096;

/// Looks up a kernel's signature, by its [`kernel_key!`](crate::kernel_key), in the build script's list.
pub const fn signature_in(index: &[(&str, u64)], key: &str) -> Option<u64> {
    let mut place = 0;
    while place < index.len() {
        let (own, wanted) = (index[place].0.as_bytes(), key.as_bytes());
        let mut same = 0;
        while own.len() == wanted.len() && same < own.len() && own[same] == wanted[same] {
            same += 1;
        }
        if same == wanted.len() {
            return Some(index[place].1);
        }
        place += 1;
    }
    None
}

/// Text that identifies a kernel within a build. It begins with the package and ends with the name.
#[doc(hidden)]
#[macro_export]
macro_rules! kernel_key {
    ($name:ident) => {
        concat!(
            env!("CARGO_PKG_NAME"),
            "/",
            env!("CARGO_PKG_VERSION"),
            "/",
            module_path!(),
            "/",
            line!(),
            "/",
            stringify!($name)
        )
    };
}

/// The symbol under which the build script links one of a kernel's parts.
#[doc(hidden)]
#[macro_export]
macro_rules! linked_name {
    ($name:ident $part:literal) => {
        concat!(
            env!("SAMEBITS_BUILD", "call `samebits_build::compile_kernels()` in build.rs"),
            "/",
            $part,
            "/",
            $crate::kernel_key!($name)
        )
    };
}

/// Turns a kernel's panic on the CPU into the host's, which unwinds through the kernel's frames.
///
/// # Safety
///
/// `text` must point to `len` readable bytes.
#[cfg(not(target_arch = "nvptx64"))]
#[unsafe(no_mangle)]
unsafe extern "C-unwind" fn samebits_kernel_panicked(text: *const u8, len: usize) -> ! {
    // SAFETY: the caller promises `len` readable bytes at `text`.
    let text = unsafe { core::slice::from_raw_parts(text, len) };
    panic!("a kernel {}", std::string::String::from_utf8_lossy(text));
}

/// Gives a kernel its entries on both devices: `own_entry!(Kernel: shape as entry_name)`.
///
/// [`#[kernel]`](macro@crate::kernel) does this for you. Use it for a kernel that implements a shape's
/// trait by hand. The kernel must be in the library of a package whose build script compiles it.
///
/// samebits' built-in kernels add `in "name"`, for the committed PTX file that holds the entry.
#[macro_export]
macro_rules! own_entry {
    ($kernel:ty: $shape:ident as $name:ident in $module:literal) => {
        // SAFETY: `cargo xtask build-ptx` compiles the entry below, for this signature, into that file.
        unsafe impl $crate::kernel::Entry for $kernel {
            const NAME: &'static str = stringify!($name);
            const SIGNATURE: u64 =
                <$crate::shapes::$shape::RawShape as $crate::kernel::Shape<Self>>::SIGNATURE;
            const BUILT_IN: bool = true;
            #[cfg(not(target_arch = "nvptx64"))]
            const MODULE: &'static str = $module;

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
    ($kernel:ty: $shape:ident as $name:ident) => {
        const _: () = {
            type SamebitsShape = $crate::shapes::$shape::RawShape;
            type SamebitsLaunch<Shape> =
                $crate::kernel::RawLaunch<Shape, <$kernel as $crate::kernel::Kernel>::Params>;
            const SAMEBITS_OF_TYPES: u64 =
                <SamebitsShape as $crate::kernel::Shape<$kernel>>::SIGNATURE;

            assert!(stringify!($name).is_ascii(), "a GPU needs a kernel's name to be ASCII");
            assert!(
                size_of::<SamebitsLaunch<SamebitsShape>>() <= $crate::own::MOST_LAUNCH_BYTES,
                concat!(
                    "the #[param]s of kernel `",
                    stringify!($name),
                    "` are over the driver's limit of 4 kB for a launch: ",
                    "pass the large ones as tables, `&[T]`"
                )
            );

            // SAFETY: the code is that of the entries below, whose signature is checked there.
            unsafe impl $crate::kernel::Entry for $kernel {
                const NAME: &'static str = stringify!($name);
                const SIGNATURE: u64 = SAMEBITS_OF_TYPES;
                const BUILT_IN: bool = false;
                #[cfg(not(target_arch = "nvptx64"))]
                const MODULE: &'static str = $crate::linked_name!($name "ptx");
                #[cfg(not(target_arch = "nvptx64"))]
                const CPU: Option<[$crate::kernel::CpuEntry; 3]> = {
                    unsafe extern "C-unwind" {
                        #[link_name = $crate::linked_name!($name "baseline")]
                        fn baseline(launch: *const ());
                        #[cfg(target_arch = "x86_64")]
                        #[link_name = $crate::linked_name!($name "avx2")]
                        fn avx2(launch: *const ());
                        #[cfg(target_arch = "x86_64")]
                        #[link_name = $crate::linked_name!($name "avx512")]
                        fn avx512(launch: *const ());
                    }
                    #[cfg(not(target_arch = "x86_64"))]
                    use {baseline as avx2, baseline as avx512};
                    Some([baseline, avx2, avx512])
                };

                #[cfg(not(target_arch = "nvptx64"))]
                fn ptx() -> &'static str {
                    unsafe extern "C" {
                        #[link_name = $crate::linked_name!($name "ptx")]
                        static PTX: ::core::ffi::c_char;
                    }
                    // SAFETY: the build script links the PTX there, as a C string.
                    let text = unsafe { ::core::ffi::CStr::from_ptr(&raw const PTX) };
                    text.to_str().expect("PTX is text")
                }
            }

            #[cfg(not(target_arch = "nvptx64"))]
            {
                $crate::own::check_dependencies!($name);
                let index = include!(concat!(env!("OUT_DIR"), "/samebits/signatures.rs"));
                match $crate::own::signature_in(index, $crate::kernel_key!($name)) {
                    Some(signature) if signature == SAMEBITS_OF_TYPES => {}
                    Some(_) => panic!(concat!(
                        "kernel `",
                        stringify!($name),
                        "` was compiled for other types than the host has. If a dependency's ",
                        "feature changes them, turn it on in this package's Cargo.toml, as in ",
                        "[features] double = [\"physics/double\"]. They cannot depend on ",
                        "cfg(test), cfg(debug_assertions) or the target"
                    )),
                    None => panic!(concat!(
                        "kernel `",
                        stringify!($name),
                        "` was not compiled for the devices: declare kernels in the package's ",
                        "library, and not under cfg(test) or a cfg of the target"
                    )),
                }
            }

            #[cfg(target_arch = "nvptx64")]
            {
                $crate::gpu_entry!(
                    $kernel,
                    $shape,
                    concat!("samebits/gpu/", $crate::kernel_key!($name)),
                    concat!("samebits/signature/", $crate::kernel_key!($name))
                );

                type SamebitsPart = <SamebitsShape as $crate::kernel::Shape<$kernel>>::Part;

                #[unsafe(export_name = concat!("samebits/cpu/", $crate::kernel_key!($name)))]
                unsafe extern "C" fn samebits_on_cpu(launch: &SamebitsLaunch<SamebitsPart>) {
                    use $crate::kernel::Shape as _;
                    // SAFETY: the host's typed launch built the argument, for this signature.
                    unsafe { SamebitsShape::on_cpu(&launch.args::<$kernel>(), &launch.shape) }
                }
            }
        };
    };
}

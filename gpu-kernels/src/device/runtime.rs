//! What the compiled kernels of another crate have in place of the standard library.

use core::alloc::{GlobalAlloc, Layout};
use core::fmt::{self, Write};
use core::panic::PanicInfo;

// `samebits_kernel_panicked` does unwind: the build removes every `nounwind` from the CPU's code.
// `samebits_allocate` is defined nowhere: the build refuses a kernel that can reach it.
unsafe extern "C" {
    fn samebits_kernel_panicked(text: *const u8, len: usize) -> !;
    safe fn samebits_allocate() -> *mut u8;
}

/// A buffer that keeps the start of a panic's message, and drops what does not fit.
struct Message {
    bytes: [u8; 1024],
    len: usize,
}

impl Write for Message {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for (place, byte) in self.bytes.iter_mut().skip(self.len).zip(text.bytes()) {
            *place = byte;
            self.len += 1;
        }
        Ok(())
    }
}

/// Hands the place and message of a panic to the host.
pub fn panic_on_host(info: &PanicInfo) -> ! {
    let mut message = Message { bytes: [0; _], len: 0 };
    let _ = write!(message, "{info}");
    // SAFETY: `len` counts the bytes that were written.
    unsafe { samebits_kernel_panicked(message.bytes.as_ptr(), message.len) }
}

/// Defines the functions that the build calls in place of `min` and `max`. They are IEEE 754's
/// minimumNumber and maximumNumber, which ignore a NaN and put −0 under +0.
macro_rules! extremes {
    ($($name:ident: $real:ident, $wins:tt, $of_equals:tt;)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name(a: $real, b: $real) -> $real {
            let winner = if (a $wins b) | b.is_nan() { a } else { b };
            if a == b { $real::from_bits(a.to_bits() $of_equals b.to_bits()) } else { winner }
        }
    )*};
}
extremes! {
    samebits_min_f32: f32, <, |;
    samebits_max_f32: f32, >, &;
    samebits_min_f64: f64, <, |;
    samebits_max_f64: f64, >, &;
}

/// Lets kernels use crates that link `alloc`, in the parts that do not allocate.
struct NoHeap;

#[global_allocator]
static NO_HEAP: NoHeap = NoHeap;

// SAFETY: `alloc` never returns, since the build refuses any kernel that can call it.
unsafe impl GlobalAlloc for NoHeap {
    unsafe fn alloc(&self, _: Layout) -> *mut u8 {
        samebits_allocate()
    }

    unsafe fn dealloc(&self, _: *mut u8, _: Layout) {}
}

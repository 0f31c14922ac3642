//! Everything in this crate that depends on the compiler back end, which is rustc's NVPTX target: entry
//! points, intrinsics, inline PTX and the panic handler. The build's counterpart is `samebits-build`'s
//! `backend` module.

#[cfg(own_kernels)]
mod runtime;

use core::arch::{asm, nvptx};
use core::sync::atomic::{AtomicU32, AtomicU64, Ordering};

// `math` uses these. Without `std`, the hardware's instructions are only reached by unstable functions.
pub use core::f64::math::{mul_add, sqrt};

/// The number of threads in a warp.
pub const WARP: u32 = 32;

// These are LLVM's intrinsics, which it knows to be convergent. It would duplicate an `asm!` into the
// arms of a divergent branch.
unsafe extern "C" {
    #[link_name = "llvm.nvvm.shfl.sync.idx.i32"]
    fn shfl_sync_idx(mask: u32, value: u32, lane: u32, clamp: u32) -> u32;
    #[link_name = "llvm.nvvm.vote.ballot.sync"]
    fn vote_ballot_sync(mask: u32, vote: bool) -> u32;
    /// CUDA's `__syncthreads`: waits for the block's threads, and makes their writes visible to one
    /// another. Every thread of the block must make this call together.
    #[link_name = "llvm.nvvm.barrier0"]
    pub fn sync_block();
    #[link_name = "llvm.nvvm.barrier.cta.red.or.aligned.all"]
    fn barrier_or(barrier: u32, vote: bool) -> bool;
    #[link_name = "llvm.nvvm.bar.warp.sync"]
    fn bar_warp_sync(mask: u32);
}

/// Exports a kernel's PTX entry under the symbol `$entry`, and its signature under `$signature`.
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
            unsafe { $crate::shapes::$shape::gpu::on_gpu::<$kernel>(&launch) }
        }
    };
}

/// This thread's index in its warp.
#[inline(always)]
pub fn lane() -> u32 {
    // SAFETY: reading a special register has no preconditions.
    unsafe { nvptx::_thread_idx_x() % WARP }
}

/// This warp's index in the grid, and the number of warps. Blocks are whole warps.
#[inline(always)]
pub fn warp() -> (u32, u32) {
    // SAFETY: reading special registers has no preconditions.
    unsafe {
        let per_block = nvptx::_block_dim_x() / WARP;
        let index = nvptx::_block_idx_x() * per_block + nvptx::_thread_idx_x() / WARP;
        (index, nvptx::_grid_dim_x() * per_block)
    }
}

/// This block's index in the grid, and the number of blocks.
#[inline(always)]
pub fn block() -> (u32, u32) {
    // SAFETY: reading special registers has no preconditions.
    unsafe { (nvptx::_block_idx_x(), nvptx::_grid_dim_x()) }
}

/// This warp's index in its block, and the number of warps there.
#[inline(always)]
pub fn warp_in_block() -> (u32, u32) {
    // SAFETY: reading special registers has no preconditions.
    unsafe { (nvptx::_thread_idx_x() / WARP, nvptx::_block_dim_x() / WARP) }
}

/// CUDA's `__syncthreads_or`: a [`sync_block`] that also returns whether any thread votes true.
///
/// # Safety
///
/// Every thread of the block must make this call together.
#[inline(always)]
pub unsafe fn sync_block_any(vote: bool) -> bool {
    // SAFETY: the whole block arrives at this barrier, as the caller guarantees.
    unsafe { barrier_or(0, vote) }
}

/// CUDA's `__syncwarp`: waits for the warp's lanes, and makes their writes visible to one another.
///
/// # Safety
///
/// Every lane of the warp must make this call together.
#[inline(always)]
pub unsafe fn sync_warp() {
    // SAFETY: the mask names all 32 lanes, and the caller guarantees that all are here.
    unsafe { bar_warp_sync(u32::MAX) }
}

// Declared once here: in an `asm!` it would be a new array at each use.
#[cfg(not(own_kernels))]
core::arch::global_asm!(".extern .shared .align 16 .b8 SAMEBITS_SHARED[];");

/// The block's shared memory, whose size the launch sets.
#[cfg(not(own_kernels))]
#[inline(always)]
pub fn shared_memory() -> *mut u8 {
    let address;
    // SAFETY: the instruction only computes the address of the array declared above.
    unsafe {
        asm!("cvta.shared.u64 {}, SAMEBITS_SHARED;", out(reg64) address, options(pure, nomem))
    };
    address
}

#[cfg(own_kernels)]
unsafe extern "C" {
    /// The block's shared memory, whose size the launch sets. The build defines this in LLVM's own language,
    /// which can name an address space. Loads and stores then take the quicker instructions for shared memory.
    #[link_name = "SAMEBITS_SHARED_MEMORY"]
    pub safe fn shared_memory() -> *mut u8;
}

/// An optimisation barrier: makes the compiler compute `value` at this point, and not at its first use. The
/// value must consist of whole words of 32 bits.
#[inline(always)]
pub fn optimisation_barrier<T: bytemuck::Pod>(mut value: T) -> T {
    for word in bytemuck::cast_slice_mut::<T, u32>(core::slice::from_mut(&mut value)) {
        // SAFETY: the instruction copies a register to itself.
        unsafe { asm!("mov.b32 {0}, {0};", inout(reg32) * word, options(nomem)) };
    }
    value
}

/// Limits each thread of this entry to that many registers, so that more blocks can be resident. Rust has no
/// attribute for it, so this leaves a comment, which the build turns into the entry's `.maxnreg`.
#[inline(always)]
pub fn limit_registers<const MOST: u32>() {
    // SAFETY: it is only a comment.
    unsafe { asm!("// .maxnreg {}", const MOST, options(nomem, nostack)) }
}

/// Asks for the line of global memory at an address to be brought into the L2 cache.
#[inline(always)]
pub fn prefetch(address: u64) {
    // SAFETY: a prefetch changes no value, and does not fault.
    unsafe { asm!("prefetch.global.L2 [{}];", in(reg64) address, options(nomem, nostack)) }
}

/// An acquire-release fence for the whole GPU. It is needed because the back end ignores the
/// `Ordering` of atomic operations.
#[inline(always)]
pub fn fence() {
    // SAFETY: a fence has no preconditions.
    unsafe { asm!("fence.acq_rel.gpu;") }
}

/// CUDA's `__shfl_sync`: returns the `value` that lane `from_lane` passed.
///
/// # Safety
///
/// Every lane of the warp must make this call together.
#[inline(always)]
pub unsafe fn shuffle(value: u32, from_lane: u32) -> u32 {
    // SAFETY: the mask names all 32 lanes, and the caller guarantees that all are here.
    unsafe { shfl_sync_idx(u32::MAX, value, from_lane, WARP - 1) }
}

/// A [`shuffle`] of a value that consists of whole words of 32 bits.
///
/// # Safety
///
/// Every lane of the warp must make this call together.
#[inline(always)]
pub unsafe fn shuffle_value<T: bytemuck::Pod>(mut value: T, from_lane: u32) -> T {
    for word in bytemuck::cast_slice_mut::<T, u32>(core::slice::from_mut(&mut value)) {
        // SAFETY: the caller guarantees that all the lanes are here, and each takes as many turns.
        *word = unsafe { shuffle(*word, from_lane) };
    }
    value
}

/// CUDA's `__ballot_sync`: returns a mask with a bit set for each lane that votes true.
///
/// # Safety
///
/// Every lane of the warp must make this call together.
#[inline(always)]
pub unsafe fn ballot(vote: bool) -> u32 {
    // SAFETY: the mask names all 32 lanes, and the caller guarantees that all are here.
    unsafe { vote_ballot_sync(u32::MAX, vote) }
}

/// Adds atomically. Unlike `fetch_add`, it does not wait for the old value.
///
/// # Safety
///
/// The cell must be in global memory.
#[inline(always)]
pub unsafe fn atomic_add(cell: &AtomicU64, value: u64) {
    // SAFETY: the reference is a live, aligned atomic, which the caller guarantees to be global.
    unsafe { asm!("red.global.add.u64 [{}], {};", in(reg64) cell, in(reg64) value) }
}

/// Stores the minimum atomically. Unlike `fetch_min`, it does not wait for the old value.
///
/// # Safety
///
/// The cell must be in global memory.
#[inline(always)]
pub unsafe fn atomic_min(cell: &AtomicU64, value: u64) {
    // SAFETY: the reference is a live, aligned atomic, which the caller guarantees to be global.
    unsafe { asm!("red.global.min.u64 [{}], {};", in(reg64) cell, in(reg64) value) }
}

/// Set by a panic; the host reads and clears it after each launch.
#[unsafe(no_mangle)]
static SAMEBITS_PANICKED: AtomicU32 = AtomicU32::new(0);

/// Whether any thread has panicked. A loop that waits for other blocks must poll this, or it may hang.
#[inline(always)]
pub fn has_panicked() -> bool {
    SAMEBITS_PANICKED.load(Ordering::Relaxed) != 0
}

/// Ends the thread.
#[inline(always)]
pub fn exit() -> ! {
    // SAFETY: `exit` ends this thread alone, and warp operations do not wait for ended threads.
    unsafe { asm!("exit;", options(noreturn)) }
}

// Constants that `samebits-build` defines as it makes each device's code from the one compilation.
#[cfg(own_kernels)]
unsafe extern "C" {
    safe static SAMEBITS_ON_GPU: bool;
    safe static SAMEBITS_INSTRUCTIONS: u32;
}

/// The number of LLVM IR instructions in the entry that is being compiled, counted with nothing unrolled.
/// It is `u32::MAX` if there are more than 1000, and 0 for a built-in kernel.
#[inline(always)]
pub fn instructions() -> u32 {
    #[cfg(own_kernels)]
    return SAMEBITS_INSTRUCTIONS;
    #[cfg(not(own_kernels))]
    return 0;
}

/// On a GPU, a panic sets a flag and ends its thread. A trap would poison the CUDA context for every
/// other library in the process.
#[panic_handler]
fn panic(_info: &core::panic::PanicInfo) -> ! {
    #[cfg(own_kernels)]
    if !SAMEBITS_ON_GPU {
        runtime::panic_on_host(_info);
    }
    SAMEBITS_PANICKED.store(1, Ordering::Relaxed);
    exit()
}

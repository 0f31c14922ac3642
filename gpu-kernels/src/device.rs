//! The GPU's intrinsics. A change of compiler back end touches only this module of the crate.

use crate::kernel::RawSlice;
use core::arch::{asm, global_asm, nvptx};
use core::sync::atomic::{AtomicU32, AtomicU64, Ordering};

/// Threads in a warp.
pub const WARP: u32 = 32;

// Through LLVM, which knows that these are convergent; it would split an `asm!` across branches.
unsafe extern "C" {
    #[link_name = "llvm.nvvm.shfl.sync.idx.i32"]
    fn shfl_sync_idx(mask: u32, value: u32, lane: u32, clamp: u32) -> u32;
    #[link_name = "llvm.nvvm.vote.ballot.sync"]
    fn vote_ballot_sync(mask: u32, vote: bool) -> u32;
    #[link_name = "llvm.nvvm.barrier0"]
    fn barrier0();
    #[link_name = "llvm.nvvm.barrier.cta.red.or.aligned.all"]
    fn barrier_or(barrier: u32, vote: bool) -> bool;
    #[link_name = "llvm.nvvm.bar.warp.sync"]
    fn bar_warp_sync(mask: u32);
}

/// This thread's place in its warp.
#[inline(always)]
pub fn lane() -> u32 {
    // SAFETY: reads a special register.
    unsafe { nvptx::_thread_idx_x() % WARP }
}

/// This warp's index in the grid, and the number of warps. Blocks are whole warps.
#[inline(always)]
pub fn warp() -> (u32, u32) {
    // SAFETY: reads special registers.
    unsafe {
        let per_block = nvptx::_block_dim_x() / WARP;
        let index = nvptx::_block_idx_x() * per_block + nvptx::_thread_idx_x() / WARP;
        (index, nvptx::_grid_dim_x() * per_block)
    }
}

/// This block's index in the grid, and the number of blocks.
#[inline(always)]
pub fn block() -> (u32, u32) {
    // SAFETY: reads special registers.
    unsafe { (nvptx::_block_idx_x(), nvptx::_grid_dim_x()) }
}

/// This warp's index in its block, and the number of warps there.
#[inline(always)]
pub fn warp_in_block() -> (u32, u32) {
    // SAFETY: reads special registers.
    unsafe { (nvptx::_thread_idx_x() / WARP, nvptx::_block_dim_x() / WARP) }
}

/// Waits for the block, and makes what it wrote visible within it.
///
/// # Safety
///
/// Every thread of the block must make this call together.
#[inline(always)]
pub unsafe fn sync_block() {
    // SAFETY: the caller's promise.
    unsafe { barrier0() }
}

/// [`sync_block`], which also tells whether any thread votes true.
///
/// # Safety
///
/// Every thread of the block must make this call together.
#[inline(always)]
pub unsafe fn sync_block_any(vote: bool) -> bool {
    // SAFETY: the caller's promise.
    unsafe { barrier_or(0, vote) }
}

/// Waits for the warp, and makes what it wrote visible within it.
///
/// # Safety
///
/// Every lane of the warp must make this call together.
#[inline(always)]
pub unsafe fn sync_warp() {
    // SAFETY: the caller's promise.
    unsafe { bar_warp_sync(u32::MAX) }
}

// Declared once here: in an `asm!` it would be a new array at each use.
global_asm!(".extern .shared .align 16 .b8 SAMEBITS_SHARED[];");

/// The block's shared memory, whose size the launch sets.
#[inline(always)]
pub fn shared_memory() -> *mut u8 {
    let address;
    // SAFETY: takes an address.
    unsafe {
        asm!("cvta.shared.u64 {}, SAMEBITS_SHARED;", out(reg64) address, options(pure, nomem))
    };
    address
}

/// Makes the compiler work a value out here, rather than where it is first needed.
#[inline(always)]
pub fn here(mut value: u32) -> u32 {
    // SAFETY: does nothing.
    unsafe { asm!("mov.b32 {0}, {0};", inout(reg32) value, options(nomem)) };
    value
}

/// Orders this thread's reads and writes for the whole card. The back end drops atomics' orderings.
#[inline(always)]
pub fn fence() {
    // SAFETY: a fence has no preconditions.
    unsafe { asm!("fence.acq_rel.gpu;") }
}

/// The `value` of another lane.
///
/// # Safety
///
/// Every lane of the warp must make this call together.
#[inline(always)]
pub unsafe fn shuffle(value: u32, from_lane: u32) -> u32 {
    // SAFETY: the caller's promise.
    unsafe { shfl_sync_idx(u32::MAX, value, from_lane, WARP - 1) }
}

/// A bit for each lane that votes true.
///
/// # Safety
///
/// Every lane of the warp must make this call together.
#[inline(always)]
pub unsafe fn ballot(vote: bool) -> u32 {
    // SAFETY: the caller's promise.
    unsafe { vote_ballot_sync(u32::MAX, vote) }
}

/// Adds atomically without waiting for the old value, as `fetch_add` would.
///
/// # Safety
///
/// The cell must be in global memory.
#[inline(always)]
pub unsafe fn add_to(cell: &AtomicU64, value: u64) {
    // SAFETY: the caller's promise.
    unsafe { asm!("red.global.add.u64 [{}], {};", in(reg64) cell, in(reg64) value) }
}

/// Takes the minimum atomically without waiting for the old value, as `fetch_min` would.
///
/// # Safety
///
/// The cell must be in global memory.
#[inline(always)]
pub unsafe fn lower_to(cell: &AtomicU64, value: u64) {
    // SAFETY: the caller's promise.
    unsafe { asm!("red.global.min.u64 [{}], {};", in(reg64) cell, in(reg64) value) }
}

#[repr(C, align(16))]
struct By16<T>(T);
#[repr(C, align(8))]
struct By8<T>(T);

/// An element, read in the widest pieces that its size allows.
///
/// # Safety
///
/// The array must have its [`alignment`](crate::shapes::alignment), and hold a `T` at that index.
#[inline(always)]
pub unsafe fn load<T>(array: RawSlice, index: usize) -> T {
    // SAFETY: the caller's promise; every element is then aligned as far as its size is.
    unsafe {
        let element = (array.address as *const T).add(index);
        match size_of::<T>() % 16 {
            0 => element.cast::<By16<T>>().read().0,
            8 => element.cast::<By8<T>>().read().0,
            _ => element.read(),
        }
    }
}

/// The opposite of [`load`].
///
/// # Safety
///
/// As for that, and no other thread may use the element.
#[inline(always)]
pub unsafe fn store<T>(array: RawSlice, index: usize, value: T) {
    // SAFETY: as in `load`.
    unsafe {
        let element = (array.address as *mut T).add(index);
        match size_of::<T>() % 16 {
            0 => element.cast::<By16<T>>().write(By16(value)),
            8 => element.cast::<By8<T>>().write(By8(value)),
            _ => element.write(value),
        }
    }
}

/// Set by a panic; the host reads and clears it after each launch.
#[unsafe(no_mangle)]
static SAMEBITS_PANICKED: AtomicU32 = AtomicU32::new(0);

/// Whether any thread has panicked. A wait for other blocks must end if so.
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

/// The instructions of LLVM IR in the entry that is being compiled, when nothing in it is unrolled.
/// It is `u32::MAX` if they are more than 1000, and 0 for a built-in kernel.
#[inline(always)]
pub fn instructions() -> u32 {
    #[cfg(own_kernels)]
    return SAMEBITS_INSTRUCTIONS;
    #[cfg(not(own_kernels))]
    return 0;
}

/// On a GPU this ends the thread. A trap would poison the context for every other user in the process.
#[panic_handler]
fn panic(_info: &core::panic::PanicInfo) -> ! {
    #[cfg(own_kernels)]
    if !SAMEBITS_ON_GPU {
        crate::own::runtime::panic_on_host(_info);
    }
    SAMEBITS_PANICKED.store(1, Ordering::Relaxed);
    exit()
}

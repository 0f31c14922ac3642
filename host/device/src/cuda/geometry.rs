//! Sizes a launch's grid and blocks from its amount of work, and starts it.

use super::{Gpu, LaunchShape, Work};
use cust::error::{CudaError, CudaResult};
use cust::function::{Function, FunctionAttribute};
use cust::sys::{CUresult, cuLaunchCooperativeKernel};
use std::ffi::c_void;

const WARP: u32 = 32;

impl Gpu {
    /// Launches a function, without waiting for it to finish.
    ///
    /// # Safety
    ///
    /// `argument` must point to the one argument that the function takes, and be sound for it.
    pub(super) unsafe fn start(
        &self,
        function: &Function,
        mut argument: *mut c_void,
        work: Work,
        layout: LaunchShape,
    ) -> CudaResult<()> {
        let resident_blocks = |warps: u32| {
            let each = function.max_active_blocks_per_multiprocessor((WARP * warps).into(), 0);
            each.map(|blocks| (blocks * self.multiprocessors).min(layout.max_blocks))
        };
        let (mut warps, mut shared, mut is_cooperative) = (layout.warps_per_block, 0, false);
        let blocks = match work {
            Work::Tasks { tasks, shared_bytes } => {
                shared = warps * shared_bytes;
                tasks.div_ceil(warps).min(layout.max_blocks)
            }
            Work::AtOnce(tasks) => tasks.div_ceil(warps).min(resident_blocks(warps)?),
            Work::Blocks { blocks, warps: own, shared_bytes } => {
                (warps, shared) = (own, shared_bytes);
                blocks.min(layout.max_blocks)
            }
            Work::BlockGroups { groups, tiles } => {
                let most = function.get_attribute(FunctionAttribute::MaxThreadsPerBlock)? as u32;
                warps = (4 * warps).min(most / WARP);
                let each = (resident_blocks(warps)? / groups).min(tiles.div_ceil(warps)).max(1);
                is_cooperative = each > 1;
                groups * each
            }
        };
        let threads = WARP * warps;
        if !is_cooperative {
            // SAFETY: the function takes this one argument, for which the caller vouches.
            return unsafe { self.stream.launch(function, blocks, threads, shared, &[argument]) };
        }
        // A cooperative launch runs all its blocks at once, so that they can wait for one another.
        // cust has no wrapper for it.
        let (entry, stream, arguments) = (function.to_raw(), self.stream.as_inner(), &mut argument);
        // SAFETY: both handles are live, and the function takes this one argument, for which the
        // caller vouches.
        let status = unsafe {
            cuLaunchCooperativeKernel(entry, blocks, 1, 1, threads, 1, 1, 0, stream, arguments)
        };
        Err(match status {
            CUresult::CUDA_SUCCESS => return Ok(()),
            CUresult::CUDA_ERROR_OUT_OF_MEMORY => CudaError::OutOfMemory,
            CUresult::CUDA_ERROR_NOT_SUPPORTED => CudaError::NotSupported,
            CUresult::CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE => CudaError::LaunchOutOfResources,
            CUresult::CUDA_ERROR_UNKNOWN => CudaError::UnknownError,
            _ => CudaError::LaunchFailed,
        })
    }
}

//! From the work of a launch to its blocks and threads.

use super::{Gpu, LaunchShape, Work};
use cust::error::{CudaError, CudaResult};
use cust::function::{Function, FunctionAttribute};
use cust::sys::{CUresult, cuLaunchCooperativeKernel};
use std::ffi::c_void;

const WARP: u32 = 32;

impl Gpu {
    /// Starts a function, without waiting for it.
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
        let room = |warps: u32| {
            let at_once = function.max_active_blocks_per_multiprocessor((WARP * warps).into(), 0);
            at_once.map(|blocks| (blocks * self.multiprocessors).min(layout.max_blocks))
        };
        let (blocks, warps, together) = match work {
            Work::Tasks { tasks, .. } => {
                let warps = layout.warps_per_block;
                (tasks.div_ceil(warps).min(layout.max_blocks), warps, false)
            }
            Work::AtOnce(tasks) => {
                let warps = layout.warps_per_block;
                (tasks.div_ceil(warps).min(room(warps)?), warps, false)
            }
            Work::Crews { crews, tiles } => {
                let most = function.get_attribute(FunctionAttribute::MaxThreadsPerBlock)? as u32;
                let warps = (4 * layout.warps_per_block).min(most / WARP);
                let each = (room(warps)? / crews).min(tiles.div_ceil(warps)).max(1);
                (crews * each, warps, each > 1)
            }
        };
        if !together {
            let shared =
                if let Work::Tasks { shared_bytes, .. } = work { warps * shared_bytes } else { 0 };
            // SAFETY: the caller's promise.
            return unsafe {
                self.stream.launch(function, blocks, WARP * warps, shared, &[argument])
            };
        }
        // A cooperative launch runs all its blocks at once, so that they can wait for one another.
        let (function, stream, threads) = (function.to_raw(), self.stream.as_inner(), WARP * warps);
        // SAFETY: the caller's promise.
        match unsafe {
            cuLaunchCooperativeKernel(
                function,
                blocks,
                1,
                1,
                threads,
                1,
                1,
                0,
                stream,
                &mut argument,
            )
        } {
            CUresult::CUDA_SUCCESS => Ok(()),
            CUresult::CUDA_ERROR_OUT_OF_MEMORY => Err(CudaError::OutOfMemory),
            CUresult::CUDA_ERROR_NOT_SUPPORTED => Err(CudaError::NotSupported),
            CUresult::CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE => {
                Err(CudaError::LaunchOutOfResources)
            }
            CUresult::CUDA_ERROR_UNKNOWN => Err(CudaError::UnknownError),
            _ => Err(CudaError::LaunchFailed),
        }
    }
}

//! The drivers of the shapes that `#[kernel]` declares: each cuts a launch into parts for its device.
//!
//! They know a kernel only by its [`Call`] and its `Plan`. A [`Job`] is made by an unsafe function, whose
//! caller vouches for the arguments, so each driver need only say why its own parts are sound.

mod filter;
mod grid;
mod job;
mod reduce;
mod scan;
mod scatter;
mod scratch;
mod staging;
mod zip;

pub(crate) use job::Job;
pub(crate) use reduce::Gathered;

use crate::{Call, Device, Result};
use samebits_kernels::launch::{Arguments, Plan};

impl Device {
    /// Runs a kernel to its end, and returns the bytes of its shape's `Outcome`.
    ///
    /// # Safety
    ///
    /// The plan and the parameters must be the kernel's, and the arguments must be as [`Arguments`]
    /// describes them, with the kernel's types. Any that is not on the host must be on this GPU.
    #[doc(hidden)]
    pub unsafe fn launch_planned(
        &self,
        call: Call,
        plan: Plan,
        arguments: Arguments,
    ) -> Result<Vec<u8>> {
        // SAFETY: the caller vouches for the call and its arguments, which outlive the job.
        let job = unsafe { Job::new(self, call, arguments)? };
        let nothing = |()| Vec::new();
        // SAFETY: the caller promises that this is the kernel's own plan, and so its shape.
        let run = || unsafe {
            match plan {
                Plan::Zip(plan) => job.zip(plan).map(nothing),
                Plan::Reduce(plan) => job.total(plan),
                Plan::Scatter(plan) => job.scatter(plan).map(nothing),
                Plan::Filter => job.filter().map(|count| count.to_ne_bytes().into()),
                Plan::Scan(plan) => job.scan(plan).map(nothing),
                Plan::Grid(plan) => {
                    job.step(plan).map(|stepped| bytemuck::bytes_of(&stepped).into())
                }
            }
        };
        // These shapes share out their work in many rounds, if there is enough for several threads.
        let has_rounds = match plan {
            Plan::Zip(_) | Plan::Reduce(_) => false,
            Plan::Grid(_) => job.len() >= 1 << 15,
            _ => job.len() >= 1 << 18,
        };
        match job.cpu() {
            Some(cpu) if has_rounds && cpu.threads() > 1 => cpu.within_pool(run),
            _ => run(),
        }
    }
}

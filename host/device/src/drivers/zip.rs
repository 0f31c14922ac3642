//! Launches of the zip shape.

use super::Job;
use crate::{Result, Work};
use samebits_kernels::shapes::zip::{Plan, RawShape};

impl Job<'_> {
    /// # Safety
    ///
    /// The kernel must be of the zip shape, with this plan.
    pub unsafe fn zip(&self, plan: Plan) -> Result<()> {
        let Some(cpu) = self.cpu() else {
            return self.in_parts(0..self.len(), [32, 1 << 31], |items| {
                let tasks = plan.tasks(items.len as usize) as u32;
                let work = Work::Tasks { tasks, shared_bytes: plan.staging_bytes as u32 };
                // SAFETY: `in_parts` gives aligned arrays on this card, and the plan gives the shared memory.
                unsafe { self.launch(RawShape { items }, work) }
            });
        };
        self.share(cpu, 0..self.len(), [1, 1 << 13], |ranges| {
            // SAFETY: no other part has these items, and so none writes their elements.
            ranges.for_each(|range| unsafe {
                cpu.call(&self.call, RawShape { items: self.part(range) })
            })
        })
    }
}

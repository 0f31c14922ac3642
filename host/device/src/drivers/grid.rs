//! Launches of the grid shape: steps that go back and forth between the cells and a second array.

use super::Job;
use super::staging::Staging;
use crate::{Error, Result, Work, require};
use samebits_kernels::kernel::RawSlice;
use samebits_kernels::shapes::grid::{Plan, RawShape};
use samebits_kernels::shared::MOST_ALIGNMENT;
use samebits_kernels::{Stepped, Steps};

/// The longest axis. Kernels add small offsets to coordinates that are `i32`s.
const MOST_LENGTH: u64 = 1 << 30;
/// The most launches that a GPU is given before the host waits for them, and looks for an interruption.
const MOST_QUEUED: u64 = 256;

impl Job<'_> {
    /// # Safety
    ///
    /// The kernel must be of the grid shape, with this plan.
    pub unsafe fn step(&self, plan: Plan) -> Result<Stepped> {
        let (cells, size) =
            (self.output(), self.arguments.range.expect("a stencil's launch has a grid"));
        let Steps { tolerance, test_every, .. } = self.arguments.steps;
        require!(
            cells.array.len == self.items.len,
            "the grid has {} cells, but its array has {}",
            self.items.len,
            cells.array.len
        );
        require!(
            tolerance.is_none_or(|tolerance| tolerance >= 0.0),
            "the tolerance must be 0 or more"
        );
        require!(test_every > 0, "`test_every` must be at least 1");
        if self.len() == 0 {
            return Ok(Stepped { steps: 0, change: 0.0 });
        }
        for (length, reach) in size.into_iter().zip(plan.reach) {
            require!(
                length >= reach as u64,
                "an axis of {length} cells is shorter than the stencil's reach of {reach}"
            );
            require!(length <= MOST_LENGTH, "an axis of a grid has at most 2³⁰ cells");
        }

        let all = 0..self.len();
        let mut inputs: Vec<_> =
            self.arrays().map(|array| Staging::new(self.device, array)).collect();
        let mut staging = Staging::new(self.device, cells);
        // The second array follows the word that takes the change.
        let (skipped, bytes) = (MOST_ALIGNMENT / 8, self.len() * cells.element_bytes);
        let mut scratch = self.device.scratch(skipped + bytes.div_ceil(8), 0)?;
        // SAFETY: a job's arrays are live and hold each of its items, and it has sole use of its cells. `from`
        // and `to` are always those cells and the second array, in either order.
        unsafe {
            let staged = inputs
                .iter_mut()
                .map(|input| input.stage(all.clone()))
                .collect::<Result<Vec<_>>>()?;
            let own = staging.stage(all.clone())?;
            let mut shape = RawShape {
                items: self.items_at(all.clone(), staged.iter().map(|input| input.address)),
                from: own,
                to: RawSlice { address: scratch.raw.address + MOST_ALIGNMENT as u64, ..own },
                change: scratch.raw.part::<u64>(0..1),
                part: [0, own.len],
                size: size.map(|length| length as i32),
                borders: self.arguments.borders.map(|border| border as u32),
                steps: 1,
            };
            let stepped = self.step_until_done(|steps| {
                let mut change = [0];
                scratch.clear(1)?;
                self.take_steps(plan, &mut shape, steps)?;
                scratch.read(0, &mut change).map(|()| f64::from_bits(change[0]))
            });
            if matches!(stepped, Ok(_) | Err(Error::NotConverged(_))) {
                if shape.from != own {
                    self.device.copy_within(shape.from.address, own.address, bytes)?;
                }
                staging.collect(all)?;
            }
            stepped
        }
    }

    /// `take(steps)` takes that many steps, and returns the change in the last.
    fn step_until_done(&self, mut take: impl FnMut(u64) -> Result<f64>) -> Result<Stepped> {
        let Steps { most, tolerance, test_every } = self.arguments.steps;
        let mut done = Stepped { steps: 0, change: 0.0 };
        while done.steps < most && !done.change.is_nan() {
            let steps =
                (most - done.steps).min(if tolerance.is_some() { test_every } else { most });
            let change = samebits_kernels::Shared::canonical(take(steps)?);
            done = Stepped { steps: done.steps + steps, change };
            if tolerance.is_some_and(|tolerance| change <= tolerance) {
                return Ok(done);
            }
        }
        if tolerance.is_some() { Err(Error::NotConverged(done)) } else { Ok(done) }
    }

    /// Takes some steps, and measures the change in the last. It leaves the newest cells in `shape.from`.
    ///
    /// # Safety
    ///
    /// `shape` must describe this job's grid, and two arrays for it that nothing else uses.
    unsafe fn take_steps(
        &self,
        plan: Plan,
        shape: &mut RawShape,
        mut steps_left: u64,
    ) -> Result<()> {
        let at_once = if self.device.is_gpu() { plan.steps_at_once.into() } else { 1 };
        let blocks = plan.patches(shape.size).into_iter().fold(1, u32::saturating_mul);
        require!(blocks < 1 << 31, "the grid is too large for one launch");
        let mut launches = std::iter::from_fn(|| {
            let steps = Some(steps_left.min(at_once)).filter(|&steps| steps > 0)?;
            steps_left -= steps;
            let change = if steps_left == 0 { shape.change } else { RawSlice::default() };
            let launch = RawShape { steps, change, ..*shape };
            (shape.from, shape.to) = (shape.to, shape.from);
            Some(launch)
        })
        .peekable();
        while let Some(&first) = launches.peek() {
            let Some(cpu) = self.cpu() else {
                let (queued, work) = (
                    launches.by_ref().take(MOST_QUEUED as usize),
                    Work::Blocks { blocks, warps: plan.warps, shared_bytes: plan.shared_bytes },
                );
                // SAFETY: the caller vouches for the arrays. The launches run in turn, with the plan's blocks.
                unsafe { self.device.launch_on_gpu(&self.call, queued, work)? };
                continue;
            };
            self.share(cpu, 0..self.len(), [64, 1 << 14], |ranges| {
                for range in ranges {
                    let part = [range.start as u64, range.end as u64];
                    // SAFETY: the caller vouches for the arrays, and no other part writes these cells.
                    unsafe { cpu.call(&self.call, RawShape { part, ..first }) }
                }
            })?;
            launches.next();
        }
        Ok(())
    }
}

//! Launches that are short enough for a card that also drives a display.
//!
//! On such a card a watchdog resets the GPU if one launch runs for about 2 s. The cost of a task is not
//! known in advance, so the work is cut into slices, each sized from the time that the last one took.

use crate::{Backend, Call, Device, Result, Work};
use std::ops::Range;
use std::time::{Duration, Instant};

/// The target duration of a launch. It leaves room for later tasks to be twenty times slower than earlier ones.
pub(super) const SLICE_UNDER_WATCHDOG: Duration = Duration::from_millis(100);
/// The largest factor by which a slice grows over the one before.
const MAX_GROWTH: f64 = 4.0;

impl Device {
    /// Returns a clone of this device that, on a GPU, cuts its work into launches of about `target`.
    ///
    /// That is done automatically on a card with a watchdog. No result depends on it.
    pub fn with_launches_of(&self, target: Duration) -> Self {
        Self { launch_time: self.is_gpu().then_some(target), ..self.clone() }
    }

    /// Calls `launch` on consecutive slices of `0..len`, each taking about the device's target time if
    /// it has one.
    ///
    /// A slice's length is a multiple of `least`, unless `most` or the end of the range limits it.
    pub(super) fn in_slices(
        &self,
        len: usize,
        [least, most]: [usize; 2],
        mut launch: impl FnMut(Range<usize>) -> Result<()>,
    ) -> Result<()> {
        let (mut done, mut size) = (0, if self.launch_time.is_some() { least } else { most });
        while done < len {
            let (slice, began) = (done..done + size.min(most).min(len - done), Instant::now());
            done = slice.end;
            launch(slice.clone())?;
            if let Some(target) = self.launch_time {
                let growth = target.div_duration_f64(began.elapsed()).min(MAX_GROWTH);
                size = ((slice.len() as f64 * growth) as usize / least).max(1) * least;
            }
        }
        Ok(())
    }

    /// Runs one-warp tasks on the card, in slices. `shape` gives a launch's arguments from the
    /// `[first, end]` of its tasks.
    ///
    /// # Safety
    ///
    /// `call`, and the `shape` of any range within `0..tasks`, must meet
    /// [`launch_on_gpu`](Self::launch_on_gpu).
    pub(super) unsafe fn launch_tasks<S>(
        &self,
        call: &Call,
        tasks: u32,
        shape: impl Fn([u32; 2]) -> S,
    ) -> Result<()> {
        self.in_slices(tasks as usize, [self.fewest_warps(), usize::MAX], |slice| {
            let work = Work::Tasks { tasks: slice.len() as u32, shared_bytes: 0 };
            let shape = shape([slice.start as u32, slice.end as u32]);
            // SAFETY: the slice is within `0..tasks`, for which the caller vouches.
            unsafe { self.launch_on_gpu(call, [shape], work) }
        })
    }

    /// The number of warps that puts one block on each multiprocessor. A smaller launch is no quicker.
    pub(super) fn fewest_warps(&self) -> usize {
        let Backend::Gpu(gpu, layout) = &self.backend else { return 1 };
        (gpu.multiprocessors.min(layout.max_blocks) * layout.warps_per_block) as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn slices(target: Option<Duration>, len: usize, each: Duration) -> Vec<Range<usize>> {
        let mut all = Vec::new();
        let launch = |slice: Range<usize>| {
            std::thread::sleep(each * slice.len() as u32);
            all.push(slice);
            Ok(())
        };
        Device { launch_time: target, ..Device::cpu() }.in_slices(len, [4, 1000], launch).unwrap();
        assert!(all.iter().cloned().flatten().eq(0..len));
        all
    }

    #[test]
    fn with_no_watchdog_only_the_greatest_size_cuts() {
        assert_eq!(slices(None, 2500, Duration::ZERO), [0..1000, 1000..2000, 2000..2500]);
    }

    #[test]
    fn slices_grow_until_they_take_the_time_aimed_at() {
        let quick = slices(Some(Duration::from_secs(1000)), 300, Duration::ZERO);
        assert_eq!(quick, [0..4, 4..20, 20..84, 84..300]);
        let slow = slices(Some(Duration::from_millis(30)), 301, Duration::from_millis(1));
        assert!(slow.iter().all(|slice| slice.len() <= 30 && slice.start % 4 == 0), "{slow:?}");
    }
}

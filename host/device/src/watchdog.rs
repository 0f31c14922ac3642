//! Launches that are short enough for a card that also drives a display.
//!
//! There a watchdog resets the card if one launch runs for about 2 s. What a task costs is not known
//! beforehand, so the work is cut into slices, each sized by the time that the last one took.

use super::{Backend, Device};
use crate::Result;
use std::ops::Range;
use std::time::{Duration, Instant};

/// The time to aim at. It leaves room for later tasks to be twenty times slower than earlier ones.
pub(super) const SLICE_UNDER_WATCHDOG: Duration = Duration::from_millis(100);
/// The most that a slice grows over the last.
const MOST_GROWTH: f64 = 4.0;

/// Gives `launch` all of `0..len` in order, in slices that take about `aim` if there is one.
///
/// A slice is a multiple of `least`, unless it is cut by `most` or the end.
fn in_slices(
    aim: Option<Duration>,
    len: usize,
    [least, most]: [usize; 2],
    mut launch: impl FnMut(Range<usize>) -> Result<()>,
) -> Result<()> {
    let (mut done, mut size) = (0, if aim.is_some() { least } else { most });
    while done < len {
        let (slice, began) = (done..done + size.min(most).min(len - done), Instant::now());
        done = slice.end;
        launch(slice.clone())?;
        if let Some(aim) = aim {
            let growth = aim.div_duration_f64(began.elapsed()).min(MOST_GROWTH);
            size = ((slice.len() as f64 * growth) as usize / least).max(1) * least;
        }
    }
    Ok(())
}

impl Device {
    /// The same device and memory, which on a GPU cuts its work into launches of about `aim`.
    ///
    /// A card with a watchdog does so by itself. No result depends on it.
    pub fn with_launches_of(&self, aim: Duration) -> Self {
        Self { launch_aim: self.is_gpu().then_some(aim), ..self.clone() }
    }

    /// Cuts `len` units of work into launches of `least` to `most`.
    pub(super) fn in_slices(
        &self,
        len: usize,
        sizes: [usize; 2],
        launch: impl FnMut(Range<usize>) -> Result<()>,
    ) -> Result<()> {
        in_slices(self.launch_aim, len, sizes, launch)
    }

    /// Cuts tasks for a warp each into launches, and gives the first and the end of each.
    pub(super) fn in_task_slices(
        &self,
        tasks: u32,
        mut launch: impl FnMut([u32; 2]) -> Result<()>,
    ) -> Result<()> {
        self.in_slices(tasks as usize, [self.fewest_warps(), usize::MAX], |slice| {
            launch([slice.start as u32, slice.end as u32])
        })
    }

    /// The warps of one block on each multiprocessor. A launch of fewer would be no quicker.
    pub(super) fn fewest_warps(&self) -> usize {
        let Backend::Gpu(gpu, layout) = &self.backend else { return 1 };
        (gpu.multiprocessors().min(layout.max_blocks) * layout.warps_per_block) as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn slices(aim: Option<Duration>, len: usize, each: Duration) -> Vec<Range<usize>> {
        let mut all = Vec::new();
        let launch = |slice: Range<usize>| {
            std::thread::sleep(each * slice.len() as u32);
            all.push(slice);
            Ok(())
        };
        in_slices(aim, len, [4, 1000], launch).unwrap();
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

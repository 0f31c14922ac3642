//! Kernels on the CPU: its threads, and how a launch is shared out among them.

mod instruction_set;

pub use instruction_set::InstructionSet;

use crate::{Call, Error, Result, Stop, require};
use rayon::prelude::*;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};
use std::{fmt, iter};

/// The approximate time to wake the pool's threads and wait for them.
const WAKE_TIME: Duration = Duration::from_micros(20);

/// How a launch's items may be cut into parts.
#[derive(Clone, Copy)]
pub struct Chunking {
    /// The most items in a part, which is the size used for quick items. It is a power of two.
    pub most: usize,
    /// Every part starts at a multiple of this power of two.
    pub granule: usize,
    /// Whether items may be so slow that even fewer than `most` are worth sharing among threads.
    pub may_be_slow: bool,
}

/// One thread's work: it does each range of items that it is given.
type Worker<'a> = &'a (dyn Fn(&mut dyn Iterator<Item = Range<usize>>) + Sync);

#[derive(Clone)]
pub struct Cpu {
    instruction_set: InstructionSet,
    /// `None` for the rayon pool of the calling thread.
    pool: Option<Arc<rayon::ThreadPool>>,
    /// Once this flag is true, the remaining parts of a launch are skipped.
    pub(crate) stop: Stop,
}

impl Cpu {
    pub fn best() -> Self {
        Self { instruction_set: InstructionSet::available()[0], pool: None, stop: Stop::default() }
    }

    pub fn on(pool: Arc<rayon::ThreadPool>) -> Self {
        Self { pool: Some(pool), ..Self::best() }
    }

    pub fn new(instruction_set: InstructionSet, threads: usize) -> Result<Self> {
        let available = InstructionSet::available();
        require!(available.contains(&instruction_set), "this CPU lacks {instruction_set}");
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        let pool = pool.map_err(|error| Error::Device(format!("cannot start threads: {error}")))?;
        Ok(Self { instruction_set, pool: Some(Arc::new(pool)), stop: Stop::default() })
    }

    pub fn threads(&self) -> usize {
        self.pool
            .as_ref()
            .map_or_else(rayon::current_num_threads, |pool| pool.current_num_threads())
    }

    /// Runs `work` on one of the pool's threads. While that shares out one round after another, the others stay
    /// awake, whereas a thread outside the pool would have to be woken after each, and would let them sleep.
    pub fn within_pool<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match &self.pool {
            Some(pool) => pool.install(work),
            None => rayon::scope(|_| work()),
        }
    }

    /// Runs `work` on the calling thread, and turns a panic or an interruption into an error.
    fn run_here(&self, kernel: &'static str, work: impl FnOnce()) -> Result<()> {
        catch_unwind(AssertUnwindSafe(work)).map_err(|_| Error::KernelPanic(kernel))?;
        self.stop.check()
    }

    /// Does one part of a launch, unless the device has been stopped.
    ///
    /// # Safety
    ///
    /// The call's tables and parameters must be the kernel's, and live. The part must be its shape's, and
    /// meet that shape's `on_cpu`.
    pub unsafe fn call<Part>(&self, call: &Call, part: Part) {
        if self.stop.check().is_ok() {
            // SAFETY: a `Cpu` holds only an instruction set that the machine has, and the caller vouches
            // for the call and the part.
            call.packed(part, |launch| unsafe { call.code.on_cpu(self.instruction_set, launch) })
        }
    }

    /// Divides `0..len` into ranges, and gives each range to exactly one call of the worker.
    ///
    /// This, `one_by_one` and `scatter` take `dyn` closures, so that rayon's machinery is compiled once
    /// and not for each of hundreds of kernels.
    pub fn share(
        &self,
        kernel: &'static str,
        len: usize,
        chunking: Chunking,
        worker: Worker,
    ) -> Result<()> {
        let (mut done, mut size) = (0, chunking.most);
        // Only a clock can tell a few slow items, which need every thread, from a few quick ones.
        // So this thread starts alone, on growing parts, until waking the others would have paid.
        if chunking.may_be_slow && self.threads() > 1 && len < 4 * self.threads() * chunking.most {
            let fit =
                |items: usize| items.next_power_of_two().clamp(chunking.granule, chunking.most);
            // Later items may be slower, so no part here is much more than a thread's share.
            let share = (len / self.threads()).max(512);
            let (start, mut next) = (Instant::now(), chunking.granule);
            let mut first_parts = iter::from_fn(|| {
                let part = done..len.min(done + next);
                (done == 0 || start.elapsed() < WAKE_TIME).then_some(())?;
                (done, next) = (part.end, fit((8 * next).min(share)));
                (!part.is_empty()).then_some(part)
            });
            self.run_here(kernel, || worker(&mut first_parts))?;
            // Several parts for each thread, but none that takes under a few microseconds.
            size = fit(((len - done) / (8 * self.threads())).max(done / 2));
        }
        let taken = AtomicUsize::new(done);
        let take_parts = || {
            let starts = iter::repeat_with(|| taken.fetch_add(size, Relaxed));
            let starts = starts.take_while(|&start| start < len);
            worker(&mut starts.map(|start| start..len.min(start + size)))
        };
        match (len - done).div_ceil(size) {
            0 => self.stop.check(),
            // A single part runs on this thread, without waking the pool.
            parts if parts == 1 || self.threads() == 1 => self.run_here(kernel, take_parts),
            parts => self.scatter(kernel, parts.min(self.threads()) as u32, &|_| take_parts()),
        }
    }

    /// Calls `work` on each of `0..parts`, for parts that are long. Threads take them in order.
    pub fn one_by_one(
        &self,
        kernel: &'static str,
        parts: usize,
        work: &(dyn Fn(u64) + Sync),
    ) -> Result<()> {
        let chunking = Chunking { most: 1, granule: 1, may_be_slow: false };
        self.share(kernel, parts, chunking, &|ranges| {
            ranges.flatten().for_each(|part| work(part as u64))
        })
    }

    /// Calls `work` on each of `0..parts`. Threads work on parts that are far apart, so that they share
    /// few cache lines.
    pub fn scatter(
        &self,
        kernel: &'static str,
        parts: u32,
        work: &(dyn Fn(u32) + Sync),
    ) -> Result<()> {
        let all = || (0..parts).into_par_iter().with_max_len(1).for_each(work);
        self.run_here(kernel, || self.pool.as_ref().map_or_else(all, |pool| pool.install(all)))
    }
}

impl fmt::Display for Cpu {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let plural = if self.threads() == 1 { "" } else { "s" };
        write!(f, "{} thread{plural}, {}", self.threads(), self.instruction_set)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashSet;
    use std::sync::Mutex;
    use std::thread;

    /// The parts that three threads are given, and how many of the threads took any.
    fn parts(len: usize, granule: usize, each: Duration) -> (Vec<Range<usize>>, usize) {
        let cpu = Cpu::new(InstructionSet::Baseline, 3).unwrap();
        let (taken, chunking) =
            (Mutex::new(Vec::new()), Chunking { most: 8192, granule, may_be_slow: true });
        let worker = |ranges: &mut dyn Iterator<Item = Range<usize>>| {
            for range in ranges {
                thread::sleep(each * range.len() as u32);
                taken.lock().unwrap().push((range, thread::current().id()));
            }
        };
        cpu.share("test", len, chunking, &worker).unwrap();
        let (mut parts, threads): (Vec<_>, HashSet<_>) =
            taken.into_inner().unwrap().into_iter().unzip();
        parts.sort_by_key(|part| part.start);
        (parts, threads.len())
    }

    #[test]
    fn every_item_is_in_one_part() {
        for len in [0, 1, 31, 33, 1000, 8193, 98_303, 98_304] {
            for granule in [1, 32] {
                let (parts, _) = parts(len, granule, Duration::ZERO);
                assert!(parts.iter().all(|part| part.start.is_multiple_of(granule)));
                assert!(parts.into_iter().flatten().eq(0..len));
            }
        }
    }

    #[test]
    fn a_few_slow_items_use_every_thread() {
        // The calling thread, which times the first, and then the pool's.
        assert_eq!(parts(24, 1, Duration::from_millis(50)).1, 4);
    }
}

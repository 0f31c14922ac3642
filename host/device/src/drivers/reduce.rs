//! Launches of the reduce and fold shapes, which both gather their results in a sink.

use super::Job;
use crate::{Error, Result, Work};
use samebits_kernels::items::Items;
use samebits_kernels::kernel::RawSlice;
use samebits_kernels::shapes::sink::on_gpu::{OFFER_COUNT, SUMS, offers};
use samebits_kernels::shapes::sink::{MOST_ITEMS, NO_OFFER, Part};
use samebits_kernels::shapes::{fold, reduce};
use std::sync::{Mutex, PoisonError};

/// The most warps that any card runs at once on each multiprocessor.
const WARPS_AT_ONCE: usize = 64;

/// A sink on the host.
pub(crate) struct Gathered {
    pub words: Vec<i128>,
    pub least: [u64; 2],
}

impl Gathered {
    fn new(words: usize) -> Self {
        Self { words: vec![0; words], least: NO_OFFER }
    }

    /// Adds sums and offers from another sink.
    fn join(&mut self, sums: impl IntoIterator<Item = i128>, offers: &[[u64; 2]]) {
        self.words.iter_mut().zip(sums).for_each(|(word, sum)| *word += sum);
        self.least = offers.iter().copied().fold(self.least, Ord::min);
    }

    /// Adds this to the totals of other items.
    pub fn add_to(self, totals: &mut fold::Totals) {
        totals.words.iter_mut().zip(self.words).for_each(|(word, sum)| *word += sum);
        let least = totals.least.unwrap_or(NO_OFFER).min(self.least);
        totals.least = (least[0] != u64::MAX).then_some(least);
    }
}

impl Job<'_> {
    /// Returns the bytes of a reduction's total.
    ///
    /// # Safety
    ///
    /// The kernel must be of the reduce shape, with this plan.
    pub unsafe fn total(&self, plan: reduce::Plan) -> Result<Vec<u8>> {
        let mut total = vec![0; plan.total_bytes];
        // SAFETY: the plan is the kernel's, and the sums and the total have the sizes that it gives.
        let fits = unsafe {
            let Gathered { words, least } = self.reduce(plan)?;
            (plan.total)(words.as_ptr(), &least, total.as_mut_ptr())
        };
        if fits { Ok(total) } else { Err(self.overflow()) }
    }

    /// The error for a sum of integers that is too large.
    pub fn overflow(&self) -> Error {
        Error::input(format!("a sum of `{}` does not fit in 64 bits", self.call.code.name()))
    }

    /// # Safety
    ///
    /// The kernel must be of the reduce shape, with this plan.
    pub unsafe fn reduce(&self, plan: reduce::Plan) -> Result<Gathered> {
        let launch = |items: Items, sink| {
            let tasks = (items.len as usize).div_ceil(plan.batch(items.len as usize)) as u32;
            // SAFETY: `gather` gives aligned arrays on this card, and a sink of the plan's size.
            unsafe { self.launch(reduce::RawShape { items, sink }, Work::AtOnce(tasks)) }
        };
        // SAFETY: the caller promises that the kernel is of this shape.
        unsafe { self.gather(plan.words, 1, 0, launch) }
    }

    /// # Safety
    ///
    /// The kernel must be of the fold shape.
    pub unsafe fn fold(&self) -> Result<Gathered> {
        let launch = |items: Items, sink| {
            let tasks = (items.len as usize).div_ceil(32 * fold::RUN) as u32;
            // SAFETY: `gather` gives arrays on this card, and a sink of a fold's size.
            unsafe { self.launch(fold::RawShape { items, sink }, Work::AtOnce(tasks)) }
        };
        // SAFETY: the caller promises that the kernel is of this shape.
        unsafe { self.gather(fold::WORDS, fold::RUN, 32, launch) }
    }

    /// Gathers a sink with that many sums, from parts that start at multiples of `granule`. On a GPU, `launch`
    /// runs a part, and the odd copies of the sums are shifted by `odd_shift` bits.
    ///
    /// # Safety
    ///
    /// The kernel's `Part` must be the sink's.
    unsafe fn gather(
        &self,
        words: usize,
        granule: usize,
        odd_shift: usize,
        launch: impl Fn(Items, RawSlice) -> Result<()>,
    ) -> Result<Gathered> {
        let mut all = Gathered::new(words);
        if let Some(cpu) = self.cpu() {
            let shared = Mutex::new(&mut all);
            self.share(cpu, 0..self.len(), [granule, 1 << 16], |ranges| {
                let mut own = Gathered::new(words);
                for range in ranges {
                    let (words, least) =
                        (RawSlice::of_mut(&mut own.words), RawSlice::of_mut(&mut own.least));
                    // SAFETY: the kernel only reads its items, and the sink is this thread's own.
                    unsafe { cpu.call(&self.call, Part { items: self.part(range), words, least }) }
                }
                shared.lock().unwrap_or_else(PoisonError::into_inner).join(own.words, &[own.least]);
            })?;
            return Ok(all);
        }
        let (offers, warps) =
            (offers(words), WARPS_AT_ONCE * self.device.card()?.multiprocessors as usize);
        self.in_parts(0..self.len(), [fold::RUN, MOST_ITEMS], |items| {
            let sink = self.device.scratch(offers + 2 * warps, offers)?;
            launch(items, sink.raw)?;
            // One copy is enough, unless very many warps made offers.
            let mut copy = vec![0; offers + 128];
            sink.read(0, &mut copy)?;
            let (read, end) = (copy.len(), offers + 2 * copy[OFFER_COUNT] as usize);
            copy.resize(end, 0);
            sink.read(read.min(end), &mut copy[read.min(end)..])?;
            for (place, sums) in copy[SUMS..offers].chunks(words.max(1)).enumerate() {
                all.join(
                    sums.iter().map(|&sum| i128::from(sum as i64) << (place % 2 * odd_shift)),
                    &[],
                );
            }
            all.join([], copy[offers..].as_chunks().0);
            Ok(())
        })?;
        Ok(all)
    }
}

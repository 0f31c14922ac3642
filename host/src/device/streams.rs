//! Typed, safe launches of the zip and fold shapes, on arrays of any length and on either side.

use super::{ArraysOf, Backend, Device, Input, Target, Work};
use crate::Result;
use crate::error::require;
use samebits_kernels::kernel::{Args, RawLaunch};
use samebits_kernels::shapes::fold::{self, BEST_KEY, Fold, OFFERS, Sink, Totals, WORDS};
use samebits_kernels::shapes::zip::{self, Zip};
use std::ops::Range;
use std::sync::PoisonError;

/// The most bytes of the host's that are on a GPU at once.
const CHUNK_BYTES: usize = 64 << 20;
/// The most warps that any card runs at once on each multiprocessor.
const WARPS_AT_ONCE: usize = 64;

/// The length that the arrays share.
fn common_len(lens: &[Option<usize>]) -> Result<usize> {
    let lens: Vec<usize> = lens.iter().flatten().copied().collect();
    require!(lens.iter().all(|&len| len == lens[0]), "the arrays differ in length: {lens:?}");
    Ok(lens.first().copied().unwrap_or(0))
}

/// The parts of a GPU's work. Each starts at a multiple of 16 elements.
fn chunks(len: usize, bytes_to_move: usize, most: usize) -> impl Iterator<Item = Range<usize>> {
    let size = CHUNK_BYTES
        .checked_div(bytes_to_move)
        .map_or(most, |size| (size + 1).next_multiple_of(16).min(most));
    (0..len).step_by(size).map(move |first| first..len.min(first + size))
}

impl Device {
    /// Runs a zip kernel. The arrays must have one length.
    pub fn zip<K: Zip>(
        &self,
        params: K::Params,
        tables: impl ArraysOf<K::Tables>,
        (left, right): (Input<K::Left>, Input<K::Right>),
        (mut output, mut notes): (Target<K::Output>, Target<K::Note>),
    ) -> Result<()> {
        let len = common_len(&[left.count(), right.count(), output.count(), notes.count()])?;
        let gpu = match &self.0 {
            Backend::Gpu(gpu, _) => gpu,
            Backend::Cpu(cpu) => {
                let args = Args::<K> { params, tables: tables.on_cpu()? };
                return cpu.zip(
                    &args,
                    (left.on_cpu(len)?, right.on_cpu(len)?),
                    (output.on_cpu(len)?, notes.on_cpu(len)?),
                );
            }
        };
        let bytes = left.bytes_to_move()
            + right.bytes_to_move()
            + output.bytes_to_move()
            + notes.bytes_to_move();
        for range in chunks(len, bytes, 1 << 31) {
            let inputs = (left.stage(self, range.clone())?, right.stage(self, range.clone())?);
            let outputs = (output.stage(self, range.clone())?, notes.stage(self, range.clone())?);
            let shape = zip::RawShape {
                arrays: [inputs.0.raw, inputs.1.raw, outputs.0.raw, outputs.1.raw],
            };
            let launch = RawLaunch { tables: tables.on_gpu(gpu)?, shape, params };
            let tasks = range.len().div_ceil(32 * zip::items_in_flight::<K>()) as u32;
            let shared_bytes = zip::staging_bytes::<K>() as u32;
            // SAFETY: the parts are on this card, of `K`'s types and one length, and aligned as
            // allocations and `chunks` make them. The outputs are borrowed alone.
            unsafe { self.launch::<K, _>(launch, Work::Tasks { tasks, shared_bytes })? };
            output.collect(outputs.0, range.clone())?;
            notes.collect(outputs.1, range)?;
        }
        Ok(())
    }

    /// Runs a fold kernel on items that are counted from `first_index`, and adds to some totals.
    pub fn fold<K: Fold>(
        &self,
        params: K::Params,
        tables: impl ArraysOf<K::Tables>,
        (left, right): (Input<K::Left>, Input<K::Right>),
        first_index: u64,
        totals: &mut Totals,
    ) -> Result<()> {
        let len = common_len(&[left.count(), right.count()])?;
        let gpu = match &self.0 {
            Backend::Gpu(gpu, _) => gpu,
            Backend::Cpu(cpu) => {
                let args = Args::<K> { params, tables: tables.on_cpu()? };
                totals.join(&cpu.fold(
                    &args,
                    first_index,
                    left.on_cpu(len)?,
                    right.on_cpu(len)?,
                )?);
                return Ok(());
            }
        };
        // Kept between calls, since an allocation can take as long as folding a gigabyte.
        let mut kept = self.1.lock().unwrap_or_else(PoisonError::into_inner);
        let sink = match &mut *kept {
            Some(sink) => sink,
            none => none
                .insert(self.zeros(OFFERS + 2 * WARPS_AT_ONCE * gpu.multiprocessors() as usize)?),
        };
        for range in chunks(len, left.bytes_to_move() + right.bytes_to_move(), fold::MOST_ITEMS) {
            let inputs = (left.stage(self, range.clone())?, right.stage(self, range.clone())?);
            sink.fill(OFFERS, 0)?;
            let first_index = first_index + range.start as u64;
            let shape = fold::RawShape {
                arrays: [inputs.0.raw, inputs.1.raw],
                sink: sink.raw(self)?,
                first_index,
            };
            let launch = RawLaunch { tables: tables.on_gpu(gpu)?, shape, params };
            let tasks =
                range.len().div_ceil(32 * fold::BATCH * fold::items_in_flight::<K>()) as u32;
            // SAFETY: as in `zip`. The kernel checks its indices into the sink.
            unsafe { self.launch::<K, _>(launch, Work::AtOnce(tasks))? };

            // One copy is enough, unless very many warps made offers.
            let mut words = vec![0; sink.len().min(OFFERS + 128)];
            sink.read(&mut words)?;
            let end = OFFERS + 2 * words[OFFERS - 1] as usize;
            if end > words.len() {
                words.resize(end, 0);
                sink.read(&mut words)?;
            }
            words[..BEST_KEY]
                .iter()
                .enumerate()
                .for_each(|(word, &sum)| totals.add(word % WORDS, sum as i64));
            words[OFFERS..end].as_chunks().0.iter().for_each(|&pair| totals.offer(pair));
        }
        Ok(())
    }
}

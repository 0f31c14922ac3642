//! Typed, safe launches of the zip and fold shapes, on arrays of any length, on the host or the device.

use super::cpu::Chunking;
use super::{ArraysOf, Backend, Device, Input, Target, Work};
use crate::{Result, require};
use samebits_kernels::kernel::RawSlice;
use samebits_kernels::shapes::fold::{self, Fold, OFFER_COUNT, OFFERS, Totals};
use samebits_kernels::shapes::zip::{self, Zip};
use samebits_kernels::shared::Shared;
use std::sync::{Mutex, PoisonError};

/// The most bytes of the host's arrays that are copied to a GPU for one launch.
const CHUNK_BYTES: usize = 64 << 20;
/// The most warps that any card runs at once on each multiprocessor.
const WARPS_AT_ONCE: usize = 64;

/// The length that the arrays share. `None` stands for an array that the kernel does not have.
fn common_len(lens: &[Option<usize>]) -> Result<usize> {
    let lens: Vec<usize> = lens.iter().flatten().copied().collect();
    require!(lens.iter().all(|&len| len == lens[0]), "the arrays differ in length: {lens:?}");
    Ok(lens.first().copied().unwrap_or(0))
}

/// Whether an array of `Own`s can be taken as one of `Wanted`s.
const fn fits<Own, Wanted>() -> bool {
    size_of::<Own>() == size_of::<Wanted>() && align_of::<Own>() >= align_of::<Wanted>()
}

impl Device {
    /// The fewest and the most items for a launch on a GPU. Both are multiples of a fold's
    /// [`RUN`](fold::RUN), which also keeps each part aligned.
    fn launch_sizes(&self, bytes_to_move: usize, most: usize) -> [usize; 2] {
        let movable = CHUNK_BYTES.checked_div(bytes_to_move);
        let most = movable.map_or(most, |items| (items + 1).next_multiple_of(fold::RUN).min(most));
        [self.fewest_warps() * fold::RUN, most]
    }

    /// Runs a kernel of the zip shape on arrays of other types than its own, reinterpreting their bytes.
    /// Each type must have the size of the kernel's, and at least its alignment.
    #[doc(hidden)]
    pub fn zip_cast<K: Zip, L: Shared, R: Shared, O: Shared, N: Shared>(
        &self,
        params: K::Params,
        tables: impl ArraysOf<K::Tables>,
        (left, right): (Input<L>, Input<R>),
        (mut output, mut notes): (Target<O>, Target<N>),
    ) -> Result<()> {
        const {
            assert!(fits::<L, K::Left>() && fits::<R, K::Right>());
            assert!(fits::<O, K::Output>() && fits::<N, K::Note>());
        }
        let len = common_len(&[left.count(), right.count(), output.count(), notes.count()])?;
        let common = self.begin::<K, zip::RawShape>(params, &tables)?;
        if let Backend::Cpu(cpu) = &self.backend {
            let (left, right) = (left.stage(self, 0..len)?.raw, right.stage(self, 0..len)?.raw);
            let (output, notes) = (output.stage(self, 0..len)?.raw, notes.stage(self, 0..len)?.raw);
            let chunking = Chunking { most: 1 << 13, granule: 1, may_be_slow: !K::BUILT_IN };
            return cpu.share(K::NAME, len, chunking, &|ranges| {
                for range in ranges {
                    let part = zip::RawShape {
                        left: left.part::<L>(range.clone()),
                        right: right.part::<R>(range.clone()),
                        output: output.part::<O>(range.clone()),
                        notes: notes.part::<N>(range),
                    };
                    // SAFETY: the arrays are borrowed for this call, the outputs exclusively, and no
                    // other part has these elements.
                    unsafe { cpu.call::<K, zip::RawShape>(&common, part) }
                }
            });
        }
        let bytes = left.bytes_to_move()
            + right.bytes_to_move()
            + output.bytes_to_move()
            + notes.bytes_to_move();
        self.in_slices(len, self.launch_sizes(bytes, 1 << 31), |range| {
            let (left, right) =
                (left.stage(self, range.clone())?, right.stage(self, range.clone())?);
            let to_output = output.stage(self, range.clone())?;
            let to_notes = notes.stage(self, range.clone())?;
            let shape = zip::RawShape {
                left: left.raw,
                right: right.raw,
                output: to_output.raw,
                notes: to_notes.raw,
            };
            let tasks = zip::tasks::<K>(range.len()) as u32;
            let shared_bytes = zip::staging_bytes::<K>() as u32;
            // SAFETY: the parts are on this card, of `K`'s types and one length, and aligned as
            // allocations and `launch_sizes` make them. The outputs are borrowed exclusively.
            unsafe { self.launch::<K, _>(&common, shape, Work::Tasks { tasks, shared_bytes })? };
            output.collect(to_output, range.clone())?;
            notes.collect(to_notes, range)
        })
    }

    /// Runs a kernel of the fold shape, and adds its sink to `totals`. The first item has the index
    /// `first_index`, so that a long array can be folded in several calls.
    pub fn fold<K: Fold>(
        &self,
        params: K::Params,
        tables: impl ArraysOf<K::Tables>,
        (left, right): (Input<K::Left>, Input<K::Right>),
        first_index: u64,
        totals: &mut Totals,
    ) -> Result<()> {
        let len = common_len(&[left.count(), right.count()])?;
        let common = self.begin::<K, fold::RawShape>(params, &tables)?;
        let gpu = match &self.backend {
            Backend::Gpu(gpu, _) => gpu,
            Backend::Cpu(cpu) => {
                let (left, right) = (left.stage(self, 0..len)?.raw, right.stage(self, 0..len)?.raw);
                let all = Mutex::new(Totals::default());
                let chunking = Chunking {
                    most: 1 << 16,
                    granule: fold::granule::<K>(),
                    may_be_slow: !K::BUILT_IN,
                };
                cpu.share(K::NAME, len, chunking, &|ranges| {
                    let (mut own, mut least) = (Totals::default(), [u64::MAX; 2]);
                    for range in ranges {
                        let part = fold::Part {
                            first_index: first_index + range.start as u64,
                            left: left.part::<K::Left>(range.clone()),
                            right: right.part::<K::Right>(range),
                            words: RawSlice::of_mut(&mut own.words),
                            least: RawSlice::of_mut(&mut least),
                        };
                        // SAFETY: the inputs are borrowed, and the sink is this thread's own.
                        unsafe { cpu.call::<K, fold::RawShape>(&common, part) }
                    }
                    own.offer(least);
                    all.lock().unwrap_or_else(PoisonError::into_inner).join(&own);
                })?;
                totals.join(&all.into_inner().unwrap_or_else(PoisonError::into_inner));
                return Ok(());
            }
        };
        // The sink is kept between calls, since an allocation can take as long as folding a gigabyte.
        let mut kept = self.fold_sink.lock().unwrap_or_else(PoisonError::into_inner);
        let sink = match &mut *kept {
            Some(sink) => sink,
            none => {
                none.insert(self.zeros(OFFERS + 2 * WARPS_AT_ONCE * gpu.multiprocessors as usize)?)
            }
        };
        let bytes = left.bytes_to_move() + right.bytes_to_move();
        self.in_slices(len, self.launch_sizes(bytes, fold::MOST_ITEMS), |range| {
            let (left, right) =
                (left.stage(self, range.clone())?, right.stage(self, range.clone())?);
            sink.reset(self, OFFERS, 0)?;
            let first_index = first_index + range.start as u64;
            let shape = fold::RawShape {
                left: left.raw,
                right: right.raw,
                sink: sink.raw_mut(self)?,
                first_index,
            };
            let tasks = range.len().div_ceil(fold::batch::<K>(range.len())) as u32;
            // SAFETY: the parts are on this card, of `K`'s types and one length, and aligned as
            // allocations and `launch_sizes` make them. The sink is locked, and the kernel checks its
            // indices into it.
            unsafe { self.launch::<K, _>(&common, shape, Work::AtOnce(tasks))? };

            // One copy is enough, unless very many warps made offers.
            let mut words = vec![0; sink.len().min(OFFERS + 128)];
            sink.read(&mut words)?;
            let end = OFFERS + 2 * words[OFFER_COUNT] as usize;
            if end > words.len() {
                words.resize(end, 0);
                sink.read(&mut words)?;
            }
            totals.join_gpu::<K>(&words[..end]);
            Ok(())
        })
    }
}

//! Kernels on the CPU: threads, and a copy of each loop for each instruction set.

use super::Stop;
use crate::error::require;
use crate::{Error, Result};
use rayon::prelude::*;
use samebits_kernels::kernel::Args;
use samebits_kernels::shapes::fold::{self, Fold, Totals};
use samebits_kernels::shapes::map::{self, Map};
use samebits_kernels::shapes::map_reduce::{self, Extent, MapReduce, Sinks};
use samebits_kernels::shapes::stencil::{self, Stencil};
use samebits_kernels::shapes::strongest::{self, Strongest};
use samebits_kernels::shapes::zip::{self, Zip};
use std::fmt;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex, PoisonError};

/// The vector instructions that kernels use. No result depends on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InstructionSet {
    /// What the build's target guarantees: NEON on Arm, and SSE2 without fused multiply-add on x86.
    Baseline,
    /// AVX2 with fused multiply-add.
    Avx2,
    /// AVX-512 F, BW, DQ and VL.
    Avx512,
}

impl InstructionSet {
    /// Those that this machine has, best first.
    pub fn available() -> Vec<Self> {
        let mut sets = vec![];
        #[cfg(target_arch = "x86_64")]
        {
            macro_rules! has {
                ($($feature:tt)*) => { $(std::arch::is_x86_feature_detected!($feature))&&* };
            }
            let avx2 = has!("avx2" "fma" "bmi1" "bmi2");
            let avx512 = avx2 && has!("avx512f" "avx512bw" "avx512dq" "avx512vl");
            sets.extend(avx512.then_some(Self::Avx512));
            sets.extend(avx2.then_some(Self::Avx2));
        }
        sets.extend([Self::Baseline]);
        sets
    }
}

impl fmt::Display for InstructionSet {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Baseline => "baseline",
            Self::Avx2 => "AVX2",
            Self::Avx512 => "AVX-512",
        })
    }
}

/// Defines a function that runs its body compiled for a [`Cpu`]'s instruction set.
macro_rules! dispatched {
    (fn $name:ident<K: $bound:ident>($($argument:ident: $type:ty),*) = $body:expr) => {
        fn $name<K: $bound>(cpu: &Cpu, $($argument: $type),*) {
            #[cfg(target_arch = "x86_64")]
            #[target_feature(enable = "avx2,fma,bmi1,bmi2,avx512f,avx512bw,avx512dq,avx512vl")]
            fn avx512<K: $bound>($($argument: $type),*) {
                $body
            }
            #[cfg(target_arch = "x86_64")]
            #[target_feature(enable = "avx2,fma,bmi1,bmi2")]
            fn avx2<K: $bound>($($argument: $type),*) {
                $body
            }
            match cpu.instruction_set {
                _ if cpu.stop.check().is_err() => {}
                // SAFETY: a `Cpu` holds only an instruction set that the machine has.
                #[cfg(target_arch = "x86_64")]
                InstructionSet::Avx512 => unsafe { avx512::<K>($($argument),*) },
                // SAFETY: likewise.
                #[cfg(target_arch = "x86_64")]
                InstructionSet::Avx2 => unsafe { avx2::<K>($($argument),*) },
                _ => $body,
            }
        }
    };
}
dispatched!(fn map_part<K: Map>(args: &Args<K>, row: usize, input: &[K::Input], output: &mut [K::Output]) = map::on_cpu(args, row, input, output));
dispatched!(fn reduce_part<K: MapReduce>(args: &Args<K>, extent: Extent, sinks: &Sinks, rows: Range<u32>, span: u32, batch: u32) = map_reduce::on_cpu(args, extent, sinks, rows, span, batch));
dispatched!(fn sum_span<K: Strongest>(args: &Args<K>, extent: strongest::Extent, span: u32, words: &mut [u64], sinks: (&[AtomicU64], &AtomicU64)) = strongest::on_cpu(args, extent, span, words, sinks));
dispatched!(fn zip_part<K: Zip>(args: &Args<K>, left: &[K::Left], right: &[K::Right], output: &mut [K::Output], notes: &mut [K::Note]) = zip::on_cpu(args, left, right, output, notes));
dispatched!(fn fold_part<K: Fold>(args: &Args<K>, first: u64, left: &[K::Left], right: &[K::Right], totals: &mut Totals) = fold::on_cpu(args, first, left, right, totals));
dispatched!(fn stencil_job<K: Stencil>(shape: &stencil::RawShape, job: usize) = {
    // SAFETY: only `Cpu::stencil` calls this, once for each job, with its caller's promise.
    unsafe { stencil::on_cpu::<K>(shape, job) }
});

#[derive(Clone)]
pub struct Cpu {
    instruction_set: InstructionSet,
    /// `None` for the rayon pool of the calling thread.
    pool: Option<Arc<rayon::ThreadPool>>,
    /// Once it is raised, the tasks that are left do nothing.
    pub(super) stop: Stop,
}

impl Cpu {
    pub fn best() -> Self {
        Self { instruction_set: InstructionSet::available()[0], pool: None, stop: Stop::default() }
    }

    pub fn new(instruction_set: InstructionSet, threads: usize) -> Result<Self> {
        require!(
            InstructionSet::available().contains(&instruction_set),
            "this CPU lacks {instruction_set}"
        );
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        let pool = pool.map_err(|error| Error::Device(format!("cannot start threads: {error}")))?;
        Ok(Self { instruction_set, pool: Some(Arc::new(pool)), stop: Stop::default() })
    }

    pub fn threads(&self) -> usize {
        self.pool
            .as_ref()
            .map_or_else(rayon::current_num_threads, |pool| pool.current_num_threads())
    }

    fn run(&self, kernel: &'static str, work: impl FnOnce() + Send) -> Result<()> {
        self.run_here(kernel, || match &self.pool {
            Some(pool) => pool.install(work),
            None => work(),
        })
    }

    fn run_here(&self, kernel: &'static str, work: impl FnOnce()) -> Result<()> {
        catch_unwind(AssertUnwindSafe(work)).map_err(|_| Error::KernelPanic(kernel))?;
        self.stop.check()
    }

    pub fn map<K: Map>(
        &self,
        args: &Args<K>,
        input: &[K::Input],
        output: &mut [K::Output],
    ) -> Result<()> {
        const PART: usize = 4096;
        self.run(K::NAME, || {
            output.par_chunks_mut(input.len()).enumerate().for_each(|(row, output)| {
                let parts = input.par_chunks(PART).zip(output.par_chunks_mut(PART));
                parts.for_each(|(input, output)| map_part(self, args, row, input, output));
            });
        })
    }

    /// The arrays have one length.
    pub fn zip<K: Zip>(
        &self,
        args: &Args<K>,
        (left, right): (&[K::Left], &[K::Right]),
        (output, notes): (&mut [K::Output], &mut [K::Note]),
    ) -> Result<()> {
        const PART: usize = 1 << 13;
        let parts = (left.chunks(PART).zip(right.chunks(PART)))
            .zip(output.chunks_mut(PART).zip(notes.chunks_mut(PART)));
        let parts = Mutex::new(parts);
        self.share(K::NAME, left.len().div_ceil(PART), &|| {
            while let Some(((left, right), (output, notes))) = take(&parts) {
                zip_part(self, args, left, right, output, notes);
            }
        })
    }

    /// The arrays have one length.
    pub fn fold<K: Fold>(
        &self,
        args: &Args<K>,
        first_index: u64,
        left: &[K::Left],
        right: &[K::Right],
    ) -> Result<Totals> {
        const PART: usize = 1 << 16;
        let parts = left.chunks(PART).zip(right.chunks(PART)).zip((first_index..).step_by(PART));
        let (parts, all) = (Mutex::new(parts), Mutex::new(Totals::default()));
        self.share(K::NAME, left.len().div_ceil(PART), &|| {
            let mut totals = Totals::default();
            while let Some(((left, right), first)) = take(&parts) {
                fold_part(self, args, first, left, right, &mut totals);
            }
            all.lock().unwrap_or_else(PoisonError::into_inner).join(&totals);
        })?;
        Ok(all.into_inner().unwrap_or_else(PoisonError::into_inner))
    }

    /// Runs a worker on each thread that has a part to take. It is not generic, which spares the
    /// build a copy of rayon's machinery for each of very many kernels.
    fn share(&self, kernel: &'static str, parts: usize, worker: &(dyn Fn() + Sync)) -> Result<()> {
        // One part does not even start a pool.
        match if parts > 1 { parts.min(self.threads()) } else { 1 } {
            1 => self.run_here(kernel, worker),
            workers => self.run(kernel, || {
                (0..workers).into_par_iter().with_max_len(1).for_each(|_| worker())
            }),
        }
    }

    /// `sinks` are the fields of [`Sinks`], in order.
    pub fn map_reduce<K: MapReduce>(
        &self,
        args: &Args<K>,
        extent: Extent,
        sinks: [&mut [u64]; 4],
    ) -> Result<()> {
        let [counts, least, list, listed] = sinks.map(as_atomics);
        let sinks = Sinks { counts, least, list, listed: &listed[0] };
        // A task fills a histogram of its own, so it takes as many rows as leave enough tasks.
        let (spans, batches) = (extent.spans(), extent.batches());
        let band = (extent.rows * spans * batches / (8 * self.threads() as u32)).clamp(1, 512);
        let bands = extent.rows.div_ceil(band);
        self.run(K::NAME, || {
            (0..bands * spans * batches).into_par_iter().with_max_len(1).for_each(|task| {
                let (first, rest) = (task % bands * band, task / bands);
                let rows = first..extent.rows.min(first.saturating_add(band));
                reduce_part(self, args, extent, &sinks, rows, rest % spans, rest / spans);
            });
        })
    }

    /// `words` are those of the extent's spans, and `least` has one element.
    pub fn strongest<K: Strongest>(
        &self,
        args: &Args<K>,
        extent: strongest::Extent,
        [words, counts, least]: [&mut [u64]; 3],
    ) -> Result<()> {
        let sinks = (as_atomics(counts), &as_atomics(least)[0]);
        let spans = Mutex::new((0..extent.spans()).zip(words.chunks_mut(extent.words_per_span())));
        self.share(K::NAME, extent.spans() as usize, &|| {
            while let Some((span, words)) = take(&spans) {
                sum_span(self, args, extent, span, words, sinks);
            }
        })
    }

    /// Does each job on one thread, in order of starting.
    ///
    /// # Safety
    ///
    /// `shape` must meet [`stencil::on_cpu`] for every job.
    pub unsafe fn stencil<K: Stencil>(&self, shape: &stencil::RawShape) -> Result<()> {
        let jobs = (0..shape.jobs.len as usize).par_bridge();
        self.run(K::NAME, || jobs.for_each(|job| stencil_job::<K>(self, shape, job)))
    }
}

fn take<T>(parts: &Mutex<impl Iterator<Item = T>>) -> Option<T> {
    parts.lock().unwrap_or_else(PoisonError::into_inner).next()
}

fn as_atomics(values: &mut [u64]) -> &[AtomicU64] {
    const { assert!(align_of::<u64>() == align_of::<AtomicU64>()) };
    // SAFETY: the two types have one layout, and the values are borrowed alone for as long.
    unsafe { std::slice::from_raw_parts(values.as_mut_ptr().cast(), values.len()) }
}

impl fmt::Display for Cpu {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let plural = if self.threads() == 1 { "" } else { "s" };
        write!(f, "{} thread{plural}, {}", self.threads(), self.instruction_set)
    }
}

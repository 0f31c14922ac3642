//! The typed, safe launch of the map shape.

use super::reduction::task_count;
use super::{Array, ArraysOf, Backend, Device, Work};
use crate::error::require;
use crate::{Error, Result};
use samebits_kernels::kernel::{Args, RawLaunch, RawSlice};
use samebits_kernels::shapes::map::{self, Map};

/// The memory of [`Device::map_into`]. Reusing it spares allocations, which can outlast a launch.
pub(crate) struct Mapping<K: Map> {
    resident: Option<Resident<K>>,
    results: Vec<K::Output>,
}

struct Resident<K: Map>(Array<K::Input>, Array<K::Output>);

impl<K: Map> Default for Mapping<K> {
    fn default() -> Self {
        Self { resident: None, results: Vec::new() }
    }
}

impl Device {
    /// Runs a map kernel: as many rows as `output` has room for, each as long as `input`.
    ///
    /// ```
    /// # use samebits::{Device, kernels::probe::Lookup};
    /// let device = Device::cpu();
    /// let (table, input) = (device.upload(&[0.5f64, 1.5])?, device.upload(&[1])?);
    /// let mut output = device.zeros(1)?;
    /// device.map::<Lookup>((), (&table,), &input, &mut output)?;
    /// assert_eq!(output.into_vec()?, [1.5]);
    /// # Ok::<(), samebits::Error>(())
    /// ```
    ///
    /// An argument of another type does not compile:
    ///
    /// ```compile_fail
    /// # use samebits::{Device, kernels::probe::Lookup};
    /// # let device = Device::cpu();
    /// let (table, input) = (device.upload(&[0u64, 1])?, device.upload(&[1])?);
    /// # let mut output = device.zeros(1)?;
    /// device.map::<Lookup>((), (&table,), &input, &mut output)?;
    /// # Ok::<(), samebits::Error>(())
    /// ```
    pub fn map<K: Map>(
        &self,
        params: K::Params,
        tables: impl ArraysOf<K::Tables>,
        input: &Array<K::Input>,
        output: &mut Array<K::Output>,
    ) -> Result<()> {
        let (inputs, outputs) = (input.len(), output.len());
        require!(
            outputs.is_multiple_of(inputs),
            "{outputs} outputs are not whole rows of {inputs}"
        );
        match &self.0 {
            _ if outputs == 0 => Ok(()),
            Backend::Cpu(cpu) => {
                let args = Args::<K> { params, tables: tables.on_cpu()? };
                cpu.map(&args, input.on_cpu()?, output.on_cpu_mut()?)
            }
            Backend::Gpu(gpu, _) => {
                let arrays = [input.on_gpu(gpu)?, output.on_gpu(gpu)?];
                // SAFETY: the arrays are borrowed, the output alone.
                unsafe { self.map_on_gpu::<K>(params, tables, arrays) }
            }
        }
    }

    /// # Safety
    ///
    /// The arrays must be live, on this card and of `K`'s types. Nothing else may use the output,
    /// which is whole rows of an input that is not empty.
    unsafe fn map_on_gpu<K: Map>(
        &self,
        params: K::Params,
        tables: impl ArraysOf<K::Tables>,
        [input, output]: [RawSlice; 2],
    ) -> Result<()> {
        let spans = input.len.div_ceil(map::SPAN);
        let tasks = task_count(u128::from(output.len / input.len) * u128::from(spans))?;
        let shape = map::RawShape { input, output, spans: spans as u32, tasks };
        let launch = RawLaunch { tables: tables.on_gpu(self.card()?)?, shape, params };
        // SAFETY: the caller's promise; the output holds the rows that `tasks` counts.
        unsafe { self.launch::<K, _>(launch, Work::Tasks { tasks, shared_bytes: 0 }) }
    }

    /// [`map`](Self::map) from and to the host, for `rows` rows.
    pub fn map_slice<K: Map>(
        &self,
        params: K::Params,
        tables: impl ArraysOf<K::Tables>,
        rows: usize,
        input: &[K::Input],
    ) -> Result<Vec<K::Output>> {
        let mut mapping = Mapping::<K>::default();
        self.map_into(params, tables, rows, input, &mut mapping)?;
        Ok(mapping.results)
    }

    /// The same, for a loop.
    pub(crate) fn map_into<'m, K: Map>(
        &self,
        params: K::Params,
        tables: impl ArraysOf<K::Tables>,
        rows: usize,
        input: &[K::Input],
        Mapping { resident, results }: &'m mut Mapping<K>,
    ) -> Result<&'m [K::Output]> {
        let len = rows.saturating_mul(input.len());
        if results.len() < len {
            let too_large = |()| Error::Device(format!("no memory for {len} results"));
            // A loop's later launches are often a little larger.
            let room = if results.is_empty() { len } else { len.saturating_add(len / 4) };
            (*results, *resident) = (bytemuck::try_zeroed_vec(room).map_err(too_large)?, None);
        }
        match &self.0 {
            _ if len == 0 => {}
            Backend::Cpu(cpu) => cpu.map(
                &Args::<K> { params, tables: tables.on_cpu()? },
                input,
                &mut results[..len],
            )?,
            Backend::Gpu(gpu, _) => {
                let Resident(inputs, outputs) = match resident {
                    Some(arrays) if arrays.0.len() >= input.len() => arrays,
                    _ => resident.insert(Resident(
                        self.zeros(results.len() / rows)?,
                        self.zeros(results.len())?,
                    )),
                };
                inputs.write(input)?;
                let arrays = [
                    RawSlice { len: input.len() as u64, ..inputs.on_gpu(gpu)? },
                    RawSlice { len: len as u64, ..outputs.on_gpu(gpu)? },
                ];
                // SAFETY: these are the first parts of arrays that are borrowed alone.
                unsafe { self.map_on_gpu::<K>(params, tables, arrays)? };
                outputs.read(&mut results[..len])?;
            }
        }
        Ok(&results[..len])
    }
}

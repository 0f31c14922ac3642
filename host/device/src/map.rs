//! The typed, safe launch of the map shape.

use super::cpu::Chunking;
use super::reduction::task_count;
use super::{Array, ArraysOf, Backend, Device};
use crate::{Error, Result, require};
use samebits_kernels::kernel::RawSlice;
use samebits_kernels::shapes::map::{self, Map};
use std::ops::Range;

/// The buffers of [`Device::map_into`]. Reusing them saves allocations, which can take longer than a launch.
pub struct Mapping<K: Map> {
    resident: Option<Resident<K>>,
    results: Vec<K::Output>,
}

/// The buffers on a GPU.
struct Resident<K: Map> {
    inputs: Array<K::Input>,
    outputs: Array<K::Output>,
}

impl<K: Map> Default for Mapping<K> {
    fn default() -> Self {
        Self { resident: None, results: Vec::new() }
    }
}

impl Device {
    /// Runs a map kernel: as many rows as `output` has room for, each as long as `input`.
    ///
    /// ```
    /// # use samebits_device::{Device, kernels::probe::Lookup};
    /// let device = Device::cpu();
    /// let (table, input) = (device.upload(&[0.5f64, 1.5])?, device.upload(&[1])?);
    /// let mut output = device.zeros(1)?;
    /// device.map::<Lookup>((), (&table,), &input, &mut output)?;
    /// assert_eq!(output.into_vec()?, [1.5]);
    /// # Ok::<(), samebits_device::Error>(())
    /// ```
    ///
    /// An argument of another type does not compile:
    ///
    /// ```compile_fail
    /// # use samebits_device::{Device, kernels::probe::Lookup};
    /// # let device = Device::cpu();
    /// let (table, input) = (device.upload(&[0u64, 1])?, device.upload(&[1])?);
    /// # let mut output = device.zeros(1)?;
    /// device.map::<Lookup>((), (&table,), &input, &mut output)?;
    /// # Ok::<(), samebits_device::Error>(())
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
        let arrays = [input.raw(self)?, output.raw_mut(self)?];
        // SAFETY: the arrays are borrowed for this call, the output exclusively, and `raw` has checked
        // that they are on this device. The output is whole rows.
        unsafe { self.map_raw::<K>(params, tables, arrays) }
    }

    /// # Safety
    ///
    /// The arrays must be live, on this device and of `K`'s types. Nothing else may use the output,
    /// which is whole rows of the input.
    unsafe fn map_raw<K: Map>(
        &self,
        params: K::Params,
        tables: impl ArraysOf<K::Tables>,
        [input, output]: [RawSlice; 2],
    ) -> Result<()> {
        let call = self.begin::<K, map::RawShape>(&params, &tables)?;
        if output.len == 0 {
            return Ok(());
        }
        let Backend::Cpu(cpu) = &self.backend else {
            let spans = input.len.div_ceil(map::span::<K>(output.len));
            let tasks = task_count(u128::from(output.len / input.len) * u128::from(spans))?;
            let shape = |tasks| map::RawShape { input, output, spans, tasks };
            // SAFETY: the caller promises live arrays on this card, and there are just as many tasks as
            // the output's rows have spans.
            return unsafe { self.launch_tasks(&call, tasks, shape) };
        };
        let (width, chunking) =
            (input.len as usize, Chunking { most: 4096, granule: 1, may_be_slow: true });
        cpu.share(K::NAME, output.len as usize, chunking, &|ranges| {
            for Range { mut start, end } in ranges {
                while start < end {
                    let (row, column) = (start / width, start % width);
                    let len = (end - start).min(width - column);
                    let part = map::Part {
                        input: input.part::<K::Input>(column..column + len),
                        output: output.part::<K::Output>(start..start + len),
                        row: row as u64,
                    };
                    // SAFETY: the caller promises live arrays on the host, and no other part has
                    // these outputs.
                    unsafe { cpu.call(&call, part) };
                    start += len;
                }
            }
        })
    }

    /// Runs a map kernel on a slice, and returns `rows` rows of results on the host.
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

    /// Does what [`map_slice`](Self::map_slice) does, in buffers that a loop can reuse.
    pub fn map_into<'m, K: Map>(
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
        match &self.backend {
            _ if len == 0 => {}
            Backend::Cpu(_) => {
                let arrays = [RawSlice::of(input), RawSlice::of_mut(&mut results[..len])];
                // SAFETY: the slices are borrowed for this call, the results exclusively, and are whole rows.
                unsafe { self.map_raw::<K>(params, tables, arrays)? }
            }
            Backend::Gpu(..) => {
                let Resident { inputs, outputs } = match resident {
                    Some(arrays) if arrays.inputs.len() >= input.len() => arrays,
                    _ => resident.insert(Resident {
                        inputs: self.zeros(results.len() / rows)?,
                        outputs: self.zeros(results.len())?,
                    }),
                };
                inputs.write(input)?;
                let arrays = [
                    inputs.raw(self)?.part::<K::Input>(0..input.len()),
                    outputs.raw_mut(self)?.part::<K::Output>(0..len),
                ];
                // SAFETY: these are whole rows at the start of exclusively borrowed arrays on this card.
                unsafe { self.map_raw::<K>(params, tables, arrays)? };
                outputs.read(&mut results[..len])?;
            }
        }
        Ok(&results[..len])
    }
}

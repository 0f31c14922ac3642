//! One launch's checked arguments, and the parts of its items.

use super::staging::Staging;
use crate::cpu::{Chunking, Cpu};
use crate::{Array, Backend, Call, Device, Result, Work, require};
use samebits_kernels::items::{Items, MAX_RANGE};
use samebits_kernels::launch::{Arguments, Operand};
use std::ops::Range;

/// The most bytes of the host's arrays that are copied to a GPU for one launch.
const CHUNK_BYTES: usize = 64 << 20;

/// A kernel with arguments that are live, of its types, and of one length.
pub(crate) struct Job<'a> {
    pub device: &'a Device,
    pub call: Call<'a>,
    pub arguments: Arguments<'a>,
    /// All the items, with no addresses.
    pub items: Items,
    /// The copies on a GPU of the host's tables, which `call` points to.
    _tables: Vec<Array<u8>>,
}

impl<'a> Job<'a> {
    /// # Safety
    ///
    /// As for [`Device::launch_planned`], for as long as the job lives. If the arguments have no tables,
    /// those of the call must be the kernel's.
    pub unsafe fn new(
        device: &'a Device,
        mut call: Call<'a>,
        arguments: Arguments<'a>,
    ) -> Result<Self> {
        let lens = || {
            arguments
                .items
                .iter()
                .filter(|array| array.element_bytes > 0)
                .map(|array| array.array.len)
        };
        let listed = || lens().collect::<Vec<_>>();
        let range = arguments.range.unwrap_or([1, 1, lens().next().unwrap_or(0)]);
        let len = range.into_iter().fold(1, u64::saturating_mul);
        require!(len <= MAX_RANGE, "a launch has at most 2⁵⁰ items");
        if arguments.range.is_some() {
            require!(
                lens().all(|own| own == len),
                "there are {len} items, but the arrays' lengths are {:?}",
                listed()
            );
        }
        require!(lens().all(|own| own == len), "the arrays differ in length: {:?}", listed());

        let mut copies = Vec::new();
        for (raw, &table) in call.tables.iter_mut().zip(arguments.tables) {
            let mut staging = Staging::new(device, table);
            // SAFETY: the caller promises that the table is live.
            *raw = unsafe { staging.stage(0..table.array.len as usize)? };
            copies.extend(staging.into_copy());
        }
        device.note(call.code.name());
        let items = Items::of_range(if len == 0 { [1, 1, 0] } else { range });
        Ok(Self { device, call, arguments, items, _tables: copies })
    }

    /// The number of items.
    pub fn len(&self) -> usize {
        self.items.len as usize
    }

    /// The array that a scatter, a filter or a stencil writes.
    pub fn output(&self) -> Operand {
        self.arguments.output.expect("this shape's launch has an output")
    }

    /// The arrays that have a slot. One whose elements have no size has none.
    pub fn arrays(&self) -> impl Iterator<Item = Operand> + use<'a> {
        self.arguments.items.iter().copied().filter(|array| array.element_bytes > 0)
    }

    /// The device's threads, if it is a CPU.
    pub fn cpu(&self) -> Option<&'a Cpu> {
        if let Backend::Cpu(cpu) = &self.device.backend { Some(cpu) } else { None }
    }

    /// A range of the items, with the arrays at these addresses.
    pub fn items_at(&self, range: Range<usize>, addresses: impl Iterator<Item = u64>) -> Items {
        let mut items = self.items;
        (items.first, items.len) = (items.first + range.start as u64, range.len() as u64);
        items.addresses.iter_mut().zip(addresses).for_each(|(slot, address)| *slot = address);
        items
    }

    /// A range of the items, for the CPU.
    pub fn part(&self, range: Range<usize>) -> Items {
        assert!(range.end <= self.len());
        let address =
            |array: Operand| array.array.address + (range.start * array.element_bytes) as u64;
        self.items_at(range.clone(), self.arrays().map(address))
    }

    /// Shares out a range of the items among the CPU's threads, in parts of at most `most` items that start
    /// a multiple of `granule` into it.
    pub fn share(
        &self,
        cpu: &Cpu,
        range: Range<usize>,
        [granule, most]: [usize; 2],
        worker: impl Fn(&mut dyn Iterator<Item = Range<usize>>) + Sync,
    ) -> Result<()> {
        let chunking = Chunking { most, granule, may_be_slow: !self.call.code.is_built_in() };
        cpu.share(self.call.code.name(), range.len(), chunking, &|parts| {
            worker(&mut parts.map(|part| range.start + part.start..range.start + part.end))
        })
    }

    /// Calls `launch` on consecutive parts of a range of the items, with their arrays on the GPU. A part has
    /// at most `most` items, and starts a multiple of `granule` into the range.
    ///
    /// The range must start at a multiple of 32, and so must `granule`, which keeps each part aligned.
    pub fn in_parts(
        &self,
        range: Range<usize>,
        [granule, most]: [usize; 2],
        mut launch: impl FnMut(Items) -> Result<()>,
    ) -> Result<()> {
        let mut stagings: Vec<_> =
            self.arrays().map(|array| Staging::new(self.device, array)).collect();
        let on_host = self.arrays().chain(self.arguments.output).filter(|array| array.is_on_host);
        let movable = CHUNK_BYTES.checked_div(on_host.map(|array| array.element_bytes).sum());
        let most = (movable.map_or(most, |items| items.min(most)) / granule).max(1) * granule;
        let least = (self.device.fewest_warps() * 32).next_multiple_of(granule);
        self.device.in_slices(range.len(), [least, most], |part| {
            let part = range.start + part.start..range.start + part.end;
            // SAFETY: a job's arrays are live, and hold each of its items.
            let staged = stagings.iter_mut().map(|staging| unsafe { staging.stage(part.clone()) });
            let staged = staged.collect::<Result<Vec<_>>>()?;
            launch(self.items_at(part.clone(), staged.iter().map(|array| array.address)))?;
            // SAFETY: a job has sole use of the arrays that its kernel writes.
            stagings.iter().try_for_each(|staging| unsafe { staging.collect(part.clone()) })
        })
    }

    /// Runs the kernel on the GPU.
    ///
    /// # Safety
    ///
    /// `shape` must be the arguments of the kernel's shape, and with `work` must meet its `on_gpu`.
    pub unsafe fn launch<S>(&self, shape: S, work: Work) -> Result<()> {
        // SAFETY: a job's call is sound, and the caller vouches for the shape.
        unsafe { self.device.launch_on_gpu(&self.call, [shape], work) }
    }
}

//! Two devices compared on every `f32`, and on very many `f64`s.

use super::workloads::number;
use crate::arrays::operations::{Element, Function, Launch, Second};
use crate::arrays::{Complex, Operation};
use crate::device::require;
use crate::{Array, Device, Difference, Result};
use bytemuck::{cast_slice, cast_slice_mut};
use rayon::prelude::*;
use samebits_kernels::arrays::Summand;
use samebits_kernels::probe::{DoubleProbe, MathProbe, SingleProbe};
use samebits_kernels::shapes::map::Map;
use samebits_kernels::shared::Shared;
use std::fmt::Debug;
use strum::VariantArray;

const CHUNK: u64 = 1 << 22;

/// What a sweep found for one function.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Sweep {
    /// The function's name and type.
    pub function: String,
    /// How many inputs were tried.
    pub inputs: u64,
    /// A description of the first input that gave different bits, if any did.
    pub difference: Option<String>,
}

struct Sweeper<'a> {
    devices: [&'a Device; 2],
    found: Vec<Sweep>,
    /// Each device's results, as words, so that their memory serves every function.
    results: [Vec<u64>; 2],
}

/// A chunk of input on the host and on each device.
struct Operand<'a, T> {
    on_host: &'a [T],
    on_devices: [Array<T>; 2],
}

impl Sweeper<'_> {
    fn place<'a, T: Shared>(&self, values: &'a [T]) -> Result<Operand<'a, T>> {
        let on_devices = [self.devices[0].upload(values)?, self.devices[1].upload(values)?];
        Ok(Operand { on_host: values, on_devices })
    }

    /// Runs a function on both devices at once, and records the first difference. `launch` is given a
    /// device and its index, 0 or 1.
    fn compare<T: Debug, Out: Shared + Debug>(
        &mut self,
        function: String,
        inputs: &[&[T]],
        launch: impl Fn(&Device, usize, &mut [Out]) -> Result<()> + Sync,
    ) -> Result<()> {
        let (len, devices) = (inputs[0].len(), self.devices);
        let words = len * size_of::<Out>() / 8;
        let [a, b] = self.results.each_mut().map(|memory| cast_slice_mut(&mut memory[..words]));
        let (first, second) = rayon::join(|| launch(devices[0], 0, a), || launch(devices[1], 1, b));
        first.and(second)?;
        let differ = |a: &[Out], b: &[Out]| cast_slice::<_, u8>(a) != cast_slice::<_, u8>(b);
        let any = a.par_chunks(4096).zip(b.par_chunks(4096)).any(|(a, b)| differ(a, b));
        let index = (0..len).take_while(|_| any).find(|&i| differ(&a[i..=i], &b[i..=i]));
        let difference = index.map(|index| {
            let input: Vec<_> = inputs.iter().map(|values| &values[index]).collect();
            let (input, devices) = (format!("{input:?}"), devices.map(Device::to_string));
            Difference { index, input, devices, results: [a[index], b[index]] }.to_string()
        });
        match self.found.iter_mut().find(|sweep| sweep.function == function) {
            Some(sweep) => {
                sweep.inputs += len as u64;
                sweep.difference = sweep.difference.take().or(difference);
            }
            None => self.found.push(Sweep { function, inputs: len as u64, difference }),
        }
        Ok(())
    }

    /// Compares every elementwise function in the table that takes just that many operands.
    fn functions<T: Element + Debug>(&mut self, operands: &[&Operand<T>]) -> Result<()>
    where
        <T as Summand>::Part: Debug,
    {
        let fits = |operation: &&Operation| operation.operands() == operands.len();
        for &operation in Operation::VARIANTS.iter().filter(fits) {
            let name = format!("{operation:?} {}", T::DTYPE);
            match T::function(operation) {
                Some(Function::Elementwise(launch)) => self.function(name, launch, operands)?,
                Some(Function::ToReal(launch)) => self.function(name, launch, operands)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn function<T: Shared + Debug, Out: Shared + Debug>(
        &mut self,
        name: String,
        launch: Launch<T, Out>,
        operands: &[&Operand<T>],
    ) -> Result<()> {
        let inputs: Vec<&[T]> = operands.iter().map(|operand| operand.on_host).collect();
        self.compare(name, &inputs, |device, k, out| {
            let b =
                operands.get(1).map_or(Second::None, |b| Second::Array((&b.on_devices[k]).into()));
            launch(device, (&operands[0].on_devices[k]).into(), b, out.into())
        })
    }

    /// Compares a probe, which is a kernel that calls many functions.
    fn probe<K: Map<Params = (), Tables = (), Input: Debug, Output: Debug>>(
        &mut self,
        functions: &str,
        points: &[K::Input],
    ) -> Result<()> {
        let placed = self.place(points)?;
        self.compare(functions.into(), &[points], |device, k, out| {
            let mut values = device.zeros(points.len())?;
            device.map::<K>((), (), &placed.on_devices[k], &mut values)?;
            values.read(out)
        })
    }
}

/// Compares each one-argument `f32` function on `singles` bit patterns, of the 2³² that there are,
/// and each `f64` function on `doubles` inputs. Those of `math` that come from `libm` are slower, and
/// get an eighth as many in each precision. Both counts must be even. `progress` is told how many are done.
pub fn sweep(
    devices: [&Device; 2],
    singles: u64,
    doubles: u64,
    mut progress: impl FnMut(u64),
) -> Result<Vec<Sweep>> {
    require!(singles.is_multiple_of(2) && doubles.is_multiple_of(2), "the counts must be even");
    let words = singles.max(doubles).clamp(8, CHUNK) as usize * MathProbe::CALLS.len();
    let mut sweeper =
        Sweeper { devices, found: Vec::new(), results: [vec![0; words], vec![0; words]] };
    for first in (0..singles).step_by(CHUNK as usize) {
        // An odd factor visits every pattern once, and any part of the sweep is spread over them.
        let pattern = |index: u64| f32::from_bits((index as u32).wrapping_mul(0x9e37_79b9));
        let len = (singles - first).min(CHUNK) as usize;
        let values: Vec<f32> =
            (0..len).into_par_iter().map(|k| pattern(first + k as u64)).collect();
        sweeper.functions(&[&sweeper.place(&values)?])?;
        progress(first + values.len() as u64);
    }
    for first in (0..doubles).step_by(CHUNK as usize) {
        let len = (doubles - first).min(CHUNK) as usize;
        let [a, b]: [Vec<f64>; 2] = [1, 2].map(|stream| {
            (0..2 * len).into_par_iter().map(|k| number(stream, 2 * first + k as u64, 32)).collect()
        });
        let (x, y) = (sweeper.place(&a[..len])?, sweeper.place(&b[..len])?);
        sweeper.functions(&[&x])?;
        sweeper.functions(&[&x, &y])?;
        let (z, w) =
            (sweeper.place::<Complex<f64>>(cast_slice(&a))?, sweeper.place(cast_slice(&b))?);
        sweeper.functions(&[&z])?;
        sweeper.functions(&[&z, &w])?;
        let points: &[[f64; 2]] = cast_slice(&a);
        sweeper.probe::<MathProbe>("all of math", points)?;
        let points = &points[..len.div_ceil(8)];
        sweeper.probe::<DoubleProbe>("libm f64", points)?;
        let points: Vec<_> = points.iter().map(|point| point.map(|x| x as f32)).collect();
        sweeper.probe::<SingleProbe>("libm f32", &points)?;
        progress(singles + first + len as u64);
    }
    Ok(sweeper.found)
}

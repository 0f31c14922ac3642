//! Every shape on several threads of the CPU, at sizes that Miri can run.
//!
//! A launch passes raw addresses to each thread, by the same code for built-in kernels and for those of
//! other crates. Miri checks that no part reads out of bounds or races with another.

use samebits_device::{Device, Error, InstructionSet, Leg, Result};
use samebits_kernels::arrays::{Add, Pairwise, Sum};
use samebits_kernels::matrix::{Inverse, Status};
use samebits_kernels::reduce::Number;
use samebits_kernels::shapes::fold::Totals;
use samebits_kernels::shapes::{map_reduce, strongest};

/// Miri cannot run machine code, so this `own_entry!` compiles the kernels with their caller.
macro_rules! own_entry {
    ($kernel:ty: $shape:ident as $name:ident) => {
        // SAFETY: there is no compiled code to disagree with, and no GPU is asked for any.
        unsafe impl samebits_kernels::kernel::Entry for $kernel {
            const NAME: &'static str = stringify!($name);
            const SIGNATURE: u64 =
                <samebits_kernels::shapes::$shape::RawShape as samebits_kernels::kernel::Shape<
                    Self,
                >>::SIGNATURE;
            const BUILT_IN: bool = false;
            const MODULE: &'static str = "";
            const CPU: Option<[samebits_kernels::kernel::CpuEntry; 3]> = None;

            fn ptx() -> &'static str {
                ""
            }
        }
    };
}

mod planned;
#[path = "../../../../tests/user-crate/src/shapes.rs"]
mod shapes;
use shapes::*;

fn cpu() -> Device {
    Device::cpu_with(InstructionSet::Baseline, 3).unwrap()
}

#[test]
fn map() -> Result<()> {
    let (cpu, input): (_, Vec<u32>) = (cpu(), (0..45).collect());
    let wanted: Vec<u64> = (0..3 * 45).map(|index| index / 45 * (index % 45)).collect();
    assert_eq!(cpu.map_slice::<Products>((), (), 3, &input)?, wanted);
    let mut resident = cpu.zeros(wanted.len())?;
    cpu.map::<Products>((), (), &cpu.upload(&input)?, &mut resident)?;
    assert_eq!(resident.into_vec()?, wanted);
    assert!(cpu.map_slice::<Products>((), (), 3, &[])?.is_empty());
    Ok(())
}

#[test]
fn zip() -> Result<()> {
    let (cpu, values) = (cpu(), vec![1.5f32; 8200]);
    let mut sums = cpu.zeros(values.len())?;
    cpu.run::<Pairwise<Add, f32>>((), (), (&values, &values), &mut sums)?;
    assert!(sums.into_vec()? == [3.0; 8200]);

    // These are wide enough to be transposed, and have a second output.
    let diagonal = |x: f64| [[x, 0.0, 0.0], [0.0, x, 0.0], [0.0, 0.0, x]];
    let (mut inverses, mut status) = ([diagonal(0.0); 17], [Status::SINGULAR; 17]);
    let matrices = [diagonal(2.0); 17];
    cpu.run::<Inverse<f64, 3>>((), (), (&matrices,), (&mut inverses, &mut status))?;
    assert_eq!((inverses, status), ([diagonal(0.5); 17], [Status::REGULAR; 17]));
    Ok(())
}

#[test]
fn fold() -> Result<()> {
    let (cpu, mut values) = (cpu(), [0.25; 300]);
    values[70] = -2.0;
    let [mut exact, mut in_runs] = [(); 2].map(|()| Totals::default());
    cpu.reduce_into::<Sum<f64>>((), (), ((&values).into(), ().into()), 0, &mut exact)?;
    assert_eq!(f64::total(&exact.words), Some(72.75));
    cpu.fold::<RoundedSum>((), (), ((&values).into(), ().into()), 5, &mut in_runs)?;
    assert_eq!((in_runs.words[0], in_runs.least), (291 << 54, Some([5, 75])));
    Ok(())
}

#[test]
fn map_reduce() -> Result<()> {
    let (cpu, extent) = (cpu(), map_reduce::Extent { rows: 4, columns: 70, groups: 2, bins: 1 });
    for (capacity, fits) in [(490, true), (100, false)] {
        let mut into = cpu.reduction(capacity)?;
        cpu.map_reduce::<Multiples>((), (), extent, &mut into)?;
        assert_eq!(
            (into.counts(), into.listed(), into.list().is_some()),
            (&[280, 210][..], 490, fits)
        );
    }
    Ok(())
}

#[test]
fn strongest() -> Result<()> {
    let (cpu, extent) = (cpu(), strongest::Extent { rows: 1, columns: 1030, places: 1, bins: 1 });
    let mut into = cpu.sums()?;
    cpu.strongest::<Greatest>((), (), extent, &mut into)?;
    assert!(into.keys()?.into_iter().eq((0..1030).map(|column| column % 17)));
    Ok(())
}

#[test]
fn stencil() -> Result<()> {
    let mut slots = cpu().slots::<Spreading>((9, 5), |_| [0.0; 2], [0.0; 2], 2)?;
    slots.write(1, &[(44, [16.0, 0.0, 0.0, 0.0, 0.0])])?;
    let leg = |slot, steps, rule| Leg { slot, steps, rule, sources: vec![(0, 16.0)] };
    slots.advance(&[leg(0, [0, 1], 0), leg(1, [0, 1], 0)])?;
    let amounts = |cells: Vec<(usize, [f64; 5])>| cells.iter().map(|(_, cell)| cell[0]).collect();
    let found: Vec<Vec<f64>> =
        slots.read(&[0, 1], |cell| cell[0] > 0.0)?.into_iter().map(amounts).collect();
    assert_eq!(found, [&[8.0, 1.0, 1.0, 1.0][..], &[8.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 8.0]]);
    slots.clear(&[1])?;
    assert!(matches!(slots.advance(&[leg(0, [1, 2], 2)]), Err(Error::KernelPanic("spreading"))));
    Ok(())
}

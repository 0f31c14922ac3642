//! A kernel that implements each of the other shapes' traits itself.

use samebits_kernels::kernel::{Args, Attempt, Kernel};
use samebits_kernels::shapes::fold::{Fold, Running, Sink};
use samebits_kernels::shapes::map::Map;
use samebits_kernels::shapes::map_reduce::{MapReduce, Tally};
use samebits_kernels::shapes::stencil::{Fields, Parcel, Seed, Stencil};
use samebits_kernels::shapes::strongest::{Strongest, Term};

macro_rules! kernels {
    ($($(#[$doc:meta])* $kernel:ident: $shape:ident as $name:ident;)*) => {$(
        $(#[$doc])*
        pub struct $kernel;
        own_entry!($kernel: $shape as $name);

        impl Kernel for $kernel {
            type Params = ();
            type Tables = ();
        }
    )*};
}
kernels! {
    /// Each input times its row.
    Products: map as products;
    /// A sum of floats, which depends on the order, in amounts of any size and with many offers.
    RoundedSum: fold as rounded_sum;
    /// Counts the row × column products that each group's number divides.
    Multiples: map_reduce as multiples;
    /// Sums the greatest few of (row + column) mod 17.
    Greatest: strongest as greatest;
    /// Each cell passes a sixteenth of what it holds to each neighbour.
    Spreading: stencil as spreading;
}

impl Map for Products {
    type Input = u32;
    type Output = u64;

    fn apply<const CAREFUL: bool>(_: &Args<Self>, row: usize, input: u32) -> Attempt<u64> {
        let sure = CAREFUL || !input.is_multiple_of(7);
        Attempt { value: if sure { row as u64 * u64::from(input) } else { 1 }, sure }
    }
}

impl Fold for RoundedSum {
    type Left = f64;
    type Right = ();
    const START: Running = [0; 8];

    fn add(_: &Args<Self>, mut running: Running, _: u64, x: f64, _: ()) -> Attempt<Running> {
        running[0] = (f64::from_bits(running[0]) + x).to_bits();
        Attempt { value: running, sure: x > -1.0 }
    }

    fn merge(a: Running, b: Running) -> Attempt<Running> {
        Self::add(&Args { params: (), tables: () }, a, 0, f64::from_bits(b[0]), ())
    }

    fn spill(running: Running, sink: &mut impl Sink) {
        sink.add(0, (f64::from_bits(running[0]) * (1u64 << 56) as f64) as i64);
    }

    fn spill_item(_: &Args<Self>, index: u64, x: f64, _: (), sink: &mut impl Sink) {
        sink.add(0, (x * (1u64 << 56) as f64) as i64);
        sink.offer([5, index]);
    }
}

impl MapReduce for Multiples {
    type Bound = ();
    type Item = u64;
    type Value = u64;

    fn bound<const CAREFUL: bool>(_: &Args<Self>, _: usize, _: u32, _: u32) -> Attempt<()> {
        Attempt::sure(())
    }

    fn admits(_: &Args<Self>, _: (), _: usize) -> bool {
        true
    }

    fn item<const CAREFUL: bool>(_: &Args<Self>, row: usize, column: u32) -> Attempt<u64> {
        Attempt::sure(row as u64 * u64::from(column))
    }

    fn keeps(_: &Args<Self>, item: u64, group: usize) -> bool {
        item.is_multiple_of(group as u64 + 1)
    }

    fn value<const CAREFUL: bool>(_: &Args<Self>, item: u64, _: usize) -> Attempt<u64> {
        Attempt::sure(item)
    }

    fn tally(_: &Args<Self>, value: u64) -> Tally {
        Tally { bin: 0, key: value, listed: true }
    }
}

impl Strongest for Greatest {
    type Item = u32;
    type Value = u32;

    fn admits<const CAREFUL: bool>(_: &Args<Self>, _: usize, _: u32, _: u32) -> Attempt<bool> {
        Attempt::sure(true)
    }

    fn item<const CAREFUL: bool>(_: &Args<Self>, row: usize, column: u32) -> Attempt<u32> {
        Attempt::sure((row as u32 + column) % 17)
    }

    fn keeps(_: &Args<Self>, _: u32) -> bool {
        true
    }

    fn value<const CAREFUL: bool>(_: &Args<Self>, item: u32) -> Attempt<u32> {
        Attempt::sure(item)
    }

    fn term(_: &Args<Self>, value: u32) -> Term {
        Term { value: value.into(), ranked: true, always: false }
    }

    fn tally(_: &Args<Self>, _: u32, sum: f64) -> (u32, u64) {
        (0, sum as u64)
    }
}

impl Stencil for Spreading {
    /// The step at which the kernel panics, where there is anything.
    type Rule = u32;
    const DRIFTING: usize = 1;

    fn seed(_: Seed) -> Fields {
        [0.0; 5]
    }

    fn is_alive(cell: Fields) -> bool {
        cell[0] > 0.0
    }

    fn stirs(_: &u32, cell: Fields, _: &[Fields; 8]) -> bool {
        cell[0] > 0.0
    }

    fn send(_: &u32, cell: Fields, _: &[Fields; 8]) -> ([f64; 8], f64) {
        ([cell[0] / 16.0; 8], 0.0)
    }

    fn settle(
        &fatal: &u32,
        step: u32,
        mut cell: Fields,
        sent: f64,
        received: &[Parcel; 8],
    ) -> Fields {
        assert!(step != fatal || cell[0] == 0.0);
        cell[0] += received.iter().map(|parcel| parcel.amount).sum::<f64>() - sent;
        cell
    }

    fn rest(_: &u32, cell: Fields) -> Attempt<f64> {
        Attempt::sure(cell[1])
    }

    fn disturbs(before: Fields, after: Fields) -> bool {
        before[0] != after[0]
    }

    fn feed(_: &u32, _: u32, mut cell: Fields, amount: f64) -> Fields {
        cell[0] += amount;
        cell
    }

    fn weight(_: Fields) -> u64 {
        1
    }
}

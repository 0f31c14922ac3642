//! The shapes that only `#[kernel]` declares. That needs a build script, so here its work is done by hand.

use crate::cpu;
use samebits_device::{Device, Result};
use samebits_kernels::items::{And, Index};
use samebits_kernels::kernel::{Args, Function, Kernel};
use samebits_kernels::launch::{Access, Arguments, Launcher, Planned};
use samebits_kernels::shapes::grid::{Neighbours, Update};
use samebits_kernels::shapes::zip::Zip;
use samebits_kernels::shapes::{filter, grid, scan, scatter, zip};
use samebits_kernels::{Around, Attempt, Border};

macro_rules! kernels {
    ($($kernel:ident: $shape:ident as $name:ident $(, |$i:ident| -> $value:ty $body:block)?;)*) => {$(
        struct $kernel;
        own_entry!($kernel: $shape as $name);

        impl Kernel for $kernel {
            type Params = ();
            type Tables = ();
        }

        $(impl Function for $kernel {
            type Left = ();
            type Right = Index<u32>;
            type Value = $value;

            fn value(_: &Args<Self>, _: (), Index($i): Index<u32>) -> $value $body
        })?
    )*};
}
kernels! {
    AddIndex: zip as add_index;
    Shift: grid as shift;
    Halves: scatter as halves, |i| -> (u32, f64) { (i % 3, if i == 298 { 1e30 } else { 0.5 }) };
    Odd: filter as odd, |i| -> Option<u32> { (i % 2 == 1).then_some(i) };
    Ones: scan as ones, |_i| -> [u8; 16] { [1; 16] };
}

impl Zip for AddIndex {
    type Left = ();
    type Right = And<Index<u32>, u32>;
    type Output = ();
    type Note = u32;
    const IN_PLACE: usize = 1;

    fn apply<const CAREFUL: bool>(
        _: &Args<Self>,
        _: (),
        And(i, x): Self::Right,
    ) -> Attempt<((), u32)> {
        Attempt::sure(((), x + i.0))
    }
}

impl Update for Shift {
    type Cell = u8;
    type Left = ();
    type Right = ();
    const AXES: usize = 2;
    const REACH: usize = 1;

    fn update(_: &Args<Self>, neighbours: Neighbours<u8>, _: (), _: ()) -> u8 {
        Around::<u8>(neighbours)[[1, -1]]
    }
}

/// Launches a kernel over 300 items, or a periodic grid of 15 × 20, with one array that it writes.
///
/// # Safety
///
/// The array must be the kernel's only one, and `has_slot` must say whether it has an element for each item.
unsafe fn launch<K: Kernel<Params = ()>, S: Planned<K>>(
    cpu: &Device,
    array: &mut [impl samebits_kernels::Shared],
    has_slot: bool,
) -> Result<S::Outcome> {
    let array = cpu.target(array.into(), Access::Update)?;
    let arguments = Arguments {
        tables: &[],
        items: &[array][..has_slot.into()],
        output: (!has_slot).then_some(array),
        range: Some([1, 15, 20]),
        borders: [Border::Periodic; 3],
        steps: 3.into(),
    };
    // SAFETY: the caller promises that this is all that the kernel takes.
    unsafe { cpu.launch::<K, S>((), arguments) }
}

#[test]
fn in_place_scatter_filter_scan_and_grid() -> Result<()> {
    let (cpu, mut numbers, mut cells, mut sums) =
        (&cpu(), [7u32; 300], [0.0f64; 3], [[0u64; 16]; 300]);
    let mut plane = [0u8; 300];
    plane[0] = 1;
    // SAFETY: each array has its kernel's type, and only those of the zip and the scan have a slot.
    unsafe {
        launch::<AddIndex, zip::RawShape>(cpu, &mut numbers, true)?;
        assert!(numbers.into_iter().eq(7..307));
        launch::<Halves, scatter::RawShape>(cpu, &mut cells, false)?;
        assert_eq!(cells, [50.0, 1e30, 50.0]);
        assert_eq!(launch::<Odd, filter::RawShape>(cpu, &mut numbers[..150], false)?, 150);
        assert!(numbers[..150].iter().copied().eq((1..300).step_by(2)));
        assert!(launch::<Odd, filter::RawShape>(cpu, &mut numbers[..9], false).is_err());
        launch::<Ones, scan::RawShape>(cpu, &mut sums, true)?;
        assert!(sums.into_iter().eq((1..=300).map(|sum| [sum; 16])));
        launch::<Shift, grid::RawShape>(cpu, &mut plane, false)?;
        assert_eq!(plane.iter().position(|&cell| cell == 1), Some(12 * 20 + 3));
    }
    Ok(())
}

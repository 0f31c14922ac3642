//! A stencil must agree with a plain loop, for every border and however a device cuts up its grid.

use crate::{Devices, refused, words};
use samebits_device::{Device, Error, Result};
use samebits_kernels::Border::{Clamped, Fixed, Periodic};
use samebits_kernels::{DVec3, Grid, Stepped, Steps};
use std::array::from_fn;
use user_crate::grids::*;

/// One step of `stir`.
fn stirred<const AXES: usize, const WIDTH: usize>(
    Grid { shape, borders }: Grid<AXES>,
    reach: usize,
    cells: &[[u32; WIDTH]],
    inputs: &[u32],
) -> Vec<[u32; WIDTH]> {
    let (strides, side): ([usize; AXES], _) =
        (from_fn(|axis| shape[axis + 1..].iter().product()), 2 * reach + 1);
    let next = |index: usize| {
        let at: [usize; AXES] = from_fn(|axis| index / strides[axis] % shape[axis]);
        if (0..AXES).any(|axis| {
            borders[axis] == Fixed && (at[axis] < reach || at[axis] + reach >= shape[axis])
        }) {
            return cells[index];
        }
        let neighbour = |place: usize| {
            let along = |axis: usize| {
                let plain =
                    (at[axis] + place / side.pow(axis as u32) % side) as isize - reach as isize;
                let length = shape[axis] as isize;
                let inside = if borders[axis] == Periodic {
                    plain.rem_euclid(length)
                } else {
                    plain.clamp(0, length - 1)
                };
                inside as usize * strides[axis]
            };
            cells[(0..AXES).map(along).sum::<usize>()]
        };
        let start = [at.iter().fold(inputs[index], |hash, &at| mix(hash, at as u32)); WIDTH];
        (0..side.pow(AXES as u32))
            .map(neighbour)
            .fold(start, |hash, cell| from_fn(|word| mix(hash[word], cell[word])))
    };
    (0..cells.len()).map(next).collect()
}

/// Checks one instance of `stir`, with each kind of border on each axis.
fn check_stir<const AXES: usize, const WIDTH: usize>(
    devices: &Devices,
    reach: usize,
    shapes: &[[usize; AXES]],
    launch: impl Fn(&Device, &mut Vec<[u32; WIDTH]>, &[u32], Grid<AXES>, u64) -> Result<Stepped>,
) -> Result<()> {
    for &shape in shapes {
        let inputs: Vec<u32> =
            words(1).take(shape.iter().product()).map(|word| word as u32).collect();
        let start: Vec<[u32; WIDTH]> =
            inputs.iter().map(|&input| from_fn(|word| mix(input, word as u32))).collect();
        for (turn, steps) in [1, 2, 5, 4].into_iter().enumerate() {
            let kind = |axis: usize| {
                [Fixed, Periodic, Clamped]
                    [if turn < 3 { (turn + axis) % 3 } else { 1 + shape[0] % 2 }]
            };
            let grid = Grid { shape, borders: from_fn(kind) };
            let wanted =
                (0..steps).fold(start.clone(), |cells, _| stirred(grid, reach, &cells, &inputs));
            for device in &devices.0 {
                let mut cells = start.clone();
                assert_eq!(launch(device, &mut cells, &inputs, grid, steps)?.steps, steps);
                assert!(
                    cells == wanted,
                    "{steps} steps on {grid:?}, with a reach of {reach}, on {device}"
                );
            }
        }
    }
    Ok(())
}

pub fn check(devices: &Devices) -> Result<()> {
    macro_rules! stir {
        ($axes:literal, $reach:literal, $width:literal: $shapes:expr) => {
            check_stir::<$axes, $width>(
                devices,
                $reach,
                &$shapes,
                |device, cells, inputs, grid, steps| {
                    Stir::<$axes, $reach, $width>::launch(device, cells, inputs, grid, steps)
                },
            )?
        };
    }
    stir!(1, 1, 1: [[1], [2], [20_001]]);
    stir!(2, 1, 1: [[1, 1], [2, 3], [1, 70], [40, 56], [131, 175]]);
    stir!(2, 1, 3: [[3, 2], [90, 77]]);
    stir!(2, 1, 5: [[33, 65]]);
    stir!(2, 2, 2: [[2, 5], [87, 119]]);
    stir!(2, 3, 2: [[3, 3], [20, 41]]);
    stir!(3, 1, 1: [[1, 2, 3], [6, 11, 35]]);
    devices.0.iter().try_for_each(converge)?;
    println!("stencils: as plain loops");
    Ok(())
}

fn converge(device: &Device) -> Result<()> {
    // x y and x + y z are harmonic on the grid too, so the inside must settle to them.
    let plate = Grid::new([20, 30], Fixed);
    let harmonic = |i: usize| (i / 30 * (i % 30)) as f64;
    let is_inner = |i: usize| (1..19).contains(&(i / 30)) && (1..29).contains(&(i % 30));
    let start = Vec::from_iter((0..600).map(|i| if is_inner(i) { 0.0 } else { harmonic(i) }));
    let mut cells = device.upload(&start)?;
    let done = Heat::launch(device, &mut cells, plate, Steps::until(1e-12, 100_000))?;
    assert!(done.steps.is_multiple_of(64) && done.steps < 5000 && done.change <= 1e-12, "{done:?}");
    assert!(
        cells.into_vec()?.iter().enumerate().all(|(i, cell)| (cell - harmonic(i)).abs() < 1e-9)
    );

    let mut cells = Vec::from_iter((0..512).map(|i| (i % 8 + i / 8 % 8 * (i / 64)) as f64));
    let wanted = cells.clone();
    cells[4 * 64 + 3 * 8 + 2] = 1000.0;
    HeatInSpace::launch(device, &mut cells, Grid::new([8; 3], Fixed), Steps::until(1e-13, 10_000))?;
    assert!(cells.iter().zip(wanted).all(|(cell, wanted)| (cell - wanted).abs() < 1e-10));

    // A launch that does not converge leaves the cells as the same number of plain steps would.
    let [mut unfinished, mut plain] = [start.clone(), start.clone()];
    let stopped = Heat::launch(device, &mut unfinished, plate, Steps::until(1e-12, 71));
    let done = Heat::launch(device, &mut plain, plate, 71)?;
    assert!(
        matches!(stopped, Err(Error::NotConverged(last)) if last == done) && unfinished == plain
    );
    let mut spoilt = vec![f64::NAN; 600];
    let stopped = Heat::launch(device, &mut spoilt, plate, Steps::until(1.0, 1 << 40));
    assert!(
        matches!(stopped, Err(Error::NotConverged(Stepped { steps: 64, change })) if change.is_nan())
    );

    let mut flows = vec![Flow { velocity: DVec3::new(5.0, 6.0, 0.0), count: 3 }; 600];
    flows[599].velocity.z = -1024.0;
    let steps = Steps { test_every: 1, ..Steps::until(0.25, 99) };
    let done = Decay::launch(device, &mut flows, Grid::new([20, 30], Clamped), steps)?;
    assert_eq!(done, Stepped { steps: 12, change: 0.25 });

    let mut row = [1.0, 2.0, 3.0];
    assert_eq!(Look::launch(device, 1, &mut row, Grid::new([1, 3], Periodic), 0)?.steps, 0);
    assert_eq!(Look::launch(device, 1, &mut row, Grid::new([1, 3], Periodic), 1)?.change, 2.0);
    assert_eq!(row, [2.0, 3.0, 1.0]);
    let too_far = Look::launch(device, 2, &mut row, Grid::new([1, 3], Periodic), 1);
    assert!(matches!(too_far, Err(Error::KernelPanic("look"))));
    refused(
        Look::launch(device, 1, &mut row, plate, 1),
        "the grid has 600 cells, but its array has 3",
    );
    refused(
        Heat::launch(device, &mut plain, plate, Steps::until(f64::NAN, 9)),
        "the tolerance must be",
    );
    let narrow = Stir::<2, 3, 2>::launch(
        device,
        &mut [[0; 2]; 10],
        &[0; 10],
        Grid::new([5, 2], Periodic),
        1,
    );
    refused(narrow, "shorter than the stencil's reach of 3");
    Ok(())
}

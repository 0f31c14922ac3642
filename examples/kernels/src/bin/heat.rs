//! The steady temperature of a square plate. One edge is held at sin πx, and the others at 0.

mod devices;

use example_kernels::heat::Heat;
use samebits_device::Result;
use samebits_device::kernels::{Border, Grid, Steps, math};
use std::f64::consts::PI;

/// The number of points along each side, and the distance between them.
const SIDE: usize = 65;
const SPACING: f64 = 1.0 / (SIDE - 1) as f64;
/// The run ends when no point changes by more than this in a step.
const TOLERANCE: f64 = 1e-12;

fn main() -> Result<()> {
    let edge = |column: usize| math::sin(PI * column as f64 * SPACING);
    let plate = devices::run(|device| {
        let mut plate: Vec<f64> = (0..SIDE).map(edge).collect();
        plate.resize(SIDE * SIDE, 0.0);
        let grid = Grid::new([SIDE, SIDE], Border::Fixed);
        let done = Heat::launch(device, &mut plate, grid, Steps::until(TOLERANCE, 100_000))?;
        println!("after {} steps, the change in one is {:.1e}", done.steps, done.change);
        Ok(plate)
    })?;

    // By separation of variables, the steady state is sin πx sinh k(1 − y) / sinh k.
    let error = |k: f64| {
        let errors = plate.iter().enumerate().map(|(index, found)| {
            let y = (index / SIDE) as f64 * SPACING;
            (found - edge(index % SIDE) * (k * (1.0 - y)).sinh() / k.sinh()).abs()
        });
        errors.fold(0.0, math::max)
    };
    // In the differential equation k is π. The grid's difference equations have a slightly smaller one.
    let (of_grid, of_plate) = (error((2.0 - (PI * SPACING).cos()).acosh() / SPACING), error(PI));
    println!(
        "it is {of_grid:.1e} from the grid's steady state, and {of_plate:.1e} from the plate's"
    );

    // A small change is not as small an error: the maximum principle allows a factor of 1 / 2h².
    assert!(of_grid < TOLERANCE / (2.0 * SPACING * SPACING));
    assert!(of_plate < SPACING * SPACING / 3.0);
    Ok(())
}

//! Changing the size of cells.

use super::{NAN, assert_refused, assert_same, grid};
use crate::support::Suite;
use anyhow::Result;
use samebits::raster::{Crs, Grid, Raster};

pub fn register(suite: &mut Suite) {
    suite.once(a_plane_stays_a_plane);
    suite.once(larger_cells_are_means);
    suite.once(no_data_spreads_to_every_cell_that_touches_it);
    suite.once(an_unfit_cell_size_is_refused);
}

fn plane(grid: Grid) -> Raster {
    let altitude = |[x, y]: [f64; 2]| 0.3 * (x - 500_000.0) - 0.2 * (y - 4_170_000.0);
    Raster { values: (0..grid.len()).map(|index| altitude(grid.centre(index))).collect(), grid }
}

fn a_plane_stays_a_plane() -> Result<()> {
    let source = plane(grid(12, 9, Crs::epsg(32633)));
    let level = Raster { values: vec![1234.567; 108], ..source.clone() };
    for (cell, columns, rows) in [
        (2.5, 48, 36),
        (10.0 / 3.0, 36, 27),
        (7.0, 17, 12),
        (11.0, 10, 8),
        (15.0, 8, 6),
        (90.0, 1, 1),
    ] {
        let Raster { grid, values } = source.resample(cell)?;
        assert_eq!((grid.columns, grid.rows, &grid.crs), (columns, rows, &source.grid.crs));
        assert_eq!((grid.west, grid.north()), (source.grid.west, source.grid.north()));
        let errors = values.iter().zip(plane(grid).values).map(|(a, b)| (a - b).abs());
        assert_eq!(errors.filter(|error| *error < 1e-8).count(), columns * rows, "{cell}");
        assert!(level.resample(cell)?.values.iter().all(|value| *value == 1234.567));
    }
    assert_eq!(source.resample(10.0 + 1e-10)?, source);
    Ok(())
}

fn larger_cells_are_means() -> Result<()> {
    let values = vec![1.0, 3.0, 0.0, 16.0, 99.0, 5.0, 11.0, NAN, 0.0, 99.0];
    let raster = Raster { grid: grid(5, 2, Crs::default()), values };
    assert_same(&raster.resample(20.0)?.values, &[5.0, NAN]);
    Ok(())
}

fn no_data_spreads_to_every_cell_that_touches_it() -> Result<()> {
    let mut source = plane(grid(9, 9, Crs::default()));
    source.values[40] = NAN;
    let [x, y] = source.grid.centre(40);
    for cell in [3.0, 5.0, 9.0, 13.0, 20.0] {
        let Raster { grid, values } = source.resample(cell)?;
        for (index, value) in values.iter().enumerate() {
            let [u, v] = grid.centre(index);
            let gap = (u - x).abs().max((v - y).abs()) - (cell + 10.0) / 2.0;
            assert!(if value.is_nan() { gap < 5.0 } else { gap >= 0.0 }, "{cell}: {index}");
        }
    }
    Ok(())
}

fn an_unfit_cell_size_is_refused() -> Result<()> {
    let source = plane(grid(12, 9, Crs::default()));
    for (cell, cause) in [
        (0.0, "not a positive number"),
        (NAN, "not a positive number"),
        (91.0, "does not fit"),
        (0.001, "over the limit"),
        (1e-300, "over the limit"),
    ] {
        assert_refused(source.resample(cell), cause);
    }
    Ok(())
}

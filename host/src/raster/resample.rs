//! Changing the size of a map's cells. A plane stays a plane, up to its edges.

use super::{Grid, Raster};
use crate::Result;
use crate::device::require;
use rayon::prelude::*;

/// Parts of a cell smaller than this are rounding errors.
const SLIVER: f64 = 1e-9;

impl Raster {
    /// Resamples the raster to another cell size. The result has the same north-west corner, and as
    /// many whole cells as fit in the original.
    ///
    /// Larger cells are means weighted by area, and smaller ones are bilinear. A cell that draws
    /// on no-data is no-data.
    pub fn resample(&self, cell: f64) -> Result<Self> {
        let source = &self.grid;
        source.check_values(&self.values)?;
        require!(cell > 0.0 && cell.is_finite(), "the cell size {cell} is not a positive number");
        let ratio = cell / source.cell;
        if (ratio - 1.0).abs() <= SLIVER {
            return Ok(self.clone());
        }
        let fitting = |count: usize| ((count as f64 + SLIVER) / ratio).floor() as usize;
        let (columns, rows) = (fitting(source.columns), fitting(source.rows));
        require!(columns > 0 && rows > 0, "a cell of {cell} does not fit in {}", source.describe());
        let south = source.north() - rows as f64 * cell;
        let grid = Grid { columns, rows, south, cell, ..source.clone() };
        grid.check()?;

        let weigh = if ratio > 1.0 { Weights::mean } else { Weights::linear };
        let across: Vec<_> = (0..columns).map(|at| weigh(at, ratio, source.columns)).collect();
        let mut values = vec![0.0; grid.len()];
        values.par_chunks_mut(columns).enumerate().for_each(|(row, values)| {
            let down = weigh(row, ratio, source.rows);
            for (value, across) in values.iter_mut().zip(&across) {
                let along = |row| across.apply(|column| self.values[row * source.columns + column]);
                *value = Some(down.apply(along)).filter(|sum| !sum.is_nan()).unwrap_or(f64::NAN);
            }
        });
        Ok(Self { grid, values })
    }
}

/// The source cells that make one target cell along one axis.
struct Weights {
    first: usize,
    /// The weights of the cells after the first. The first has the weight that makes their sum 1.
    weights: Vec<f64>,
}

impl Weights {
    /// Interpolates between the two nearest centres, and extrapolates beyond the outermost. `ratio`
    /// is the target's cell size over the source's, and `count` the number of source cells.
    fn linear(target: usize, ratio: f64, count: usize) -> Self {
        let place = (target as f64 + 0.5) * ratio - 0.5;
        let nearest = (place + 0.5).floor();
        if count == 1 || (place - nearest).abs() < SLIVER {
            return Self { first: (nearest as usize).min(count - 1), weights: Vec::new() };
        }
        let first = (place.floor() as usize).min(count - 2);
        Self { first, weights: vec![place - first as f64] }
    }

    /// Averages the source cells that the target cell covers, by the length that it covers of each.
    fn mean(target: usize, ratio: f64, count: usize) -> Self {
        let (start, end) = (target as f64 * ratio, (target + 1) as f64 * ratio);
        let first = ((start + SLIVER).floor() as usize).min(count - 1);
        let last = ((end - SLIVER).floor() as usize).min(count - 1);
        let share = |cell: usize| (end - cell as f64).min(1.0) / ratio;
        let mut weights: Vec<_> = (first + 1..=last).map(share).collect();
        // A partly covered cell counts as if the covered part lay at its centre, which would put
        // ripples on a slope. So the slope between the outer cells is used to move the mean to the
        // target's own centre.
        let centroid: f64 = weights.iter().zip(1..).map(|(w, steps)| w * f64::from(steps)).sum();
        let shift = (start + end) / 2.0 - (first as f64 + 0.5) - centroid;
        if let Some(weight) = weights.last_mut() {
            *weight += shift / (last - first) as f64;
        }
        Self { first, weights }
    }

    /// The weighted sum. It adds differences from the first value, so that level ground stays
    /// exactly level.
    fn apply(&self, value: impl Fn(usize) -> f64) -> f64 {
        let base = value(self.first);
        let terms = self.weights.iter().zip(self.first + 1..);
        base + terms.map(|(weight, at)| weight * (value(at) - base)).sum::<f64>()
    }
}

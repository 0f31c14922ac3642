//! The highest effusion rate that the automaton can carry away from its vents.
//!
//! Lava moves at most one cell in a step. Past some thickness added in each step, more lava no longer
//! moves the front: it only piles up at the vents, to about that thickness.

use super::Vent;
use super::eruption::Eruption;
use crate::raster::Grid;
use crate::{Error, Result};

/// The greatest thickness that a vent may add in a step. It comes from trials on planes of 3° and
/// 11° with the published parameter sets: from 60 m a step upwards, doubling the rate takes the
/// front less than 10% further in 400 steps.
const MAX_PER_STEP_M: f64 = 80.0;
/// Vents within this many cells feed one flow. Each counts towards the other's limit, fully in the
/// same cell and less with each cell between them.
const REACH: usize = 10;

/// Refuses an eruption that exceeds the limit in any step up to `last`.
pub(super) fn check(
    eruption: &Eruption,
    vents: &[Vent],
    grid: &Grid,
    clock_s: f64,
    last: u32,
) -> Result<()> {
    // Nearly every eruption passes with all its vents at their peaks at once, which is quick to see.
    if overloaded(&eruption.peaks(), grid.columns).is_none() {
        return Ok(());
    }
    let mut step = 1;
    while step <= last {
        if let Some((cell, load_m)) = overloaded(&eruption.sources(step), grid.columns) {
            let name = vents.iter().find(|vent| vent.cell == cell).map_or("", |vent| &vent.name);
            let rate = |thickness_m: f64| thickness_m * grid.cell * grid.cell / clock_s;
            return Err(Error::input(format!(
                "vent {name}, with any within {REACH} cells, gives {:.1} m³/s at {} s, and cells of \
                 {} m with a clock of {clock_s} s carry at most {:.1} m³/s: lava moves one cell in \
                 a step, so the rest would pile up. Spread the rate over the vents of a long \
                 fissure, or give every parameter and no set, with a clock_s of at most {}, and \
                 calibrate them",
                rate(load_m),
                f64::from(step) * clock_s,
                grid.cell,
                rate(MAX_PER_STEP_M),
                (1000.0 * clock_s * MAX_PER_STEP_M / load_m).floor() / 1000.0
            )));
        }
        step = eruption.steady_until(step).min(last) + 1;
    }
    Ok(())
}

/// Finds the vent with the greatest load, if that is over the limit, and returns its cell and load.
///
/// `sources` has each vent's cell, in order, and the thickness that it adds in a step. A vent's
/// load is that thickness plus a share of those within [`REACH`].
fn overloaded(sources: &[(usize, f64)], columns: usize) -> Option<(usize, f64)> {
    let load = |cell: usize| {
        let (row, column) = (cell / columns, cell % columns);
        let mut load_m = 0.0;
        for near in row.saturating_sub(REACH)..row + REACH {
            let sides = [column.saturating_sub(REACH), columns.min(column + REACH)];
            let [from, to] =
                sides.map(|side| sources.partition_point(|&(at, _)| at < near * columns + side));
            for &(other, amount_m) in &sources[from..to] {
                let distance = near.abs_diff(row).max((other % columns).abs_diff(column));
                load_m += amount_m * (1.0 - distance as f64 / REACH as f64);
            }
        }
        (cell, load_m)
    };
    let loads = sources.iter().filter(|(_, amount_m)| *amount_m > 0.0).map(|&(cell, _)| load(cell));
    loads.filter(|&(_, load_m)| load_m > MAX_PER_STEP_M).max_by(|(_, a), (_, b)| a.total_cmp(b))
}

//! The built-in scenario: an invented cone with ridges and gullies.

use super::Scenario;
use crate::Result;
use crate::lava::{Hazard, ParameterSet, Period, Range, Rules, Terrain, Vent};
use crate::raster::{Crs, Grid, Raster};
use samebits_kernels::draws::Draws;
use samebits_kernels::math::{exp, sqrt};

const SUMMIT: [f64; 2] = [900.0, 2900.0];
const DAY: f64 = 86_400.0;

/// Smooth noise within ±0.5, with features `size` metres apart.
fn noise([x, y]: [f64; 2], size: f64) -> f64 {
    let (x, y) = (x / size, y / size);
    let corner =
        |right: u64, up: u64| Draws::new(size as u64, x as u64 + right).unit(y as u64 + up) - 0.5;
    let blend = |a: f64, b: f64, t: f64| a + (b - a) * t * t * (3.0 - 2.0 * t);
    let along = |up| blend(corner(0, up), corner(1, up), x - x.floor());
    blend(along(0), along(1), y - y.floor())
}

fn from_summit([x, y]: [f64; 2]) -> f64 {
    sqrt((x - SUMMIT[0]) * (x - SUMMIT[0]) + (y - SUMMIT[1]) * (y - SUMMIT[1]))
}

/// A cone with a crater and four scales of roughness, rounded to centimetres.
fn altitude(point: [f64; 2]) -> f64 {
    let distance = from_summit(point);
    let cone = 1500.0 * exp(-distance / 2600.0) - 190.0 * exp(-distance * distance / 16_000.0);
    let roughness: f64 =
        [640.0, 290.0, 130.0, 50.0].iter().map(|&size| 0.075 * size * noise(point, size)).sum();
    (100.0 * (cone + roughness)).round() / 100.0
}

pub fn scenario(sea_level_m: Option<f64>, rules: Rules) -> Result<Scenario> {
    let (cell, crs) = (ParameterSet::CELL_M, Crs::default());
    let grid = Grid { columns: 480, rows: 380, west: 0.0, south: 0.0, cell, crs };
    let values = (0..grid.len()).map(|cell| altitude(grid.centre(cell))).collect();
    let terrain = Terrain::under(rules, Raster { grid: grid.clone(), values }, sea_level_m)?;
    let period = |(days, rate_m3_s)| Period { until_s: days * DAY, rate_m3_s };
    let periods = [(1.0, 9.0), (2.0, 6.0), (3.0, 3.0)].map(period).into();
    let cell = terrain.vent_cell([1255.0, 2655.0])?;
    let vent = Vent { name: "flank".into(), cell, start_s: 0.0, periods };

    let on_flank = |&cell: &usize| {
        let point @ [x, y] = grid.centre(cell);
        (250.0..700.0).contains(&from_summit(point))
            && x > SUMMIT[0]
            && y < SUMMIT[1]
            && !terrain.is_border(cell)
    };
    // All sites weigh the same: the number beside each is the running sum of the weights.
    let range = |low, high| Some(Range { low, high, log_uniform: false });
    let hazard = Hazard {
        sites: (0..grid.len()).filter(on_flank).zip((1..).map(f64::from)).collect(),
        rate_m3_s: range(2.0, 10.0),
        duration_s: range(DAY, 4.0 * DAY),
    };
    Ok(Scenario {
        hazard: Some(hazard),
        notes: vec!["The volcano and its eruption are invented.".into()],
        ..Scenario::new("built-in volcano", terrain, ParameterSet::A.parameters(), vec![vent])?
    })
}

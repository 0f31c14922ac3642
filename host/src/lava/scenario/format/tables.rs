//! The `[[vent]]` and `[hazard]` tables of a scenario file.

use crate::device::require;
use crate::files::within;
use crate::lava::hazard::has_room;
use crate::lava::scenario::layers;
use crate::lava::{Hazard, Period, Range, Rules, Scenario, Terrain, Vent};
use crate::time::{parse_duration, seconds};
use crate::{Error, Result};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "a rate is a number, a duration is a text such as \"12h\", and several go in a list"
)]
enum OneOrMore<T> {
    One(T),
    More(Vec<T>),
}

impl<T> OneOrMore<T> {
    fn all(&self) -> &[T] {
        match self {
            Self::One(one) => std::slice::from_ref(one),
            Self::More(more) => more,
        }
    }
}

fn nanoseconds(durations: &OneOrMore<String>) -> Result<Vec<i64>> {
    durations.all().iter().map(|text| parse_duration(text)).collect()
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct VentTable {
    name: Option<String>,
    x_m: f64,
    y_m: f64,
    start: Option<String>,
    rate_m3_s: OneOrMore<f64>,
    duration: OneOrMore<String>,
}

impl VentTable {
    /// The checked vent. It is called by its `number` if the table gives no name.
    pub fn vent(&self, number: usize, terrain: &Terrain) -> Result<Vent> {
        let name = self.name.clone().unwrap_or_else(|| number.to_string());
        let cell = terrain
            .vent_cell([self.x_m, self.y_m])
            .map_err(|error| Error::input(format!("vent {name}: {error}")))?;
        let (rates, durations) = (self.rate_m3_s.all(), nanoseconds(&self.duration)?);
        require!(
            !rates.is_empty() && [1, rates.len()].contains(&durations.len()),
            "vent {name} has {} rates and {} durations; give a duration for each rate, or one that each lasts",
            rates.len(),
            durations.len()
        );
        let start = self.start.as_deref().map_or(Ok(0), parse_duration)?;
        let mut time = start;
        let period = |(&rate_m3_s, &duration): (&f64, &i64)| {
            time = time.saturating_add(duration);
            Period { until_s: seconds(time), rate_m3_s }
        };
        let periods = rates.iter().zip(durations.iter().cycle()).map(period).collect();
        let vent = Vent { name, cell, start_s: seconds(start), periods };
        vent.check(terrain).map(|()| vent)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HazardTable {
    x_m: Option<[f64; 2]>,
    y_m: Option<[f64; 2]>,
    area: Option<PathBuf>,
    density: Option<PathBuf>,
    rate_m3_s: Option<OneOrMore<f64>>,
    duration: Option<OneOrMore<String>>,
    log_uniform: Option<bool>,
}

impl HazardTable {
    pub fn paths(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        [&mut self.area, &mut self.density].into_iter().flatten()
    }

    /// The cells where the first vent may open, with their weights. `None` if its position is not
    /// drawn.
    fn weights(&self, scenario: &Scenario) -> Result<Option<Vec<(usize, f64)>>> {
        let grid = scenario.terrain.grid();
        let cells = match (self.x_m, self.y_m, &self.area, &self.density) {
            (None, None, None, None) => return Ok(None),
            (Some(x), Some(y), None, None) => {
                let order = |[a, b]: [f64; 2]| a.min(b)..=a.max(b);
                x.iter().try_for_each(|&x| within("x_m", x, grid.west..=grid.east()).map(drop))?;
                y.iter()
                    .try_for_each(|&y| within("y_m", y, grid.south..=grid.north()).map(drop))?;
                let is_inside = |[a, b]: [f64; 2]| order(x).contains(&a) && order(y).contains(&b);
                (0..grid.len()).filter(|&cell| is_inside(grid.centre(cell))).collect()
            }
            (None, None, Some(area), None) => {
                let (cells, off_map) = layers::covered(scenario, area)?;
                // An outline traced along the map's edge may stray over it, so 1% is allowed.
                require!(
                    off_map <= cells.len() / 100 || scenario.terrain.rules == Rules::Version1,
                    "{}: {off_map} of its cells are off the map, where no vent can be drawn; clip \
                     it, or give a larger DEM",
                    area.display()
                );
                cells
            }
            (None, None, None, Some(path)) => {
                let density = layers::values(scenario, path, |value| value)?;
                require!(
                    density.iter().all(|value| (0.0..=1e200).contains(value)),
                    "{}: a density is negative or too large",
                    path.display()
                );
                return Ok(Some(density.into_iter().enumerate().collect()));
            }
            _ => {
                let cause = "give the place one way: x_m and y_m, or area, or density";
                return Err(Error::input(cause));
            }
        };
        Ok(Some(cells.into_iter().map(|cell| (cell, 1.0)).collect()))
    }

    /// The range that a key gives as one value or as two, none of which may exceed `most`.
    fn range(&self, key: &str, values: &[f64], most: f64) -> Result<Range> {
        let (&[low, high] | &[low @ high]) = values else {
            let cause = format!("{key} takes one value, or the least and the greatest");
            return Err(Error::input(cause));
        };
        require!(
            0.0 < low && low <= high && high <= most,
            "{key} must be above 0 and up to {most}, with the least first"
        );
        Ok(Range { low, high, log_uniform: self.log_uniform.unwrap_or(false) })
    }

    /// The checked hazard, and how many cells were left out of it because another vent would be off
    /// the map or on its border.
    pub fn hazard(&self, scenario: &Scenario) -> Result<(Hazard, usize)> {
        let (mut hazard, mut left_out) = (Hazard::default(), 0);
        if let Some(weights) = self.weights(scenario)? {
            let mut total = 0.0;
            let is_possible =
                |&(cell, weight): &_| weight > 0.0 && !scenario.terrain.is_border(cell);
            for (cell, weight) in weights.into_iter().filter(is_possible) {
                if has_room(&scenario.terrain, &scenario.vents, cell) {
                    total += weight;
                    hazard.sites.push((cell, total));
                } else {
                    left_out += 1;
                }
            }
            require!(
                !hazard.sites.is_empty(),
                "the place holds the centre of no cell that can be the first vent, with any others \
                 on the map at their own distances from it"
            );
        }
        if let Some(rates) = &self.rate_m3_s {
            hazard.rate_m3_s = Some(self.range("rate_m3_s", rates.all(), 1e7)?);
        }
        if let Some(durations) = &self.duration {
            let durations: Vec<f64> = nanoseconds(durations)?.into_iter().map(seconds).collect();
            hazard.duration_s = Some(self.range("duration", &durations, 4e9)?);
        }
        // Drawing one run shows that the table and the vents together give all that a run needs.
        hazard.vents(&scenario.vents, 0, 0).map(|_| (hazard, left_out))
    }
}

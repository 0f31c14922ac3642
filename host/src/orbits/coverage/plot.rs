//! Maps of coverage, and its course by latitude.

use super::{Coverage, Figures, Places};
use crate::Result;
use crate::files::{Chart, Picture, PlotFormat, round_ticks};
use colorous::Color;

const MAP: (f64, f64) = (720.0, 360.0);
const COLUMN: f64 = MAP.0 + 100.0;
const WITH_ZONE: Color = Color { r: 0xd8, g: 0x1b, b: 0x3c };
const WITHOUT: Color = Color { r: 0x1f, g: 0x5f, b: 0xa8 };

/// What one column of the picture shows.
struct Measure {
    name: &'static str,
    unit: &'static str,
    of: fn(Figures) -> f64,
}

fn degrees(most: i32, step: usize) -> Vec<(f64, String)> {
    (-most..=most).step_by(step).map(|angle| (angle.into(), format!("{angle}°"))).collect()
}

impl Coverage {
    /// Draws the time covered and the usable satellites, each as a map and by latitude.
    pub fn plot(&self, format: PlotFormat) -> Result<Vec<u8>> {
        let mut picture = Picture::new(2.0 * COLUMN, 900.0);
        let measures = [
            Measure {
                name: "Time covered",
                unit: "%",
                of: |figures| 100.0 * figures.covered_share,
            },
            Measure { name: "Mean usable satellites", unit: "", of: |figures| figures.mean_usable },
        ];
        for (left, measure) in [70.0, 70.0 + COLUMN].into_iter().zip(&measures) {
            picture.origin = (left, 410.0);
            self.map(&mut picture, measure);
            picture.origin = (left, 820.0);
            self.by_latitude(&mut picture, measure);
        }
        picture.render(format)
    }

    fn map(&self, picture: &mut Picture, measure: &Measure) {
        let chart = Chart { size: MAP, x: (-180.0, 180.0), y: (-90.0, 90.0) };
        let values: Vec<f64> =
            (0..self.places().count()).map(|place| (measure.of)(self.at(place)[0])).collect();
        let ticks = round_ticks(0.0, values.iter().copied().fold(1.0, f64::max));
        let most = ticks[ticks.len() - 1];
        let shade = |share: f64| colorous::VIRIDIS.eval_continuous((63.0 * share).round() / 63.0);
        if let Places::World { grid, .. } = self.places() {
            // Blocks of two pixels, each from the cell at its middle, and joined along a row.
            for y in 0..180 {
                let colour = |x: i32| {
                    let cell = grid.index_at([f64::from(x) - 179.5, f64::from(y) - 89.5]);
                    shade(cell.map_or(0.0, |cell| values[cell] / most))
                };
                let (row, mut x): (Vec<Color>, _) = ((0..360).map(colour).collect(), 0.0);
                for run in row.chunk_by(|a, b| a.as_tuple() == b.as_tuple()) {
                    let width = 2.0 * run.len() as f64;
                    picture.block((x, 2.0 * f64::from(y)), (width, 2.0), run[0]);
                    x += width;
                }
            }
        }
        let title = format!("{}, with a zone of {}°", measure.name, self.rules().exclusion_deg);
        chart.frame(picture, [&degrees(180, 60), &degrees(90, 30)], &title, "");
        if let Places::Stations(sites) = self.places() {
            for (site, value) in sites.iter().zip(&values) {
                chart.dot(picture, (site.lon_deg, site.lat_deg), 8.0, shade(value / most));
            }
        }
        let labels = [0.0, most / 2.0, most].map(|value| format!("{value}{}", measure.unit));
        picture.key((MAP.0 / 2.0, -46.0), shade, labels, "");
    }

    fn by_latitude(&self, picture: &mut Picture, measure: &Measure) {
        let places = self.places();
        let bands: Vec<_> = (0..places.bands())
            .map(|band| (places.latitude_of(band), self.of_band(band).map(measure.of)))
            .collect();
        let ticks = round_ticks(0.0, bands.iter().map(|(_, pair)| pair[1]).fold(1.0, f64::max));
        let chart = Chart {
            size: (MAP.0, 280.0),
            x: (-90.0, 90.0),
            y: (0.0, 1.03 * ticks[ticks.len() - 1]),
        };
        let up: Vec<_> =
            ticks.iter().map(|&tick| (tick, format!("{tick}{}", measure.unit))).collect();
        chart.frame(
            picture,
            [&degrees(90, 30), &up],
            &format!("{} by latitude", measure.name),
            "latitude",
        );
        for (rule, colour, label, x) in
            [(1, WITHOUT, "without the zone", 440.0), (0, WITH_ZONE, "with the zone", 280.0)]
        {
            let points: Vec<_> =
                bands.iter().map(|(latitude, pair)| (*latitude, pair[rule])).collect();
            let name = format!("#{colour:x}");
            match places {
                Places::World { .. } => chart.curve(picture, &points, &name),
                Places::Stations(_) => points
                    .iter()
                    .for_each(|&point| chart.dot(picture, point, 6.0 + 3.0 * rule as f64, colour)),
            }
            picture.text((x, -62.0), label, 13, &name);
        }
    }
}

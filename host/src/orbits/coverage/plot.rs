//! World maps of coverage, and curves of coverage against latitude.

use super::{Coverage, Figures, Places};
use crate::Result;
use crate::files::plot::{self, BLUE, Cells, ColourScale, Panel, PlotFormat, RED, ticks_in};
use kuva::plot::ScatterPlot;
use kuva::render::render_utils::auto_nice_range;

/// A map has a cell for each degree, whatever the study's grid.
const MAP: Cells = Cells { columns: 360, rows: 180, side: 2.0 };

/// The quantity that one column of the figure shows.
struct Measure {
    name: &'static str,
    axis_label: &'static str,
    of: fn(Figures) -> f64,
}

const MEASURES: [Measure; 2] = [
    Measure {
        name: "Time covered",
        axis_label: "% of the time",
        of: |figures| 100.0 * figures.covered_share,
    },
    Measure {
        name: "Mean usable satellites",
        axis_label: "satellites",
        of: |figures| figures.mean_usable,
    },
];

impl Coverage {
    /// Draws the time covered and the mean number of usable satellites, each as a world map and
    /// against latitude.
    pub fn plot(&self, format: PlotFormat) -> Result<Vec<u8>> {
        let maps = MEASURES.iter().map(|measure| self.map(measure));
        let curves = MEASURES.iter().map(|measure| self.by_latitude(measure));
        plot::render(maps.chain(curves).collect(), MEASURES.len(), format)
    }

    fn map(&self, measure: &Measure) -> Panel {
        let title = format!("{}, with a zone of {}°", measure.name, self.rules().exclusion_deg);
        let mut panel = Panel::new(title, MAP.size(), (-180.0, 180.0), (-90.0, 90.0));
        panel.layout = (panel.layout.with_tick_format(ticks_in("°")))
            .with_x_tick_step(60.0)
            .with_y_tick_step(30.0)
            .with_x_label("longitude")
            .with_y_label("latitude");
        let values: Vec<f64> =
            (0..self.places().count()).map(|place| (measure.of)(self.at(place)[0])).collect();
        let greatest = values.iter().copied().fold(1.0, f64::max);
        let scale = ColourScale::linear(colorous::VIRIDIS, greatest);
        match self.places() {
            Places::World { grid, .. } => panel.paint(MAP, |column, row| {
                let cell = grid.index_at([column as f64 - 179.5, 89.5 - row as f64])?;
                Some(scale.colour(values[cell]))
            }),
            Places::Stations(sites) => {
                let points = panel.clamped(sites.iter().map(|site| (site.lon_deg, site.lat_deg)));
                let colours = values.iter().map(|&value| format!("#{:x}", scale.colour(value)));
                let dots = ScatterPlot::new().with_data(points).with_colors(colours);
                panel.plots.push(dots.with_size(5.0).into());
            }
        }
        panel.colour_bar(&scale, measure.axis_label);
        panel
    }

    fn by_latitude(&self, measure: &Measure) -> Panel {
        let places = self.places();
        let (with_zone, without_zone): (Vec<_>, Vec<_>) = (0..places.bands())
            .map(|band| {
                let point = |figures| (places.latitude_of(band), (measure.of)(figures));
                self.of_band(band).map(point).into()
            })
            .unzip();
        let greatest = without_zone.iter().map(|&(_, value)| value).fold(1.0, f64::max);
        // The headroom keeps a curve at 100% off the frame.
        let top = 1.03 * auto_nice_range(0.0, greatest, 5).1;
        let title = format!("{} by latitude", measure.name);
        let mut panel = Panel::new(title, (MAP.size().0, 300.0), (-90.0, 90.0), (0.0, top));
        panel.layout = (panel.layout.with_x_tick_format(ticks_in("°")))
            .with_x_tick_step(30.0)
            .with_x_label("latitude")
            .with_y_label(measure.axis_label);
        // The smaller dots are drawn last, so that both show where they coincide.
        for (points, colour, legend, radius) in
            [(without_zone, BLUE, "without the zone", 5.0), (with_zone, RED, "with the zone", 3.0)]
        {
            if let Places::World { .. } = places {
                panel.line(points, colour, 2.0, legend);
            } else {
                let dots = ScatterPlot::new().with_data(points).with_color(colour);
                panel.plots.push(dots.with_size(radius).with_legend(legend).into());
            }
        }
        panel
    }
}

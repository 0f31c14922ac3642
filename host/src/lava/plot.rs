//! Maps of a flow or of the hazard, on a hillshade, with the vents and the mapped flow's outline.

use super::{Flow, HazardMap, Scenario};
use crate::Result;
use crate::files::plot::{self, Cells, ColourScale, Panel, PlotFormat};
use crate::raster::Grid;
use colorous::Color;
use kuva::plot::{MarkerShape, ScatterPlot};
use samebits_kernels::math::sqrt;
use std::ops::Range;

/// The most samples along a side of the map. In a larger view, a sample stands for several cells.
const MAX_SAMPLES: usize = 640;
/// A view of few cells is enlarged up to this many pixels along its longer side.
const ENLARGED_PIXELS: usize = 960;
/// The least width and height of the axes, in pixels, which their labels and the colour bar need.
const MIN_AREA: (f64, f64) = (400.0, 240.0);

/// Draws the thickness of a flow, molten and solid lava together.
pub fn plot_flow(scenario: &Scenario, flow: &Flow, format: PlotFormat) -> Result<Vec<u8>> {
    let mut thickness = vec![0.0; scenario.terrain.grid().len()];
    flow.invaded().for_each(|(index, cell)| thickness[*index] = cell.molten + cell.settled);
    let hours = f64::from(flow.step()) * scenario.parameters.clock_s / 3600.0;
    let panel = draw(scenario, &thickness, &format!("after {hours:.1} h"), "thickness of lava, m");
    plot::render(vec![panel], 1, format)
}

/// Draws the probability that lava invades each cell.
pub fn plot_hazard(scenario: &Scenario, map: &HazardMap, format: PlotFormat) -> Result<Vec<u8>> {
    let subject = format!("over {} runs", map.summary.runs);
    let panel = draw(scenario, &map.probability, &subject, "probability of invasion");
    plot::render(vec![panel], 1, format)
}

/// The part of the terrain that is shown, divided into square samples.
struct View<'a> {
    grid: &'a Grid,
    rows: Range<usize>,
    columns: Range<usize>,
    /// The terrain's cells along the side of a sample.
    stride: usize,
    samples: Cells,
}

impl<'a> View<'a> {
    /// The view of some cells and a margin around them. With no cells, it is the whole grid.
    fn around(grid: &'a Grid, cells: impl Iterator<Item = usize> + Clone) -> Self {
        let span = |places: &mut dyn Iterator<Item = usize>, count: usize| {
            let (low, high) =
                places.fold((count - 1, 0), |(low, high), place| (place.min(low), place.max(high)));
            low.min(high)..high.max(low) + 1
        };
        let rows = span(&mut cells.clone().map(|cell| cell / grid.columns), grid.rows);
        let columns = span(&mut cells.map(|cell| cell % grid.columns), grid.columns);
        let longest = rows.len().max(columns.len());
        // The shorter side is also widened to half of the longer.
        let widen = |span: Range<usize>, count: usize| {
            let margin = 20 + longest / 12 + (longest / 2).saturating_sub(span.len()) / 2;
            span.start.saturating_sub(margin)..count.min(span.end + margin)
        };
        let (rows, columns) = (widen(rows, grid.rows), widen(columns, grid.columns));
        let longest = rows.len().max(columns.len());
        let stride = longest.div_ceil(MAX_SAMPLES);
        let samples = Cells {
            columns: columns.len().div_ceil(stride),
            rows: rows.len().div_ceil(stride),
            side: 2.0 * (ENLARGED_PIXELS / 2 / longest.div_ceil(stride)).max(1) as f64,
        };
        Self { grid, rows, columns, stride, samples }
    }

    /// The cell at the north-west corner of the sample in column `x` and row `y`.
    fn cell(&self, x: usize, y: usize) -> usize {
        let (row, column) =
            (self.rows.start + y * self.stride, self.columns.start + x * self.stride);
        row * self.grid.columns + column
    }

    /// The greatest value in a sample, so that a flow narrower than the sample still shows.
    fn greatest(&self, values: &[f64], x: usize, y: usize) -> f64 {
        let (first, columns) = (self.cell(x, y), self.grid.columns);
        let width = self.stride.min(columns - first % columns);
        let rows = values[first..].chunks(columns).take(self.stride);
        rows.flat_map(|row| &row[..width]).copied().fold(0.0, f64::max)
    }

    /// Axes in the terrain's coordinates, centred on the view.
    fn axes(&self, title: String) -> Panel {
        let (Grid { west, cell, .. }, (width, height)) = (self.grid, self.samples.size());
        let metres_per_pixel = cell * self.stride as f64 / self.samples.side;
        // Each side grows by an even number of pixels, to keep the samples' edges even.
        let padding = |size: f64, least: f64| 2.0 * ((least - size).max(0.0) / 4.0).ceil();
        let (pad_x, pad_y) = (padding(width, MIN_AREA.0), padding(height, MIN_AREA.1));
        let area = (width + 2.0 * pad_x, height + 2.0 * pad_y);
        let left = west + self.columns.start as f64 * cell - pad_x * metres_per_pixel;
        let top = self.grid.north() - self.rows.start as f64 * cell + pad_y * metres_per_pixel;
        let (right, bottom) = (left + area.0 * metres_per_pixel, top - area.1 * metres_per_pixel);
        let mut panel = Panel::new(title, area, (left, right), (bottom, top));
        panel.layout = (panel.layout.with_show_grid(false))
            .with_x_label("easting, m")
            .with_y_label("northing, m");
        panel
    }
}

/// The hillshade of a cell, in grey. The sea is blue, and a cell with no altitude has no colour.
fn ground_colour(scenario: &Scenario, cell: usize) -> Option<Color> {
    let (grid, z) = (scenario.terrain.grid(), scenario.terrain.altitudes());
    if z[cell].is_nan() {
        return None;
    } else if scenario.terrain.sea_level_m().is_some_and(|level| z[cell] <= level) {
        return Some(Color { r: 190, g: 215, b: 235 });
    }
    let neighbour = |offset: isize, exists: bool| {
        let altitude = cell.checked_add_signed(offset).and_then(|near| z.get(near));
        *altitude.filter(|z| exists && !z.is_nan()).unwrap_or(&z[cell])
    };
    let (row, column) = (grid.columns as isize, cell % grid.columns);
    let east = neighbour(1, column + 1 < grid.columns) - neighbour(-1, column > 0);
    let north = neighbour(-row, true) - neighbour(row, true);
    let (east, north) = (east / (2.0 * grid.cell), north / (2.0 * grid.cell));
    // The cosine between the normal, (−east, −north, 1), and a light 45° up in the north-west,
    // (−0.5, 0.5, 0.707). It is rounded to 41 greys, so that neighbouring cells often share one.
    let light = (0.707 + 0.5 * (east - north)) / sqrt(1.0 + east * east + north * north);
    let grey = 92 + 4 * (40.0 * light.clamp(0.0, 1.0)) as u8;
    Some(Color { r: grey, g: grey, b: grey })
}

/// Draws the positive `values`, of which there is one for each cell of the terrain.
fn draw(scenario: &Scenario, values: &[f64], subject: &str, caption: &str) -> Panel {
    let grid = scenario.terrain.grid();
    let mapped = scenario.mapped.as_ref().map_or(&[][..], |mapped| &mapped.cells);
    let covered = (0..values.len()).filter(|&cell| values[cell] > 0.0);
    let vents = scenario.vents.iter().map(|vent| vent.cell);
    let view = View::around(grid, covered.chain(mapped.iter().copied()).chain(vents.clone()));
    let mut panel = view.axes(format!("{}, {subject}", plot::label(&scenario.name)));

    let greatest = values.iter().copied().fold(0.0, f64::max);
    let scale = ColourScale::progressive(colorous::YELLOW_ORANGE_RED, greatest, 5);
    panel.paint(view.samples, |x, y| match view.greatest(values, x, y) {
        0.0 => ground_colour(scenario, view.cell(x, y)),
        value => Some(scale.colour(value)),
    });
    panel.colour_bar(&scale, caption);
    if !mapped.is_empty() {
        let is_mapped = |x, y| mapped.binary_search(&view.cell(x, y)).is_ok();
        panel.outline(view.samples, is_mapped, "mapped flow");
    }
    // A cross, unlike a solid marker, does not hide a flow of a few cells.
    let vents = vents.map(|cell| <(f64, f64)>::from(grid.centre(cell)));
    let vents = ScatterPlot::new()
        .with_data(vents)
        .with_marker(MarkerShape::Plus)
        .with_size(8.0)
        .with_color("black");
    panel.plots.push(vents.with_legend("vent").into());
    panel
}

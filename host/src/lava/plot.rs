//! A flow or a hazard map on a hillshade, with the vents, a scale and the mapped outline.

use super::{Flow, HazardMap, Scenario};
use crate::Result;
use crate::files::{Picture, PlotFormat, printable};
use colorous::Color;
use samebits_kernels::math::sqrt;
use std::ops::Range;

/// The most samples along a side. A larger view takes every so many cells.
const MOST_SAMPLES: usize = 640;
const OUTLINE: &str = "#0a4fd6";

/// Draws the thickness of a flow, molten and frozen.
pub fn plot_flow(scenario: &Scenario, flow: &Flow, format: PlotFormat) -> Result<Vec<u8>> {
    let mut thickness = vec![0.0; scenario.terrain.grid().len()];
    flow.invaded().for_each(|(index, cell)| thickness[*index] = cell.molten + cell.settled);
    let hours = f64::from(flow.step()) * scenario.parameters.clock_s / 3600.0;
    draw(scenario, &thickness, &format!("after {hours:.1} h"), "thickness of lava, m")
        .render(format)
}

/// Draws the probability of invasion.
pub fn plot_hazard(scenario: &Scenario, map: &HazardMap, format: PlotFormat) -> Result<Vec<u8>> {
    let subject = format!("over {} runs", map.summary.runs);
    draw(scenario, &map.probability, &subject, "probability of invasion").render(format)
}

/// The part of the map that is shown.
struct View {
    rows: Range<usize>,
    columns: Range<usize>,
    /// Cells to a sample, and pixels to a sample.
    stride: usize,
    size: f64,
    /// The map's own number of columns.
    pitch: usize,
}

impl View {
    /// Around some cells, with a margin.
    fn around(cells: impl Iterator<Item = usize> + Clone, columns: usize, rows: usize) -> Self {
        let span = |places: &mut dyn Iterator<Item = usize>, all: usize| {
            let (low, high) =
                places.fold((all - 1, 0), |(low, high), place| (place.min(low), place.max(high)));
            (low.min(high), high.max(low))
        };
        let down = span(&mut cells.clone().map(|cell| cell / columns), rows);
        let across = span(&mut cells.map(|cell| cell % columns), columns);
        let longest = (down.1 - down.0).max(across.1 - across.0);
        let widen = |(low, high): (usize, usize), all: usize| {
            let margin = 20 + longest / 12 + (longest / 2).saturating_sub(high - low) / 2;
            low.saturating_sub(margin)..all.min(high + margin + 1)
        };
        let (pitch, rows, columns) = (columns, widen(down, rows), widen(across, columns));
        let longest = rows.len().max(columns.len());
        let stride = longest.div_ceil(MOST_SAMPLES);
        Self {
            rows,
            columns,
            stride,
            size: 2.0 * (480 / longest.div_ceil(stride)).max(1) as f64,
            pitch,
        }
    }

    /// Samples across and down.
    fn samples(&self) -> (usize, usize) {
        (self.columns.len().div_ceil(self.stride), self.rows.len().div_ceil(self.stride))
    }

    fn cell(&self, x: usize, y: usize) -> usize {
        (self.rows.start + y * self.stride) * self.pitch + self.columns.start + x * self.stride
    }

    /// The top left corner of a sample, from that of the view.
    fn corner(&self, x: usize, y: usize) -> (f64, f64) {
        (x as f64 * self.size, -(y as f64) * self.size)
    }
}

/// Grey by a light from the north-west; blue for the sea and white for no-data.
fn ground_colour(scenario: &Scenario, cell: usize) -> Color {
    let (grid, z) = (scenario.terrain.grid(), scenario.terrain.altitudes());
    let near = |offset: isize, exists: bool| {
        let altitude = cell
            .checked_add_signed(offset)
            .and_then(|near| z.get(near))
            .filter(|z| exists && !z.is_nan());
        *altitude.unwrap_or(&z[cell])
    };
    let (row, column) = (grid.columns as isize, cell % grid.columns);
    let east = (near(1, column + 1 < grid.columns) - near(-1, column > 0)) / (2.0 * grid.cell);
    let north = (near(-row, true) - near(row, true)) / (2.0 * grid.cell);
    let light = (0.707 + 0.5 * (east - north)) / sqrt(1.0 + east * east + north * north);
    let grey = 92 + 4 * (40.0 * light.clamp(0.0, 1.0)) as u8;
    match scenario.terrain.sea_level_m() {
        _ if z[cell].is_nan() => Color { r: 255, g: 255, b: 255 },
        Some(level) if z[cell] < level => Color { r: 190, g: 215, b: 235 },
        _ => Color { r: grey, g: grey, b: grey },
    }
}

fn draw(scenario: &Scenario, values: &[f64], subject: &str, caption: &str) -> Picture {
    let grid = scenario.terrain.grid();
    let mapped = scenario.mapped.as_ref().map_or(&[][..], |mapped| &mapped.cells);
    let covered = (0..values.len()).filter(|&cell| values[cell] > 0.0);
    let vents = scenario.vents.iter().map(|vent| vent.cell);
    let view = View::around(
        covered.chain(mapped.iter().copied()).chain(vents.clone()),
        grid.columns,
        grid.rows,
    );
    let (across, down) = view.samples();
    let (width, height) = (across as f64 * view.size, down as f64 * view.size);
    let mut picture = Picture::new(width.max(720.0) + 40.0, height + 132.0);
    picture.origin = (20.0 + 2.0 * ((720.0 - width).max(0.0) / 4.0).floor(), 44.0);

    // A square root shows thin margins as well as thick ponds.
    let most = values.iter().copied().fold(0.0, f64::max);
    let shade = |share: f64| colorous::YELLOW_ORANGE_RED.eval_continuous(0.1 + 0.9 * share);
    // The greatest of a sample's cells, so that a narrow flow is not stepped over.
    let value = |x: usize, y: usize| {
        let (first, stride) = (view.cell(x, y), view.stride);
        let rows = values[first..].chunks(grid.columns).take(stride);
        rows.flat_map(|row| row.iter().take(stride.min(grid.columns - first % grid.columns)))
            .copied()
            .fold(0.0, f64::max)
    };
    for y in 0..down {
        let colour = |x| match value(x, y) {
            0.0 => ground_colour(scenario, view.cell(x, y)),
            value => shade(sqrt(value / most)),
        };
        let (row, mut x): (Vec<Color>, _) = ((0..across).map(colour).collect(), 0);
        for run in row.chunk_by(|a, b| a.as_tuple() == b.as_tuple()) {
            picture.block(view.corner(x, y + 1), (run.len() as f64 * view.size, view.size), run[0]);
            x += run.len();
        }
    }

    let is_mapped = |x: usize, y: usize| {
        x < across && y < down && mapped.binary_search(&view.cell(x, y)).is_ok()
    };
    for (x, y) in (0..=across).flat_map(|x| (0..=down).map(move |y| (x, y))) {
        for (before, end) in
            [((x.wrapping_sub(1), y), (x, y + 1)), ((x, y.wrapping_sub(1)), (x + 1, y))]
        {
            if is_mapped(x, y) != is_mapped(before.0, before.1) {
                picture.line([view.corner(x, y), view.corner(end.0, end.1)], OUTLINE, 1.2);
            }
        }
    }
    let triangle = |(x, y): (f64, f64)| {
        [(x - 6.0, y - 4.0), (x + 6.0, y - 4.0), (x, y + 7.0), (x - 6.0, y - 4.0)]
    };
    let pixels = view.size / view.stride as f64;
    for cell in vents {
        let (x, y) =
            (cell % grid.columns - view.columns.start, cell / grid.columns - view.rows.start);
        picture.line(
            triangle(((x as f64 + 0.5) * pixels, -(y as f64 + 0.5) * pixels)),
            "black",
            2.0,
        );
    }

    let (middle, below) = (width / 2.0, -height - 28.0);
    let name: String = printable(&scenario.name).chars().take(44).collect();
    picture.text((middle, 16.0), &format!("{name}, {subject}"), 17, "black");
    picture.key(
        (middle, below),
        shade,
        ["0".into(), format!("{:.2}", most / 4.0), format!("{most:.2}")],
        caption,
    );
    let lengths =
        (0..9).flat_map(|power| [1, 2, 5].map(|digit| f64::from(digit * 10u32.pow(power)) / 100.0));
    let metres =
        lengths.take_while(|metres| metres / grid.cell * pixels <= 170.0).last().unwrap_or(0.01);
    let (centre, half) = (middle - 260.0, metres / grid.cell * pixels / 2.0);
    let bar = [(-half, 10.0), (-half, 2.0), (half, 2.0), (half, 10.0)];
    picture.line(bar.map(|(x, y)| (centre + x, below + y)), "black", 1.5);
    picture.text((centre, below - 16.0), &format!("{metres} m; north is up"), 12, "black");
    picture.line(triangle((middle + 220.0, below + 5.0)), "black", 2.0);
    picture.text((middle + 250.0, below), "vent", 13, "black");
    if !mapped.is_empty() {
        picture.text((middle + 254.0, below - 22.0), "mapped flow", 13, OUTLINE);
    }
    picture
}

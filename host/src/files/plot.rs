//! Figures of one or more panels, as PNG or SVG.
//!
//! The plotting crate, kuva, draws the axes, ticks, curves, legends and colour bars. Only the cells
//! of a map are drawn here: kuva's heat map writes a rectangle for every cell, leaves none blank,
//! and scales its colours to the data's extremes, which are not round.

use super::container::has_extension;
use super::printable;
use crate::{Error, Result};
use colorous::{Color, Gradient};
use kuva::backend::raster::RasterBackend;
use kuva::plot::{ColorMap, DotPlot, LegendPosition, LinePlot};
use kuva::prelude::{Layout, Plot, SvgBackend, TickFormat};
use kuva::render::layout::ComputedLayout;
use kuva::render::render::{Primitive, Scene, collect_legend_entries, render_multiple};
use kuva::render::render_utils::compute_tick_step;
use std::path::Path;
use std::sync::Arc;

pub const RED: &str = "#d81b3c";
pub const BLUE: &str = "#1f5fa8";

/// A PNG has this many pixels to each of an SVG's. An even coordinate thus falls between two pixels
/// in both formats, and cells whose edges are even show no seams.
const PNG_SCALE: f32 = 1.5;

/// The file format of a plot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlotFormat {
    /// A raster image.
    Png,
    /// Vector graphics.
    Svg,
}

impl PlotFormat {
    /// The format that a file's extension names.
    pub fn of(path: &Path) -> Result<Self> {
        match () {
            () if has_extension(path, &["png"]) => Ok(Self::Png),
            () if has_extension(path, &["svg"]) => Ok(Self::Svg),
            () => Err(Error::in_file(path, "a plot must end in .png or .svg")),
        }
    }
}

/// Makes a user's name safe for a title or legend: it is cut short, and its control characters and
/// dollar signs are escaped. kuva would read what stands between two dollar signs as a formula.
pub fn label(name: &str) -> String {
    printable(name).chars().take(44).collect::<String>().replace('$', "\\$")
}

/// Tick labels in plain decimals, followed by a unit.
pub fn ticks_in(unit: &'static str) -> TickFormat {
    // Nine decimals hide the rounding errors of a tick's position.
    TickFormat::Custom(Arc::new(move |value| format!("{}{unit}", (value * 1e9).round() / 1e9)))
}

/// Maps values from zero upwards to colours.
#[derive(Clone)]
pub struct ColourScale {
    gradient: Gradient,
    /// Round values, rising from zero, that lie at equal distances along the gradient.
    stops: Vec<f64>,
}

impl ColourScale {
    /// A scale in equal round steps that reaches `greatest`, which must be positive.
    pub fn linear(gradient: Gradient, greatest: f64) -> Self {
        let step = compute_tick_step(0.0, greatest, 5);
        let stops = (0..=(greatest / step).ceil() as u32).map(|stop| f64::from(stop) * step);
        Self { gradient, stops: stops.collect() }
    }

    /// A scale such as 0, 0.5, 1, 2, 5, 10 that reaches `greatest` in 4 to 8 `steps`. It is nearly
    /// logarithmic, so that small values can be told apart as well as large ones.
    pub fn progressive(gradient: Gradient, greatest: f64, steps: usize) -> Self {
        let round: Vec<f64> = (-20..20)
            .flat_map(|power| [1, 2, 5].map(|digit| format!("{digit}e{power}")))
            .flat_map(|text| text.parse())
            .collect();
        let greatest = if greatest > 0.0 { greatest } else { 1.0 };
        let end = (round.partition_point(|&stop| stop < greatest) + 1).clamp(steps, round.len());
        Self { gradient, stops: [&[0.0], &round[end - steps..end]].concat() }
    }

    /// The colour of a value. There are few enough colours for neighbouring cells to share one.
    pub fn colour(&self, value: f64) -> Color {
        let steps = self.stops.len() - 1;
        let step = self.stops[1..steps].partition_point(|&stop| stop < value);
        let (low, high) = (self.stops[step], self.stops[step + 1]);
        let share = (step as f64 + (value - low) / (high - low)) / steps as f64;
        self.shade(share)
    }

    /// The colour at a share of the way up the scale. The palest tenth of the gradient is left
    /// out, as it looks like a blank cell.
    fn shade(&self, share: f64) -> Color {
        self.gradient.eval_continuous(0.1 + 0.9 * (64.0 * share).round() / 64.0)
    }
}

/// A pair of axes and what is drawn in them.
pub struct Panel {
    /// The title, axis labels and tick formats. [`render`] sets the size and the margins.
    pub layout: Layout,
    /// Those with a legend label are listed under the axes.
    pub plots: Vec<Plot>,
    /// The width and height between the axes, in pixels.
    area: (f64, f64),
    /// What lies under the grid and the plots, in pixels from the centre of the area.
    background: Vec<Primitive>,
}

impl Panel {
    /// A panel whose axes span exactly the ranges `x` and `y`.
    pub fn new(title: String, area: (f64, f64), x: (f64, f64), y: (f64, f64)) -> Self {
        let layout = Layout::new(x, y)
            .with_x_axis_min(x.0)
            .with_x_axis_max(x.1)
            .with_y_axis_min(y.0)
            .with_y_axis_max(y.1)
            .with_title(title)
            .with_box_axes()
            .with_tick_format(ticks_in(""));
        Self { layout, plots: Vec::new(), area, background: Vec::new() }
    }

    /// Moves the points that are outside the axes onto them.
    pub fn clamped(&self, points: impl IntoIterator<Item = (f64, f64)>) -> Vec<(f64, f64)> {
        let ((left, right), (bottom, top)) = (self.layout.x_range, self.layout.y_range);
        points.into_iter().map(|(x, y)| (x.clamp(left, right), y.clamp(bottom, top))).collect()
    }

    /// Adds a line through some points. It is in the legend unless `legend` is empty.
    pub fn line(
        &mut self,
        points: impl IntoIterator<Item = (f64, f64)>,
        colour: &str,
        width: f64,
        legend: &str,
    ) {
        let mut line = LinePlot::new().with_data(self.clamped(points));
        line.legend_label = (!legend.is_empty()).then(|| legend.into());
        self.plots.push(line.with_color(colour).with_stroke_width(width).into());
    }

    /// Adds a colour bar at the right, with a tick at each of the scale's round values.
    pub fn colour_bar(&mut self, scale: &ColourScale, caption: &str) {
        // kuva draws a bar only for a plot, and only a linear one. So this is an empty plot whose
        // values are the indices of the stops. For 4 to 8 steps, kuva's ticks are whole numbers.
        let (scale, stops) = (scale.clone(), scale.stops.clone());
        let colours = move |share| format!("#{:x}", scale.shade(share));
        let plot = DotPlot::new()
            .with_color_map(ColorMap::Custom(Arc::new(colours)))
            .with_color_range(0.0, (stops.len() - 1) as f64)
            .with_colorbar(caption);
        self.plots.push(plot.into());
        let format = if stops[1] < 1e-3 { TickFormat::Sci } else { ticks_in("") };
        let tick = move |index: f64| format.format(stops[index.round() as usize]);
        self.layout.colorbar_tick_format = TickFormat::Custom(Arc::new(tick));
        self.layout.show_colorbar = true;
    }

    /// Paints the cells for which `colour`, given a column and a row, has one.
    pub fn paint(&mut self, cells: Cells, colour: impl Fn(usize, usize) -> Option<Color>) {
        for row in 0..cells.rows {
            let colours: Vec<_> = (0..cells.columns)
                .map(|column| colour(column, row).map(Color::into_tuple))
                .collect();
            let mut column = 0;
            // One rectangle for each run of a colour keeps an SVG small.
            for run in colours.chunk_by(PartialEq::eq) {
                let (x, y) = cells.corner(column, row);
                column += run.len();
                self.background.extend(run[0].map(|(red, green, blue)| Primitive::Rect {
                    x,
                    y,
                    width: run.len() as f64 * cells.side,
                    height: cells.side,
                    fill: kuva::render::color::Color::Rgb(red, green, blue),
                    stroke: None,
                    stroke_width: None,
                    opacity: None,
                }));
            }
        }
    }

    /// Outlines in blue the cells for which `is_inside`, given a column and a row, holds.
    pub fn outline(
        &mut self,
        cells: Cells,
        is_inside: impl Fn(usize, usize) -> bool,
        legend: &str,
    ) {
        const WIDTH: f64 = 1.2;
        let is_inside = |x, y| x < cells.columns && y < cells.rows && is_inside(x, y);
        for (x, y) in (0..=cells.columns).flat_map(|x| (0..=cells.rows).map(move |y| (x, y))) {
            let left_edge = (is_inside(x.wrapping_sub(1), y), cells.corner(x, y + 1));
            let top_edge = (is_inside(x, y.wrapping_sub(1)), cells.corner(x + 1, y));
            for (neighbour_is_inside, end) in [left_edge, top_edge] {
                if is_inside(x, y) != neighbour_is_inside {
                    self.background.push(Primitive::PolyLine {
                        points: vec![cells.corner(x, y), end],
                        stroke: BLUE.into(),
                        stroke_width: WIDTH,
                        stroke_dasharray: None,
                    });
                }
            }
        }
        self.line([], BLUE, WIDTH, legend);
    }

    fn into_scene(self) -> Scene {
        let Self { mut layout, plots, area: (width, height), background } = self;
        let legend = collect_legend_entries(&plots);
        if !legend.is_empty() {
            layout = layout.with_legend_entries(legend).with_legend_box(false);
            layout.legend_position = LegendPosition::OutsideBottomColumns;
        }
        // The margins are even, for the reason given at `PNG_SCALE`. The bottom one holds the legend.
        // Narrow axes get a wider left margin, so that a long title still fits.
        let spare = 2.0 * ((480.0 - width).max(0.0) / 2.0).ceil();
        let (left, top) = (spare + if layout.suppress_y_ticks { 10.0 } else { 100.0 }, 48.0);
        let right = if layout.show_colorbar { 110.0 } else { 30.0 };
        layout = layout.with_force_margins(left, right).with_width(left + width + right);
        let bottom = 2.0 * (ComputedLayout::from_layout(&layout).margin_bottom / 2.0).ceil();
        layout = layout.with_force_margins_y(top, bottom).with_height(top + height + bottom);

        let mut scene = render_multiple(plots, layout);
        // kuva numbers its clipping paths with a counter that the whole process shares, so the same
        // figure would not give the same SVG twice. Lines are clamped instead.
        scene.defs.clear();
        scene.elements.retain(|e| !matches!(e, Primitive::ClipStart { .. } | Primitive::ClipEnd));
        scene.elements.splice(..0, moved(background, left + width / 2.0, top + height / 2.0));
        scene
    }
}

/// A grid of square cells in the centre of a [`Panel`], with row 0 at the top.
#[derive(Clone, Copy)]
pub struct Cells {
    pub columns: usize,
    pub rows: usize,
    /// The side of a cell, which is an even number of pixels.
    pub side: f64,
}

impl Cells {
    /// The width and height of the grid, in pixels.
    pub fn size(self) -> (f64, f64) {
        (self.columns as f64 * self.side, self.rows as f64 * self.side)
    }

    /// The top left corner of a cell, in pixels from the grid's centre.
    fn corner(self, column: usize, row: usize) -> (f64, f64) {
        let (width, height) = self.size();
        (column as f64 * self.side - width / 2.0, row as f64 * self.side - height / 2.0)
    }
}

fn moved(elements: Vec<Primitive>, right: f64, down: f64) -> impl Iterator<Item = Primitive> {
    let transform = Some(format!("translate({right},{down})"));
    let start = Primitive::GroupStart { transform, title: None, extra_attrs: None };
    [start].into_iter().chain(elements).chain([Primitive::GroupEnd])
}

/// The bytes of a file that shows the panels in rows of `columns`.
pub fn render(panels: Vec<Panel>, columns: usize, format: PlotFormat) -> Result<Vec<u8>> {
    let scenes: Vec<Scene> = panels.into_iter().map(Panel::into_scene).collect();
    let (width, height) = scenes.iter().fold((0.0, 0.0), |(width, height), scene| {
        (scene.width.max(width), scene.height.max(height))
    });
    let rows = scenes.len().div_ceil(columns);
    let mut figure = Scene::new(width * columns as f64, height * rows as f64);
    figure.font_family = Some("DejaVu Sans, sans-serif".into());
    for (index, scene) in scenes.into_iter().enumerate() {
        let (column, row) = ((index % columns) as f64, (index / columns) as f64);
        figure.elements.extend(moved(scene.elements, column * width, row * height));
    }
    let failed =
        |cause| Error::Output { target: "the plot".into(), source: std::io::Error::other(cause) };
    match format {
        PlotFormat::Svg => Ok(SvgBackend::new().render_scene(&figure).into_bytes()),
        PlotFormat::Png => {
            RasterBackend::new().with_scale(PNG_SCALE).render_scene(&figure).map_err(failed)
        }
    }
}

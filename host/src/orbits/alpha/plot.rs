//! A polar plot of each station's sky, with the density of satellites and the geostationary arc.

use super::Study;
use crate::Result;
use crate::files::plot::{self, Cells, ColourScale, Panel, PlotFormat, RED};
use crate::orbits::Site;
use kuva::plot::PolarPlot;
use kuva::prelude::{TextAnnotation, TickFormat};
use samebits_kernels::alpha::{SKY_CELLS, sky_point};
use samebits_kernels::arc::Station;
use samebits_kernels::math::{sin, sin_cos_degrees, sqrt};
use std::sync::Arc;

/// The most stations in one plot.
pub const MAX_PLOTTED: usize = 16;

const SIDE: usize = SKY_CELLS as usize;
const CELLS: Cells = Cells { columns: SIDE, rows: SIDE, side: 4.0 };

/// Draws a panel for each station. `skies` has each station's counts of sightings, in the cells of
/// [`sky_point`] and in rows from the south-west.
pub(super) fn draw_skies(study: &Study, skies: &[Vec<u64>], format: PlotFormat) -> Result<Vec<u8>> {
    let panel = |(site, counts): (&Site, &Vec<u64>)| {
        let mut panel = polar_axes(site);
        add_density(&mut panel, counts, study.fleet().times().count());
        add_arc(&mut panel, site);
        if study.min_elevation_deg() > 0.0 {
            panel.line(ring(study.min_elevation_deg()), "#404040", 1.0, "minimum elevation");
        }
        panel
    };
    let columns = skies.len().saturating_sub(1).isqrt() + 1;
    plot::render(study.sites().iter().zip(skies).map(panel).collect(), columns, format)
}

/// The circle of one elevation.
fn ring(elevation_deg: f64) -> impl Iterator<Item = (f64, f64)> {
    let radius = 1.0 - elevation_deg / 90.0;
    (0..=180)
        .map(|i| sin_cos_degrees(2.0 * f64::from(i)))
        .map(move |(x, y)| (radius * x, radius * y))
}

/// An empty sky with north up, in the coordinates of [`sky_point`]: the horizon is the unit circle.
fn polar_axes(site: &Site) -> Panel {
    // kuva leaves 30 pixels around a polar plot, for the labels of its spokes.
    let side = CELLS.size().0 + 2.0 * 30.0;
    let edge = side / CELLS.size().0;
    let title = format!("The sky of {}", plot::label(&site.name));
    let mut panel = Panel::new(title, (side, side), (-edge, edge), (-edge, edge));
    // Its rings are labelled outwards, whereas elevation rises inwards.
    let grid = PolarPlot::new().with_r_max(1.0).with_r_grid_lines(3).with_r_labels(false);
    panel.plots.push(grid.with_theta_divisions(4).into());
    panel.line(ring(0.0), "black", 1.2, "");
    let ring_label = |elevation: f64| {
        TextAnnotation::new(format!("{elevation}°"), 0.06, 0.94 - elevation / 90.0)
    };
    let compass = |azimuth: f64| ["N", "E", "S", "W"][(azimuth / 90.0) as usize % 4].into();
    let layout = &mut panel.layout;
    layout.annotations = vec![ring_label(30.0), ring_label(60.0)];
    layout.x_tick_format = TickFormat::Custom(Arc::new(compass));
    layout.theme.grid_color = "#909090".into();
    // The Cartesian axes only place the curves, and are hidden.
    (layout.suppress_x_ticks, layout.suppress_y_ticks) = (true, true);
    (layout.show_grid, layout.theme.axis_color) = (false, "none".into());
    panel
}

/// Paints the mean number of satellites per square degree.
fn add_density(panel: &mut Panel, counts: &[u64], steps: u64) {
    const CELL_DEG: f64 = 180.0 / SIDE as f64;
    let from_zenith = |index: usize| ((index as f64 + 0.5) * CELL_DEG - 90.0).to_radians();
    let density = |(cell, &count): (usize, &u64)| {
        let (east, north) = (from_zenith(cell % SIDE), from_zenith(cell / SIDE));
        let zenith = sqrt(east * east + north * north);
        // The projection is azimuthal equidistant: it enlarges areas by z / sin z at zenith angle z.
        count as f64 / steps as f64 / (CELL_DEG * CELL_DEG * sin(zenith) / zenith)
    };
    let densities: Vec<f64> = counts.iter().enumerate().map(density).collect();
    let greatest = densities.iter().copied().fold(0.0, f64::max);
    let scale = ColourScale::progressive(colorous::YELLOW_GREEN_BLUE, greatest, 6);
    panel.paint(CELLS, |column, row| {
        let density = densities[(SIDE - 1 - row) * SIDE + column];
        (density > 0.0).then(|| scale.colour(density))
    });
    panel.colour_bar(&scale, "mean satellites per square degree");
}

fn add_arc(panel: &mut Panel, site: &Site) {
    let station = Station::new(site.horizon);
    if station.sees_arc() {
        let points = (-100..=100).map(|i| station.arc_point(f64::from(i) / 100.0));
        let points = points.map(|point| sky_point(site.horizon.east_north_up(point)).into());
        panel.line(points, RED, 2.5, "geostationary arc");
    } else {
        panel.line([], RED, 2.5, "the geostationary arc is below the horizon");
    }
}

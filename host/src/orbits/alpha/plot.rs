//! Each station's sky, with the arc and the density of sightings.

use super::Study;
use crate::Result;
use crate::files::{Picture, PlotFormat, printable};
use crate::orbits::Site;
use samebits_kernels::alpha::{SKY_CELLS, sky_point};
use samebits_kernels::arc::Station;
use samebits_kernels::math::{sin, sin_cos_degrees, sqrt};
use std::f64::consts::FRAC_PI_2;

/// The most stations in one picture.
pub const MAX_PLOTTED: usize = 16;

const CELL: f64 = 4.0;
const RADIUS: f64 = CELL * (SKY_CELLS / 2) as f64;
const PANEL: (f64, f64) = (2.0 * RADIUS + 128.0, 2.0 * RADIUS + 188.0);
const ARC_COLOUR: &str = "#d81b3c";

/// Draws a panel for each station.
pub(super) fn draw_skies(study: &Study, skies: &[Vec<u64>], format: PlotFormat) -> Result<Vec<u8>> {
    let sites = study.sites();
    let across = sites.len().min((sites.len() - 1).isqrt() + 1);
    let mut picture =
        Picture::new(PANEL.0 * across as f64, PANEL.1 * sites.len().div_ceil(across) as f64);
    for (i, (site, counts)) in sites.iter().zip(skies).enumerate() {
        // Each panel is drawn from its zenith, north up.
        picture.origin =
            (PANEL.0 * ((i % across) as f64 + 0.5), PANEL.1 * (i / across) as f64 + RADIUS + 84.0);
        density(&mut picture, counts, study.fleet().times().count());
        grid(&mut picture, study.min_elevation_deg());
        arc(&mut picture, site);
    }
    picture.render(format)
}

fn density(picture: &mut Picture, counts: &[u64], steps: u64) {
    let side = SKY_CELLS as usize;
    let corner = |i: usize| ((i % side) as f64 * CELL - RADIUS, (i / side) as f64 * CELL - RADIUS);
    // Satellites in a square degree at the average instant. The map stretches cells along the horizon.
    let density = |(i, &count): (usize, &u64)| {
        let (x, y) = (corner(i).0 + CELL / 2.0, corner(i).1 + CELL / 2.0);
        let zenith = sqrt(x * x + y * y) / RADIUS * FRAC_PI_2;
        let width = 90.0 * CELL / RADIUS;
        count as f64 / steps as f64 / (width * width * sin(zenith) / zenith)
    };
    let densities: Vec<f64> = counts.iter().enumerate().map(density).collect();
    let most = densities.iter().copied().fold(0.0, f64::max);
    // A cube root shows the thin sky overhead as well as the crowded horizon.
    let shade = |share: f64| colorous::YELLOW_GREEN_BLUE.eval_continuous(0.05 + 0.9 * share);
    for (i, &density) in densities.iter().enumerate().filter(|(_, density)| **density > 0.0) {
        picture.block(corner(i), (CELL, CELL), shade(samebits_kernels::math::cbrt(density / most)));
    }

    let labels = [0.0, most / 8.0, most]
        .map(|value| if value == 0.0 { "0".into() } else { format!("{value:.1e}") });
    picture.key((0.0, -RADIUS - 48.0), shade, labels, "mean satellites per square degree");
}

fn grid(picture: &mut Picture, min_elevation_deg: f64) {
    let ring = |elevation: f64| {
        let radius = RADIUS * (1.0 - elevation / 90.0);
        (0..=180)
            .map(move |i| sin_cos_degrees(2.0 * f64::from(i)))
            .map(move |(x, y)| (radius * x, radius * y))
    };
    for (name, (x, y)) in
        [("N", (0.0, 1.0)), ("E", (1.0, 0.0)), ("S", (0.0, -1.0)), ("W", (-1.0, 0.0))]
    {
        picture.line([(0.0, 0.0), (RADIUS * x, RADIUS * y)], "#909090", 0.6);
        picture.text(((RADIUS + 16.0) * x, (RADIUS + 14.0) * y - 5.0), name, 15, "black");
    }
    for elevation in [30.0, 60.0] {
        picture.line(ring(elevation), "#909090", 0.6);
        picture.text(
            (16.0, RADIUS * (1.0 - elevation / 90.0) - 14.0),
            &format!("{elevation}°"),
            12,
            "#303030",
        );
    }
    picture.line(ring(0.0), "black", 1.2);
    if min_elevation_deg > 0.0 {
        picture.line(ring(min_elevation_deg), "#404040", 1.0);
    }
}

fn arc(picture: &mut Picture, site: &Site) {
    let station = Station::new(site.horizon);
    let name: String = printable(&site.name).chars().take(44).collect();
    picture.text((0.0, RADIUS + 58.0), &format!("The sky of {name}"), 17, "black");
    let legend = if station.sees_arc() {
        "geostationary arc"
    } else {
        "the geostationary arc is below the horizon"
    };
    picture.text((0.0, RADIUS + 38.0), legend, 13, ARC_COLOUR);
    if station.sees_arc() {
        let points = (-100..=100).map(|i| station.arc_point(f64::from(i) / 100.0));
        let points = points.map(|point| sky_point(site.horizon.east_north_up(point)));
        picture.line(points.map(|[x, y]| (RADIUS * x, RADIUS * y)), ARC_COLOUR, 2.5);
    }
}

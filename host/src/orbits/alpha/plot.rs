//! Each station's sky, with the arc and the density of sightings.

use super::Study;
use crate::error::require;
use crate::files::printable;
use crate::orbits::Site;
use crate::{Device, Error, Result};
use kuva::backend::raster::RasterBackend;
use kuva::backend::svg::SvgBackend;
use kuva::render::color::Color;
use kuva::render::render::{Primitive, Scene, TextAnchor};
use samebits_kernels::alpha::{SKY_CELLS, sky_point};
use samebits_kernels::arc::Station;
use samebits_kernels::math::{sin, sin_cos_degrees, sqrt};
use std::f64::consts::FRAC_PI_2;
use std::path::Path;

/// The most stations in one picture.
pub const MAX_PLOTTED: usize = 16;

const CELL: f64 = 4.0;
const RADIUS: f64 = CELL * (SKY_CELLS / 2) as f64;
const PANEL: (f64, f64) = (2.0 * RADIUS + 128.0, 2.0 * RADIUS + 188.0);
const ARC_COLOUR: &str = "#d81b3c";

/// How a picture is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlotFormat {
    /// Pixels.
    Png,
    /// Vectors.
    Svg,
}

impl PlotFormat {
    /// The format of a file's extension.
    pub fn of(path: &Path) -> Result<Self> {
        match path.extension().map(|extension| extension.to_ascii_lowercase()) {
            Some(extension) if extension == "png" => Ok(Self::Png),
            Some(extension) if extension == "svg" => Ok(Self::Svg),
            _ => Err(Error::in_file(path, "a plot must end in .png or .svg")),
        }
    }
}

/// Draws a panel for each station. `progress` is told the steps done so far.
pub fn plot_skies(
    device: &Device,
    study: &Study,
    format: PlotFormat,
    progress: impl FnMut(u64),
) -> Result<Vec<u8>> {
    let sites = study.sites();
    require!(sites.len() <= MAX_PLOTTED, "a plot shows at most {MAX_PLOTTED} stations");
    let across = sites.len().min((sites.len() - 1).isqrt() + 1);
    let mut scene =
        Scene::new(PANEL.0 * across as f64, PANEL.1 * sites.len().div_ceil(across) as f64);
    scene.font_family = Some("DejaVu Sans, sans-serif".into());
    for (i, (site, counts)) in sites.iter().zip(study.sky_counts(device, progress)?).enumerate() {
        let centre =
            (PANEL.0 * ((i % across) as f64 + 0.5), PANEL.1 * (i / across) as f64 + RADIUS + 84.0);
        let mut panel = Panel { scene: &mut scene, centre };
        panel.density(&counts, study.fleet().times().count());
        panel.grid(study.min_elevation_deg());
        panel.arc(site);
    }
    match format {
        PlotFormat::Svg => Ok(SvgBackend::new().render_scene(&scene).into_bytes()),
        PlotFormat::Png => {
            (RasterBackend::new().with_scale(1.5).render_scene(&scene)).map_err(|cause| {
                Error::Output { target: "the plot".into(), source: std::io::Error::other(cause) }
            })
        }
    }
}

/// One station's part of the picture. Its coordinates are pixels from the zenith, north up.
struct Panel<'a> {
    scene: &'a mut Scene,
    centre: (f64, f64),
}

impl Panel<'_> {
    fn density(&mut self, counts: &[u64], steps: u64) {
        let side = SKY_CELLS as usize;
        let corner =
            |i: usize| ((i % side) as f64 * CELL - RADIUS, (i / side) as f64 * CELL - RADIUS);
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
            self.block(
                corner(i),
                (CELL, CELL),
                shade(samebits_kernels::math::cbrt(density / most)),
            );
        }

        let (bottom, pieces) = (-RADIUS - 48.0, 64);
        for piece in 0..pieces {
            let left = CELL * f64::from(piece) - RADIUS / 2.0;
            self.block(
                (left, bottom),
                (CELL, 12.0),
                shade((f64::from(piece) + 0.5) / f64::from(pieces)),
            );
        }
        for (x, value) in [(-0.5, 0.0), (0.0, most / 8.0), (0.5, most)] {
            let label = if value == 0.0 { "0".into() } else { format!("{value:.1e}") };
            self.text((x * RADIUS, bottom - 16.0), &label, 12, "black");
        }
        self.text((0.0, bottom - 36.0), "mean satellites per square degree", 13, "black");
    }

    fn grid(&mut self, min_elevation_deg: f64) {
        let ring = |elevation: f64| {
            let radius = RADIUS * (1.0 - elevation / 90.0);
            (0..=180)
                .map(move |i| sin_cos_degrees(2.0 * f64::from(i)))
                .map(move |(x, y)| (radius * x, radius * y))
        };
        for (name, (x, y)) in
            [("N", (0.0, 1.0)), ("E", (1.0, 0.0)), ("S", (0.0, -1.0)), ("W", (-1.0, 0.0))]
        {
            self.line([(0.0, 0.0), (RADIUS * x, RADIUS * y)], "#909090", 0.6);
            self.text(((RADIUS + 16.0) * x, (RADIUS + 14.0) * y - 5.0), name, 15, "black");
        }
        for elevation in [30.0, 60.0] {
            self.line(ring(elevation), "#909090", 0.6);
            self.text(
                (16.0, RADIUS * (1.0 - elevation / 90.0) - 14.0),
                &format!("{elevation}°"),
                12,
                "#303030",
            );
        }
        self.line(ring(0.0), "black", 1.2);
        if min_elevation_deg > 0.0 {
            self.line(ring(min_elevation_deg), "#404040", 1.0);
        }
    }

    fn arc(&mut self, site: &Site) {
        let station = Station::new(site.horizon);
        let name: String = printable(&site.name).chars().take(44).collect();
        self.text((0.0, RADIUS + 58.0), &format!("The sky of {name}"), 17, "black");
        let legend = if station.sees_arc() {
            "geostationary arc"
        } else {
            "the geostationary arc is below the horizon"
        };
        self.text((0.0, RADIUS + 38.0), legend, 13, ARC_COLOUR);
        if station.sees_arc() {
            let points = (-100..=100).map(|i| station.arc_point(f64::from(i) / 100.0));
            let points = points.map(|point| sky_point(site.horizon.east_north_up(point)));
            self.line(points.map(|[x, y]| (RADIUS * x, RADIUS * y)), ARC_COLOUR, 2.5);
        }
    }

    fn place(&self, (x, y): (f64, f64)) -> (f64, f64) {
        (self.centre.0 + x, self.centre.1 - y)
    }

    fn block(
        &mut self,
        (left, bottom): (f64, f64),
        (width, height): (f64, f64),
        colour: colorous::Color,
    ) {
        let (x, y) = self.place((left, bottom + height));
        let fill = Color::Rgb(colour.r, colour.g, colour.b);
        self.scene.add(Primitive::Rect {
            x,
            y,
            width,
            height,
            fill,
            stroke: None,
            stroke_width: None,
            opacity: None,
        });
    }

    fn line(
        &mut self,
        points: impl IntoIterator<Item = (f64, f64)>,
        colour: &str,
        stroke_width: f64,
    ) {
        let points = points.into_iter().map(|point| self.place(point)).collect();
        self.scene.add(Primitive::PolyLine {
            points,
            stroke: colour.into(),
            stroke_width,
            stroke_dasharray: None,
        });
    }

    fn text(&mut self, at: (f64, f64), text: &str, size: u32, colour: &str) {
        let (x, y) = self.place(at);
        // kuva would read what stands between two dollar signs as a formula.
        let (content, color) = (text.replace('$', "\\$"), Some(colour.into()));
        self.scene.add(Primitive::Text {
            x,
            y,
            content,
            size,
            anchor: TextAnchor::Middle,
            rotate: None,
            bold: false,
            color,
        });
    }
}

//! Pictures of blocks, lines and text.

use crate::{Error, Result};
use kuva::backend::raster::RasterBackend;
use kuva::backend::svg::SvgBackend;
use kuva::render::color::Color;
use kuva::render::render::{Primitive, Scene, TextAnchor};
use std::path::Path;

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

/// Points are pixels right of and above the origin. Blocks on even pixels leave no seams.
pub struct Picture {
    scene: Scene,
    /// In pixels from the top left.
    pub origin: (f64, f64),
}

impl Picture {
    pub fn new(width: f64, height: f64) -> Self {
        let mut scene = Scene::new(width, height);
        scene.font_family = Some("DejaVu Sans, sans-serif".into());
        Self { scene, origin: (0.0, height) }
    }

    fn place(&self, (x, y): (f64, f64)) -> (f64, f64) {
        (self.origin.0 + x, self.origin.1 - y)
    }

    pub fn block(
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

    pub fn line(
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

    /// Centred above a point.
    pub fn text(&mut self, at: (f64, f64), text: &str, size: u32, colour: &str) {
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

    /// A bar of 256 pixels centred on a point, with labels under its ends and middle, and a caption.
    pub fn key(
        &mut self,
        (x, y): (f64, f64),
        shade: impl Fn(f64) -> colorous::Color,
        labels: [String; 3],
        caption: &str,
    ) {
        for piece in (0..64).map(f64::from) {
            self.block((x - 128.0 + 4.0 * piece, y), (4.0, 12.0), shade((piece + 0.5) / 64.0));
        }
        for (offset, label) in [-128.0, 0.0, 128.0].into_iter().zip(labels) {
            self.text((x + offset, y - 16.0), &label, 12, "black");
        }
        self.text((x, y - 36.0), caption, 13, "black");
    }

    pub fn render(&self, format: PlotFormat) -> Result<Vec<u8>> {
        let failed = |cause| Error::Output {
            target: "the plot".into(),
            source: std::io::Error::other(cause),
        };
        match format {
            PlotFormat::Svg => Ok(SvgBackend::new().render_scene(&self.scene).into_bytes()),
            PlotFormat::Png => {
                RasterBackend::new().with_scale(1.5).render_scene(&self.scene).map_err(failed)
            }
        }
    }
}

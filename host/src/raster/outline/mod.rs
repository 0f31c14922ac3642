//! Outlines drawn in a geographic information system (GIS), read as the cells that they enclose.

mod fill;
mod geojson;

use super::crs::utm_zone;
use super::{Grid, first_nonblank_byte, shell_word};
use crate::files::read_text;
use crate::{Error, Result};
use std::path::Path;

const MAX_MEGABYTES: u64 = 32;

/// Closed rings of points `[x, y]`: the outer boundary, and any holes.
type Polygon = Vec<Vec<[f64; 2]>>;

/// What an outline covers of a grid, and of that grid continued beyond its edges.
pub struct Footprint {
    /// For each cell, whether its centre is inside.
    pub inside: Vec<bool>,
    /// How many centres beyond the edges are inside.
    pub cells_off_map: usize,
}

/// Whether a file starts as a JSON object does.
pub fn is_geojson(path: &Path) -> Result<bool> {
    Ok(first_nonblank_byte(path)? == Some(b'{'))
}

/// Reads the polygons of a GeoJSON file, and finds the cells whose centres are inside any of them.
pub fn read_footprint(path: &Path, grid: &Grid) -> Result<Footprint> {
    grid.check()?;
    let text = read_text(path, MAX_MEGABYTES)?;
    cells(&text, grid, &shell_word(path)).map_err(|cause| Error::in_file(path, cause))
}

fn cells(text: &str, grid: &Grid, file: &str) -> Result<Footprint, String> {
    let (polygons, crs) = geojson::parse(text)?;
    let [west, south, east, north] = bounds(&polygons).ok_or("it holds no polygon")?;
    let footprint = fill::footprint(&polygons, grid)?;
    let covers = footprint.inside.contains(&true);
    let cure = |source: &str, target: &str| {
        format!("convert it with `ogr2ogr {source}-t_srs {target} projected.geojson {file}`")
    };
    let could_be_degrees = west >= -180.0 && east <= 360.0 && south >= -90.0 && north <= 90.0;
    if !covers && could_be_degrees && !grid.crs.traits().degrees {
        let cure = if grid.crs.is_stated() {
            cure("-s_srs EPSG:4326 ", &grid.crs.as_option())
        } else {
            let zone = format!("EPSG:{}", utm_zone([west, south]));
            format!("if the DEM is in the local UTM zone, {}", cure("", &zone))
        };
        Err(format!("the outline is in longitude and latitude, not the DEM's coordinates; {cure}"))
    } else if crs.clearly_differs(grid) {
        let cure = cure("", &grid.crs.as_option());
        Err(format!("the outline is in {crs}, but the DEM is in {}; {cure}", grid.crs))
    } else if !covers {
        Err(format!(
            "the outline covers no cell of the map: it spans {west}, {south} to {east}, {north}, \
             and the map has {}",
            grid.describe()
        ))
    } else {
        Ok(footprint)
    }
}

/// The western, southern, eastern and northern limits of the polygons.
fn bounds(polygons: &[Polygon]) -> Option<[f64; 4]> {
    let boxes = polygons.iter().flatten().flatten().map(|&[x, y]| [x, y, x, y]);
    boxes.reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])])
}

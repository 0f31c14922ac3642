//! Elevation models: square cells, with distances and altitudes in metres.

use super::crs::{Traits, utm_zone};
use super::stored::{Scale, Stored};
use super::{Grid, Raster, ascii, no_data, shell_word};
use crate::{Error, Result};
use std::path::Path;

const FOOT_M: f64 = 0.3048;

impl Raster {
    /// Reads an ESRI ASCII grid or a GeoTIFF of altitudes, and refuses one that is not in metres.
    pub fn read_dem(path: &Path) -> Result<Self> {
        let stored = Stored::read(path)?;
        let (traits, file) = (stored.grid.crs.traits(), shell_word(path));
        // Altitudes come first, since reprojecting can lose the record of their unit.
        if let Some(fault) = altitude_fault(&stored, &traits, &file)
            .or_else(|| distance_fault(&stored, &traits, &file))
        {
            return Err(Error::in_file(path, fault));
        }
        let Stored { grid, mut values, scale, .. } = stored;
        no_data::to_altitudes(&mut values, &scale);
        if values.iter().all(|value| value.is_nan()) {
            return Err(Error::in_file(path, "every cell is no-data"));
        }
        Ok(Self { grid, values })
    }

    /// Reads a text file of one number for each cell. Marks of no data, as in a DEM, become NaN.
    pub fn read_headerless(path: &Path, grid: &Grid) -> Result<Vec<f64>> {
        grid.check()?;
        let mut values = ascii::read_headerless(path, grid)?;
        no_data::to_altitudes(&mut values, &Scale::default());
        Ok(values)
    }
}

fn altitude_fault(stored: &Stored, traits: &Traits, file: &str) -> Option<String> {
    let Scale { factor, offset, unit } = &stored.scale;
    let unit = unit.to_lowercase();
    let mut words = unit.split(|c: char| !c.is_alphabetic());
    let in_feet = words.any(|word| ["ft", "ftus", "foot", "feet"].contains(&word));
    let unit_m = traits.altitude_unit_m.filter(|&m| m != 1.0).or(in_feet.then_some(FOOT_M))?;
    let mut options = format!("-scale 0 1 {} {}", offset * unit_m, (offset + factor) * unit_m);
    if (*factor, *offset) != (1.0, 0.0) {
        options += " -a_scale 1 -a_offset 0";
    }
    if traits.altitude_unit_m.is_some() {
        let code = traits.code.map(|code| format!("EPSG:{code}"));
        options += &format!(" -a_srs {}", code.as_deref().unwrap_or("EPSG:HORIZONTAL_CODE"));
    }
    Some(format!(
        "the altitudes are in {}, not metres; convert them with \
         `gdal_translate -ot Float32 {options} {file} metres.tif`",
        unit_name(unit_m)
    ))
}

fn distance_fault(stored: &Stored, traits: &Traits, file: &str) -> Option<String> {
    let grid = &stored.grid;
    // Without a no-data value, the corners that warping adds would be ground at 0 m.
    let warp = |options: &str| {
        format!("`gdalwarp {options} -r bilinear -ot Float32 -dstnodata -9999 {file} warped.tif`")
    };
    let reproject = |source: &str, place: Option<[f64; 2]>| {
        let zone =
            place.map_or("EPSG:UTM_ZONE_CODE".into(), |place| format!("EPSG:{}", utm_zone(place)));
        format!("reproject it with {}", warp(&format!("{source}-t_srs {zone}")))
    };
    let place = traits.rough_longitude_latitude(grid.middle());
    if traits.degrees {
        Some(format!("the DEM is in degrees, not metres; {}", reproject("", place)))
    } else if traits.unit_m.is_none() && looks_like_degrees(grid) {
        Some(format!(
            "the DEM seems to be in degrees, not metres: it has {}; {}",
            grid.describe(),
            reproject("-s_srs EPSG:4326 ", Some(grid.middle()))
        ))
    } else if let Some(name) = traits.stretched {
        Some(format!("the DEM is in {name}, which stretches distances; {}", reproject("", place)))
    } else if let Some(unit_m) = traits.unit_m.filter(|unit_m| (unit_m - 1.0).abs() > 1e-4) {
        Some(format!(
            "the DEM is in {}, not metres; {}. If its altitudes are still in that unit, then run \
             `gdal_translate -scale 0 1 0 {unit_m} warped.tif metres.tif`",
            unit_name(unit_m),
            reproject("", place)
        ))
    } else {
        let cell = grid.cell.min(stored.cell_height);
        let cure = warp(&format!("-tr {cell} {cell}"));
        stored.misshapen().map(|fault| format!("{fault}; resample it with {cure}"))
    }
}

fn looks_like_degrees(grid: &Grid) -> bool {
    let [x, y] = grid.middle();
    grid.cell < 0.1 && (-180.0..=360.0).contains(&x) && y.abs() <= 90.0
}

fn unit_name(unit_m: f64) -> String {
    if (unit_m - FOOT_M).abs() < 1e-4 { "feet".into() } else { format!("units of {unit_m} m") }
}

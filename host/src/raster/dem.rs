//! Reading digital elevation models (DEMs), which must have square cells, and distances and
//! altitudes in metres.

use super::crs::{FOOT_M, Traits, utm_zone};
use super::stored::{Scale, Stored};
use super::{Grid, Raster, ascii, no_data, shell_word};
use crate::{Error, Result};
use std::path::Path;

/// The units other than the metre that a band may name, and their lengths in metres. Messages use
/// the first name of each.
const UNITS: [(&[&str], f64); 6] = [
    (&["feet", "foot", "ft", "ftus"], FOOT_M),
    (&["millimetres", "millimetre", "mm"], 0.001),
    (&["centimetres", "centimetre", "cm"], 0.01),
    (&["decimetres", "decimetre", "dm"], 0.1),
    (&["kilometres", "kilometre", "km"], 1000.0),
    (&["fathoms", "fathom"], 6.0 * FOOT_M),
];
/// The most that a projection may stretch or shrink distances anywhere on a DEM.
const MAX_DISTORTION: f64 = 0.02;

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
        let is_of_earth = traits.projection.is_some_and(|projection| projection.is_of_earth());
        let ground_m = if is_of_earth { no_data::EARTH_GROUND_M } else { no_data::ANY_GROUND_M };
        no_data::to_altitudes(&mut values, &scale, ground_m).map_err(|fault| {
            let cure = format!(
                "if they mean no-data, declare that; if they are centimetres, say, convert them \
                 with `gdal_translate -ot Float32 {} {file} metres.tif`",
                scaling_options(&scale, 0.01)
            );
            Error::in_file(path, format!("{fault}; {cure}"))
        })?;
        if values.iter().all(|value| value.is_nan()) {
            return Err(Error::in_file(path, "every cell is no-data"));
        }
        Ok(Self { grid, values })
    }

    /// Reads a text file that holds one number for each cell of `grid`, and no header. The no-data
    /// values that are recognised in a DEM become NaN.
    pub fn read_headerless(path: &Path, grid: &Grid) -> Result<Vec<f64>> {
        grid.check()?;
        let mut values = ascii::read_headerless(path, grid)?;
        no_data::to_altitudes(&mut values, &Scale::default(), no_data::ANY_GROUND_M)
            .map_err(|fault| Error::in_file(path, fault))?;
        Ok(values)
    }
}

/// The options of `gdal_translate` that apply a scale and then multiply by `factor`.
fn scaling_options(scale: &Scale, factor: f64) -> String {
    let [zero, one] = [scale.offset, scale.offset + scale.factor].map(|value| value * factor + 0.0);
    // Setting the scale also drops the name of the unit.
    format!("-scale 0 1 {zero} {one} -a_scale 1 -a_offset 0")
}

/// If the values are not altitudes in metres, a message with the command that converts them.
fn altitude_fault(stored: &Stored, traits: &Traits, file: &str) -> Option<String> {
    let unit = stored.scale.unit.to_lowercase().replace("meter", "metre");
    let has_word =
        |names: &[&str]| unit.split(|c: char| !c.is_alphabetic()).any(|w| names.contains(&w));
    let of_band = UNITS.iter().find(|(names, _)| has_word(names)).map(|&(_, metres)| metres);
    let unit_m = traits.altitude_unit_m.filter(|&metres| metres != 1.0).or(of_band);
    let (fault, factor) = if traits.depths || has_word(&["depth"]) {
        ("the values are depths, not altitudes".into(), -unit_m.unwrap_or(1.0))
    } else {
        (format!("the altitudes are in {}, not metres", unit_name(unit_m?)), unit_m?)
    };
    let mut options = scaling_options(&stored.scale, factor);
    if traits.altitude_unit_m.is_some() || traits.depths {
        let code = traits.code.map(|code| format!("EPSG:{code}"));
        options += &format!(" -a_srs {}", code.as_deref().unwrap_or("EPSG:HORIZONTAL_CODE"));
    }
    let command = format!("gdal_translate -ot Float32 {options} {file} metres.tif");
    Some(format!("{fault}; convert them with `{command}`"))
}

/// If the cells are not squares of true metres, a message with the command that warps them.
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
    let place = traits.longitude_latitude(grid.middle());
    if traits.degrees {
        Some(format!("the DEM is in degrees, not metres; {}", reproject("", place)))
    } else if traits.unit_m.is_none() && looks_like_degrees(grid) {
        Some(format!(
            "the DEM seems to be in degrees, not metres: it has {}; {}",
            grid.describe(),
            reproject("-s_srs EPSG:4326 ", Some(grid.middle()))
        ))
    } else if let Some(unit_m) = traits.unit_m.filter(|unit_m| (unit_m - 1.0).abs() > 1e-4) {
        Some(format!(
            "the DEM is in {}, not metres; {}. If its altitudes are still in that unit, then run \
             `gdal_translate -scale 0 1 0 {unit_m} warped.tif metres.tif`",
            unit_name(unit_m),
            reproject("", place)
        ))
    } else if let Some(scale) =
        traits.worst_scale(grid).filter(|scale| (scale - 1.0).abs() > MAX_DISTORTION)
    {
        Some(format!(
            "the DEM's projection ({}) distorts distances: a metre on the ground is {scale:.3} m \
             on the map; {}",
            grid.crs,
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
    let known = UNITS.iter().find(|(_, metres)| (unit_m / metres - 1.0).abs() < 1e-4);
    known.map_or_else(|| format!("units of {unit_m} m"), |(names, _)| names[0].into())
}

//! Maps and outlines. GDAL 3.6 and 3.13 made the maps in `data/raster` from invented numbers.

/// The bytes of a GeoTIFF in `data/raster`.
macro_rules! tif {
    ($name:literal) => {
        &include_bytes!(concat!("../../data/raster/", $name, ".tif"))[..]
    };
}

mod as_gdal;
mod ascii;
mod geotiff;
mod outline;
mod resample;
mod write;

use crate::support::{Folder, Suite, bits};
use anyhow::Result;
use samebits::raster::{Crs, Grid, Raster};

pub fn register(suite: &mut Suite) {
    ascii::register(suite);
    as_gdal::register(suite);
    geotiff::register(suite);
    outline::register(suite);
    resample::register(suite);
    write::register(suite);
}

const NAN: f64 = f64::NAN;

/// As ArcGIS writes EPSG:32633.
const UTM_33: &str = r#"PROJCS["WGS_1984_UTM_Zone_33N",GEOGCS["GCS_WGS_1984",DATUM["D_WGS_1984",SPHEROID["WGS_1984",6378137.0,298.257223563]],PRIMEM["Greenwich",0.0],UNIT["Degree",0.0174532925199433]],PROJECTION["Transverse_Mercator"],PARAMETER["False_Easting",500000.0],PARAMETER["False_Northing",0.0],PARAMETER["Central_Meridian",15.0],PARAMETER["Scale_Factor",0.9996],PARAMETER["Latitude_Of_Origin",0.0],UNIT["Meter",1.0]]"#;

fn grid(columns: usize, rows: usize, crs: Crs) -> Grid {
    Grid { columns, rows, west: 500_000.0, south: 4_170_000.0, cell: 10.0, crs }
}

/// Reads a DEM from a file whose name does not tell its format.
fn dem(bytes: impl AsRef<[u8]>) -> Result<Raster> {
    Ok(Raster::read_dem(&Folder::new()?.write("map.stt", bytes)?)?)
}

#[track_caller]
fn assert_same(found: &[f64], expected: &[f64]) {
    assert!(bits(found) == bits(expected), "{found:?}\nis not\n{expected:?}");
}

#[track_caller]
fn assert_refused<T>(result: Result<T, impl Into<anyhow::Error>>, cause: &str) {
    let error: anyhow::Error =
        result.err().unwrap_or_else(|| panic!("not refused: {cause}")).into();
    let is_input = matches!(error.downcast_ref(), Some(samebits::Error::Input(_)));
    assert!(is_input && error.to_string().contains(cause), "`{cause}` is not in: {error}");
}

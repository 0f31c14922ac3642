//! Reading GeoTIFFs.

use super::{NAN, assert_refused, assert_same, dem, grid};
use crate::support::Suite;
use anyhow::{Context, Result};
use samebits::raster::Crs;

pub fn register(suite: &mut Suite) {
    suite.once(every_encoding_gives_the_same_map);
    suite.once(tiles_at_the_edge_are_read_whole);
    suite.once(a_matrix_places_a_map);
    suite.once(an_unfit_dem_names_the_cure);
    suite.once(a_size_that_the_file_cannot_hold_is_refused);
    suite.once(damage_is_an_error_and_never_a_panic);
}

/// The 20 × 18 altitudes of the larger files.
fn ground() -> Vec<f64> {
    let altitude = |row: i32, column: i32| f64::from(7 * column - 3 * row + column * row % 5);
    (0..360).map(|index| altitude(index / 20, index % 20)).collect()
}

/// The file with the first run of some bytes replaced.
fn patched(file: &[u8], from: &[u8], to: &[u8]) -> Result<Vec<u8>> {
    let at = file.windows(from.len()).position(|bytes| bytes == from).context("not found")?;
    Ok([&file[..at], to, &file[at + from.len()..]].concat())
}

fn every_encoding_gives_the_same_map() -> Result<()> {
    let mut expected = ground();
    expected[22] = NAN;
    // The second and the last have an undeclared mark in that cell.
    for file in [
        tif!("i16-lzw-strips"),
        tif!("i32-big-endian"),
        tif!("f32-tiles"),
        tif!("f64-bigtiff-point"),
        tif!("i16-scaled"),
    ] {
        let raster = dem(file)?;
        assert_eq!(raster.grid, grid(20, 18, Crs::epsg(32633)));
        assert_same(&raster.values, &expected);
    }
    Ok(())
}

fn tiles_at_the_edge_are_read_whole() -> Result<()> {
    let squares: Vec<_> = (0..360).map(|index| f64::from(index * index % 2)).collect();
    assert_eq!(dem(tif!("lzw-tiles"))?.values, squares);
    let mut expected = ground();
    expected[336..340].fill(NAN);
    expected[356..].fill(NAN);
    assert_same(&dem(tif!("sparse"))?.values, &expected);
    Ok(())
}

fn a_matrix_places_a_map() -> Result<()> {
    // GDAL writes a matrix only for a rotated map, so this one is turned upright.
    let bytes = |steps: [f64; 6]| steps.map(f64::to_le_bytes).concat();
    let rotated = bytes([8.0, 6.0, 0.0, 500_000.0, 6.0, -8.0]);
    let upright = bytes([10.0, 0.0, 0.0, 500_000.0, 0.0, -10.0]);
    let raster = dem(patched(tif!("rotated"), &rotated, &upright)?)?;
    assert_eq!((raster.grid.centre(0), raster.grid.cell), ([500_005.0, 4_170_175.0], 10.0));
    assert_eq!(raster.values, [1.0, 2.0, 3.0, 4.0]);
    Ok(())
}

fn an_unfit_dem_names_the_cure() -> Result<()> {
    for (file, cause, cure) in [
        (tif!("degrees"), "map.stt: the DEM is in degrees", "`gdalwarp -t_srs EPSG:32719 "),
        (tif!("web-mercator"), "(EPSG:3857) distorts distances", "`gdalwarp -t_srs EPSG:32633 "),
        (tif!("feet"), "the DEM is in feet", "`gdalwarp -t_srs EPSG:32610 "),
        (
            tif!("vertical-feet"),
            "altitudes are in feet",
            "0.3048006096012192 -a_scale 1 -a_offset 0 -a_srs EPSG:26910 ",
        ),
        (tif!("band-in-feet"), "altitudes are in feet", "-scale 0 1 0 0.3048 "),
        (tif!("depths"), "the values are depths", "-scale 0 1 0 -1 "),
        // The scales are PROJ's.
        (tif!("pacific-mercator"), "ground is 1.787 m", "`gdalwarp -t_srs EPSG:32657 "),
        (tif!("custom-mercator"), "ground is 1.787 m", "`gdalwarp -t_srs EPSG:32657 "),
        (tif!("custom-polar"), "ground is 1.201 m", "`gdalwarp -t_srs EPSG:32632 "),
        (tif!("oblong"), "not square, but 10 by 20", "`gdalwarp -tr 10 10 "),
        (tif!("rotated"), "rotated", "`gdalwarp -tr 10 10 "),
        (tif!("two-bands"), "has 2 bands", "`gdal_translate -b 1 "),
        (tif!("masked"), "a mask marks", "-dstnodata -9999"),
    ] {
        assert_refused(dem(file), cause);
        assert_refused(dem(file), cure);
    }
    assert_refused(dem(tif!("colour")), "a colour image");
    Ok(())
}

fn a_size_that_the_file_cannot_hold_is_refused() -> Result<()> {
    // An entry of a directory: tag, type (3 is 16 bits, 4 is 32), count and value.
    let entry = |tag: u32, kind: u32, value: u32| {
        [tag | kind << 16, 1, value].map(u32::to_le_bytes).concat()
    };
    for (side, cause) in [(1_000_000, "over the limit"), (7000, "too short for its 49000000")] {
        let mut file = tif!("custom").to_vec();
        // The width, the height and the rows in a strip.
        for tag in [256, 257, 278] {
            file = patched(&file, &entry(tag, 3, 2), &entry(tag, 4, side))?;
        }
        assert_refused(dem(file), cause);
    }
    Ok(())
}

fn damage_is_an_error_and_never_a_panic() -> Result<()> {
    for file in [tif!("i16-lzw-strips"), tif!("f32-tiles")] {
        assert_refused(dem(&file[..file.len() / 2]), "cut short");
        for at in 0..file.len() {
            let mut damaged = file.to_vec();
            damaged[at] ^= 0x81;
            match dem(damaged) {
                Ok(raster) => assert_eq!(raster.values.len(), raster.grid.len()),
                refused => assert_refused(refused, "map.stt"),
            }
        }
    }
    Ok(())
}

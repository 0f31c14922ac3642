//! Reading ESRI ASCII grids.

use super::{NAN, UTM_33, assert_refused, assert_same, dem, grid};
use crate::support::{Folder, Suite};
use anyhow::Result;
use samebits::raster::{Crs, Grid, Raster};

pub fn register(suite: &mut Suite) {
    suite.once(a_grid_reads_alike_however_it_was_saved);
    suite.once(a_doubtful_grid_names_the_cause);
    suite.once(an_undeclared_mark_is_not_ground);
    suite.once(a_prj_file_must_be_in_metres);
    suite.once(a_layer_must_lie_on_the_dem);
    suite.once(a_headerless_grid_has_a_number_for_each_cell);
    suite.once(cells_and_places_correspond);
}

const HEADER: &str = "ncols 3\nnrows 2\nxllcorner 500000\nyllcorner 4170000\ncellsize 10\n";
const CELLS: &str = "NODATA_value -9999\n-9999 1.5 0\n-430.25 5 1200.125\n";

fn a_grid_reads_alike_however_it_was_saved() -> Result<()> {
    let text = format!("{HEADER}{CELLS}");
    let declared = |mark: &str, cell: &str| text.replacen("-9999", mark, 1).replace("-9999", cell);
    for text in [
        text.clone(),
        text.to_uppercase(),
        format!("\u{feff}{}", text.replace('\n', " \r\n").replace(' ', "\t").trim()),
        format!("cellsize 10\n{}", text.replace("cellsize 10", "")),
        text.replace("corner 500000", "center 500005").replace("corner 4170000", "center 4170005"),
        text.replace("cellsize 10", "dx 10\ndy 10.0"),
        text.replace("NODATA_value -9999\n", ""),
        text.replace("NODATA_value -9999\n-9999", "NaN"),
        text.replace('.', ","),
        text.replace(" 0\n", "\n0 ").replace(" 5 ", "\n\n5\n"),
        declared("nan", "-nan"),
        declared("null", "NULL"),
        declared("7", "7.00"),
        declared("-77.7", "-77.69999694824219"),
        declared("-3.40282e+38", "-3.4028234663852886e+38"),
    ] {
        let raster = dem(&text)?;
        assert_eq!(raster.grid, grid(3, 2, Crs::default()), "{text}");
        assert_same(&raster.values, &[NAN, 1.5, 0.0, -430.25, 5.0, 1200.125]);
    }
    Ok(())
}

fn a_doubtful_grid_names_the_cause() -> Result<()> {
    for (from, to, cause) in [
        (" 1200.125", "", "map.stt: the file ends after 5 values, short of the 6"),
        ("1200.125", "1200.125\n7", "line 9: there are more values than the 6"),
        ("1.5", "n/a", "line 7: `n/a` is not a number"),
        ("1.5", "inf", "line 7: `inf` is not a number"),
        ("1.5", "1,5,2", "line 7: `1,5,2` is not a number"),
        ("1200.125", "1,200", "line 8: `1,200` could be a decimal or thousands"),
        ("nrows 2\n", "", "the header has no `nrows`"),
        ("nrows 2", "nrows 2\nNROWS 2", "line 3: `nrows` is given twice"),
        ("nrows 2", "nrows 2.5", "not a positive whole number"),
        ("nrows 2", "nrows", "line 2: `nrows` has no value"),
        ("cellsize", "size", "line 5: `size` is not a number or a key"),
        ("cellsize 10", "cellsize -10", "the cell size is not a positive number"),
        ("500000", "nan", "corners are not finite"),
        ("3\nnrows 2", "1000000\nnrows 1000000", "over the limit of 50000000"),
        ("3\nnrows 2", "1e30\nnrows 1e30", "over the limit of 50000000"),
        ("cellsize 10", "dx 10\ndy 20", "10 by 20; resample it with `gdalwarp -tr 10 10 "),
        (
            "500000\nyllcorner 4170000\ncellsize 10",
            "-155.3\nyllcorner 19.4\ncellsize 0.0003",
            "`gdalwarp -s_srs EPSG:4326 -t_srs EPSG:32605 ",
        ),
        (HEADER, "x,y,z\n", "neither a GeoTIFF nor an ESRI ASCII grid"),
    ] {
        assert_refused(dem(format!("{HEADER}{CELLS}").replace(from, to)), cause);
    }
    assert_refused(dem(format!("{HEADER}{}", "-9999 ".repeat(6))), "every cell is no-data");
    assert_refused(dem(b"\x1f\x8b\x08\0\0\0\0\0"), "this is a gz file; unpack it");
    assert_refused(dem([0; 100_000]), "not a grid of numbers");
    Ok(())
}

fn an_undeclared_mark_is_not_ground() -> Result<()> {
    for mark in
        ["-9999", "-32768", "-32767", "-3.4e38", "1.70141e38", "-99999", "-999", "65535", "99999"]
    {
        let raster = dem(format!("{HEADER}NODATA_value 1\n{mark} 1 2 3 4 -5"))?;
        assert_same(&raster.values, &[NAN, NAN, 2.0, 3.0, 4.0, -5.0]);
    }
    for cells in ["29900 29950 30000 30050 30100 -9999", "1 2 3 -13000 -13100 -32768"] {
        assert_refused(dem(format!("{HEADER}{cells}")), "which cannot be metres");
    }
    let sea_floor = dem(format!("{HEADER}-999 -1003 -990 -99 -101 -10900"))?;
    assert_eq!(sea_floor.values, [-999.0, -1003.0, -990.0, -99.0, -101.0, -10900.0]);
    Ok(())
}

fn a_prj_file_must_be_in_metres() -> Result<()> {
    let folder = Folder::new()?;
    let path = folder.write("map.asc", format!("{HEADER}{CELLS}"))?;
    let heights = r#",VERTCS["NAVD88",VDATUM["NAVD88"],UNIT["Foot",0.3048]]"#;
    let depths = r#",VERTCS["MSL",VDATUM["MSL"],PARAMETER["Direction",-1.0],UNIT["Meter",1.0]]"#;
    let mercator = "15 0 0.0 /* meridian\n0 0 0.0 /* true scale\n0.0 /* easting\n0.0 /* northing";
    for (prj, cause) in [
        (UTM_33.replace(r#""Meter",1.0"#, r#""Foot",0.3048"#), "the DEM is in feet"),
        (format!("{UTM_33}{heights}"), "the altitudes are in feet"),
        (UTM_33.replace("0.9996", "0.9"), "a metre on the ground is 0.900 m"),
        (UTM_33.replace("500000.0", "-1500000.0"), "a metre on the ground is 1.049 m"),
        (format!("{UTM_33}{depths}"), "the values are depths"),
        (format!("Projection MERCATOR\nUnits METERS\nParameters\n{mercator}"), "is 1.223 m"),
        (r#"GEOGCS["GCS_WGS_1984",UNIT["Degree",0.017]]"#.into(), "the DEM is in degrees"),
        ("Projection UTM\nZone 10\nZunits FEET\nUnits METERS".into(), "the altitudes are in feet"),
        (UTM_33[..100].into(), "map.prj: this is not a coordinate system"),
        ("A[".repeat(100_000), "map.prj: this is not a coordinate system"),
    ] {
        folder.write("map.prj", prj)?;
        assert_refused(Raster::read_dem(&path), cause);
    }
    // Etna's slopes in decimetres are possible on Mars, but the CRS says that this is the Earth.
    folder.write("map.asc", format!("{HEADER}21000 21010 21020 21030 21040 21050"))?;
    folder.write("map.prj", UTM_33.replace("6378137.0", "3396190.0"))?;
    assert_eq!(Raster::read_dem(&path)?.values[0], 21_000.0);
    folder.write("map.prj", UTM_33)?;
    assert_refused(Raster::read_dem(&path), "such as 21000, which cannot be metres");
    Ok(())
}

fn a_layer_must_lie_on_the_dem() -> Result<()> {
    let (folder, like) = (Folder::new()?, grid(3, 2, Crs::epsg(32633)));
    folder.write("vents.prj", UTM_33)?;
    for mark in ["0", "255"] {
        let text = format!("{HEADER}NODATA_value {mark}\n0 1 {mark}\n2 nan -9999");
        let path = folder.write("vents.asc", text)?;
        assert_eq!(Raster::read_layer(&path, &like)?, [0.0, 1.0, 0.0, 2.0, 0.0, 0.0]);
    }
    let read = |like: Grid| Raster::read_layer(&folder.path("vents.asc"), &like);
    // ETRS89 is within a metre of WGS 84.
    assert_eq!(read(Grid { west: 500_004.0, ..grid(3, 2, Crs::epsg(25833)) })?[3], 2.0);
    for (like, cause) in [
        (grid(2, 3, Crs::default()), "500000, 4170000, but the DEM has 2 × 3 cells of 10"),
        (Grid { west: 500_010.0, ..like.clone() }, "corner at 500010, 4170000; fit it"),
        (Grid { south: 4_169_994.0, ..like.clone() }, "corner at 500000, 4169994; fit it"),
        // The Greek grid has zone 33's ellipsoid, and another meridian and datum.
        (grid(3, 2, Crs::epsg(2100)), "but the DEM is in EPSG:2100"),
        (Grid { cell: 10.01, ..like.clone() }, "the DEM has 3 × 2 cells of 10.01"),
        (
            Grid { south: 4_170_011.0, ..like },
            "`gdalwarp -t_srs EPSG:32633 -te 500000 4170011 500030 4170031 -ts 3 2 -r near ",
        ),
        (grid(3, 2, Crs::epsg(32632)), "in WGS_1984_UTM_Zone_33N, but the DEM is in EPSG:32632"),
        (grid(3, 2, Crs::epsg(32733)), "but the DEM is in EPSG:32733"),
        (grid(3, 2, Crs::epsg(23033)), "but the DEM is in EPSG:23033"),
    ] {
        assert_refused(read(like), cause);
    }
    Ok(())
}

fn a_headerless_grid_has_a_number_for_each_cell() -> Result<()> {
    let (folder, grid) = (Folder::new()?, grid(2, 2, Crs::default()));
    let read = |text| anyhow::Ok(Raster::read_headerless(&folder.write("z", text)?, &grid)?);
    assert_same(&read("0 -2.5\r\n-9999\t4")?, &[0.0, -2.5, NAN, 4.0]);
    assert_refused(read("1 2 3"), "ends after 3 values");
    assert_refused(read("1 2 3 4\n5"), "line 2: there are more values");
    assert_refused(read(HEADER), "line 1: `ncols` is not a number");
    Ok(())
}

fn cells_and_places_correspond() -> Result<()> {
    let grid = grid(3, 2, Crs::default());
    assert_eq!(grid.centre(2), [500_025.0, 4_170_015.0]);
    assert!((0..6).all(|index| grid.index_at(grid.centre(index)) == Some(index)));
    assert_eq!(grid.index_at([500_000.0, 4_170_000.0]), Some(3));
    for place in [[499_999.9, 4_170_005.0], [500_005.0, 4_170_020.0], [NAN, 4_170_005.0]] {
        assert_eq!(grid.index_at(place), None);
    }
    Ok(())
}

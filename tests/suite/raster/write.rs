//! Writing maps.

use super::{NAN, UTM_33, assert_refused, assert_same, dem, grid};
use crate::support::{Folder, Suite};
use anyhow::Result;
use samebits::files::Output;
use samebits::raster::{self, Crs, Format, Grid, Raster};
use serde_json::json;

pub fn register(suite: &mut Suite) {
    suite.once(a_map_reads_back_exactly);
    suite.once(no_data_is_never_a_real_value);
    suite.once(files_appear_when_finished_and_leave_no_stale_crs);
    suite.once(a_new_map_takes_no_sidecar_of_the_old);
    suite.once(a_crs_goes_only_where_it_can_be_carried);
    suite.once(a_crs_has_a_stable_json_form);
}

fn save(folder: &Folder, grid: &Grid, values: &[f64], format: Format) -> Result<()> {
    let outputs = raster::write(grid, values, format, &folder.path("map.1"))?;
    Ok(outputs.into_iter().try_for_each(Output::finish)?)
}

fn of_prj(text: &str) -> Result<Crs> {
    Ok(serde_json::from_value(json!({ "prj": text }))?)
}

fn a_map_reads_back_exactly() -> Result<()> {
    // Enough for several pieces of text, and several strips.
    let mut values: Vec<_> = (0..150_000).map(|index| f64::from(index).sin() * 3000.0).collect();
    values[..4].copy_from_slice(&[NAN, -0.0, 5e-324, 0.1 + 0.2]);
    for crs in [Crs::default(), Crs::epsg(32633), of_prj(UTM_33)?] {
        for format in [Format::Asc, Format::Tif] {
            let (folder, grid) = (Folder::new()?, grid(500, 300, crs.clone()));
            save(&folder, &grid, &values, format)?;
            let path = folder.path(&format!("map.1.{}", format.extension()));
            let raster = Raster::read_dem(&path)?;
            assert_eq!((&raster.grid, Format::of_file(&path)?), (&grid, format));
            assert_same(&raster.values, &values);
        }
    }
    let (folder, crs) = (Folder::new()?, Crs::epsg(4326));
    let world = Grid { columns: 2, rows: 1, west: -180.0, south: -90.0, cell: 180.0, crs };
    for (format, name) in [(Format::Asc, "map.1.asc"), (Format::Tif, "map.1.tif")] {
        save(&folder, &world, &[1.0, 2.0], format)?;
        assert_eq!(Raster::read_layer(&folder.path(name), &world)?, [1.0, 2.0]);
        assert_refused(Raster::read_dem(&folder.path(name)), "the DEM is in degrees");
    }
    Ok(())
}

fn no_data_is_never_a_real_value() -> Result<()> {
    let (folder, grid) = (Folder::new()?, grid(3, 1, Crs::default()));
    let header = "ncols 3\nnrows 1\nxllcorner 500000\nyllcorner 4170000\ncellsize 10\nNODATA_value";
    for (values, text) in [
        ([0.0, NAN, 1.5], "-9999\n0.0 -9999 1.5"),
        ([0.0, NAN, -9999.0], "-999999\n0.0 -999999 -9999.0"),
        ([-999_999.0, NAN, -9999.0], "nan\n-999999.0 nan -9999.0"),
    ] {
        save(&folder, &grid, &values, Format::Asc)?;
        assert_eq!(folder.text("map.1.asc")?, format!("{header} {text}\n"));
    }
    assert_refused(save(&folder, &grid, &[f64::INFINITY; 3], Format::Asc), "infinite");
    assert_refused(save(&folder, &grid, &[0.0; 4], Format::Tif), "4 values for 3 cells");
    Ok(())
}

fn files_appear_when_finished_and_leave_no_stale_crs() -> Result<()> {
    let (folder, placed) = (Folder::new()?, grid(1, 1, Crs::epsg(32633)));
    drop(raster::write(&placed, &[1.0], Format::Asc, &folder.path("map.1"))?);
    assert!(folder.names()?.is_empty());
    save(&folder, &placed, &[1.0], Format::Asc)?;
    assert_eq!(folder.names()?, ["map.1.asc", "map.1.prj"]);
    assert!(folder.text("map.1.prj")?.starts_with(r#"PROJCS["WGS 84 / UTM zone 33N""#));
    save(&folder, &grid(1, 1, Crs::default()), &[1.0], Format::Asc)?;
    assert_eq!(Raster::read_dem(&folder.path("map.1.asc"))?.grid.crs, Crs::default());
    Ok(())
}

fn a_new_map_takes_no_sidecar_of_the_old() -> Result<()> {
    let (folder, grid) = (Folder::new()?, grid(1, 1, Crs::default()));
    let add_sidecars = |map: &str| {
        let suffixes = [".aux.xml", ".ovr", ".ovr.aux.xml", ".msk", ".qml"];
        suffixes
            .iter()
            .try_for_each(|suffix| folder.write(&format!("{map}{suffix}"), "old").map(drop))
    };
    ["map.1.asc", "map.1.tif", "world.tif"].into_iter().try_for_each(add_sidecars)?;
    for format in [Format::Asc, Format::Tif] {
        drop(raster::write(&grid, &[1.0], format, &folder.path("map.1"))?);
    }
    assert_eq!(folder.names()?.len(), 15);
    for format in [Format::Asc, Format::Tif] {
        save(&folder, &grid, &[1.0], format)?;
    }
    folder.run("coverage --constellation oneweb --exclusion 8 --min-elevation 25 --grid 30 --duration 0s -o world.tif")?;
    // A style is its user's work, and fits the new map too.
    let maps = ["map.1.asc", "map.1.tif", "world.tif"];
    assert_eq!(folder.names()?, maps.map(|map| [map.to_owned(), format!("{map}.qml")]).concat());
    Ok(())
}

fn a_crs_goes_only_where_it_can_be_carried() -> Result<()> {
    let (folder, custom) = (Folder::new()?, dem(tif!("custom"))?);
    assert_refused(Format::Asc.check(&custom.grid), "use tif");
    assert_refused(save(&folder, &custom.grid, &custom.values, Format::Asc), "use tif");
    save(&folder, &custom.grid, &custom.values, Format::Tif)?;
    assert_eq!(Raster::read_dem(&folder.path("map.1.tif"))?, custom);

    let keywords = grid(1, 1, of_prj("Projection UTM\nZone 33\nUnits METERS")?);
    assert_refused(Format::Tif.check(&keywords), "use asc");
    Ok(Format::Asc.check(&keywords)?)
}

fn a_crs_has_a_stable_json_form() -> Result<()> {
    assert_eq!(json!(Crs::default()), json!(null));
    assert_eq!(json!(Crs::epsg(4326)), json!({ "epsg": 4326 }));
    assert_eq!(json!(of_prj(UTM_33)?), json!({ "prj": UTM_33 }));
    let custom = dem(tif!("custom"))?.grid.crs;
    let keys = &json!(custom)["geo_keys"];
    assert_eq!((&keys[0], &keys[1]), (&json!([1024, 1]), &json!([1026, "unknown"])));
    assert_eq!(keys[5], json!([2057, [6_378_137.0]]));
    assert_eq!(serde_json::from_str::<Crs>(&serde_json::to_string(&custom)?)?, custom);
    Ok(())
}

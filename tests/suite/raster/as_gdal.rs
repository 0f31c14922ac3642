//! Maps that GDAL wrote, with their sidecars, against what GDAL reads from them.

use super::{NAN, UTM_33, assert_refused, assert_same, grid};
use crate::support::{Folder, Suite};
use anyhow::{Context, Result};
use samebits::raster::{Crs, Grid, Raster};
use samebits_tests::Random;
use serde_json::Value;

pub fn register(suite: &mut Suite) {
    suite.once(a_map_is_what_gdal_reads);
    suite.once(what_a_sidecar_makes_unfit_is_refused);
    suite.once(sidecars_in_any_spelling_read_back_exactly);
}

/// The files of `data/raster` with these names, in a new folder.
macro_rules! folder_of {
    ($($name:literal),*) => {{
        let folder = Folder::new()?;
        $(folder.write($name, include_bytes!(concat!("../../data/raster/", $name)))?;)*
        folder
    }};
}

/// GDAL's values have the scale applied, null where its mask is 0, and the north-west first.
fn a_map_is_what_gdal_reads() -> Result<()> {
    #[rustfmt::skip]
    let folder = folder_of!(
        "baseline.tif", "baseline.tif.aux.xml", "overridden.tif", "overridden.tif.aux.xml",
        "scaled.asc", "scaled.asc.aux.xml", "scaled.prj", "world-file.tif", "world-file.tfw",
        "sparse-zero.tif", "sparse-marked.tif", "sparse-marked.tif.aux.xml", "zstd.tif",
        "south-up.tif", "east-first.tif", "mercator-local.tif", "mercator-equator.tif"
    );
    let readings: Vec<Value> =
        serde_json::from_str(include_str!("../../data/raster/read-by-gdal.json"))?;
    assert_eq!(readings.len(), 11);
    for gdal in readings {
        let name = gdal["file"].as_str().context("no name")?;
        let Raster { grid, values } = Raster::read_dem(&folder.path(name))?;
        let place = ["west", "south", "cell"].map(|key| gdal[key].as_f64().unwrap_or(NAN));
        assert_eq!([grid.west, grid.south, grid.cell], place, "{name}");
        let expected = gdal["values"].as_array().context("no values")?.iter();
        assert_same(&values, &expected.map(|z| z.as_f64().unwrap_or(NAN)).collect::<Vec<_>>());
        if let Some(code) = gdal["epsg"].as_u64() {
            assert_eq!(grid.crs.to_string(), format!("EPSG:{code}"), "{name}");
        }
    }
    Ok(())
}

fn what_a_sidecar_makes_unfit_is_refused() -> Result<()> {
    #[rustfmt::skip]
    let folder = folder_of!(
        "mask-file.tif", "mask-file.tif.msk", "band-in-cm.asc", "band-in-cm.asc.aux.xml",
        "other-scale.tif", "world-file.tif", "world-file.tfw", "zstd.tif"
    );
    let dem = |name| Raster::read_dem(&folder.path(name));
    let layer = |name| Raster::read_layer(&folder.path(name), &grid(4, 3, Crs::epsg(32633)));
    assert_refused(dem("mask-file.tif"), "mask-file.tif.msk, a mask marks its missing cells");
    assert_refused(layer("mask-file.tif"), "`gdalwarp -ot Float32 -dstnodata -9999 ");
    assert_refused(dem("band-in-cm.asc"), "in centimetres, not metres");
    assert_eq!(layer("zstd.tif")?[1], 4.0);
    assert_refused(layer("other-scale.tif"), "but the DEM is in EPSG:32633");

    let band = |content: &str| format!("<PAMRasterBand band='1'>{content}</PAMRasterBand>");
    let in_feet = UTM_33.replace(r#""Meter",1.0"#, r#""Foot",0.3048"#).replace('"', "&quot;");
    let of_arcgis = format!(
        "<GeodataXform><SpatialReference><WKT>{in_feet}</WKT></SpatialReference></GeodataXform>"
    );
    for (content, cause) in [
        (band("<UnitType>mm</UnitType>"), "-scale 0 1 0 0.001 "),
        (band("<UnitType>Kilometers</UnitType>"), "-scale 0 1 0 1000 "),
        (band("<UnitType>m (depth)</UnitType>"), "the values are depths"),
        (band("<Scale>a tenth</Scale>"), "aux.xml: the scale or offset is not a usable number"),
        (band("<NoDataValue>none</NoDataValue>"), "aux.xml: the no-data value `none`"),
        (format!("<Metadata domain='xml:ESRI'>{of_arcgis}</Metadata>"), "the DEM is in feet"),
        ("<GCPList><GCP Pixel='0' Line='0' X='1' Y='2'/></GCPList>".into(), "control points"),
        ("<GeoTransform>1, 2, 3</GeoTransform>".into(), "is not six numbers"),
        ("<SRS>".into(), "aux.xml: it is not valid XML"),
    ] {
        folder.write("zstd.tif.aux.xml", format!("<PAMDataset>{content}</PAMDataset>"))?;
        assert_refused(dem("zstd.tif"), cause);
    }

    folder.write("zstd.tif.aux.xml", "")?;
    assert_refused(dem("zstd.tif"), "aux.xml: it holds no <PAMDataset>");

    folder.write("world-file.prj", r#"GEOGCS["GCS_WGS_1984",UNIT["Degree",0.017]]"#)?;
    assert_refused(dem("world-file.tif"), "the DEM is in degrees");
    folder.write("world-file.tfw", "10\n0\n0\n-10\n500005")?;
    assert_refused(dem("world-file.tif"), "world-file.tfw: a world file must hold six numbers");
    Ok(())
}

fn sidecars_in_any_spelling_read_back_exactly() -> Result<()> {
    let mut random = Random(13);
    for _ in 0..200 {
        let folder = folder_of!("world-file.tif");
        let mut draw = |least: f64, most: f64| (8.0 * random.between(least, most)).round() / 8.0;
        let [west, north, cell] = [draw(1e3, 9e5), draw(1e3, 9e6), draw(1.0, 90.0)];
        let [scale, offset] = [draw(0.2, 9.0), draw(0.0, 900.0)];
        let (end, has_world_file) =
            (random.pick(&["\n", "\r\n", " \n\n"]), random.pick(&[true, false]));
        let mut xml = format!(
            "<PAMDataset>{end}<!-- <Scale>7</Scale> --><PAMRasterBand band=\"1\"><Scale>{end}{scale:e}</Scale>\
             <Offset>{offset}</Offset><NoDataValue le_hex_equiv=\"0\">4.0</NoDataValue></PAMRasterBand>\
             <PAMRasterBand band=\"2\"><UnitType>ft</UnitType></PAMRasterBand>"
        );
        if has_world_file {
            let numbers = [cell, 0.0, 0.0, -cell, west + cell / 2.0, north - cell / 2.0];
            let text = numbers.map(|number| format!("{number}{end}")).concat();
            let name = format!("world-file.{}", random.pick(&["tfw", "TFW", "tifw", "wld"]));
            folder.write(&name, text.replace('.', random.pick(&[".", ","])))?;
        } else {
            xml += &format!(
                "<GeoTransform>{west:e}, {cell},0,{end}{north}, 0, -{cell}</GeoTransform>"
            );
        }
        xml += "</PAMDataset>";
        folder.write("world-file.tif.aux.xml", random.pick(&[&xml, &xml.to_uppercase()]))?;

        let raster = Raster::read_dem(&folder.path("world-file.tif"))?;
        let south = north - 3.0 * cell;
        assert_eq!(raster.grid, Grid { west, south, cell, ..grid(4, 3, Crs::default()) }, "{xml}");
        assert_same(&raster.values[..3], &[scale + offset, NAN, 7.0 * scale + offset]);
    }
    Ok(())
}

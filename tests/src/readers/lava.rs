//! The readers of maps, outlines, scenarios and states.

use super::{Reader, reader};
use std::path::Path;
use std::{fs, io};

const DEM: &str =
    "ncols 6\nnrows 5\nxllcorner 500000\nyllcorner 4170000\ncellsize 10\nNODATA_value -9999\n";
const GROUND: &str = "9 9 9 9 9 -9999\n8 8 8.5 8 8 8\n6 6 6 6 6 6\n4 4 4 4 4 4\n2 2 2 2 2 2\n";
const VENTS: &str = "0 0 0 0 0 0\n0 0 0 0 0 0\n0 0 2 0 0 0\n0 0 0 0 0 0\n0 0 0 0 0 0\n";
const CONFIG: &str = "Pclock 120\nPTsol 1143\nPTvent 1360\nPr(Tsol) 0.5\nPr(Tvent) 0.95\nPhc(Tsol) 40\n\
    Phc(Tvent) 1.5\nPcool 2.8\nPrho 2600\nPepsilon 0.9\nPsigma 5.68E-08\nPcv 1150\n";
const PRJ: &str = r#"PROJCS["UTM 33N",GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],
    UNIT["degree",0.0174532925199433]],PROJECTION["Transverse_Mercator"],PARAMETER["central_meridian",15],
    UNIT["metre",1],AUTHORITY["EPSG","32633"]]"#;
const AUXILIARY: &str = r#"<PAMDataset><SRS>LOCAL_CS[&quot;site&quot;,UNIT["metre",1]]</SRS>
    <GeoTransform>5e5, 10, 0, 4170030, 0, -10</GeoTransform><PAMRasterBand band="1"><UnitType>m</UnitType>
    <NoDataValue>-1</NoDataValue><Offset>100</Offset><Scale>0.5</Scale></PAMRasterBand></PAMDataset>"#;
const OUTLINE: &str = r#"{"type": "FeatureCollection", "features": [{"type": "Feature", "geometry": {"type": "Polygon",
    "coordinates": [[[500010, 4170010], [500050, 4170012], [500020, 4170040], [500010, 4170010]]]}}]}"#;

fn scenario(dem: &str) -> String {
    format!(
        "dem = '{dem}'\nset = 'A'\n[[vent]]\nx_m = 500025\ny_m = 4170025\nstart = '1min'\nrate_m3_s = [1, 0.5]\n\
         duration = '1h'\n[hazard]\nrate_m3_s = [1, 2]\nx_m = [500010, 500030]\ny_m = [4170010, 4170030]\n"
    )
}

#[rustfmt::skip]
pub fn readers() -> Vec<Reader> {
    const LAVA: &str = "lava run @own.toml --steps 3 --observed @flow.geojson";
    const SCIARA: &str = "lava run @a.cfg --steps 3";
    vec![
        reader("own.toml", &scenario("dem.asc"), "lava hazard @own.toml --runs 2 --steps 3 -o @map"),
        reader("dem.asc", &(DEM.to_owned() + GROUND), LAVA),
        reader("dem.prj", &PRJ, LAVA),
        reader("flow.geojson", &OUTLINE, LAVA),
        reader("strips.tif", &data!("raster/i16-lzw-strips.tif"), "lava run @strips.toml --steps 3"),
        reader("tiles.tif", &data!("raster/f32-tiles.tif"), "lava run @tiles.toml --steps 3"),
        reader("big.tif", &data!("raster/f64-bigtiff-point.tif"), "lava run @big.toml --steps 3"),
        reader("zstd.tif", &data!("raster/zstd.tif"), "lava run @zstd.toml --steps 3"),
        reader("keys.tif", &data!("raster/other-scale.tif"), "lava run @keys.toml --steps 3"),
        reader("bare.tif.aux.xml", &AUXILIARY, "lava run @bare.toml --steps 3"),
        reader("world.tfw", &data!("raster/world-file.tfw"), "lava run @world.toml --steps 3"),
        reader("a.cfg", &CONFIG, SCIARA),
        reader("a_Vents.asc", &(DEM.to_owned() + VENTS), SCIARA),
        reader("a_EmissionRate.txt", &"[TIME]\n3600\n[VENT_ID]\n2\n[EMISSION_RATE]\n1 0.5\n[END]", SCIARA),
        reader("state.json", &data!("state-v1.json"), "lava run --resume @ --steps 400"),
    ]
}

/// Writes the files that the commands need and that are never replaced.
pub fn write_companions(folder: &Path) -> io::Result<()> {
    for stem in ["strips", "tiles", "big"] {
        fs::write(folder.join(format!("{stem}.toml")), scenario(&format!("{stem}.tif")))?;
    }
    // These maps have three rows, so their vent is further south.
    for stem in ["zstd", "keys", "bare", "world"] {
        let text = scenario(&format!("{stem}.tif")).replace("4170025", "4170015");
        fs::write(folder.join(format!("{stem}.toml")), text)?;
    }
    fs::write(folder.join("bare.tif"), data!("raster/world-file.tif"))?;
    fs::write(folder.join("world.tif"), data!("raster/world-file.tif"))?;
    fs::write(folder.join("a_Morphology.asc"), DEM.to_owned() + GROUND)
}

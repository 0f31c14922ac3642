//! Every reader of users' input, with a sample and a short command that reads it.
//!
//! The suite and the fuzzer both replace one sample at a time.

use anyhow::{Result, bail};
use samebits::cli::{Caller, Role, call};
use samebits::{Device, Error};
use std::fs;
use std::path::PathBuf;
use tempfile::TempDir;

macro_rules! data {
    ($name:literal) => {
        include_bytes!(concat!("../data/", $name)).to_vec()
    };
}

/// One kind of input.
pub struct Reader {
    /// The file's name.
    pub name: &'static str,
    /// Content that its command takes.
    pub sample: Vec<u8>,
    /// `@` stands for the folder, and `%` for the content as an option's value.
    command: &'static str,
}

const DEM: &str =
    "ncols 6\nnrows 5\nxllcorner 500000\nyllcorner 4170000\ncellsize 10\nNODATA_value -9999\n";
const GROUND: &str = "9 9 9 9 9 -9999\n8 8 8.5 8 8 8\n6 6 6 6 6 6\n4 4 4 4 4 4\n2 2 2 2 2 2\n";
const VENTS: &str = "0 0 0 0 0 0\n0 0 0 0 0 0\n0 0 2 0 0 0\n0 0 0 0 0 0\n0 0 0 0 0 0\n";
const CONFIG: &str = "Pclock 120\nPTsol 1143\nPTvent 1360\nPr(Tsol) 0.5\nPr(Tvent) 0.95\nPhc(Tsol) 40\n\
    Phc(Tvent) 1.5\nPcool 2.8\nPrho 2600\nPepsilon 0.9\nPsigma 5.68E-08\nPcv 1150\n";
const PRJ: &str = r#"PROJCS["UTM 33N",GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],
    UNIT["degree",0.0174532925199433]],PROJECTION["Transverse_Mercator"],PARAMETER["central_meridian",15],
    UNIT["metre",1],AUTHORITY["EPSG","32633"]]"#;
const OUTLINE: &str = r#"{"type": "FeatureCollection", "features": [{"type": "Feature", "geometry": {"type": "Polygon",
    "coordinates": [[[500010, 4170010], [500050, 4170012], [500020, 4170040], [500010, 4170010]]]}}]}"#;

fn scenario(dem: &str) -> String {
    format!(
        "dem = '{dem}'\nset = 'A'\n[[vent]]\nx_m = 500025\ny_m = 4170025\nstart = '1min'\nrate_m3_s = [1, 0.5]\n\
         duration = '1h'\n[hazard]\nrate_m3_s = [1, 2]\nx_m = [500010, 500030]\ny_m = [4170010, 4170030]\n"
    )
}

fn npy() -> Vec<u8> {
    let header =
        format!("{:<117}\n", "{'descr': '>f8', 'fortran_order': True, 'shape': (2, 2, 2), }");
    let numbers = (1..=8).flat_map(|number| f64::from(number * number).to_be_bytes());
    b"\x93NUMPY\x01\x00\x76\x00".iter().copied().chain(header.bytes()).chain(numbers).collect()
}

#[rustfmt::skip]
fn all() -> Vec<Reader> {
    const LAVA: &str = "lava run @own.toml --steps 3 --observed @flow.geojson";
    const SCIARA: &str = "lava run @a.cfg --steps 3";
    const EPFD: &str = "epfd --constellation @v1.toml --station 9,9 --mask @mask.xml --limits @limits.csv --dish 1 --gso-lon 0 --duration 2h --step 9min";
    let reader = |name, sample: &dyn AsRef<[u8]>, command| Reader { name, sample: sample.as_ref().into(), command };
    vec![
        reader("sets.tle", &data!("sets.tle"), "propagate @sets.tle --no-checksum --step 9h -o -"),
        reader("sets.csv", &data!("sets.csv"), "propagate @sets.csv --step 9h -o -"),
        reader("sets.json", &data!("sets.json"), "alpha @sets.json --station 9,9 --step 9h -o -"),
        reader("sets.kvn", &data!("sets.kvn"), "events @sets.kvn --station 9,9 --within 90 --duration 1s -o -"),
        reader("sets.xml", &data!("sets.xml"), "propagate @sets.xml --step 9h -o -"),
        reader("v1.toml", &data!("constellation-v1.toml"), "alpha --constellation @v1.toml --station 9,9 --duration 0"),
        reader("stations.csv", &"Sites\nName;Lat;Lon;Height (m)\n\"A; b\";48,85 N;2,35;35\nC;-33,9;70,7 W;\n", "alpha @sets.tle --stations @stations.csv --duration 0"),
        reader("pairs.csv", &"station_x_m,station_y_m,station_z_m,sat_x_m,sat_y_m,sat_z_m\n6378137,0,0,7e6,1000.5,-2\n", "alpha --positions @pairs.csv -o -"),
        reader("mask.xml", &include_str!("../../examples/example-mask.xml"), EPFD),
        reader("limits.csv", &"epfd_dbw_m2,percent,refbw_khz\n-175,0,40\n-168.5,99.5,40\n-162,100,40\n", EPFD),
        reader("half.checkpoint", &data!("coverage-v1.checkpoint"), "coverage --constellation @v1.toml --station 9,9 --step 1min --checkpoint @half.checkpoint"),
        reader("own.toml", &scenario("dem.asc"), "lava hazard @own.toml --runs 2 --steps 3"),
        reader("dem.asc", &(DEM.to_owned() + GROUND), LAVA),
        reader("dem.prj", &PRJ, LAVA),
        reader("flow.geojson", &OUTLINE, LAVA),
        reader("strips.tif", &data!("raster/i16-lzw-strips.tif"), "lava run @strips.toml --steps 3"),
        reader("tiles.tif", &data!("raster/f32-tiles.tif"), "lava run @tiles.toml --steps 3"),
        reader("big.tif", &data!("raster/f64-bigtiff-point.tif"), "lava run @big.toml --steps 3"),
        reader("a.cfg", &CONFIG, SCIARA),
        reader("a_Vents.asc", &(DEM.to_owned() + VENTS), SCIARA),
        reader("a_EmissionRate.txt", &"[TIME]\n3600\n[VENT_ID]\n2\n[EMISSION_RATE]\n1 0.5\n[END]", SCIARA),
        reader("state.json", &data!("state-v1.json"), "lava run --resume @ --steps 400"),
        reader("matrices.npy", &npy(), "matrix inv @matrices.npy -o @out.npy"),
        reader("matrices.txt", &"# Two\n[[1, 2], [3, 4e0]]\n[[-5, 6], [7, 8.5]]\n", "matrix det @matrices.txt -o @out.csv"),
        reader("complex.txt", &"1+2j;3,5-1e3i\n-inf;2j\n", "array exp @complex.txt -o @out.npy"),
        reader("start", &"2026-06-01T12:00:00.5+02:00", "propagate @sets.tle --start=% --duration 0 -o -"),
        reader("step", &"1h30.5min", "propagate @sets.tle --step=% --duration 0 -o -"),
        reader("station", &"33.9S,-70.7,520", "alpha @sets.tle --station=% --duration 0"),
    ]
}

/// A folder with every sample.
pub struct Readers {
    folder: TempDir,
    /// What can be replaced.
    pub each: Vec<Reader>,
}

impl Readers {
    /// Writes the samples.
    pub fn new() -> Result<Self> {
        let readers = Self { folder: TempDir::new()?, each: all() };
        readers
            .each
            .iter()
            .try_for_each(|reader| fs::write(readers.path(reader.name), &reader.sample))?;
        for stem in ["strips", "tiles", "big"] {
            fs::write(readers.path(&format!("{stem}.toml")), scenario(&format!("{stem}.tif")))?;
        }
        fs::write(readers.path("a_Morphology.asc"), DEM.to_owned() + GROUND)?;
        Ok(readers)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Runs a reader's command on some content. Returns why it was refused, and fails on any other fault.
    pub fn run(&self, reader: &Reader, content: &[u8]) -> Result<Option<String>> {
        let word = |word: &str| match word.strip_suffix('%') {
            Some(option) => (option.to_owned() + &String::from_utf8_lossy(content)).into(),
            None => word.strip_prefix('@').map_or(word.into(), |name| self.path(name).into()),
        };
        let (messages, _kept) = std::sync::mpsc::channel();
        let caller =
            Caller { messages, open: Box::new(|_, _| Ok(Device::cpu())), role: Role::Alone };
        fs::write(self.path(reader.name), content)?;
        let ended = call(reader.command.split(' ').map(word).collect(), caller);
        fs::write(self.path(reader.name), &reader.sample)?;
        match ended {
            Ok(()) => Ok(None),
            Err(Error::Input(cause)) => Ok(Some(cause)),
            Err(other) => bail!("{}: {other}", reader.name),
        }
    }
}

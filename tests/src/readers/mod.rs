//! Every reader of users' input, with a sample and a short command that reads it.
//!
//! The suite and the fuzzer both replace one sample at a time.

use anyhow::{Result, bail};
use samebits::device::{Choice, Message};
use samebits::{Error, cli, study::Context};
use std::fs;
use std::path::PathBuf;
use tempfile::TempDir;

macro_rules! data {
    ($name:literal) => {
        include_bytes!(concat!("../../data/", $name)).to_vec()
    };
}

mod lava;

/// One kind of input.
pub struct Reader {
    /// The file's name.
    pub name: &'static str,
    /// Content that its command takes.
    pub sample: Vec<u8>,
    /// `@` stands for the folder, and `%` for the content as an option's value.
    command: &'static str,
}

fn npy() -> Vec<u8> {
    let header =
        format!("{:<117}\n", "{'descr': '>f8', 'fortran_order': True, 'shape': (2, 2, 2), }");
    let numbers = (1..=8).flat_map(|number| f64::from(number * number).to_be_bytes());
    b"\x93NUMPY\x01\x00\x76\x00".iter().copied().chain(header.bytes()).chain(numbers).collect()
}

fn wrapped_tle() -> String {
    let lines: Vec<&str> = include_str!("../../data/sets.tle").lines().collect();
    serde_json::json!([{ "tle0": lines[0], "tle1": lines[1], "tle2": lines[2] }]).to_string()
}

fn reader(name: &'static str, sample: &dyn AsRef<[u8]>, command: &'static str) -> Reader {
    Reader { name, sample: sample.as_ref().into(), command }
}

#[rustfmt::skip]
fn of_orbits_and_arrays() -> Vec<Reader> {
    const EPFD: &str = "epfd --constellation @v1.toml --station 9,9 --mask @mask.xml --limits @limits.csv --dish 1 --gso-lon 0 --duration 2h --step 9min";
    vec![
        reader("sets.tle", &data!("sets.tle"), "propagate @sets.tle --no-checksum --step 9h -o @null.csv"),
        reader("sets.csv", &data!("sets.csv"), "propagate @sets.csv --step 9h -o @null.csv"),
        reader("sets.json", &data!("sets.json"), "alpha @sets.json --station 9,9 --step 9h -o @null.csv"),
        reader("sets.kvn", &data!("sets.kvn"), "events @sets.kvn --station 9,9 --within 90 --duration 1s -o @null.csv"),
        reader("sets.xml", &data!("sets.xml"), "propagate @sets.xml --step 9h -o @null.csv"),
        reader("shared.tle", &String::from_utf8_lossy(&data!("sets.tle")).replace("90001", "99999").replace("J2345", "99999"), "events @shared.tle --no-checksum --station 9,9 --within 90 --duration 1s -o @null.csv"),
        reader("wrapped.json", &wrapped_tle(), "propagate @wrapped.json --no-checksum --step 9h -o @null.csv"),
        reader("v1.toml", &data!("constellation-v1.toml"), "alpha --constellation @v1.toml --station 9,9 --duration 0"),
        reader("stations.csv", &"Sites\nName;Lat;Lon;Height (m)\n\"A; b\";48,85 N;2,35;35\nC;-33,9;70,7 W;\n", "alpha @sets.tle --stations @stations.csv --duration 0"),
        reader("hemispheres.csv", &"name,lat,NS,lon,EW\n# Old\n\"A\n\"\"b\"\"\",33.9,S,70.7,W\n", "alpha @sets.tle --stations @hemispheres.csv --duration 0"),
        reader("pairs.csv", &"station_x_m,station_y_m,station_z_m,sat_x_m,sat_y_m,sat_z_m\n6378137,0,0,7e6,1000.5,-2\n", "alpha --positions @pairs.csv -o @null.csv"),
        reader("mask.xml", &include_str!("../../../examples/example-mask.xml"), EPFD),
        reader("limits.csv", &"epfd_dbw_m2,percent,refbw_khz\n-175,0,40\n-168.5,99.5,40\n-162,100,40\n", EPFD),
        reader("half.checkpoint", &data!("coverage-v1.checkpoint"), "coverage --constellation @v1.toml --station 9,9 --step 1min --checkpoint @half.checkpoint"),
        reader("alpha.checkpoint", &data!("alpha-v2.checkpoint"), "alpha --constellation @v1.toml --station 9,9 --step 10min --below 30 -o @null.csv --checkpoint @alpha.checkpoint"),
        reader("matrices.npy", &npy(), "matrix inv @matrices.npy -o @out.npy"),
        reader("matrices.txt", &"# Two\n[[1, 2], [3, 4e0]]\n[[-5, 6], [7, 8.5]]\n", "matrix det @matrices.txt -o @out.csv"),
        reader("complex.txt", &"1+2j;3,5-1e3i\n-inf;2j\n", "array exp @complex.txt -o @out.npy"),
        reader("frame.csv", &",a,b\n0,1.5,\n1,NA,\"2,5\"\n,,\n", "array neg @frame.csv --empty-rows nan -o @out.npy"),
        reader("column.txt", &"x\n0.25-119\n\n\"\"\n3.0 + 4.0im\n(1+2j)\n", "array neg @column.txt --empty-rows nan -o @out.npy"),
        reader("start", &"2026-06-01T12:00:00.5+02:00", "propagate @sets.tle --start=% --duration 0 -o @null.csv"),
        reader("step", &"1h30.5min", "propagate @sets.tle --step=% --duration 0 -o @null.csv"),
        reader("station", &"33.9S,-70.7,520", "alpha @sets.tle --station=% --duration 0"),
    ]
}

/// Runs on the CPU, and drops warnings.
struct Silent;

impl Context for Silent {
    fn choice(&self) -> Choice {
        Choice::Cpu
    }

    fn warn(&self, _: Message) {}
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
        let each = of_orbits_and_arrays().into_iter().chain(lava::readers()).collect();
        let readers = Self { folder: TempDir::new()?, each };
        readers
            .each
            .iter()
            .try_for_each(|reader| fs::write(readers.path(reader.name), &reader.sample))?;
        lava::write_companions(readers.folder.path())?;
        #[cfg(unix)]
        std::os::unix::fs::symlink("/dev/null", readers.path("null.csv"))?;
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
        fs::write(self.path(reader.name), content)?;
        let ended = cli::run(reader.command.split(' ').map(word), &Silent);
        fs::write(self.path(reader.name), &reader.sample)?;
        match ended {
            Ok(_) => Ok(None),
            Err(Error::Input(cause)) => Ok(Some(cause.to_string())),
            Err(other) => bail!("{}: {other}", reader.name),
        }
    }
}

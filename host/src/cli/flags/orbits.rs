//! The flags of the commands on orbits.

use super::{Checkpoints, Long, one_of};
use crate::files::{FilePath, InputFile};
use crate::orbits::{
    self, EarthFixed, EarthModel, Geodetic, alpha, coverage, epfd, events, propagate,
};
use crate::time::{Span, Utc};

const TIMES: &str = "Times and element sets";

flags! {
    Satellites for orbits::Satellites => {
        /// Files of two-line element sets (TLE), or of Orbit Mean-elements Messages (OMM)
        #[arg(value_name = "ELEMENT_FILE")]
        elements: Vec<InputFile>,
        /// Or a filed system: starlink-gen1, starlink-gen2, oneweb, kuiper, steam-2 or FILE.toml
        #[arg(long, value_name = "NAME")]
        constellation: Option<InputFile>,
        /// The first instant, such as 2026-05-30T12:00:00Z [default: the element sets' median epoch]
        #[arg(long, value_name = "UTC", help_heading = TIMES)]
        start: Option<Utc>,
        /// From the first instant to the last, such as 90min, 24h or 7d [default: 24h]
        #[arg(long, allow_hyphen_values = true, help_heading = TIMES)]
        duration: Option<Span>,
        /// The time between instants, such as 1s or 250ms [default: 1s]
        #[arg(long, allow_hyphen_values = true, help_heading = TIMES)]
        step: Option<Span>,
        /// Warn of a malformed element set and go on without it
        #[arg(long, help_heading = TIMES)]
        skip_bad: bool,
        /// Accept TLE lines whose checksum is wrong or missing
        #[arg(long, help_heading = TIMES)]
        no_checksum: bool,
    }
    Stations for orbits::Stations => {
        /// A station, in degrees north and east, and metres high; may be repeated
        #[arg(long, value_name = "LAT,LON[,HEIGHT_M]", allow_hyphen_values = true)]
        station: Vec<Geodetic>,
        /// A station, in Earth-centred Earth-fixed metres; may be repeated
        #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true)]
        station_ecef: Vec<EarthFixed>,
        /// A CSV table of stations, with the columns name, lat_deg, lon_deg and height_m
        #[arg(long, value_name = "FILE")]
        stations: Option<InputFile>,
        /// The shape that stations stand on [default: wgs84, or s1503 for a filed system]
        #[arg(long, value_name = "MODEL", ignore_case = true, value_parser = one_of::<EarthModel>())]
        earth: Option<EarthModel>,
    }
    #[command(override_usage = "samebits alpha <ELEMENT_FILE... | --constellation NAME> --station \
        LAT,LON [OPTIONS]\n       samebits alpha --positions FILE.csv -o FILE [--earth MODEL]")]
    Alpha for alpha::Options where rows = false => {
        #[command(flatten)] satellites: Satellites,
        #[command(flatten)] stations: Stations,
        /// A satellite counts as sighted from this elevation up [default: the filed one, else 0]
        #[arg(long, value_name = "DEG", allow_negative_numbers = true)]
        min_elevation: Option<f64>,
        /// Give statistics for the sightings with alpha under each of these [default: 3,10,18]
        #[arg(long, value_name = "DEG,...", value_delimiter = ',')]
        #[arg(default_values_t = alpha::Options::default().within, hide_default_value = true)]
        within: Vec<f64>,
        /// Write a row for each sighting: FILE.csv, FILE.parquet, or - for CSV on stdout
        #[arg(short, long, value_name = "FILE")]
        output: Option<FilePath>,
        /// Write only the sightings with alpha under this; the summary still covers all
        #[arg(long, value_name = "DEG")]
        below: Option<f64>,
        /// Draw where the satellites are in each station's sky: FILE.png or FILE.svg
        #[arg(long, value_name = "FILE")]
        plot: Option<FilePath>,
        #[command(flatten)] checkpoints: Checkpoints,
    }
    #[command(mut_arg("step", |step| step.help("Has no effect: every millisecond is searched")))]
    Events for events::Options where rows = false => {
        #[command(flatten)] satellites: Satellites,
        #[command(flatten)] stations: Stations,
        /// The exclusion zone is where alpha, the angle to the geostationary arc, is under this
        #[arg(long, value_name = "DEG", allow_negative_numbers = true)]
        within: f64,
        /// Take the angle to the one geostationary satellite at this longitude east, not to the arc
        #[arg(long, value_name = "DEG", allow_negative_numbers = true)]
        gso_lon: Option<f64>,
        /// The least elevation of a satellite in an event [default: the filed one, else 0]
        #[arg(long, value_name = "DEG", allow_negative_numbers = true)]
        min_elevation: Option<f64>,
        /// Write a row for each event: FILE.csv, FILE.parquet, or - for CSV on stdout
        #[arg(short, long, value_name = "FILE")]
        output: Option<FilePath>,
        #[command(flatten)] checkpoints: Checkpoints,
    }
    Coverage for coverage::Options => {
        #[command(flatten)] satellites: Satellites,
        #[command(flatten)] stations: Stations,
        /// With no station, cover the world in cells of this side [default: 1]
        #[arg(long, value_name = "DEG", allow_negative_numbers = true)]
        grid: Option<f64>,
        /// The least angle to the geostationary arc of a usable satellite [default: the filed one]
        #[arg(long, value_name = "DEG", allow_negative_numbers = true)]
        exclusion: Option<f64>,
        /// The least elevation of a usable satellite [default: the filed one]
        #[arg(long, value_name = "DEG", allow_negative_numbers = true)]
        min_elevation: Option<f64>,
        /// Which of the usable satellites serves a place [default: random]
        #[arg(long, ignore_case = true, value_parser = one_of::<coverage::ServingRule>())]
        serving: Option<coverage::ServingRule>,
        /// The seed of that random choice; the same seed gives the same result [default: 1]
        #[arg(long, help_heading = TIMES)]
        seed: Option<u64>,
        /// Write each place's figures: FILE.csv, FILE.parquet, FILE.tif for a grid, or - for stdout
        #[arg(short, long, value_name = "FILE")]
        output: Option<FilePath>,
        /// Write the distribution of the serving satellite's alpha: FILE.csv, FILE.parquet or -
        #[arg(long, value_name = "FILE")]
        distribution: Option<FilePath>,
        /// Draw maps, and the figures by latitude: FILE.png or FILE.svg
        #[arg(long, value_name = "FILE")]
        plot: Option<FilePath>,
        #[command(flatten)] checkpoints: Checkpoints,
    }
    #[command(mut_arg("step", |step| step.help("The time between instants [default: S.1503's]")))]
    #[command(mut_arg("duration", |duration| duration
        .help("From the first instant to the last [default: S.1503's; needed with element sets]")))]
    Epfd for epfd::Options => {
        #[command(flatten)] satellites: Satellites,
        #[command(flatten)] stations: Stations,
        /// The most power flux-density (pfd) that each satellite radiates: a mask in S.1503's XML
        #[arg(long, value_name = "FILE")]
        mask: InputFile,
        /// The diameter of the earth station's dish: 0.6, 1.2, 3 or 10, or any with --limits
        #[arg(long, value_name = "METRES", allow_negative_numbers = true)]
        dish: f64,
        /// The longitudes east of the geostationary satellites that the dish points at
        #[arg(long, required = true, value_name = "DEG,...", value_delimiter = ',')]
        #[arg(allow_hyphen_values = true)]
        gso_lon: Vec<f64>,
        /// The least angle to the geostationary arc of a serving satellite [default: the filed one]
        #[arg(long, value_name = "DEG", allow_negative_numbers = true)]
        exclusion: Option<f64>,
        /// The least elevation of a serving satellite [default: the filed one]
        #[arg(long, value_name = "DEG", allow_negative_numbers = true)]
        min_elevation: Option<f64>,
        /// The most satellites that serve one place on one frequency [default: the filed number]
        #[arg(long, value_name = "N")]
        nco: Option<u32>,
        /// A CSV table of limits in place of Table 22-1A: epfd_dbw_m2, percent, refbw_khz
        #[arg(long, value_name = "FILE")]
        limits: Option<InputFile>,
        /// The frequency to examine [default: the lowest that the mask and the limits share]
        #[arg(long, value_name = "MHZ")]
        frequency_mhz: Option<f64>,
        /// How the ground tracks are spread over S.1503's run [default: even]
        #[arg(long, value_name = "RULE", ignore_case = true)]
        #[arg(value_parser = one_of::<epfd::Precession>())]
        precession: Option<epfd::Precession>,
        /// Write the distribution of EPFD: FILE.csv, FILE.parquet, or - for CSV on stdout
        #[arg(short, long, value_name = "FILE")]
        output: Option<FilePath>,
        /// Draw the distribution against the limit: FILE.png or FILE.svg
        #[arg(long, value_name = "FILE")]
        plot: Option<FilePath>,
        #[command(flatten)] checkpoints: Checkpoints,
    }
    #[command(mut_arg("constellation", |constellation| constellation.hide(true)))]
    Propagate for propagate::Options => {
        #[command(flatten)] satellites: Satellites,
        /// The axes of positions and velocities [default: ecef]
        #[arg(long, ignore_case = true, value_parser = one_of::<propagate::Frame>())]
        frame: Option<propagate::Frame>,
        /// Write the table here: FILE.csv, FILE.parquet, or - for CSV on stdout
        #[arg(short, long, value_name = "FILE")]
        output: FilePath,
    }
}

/// `samebits alpha` is a survey of orbits or, with `--positions`, a table of given positions.
#[derive(clap::Args)]
pub struct AlphaCommand {
    /// A CSV table of positions to use in place of orbits, in the columns station_x_m to sat_z_m
    #[arg(long, value_name = "FILE", requires = "output")]
    #[arg(conflicts_with_all = ["Satellites", "station", "station_ecef", "stations", "min_elevation"])]
    #[arg(conflicts_with_all = ["within", "below", "plot", "Checkpoints", "part"])]
    positions: Option<InputFile>,
    #[command(flatten)]
    pub survey: Long<Alpha>,
}

impl AlphaCommand {
    pub fn positions(&self) -> Option<alpha::positions::Options> {
        let (flags, positions) = (&self.survey.study, self.positions.clone()?);
        Some(alpha::positions::Options {
            positions,
            earth: flags.stations.earth,
            output: flags.output.clone()?,
        })
    }
}

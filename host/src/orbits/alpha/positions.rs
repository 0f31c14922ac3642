//! Alpha for a table of given stations and satellites, where something else has found the positions.

use super::rows::sighting_columns;
use crate::Result;
use crate::device::{Message, require};
use crate::files::{
    Column, FilePath, InputFile, TableReader, TableTarget, TableWriter, Value::Float,
    check_not_an_input,
};
use crate::orbits::EarthModel;
use crate::study::{self, Context, Study};
use samebits_kernels::DVec3;
use samebits_kernels::alpha::checked::{COORDINATES_M, LEAST_APART_M};
use samebits_kernels::alpha::{AlphaOfPairs, Sighting};

const NAMES: [&str; 6] =
    ["station_x_m", "station_y_m", "station_z_m", "sat_x_m", "sat_y_m", "sat_z_m"];
const ROWS_PER_CHUNK: usize = 1 << 16;

/// Alpha for each row of a table of positions.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// A CSV table with Earth-fixed positions in metres, in the columns `station_x_m`, `station_y_m`,
    /// `station_z_m`, `sat_x_m`, `sat_y_m` and `sat_z_m`.
    pub positions: InputFile,
    /// The shape that the stations stand on, which sets their horizon. By default it is WGS84.
    pub earth: Option<EarthModel>,
    /// The table to write, with a row for each row: `.csv`, `.parquet`, or `-` for CSV on standard output.
    pub output: FilePath,
}

/// What was found in a table of positions.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Report {
    /// How many rows were read, and written.
    pub rows: u64,
    /// The rows whose station sees no arc, and whose alpha is therefore empty.
    pub rows_without_arc: u64,
    /// The least alpha of any row.
    pub least_alpha_deg: Option<f64>,
    /// The shape that the stations stood on.
    pub earth: EarthModel,
}

impl study::Report for Report {}

#[derive(Clone, Copy)]
struct Row {
    station: DVec3,
    sighting: Sighting,
}

impl AsRef<Sighting> for Row {
    fn as_ref(&self) -> &Sighting {
        &self.sighting
    }
}

impl Study for Options {
    type Report = Report;

    fn run(&self, context: &dyn Context) -> Result<Report> {
        check_not_an_input(&self.output, self.positions.on_disk())?;
        let (target, earth) = (TableTarget::create(&self.output)?, self.earth.unwrap_or_default());
        // Reading and writing the text outweigh the kernel on any device.
        let device = context.device(0.0)?;
        let is_header =
            |names: &[String]| NAMES.iter().all(|wanted| names.iter().any(|name| name == wanted));
        let mut table = TableReader::new(
            self.positions.name(),
            self.positions.open()?,
            &NAMES.join(", "),
            is_header,
        )?;
        let mut indices = Vec::new();
        for name in NAMES {
            indices.extend(table.column(&[name])?);
        }
        let mut columns = vec![
            Column(NAMES[0], Float(|row: &Row| row.station.x)),
            Column(NAMES[1], Float(|row| row.station.y)),
            Column(NAMES[2], Float(|row| row.station.z)),
        ];
        columns.extend(sighting_columns());
        // The satellite's position goes next to the station's, as in the input.
        columns[3..].rotate_right(3);
        let mut writer = TableWriter::new(target, columns)?;

        let mut report = Report { rows: 0, rows_without_arc: 0, least_alpha_deg: None, earth };
        let mut has_warned = false;
        loop {
            let mut pairs = Vec::new();
            while pairs.len() < ROWS_PER_CHUNK && table.advance()? {
                let vector = |at: &[usize]| -> Result<DVec3> {
                    Ok(DVec3::new(table.number(at[0])?, table.number(at[1])?, table.number(at[2])?))
                };
                let pair = [vector(&indices[..3])?, vector(&indices[3..])?];
                let height_m = check(pair, earth).map_err(|error| table.locate(error))?;
                if let Some(height) = earth.height_warning(height_m).filter(|_| !has_warned) {
                    let place = table.error("the station (and perhaps later ones) is ");
                    context.warn(Message::from(place.to_string()) + height);
                    has_warned = true;
                }
                pairs.push(pair);
            }
            if pairs.is_empty() {
                report.rows = writer.finish()?;
                return Ok(report);
            }

            let views = device.map_slice::<AlphaOfPairs>(earth.shape(), (), 1, &pairs)?;
            for alpha in views.iter().map(|view| view.nearest.alpha_deg) {
                if alpha.is_nan() {
                    report.rows_without_arc += 1;
                } else if report.least_alpha_deg.is_none_or(|least| alpha < least) {
                    report.least_alpha_deg = Some(alpha);
                }
            }
            let row = |([station, position], view): ([DVec3; 2], _)| Row {
                station,
                sighting: Sighting { position, view },
            };
            writer.write(&pairs.into_iter().zip(views).map(row).collect::<Vec<_>>())?;
        }
    }
}

/// The station's height, if the two can be where they are.
pub(super) fn check([station, satellite]: [DVec3; 2], earth: EarthModel) -> Result<f64> {
    let height_m = earth.height_of(station)?;
    let size = satellite.abs().max_element();
    require!(
        size >= *COORDINATES_M.start(),
        "the satellite is deep inside the Earth; Earth-fixed coordinates are in metres"
    );
    require!(size <= *COORDINATES_M.end(), "the satellite is beyond the limit of 1e15 m");
    require!(
        (satellite - station).abs().max_element() >= LEAST_APART_M,
        "the satellite is at the station"
    );
    Ok(height_m)
}

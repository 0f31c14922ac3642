//! Positions and velocities from element sets, by SGP4, as a table.

use super::fleet::Row;
use super::{Fleet, FleetReport, Satellites};
use crate::device::{Mapping, option, require};
use crate::files::{Column, Columns, FilePath, TableTarget, TableWriter, Value::Float};
use crate::study::{self, Context, Data, RowSink, Study, check_outputs};
use crate::{Device, Result};
use samebits_kernels::orbit::{self, State, States};
use serde::{Deserialize, Serialize};

const STATES_PER_CHUNK: usize = 1 << 19;
/// About what one deep-space state takes a CPU core, in seconds.
const DEEP_STATE_SECONDS: f64 = 250e-9;

/// A table with a row for each instant and each satellite that exists then.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    /// Which element sets, and when. A `constellation` is refused.
    #[serde(flatten)]
    pub satellites: Satellites,
    /// The axes of positions and velocities. By default they are Earth-fixed.
    pub frame: Option<Frame>,
    /// The table: `.csv`, `.parquet`, or `-` for CSV on standard output. With none it is kept in the report.
    pub output: Option<FilePath>,
}

/// The axes that positions and velocities are given in.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumMessage,
    strum::EnumString,
    strum::VariantArray,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[serde(rename_all = "lowercase")]
pub enum Frame {
    /// Earth-centred and Earth-fixed, with velocities relative to the ground.
    #[default]
    Ecef,
    /// True equator and mean equinox, which is SGP4's own frame.
    Teme,
}

/// What was propagated.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// The satellites and times.
    #[serde(flatten)]
    pub fleet: FleetReport,
    /// The axes of the states.
    pub frame: Frame,
    /// How many rows the table has.
    pub rows: u64,
    /// The table, unless it went to `output`.
    #[serde(skip)]
    pub states: Option<Columns>,
}

impl study::Report for Report {
    fn into_data(self) -> Result<Data> {
        Ok(Data::of_table("states", self.states))
    }
}

impl Study for Options {
    type Report = Report;

    fn run(&self, context: &dyn Context) -> Result<Report> {
        let (satellites, frame) = (&self.satellites, self.frame.unwrap_or_default());
        require!(
            satellites.constellation.is_none(),
            "only element sets can be propagated to a table, not " + option("constellation")
        );
        check_outputs(&[&self.output], satellites.inputs())?;
        let mut table = RowSink::open(self.output.as_deref(), true)?;
        let fleet = satellites.fleet(None, context)?;
        // Copying a near-Earth state back from a GPU takes as long as computing it on a CPU, so only
        // the deep-space ones count towards using a GPU.
        let steps = fleet.times().count();
        let core_seconds = DEEP_STATE_SECONDS * fleet.deep_space().len() as f64 * steps as f64;
        let rows = context.on_device(core_seconds, |device| {
            let target = table.target()?.expect("the table goes to a file or to memory");
            write_states(device, &fleet, frame, target, context.progress(steps))
        })?;
        Ok(Report { fleet: fleet.report(), frame, rows, states: table.into_table() })
    }
}

/// Writes a row for each instant and satellite that exists then, and returns how many.
///
/// `progress` is told the steps done so far.
fn write_states(
    device: &Device,
    fleet: &Fleet,
    frame: Frame,
    target: TableTarget,
    mut progress: impl FnMut(u64),
) -> Result<u64> {
    let mut columns: Vec<Column<Row<State>>> = vec![fleet.time_column()];
    columns.extend(fleet.satellite_columns());
    columns.extend([
        Column("x_m", Float(|row: &Row<State>| row.value.position.x)),
        Column("y_m", Float(|row| row.value.position.y)),
        Column("z_m", Float(|row| row.value.position.z)),
        Column("vx_m_s", Float(|row| row.value.velocity.x)),
        Column("vy_m_s", Float(|row| row.value.velocity.y)),
        Column("vz_m_s", Float(|row| row.value.velocity.z)),
    ]);
    let mut writer = TableWriter::new(target, columns)?;

    let frame = if frame == Frame::Teme { orbit::Frame::TEME } else { orbit::Frame::EARTH_FIXED };
    let (times, orbits) = (fleet.times(), fleet.orbits().len());
    let mut resident = fleet.upload(device)?;
    let (mut done, mut rows, mut mapping) = (0, Vec::new(), Mapping::<States>::default());
    while done < times.count() {
        let count = resident.advance(done, STATES_PER_CHUNK.div_ceil(orbits.max(1)))?;
        let instants: Vec<i64> = (done..).take(count).map(|step| times.at(step)).collect();
        let tables = (&resident.orbits, &resident.deep);
        let states = device.map_into(frame, tables, orbits, &instants, &mut mapping)?;

        rows.clear();
        for (column, &instant) in instants.iter().enumerate() {
            let at_instant = (0..).zip(states.iter().skip(column).step_by(count));
            let all = at_instant.map(|(orbit, &state)| fleet.row(instant, orbit, state));
            rows.extend(all.filter(|row| !row.value.position.x.is_nan()));
        }
        writer.write(&rows)?;
        done += count as u64;
        progress(done);
    }
    writer.finish()
}

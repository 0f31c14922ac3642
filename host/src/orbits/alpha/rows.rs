//! The table of sightings.

use super::Study;
use crate::Result;
use crate::files::{Column, TableTarget, TableWriter, Value::Float};
use crate::orbits::Fleet;
use crate::orbits::fleet::Row;
use crate::orbits::sites::station_column;
use samebits_kernels::alpha::{Event, Sighting};

/// Where a survey writes its sightings, ordered by time, station and satellite.
pub struct RowOutput {
    /// The file or stream for the table.
    pub target: TableTarget,
    /// If given, only sightings with alpha under this are written.
    pub below_deg: Option<f64>,
}

/// The columns of a [`Sighting`], for any row that has one.
pub(super) fn sighting_columns<R: AsRef<Sighting>>() -> [Column<R>; 10] {
    [
        Column("elevation_deg", Float(|row| row.as_ref().view.look.elevation_deg)),
        Column("azimuth_deg", Float(|row| row.as_ref().view.look.azimuth_deg)),
        Column("range_m", Float(|row| row.as_ref().view.look.range_m)),
        Column("alpha_deg", Float(|row| row.as_ref().view.nearest.alpha_deg)),
        Column("signed_alpha_deg", Float(|row| row.as_ref().view.nearest.signed_alpha_deg)),
        Column("arc_lon_deg", Float(|row| row.as_ref().view.nearest.arc_lon_deg)),
        Column("delta_lon_deg", Float(|row| row.as_ref().view.nearest.delta_lon_deg)),
        Column("sat_x_m", Float(|row| row.as_ref().position.x)),
        Column("sat_y_m", Float(|row| row.as_ref().position.y)),
        Column("sat_z_m", Float(|row| row.as_ref().position.z)),
    ]
}

/// A sighting, and the index of its station.
type Seen = Row<(u32, Sighting)>;

impl AsRef<Sighting> for Seen {
    fn as_ref(&self) -> &Sighting {
        &self.value.1
    }
}

/// Writes the table of sightings.
pub(super) struct RowWriter<'a> {
    fleet: &'a Fleet,
    table: TableWriter<Seen>,
    rows: Vec<Seen>,
}

impl<'a> RowWriter<'a> {
    pub fn new(target: TableTarget, study: &Study<'a>) -> Result<Self> {
        let fleet = study.fleet();
        let station =
            station_column(study.sites(), |&Seen { value: (station, _), .. }| station as usize);
        let mut columns = vec![fleet.time_column(), station];
        columns.extend(fleet.satellite_columns());
        columns.extend(sighting_columns());
        Ok(Self { fleet, table: TableWriter::new(target, columns)?, rows: Vec::new() })
    }

    pub fn write(&mut self, events: &[Event], sightings: &[Sighting]) -> Result<()> {
        let row = |(event, &sighting): (&Event, &Sighting)| {
            self.fleet.row(event.instant, event.orbit, (event.station, sighting))
        };
        self.rows.clear();
        self.rows.extend(events.iter().zip(sightings).map(row));
        self.table.write(&self.rows)
    }

    pub fn finish(self) -> Result<u64> {
        self.table.finish()
    }
}

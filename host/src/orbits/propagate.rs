//! A table of every satellite's state at every instant.

use super::Fleet;
use super::fleet::Timed;
use crate::device::Mapping;
use crate::files::{Column, TableTarget, TableWriter, Value::Float};
use crate::{Device, Result};
use samebits_kernels::orbit::{Frame, State, States};

const STATES_PER_CHUNK: usize = 1 << 19;

#[derive(Clone, Copy)]
struct Row {
    instant: i64,
    orbit: u32,
    id: u32,
    state: State,
}

impl Timed for Row {
    fn instant(&self) -> i64 {
        self.instant
    }

    fn orbit(&self) -> usize {
        self.orbit as usize
    }

    fn satellite_id(&self) -> u32 {
        self.id
    }
}

/// Writes a row for each instant and satellite that exists then, and returns how many.
///
/// `progress` is told the steps done so far.
pub fn write_states(
    device: &Device,
    fleet: &Fleet,
    frame: Frame,
    target: TableTarget,
    mut progress: impl FnMut(u64),
) -> Result<u64> {
    let mut columns: Vec<Column<Row>> = vec![fleet.time_column()];
    columns.extend(fleet.satellite_columns());
    columns.extend([
        Column("x_m", Float(|row: &Row| row.state.position.x)),
        Column("y_m", Float(|row| row.state.position.y)),
        Column("z_m", Float(|row| row.state.position.z)),
        Column("vx_m_s", Float(|row| row.state.velocity.x)),
        Column("vy_m_s", Float(|row| row.state.velocity.y)),
        Column("vz_m_s", Float(|row| row.state.velocity.z)),
    ]);
    let mut writer = TableWriter::new(target, columns)?;

    let (times, owners) = (fleet.times(), fleet.owners());
    let mut resident = fleet.upload(device)?;
    let (mut done, mut rows, mut mapping) = (0, Vec::new(), Mapping::<States>::default());
    while done < times.count() {
        let count = resident.advance(done, STATES_PER_CHUNK.div_ceil(owners.len().max(1)))?;
        let instants: Vec<i64> = (done..).take(count).map(|step| times.at(step)).collect();
        let tables = (&resident.orbits, &resident.deep);
        let states = device.map_into(frame, tables, owners.len(), &instants, &mut mapping)?;

        rows.clear();
        for (column, &instant) in instants.iter().enumerate() {
            let at_instant = (0..).zip(owners).zip(states.iter().skip(column).step_by(count));
            let all = at_instant.map(|((orbit, owner), &state)| Row {
                instant,
                orbit,
                id: owner.id,
                state,
            });
            rows.extend(all.filter(|row| !row.state.position.x.is_nan()));
        }
        writer.write(&rows)?;
        done += count as u64;
        progress(done);
    }
    writer.finish()
}

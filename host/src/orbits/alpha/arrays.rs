//! Alpha for arrays of positions.

use super::positions::check;
use crate::device::{Input, Message, Target};
use crate::orbits::EarthModel;
use crate::{Device, Result};
use samebits_kernels::DVec3;
use samebits_kernels::alpha::checked::{AlphaBetween, AlphaFrom};
use samebits_kernels::arc::Station;
use samebits_kernels::arrays::Maximum;

/// Computes alpha in degrees for Earth-fixed positions in metres. `stations` holds one station for all
/// the satellites, or one for each.
///
/// Alpha is NaN where a position has a NaN, or the station sees no arc. An impossible position, such as
/// one in kilometres, is an error. Returns a warning if a station is higher than any ground.
pub fn alpha_of_positions<'a>(
    device: &Device,
    earth: EarthModel,
    stations: impl Into<Input<'a, DVec3>>,
    satellites: impl Into<Input<'a, DVec3>>,
    out: impl Into<Target<'a, f64>>,
) -> Result<Option<Message>> {
    let (stations, satellites) = (stations.into(), satellites.into());
    let mut notes = device.zeros(satellites.count().unwrap_or(0))?;
    let (is_one, outputs) = (stations.count() == Some(1), (out.into(), &mut notes));
    let mut warning = None;
    if is_one {
        let position = stations.get(0)?;
        if !position.is_nan() {
            warning = earth.height_warning(earth.height_of(position)?);
        }
        let station = Station::new(earth.shape().horizon_of(position));
        device.run::<AlphaFrom>(station, (), (satellites,), outputs)?;
    } else {
        device.run::<AlphaBetween>(earth.shape(), (), (stations, satellites), outputs)?;
    }
    // The kernels note each doubtful pair. The host checks the worst again, to say what is wrong with it.
    if !notes.is_empty() {
        let worst = device.reduce::<Maximum<f32>>((), (), (&notes,))?.index as usize;
        let pair = [stations.get(if is_one { 0 } else { worst })?, satellites.get(worst)?];
        if !pair.iter().any(|position| position.is_nan()) {
            let height =
                check(pair, earth).map_err(|error| error.at(format!("position {worst}")))?;
            warning = earth.height_warning(height);
        }
    }
    Ok(warning.map(|words| "a station is " + words))
}

//! Alpha for arrays of positions.

use super::positions::check;
use crate::device::{Input, Target};
use crate::orbits::EarthModel;
use crate::{Device, Error, Result, arrays};
use samebits_kernels::DVec3;
use samebits_kernels::alpha::checked::{AlphaBetween, AlphaFrom};
use samebits_kernels::arc::Station;

/// Alpha in degrees for Earth-fixed positions in metres, from one station or one for each satellite.
///
/// It is NaN where a position has a NaN, or the station sees no arc. Returns a warning if a station
/// is higher than any ground.
pub fn alpha_of_positions<'a>(
    device: &Device,
    earth: EarthModel,
    stations: impl Into<Input<'a, DVec3>>,
    satellites: impl Into<Input<'a, DVec3>>,
    out: impl Into<Target<'a, f64>>,
) -> Result<Option<crate::device::Message>> {
    let (stations, satellites) = (stations.into(), satellites.into());
    let mut notes = device.zeros(satellites.count().unwrap_or(0))?;
    let (is_one, outputs) = (stations.count() == Some(1), (out.into(), (&mut notes).into()));
    let mut warning = None;
    if is_one {
        let position = stations.get(0)?;
        if !position.is_nan() {
            warning = earth.height_warning(earth.height_of(position)?);
        }
        let station = Station::new(earth.shape().horizon_of(position));
        device.zip::<AlphaFrom>(station, (), (satellites, ().into()), outputs)?;
    } else {
        device.zip::<AlphaBetween>(earth.shape(), (), (stations, satellites), outputs)?;
    }
    if !notes.is_empty() {
        let worst = arrays::argmax(device, &notes)?;
        let pair = [stations.get(if is_one { 0 } else { worst })?, satellites.get(worst)?];
        if !pair.iter().any(|position| position.is_nan()) {
            let named = |error: Error| error.at(format_args!("position {worst}"));
            warning = earth.height_warning(check(pair, earth).map_err(named)?);
        }
    }
    Ok(warning.map(|words| "a station is " + words))
}

//! Directions as a station sees them.

use super::length;
use crate::math::{atan2, fma, sin_cos_degrees, sqrt};
use crate::shared;
use glam::DVec3;
use nalgebra::{Matrix3, Vector3};

/// A point, such as a station, and the direction of its local vertical.
///
/// Its *meridian axes* are the Earth-fixed axes, rotated about z to put the point at longitude 0.
#[shared(bytes = 56)]
pub struct Horizon {
    /// The Earth-fixed position, in metres.
    pub position: DVec3,
    /// The sine of the longitude.
    pub sin_lon: f64,
    /// The cosine of the longitude.
    pub cos_lon: f64,
    /// The sine of the geodetic latitude.
    pub sin_lat: f64,
    /// The cosine of the geodetic latitude.
    pub cos_lat: f64,
}

/// The look angles and range from a station to a target.
#[shared(bytes = 24)]
#[derive(Default)]
pub struct Look {
    /// The elevation above the geodetic horizon.
    pub elevation_deg: f64,
    /// The azimuth, from north through east, in 0..360.
    pub azimuth_deg: f64,
    /// The straight-line distance.
    pub range_m: f64,
}

/// A minimum elevation, below which a station ignores satellites.
#[shared(bytes = 16)]
pub struct ElevationMask {
    sin: f64,
    cos: f64,
}

impl ElevationMask {
    /// The mask at an elevation within ±90°.
    pub fn new(degrees: f64) -> Self {
        let (sin, cos) = sin_cos_degrees(degrees);
        Self { sin, cos }
    }
}

impl Horizon {
    /// Rotates an Earth-fixed vector into meridian axes.
    #[inline(always)]
    pub fn turn(&self, v: DVec3) -> DVec3 {
        let x = fma(self.cos_lon, v.x, self.sin_lon * v.y);
        let y = fma(self.cos_lon, v.y, -(self.sin_lon * v.x));
        DVec3::new(x, y, v.z)
    }

    /// Rotates a vector in meridian axes back into Earth-fixed axes.
    #[inline(always)]
    pub fn turn_back(&self, v: DVec3) -> DVec3 {
        Self { sin_lon: -self.sin_lon, ..*self }.turn(v)
    }

    /// The line of sight to an Earth-fixed point, in meridian axes.
    #[inline(always)]
    pub fn sight(&self, target: DVec3) -> DVec3 {
        self.turn(target - self.position)
    }

    /// A frame at the same point whose vertical points at a target, as an antenna's boresight does. The
    /// line to the target must not be parallel to the Earth's axis.
    pub fn aimed_at(&self, target: DVec3) -> Self {
        let axis = target - self.position;
        let (across, range) = (sqrt(fma(axis.x, axis.x, axis.y * axis.y)), length(axis));
        Self {
            position: self.position,
            sin_lon: axis.y / across,
            cos_lon: axis.x / across,
            sin_lat: axis.z / range,
            cos_lat: across / range,
        }
    }

    /// The vertical part of a vector in meridian axes.
    #[inline(always)]
    pub fn up(&self, v: DVec3) -> f64 {
        fma(self.cos_lat, v.x, self.sin_lat * v.z)
    }

    /// Whether any point within `reach` metres of `target` may be on or above the mask.
    ///
    /// With a reach of 0 this is the exact visibility test. It is false if the target is NaN.
    #[inline(always)]
    pub fn sees(&self, target: DVec3, reach: f64, mask: ElevationMask) -> bool {
        // The target is visible where cos(mask) × up − sin(mask) × horizontal distance ≥ 0. That
        // changes no faster than the target moves, so adding `reach` covers the whole sphere.
        // Comparing signed squares avoids a square root.
        let sight = self.sight(target);
        let north = fma(self.cos_lat, sight.z, -(self.sin_lat * sight.x));
        let level_squared = fma(north, north, sight.y * sight.y);
        let height = fma(mask.cos, self.up(sight), reach);
        height * height.abs() >= mask.sin * mask.sin.abs() * level_squared
    }

    /// The line of sight to an Earth-fixed point, as east, north and up.
    #[inline(always)]
    pub fn east_north_up(&self, target: DVec3) -> DVec3 {
        #[rustfmt::skip]
        let tilt = Matrix3::new(
            0.0,           1.0, 0.0,
            -self.sin_lat, 0.0, self.cos_lat,
            self.cos_lat,  0.0, self.sin_lat,
        );
        let local = tilt * Vector3::from(self.sight(target).to_array());
        DVec3::new(local.x, local.y, local.z)
    }

    /// The look angles of an Earth-fixed point.
    #[inline(always)]
    pub fn look(&self, target: DVec3) -> Look {
        let local = self.east_north_up(target);
        let level = sqrt(fma(local.x, local.x, local.y * local.y));
        let azimuth = atan2(local.x, local.y).to_degrees();
        // Adding 0.0 turns −0 into +0.
        let azimuth = if azimuth < 0.0 { azimuth + 360.0 } else { azimuth + 0.0 };
        Look {
            elevation_deg: atan2(local.z, level).to_degrees() + 0.0,
            azimuth_deg: if azimuth == 360.0 { 0.0 } else { azimuth },
            range_m: length(local),
        }
    }
}

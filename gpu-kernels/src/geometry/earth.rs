//! The figure of the Earth.

use super::Horizon;
use crate::math::{fma, sin_cos_degrees, sqrt};
use crate::shared;
use glam::DVec3;

/// An ellipsoid of revolution.
#[shared(bytes = 16)]
pub struct Earth {
    /// The equatorial radius in metres.
    pub radius: f64,
    /// The flattening, (a − b) / a, which is zero for a sphere.
    pub flattening: f64,
}

impl Earth {
    /// The WGS84 ellipsoid.
    pub const WGS84: Self = Self { radius: 6_378_137.0, flattening: 1.0 / 298.257_223_563 };
    /// The sphere of Recommendation ITU-R S.1503.
    pub const S1503: Self = Self { radius: 6_378_145.0, flattening: 0.0 };

    #[inline(always)]
    fn eccentricity_squared(&self) -> f64 {
        self.flattening * (2.0 - self.flattening)
    }

    /// The horizon at a geodetic latitude and longitude in degrees, and a height in metres.
    pub fn horizon_at(&self, latitude: f64, longitude: f64, height: f64) -> Horizon {
        let (sin_lat, cos_lat) = sin_cos_degrees(latitude);
        let (sin_lon, cos_lon) = sin_cos_degrees(longitude);
        let e2 = self.eccentricity_squared();
        let normal = self.radius / sqrt(1.0 - e2 * sin_lat * sin_lat);
        let axis_distance = (normal + height) * cos_lat;
        let z = (normal * (1.0 - e2) + height) * sin_lat;
        let position = DVec3::new(axis_distance * cos_lon, axis_distance * sin_lon, z);
        Horizon { position, sin_lon, cos_lon, sin_lat, cos_lat }
    }

    /// The horizon at an Earth-fixed point, which must not be deep inside the Earth. A point on the
    /// axis is given longitude 0.
    #[inline(always)]
    pub fn horizon_of(&self, position: DVec3) -> Horizon {
        let unit = |x: f64, y: f64| {
            let length = sqrt(fma(x, x, y * y));
            (x / length, y / length)
        };
        let axis_distance = sqrt(fma(position.x, position.x, position.y * position.y));
        let on_axis = axis_distance == 0.0;
        let cos_lon = if on_axis { 1.0 } else { position.x / axis_distance };
        let sin_lon = position.y / if on_axis { 1.0 } else { axis_distance };

        // Bowring's iteration on the reduced latitude. Two rounds reach full precision.
        let polar_ratio = 1.0 - self.flattening;
        let shift = self.eccentricity_squared() * self.radius;
        let (mut run, mut rise) = (axis_distance * polar_ratio * polar_ratio, position.z);
        for _ in 0..2 {
            let (cos, sin) = unit(run, rise * polar_ratio);
            run = axis_distance - shift * (cos * cos * cos);
            rise = position.z + shift / polar_ratio * (sin * sin * sin);
        }
        let (cos_lat, sin_lat) = unit(run, rise);
        Horizon { position, sin_lon, cos_lon, sin_lat, cos_lat }
    }

    /// The height of a horizon's point above this ellipsoid, in metres.
    #[inline(always)]
    pub fn height(&self, horizon: &Horizon) -> f64 {
        let sin_lat = horizon.sin_lat;
        let along_vertical = horizon.up(horizon.turn(horizon.position));
        along_vertical - self.radius * sqrt(1.0 - self.eccentricity_squared() * sin_lat * sin_lat)
    }
}

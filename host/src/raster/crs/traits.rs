//! What the checks need to know of a coordinate system.

use samebits_kernels::math::cos;

/// On the equator.
const METRES_PER_DEGREE: f64 = 111_319.5;

/// Each is absent where the definition does not show it.
#[derive(Default)]
pub struct Traits {
    /// Of the horizontal system.
    pub code: Option<u16>,
    pub name: Option<String>,
    pub degrees: bool,
    /// The unit of x and y, if that is a length.
    pub unit_m: Option<f64>,
    pub altitude_unit_m: Option<f64>,
    /// The name of a Mercator projection of the whole world.
    pub stretched: Option<&'static str>,
    pub semi_major_m: Option<f64>,
    pub central_meridian: Option<f64>,
    pub origin_latitude: Option<f64>,
    pub false_easting: Option<f64>,
    pub false_northing: Option<f64>,
}

impl Traits {
    /// Names and datums on one ellipsoid are not compared: programs spell them in many ways.
    pub fn clearly_differ(&self, other: &Self) -> bool {
        let apart = |get: fn(&Self) -> Option<f64>, tolerance: f64| {
            get(self).zip(get(other)).is_some_and(|(a, b)| (a - b).abs() > tolerance)
        };
        let is_known = |traits: &Self| traits.degrees || traits.unit_m.is_some();
        let kinds_differ = (self.degrees, self.stretched) != (other.degrees, other.stretched);
        (is_known(self) && is_known(other) && kinds_differ)
            || apart(|it| it.unit_m, 1e-4)
            || apart(|it| it.semi_major_m, 5.0)
            || apart(|it| it.central_meridian, 1e-4)
            || apart(|it| it.origin_latitude, 1e-4)
            || apart(|it| it.false_easting, 1.0)
            || apart(|it| it.false_northing, 1.0)
    }

    /// Near enough to choose a UTM zone.
    pub fn rough_longitude_latitude(&self, [x, y]: [f64; 2]) -> Option<[f64; 2]> {
        if self.degrees {
            return Some([x, y]);
        } else if self.stretched.is_some() {
            return Some([x / METRES_PER_DEGREE, y / METRES_PER_DEGREE]);
        }
        let degrees = self.unit_m? / METRES_PER_DEGREE;
        let latitude = self.origin_latitude? + (y - self.false_northing?) * degrees;
        let east = (x - self.false_easting?) * degrees / cos(latitude.to_radians());
        Some([self.central_meridian? + east, latitude])
    }
}

/// The EPSG code of a place's UTM zone on WGS 84.
pub fn utm_zone([longitude, latitude]: [f64; 2]) -> i64 {
    let zone = (((longitude + 180.0) / 6.0).floor() as i64).rem_euclid(60) + 1;
    zone + if latitude < 0.0 { 32_700 } else { 32_600 }
}

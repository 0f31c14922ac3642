//! Map projections, which relate a system's coordinates to places on the globe.
//!
//! This calls the platform's mathematics, so it only serves checks and messages. No value from here
//! may enter a result.

use proj4rs::Proj;
use proj4rs::adaptors::{transform_xy, transform_xyz};
use samebits_kernels::math::{hypot, sqrt};

/// How far apart the points are between which the scale is measured.
const STEP: f64 = 10.0;

pub struct Projection(Proj);

impl Projection {
    /// Parses a PROJ string. Returns `None` if its method is not implemented or its values are
    /// impossible.
    pub fn new(definition: &str) -> Option<Self> {
        Proj::from_proj_string(definition).ok().map(Self)
    }

    /// Whether its ellipsoid has the size of the Earth.
    pub fn is_of_earth(&self) -> bool {
        (6.3e6..6.4e6).contains(&self.0.ellipse_parameters().0)
    }

    /// Converts a point to PROJ's `longlat` or `geocent` system on the same ellipsoid.
    fn unprojected(&self, method: &str, [x, y]: [f64; 2]) -> Option<[f64; 3]> {
        let (a, b) = self.0.ellipse_parameters();
        let target = Self::new(&format!("+proj={method} +a={a} +b={b}"))?;
        let point: [f64; 3] = transform_xyz(&self.0, &target.0, x, y, 0.0).ok()?.into();
        point.iter().all(|value| value.is_finite()).then_some(point)
    }

    /// The longitude and latitude of a point, in degrees.
    pub fn longitude_latitude(&self, point: [f64; 2]) -> Option<[f64; 2]> {
        let [longitude, latitude, _] = self.unprojected("longlat", point)?;
        Some([longitude.to_degrees(), latitude.to_degrees()])
    }

    /// The least and greatest length on the map of a metre on the ground, over all directions.
    pub fn scales(&self, [x, y]: [f64; 2]) -> Option<[f64; 2]> {
        let origin = self.unprojected("geocent", [x, y])?;
        let on_ground = |point| {
            let end = self.unprojected("geocent", point)?;
            Some([0, 1, 2].map(|axis| (end[axis] - origin[axis]) / STEP))
        };
        let (east, north) = (on_ground([x + STEP, y])?, on_ground([x, y + STEP])?);
        let dot = |a: [f64; 3], b: [f64; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
        // The eigenvalues of the metric tensor give the axes of Tissot's indicatrix.
        let (e, f, g) = (dot(east, east), dot(east, north), dot(north, north));
        let (mean, spread) = ((e + g) / 2.0, hypot((e - g) / 2.0, f));
        Some([1.0 / sqrt(mean + spread), 1.0 / sqrt(mean - spread)])
    }

    /// How far a point's coordinates change when it is carried into another system.
    pub fn displacement(&self, other: &Self, [x, y]: [f64; 2]) -> Option<f64> {
        self.longitude_latitude([x, y])?;
        let carried = transform_xy(&self.0, &other.0, x, y);
        Some(carried.map_or(f64::INFINITY, |(u, v)| hypot(u - x, v - y)))
    }
}

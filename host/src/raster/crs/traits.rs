//! What the checks need to know of a coordinate system.

use super::projection::Projection;
use crate::raster::Grid;

/// The most that a change of datum moves a point, which is the tolerance where a datum is unknown.
const DATUM_SHIFT_M: f64 = 1000.0;

/// The properties of a coordinate system. Each is `None` or false if the definition does not show
/// it.
#[derive(Default)]
pub struct Traits {
    /// The EPSG code of the horizontal system.
    pub code: Option<u16>,
    pub name: Option<String>,
    /// Whether x and y are longitude and latitude.
    pub degrees: bool,
    /// The unit of x and y in metres, if that is a length.
    pub unit_m: Option<f64>,
    pub altitude_unit_m: Option<f64>,
    /// Whether the vertical axis points down.
    pub depths: bool,
    /// The projection, if the system is a projected one.
    pub projection: Option<Projection>,
    /// Whether the projection takes WGS 84 for an ellipsoid that is not known.
    pub assumes_ellipsoid: bool,
}

impl Traits {
    /// Whether the two systems differ in their units, or put a grid's corners or middle more than
    /// half a cell apart.
    pub fn clearly_differ(&self, other: &Self, grid: &Grid) -> bool {
        let is_known = |traits: &Self| traits.degrees || traits.unit_m.is_some();
        let is_rough = self.assumes_ellipsoid || other.assumes_ellipsoid;
        let tolerance = (grid.cell / 2.0).max(if is_rough { DATUM_SHIFT_M } else { 1.0 });
        let displaces = |(own, other): (&Projection, &Projection)| {
            let mut distances = grid.landmarks().filter_map(|at| own.displacement(other, at));
            distances.any(|distance| distance > tolerance)
        };
        (is_known(self) && is_known(other) && self.degrees != other.degrees)
            || self.unit_m.zip(other.unit_m).is_some_and(|(a, b)| (a - b).abs() > 1e-4)
            || self.projection.as_ref().zip(other.projection.as_ref()).is_some_and(displaces)
    }

    /// The projection's scale factor that is furthest from 1, among a grid's corners and middle.
    pub fn worst_scale(&self, grid: &Grid) -> Option<f64> {
        let projection = self.projection.as_ref()?;
        let scales = grid.landmarks().filter_map(|point| projection.scales(point)).flatten();
        scales.max_by(|a, b| (a - 1.0).abs().total_cmp(&(b - 1.0).abs()))
    }

    pub fn longitude_latitude(&self, point: [f64; 2]) -> Option<[f64; 2]> {
        if self.degrees { Some(point) } else { self.projection.as_ref()?.longitude_latitude(point) }
    }
}

/// The EPSG code of a place's Universal Transverse Mercator (UTM) zone on WGS 84.
pub fn utm_zone([longitude, latitude]: [f64; 2]) -> i64 {
    let zone = (((longitude + 180.0) / 6.0).floor() as i64).rem_euclid(60) + 1;
    zone + if latitude < 0.0 { 32_700 } else { 32_600 }
}

//! Alpha: the least angle at a station between a satellite and the visible geostationary arc.
//!
//! A satellite at a small alpha is nearly in line with some geostationary one, and can interfere
//! with a dish that points at it.
//!
//! Work in the station's meridian axes, in units of the arc's radius. The station is at
//! P = (px, 0, pz), the arc at G = (cos θ, sin θ, 0), and the sight line u has uy ≥ 0, by symmetry.
//! Let `near` and `far` be the distances from P to θ = 0 and θ = π, and change variable by
//! tan(θ/2) = √(near / far) · tan(φ/2). The angle between u and G − P then falls where
//!
//! ```text
//! h(φ) = Y cos φ − X sin φ + Z sin φ cos φ
//! ```
//!
//! is positive, with X, Y and Z linear in u. This is the equation of the normals to an ellipse,
//! and the visible arc lies within 0 ≤ φ ≤ π/2. For a station on the ground |Z| < 0.0015 |u|, so
//! unless u is within a few degrees of the Earth's axis, h has one root, next to atan2(Y, X), and
//! a short series gives it. Near the axis, h / cos φ is convex or concave in tan φ, so Newton's
//! method goes straight to the only interior minimum there can be, which is compared with the end.

use crate::geometry::{Horizon, angle_between};
use crate::kernel::Attempt;
use crate::math::{atan2, fma, negate_if, polynomial, sqrt};
use crate::shared;
use crate::shared::NAN;
use glam::DVec3;

/// The radius of the arc in metres, as in Recommendation ITU-R S.1503.
pub const ARC_RADIUS: f64 = 42_164_200.0;

/// The Earth-fixed point of the arc at a longitude.
pub fn geostationary(lon_deg: f64) -> DVec3 {
    let (sin, cos) = crate::math::sin_cos_degrees(lon_deg);
    DVec3::new(cos, sin, 0.0) * ARC_RADIUS
}

/// A station, with what the solver needs of its view of the arc.
#[shared(bytes = 160)]
pub struct Station {
    /// The station's position and vertical.
    pub horizon: Horizon,
    /// X = `x_of · (ux, uz)`.
    x_of: [f64; 2],
    /// Y = `y_of · uy`.
    y_of: f64,
    /// Z = `z_of · (ux, uz)`.
    z_of: [f64; 2],
    /// cos θ = (cos φ + m) / (1 + m cos φ).
    m: f64,
    /// √(1 − m²): sin θ = `root` · sin φ / (1 + m cos φ).
    root: f64,
    /// The station's position is (`px`, 0, `pz`), in meridian axes and units of the arc's radius.
    px: f64,
    pz: f64,
    /// (1 + m cos φ)(cos θ − px) = `ahead · (1, cos φ)`.
    ahead: [f64; 2],
    /// The east end of the visible arc as (cos φ, sin φ); NaN if none of it is visible.
    end: [f64; 2],
}

/// Alpha, and the point of the arc where it is reached. All NaN if no arc is visible.
#[shared(bytes = 56)]
#[derive(Default)]
pub struct Nearest {
    /// Alpha, in 0..=180.
    pub alpha_deg: f64,
    /// Alpha with the sign that S.1503 gives it: positive south of the arc.
    pub signed_alpha_deg: f64,
    /// The arc point's longitude, within ±180.
    pub arc_lon_deg: f64,
    /// The arc point's longitude less the satellite's, within ±180.
    pub delta_lon_deg: f64,
    /// The arc point, Earth-fixed, in metres.
    pub arc_point: DVec3,
}

impl Station {
    /// Prepares a station. The visible arc is the part at or above its horizon.
    #[inline(always)]
    pub fn new(horizon: Horizon) -> Self {
        let p = horizon.turn(horizon.position) / ARC_RADIUS;
        let (px, pz) = (p.x, p.z);
        let near = sqrt(fma(1.0 - px, 1.0 - px, pz * pz));
        let far = sqrt(fma(1.0 + px, 1.0 + px, pz * pz));
        let sum = near + far;
        let m = 4.0 * px / (sum * sum);
        let root = 2.0 * sqrt(near * far) / sum;

        let cos_end = horizon.up(p) / horizon.cos_lat;
        let sin_end = sqrt((1.0 - cos_end) * (1.0 + cos_end));
        let scale = 1.0 / fma(-m, cos_end, 1.0);
        let (along, lift) = (fma(pz, pz, 1.0), px * pz);
        Self {
            horizon,
            x_of: [along - m * px, -lift],
            y_of: root * near * far,
            z_of: [fma(-m, along, px), m * lift],
            m,
            root,
            px,
            pz,
            ahead: [m - px, fma(-m, px, 1.0)],
            end: [(cos_end - m) * scale, root * sin_end * scale],
        }
    }

    /// Whether any of the arc is above the horizon.
    #[inline(always)]
    pub fn sees_arc(&self) -> bool {
        !self.end[1].is_nan()
    }

    /// An Earth-fixed point of the visible arc. `share` runs from −1 at its west end, through 0 on the
    /// station's meridian, to 1 at its east end.
    pub fn arc_point(&self, share: f64) -> DVec3 {
        let (sin, cos) = crate::math::sin_cos(share * atan2(self.end[1], self.end[0]));
        self.horizon.turn_back(self.on_arc([cos, sin]))
    }

    /// Alpha in degrees for an Earth-fixed satellite; NaN if no arc is visible.
    #[inline(always)]
    pub fn alpha<const CAREFUL: bool>(&self, satellite: DVec3) -> Attempt<f64> {
        let sight = eastward(self.horizon.sight(satellite));
        let Attempt { value: phi, sure } = self.solve::<CAREFUL>(sight);
        Attempt { value: self.degrees_to(sight, phi), sure }
    }

    /// Returns [`alpha`](Self::alpha), and a vector in meridian axes from the station towards the
    /// nearest point of the arc.
    #[inline(always)]
    pub fn alpha_toward<const CAREFUL: bool>(&self, satellite: DVec3) -> Attempt<(f64, DVec3)> {
        let sight = self.horizon.sight(satellite);
        let Attempt { value: phi, sure } = self.solve::<CAREFUL>(eastward(sight));
        let toward = self.toward([phi[0], negate_if(sight.y < 0.0, phi[1])]);
        Attempt { value: (self.degrees_to(eastward(sight), phi), toward), sure }
    }

    /// Returns [`alpha`](Self::alpha) together with its sign and the nearest point of the arc.
    #[inline(always)]
    pub fn nearest<const CAREFUL: bool>(&self, satellite: DVec3) -> Attempt<Nearest> {
        let sight = self.horizon.sight(satellite);
        let Attempt { value: phi, sure } = self.solve::<CAREFUL>(eastward(sight));
        let alpha_deg = self.degrees_to(eastward(sight), phi);

        // In the meridian's plane east and west tie, and S.1503 takes the positive delta.
        let behind = self.horizon.turn(satellite).x < 0.0;
        let west = (sight.y < 0.0) | ((sight.y == 0.0) & behind);
        let point = self.horizon.turn_back(self.on_arc([phi[0], negate_if(west, phi[1])]));
        let point = if self.sees_arc() { point + 0.0 } else { DVec3::splat(NAN) };
        let across = fma(satellite.x, point.y, -(satellite.y * point.x));
        let along = fma(satellite.x, point.x, satellite.y * point.y);
        let value = Nearest {
            alpha_deg,
            signed_alpha_deg: negate_if(!self.is_south_of_arc(sight), alpha_deg) + 0.0,
            arc_lon_deg: atan2(point.y, point.x).to_degrees(),
            delta_lon_deg: atan2(across + 0.0, along + 0.0).to_degrees(),
            arc_point: point,
        };
        Attempt { value, sure }
    }

    /// Decides S.1503's sign of alpha, by where the sight line `u`, extended forward, crosses the
    /// equatorial plane.
    #[inline(always)]
    fn is_south_of_arc(&self, u: DVec3) -> bool {
        let (north, south) = (self.pz > 0.0, self.pz < 0.0);
        let (x, y) = (fma(self.px, u.z, -(self.pz * u.x)), self.pz * u.y);
        let crosses = (north & (u.z < 0.0)) | (south & (u.z > 0.0));
        let inside = crosses & (fma(x, x, y * y) < u.z * u.z);
        (north & inside) | (south & !inside) | (!north & !south & (u.z < 0.0))
    }

    /// The arc point at φ, in meridian axes and metres.
    #[inline(always)]
    fn on_arc(&self, [cos, sin]: [f64; 2]) -> DVec3 {
        DVec3::new(cos + self.m, self.root * sin, 0.0) * (ARC_RADIUS / fma(self.m, cos, 1.0))
    }

    /// A vector from the station towards the arc point at φ. Only its direction is meaningful.
    #[inline(always)]
    fn toward(&self, [cos, sin]: [f64; 2]) -> DVec3 {
        DVec3::new(
            fma(self.ahead[1], cos, self.ahead[0]),
            self.root * sin,
            -self.pz * fma(self.m, cos, 1.0),
        )
    }

    #[inline(always)]
    fn degrees_to(&self, sight: DVec3, phi: [f64; 2]) -> f64 {
        angle_between(sight, self.toward(phi)).to_degrees()
    }

    /// (cos φ, sin φ) of the least angle, for a sight line with y ≥ 0.
    #[inline(always)]
    fn solve<const CAREFUL: bool>(&self, u: DVec3) -> Attempt<[f64; 2]> {
        let x = fma(self.x_of[0], u.x, self.x_of[1] * u.z);
        let y = self.y_of * u.y;
        let z = fma(self.z_of[0], u.x, self.z_of[1] * u.z);
        if CAREFUL {
            let inner = self.visible(first_root(x, y, z));
            let end_wins = self.degrees_to(u, self.end) < self.degrees_to(u, inner);
            return Attempt::sure(if end_wins { self.end } else { inner });
        }

        // With φ = atan2(y, x) + δ and w = tan δ, the root has w √(1 + w²) = a + (1 − b) w − a w².
        let scale = 1.0 / sqrt(fma(x, x, y * y));
        let (cos, sin, epsilon) = (x * scale, y * scale, z * scale);
        let a = epsilon * cos * sin;
        let inverse_b = 1.0 / fma(epsilon, fma(2.0 * sin, sin, -1.0), 1.0);
        // Its series in v = a / b is short by about 25 v⁷, at most 3e-13 where it is used.
        let v = a * inverse_b;
        let third = fma(-0.5, inverse_b, -1.0);
        let fifth = fma(inverse_b, fma(inverse_b, 0.75, 2.625), 2.0);
        let w = v * polynomial(v * v, [1.0, third, fifth]);
        let norm = polynomial(w * w, [1.0, -0.5, 0.375, -0.3125]);
        let root = [fma(-sin, w, cos) * norm, fma(cos, w, sin) * norm];
        Attempt { value: self.visible(root), sure: epsilon.abs() <= 0.02 }
    }

    /// Clamps a point (cos φ, sin φ) to the visible part of the arc.
    #[inline(always)]
    fn visible(&self, [cos, sin]: [f64; 2]) -> [f64; 2] {
        let inside = (cos > 0.0) & (sin * self.end[0] < cos * self.end[1]);
        [if inside { cos } else { self.end[0] }, if inside { sin } else { self.end[1] }]
    }
}

/// Mirrors a sight line in the meridian's plane if it points west.
#[inline(always)]
fn eastward(sight: DVec3) -> DVec3 {
    DVec3::new(sight.x, sight.y.abs(), sight.z)
}

/// (cos φ, sin φ) where h first turns negative in 0..π/2; φ = π/2 if it never does.
///
/// With t = tan φ, h / cos φ = y − x t + z t / √(1 + t²). For z ≤ 0 that is convex, and Newton's
/// steps rise to its first root from 0. For z > 0 it is concave, and they fall to its only one.
#[inline(always)]
fn first_root(x: f64, y: f64, z: f64) -> [f64; 2] {
    const NONE: [f64; 2] = [0.0, 1.0];
    let rising = z <= 0.0;
    if y == 0.0 && z <= x {
        return [1.0, 0.0];
    }
    if !rising && x <= 0.0 {
        return NONE;
    }
    let mut t = if rising { 0.0 } else { (y + z) / x };
    let mut cos = 1.0;
    // Each step gains at least half a bit, even at a triple root.
    for _ in 0..128 {
        cos = 1.0 / sqrt(fma(t, t, 1.0));
        let fall = fma(-z * cos, cos * cos, x);
        if rising && fall <= 0.0 {
            return NONE;
        }
        let next = fma(z * t * t * t, cos * cos * cos, y) / fall;
        if !(if rising { next > t } else { next < t }) {
            break;
        }
        t = next;
    }
    [cos, t * cos]
}

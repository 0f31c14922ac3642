//! The perturbations by the Sun and the Moon, averaged over the satellite's revolution.

use super::Change;
use crate::math::{atan2, fma, polynomial, sin, sin_cos, sqrt};
use crate::orbit::Orbit;
use crate::orbit::motion::SinCos;
use crate::orbit::sidereal::{DAY, J2000};
use crate::shared;
use glam::{DMat3, DVec3};

/// One body's periodic terms, as factors of functions of its true anomaly f.
#[shared(bytes = 144)]
pub(super) struct Body {
    /// The body's mean anomaly, as a polynomial in time.
    anomaly: [f64; 2],
    eccentricity: f64,
    /// The coefficients of −cos 2f / 4, −sin 2f / 4 and sin f.
    terms: [Change; 3],
}

impl Body {
    #[inline(always)]
    pub(super) fn add_to(&self, change: Change, t: f64) -> Change {
        let anomaly = polynomial(t, self.anomaly);
        let (sin_f, cos_f) = sin_cos(fma(2.0 * self.eccentricity, sin(anomaly), anomaly));
        change
            .plus(fma(0.5 * sin_f, sin_f, -0.25), &self.terms[0])
            .plus(-0.5 * sin_f * cos_f, &self.terms[1])
            .plus(sin_f, &self.terms[2])
    }

    /// An upper bound on the size of this body's periodic change in each element.
    pub(super) fn amplitude(&self) -> Change {
        let [a, b, c] = self.terms.map(|term| bytemuck::cast::<_, [f64; 5]>(term).map(f64::abs));
        bytemuck::cast(core::array::from_fn::<f64, 5, _>(|i| 0.25 * (a[i] + b[i]) + c[i]))
    }
}

/// A body's orbit about the Earth.
struct BodyOrbit {
    strength: f64,
    anomaly: [f64; 2],
    eccentricity: f64,
    node: SinCos,
    inclination: SinCos,
    perigee: SinCos,
}

/// The periodic terms and the secular drift that each body causes. The drift is still in the variables
/// of a periodic term; see [`Change`].
pub(super) fn sun_and_moon(orbit: &Orbit, motion: f64) -> [(Body, Change); 2] {
    const OBLIQUITY: SinCos = (0.397_854_16, 0.917_448_67);
    // From noon on 31 December 1899, through a Julian date in one f64 as in the reference program.
    // That rounds it by up to 20 µs, which moves the highest orbits by millimetres.
    let day = ((orbit.epoch - J2000) as f64 / DAY as f64 + 2_451_545.0) - 2_415_020.0;
    let sun = BodyOrbit {
        strength: 2.986_479_7e-6,
        anomaly: [6.256_583_7 + 0.017_201_977 * day, 1.194_59e-5],
        eccentricity: 0.016_75,
        node: (0.0, 1.0),
        inclination: OBLIQUITY,
        perigee: (-0.980_884_58, 0.194_590_5),
    };

    // The Moon's orbit is given on the ecliptic, and needed on the equator.
    let ecliptic_node = 4.523_602 - 9.242_202_9e-4 * day;
    let (sin_ecliptic, cos_ecliptic) = sin_cos(ecliptic_node);
    let cos_i = 0.913_751_64 - 0.035_680_96 * cos_ecliptic;
    let sin_i = sqrt(1.0 - cos_i * cos_i);
    let sin_node = 0.089_683_511 * sin_ecliptic / sin_i;
    let cos_node = sqrt(1.0 - sin_node * sin_node);
    let perigee_longitude = 5.835_151_4 + 0.001_944_368 * day;
    let between_nodes = atan2(
        OBLIQUITY.0 * sin_ecliptic / sin_i,
        cos_node * cos_ecliptic + OBLIQUITY.1 * sin_node * sin_ecliptic,
    );
    let moon = BodyOrbit {
        strength: 4.796_806_5e-7,
        anomaly: [4.719_967_2 + 0.229_971_5 * day - perigee_longitude, 1.583_521_8e-4],
        eccentricity: 0.054_9,
        node: (sin_node, cos_node),
        inclination: (sin_i, cos_i),
        perigee: sin_cos(perigee_longitude + between_nodes - ecliptic_node),
    };
    [sun, moon].map(|path| perturbation_by(&path, orbit, motion))
}

/// An orbit's perifocal axes: unit vectors to its perigee, to 90° past that, and along its pole.
fn axes(node: SinCos, inclination: SinCos, perigee: SinCos) -> DMat3 {
    let ascending = DVec3::new(node.1, node.0, 0.0);
    let highest = DVec3::new(-node.0 * inclination.1, node.1 * inclination.1, inclination.0);
    let pole = DVec3::new(node.0 * inclination.0, -node.1 * inclination.0, inclination.1);
    DMat3::from_cols(
        ascending * perigee.1 + highest * perigee.0,
        highest * perigee.1 - ascending * perigee.0,
        pole,
    )
}

fn perturbation_by(path: &BodyOrbit, orbit: &Orbit, motion: f64) -> (Body, Change) {
    let e = orbit.eccentricity[0];
    let (e2, beta) = (e * e, sqrt(1.0 - e * e));
    let (sin_perigee, cos_perigee) = sin_cos(orbit.perigee[0]);
    let tilt = (orbit.tilt.sin, orbit.tilt.cos);
    let own = axes(sin_cos(orbit.node[0]), tilt, (sin_perigee, cos_perigee));
    // The body's perigee, and the direction a quarter turn on, in the satellite's axes.
    let DMat3 { x_axis: p, y_axis: q, .. } =
        own.transpose() * axes(path.node, path.inclination, path.perigee);

    // The averaged rates are a quadratic form in the body's direction; this is its bilinear form.
    let strength = path.strength / motion;
    let rates = |a: DVec3, b: DVec3| {
        let (along, across) = (a.x * b.x, a.y * b.y);
        let apsides = 12.0 * along - 3.0 * across;
        let plane = 6.0 * (along + across) + (1.0 + e2) * apsides;
        // The torque out of the plane, about the line of apsides and square to it.
        let long = (1.0 + 4.0 * e2) * (a.x * b.z + a.z * b.x);
        let short = (1.0 - e2) * (a.y * b.z + a.z * b.y);
        Change {
            eccentricity: -7.5 * e * beta * strength * (a.x * b.y + a.y * b.x),
            inclination: 1.5 * strength / beta * (long * cos_perigee - short * sin_perigee),
            anomaly: -strength * plane,
            perigee: strength * beta * apsides,
            node: 1.5 * strength / beta * (long * sin_perigee + short * cos_perigee),
        }
    };
    let constant = Change {
        anomaly: strength * (7.0 + 3.0 * e2),
        perigee: -3.0 * strength * beta,
        ..Change::default()
    };

    let (pp, pq, qq) = (rates(p, p), rates(p, q), rates(q, q));
    let zero = Change::default();
    let terms = [
        zero.plus(4.0, &pq),
        zero.plus(2.0, &qq).plus(-2.0, &pp),
        zero.plus(6.0 * path.eccentricity, &constant),
    ];
    let drift = zero.plus(path.anomaly[1], &pp.plus(1.0, &qq).plus(2.0, &constant));
    (Body { anomaly: path.anomaly, eccentricity: path.eccentricity, terms }, drift)
}

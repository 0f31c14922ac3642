//! The resonance of one-day and eccentric half-day orbits with the Earth's tesseral harmonics.
//!
//! SGP4 integrates a slow longitude λ and the mean motion in steps of 720 minutes from the epoch.

use super::Change;
use crate::math::{fma, polynomial, sin_cos};
use crate::orbit::Orbit;
use crate::orbit::motion::Mean;
use crate::orbit::sgp4::axis_of;
use crate::shared;

/// The integrator's step, in minutes.
const STEP: f64 = 720.0;
/// SGP4's own rate of the Earth, in radians a minute.
const EARTH_RATE: f64 = 4.375_269_088_011_3e-3;

/// The resonance terms of one orbit. They are all zero for an orbit that is not resonant.
#[shared(bytes = 448)]
#[derive(Default)]
pub(super) struct Resonance {
    /// Revolutions a day: 1 or 2.
    order: f64,
    /// How many of the `terms` are in use.
    count: u64,
    terms: [Term; 10],
    perigee: [f64; 2],
    earth_angle: f64,
    /// The rate of λ, less the mean motion.
    longitude_drift: f64,
    at_epoch: IntegratorState,
    /// A cached later state, from which the integration resumes for times beyond it.
    resume: IntegratorState,
}

/// The mean motion changes at the rate `size` sin(`of_perigee` ω + `of_longitude` λ − `phase`).
#[shared(bytes = 32)]
#[derive(Default)]
struct Term {
    size: f64,
    of_perigee: f64,
    of_longitude: f64,
    phase: f64,
}

/// The integrator's state at a whole number of steps from the epoch.
#[shared(bytes = 40)]
#[derive(Default)]
struct IntegratorState {
    time: f64,
    longitude: f64,
    /// The mean motion and its first two derivatives.
    motion: [f64; 3],
}

impl Resonance {
    pub(super) fn new(orbit: &Orbit, motion: f64, drift: &Change) -> Self {
        let mut this =
            Self { perigee: orbit.perigee, earth_angle: orbit.earth_angle[0], ..Self::default() };
        let scale = 3.0 * (motion / orbit.axis) * (motion / orbit.axis);
        if 0.003_490_658_5 < motion && motion < 0.005_235_987_7 {
            this.set_terms(1.0, scale, &one_day_terms(orbit));
        } else if (8.26e-3..=9.24e-3).contains(&motion) && orbit.eccentricity[0] >= 0.5 {
            this.set_terms(2.0, scale, &half_day_terms(orbit));
        } else {
            return Self::default();
        }

        // λ = M + order (Ω − θ), with ω added for a one-day orbit.
        let longitude = |anomaly: f64, perigee: f64, node_longitude: f64| {
            anomaly + (2.0 - this.order) * perigee + this.order * node_longitude
        };
        let start = longitude(orbit.anomaly[0], orbit.perigee[0], orbit.node[0] - this.earth_angle);
        this.longitude_drift = longitude(
            orbit.anomaly[1] + drift.anomaly,
            orbit.perigee[1] + drift.perigee,
            orbit.node[1] + drift.node - EARTH_RATE,
        ) - motion;
        this.at_epoch = this.state_at(0.0, start, motion);
        this.resume = this.at_epoch;
        this
    }

    fn set_terms(&mut self, order: f64, scale: f64, terms: &[[f64; 4]]) {
        (self.order, self.count) = (order, terms.len() as u64);
        for (term, &[size, of_perigee, of_longitude, phase]) in self.terms.iter_mut().zip(terms) {
            *term = Term { size: scale * size, of_perigee, of_longitude, phase };
        }
    }

    #[inline(always)]
    pub(super) fn is_active(&self) -> bool {
        self.count != 0
    }

    pub(super) fn prepare(&mut self, t: f64) {
        if self.is_active() {
            self.resume = self.last_step_before(t);
        }
    }

    /// Replaces the semi-major axis and the angle along the track with the integrated ones.
    #[inline(always)]
    pub(super) fn apply(&self, t: f64, mean: &mut Mean) {
        let state = self.last_step_before(t);
        let (longitude, motion) = self.extrapolate(&state, t - state.time);
        let node_longitude = mean.node - fma(EARTH_RATE, t, self.earth_angle);
        mean.track = longitude - self.order * node_longitude + (self.order - 1.0) * mean.perigee;
        mean.axis = if motion > 0.0 { axis_of(motion) } else { f64::NAN };
    }

    #[inline(always)]
    fn last_step_before(&self, t: f64) -> IntegratorState {
        let on_the_way = self.resume.time * t > 0.0 && self.resume.time.abs() <= t.abs();
        let mut state = if on_the_way { self.resume } else { self.at_epoch };
        let step = STEP.copysign(t);
        while (t - state.time).abs() >= STEP {
            let (longitude, motion) = self.extrapolate(&state, step);
            state = self.state_at(state.time + step, longitude, motion);
        }
        state
    }

    /// The longitude and the mean motion `by` minutes after a state, to second order.
    #[inline(always)]
    fn extrapolate(&self, state: &IntegratorState, by: f64) -> (f64, f64) {
        let [motion, rate, curve] = state.motion;
        (
            polynomial(by, [state.longitude, motion + self.longitude_drift, 0.5 * rate]),
            polynomial(by, [motion, rate, 0.5 * curve]),
        )
    }

    #[inline(always)]
    fn state_at(&self, time: f64, longitude: f64, motion: f64) -> IntegratorState {
        let perigee = polynomial(time, self.perigee);
        let (mut rate, mut slope) = (0.0, 0.0);
        for term in &self.terms[..self.count as usize] {
            let angle =
                fma(term.of_longitude, longitude, fma(term.of_perigee, perigee, -term.phase));
            let (sin, cos) = sin_cos(angle);
            rate = fma(term.size, sin, rate);
            slope = fma(term.size * term.of_longitude, cos, slope);
        }
        let curve = slope * (motion + self.longitude_drift);
        IntegratorState { time, longitude, motion: [motion, rate, curve] }
    }
}

/// The terms of a one-day orbit. Each row holds the fields of a [`Term`] in order, with the factor
/// 3 n² / a² left out of its size.
fn one_day_terms(orbit: &Orbit) -> [[f64; 4]; 3] {
    let e2 = orbit.eccentricity[0] * orbit.eccentricity[0];
    let (sin, cos, a) = (orbit.tilt.sin, orbit.tilt.cos, orbit.axis);
    let up = 1.0 + cos;
    let j31 = 2.146_074_8e-6 / a
        * (0.9375 * sin * sin * (1.0 + 3.0 * cos) - 0.75 * up)
        * (1.0 + 2.0 * e2);
    let j22 = 1.789_167_9e-6 * 0.75 * up * up * polynomial(e2, [1.0, -2.5, 0.8125]);
    let j33 = 2.212_301_5e-7 / a * 1.875 * up * up * up * polynomial(e2, [1.0, -6.0, 6.609_37]);
    [(1.0, j31, 0.131_309_08), (2.0, j22, 2.884_319_8), (3.0, j33, 0.374_480_87)]
        .map(|(m, size, longitude)| [m * size, 0.0, m, m * longitude])
}

/// The terms of a half-day orbit, in the form that [`one_day_terms`] uses. Each size is the product of
/// a harmonic of the field (j), a function of the inclination (f) and one of the eccentricity (g).
fn half_day_terms(orbit: &Orbit) -> [[f64; 4]; 10] {
    let (e, s, c, a) = (orbit.eccentricity[0], orbit.tilt.sin, orbit.tilt.cos, orbit.axis);
    let s2 = s * s;

    // Each g is a cubic in e, with one fit for the lower eccentricities and one for the higher.
    let g201 = -0.306 - 0.44 * (e - 0.64);
    let fit = |low: [f64; 4], high| polynomial(e, if e <= 0.65 { low } else { high });
    let g211 = fit([3.616, -13.247, 16.29, 0.0], [-72.099, 331.819, -508.738, 266.724]);
    let g310 = fit([-19.302, 117.39, -228.419, 156.591], [-346.844, 1582.851, -2415.925, 1246.113]);
    let g322 =
        fit([-18.9068, 109.7927, -214.6334, 146.5816], [-342.585, 1554.908, -2366.899, 1215.972]);
    let g410 =
        fit([-41.122, 242.694, -471.094, 313.953], [-1052.797, 4758.686, -7193.992, 3651.957]);
    let g422 =
        fit([-146.407, 841.88, -1629.014, 1083.435], [-3581.69, 16178.11, -24462.77, 12422.52]);
    let upper = if e <= 0.715 {
        [1464.74, -4664.75, 3763.64, 0.0]
    } else {
        [-5149.66, 29936.92, -54087.36, 31324.56]
    };
    let g520 = fit([-532.114, 3017.977, -5740.032, 3708.276], upper);
    let fit = |low: [f64; 4], high| polynomial(e, if e < 0.7 { low } else { high });
    let g521 = fit(
        [-822.71072, 4568.6173, -8491.4146, 5337.524],
        [-51752.104, 218913.95, -309468.16, 146349.42],
    );
    let g532 =
        fit([-853.666, 4690.25, -8624.77, 5341.4], [-40023.88, 170470.89, -242699.48, 115605.82]);
    let g533 =
        fit([-919.2277, 4988.61, -9064.77, 5542.21], [-37995.78, 161616.52, -229838.2, 109377.94]);

    let of_cos = |coefficients: [f64; 3]| polynomial(c, coefficients);
    let f220 = 0.75 * of_cos([1.0, 2.0, 1.0]);
    let f321 = 1.875 * s * of_cos([1.0, -2.0, -3.0]);
    let f322 = -1.875 * s * of_cos([1.0, 2.0, -3.0]);
    let f522 =
        9.84375 * s * (s2 * of_cos([1.0, -2.0, -5.0]) + 0.333_333_33 * of_cos([-2.0, 4.0, 6.0]));
    let f523 = s
        * (4.921_875_12 * s2 * of_cos([-2.0, -4.0, 10.0])
            + 6.562_500_12 * of_cos([1.0, 2.0, -3.0]));
    let f542 = 29.53125 * s * polynomial(c, [2.0, -8.0, -12.0, 8.0, 10.0]);
    let f543 = 29.53125 * s * polynomial(c, [-2.0, -8.0, 12.0, 8.0, -10.0]);

    let (j22, j32, j44) = (1.789_167_9e-6, 3.739_379_2e-7 / a, 2.0 * 7.363_695_3e-9 / (a * a));
    let (j52, j54) = (1.142_863_9e-7 / (a * a * a), 2.0 * 2.176_580_3e-9 / (a * a * a));
    let [p22, p32, p44, p52, p54] =
        [5.768_639_6, 0.952_408_98, 1.801_499_8, 1.050_833, 4.410_889_8];
    [
        [j22 * f220 * g201, 2.0, 1.0, p22],
        [j22 * 1.5 * s2 * g211, 0.0, 1.0, p22],
        [j32 * f321 * g310, 1.0, 1.0, p32],
        [j32 * f322 * g322, -1.0, 1.0, p32],
        [j44 * 35.0 * s2 * f220 * g410, 2.0, 2.0, p44],
        [j44 * 39.375 * s2 * s2 * g422, 0.0, 2.0, p44],
        [j52 * f522 * g520, 1.0, 1.0, p52],
        [j52 * f523 * g532, -1.0, 1.0, p52],
        [j54 * f542 * g521, 1.0, 2.0, p54],
        [j54 * f543 * g533, -1.0, 2.0, p54],
    ]
}

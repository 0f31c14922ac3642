//! Propagation: computes a position and a velocity from an [`Orbit`] and a time.

use super::{DeepSpace, EARTH_RADIUS, Frame, Inclination, KE, Orbit};
use crate::kernel::Attempt;
use crate::math::{cos, fma, polynomial, sin, sin_cos, sqrt, wrap_angle};
use crate::shared;
use crate::shared::NAN;
use glam::DVec3;

/// A satellite's position and velocity. Both are NaN at an instant when it does not exist.
#[shared(bytes = 48)]
pub struct State {
    /// The position, in metres.
    pub position: DVec3,
    /// The velocity, in metres per second.
    pub velocity: DVec3,
}

const ABSENT: State = State { position: DVec3::splat(NAN), velocity: DVec3::splat(NAN) };

/// The reason that SGP4 gives no valid state at some instant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The satellite is below the surface.
    Decayed,
    /// Drag, or the Sun and Moon, took the eccentricity out of 0..1.
    Eccentricity,
    /// The drag series has diverged: it took the semi-major axis through zero, or grew it by half.
    /// The reference SGP4 has no error code for this.
    Diverged,
}

/// SGP4 tolerates a mean eccentricity down to this.
pub(super) const ECCENTRICITY_FLOOR: f64 = -0.001;
/// The largest factor on √a that is not a [`Fault::Diverged`]: √1.5, for an axis that has grown by half.
pub(super) const MAX_AXIS_FACTOR: f64 = 1.224_744_871_391_589;

/// The largest eccentricity for which the quick form's series are accurate.
const QUICK_ECCENTRICITY: f64 = 1.0 / 32.0;

/// The mean elements at one time, before the periodic terms of the Earth's gravity field.
#[derive(Clone, Copy)]
pub(super) struct Mean {
    pub axis: f64,
    pub eccentricity: f64,
    pub node: f64,
    pub perigee: f64,
    /// The angle along the track: the mean argument of latitude, M + ω.
    pub track: f64,
}

/// A state, and how far it is from each [`Fault`].
#[derive(Clone, Copy)]
pub(super) struct Outcome {
    pub state: State,
    /// The distance from the Earth's centre; under 1 once the satellite has decayed.
    pub radius: f64,
    /// The mean eccentricity above its floor; negative for any fault of the eccentricity.
    pub eccentricity_margin: f64,
    /// Drag's factor on √a.
    pub axis_factor: f64,
}

impl Outcome {
    #[inline(always)]
    fn is_valid(&self) -> bool {
        (self.radius >= 1.0) & (self.eccentricity_margin >= 0.0) & self.has_converged()
    }

    #[inline(always)]
    fn has_converged(&self) -> bool {
        (self.axis_factor > 0.0) & (self.axis_factor <= MAX_AXIS_FACTOR)
    }

    pub fn fault(&self) -> Option<Fault> {
        if self.is_valid() {
            None
        } else if !self.has_converged() {
            Some(Fault::Diverged)
        } else if self.eccentricity_margin >= 0.0 {
            Some(Fault::Decayed)
        } else {
            Some(Fault::Eccentricity)
        }
    }
}

impl Orbit {
    /// The state at an instant, which is NaN if the satellite is not live or SGP4 fails there.
    ///
    /// The quick form is sure only for near-Earth orbits with an eccentricity of at most 1/32.
    #[inline(always)]
    pub fn state<const CAREFUL: bool>(
        &self,
        deep: &[DeepSpace],
        frame: Frame,
        instant: i64,
    ) -> Attempt<State> {
        let live = (self.live[0] <= instant) & (instant <= self.live[1]);
        let t = self.minutes(instant);
        if CAREFUL {
            return Attempt::sure(if live { self.careful_state(deep, frame, t) } else { ABSENT });
        }
        let Attempt { value: outcome, sure } = self.outcome::<false>(None, frame, t);
        let sure = sure & (self.deep == 0) & outcome.is_valid();
        // The NaN of an absent satellite spreads from one factor, which is cheaper than six selects.
        let unit = if live { 1.0 } else { NAN };
        let State { position, velocity } = outcome.state;
        let value = State { position: position * unit, velocity: velocity * unit };
        Attempt { value, sure: sure | !live }
    }

    // The GPU calls one copy, to keep its code small. The CPU must inline it, or it would not be
    // compiled for its caller's instruction set.
    #[cfg_attr(target_arch = "nvptx64", inline(never))]
    #[cfg_attr(not(target_arch = "nvptx64"), inline(always))]
    fn careful_state(&self, deep: &[DeepSpace], frame: Frame, t: f64) -> State {
        let outcome = self.outcome::<true>(self.deep_terms(deep), frame, t).value;
        if outcome.is_valid() { outcome.state } else { ABSENT }
    }

    /// Runs SGP4 to `t` minutes from the epoch, without acting on any fault.
    #[inline(always)]
    pub(super) fn outcome<const CAREFUL: bool>(
        &self,
        deep: Option<&DeepSpace>,
        frame: Frame,
        t: f64,
    ) -> Attempt<Outcome> {
        let drag = &self.drag;
        let anomaly = polynomial(t, self.anomaly);
        let perigee = polynomial(t, self.perigee);
        let base = fma(drag.eta, cos(anomaly), 1.0);
        let shift = fma(drag.size, fma(base * base, base, -drag.cube_at_epoch), drag.rate * t);
        let eccentricity_loss =
            drag.eccentricity_amplitude * (sin(anomaly + shift) - drag.sin_anomaly);
        let mut mean = Mean {
            axis: self.axis,
            eccentricity: polynomial(t, self.eccentricity) - eccentricity_loss,
            node: polynomial(t, self.node),
            perigee: perigee - shift,
            track: anomaly + perigee,
        };
        let mut inclination = self.tilt.angle;
        if let Some(deep) = deep {
            deep.add_secular(t, &mut mean, &mut inclination);
        }

        let axis_factor = fma(t, polynomial(t, self.axis_decay), 1.0);
        mean.axis *= axis_factor * axis_factor;
        mean.track = fma(t * t, polynomial(t, self.along_track_drag), mean.track);
        let mut eccentricity_margin = mean.eccentricity - ECCENTRICITY_FLOOR;
        let mut closed = mean.eccentricity < 1.0;
        let circular = mean.eccentricity < self.min_eccentricity;
        mean.eccentricity = if circular { self.min_eccentricity } else { mean.eccentricity };

        let mut tilt = self.tilt;
        if let Some(deep) = deep {
            deep.add_periodic(t, &mut mean, &mut inclination);
            closed &= (0.0..=1.0).contains(&mean.eccentricity);
            tilt = Inclination::new(inclination);
        }

        mean.node = fma(-frame.rotation, polynomial(t, self.earth_angle), mean.node);
        let (state, radius, eccentricity2) = osculate::<CAREFUL>(&mean, &tilt, self.half_j2);
        if CAREFUL && !(closed && eccentricity2 <= 1.0) {
            eccentricity_margin = -1.0;
        }

        let spin = frame.rotation * self.earth_angle[1] / 60.0;
        let ground = DVec3::new(-state.position.y, state.position.x, 0.0) * spin;
        let state = State { position: state.position, velocity: state.velocity - ground };
        let value = Outcome { state, radius, eccentricity_margin, axis_factor };
        Attempt { value, sure: eccentricity2 <= QUICK_ECCENTRICITY * QUICK_ECCENTRICITY }
    }
}

/// Converts mean elements to the osculating state: adds the periodic terms of J3 and J2, and solves
/// Kepler's equation.
///
/// Returns the state, its radius, and the square of the eccentricity that was solved for.
#[inline(always)]
fn osculate<const CAREFUL: bool>(
    mean: &Mean,
    tilt: &Inclination,
    half_j2: f64,
) -> (State, f64, f64) {
    let (a, e) = (mean.axis, mean.eccentricity);
    let beta2 = fma(-e, e, 1.0);
    let inverse_p = 1.0 / (a * beta2);
    let (sin_perigee, cos_perigee) = sin_cos(mean.perigee);
    // The eccentricity vector, in axes along the line of nodes and across it.
    let ex = e * cos_perigee;
    let ey = fma(e, sin_perigee, inverse_p * tilt.long_eccentricity);
    let track = fma(inverse_p * tilt.long_longitude, ex, mean.track);
    let e2 = fma(ex, ex, ey * ey);

    let eccentric = if CAREFUL { kepler(track, ex, ey) } else { kepler_near_circle(track, ex, ey) };
    let (e_sin, e_cos) = from_perigee(eccentric, ex, ey);
    // β = √(1 − e²), 1 / (1 + β) and 1 / p, now with the eccentricity that J3 has changed.
    let (beta, half, inverse_p) = if CAREFUL {
        let beta = sqrt(1.0 - e2);
        (beta, 1.0 / (1.0 + beta), 1.0 / (a * (1.0 - e2)))
    } else {
        let half = polynomial(e2, [0.5, 0.125, 0.0625, 0.0390625]);
        (fma(-e2, half, 1.0), half, inverse_p * beta2 * polynomial(e2, [1.0; 4]))
    };
    let a_over_r = 1.0 / (1.0 - e_cos);
    let sin_u = a_over_r * fma(-ex, e_sin * half, eccentric.0 - ey);
    let cos_u = a_over_r * fma(ey, e_sin * half, eccentric.1 - ex);
    let (sin_2u, cos_2u) = (2.0 * sin_u * cos_u, fma(-2.0 * sin_u, sin_u, 1.0));

    let j2_p = half_j2 * inverse_p;
    let j2_p2 = j2_p * inverse_p;
    let radius = fma(
        a * (1.0 - e_cos),
        fma(-j2_p2 * beta, tilt.radius_mean, 1.0),
        j2_p * tilt.radius_cos_2u * cos_2u,
    );
    let (sin_u, cos_u) = add_small_angle::<CAREFUL>((sin_u, cos_u), j2_p2 * sin_2u * tilt.track);
    let (sin_i, cos_i) =
        add_small_angle::<CAREFUL>((tilt.sin, tilt.cos), j2_p2 * cos_2u * tilt.inclination);
    let (sin_node, cos_node) = sin_cos(fma(j2_p2 * sin_2u, tilt.node, mean.node));
    let in_space = |x: f64, y: f64| {
        let level = y * cos_i;
        DVec3::new(
            fma(cos_node, x, -(sin_node * level)),
            fma(sin_node, x, cos_node * level),
            y * sin_i,
        )
    };

    let circular_speed = KE * EARTH_RADIUS / 60.0 / sqrt(a);
    let wave = j2_p / a;
    let radial_speed = circular_speed * fma(-wave * tilt.speed_2u, sin_2u, e_sin * a_over_r);
    let transverse_speed =
        circular_speed * fma(wave, fma(tilt.speed_2u, cos_2u, tilt.radius_mean), beta * a_over_r);
    let metres = radius * EARTH_RADIUS;
    let position = in_space(metres * cos_u, metres * sin_u);
    let velocity = in_space(
        fma(radial_speed, cos_u, -(transverse_speed * sin_u)),
        fma(radial_speed, sin_u, transverse_speed * cos_u),
    );
    (State { position, velocity }, radius, e2)
}

/// An angle as its sine and cosine.
pub(super) type SinCos = (f64, f64);

/// The sum of two angles.
#[inline(always)]
fn add((sin_a, cos_a): SinCos, (sin_b, cos_b): SinCos) -> SinCos {
    (fma(sin_a, cos_b, cos_a * sin_b), fma(cos_a, cos_b, -(sin_a * sin_b)))
}

/// Adds `by` radians to an angle. The quick form uses a Taylor series, and assumes |`by`| < 0.002.
#[inline(always)]
fn add_small_angle<const CAREFUL: bool>(turn: SinCos, by: f64) -> SinCos {
    let square = by * by;
    let small = (fma(by * square, -1.0 / 6.0, by), polynomial(square, [1.0, -0.5, 1.0 / 24.0]));
    add(turn, if CAREFUL { sin_cos(by) } else { small })
}

/// e sin and e cos of the angle from the perigee, whose direction and eccentricity are (ex, ey).
#[inline(always)]
fn from_perigee(turn: SinCos, ex: f64, ey: f64) -> SinCos {
    add(turn, (-ey, ex))
}

/// Solves Kepler's equation for the eccentric anomaly plus ω. It uses Newton's method with SGP4's own
/// limits: a step of at most 0.95, and a tolerance of 1e-12.
#[inline(always)]
fn kepler(track: f64, ex: f64, ey: f64) -> SinCos {
    let track = wrap_angle(track);
    let mut angle = track;
    let mut turn = (0.0, 1.0);
    for _ in 0..KEPLER_STEPS {
        turn = sin_cos(angle);
        let (e_sin, e_cos) = from_perigee(turn, ex, ey);
        let step = (track - angle + e_sin) / (1.0 - e_cos);
        if step.abs() < 1e-12 {
            break;
        }
        angle += if step.abs() < 0.95 { step } else { 0.95f64.copysign(step) };
    }
    turn
}

/// SGP4's own limit, which is enough for eccentricities up to 0.98.
const KEPLER_STEPS: u32 = 10;

/// Solves Kepler's equation without branches for e ≤ 1/32, to 1e-12. It takes a series that is exact to
/// order e³, and then one Newton step.
#[inline(always)]
fn kepler_near_circle(track: f64, ex: f64, ey: f64) -> SinCos {
    let mean = sin_cos(track);
    let (e_sin, e_cos) = from_perigee(mean, ex, ey);
    let lead = e_sin * fma(e_cos, e_cos, fma(-0.5 * e_sin, e_sin, 1.0 + e_cos));
    let square = lead * lead;
    let sin_lead =
        fma(lead * square, polynomial(square, [-1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0]), lead);
    let cos_lead = polynomial(square, [1.0, -0.5, 1.0 / 24.0, -1.0 / 720.0]);
    let (sin, cos) = add(mean, (sin_lead, cos_lead));
    let (e_sin, e_cos) = from_perigee((sin, cos), ex, ey);
    // The step is under 1e-6, so a few terms of 1 / (1 − e cos) are enough.
    let step = (e_sin - lead) * polynomial(e_cos, [1.0; 5]);
    (fma(step, cos, sin), fma(-step, sin, cos))
}

//! SGP4's terms for orbits of 225 minutes or more: the Sun, the Moon and the Earth's resonances.

mod bodies;
mod resonance;

use super::Orbit;
use super::motion::Mean;
use crate::math::{atan2, fma, sin_cos, wrap_angle};
use crate::shared;
use bodies::Body;
use core::f64::consts::{PI, TAU};
use resonance::Resonance;

/// The deep-space terms of one [`Orbit`].
#[shared(bytes = 776)]
pub struct DeepSpace {
    bodies: [Body; 2],
    /// The secular rates that the Sun and Moon cause together, per minute.
    pub(super) drift: Change,
    resonance: Resonance,
}

/// A change in the elements.
#[shared(bytes = 40)]
#[derive(Default)]
pub(super) struct Change {
    pub eccentricity: f64,
    pub inclination: f64,
    pub anomaly: f64,
    /// The change of ω in a secular drift. In a periodic term it is Δω + ΔΩ cos i, which stays
    /// finite at i = 0.
    pub perigee: f64,
    /// The change of Ω in a secular drift. In a periodic term it is ΔΩ sin i.
    pub node: f64,
}

impl Change {
    /// Returns `self + factor * other`.
    #[inline(always)]
    fn plus(self, factor: f64, other: &Self) -> Self {
        Self {
            eccentricity: fma(factor, other.eccentricity, self.eccentricity),
            inclination: fma(factor, other.inclination, self.inclination),
            anomaly: fma(factor, other.anomaly, self.anomaly),
            perigee: fma(factor, other.perigee, self.perigee),
            node: fma(factor, other.node, self.node),
        }
    }
}

impl DeepSpace {
    pub(super) fn new(orbit: &Orbit, motion: f64) -> Self {
        let [(sun, by_sun), (moon, by_moon)] = bodies::sun_and_moon(orbit, motion);
        let mut drift = by_sun.plus(1.0, &by_moon);
        // Within 3° of the equator the node is ill defined, and its drift is dropped.
        const NEAR_EQUATORIAL: f64 = 5.235_987_7e-2;
        let tilt = orbit.tilt;
        let inclined = (NEAR_EQUATORIAL..=PI - NEAR_EQUATORIAL).contains(&tilt.angle);
        drift.node = if inclined { drift.node / tilt.sin } else { 0.0 };
        drift.perigee -= tilt.cos * drift.node;
        Self { bodies: [sun, moon], drift, resonance: Resonance::new(orbit, motion, &drift) }
    }

    /// Whether the orbit is in resonance with the Earth's rotation. Only then does [`Orbit::prepare`]
    /// save any time.
    pub fn is_resonant(&self) -> bool {
        self.resonance.is_active()
    }

    pub(super) fn prepare(&mut self, t: f64) {
        self.resonance.prepare(t);
    }

    /// An upper bound on the size of the periodic change in each element.
    pub(super) fn amplitude(&self) -> Change {
        self.bodies[0].amplitude().plus(1.0, &self.bodies[1].amplitude())
    }

    #[inline(always)]
    pub(super) fn add_secular(&self, t: f64, mean: &mut Mean, inclination: &mut f64) {
        let drift = &self.drift;
        *inclination = fma(drift.inclination, t, *inclination);
        mean.eccentricity = fma(drift.eccentricity, t, mean.eccentricity);
        mean.node = fma(drift.node, t, mean.node);
        mean.perigee = fma(drift.perigee, t, mean.perigee);
        mean.track = fma(drift.anomaly + drift.perigee, t, mean.track);
        if self.resonance.is_active() {
            self.resonance.apply(t, mean);
        }
    }

    #[inline(always)]
    pub(super) fn add_periodic(&self, t: f64, mean: &mut Mean, inclination: &mut f64) {
        let mut change = Change::default();
        for body in &self.bodies {
            change = body.add_to(change, t);
        }
        mean.eccentricity += change.eccentricity;
        *inclination += change.inclination;
        let (sin_i, cos_i) = sin_cos(*inclination);

        let (node_change, perigee_change);
        if *inclination >= 0.2 {
            node_change = change.node / sin_i;
            perigee_change = change.perigee - cos_i * node_change;
        } else {
            // Lyddane's form for low inclinations. It uses the node's value and not only its direction,
            // so the node is reduced as the reference does: to within a turn of 0, keeping its sign.
            let node = wrap_angle(mean.node.abs());
            let node = (if node < 0.0 { node + TAU } else { node }).copysign(mean.node);
            node_change = atan2(change.node, fma(change.inclination, cos_i, sin_i));
            perigee_change =
                change.perigee - change.inclination * sin_i * node - cos_i * node_change;
        }
        mean.node += node_change;
        mean.perigee += perigee_change;
        mean.track += change.anomaly + perigee_change;

        if *inclination < 0.0 {
            *inclination = -*inclination;
            mean.node += PI;
            mean.perigee -= PI;
            mean.track -= PI;
        }
    }
}

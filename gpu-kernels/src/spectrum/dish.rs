//! The gain of a geostationary network's earth station: Recommendation ITU-R S.1428-1.

use crate::math::{exp, fma, ln, sqrt};
use crate::shared;
use core::f64::consts::{LN_10, LOG10_E};

/// The least diameter, in wavelengths, that the pattern is defined for.
pub const LEAST_WAVELENGTHS: f64 = 20.0;

/// An antenna's gain pattern. Gains are in dBi, and angles in degrees off the boresight.
#[shared(bytes = 80)]
pub struct Dish {
    /// The diameter in wavelengths, D/λ.
    wavelengths: f64,
    peak: f64,
    /// The constant gain between the main lobe and the side lobes: the Recommendation's G1.
    shoulder: f64,
    /// The angles at which four segments end: the main lobe, the shoulder, the side lobes of
    /// 29 − 25 log φ, and those of 34 − 30 log φ.
    ends: [f64; 4],
    /// The constant gains from the end of the side lobes to 80°, from there to 120°, and beyond.
    far: [f64; 3],
}

#[inline(always)]
fn log10(x: f64) -> f64 {
    LOG10_E * ln(x)
}

impl Dish {
    /// The pattern for a diameter of at least [`LEAST_WAVELENGTHS`].
    pub fn new(wavelengths: f64) -> Self {
        let r = wavelengths;
        let (peak, shoulder, [shoulder_end, gentle_end, steep_end], far) = if r > 100.0 {
            let ends = [15.85 * exp(-0.6 * ln(r)), 10.0, 34.1];
            (20.0 * log10(r) + 8.4, 15.0 * log10(r) - 1.0, ends, [-12.0, -7.0, -12.0])
        } else {
            let far = if r > 25.0 { [-9.0, -4.0, -9.0] } else { [-9.0, -5.0, -5.0] };
            (20.0 * log10(r) + 7.7, 29.0 - 25.0 * log10(95.0 / r), [95.0 / r, 33.1, 33.1], far)
        };
        let ends = [20.0 / r * sqrt(peak - shoulder), shoulder_end, gentle_end, steep_end];
        Self { wavelengths, peak, shoulder, ends, far }
    }

    /// The gain on the axis.
    #[inline(always)]
    pub fn peak(&self) -> f64 {
        self.peak
    }

    /// The gain at an angle off the boresight.
    #[inline(always)]
    pub fn gain(&self, angle: f64) -> f64 {
        let (log, scaled) = (log10(angle), self.wavelengths * angle);
        let [main_end, shoulder_end, gentle_end, steep_end] = self.ends;
        let gain = if angle <= 120.0 { self.far[1] } else { self.far[2] };
        let gain = if angle <= 80.0 { self.far[0] } else { gain };
        let gain = if angle <= steep_end { fma(-30.0, log, 34.0) } else { gain };
        let gain = if angle <= gentle_end { fma(-25.0, log, 29.0) } else { gain };
        let gain = if angle < shoulder_end { self.shoulder } else { gain };
        if angle < main_end { fma(-0.0025 * scaled, scaled, self.peak) } else { gain }
    }

    /// An angle beyond which the gain is never over `gain`.
    pub fn widest_above(&self, gain: f64) -> f64 {
        if self.far.iter().any(|&far| far > gain) {
            return 180.0;
        }
        // Invert 29 − 25 log φ, which is above 34 − 30 log φ wherever that applies. The factor of
        // 1.001 is a margin for rounding.
        1.001 * exp(LN_10 * (29.0 - gain) / 25.0).max(self.ends[0]).max(self.ends[1])
    }
}

//! The earth station's dish.

use super::{Limits, Mask};
use crate::Result;
use crate::device::{option, require};
use samebits_kernels::spectrum::dish::LEAST_WAVELENGTHS;

/// The dish to be protected, its frequency, and the limits that apply to it.
#[derive(Clone, Debug)]
pub struct Receiver {
    dish_m: f64,
    frequency_mhz: f64,
    limits: Limits,
}

impl Receiver {
    /// A dish of diameter `dish_m`. The limits are by default [Article 22's](Limits::article_22),
    /// and the frequency is as [`Limits::frequency_mhz`] chooses it.
    pub fn new(
        mask: &Mask,
        dish_m: f64,
        frequency_mhz: Option<f64>,
        limits: Option<Limits>,
    ) -> Result<Self> {
        require!(
            dish_m > 0.0 && dish_m <= 50.0,
            option("dish") + format!(" takes a diameter in metres, up to 50, not {dish_m}")
        );
        let limits = limits.map_or_else(|| Limits::article_22(dish_m), Ok)?;
        let receiver =
            Self { dish_m, frequency_mhz: limits.frequency_mhz(mask, frequency_mhz)?, limits };
        require!(
            receiver.wavelengths() >= LEAST_WAVELENGTHS,
            "the dish is {:.1} wavelengths across, and S.1428's pattern starts at {LEAST_WAVELENGTHS}",
            receiver.wavelengths()
        );
        Ok(receiver)
    }

    /// The dish's diameter in metres.
    pub fn dish_m(&self) -> f64 {
        self.dish_m
    }

    /// The frequency of the run.
    pub fn frequency_mhz(&self) -> f64 {
        self.frequency_mhz
    }

    /// The limits on EPFD at this dish.
    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// The dish's diameter in wavelengths. The divisor is the speed of light in metres times
    /// megahertz.
    pub(super) fn wavelengths(&self) -> f64 {
        self.dish_m * self.frequency_mhz / 299.792_458
    }

    /// The beam's full width at half power, taken as 70 λ / D degrees.
    pub fn beamwidth_deg(&self) -> f64 {
        70.0 / self.wavelengths()
    }
}

//! The model's parameters.

use crate::Result;
use crate::device::require;
use crate::files::within;
use samebits_kernels::lava::{Rheology, Rule};
use samebits_kernels::math::ln;
use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;

/// The parameters of the SCIARA-fv2 lava model. A calibrated set holds for only one cell size and
/// one time step.
///
/// The field names are also the keys in scenario and state files.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Parameters {
    /// The time step, in seconds.
    pub clock_s: f64,
    /// The temperature at which lava freezes.
    pub freezing_k: f64,
    /// The temperature at a vent.
    pub vent_k: f64,
    /// The relaxation rate at the freezing temperature: the share of the way to a level surface
    /// that lava goes in a step.
    pub relaxation_cold: f64,
    /// The relaxation rate at the vent's temperature.
    pub relaxation_hot: f64,
    /// The thickness that lava needs in order to move, at the freezing temperature.
    pub critical_thickness_cold_m: f64,
    /// The thickness that lava needs in order to move, at the vent's temperature.
    pub critical_thickness_hot_m: f64,
    /// The fitted factor of radiative cooling.
    pub cooling_m2: f64,
    /// The lava's density.
    pub density_kg_m3: f64,
    /// The emissivity of the lava's surface.
    pub emissivity: f64,
    /// The Stefan–Boltzmann constant, in W m⁻² K⁻⁴.
    pub stefan_boltzmann: f64,
    /// The lava's specific heat capacity.
    pub specific_heat_j_kg_k: f64,
}

/// The published sets of parameters. Both were fitted to Etna's eruption of 2006 alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ParameterSet {
    /// The set in the model's paper (Spataro and others, 2010).
    #[serde(alias = "a")]
    A,
    /// The set in the SCIARA example of the OpenCAL library.
    #[serde(alias = "b")]
    B,
}

impl ParameterSet {
    /// The cell size, in metres, for which both sets were calibrated.
    pub const CELL_M: f64 = 10.0;

    /// A note for a summary. `relation` says how its parameters relate to this set: "are" or "start
    /// from".
    pub(super) fn note(self, relation: &str) -> String {
        format!(
            "The parameters {relation} set {self:?}. Sets A and B were fitted to Etna alone, on cells of 10 m."
        )
    }

    /// The set's values.
    pub fn parameters(self) -> Parameters {
        let set_a = Parameters {
            clock_s: 120.0,
            freezing_k: 1143.0,
            vent_k: 1360.0,
            relaxation_cold: 0.5,
            relaxation_hot: 0.95,
            critical_thickness_cold_m: 40.0,
            critical_thickness_hot_m: 1.5,
            cooling_m2: 2.8,
            density_kg_m3: 2600.0,
            emissivity: 0.9,
            stefan_boltzmann: 5.68e-8,
            specific_heat_j_kg_k: 1150.0,
        };
        match self {
            Self::A => set_a,
            Self::B => Parameters {
                clock_s: 60.0,
                relaxation_cold: 0.075,
                relaxation_hot: 0.9,
                critical_thickness_cold_m: 60.0,
                critical_thickness_hot_m: 0.4,
                cooling_m2: 9.0,
                ..set_a
            },
        }
    }
}

/// A parameter's name, its name in SCIARA's files, its value, and its plausible range.
type Field<'a> = (&'static str, &'static str, &'a mut f64, RangeInclusive<f64>);

/// Lists the parameters, for code that treats them all alike.
pub(super) fn fields(p: &mut Parameters) -> [Field<'_>; 12] {
    [
        ("clock_s", "Pclock", &mut p.clock_s, 1e-3..=86_400.0),
        ("freezing_k", "PTsol", &mut p.freezing_k, 100.0..=3000.0),
        ("vent_k", "PTvent", &mut p.vent_k, 100.0..=3000.0),
        ("relaxation_cold", "Pr(Tsol)", &mut p.relaxation_cold, 1e-9..=1.0),
        ("relaxation_hot", "Pr(Tvent)", &mut p.relaxation_hot, 1e-9..=1.0),
        ("critical_thickness_cold_m", "Phc(Tsol)", &mut p.critical_thickness_cold_m, 1e-4..=1e4),
        ("critical_thickness_hot_m", "Phc(Tvent)", &mut p.critical_thickness_hot_m, 1e-4..=1e4),
        ("cooling_m2", "Pcool", &mut p.cooling_m2, 1e-6..=1e9),
        ("density_kg_m3", "Prho", &mut p.density_kg_m3, 100.0..=10_000.0),
        ("emissivity", "Pepsilon", &mut p.emissivity, 0.01..=1.0),
        ("stefan_boltzmann", "Psigma", &mut p.stefan_boltzmann, 5e-8..=6e-8),
        ("specific_heat_j_kg_k", "Pcv", &mut p.specific_heat_j_kg_k, 100.0..=10_000.0),
    ]
}

impl Parameters {
    /// The published set that these are, if they are one.
    pub fn published_set(&self) -> Option<ParameterSet> {
        [ParameterSet::A, ParameterSet::B].into_iter().find(|set| set.parameters() == *self)
    }

    /// Refuses values that are physically implausible. Messages also give each parameter's name in
    /// SCIARA's files.
    pub fn check(&self) -> Result<()> {
        for (name, sciara_name, value, range) in fields(&mut { *self }) {
            within(&format!("{name} ({sciara_name})"), *value, range)?;
        }
        require!(self.vent_k > self.freezing_k, "vent_k (PTvent) must be above freezing_k (PTsol)");
        require!(
            self.relaxation_cold <= self.relaxation_hot,
            "relaxation_cold (Pr(Tsol)) is above relaxation_hot (Pr(Tvent)), but lava slows as it cools"
        );
        require!(
            self.critical_thickness_cold_m >= self.critical_thickness_hot_m,
            "critical_thickness_cold_m (Phc(Tsol)) is under critical_thickness_hot_m (Phc(Tvent)), but lava stiffens as it cools"
        );
        Ok(())
    }

    /// Converts the parameters to the form that the kernel uses, for cells whose side is `cell_m`.
    pub fn rule(&self, cell_m: f64) -> Result<Rule> {
        self.check()?;
        let area = cell_m * cell_m;
        let through = |cold: f64, hot: f64| Rheology {
            at_vent: hot,
            slope: ln(hot / cold) / (self.vent_k - self.freezing_k),
        };
        let (cold, hot) = (self.critical_thickness_cold_m, self.critical_thickness_hot_m);
        // Radiation gives dT/dt ∝ −T⁴, so 1/T³ grows steadily, at 3 times that constant.
        let radiated =
            3.0 * self.emissivity * self.stefan_boltzmann * self.clock_s * self.cooling_m2;
        Ok(Rule {
            vent: self.vent_k,
            freezing: self.freezing_k,
            relaxation: through(self.relaxation_cold, self.relaxation_hot),
            yield_squared: through(cold * cold, hot * hot),
            cooling: radiated / (self.density_kg_m3 * self.specific_heat_j_kg_k * area),
            inverse_area: 1.0 / area,
        })
    }
}

//! The model's parameters.

use crate::Result;
use crate::device::require;
use crate::files::within;
use samebits_kernels::lava::{Rheology, Rule};
use samebits_kernels::math::ln;
use serde::{Deserialize, Serialize};

/// The parameters of SCIARA-fv2. They belong to one cell size and one clock.
///
/// The names are keys of scenario and state files.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Parameters {
    /// The time that one step stands for.
    pub clock_s: f64,
    /// The temperature at which lava freezes.
    pub freezing_k: f64,
    /// The temperature at a vent.
    pub vent_k: f64,
    /// The share of the way to a level surface that lava goes in a step, when about to freeze.
    pub relaxation_cold: f64,
    /// The same at a vent.
    pub relaxation_hot: f64,
    /// The thickness that lava needs to move, when about to freeze.
    pub critical_thickness_cold_m: f64,
    /// The same at a vent.
    pub critical_thickness_hot_m: f64,
    /// The fitted factor of radiative cooling.
    pub cooling_m2: f64,
    /// Of the lava.
    pub density_kg_m3: f64,
    /// Of the lava.
    pub emissivity: f64,
    /// In W m⁻² K⁻⁴.
    pub stefan_boltzmann: f64,
    /// Of the lava.
    pub specific_heat_j_kg_k: f64,
}

/// The published sets. Both were fitted to Etna's eruption of 2006 alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ParameterSet {
    /// That of the paper of 2010.
    #[serde(alias = "a")]
    A,
    /// That of OpenCAL's example.
    #[serde(alias = "b")]
    B,
}

impl ParameterSet {
    /// The side of the cells that both belong to.
    pub const CELL_M: f64 = 10.0;

    /// For a summary of parameters that `are` this set, or that `start from` it.
    pub(super) fn note(self, relation: &str) -> String {
        format!(
            "The parameters {relation} set {self:?}. Sets A and B were fitted to Etna alone, on cells of 10 m."
        )
    }

    /// Its values.
    pub fn parameters(self) -> Parameters {
        let (clock_s, relaxation, thickness, cooling_m2) = match self {
            Self::A => (120.0, (0.5, 0.95), (40.0, 1.5), 2.8),
            Self::B => (60.0, (0.075, 0.9), (60.0, 0.4), 9.0),
        };
        Parameters {
            clock_s,
            freezing_k: 1143.0,
            vent_k: 1360.0,
            relaxation_cold: relaxation.0,
            relaxation_hot: relaxation.1,
            critical_thickness_cold_m: thickness.0,
            critical_thickness_hot_m: thickness.1,
            cooling_m2,
            density_kg_m3: 2600.0,
            emissivity: 0.9,
            stefan_boltzmann: 5.68e-8,
            specific_heat_j_kg_k: 1150.0,
        }
    }
}

impl Parameters {
    /// The published set that these are, if they are one.
    pub fn published_set(&self) -> Option<ParameterSet> {
        [ParameterSet::A, ParameterSet::B].into_iter().find(|set| set.parameters() == *self)
    }

    /// Refuses values that no lava has.
    pub fn check(&self) -> Result<()> {
        for (name, value, range) in [
            ("clock_s (Pclock)", self.clock_s, 1e-3..=86_400.0),
            ("freezing_k (PTsol)", self.freezing_k, 100.0..=3000.0),
            ("vent_k (PTvent)", self.vent_k, 100.0..=3000.0),
            ("relaxation_cold (Pr(Tsol))", self.relaxation_cold, 1e-9..=1.0),
            ("relaxation_hot (Pr(Tvent))", self.relaxation_hot, 1e-9..=1.0),
            ("critical_thickness_cold_m (Phc(Tsol))", self.critical_thickness_cold_m, 1e-4..=1e4),
            ("critical_thickness_hot_m (Phc(Tvent))", self.critical_thickness_hot_m, 1e-4..=1e4),
            ("cooling_m2 (Pcool)", self.cooling_m2, 1e-6..=1e9),
            ("density_kg_m3 (Prho)", self.density_kg_m3, 100.0..=10_000.0),
            ("emissivity (Pepsilon)", self.emissivity, 0.01..=1.0),
            ("stefan_boltzmann (Psigma)", self.stefan_boltzmann, 5e-8..=6e-8),
            ("specific_heat_j_kg_k (Pcv)", self.specific_heat_j_kg_k, 100.0..=10_000.0),
        ] {
            within(name, value, range)?;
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

    /// The kernel's form of them, on cells of some side.
    pub fn rule(&self, cell_m: f64) -> Result<Rule> {
        self.check()?;
        let area = cell_m * cell_m;
        let through = |cold: f64, hot: f64| Rheology {
            at_vent: hot,
            slope: ln(hot / cold) / (self.vent_k - self.freezing_k),
        };
        let (cold, hot) = (self.critical_thickness_cold_m, self.critical_thickness_hot_m);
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

//! SCIARA-fv2 as it is specified: every phase over the whole grid, with the platform's functions.
//!
//! It shares no arithmetic with the kernel. It is the tests' oracle and the benchmarks' peer.

#![allow(clippy::disallowed_methods, reason = "the platform's functions are its point")]

use samebits::lava::Scenario;
use std::f64::consts::SQRT_2;

const OPPOSITE: [usize; 8] = [3, 2, 1, 0, 6, 7, 4, 5];

/// The state of a run, with a value for each cell.
pub struct PlainLava<'a> {
    scenario: &'a Scenario,
    time: f64,
    /// The altitude.
    pub ground: Vec<f64>,
    /// The molten thickness.
    pub molten: Vec<f64>,
    /// The temperature.
    pub temperature: Vec<f64>,
    /// The frozen thickness.
    pub frozen: Vec<f64>,
    /// The thickness lost over the border, summed over cells.
    pub lost: f64,
    flows: Vec<[f64; 8]>,
    next: [Vec<f64>; 2],
}

impl<'a> PlainLava<'a> {
    /// At step 0.
    pub fn new(scenario: &'a Scenario) -> Self {
        let ground = scenario.terrain.altitudes().to_vec();
        let zeros = || vec![0.0; ground.len()];
        let (molten, temperature, frozen, next) = (zeros(), zeros(), zeros(), [zeros(), zeros()]);
        let flows = vec![[0.0; 8]; ground.len()];
        Self { scenario, time: 0.0, ground, molten, temperature, frozen, lost: 0.0, flows, next }
    }

    /// One step.
    pub fn step(&mut self) {
        self.time += self.scenario.parameters.clock_s;
        self.emit();
        self.find_flows();
        self.balance();
        self.cool();
    }

    fn offsets(&self) -> [isize; 8] {
        let row = self.scenario.terrain.grid().columns as isize;
        [-row, -1, 1, row, -row - 1, row - 1, row + 1, 1 - row]
    }

    fn emit(&mut self) {
        let (p, area) = (&self.scenario.parameters, self.scenario.terrain.grid().cell.powi(2));
        for vent in self.scenario.vents.iter().filter(|vent| vent.start_s <= self.time) {
            let period = vent.periods.iter().find(|period| self.time < period.until_s);
            self.molten[vent.cell] +=
                period.map_or(0.0, |period| period.rate_m3_s / area * p.clock_s);
            self.temperature[vent.cell] = p.vent_k;
        }
    }

    fn find_flows(&mut self) {
        let (p, width, offsets) =
            (&self.scenario.parameters, self.scenario.terrain.grid().cell, self.offsets());
        let line = |cold: f64, hot: f64| {
            let slope = (hot.log10() - cold.log10()) / (p.vent_k - p.freezing_k);
            (cold.log10() - slope * p.freezing_k, slope)
        };
        let (a, b) = line(p.relaxation_cold, p.relaxation_hot);
        let (c, d) = line(p.critical_thickness_cold_m, p.critical_thickness_hot_m);
        for (cell, flows) in self.flows.iter_mut().enumerate() {
            *flows = [0.0; 8];
            let (z, h, t) = (self.ground[cell], self.molten[cell], self.temperature[cell]);
            if h <= 0.0 {
                continue;
            }
            let (rate, critical) = (10f64.powf(a + b * t), 10f64.powf(c + d * t));
            let mut levels = [z; 9];
            for (k, offset) in offsets.into_iter().enumerate() {
                let near = cell.wrapping_add_signed(offset);
                let ground =
                    if k < 4 { self.ground[near] } else { z - (z - self.ground[near]) / SQRT_2 };
                levels[k + 1] = ground + self.molten[near];
            }
            let mut kept: [bool; 9] = std::array::from_fn(|k| k == 0 || z + h > levels[k]);
            let mean = loop {
                let members = || (0..9).filter(|&k| kept[k]);
                let mean = members().fold(h, |sum, k| sum + levels[k]) / members().count() as f64;
                let still = std::array::from_fn(|k| kept[k] && mean > levels[k]);
                if std::mem::replace(&mut kept, still) == still {
                    break mean;
                }
            };
            for k in (1..9).filter(|&k| kept[k]) {
                if h > critical * ((z + h - levels[k]) / width).atan().cos() {
                    flows[k - 1] = rate * (mean - levels[k]);
                }
            }
        }
    }

    fn balance(&mut self) {
        let offsets = self.offsets();
        for cell in 0..self.ground.len() {
            let (h, t) = (self.molten[cell], self.temperature[cell]);
            let (mut mass, mut heat) = (h, h * t);
            for (k, offset) in offsets.into_iter().enumerate() {
                // A step off one side lands on the other side's border, which sends nothing.
                let near = cell.wrapping_add_signed(offset);
                let (inflow, warmth) = self
                    .flows
                    .get(near)
                    .map_or((0.0, 0.0), |flows| (flows[OPPOSITE[k]], self.temperature[near]));
                mass += inflow - self.flows[cell][k];
                heat += inflow * warmth - self.flows[cell][k] * t;
            }
            (self.next[0][cell], self.next[1][cell]) =
                if mass > 0.0 { (mass, heat / mass) } else { (h, t) };
        }
        std::mem::swap(&mut self.molten, &mut self.next[0]);
        std::mem::swap(&mut self.temperature, &mut self.next[1]);
    }

    fn cool(&mut self) {
        let (p, terrain) = (&self.scenario.parameters, &self.scenario.terrain);
        let area = terrain.grid().cell.powi(2);
        for (cell, (h, t)) in self.molten.iter_mut().zip(&mut self.temperature).enumerate() {
            if *h <= 0.0 {
                continue;
            }
            if terrain.is_border(cell) {
                self.lost += *h;
                (*h, *t) = (0.0, 0.0);
                continue;
            }
            let radiated =
                3.0 * t.powf(3.0) * p.emissivity * p.stefan_boltzmann * p.clock_s * p.cooling_m2;
            *t /= (1.0 + radiated / (p.density_kg_m3 * p.specific_heat_j_kg_k * *h * area))
                .powf(1.0 / 3.0);
            if *t <= p.freezing_k {
                self.ground[cell] += *h;
                self.frozen[cell] += *h;
                (*h, *t) = (0.0, p.freezing_k);
            }
        }
    }
}

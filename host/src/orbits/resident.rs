//! A fleet's tables on a device, kept ready for each chunk of a run.

use super::Fleet;
use crate::time::DAY;
use crate::{Array, Device, Result};
use samebits_kernels::orbit::{DeepSpace, Orbit};
use std::ops::Range;

/// A fleet's tables on a device.
pub(super) struct Resident<'a> {
    fleet: &'a Fleet,
    device: &'a Device,
    pub orbits: Array<Orbit>,
    pub deep: Array<DeepSpace>,
    /// The host's copy of `deep`, if any orbit is resonant.
    prepared: Option<Vec<DeepSpace>>,
}

impl Fleet {
    /// Puts the orbits on a device.
    pub(super) fn upload<'a>(&'a self, device: &'a Device) -> Result<Resident<'a>> {
        let (orbits, deep) = (device.upload(self.orbits())?, device.upload(self.deep_space())?);
        let resonant = self.deep_space().iter().any(DeepSpace::is_resonant);
        Ok(Resident {
            fleet: self,
            device,
            orbits,
            deep,
            prepared: resonant.then(|| self.deep_space().to_vec()),
        })
    }
}

impl Resident<'_> {
    /// Readies the tables for up to `most` steps from step `first`, and returns how many to take.
    pub fn advance(&mut self, first: u64, most: usize) -> Result<usize> {
        let times = self.fleet.times();
        let mut count = (times.count() - first).min(most as u64);
        if self.prepared.is_some() {
            // Each item integrates from the chunk's edge, so a short chunk is cheaper.
            count = count.min((DAY / times.step()).max(32) as u64);
        }
        self.prepare(times.at(first), times.at(first + count - 1))?;
        Ok(count as usize)
    }

    /// Readies the tables for a chunk of steps whose length an earlier run chose.
    pub fn resume(&mut self, steps: &Range<u64>) -> Result<()> {
        self.prepare(self.fleet.times().at(steps.start), self.fleet.times().at(steps.end - 1))
    }

    /// Readies the tables for the instants `from..=to`, which are best within a day.
    pub fn prepare(&mut self, from: i64, to: i64) -> Result<()> {
        if let Some(deep) = &mut self.prepared {
            self.fleet.orbits().iter().for_each(|orbit| orbit.prepare(deep, from, to));
            self.deep = self.device.upload(deep)?;
        }
        Ok(())
    }
}

//! A fleet's tables in a device's memory, kept up to date for each chunk of a run.
//!
//! For an orbit in resonance with the Earth's rotation, SGP4 integrates numerically from the epoch.
//! So that each thread need not do that, the host integrates up to each chunk and uploads the
//! state.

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
        let prepared = resonant.then(|| self.deep_space().to_vec());
        Ok(Resident { fleet: self, device, orbits, deep, prepared })
    }
}

impl Resident<'_> {
    /// Prepares the tables for a chunk of at most `most` steps from step `first`, and returns its
    /// length.
    pub fn advance(&mut self, first: u64, most: usize) -> Result<usize> {
        let times = self.fleet.times();
        let mut count = (times.count() - first).min(most as u64);
        if self.prepared.is_some() {
            // Each thread integrates from the chunk's edge, so a chunk is kept to a day, or to one
            // tile of 32 steps.
            count = count.min((DAY / times.step()).max(32) as u64);
        }
        self.prepare(times.at(first), times.at(first + count - 1))?;
        Ok(count as usize)
    }

    /// Prepares the tables for a chunk of steps whose length an earlier run chose.
    pub fn resume(&mut self, steps: &Range<u64>) -> Result<()> {
        self.prepare(self.fleet.times().at(steps.start), self.fleet.times().at(steps.end - 1))
    }

    /// Prepares the tables for the instants `from..=to`. Kernels are slow if those span much over a
    /// day.
    pub fn prepare(&mut self, from: i64, to: i64) -> Result<()> {
        if let Some(deep) = &mut self.prepared {
            self.fleet.orbits().iter().for_each(|orbit| orbit.prepare(deep, from, to));
            self.deep = self.device.upload(deep)?;
        }
        Ok(())
    }
}

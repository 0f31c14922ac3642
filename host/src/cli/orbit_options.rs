//! The options for times and element sets, which every command on orbits shares.

use super::console::{Console, count_of};
use super::orbit_report::absent_count;
use crate::Result;
use crate::device::require;
use crate::orbits::{Catalogue, FiledSystem, Fleet, ReadOptions};
use crate::time::{DAY, SECOND, Times, parse_duration, parse_utc};
use std::path::PathBuf;

#[derive(Clone, Copy, clap::Args)]
#[group(id = "run")]
#[command(next_help_heading = "Times and element sets")]
pub struct RunOptions {
    /// The first instant, such as 2026-05-30T12:00:00Z [default: the elements' median epoch]
    #[arg(long, value_name = "UTC", value_parser = parse_utc)]
    start: Option<i64>,
    /// From the first instant to the last, such as 90min, 24h or 7d [default: 24h]
    #[arg(long, value_parser = parse_duration, allow_hyphen_values = true)]
    pub duration: Option<i64>,
    /// Between instants, such as 1s or 250ms [default: 1s]
    #[arg(long, value_parser = parse_duration, allow_hyphen_values = true)]
    pub step: Option<i64>,
    /// Warn of a malformed record and go on without it
    #[arg(long)]
    skip_bad: bool,
    /// Accept TLE lines whose checksum is wrong or missing
    #[arg(long)]
    no_checksum: bool,
}

impl RunOptions {
    /// The same options with that step.
    pub fn at_step(self, step: i64) -> Self {
        Self { step: Some(step), ..self }
    }

    fn times(&self, start: i64) -> Result<Times> {
        Times::new(start, self.duration.unwrap_or(DAY), self.step.unwrap_or(SECOND))
    }

    pub fn catalogue(&self, paths: &[PathBuf], console: &Console) -> Result<Catalogue> {
        let options = ReadOptions { skip_bad: self.skip_bad, ignore_checksums: self.no_checksum };
        let catalogue = Catalogue::read(paths, options)?;
        catalogue
            .skipped
            .iter()
            .for_each(|cause| console.warn(&format!("skipped {}", super::with_flags(cause))));
        if catalogue.skipped_count > catalogue.skipped.len() as u64 {
            console
                .warn(&format!("skipped {} in all", count_of(catalogue.skipped_count, "record")));
        }
        Ok(catalogue)
    }

    pub fn fleet_of_files(&self, paths: &[PathBuf], console: &Console) -> Result<Fleet> {
        self.fleet_of_catalogue(&self.catalogue(paths, console)?, console)
    }

    pub fn fleet_of_catalogue(&self, catalogue: &Catalogue, console: &Console) -> Result<Fleet> {
        let start = self.start.or(catalogue.median_epoch()).unwrap_or_default();
        let fleet = Fleet::of_elements_for(&console.host()?, &catalogue.sets, self.times(start)?)?;
        fleet.grouping_warnings().iter().for_each(|warning| console.warn(warning));
        fleet.age_warning().inspect(|warning| console.warn(warning));
        if !fleet.absences().is_empty() {
            console.warn(&format!(
                "SGP4 fails for {}; the summary says when",
                count_of(absent_count(&fleet), "satellite")
            ));
        }
        Ok(fleet)
    }

    pub fn fleet_of_filed(&self, system: &FiledSystem) -> Result<Fleet> {
        self.check_undated()?;
        Ok(Fleet::of_filed(system, self.times(0)?))
    }

    pub fn check_undated(&self) -> Result<()> {
        require!(self.start.is_none(), "a filed system has no date, so --start does not apply");
        Ok(())
    }
}

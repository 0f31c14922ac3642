//! Small runs of the spectrum-sharing studies: events, coverage and EPFD.

use super::workloads::fleet;
use crate::orbits::coverage::{self, CoverageStudy, Places, Serving};
use crate::orbits::epfd::{self, EpfdStudy, Mask, Receiver};
use crate::orbits::events::{EventSearch, MILLISECOND};
use crate::orbits::{EarthModel, Site};
use crate::parts::{Divisible, Journal};
use crate::time::{DAY, SECOND, Times};
use crate::{Device, Result};
use bytemuck::cast_slice;

const START: i64 = 20_605 * DAY;

fn sites() -> Result<Vec<Site>> {
    let site = |latitude| Site::geodetic(None, latitude, 2.0 * latitude, 100.0, EarthModel::Wgs84);
    [0.0, 48.85, -85.0].into_iter().map(site).collect()
}

pub fn events(device: &Device, chunk: usize) -> Result<Vec<u8>> {
    let (fleet, mut all) = (fleet(Times::new(START, 2400 * SECOND, MILLISECOND)?), Vec::new());
    for (within_deg, gso_lon_deg) in [(8.0, None), (40.0, Some(30.0))] {
        let search = EventSearch::new(&fleet, &sites()?, 2.0, within_deg, gso_lon_deg)?
            .with_chunks_of(chunk);
        search.events(&Journal::of_run(&search, device)?, |events| {
            all.extend_from_slice(cast_slice(events));
            Ok(())
        })?;
    }
    Ok(all)
}

pub fn coverage(device: &Device, chunk: usize) -> Result<Vec<u8>> {
    let (fleet, mut all) = (fleet(Times::new(START, 3 * 3600 * SECOND, 9 * SECOND)?), Vec::new());
    for serving in [Serving::Random { seed: 1 }, Serving::Highest] {
        let rules = coverage::Rules { min_elevation_deg: 30.0, exclusion_deg: 25.0, serving };
        let study =
            CoverageStudy::new(&fleet, Places::Stations(sites()?), rules)?.with_chunks_of(chunk);
        all.extend_from_slice(cast_slice(&Journal::of_run(&study, device)?.joined(&study)?));
    }
    Ok(all)
}

pub fn epfd(device: &Device, chunk: usize) -> Result<Vec<u8>> {
    const TABLES: &str = r#"<by_a a="-9"><by_b b="3"><pfd c="0">-150</pfd></by_b></by_a><by_a a="30">
        <by_b b="-30"><pfd c="-20">-140</pfd><pfd c="5">-155</pfd><pfd c="40">-149</pfd></by_b>
        <by_b b="2"><pfd c="1">-170</pfd></by_b><by_b b="50"><pfd c="9">-145</pfd></by_b></by_a>"#;
    let (fleet, mut all) = (fleet(Times::new(START, 3 * 3600 * SECOND, 9 * SECOND)?), Vec::new());
    for (kind, dish_m, nco) in [("alpha_deltaLongitude", 0.6, 1), ("azimuth_elevation", 3.0, 3)] {
        let header =
            format!(r#"<pfd_mask type="{kind}" low_freq_mhz="11000" high_freq_mhz="12000">"#);
        let mask = Mask::parse(
            kind,
            &format!("<satellite_system>{header}{TABLES}</pfd_mask></satellite_system>"),
        )?;
        let rules = epfd::Rules { exclusion_deg: 15.0, min_elevation_deg: 10.0, nco };
        let receiver = Receiver::new(&mask, dish_m, None, None)?;
        let study = EpfdStudy::new(&fleet, (&mask, rules), receiver, &sites()?[1..], &[80.0])?
            .with_chunks_of(chunk);
        all.extend_from_slice(cast_slice(&Journal::of_run(&study, device)?.joined(&study)?));
        let levels = study.levels(device, &study.geometries()[0], 0..study.steps())?;
        all.extend(levels.into_iter().flat_map(|level| level.unwrap_or_default().to_le_bytes()));
    }
    Ok(all)
}

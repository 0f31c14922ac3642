//! S.1503's time simulation of downlink EPFD, which runs in chunks of time.

use super::{Mask, MaskKind, Receiver};
use crate::device::{Sums, option, require};
use crate::orbits::resident::Resident;
use crate::orbits::sites::{check_exclusion, check_sites, longitude};
use crate::orbits::{Fleet, Site};
use crate::parts::{Divisible, Draft, Identity, Recipient, items_per_launch};
use crate::{Array, Device, Result};
use samebits_kernels::arc::{Station, geostationary};
use samebits_kernels::geometry::ElevationMask;
use samebits_kernels::math::ln;
use samebits_kernels::shapes::strongest::{Extent, SPAN};
use samebits_kernels::spectrum::dish::Dish;
use samebits_kernels::spectrum::epfd::{BINS, Epfd, EpfdParams, Level, Victim};
use samebits_kernels::spectrum::mask::{Branch, Point};
use std::ops::Range;

/// The most pairs of a station and a longitude in one run.
pub const MAX_GEOMETRIES: usize = 2000;
/// The greatest Nco, which is the number of satellites that may serve one place on one frequency.
pub const MAX_NCO: u32 = 256;

/// A record has, for each geometry, its histogram and then the key of its highest step.
pub(super) const WORDS: usize = BINS as usize + 1;

/// Which satellites serve the earth station's area.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rules {
    /// The least alpha of a serving satellite.
    pub exclusion_deg: f64,
    /// The least elevation of a serving satellite.
    pub min_elevation_deg: f64,
    /// The most satellites that serve at once on one frequency. The strongest are taken.
    pub nco: u32,
}

/// An earth station, and the geostationary satellite that it points at.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Geometry {
    /// The earth station. It serialises as its name.
    #[serde(rename = "station", serialize_with = "by_name")]
    pub site: Site,
    /// The satellite's longitude east, within ±180.
    pub gso_lon_deg: f64,
}

fn by_name<S: serde::Serializer>(site: &Site, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&site.name)
}

/// A fleet, its mask and rules, and the earth stations to test.
#[derive(Clone)]
pub struct EpfdStudy<'a> {
    pub(super) fleet: &'a Fleet,
    pub(super) mask: &'a Mask,
    pub(super) receiver: Receiver,
    pub(super) rules: Rules,
    pub(super) geometries: Vec<Geometry>,
    /// The pairs that are left out, since the satellite is below the horizon.
    pub(super) hidden: Vec<Geometry>,
    most_steps: usize,
}

/// What a run keeps on its device.
struct Run<'a> {
    device: &'a Device,
    resident: Resident<'a>,
    branches: Array<Branch>,
    points: Array<Point>,
    sums: Sums,
}

impl<'a> EpfdStudy<'a> {
    /// Pairs each station with each longitude that is above its horizon.
    pub fn new(
        fleet: &'a Fleet,
        (mask, rules): (&'a Mask, Rules),
        receiver: Receiver,
        sites: &[Site],
        gso_lons_deg: &[f64],
    ) -> Result<Self> {
        let Rules { exclusion_deg, min_elevation_deg, nco } = rules;
        check_sites(sites, min_elevation_deg)?;
        require!(
            min_elevation_deg >= 0.0,
            "the minimum elevation {min_elevation_deg} is below the horizon"
        );
        check_exclusion(exclusion_deg)?;
        require!((1..=MAX_NCO).contains(&nco), "Nco is {nco}, outside 1 to {MAX_NCO}");
        require!(
            sites.len().saturating_mul(gso_lons_deg.len()) <= MAX_GEOMETRIES,
            "stations times longitudes are over the limit of {MAX_GEOMETRIES}"
        );
        let lons = gso_lons_deg.iter().map(|&lon| longitude(lon)).collect::<Result<Vec<_>>>()?;
        let pairs = sites.iter().flat_map(|site| {
            lons.iter().map(|&gso_lon_deg| Geometry { site: site.clone(), gso_lon_deg })
        });
        let (geometries, hidden): (Vec<_>, _) =
            pairs.partition(|Geometry { site, gso_lon_deg }| {
                Station::new(site.horizon).sees_arc()
                    && site.horizon.look(geostationary(*gso_lon_deg)).elevation_deg >= 0.0
            });
        require!(
            !geometries.is_empty(),
            "no station has a satellite of " + option("gso_lon") + " above its horizon"
        );
        Ok(Self { fleet, mask, receiver, rules, geometries, hidden, most_steps: usize::MAX })
    }

    /// Limits the instants in each launch. No result depends on it.
    pub fn with_chunks_of(self, steps: usize) -> Self {
        Self { most_steps: steps.max(1), ..self }
    }

    /// The same study of another fleet.
    pub(crate) fn of_fleet<'b>(&'b self, fleet: &'b Fleet) -> EpfdStudy<'b> {
        EpfdStudy { fleet, ..self.clone() }
    }

    /// The dish, its frequency and its limits.
    pub fn receiver(&self) -> &Receiver {
        &self.receiver
    }

    /// The pairs that are tested, by station and then longitude.
    pub fn geometries(&self) -> &[Geometry] {
        &self.geometries
    }

    /// One geometry's EPFD at each of some steps, in dB(W/m²). `None` is no signal.
    pub fn levels(
        &self,
        device: &Device,
        geometry: &Geometry,
        steps: Range<u64>,
    ) -> Result<Vec<Option<f64>>> {
        require!(
            self.geometries.contains(geometry) && steps.end <= self.steps(),
            "that geometry or those steps are not the study's"
        );
        let (mut run, mut levels, mut done) = (self.start(device)?, Vec::new(), steps.start);
        while done < steps.end {
            let chunk = self.next_chunk(&mut run, done..steps.end)?;
            self.launch(&mut run, geometry, &chunk)?;
            levels.extend(run.sums.keys()?.into_iter().map(|key| Level(key).db()));
            done = chunk.end;
        }
        Ok(levels)
    }

    fn start<'r>(&'r self, device: &'r Device) -> Result<Run<'r>> {
        let (branches, points) =
            (device.upload(&self.mask.branches)?, device.upload(&self.mask.points)?);
        Ok(Run {
            device,
            resident: self.fleet.upload(device)?,
            branches,
            points,
            sums: device.sums()?,
        })
    }

    /// The most steps in a launch.
    fn launch_steps(&self, device: &Device) -> u64 {
        // A card needs many spans to be busy. Each step takes Nco + 1 words of scratch memory, which is
        // held to 512 MB on a card and 128 MB on the CPU.
        let (span, threads) = (SPAN as usize, device.cores() as usize);
        let (fewest, most, words) = match device.is_gpu() {
            true => (span, 1 << 24, 1 << 26),
            false => (span * threads, 32 * span * threads, 1 << 24),
        };
        let each = self.core_seconds() / (self.steps() as f64 * self.geometries.len() as f64);
        let steps = items_per_launch(device, each).clamp(fewest, most);
        let steps = steps.min(words / (self.rules.nco as usize + 1)).next_multiple_of(span);
        steps.min(self.most_steps) as u64
    }

    /// The first of the steps that are left, as many as one launch takes.
    fn next_chunk(&self, run: &mut Run, left: Range<u64>) -> Result<Range<u64>> {
        let most = (left.end - left.start).min(self.launch_steps(run.device));
        Ok(left.start..left.start + run.resident.advance(left.start, most as usize)? as u64)
    }

    fn launch(&self, run: &mut Run, geometry: &Geometry, steps: &Range<u64>) -> Result<()> {
        let Rules { exclusion_deg, min_elevation_deg, nco } = self.rules;
        let bandwidth_db = 10.0
            * std::f64::consts::LOG10_E
            * ln(self.receiver.limits().refbw_khz / self.mask.refbw_khz);
        let (target, dish) =
            (geostationary(geometry.gso_lon_deg), Dish::new(self.receiver.wavelengths()));
        let params = EpfdParams {
            window: self.fleet.window(steps.start, min_elevation_deg),
            first_step: steps.start,
            horizon: ElevationMask::new(0.0),
            victim: Victim::new(geometry.site.horizon, target, dish, exclusion_deg, bandwidth_db),
            tables: self.mask.tables,
            by_azimuth: (self.mask.kind == MaskKind::AzimuthElevation).into(),
        };
        let (rows, columns) = (self.fleet.orbits().len() as u32, (steps.end - steps.start) as u32);
        let tables = (&run.resident.orbits, &run.resident.deep, &run.branches, &run.points);
        run.device.strongest::<Epfd>(
            params,
            tables,
            Extent { rows, columns, places: nco, bins: BINS },
            &mut run.sums,
        )
    }
}

impl Divisible for EpfdStudy<'_> {
    fn identity(&self) -> Identity {
        let Self { mask, receiver, rules, .. } = self;
        let place = |pair: &Geometry| pair.site.place().into_iter().chain([pair.gso_lon_deg]);
        let places: Vec<_> = self.geometries.iter().flat_map(place).collect();
        let limits_khz = receiver.limits().refbw_khz;
        (self.fleet.identity("epfd").with(&places))
            .with(&[receiver.dish_m(), receiver.frequency_mhz(), limits_khz, mask.refbw_khz])
            .with(&[rules.exclusion_deg, rules.min_elevation_deg, rules.nco.into()])
            .with(&[mask.kind == MaskKind::AzimuthElevation].map(u8::from))
            .with(&mask.branches)
            .with(&mask.points)
    }

    fn steps(&self) -> u64 {
        self.fleet.times().count()
    }

    fn core_seconds(&self) -> f64 {
        self.geometries.len() as f64 * self.fleet.sighting_seconds(1, self.rules.min_elevation_deg)
    }

    fn sweep(&self, device: &Device, steps: Range<u64>, to: &mut dyn Recipient) -> Result<()> {
        let (mut run, mut done) = (self.start(device)?, steps.start);
        while done < steps.end {
            let (left, units) = (done..steps.end, self.geometries.len());
            // Another device's chunk may be too long for this one.
            let kept = to.take_draft(&left).filter(|draft| {
                (draft.units, draft.words.len()) == (units, WORDS * draft.done)
                    && draft.steps.end - done <= self.launch_steps(device)
            });
            let mut draft = match kept {
                Some(draft) => run.resident.resume(&draft.steps).map(|()| draft)?,
                None => {
                    Draft { steps: self.next_chunk(&mut run, left)?, done: 0, units, words: vec![] }
                }
            };
            for geometry in &self.geometries[draft.done..] {
                self.launch(&mut run, geometry, &draft.steps)?;
                draft.words.extend(run.sums.counts().iter().chain([&run.sums.least()]));
                draft.done += 1;
                to.save_draft(&draft)?;
            }
            done = draft.steps.end;
            to.take(draft.steps, draft.words)?;
        }
        Ok(())
    }

    fn join(&self, earlier: &mut [u64], later: &[u64]) -> bool {
        for (index, (word, next)) in earlier.iter_mut().zip(later).enumerate() {
            *word = if index % WORDS == BINS as usize { (*word).min(*next) } else { *word + next };
        }
        true
    }

    fn is_valid(&self, steps: &Range<u64>, words: &[u64]) -> bool {
        let is_valid = |[counts @ .., highest]: &[u64; WORDS]| {
            counts.iter().map(|&count| u128::from(count)).sum::<u128>()
                == (steps.end - steps.start).into()
                && steps.contains(&Level(*highest).step())
        };
        words.len() == WORDS * self.geometries.len() && words.as_chunks().0.iter().all(is_valid)
    }
}

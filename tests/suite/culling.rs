//! Culling never changes a result: the survey kernel against a plain loop over every item.

use crate::support::{EPOCH, Suite, random_sets, variants};
use anyhow::Result;
use samebits::Device;
use samebits::kernels::DVec3;
use samebits::kernels::alpha::{ALPHA_BINS, AlphaSurvey, AlphaSurveyParams, Window};
use samebits::kernels::arc::Station;
use samebits::kernels::geometry::{Earth, ElevationMask};
use samebits::kernels::orbit::{Frame, States};
use samebits::kernels::shapes::map_reduce::{Extent, NO_KEY};
use samebits::orbits::{FiledSystem, Fleet};
use samebits::time::{DAY, SECOND, Times};
use samebits_tests::Random;

pub fn register(suite: &mut Suite) {
    suite.on_each_device(the_survey_equals_the_unculled_loop);
    suite.once(no_satellite_outruns_its_bound);
}

fn positions(fleet: &Fleet, instants: &[i64]) -> Result<Vec<DVec3>> {
    let cpu = Device::cpu();
    let tables = (&cpu.upload(fleet.orbits())?, &cpu.upload(fleet.deep_space())?);
    let states =
        cpu.map_slice::<States>(Frame::EARTH_FIXED, tables, fleet.orbits().len(), instants)?;
    Ok(states.iter().map(|state| state.position).collect())
}

/// Element sets of every kind, or filed orbits of any eccentricity.
fn random_fleet(random: &mut Random, count: u32, times: Times) -> Result<Fleet> {
    if !random.bits().is_multiple_of(4) {
        return Ok(Fleet::of_elements(&random_sets(random, count), times));
    }
    let satellite = |_| {
        let perigee = random.between(50.0, 2000.0);
        let apogee = perigee + random.pick(&[0.0, 300.0, 4e4, 9.8e4]);
        let [tilt, node, arg, anomaly] =
            [180.0, 360.0, 360.0, 360.0].map(|most| random.between(0.0, most));
        format!(
            "[[satellite]]\nname = ''\nperigee_km = {perigee}\napogee_km = {apogee}\ninclination_deg = {tilt}\n\
             node_lon_deg = {node}\nperigee_arg_deg = {arg}\nmean_anomaly_deg = {anomaly}\n"
        )
    };
    let system = FiledSystem::parse("random", &(0..count).map(satellite).collect::<String>())?;
    Ok(Fleet::of_filed(&system, times))
}

const THRESHOLDS: [f64; 3] = [0.5, 10.0, 18.25];

/// The counts, least keys and list that the kernel must give.
fn unculled(
    fleet: &Fleet,
    stations: &[Station],
    params: AlphaSurveyParams,
    extent: Extent,
) -> Result<[Vec<u64>; 3]> {
    let (columns, bins) = (extent.columns as usize, extent.bins as usize);
    let instants: Vec<i64> = (0..columns as u64).map(|step| fleet.times().at(step)).collect();
    let positions = positions(fleet, &instants)?;
    let mut counts = vec![0; stations.len() * bins];
    let (mut least, mut list) = (vec![NO_KEY; stations.len() * columns], vec![]);
    for (group, station) in stations.iter().enumerate() {
        let is_seen =
            |&item: &usize| station.horizon.sees(positions[item], 0.0, params.window.mask);
        let seen: Vec<usize> = (0..positions.len()).filter(is_seen).collect();
        let places: Vec<DVec3> = seen.iter().map(|&item| positions[item]).collect();
        let alphas = crate::arc::alphas_from(&Device::cpu(), *station, &places)?;
        for (item, alpha) in seen.into_iter().zip(alphas) {
            let reached = THRESHOLDS.iter().filter(|&&threshold| alpha >= threshold).count();
            let (key, bin) = match alpha.is_nan() {
                true => (NO_KEY, bins - 1),
                false => (alpha.to_bits(), (alpha as usize).min(179) + reached),
            };
            counts[group * bins + bin] += 1;
            let cell = &mut least[group * columns + item % columns];
            *cell = key.min(*cell);
            if params.list_below == NO_KEY || key < params.list_below {
                list.push(extent.index(
                    (item % columns) as u32,
                    group as u32,
                    (item / columns) as u32,
                ));
            }
        }
    }
    list.sort_unstable();
    Ok([counts, least, list])
}

fn the_survey_equals_the_unculled_loop(device: &Device) -> Result<()> {
    let (devices, mut sightings) = (variants(device)?, 0);
    for seed in 0..90 {
        let random = &mut Random(seed);
        let (groups, columns) = random.pick(&[
            (1, 3000),
            (3, 1025),
            (7, 1024),
            (40, 333),
            (129, 97),
            (300, 33),
            (5, 1),
        ]);
        let step = random.pick(&[1, 1000, 1000, 7000, 60_000, 1_000_000]) * (SECOND / 1000);
        let start = EPOCH + random.between(-10.0, 20.0) as i64 * DAY;
        let fleet =
            random_fleet(random, 40, Times::new(start, step * i64::from(columns - 1), step)?)?;
        let station = |_| {
            let height = random.pick(&[0.0, 0.0, 4e3, 8e5]);
            Station::new(Earth::WGS84.horizon_of(random.direction() * (6_378_137.0 + height)))
        };
        let stations: Vec<Station> = (0..groups).map(station).collect();
        let mask = ElevationMask::new(random.pick(&[0.0, 0.0, 5.0, 25.0, 70.0, -10.0, -90.0]));
        let list_below = random.pick(&[NO_KEY, 30f64.to_bits()]);
        let params = AlphaSurveyParams { window: Window { start, step, mask }, list_below };
        let extent = Extent { rows: 40, columns, groups, bins: ALPHA_BINS + 4 };
        let [counts, least, list] = unculled(&fleet, &stations, params, extent)?;
        sightings += counts.iter().sum::<u64>();

        let device = &devices[seed as usize % devices.len()];
        let (orbits, deep) = (device.upload(fleet.orbits())?, device.upload(fleet.deep_space())?);
        let tables = (&orbits, &deep, &device.upload(&stations)?, &device.upload(&THRESHOLDS)?);
        for room in [list.len(), list.len() / 2] {
            let mut got = device.reduction(room)?;
            device.map_reduce::<AlphaSurvey>(params, tables, extent, &mut got)?;
            assert!(got.counts() == counts && got.least() == least, "seed {seed} on {device}");
            assert_eq!(got.listed(), list.len(), "seed {seed} on {device}");
            assert!(got.list() == (room == list.len()).then_some(&list), "seed {seed} on {device}");
        }
    }
    assert!(sightings > 1_000_000, "{sightings}");
    Ok(())
}

fn no_satellite_outruns_its_bound() -> Result<()> {
    let mut closest: f64 = 0.0;
    for seed in 0..100 {
        let random = &mut Random(seed);
        let start = EPOCH + random.pick(&[-300, -20, 0, 0, 3, 60, 700]) * DAY;
        let times = Times::new(start, random.pick(&[1, 24, 240]) * 3600 * SECOND, SECOND)?;
        let fleet = random_fleet(random, 100, times)?;
        let gap = random.pick(&[1, 16, 160, 1600]) * SECOND;
        let pair = |_| {
            let first = times.at(random.bits() % times.count());
            [first, first + gap]
        };
        let instants: Vec<i64> = (0..60).flat_map(pair).collect();
        for (orbit, row) in fleet.orbits().iter().zip(positions(&fleet, &instants)?.chunks(120)) {
            // An absent satellite gives NaN, which `max` passes over.
            let moved = row.chunks(2).map(|pair| pair[0].distance(pair[1])).fold(0.0, f64::max);
            assert!(
                moved == 0.0 || moved <= orbit.reach(gap),
                "seed {seed}: {moved} m for {orbit:?}"
            );
            closest = closest.max(moved / orbit.reach(gap));
        }
    }
    assert!(closest > 0.9, "the bound is too loose to cull: {closest}");
    Ok(())
}

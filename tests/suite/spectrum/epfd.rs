//! EPFD against closed forms, and against the plain oracle on a full shell.

use super::oracle::{self, ARC, Case, EARTH, Table};
use super::{flat_mask, mask_text};
use crate::support::{Suite, variants};
use anyhow::Result;
use samebits::Device;
use samebits::kernels::orbit::{Frame, States};
use samebits::kernels::spectrum::dish::Dish;
use samebits::orbits::epfd::{EpfdStudy, Mask, Plan, Precession, Receiver, Rules};
use samebits::orbits::events::MILLISECOND;
use samebits::orbits::{EarthModel, FiledSystem, Fleet, Site};
use samebits::parts::Journal;
use samebits::time::{SECOND, Times};
use samebits_tests::Random;
use std::collections::BTreeMap;

pub fn register(suite: &mut Suite) {
    suite.once(the_dish_follows_the_recommendation);
    suite.once(the_run_has_the_recommended_size);
    suite.on_each_device(the_whole_run_precesses);
    suite.on_each_device(one_satellite_in_closed_form);
    suite.on_each_device(a_shell_agrees_with_the_oracle_at_every_step);
    suite.on_each_device(no_setting_changes_a_level);
}

fn shell(altitude_km: f64, inclination: f64, planes: u32, each: u32) -> Result<FiledSystem> {
    let text = format!(
        "[[shell]]\naltitude_km = {altitude_km}\ninclination_deg = {inclination}\nplanes = {planes}\nsatellites_per_plane = {each}\nphasing = 1"
    );
    Ok(FiledSystem::parse("shell", &text)?)
}

fn site(lat: f64, lon: f64) -> Result<Site> {
    Ok(Site::geodetic(None, lat, lon, 0.0, EarthModel::S1503)?)
}

/// At S.1503's frequency for the test masks.
fn wavelengths(dish_m: f64) -> f64 {
    dish_m * 10_700.02e6 / 299_792_458.0
}

fn the_dish_follows_the_recommendation() -> Result<()> {
    let mut random = Random(61);
    for r in [20.0, 21.4, 25.0, 42.8, 100.0, 107.1, 357.0] {
        let dish = Dish::new(r);
        for _ in 0..3000 {
            let phi = 180.0 * random.between(0.0, 1.0).powi(4);
            assert!((dish.gain(phi) - oracle::gain(r, phi)).abs() < 1e-11, "{r} {phi}");
            let level = random.between(-13.0, dish.peak());
            assert!(
                phi <= dish.widest_above(level) || dish.gain(phi) <= level,
                "{r} {phi} {level}"
            );
        }
    }
    // 29 − 25 log 10, and the peak of 20 log 100 + 7.7.
    assert!(
        (Dish::new(100.0).gain(10.0) - 4.0).abs() + (Dish::new(100.0).gain(0.0) - 47.7).abs()
            < 1e-12
    );
    Ok(())
}

fn the_run_has_the_recommended_size() -> Result<()> {
    let (mask, system) = (Mask::parse("flat", &flat_mask(-150.0))?, shell(550.0, 53.0, 2, 1)?);
    for (dish_m, step_ms, steps) in
        [(0.6, 269, 2.4e8), (1.2, 135, 9.4e8), (3.0, 54, 5.9e9), (10.0, 16, 6.6e10)]
    {
        let plan = Plan::with_precession(
            &system,
            &Receiver::new(&mask, dish_m, None, None)?,
            Default::default(),
        );
        let times = plan.fleet(&system, None)?.times();
        assert_eq!(times.step(), step_ms * MILLISECOND);
        assert!((times.count() as f64 / steps - 1.0).abs() < 0.02, "{dish_m} {times:?}");
        assert_eq!(times.count(), (plan.duration_s * 1000.0 / step_ms as f64) as u64);
    }
    // A ring over the equator soon repeats, so its run is the least that resolves 99.9993%.
    let ring = shell(8062.0, 0.0, 1, 5)?;
    let plan =
        Plan::with_precession(&ring, &Receiver::new(&mask, 1.2, None, None)?, Default::default());
    assert_eq!((plan.fleet(&ring, None)?.times().count(), plan.precession), (1_428_572, 0.0));
    Ok(())
}

fn the_whole_run_precesses(device: &Device) -> Result<()> {
    let (mask, system) = (Mask::parse("flat", &flat_mask(-150.0))?, shell(550.0, 53.0, 1, 1)?);
    let receiver = Receiver::new(&mask, 0.6, None, None)?;
    let plan = Plan::with_precession(&system, &receiver, Precession::Printed);
    let (along, drift) = oracle::rates(EARTH + 550e3, 53.0);
    let period = std::f64::consts::TAU / along;
    let (orbits, spacing) = ((plan.duration_s / period).round(), -drift.to_degrees() * period);
    let artificial = (360.0 * (orbits * spacing / 360.0).floor() / orbits - spacing) / period;
    assert!(orbits > 11_000.0 && (plan.precession / artificial - 1.0).abs() < 1e-6, "{plan:?}");

    let (fleet, t) = (plan.fleet(&system, None)?, 50_000_000);
    let tables = (device.upload(fleet.orbits())?, device.upload(fleet.deep_space())?);
    let got = device.map_slice::<States>(Frame::EARTH_FIXED, tables, 1, &[t * SECOND])?[0].position;
    let expected = oracle::satellite(EARTH + 550e3, 53.0, [artificial * t as f64, 0.0], t as f64);
    assert!(got.distance(expected) < 1.0, "{got} {expected}");
    Ok(())
}

/// A satellite over the equator starts in line, above a station there. Its alpha is always 0.
fn one_satellite_in_closed_form(device: &Device) -> Result<()> {
    let (radius, pfd) = (EARTH + 1200e3, -150.0);
    let fleet = Fleet::of_filed(
        &shell(1200.0, 0.0, 1, 1)?,
        Times::new(0, 800 * SECOND, 100 * MILLISECOND)?,
    );
    let (along, drift) = oracle::rates(radius, 0.0);
    for (dish_m, exclusion_deg, min_elevation_deg, refbw_khz) in
        [(0.6, 0.0, 20.0, 40.0), (1.2, 12.0, 0.0, 1000.0), (10.0, 0.1, 89.0, 4.0)]
    {
        let mask = Mask::parse(
            "flat",
            &flat_mask(pfd).replace("type=", &format!("refbw_khz=\"{refbw_khz}\" type=")),
        )?;
        let rules = Rules { exclusion_deg, min_elevation_deg, nco: 1 };
        let receiver = Receiver::new(&mask, dish_m, None, None)?;
        let study = EpfdStudy::new(&fleet, (&mask, rules), receiver, &[site(0.0, 0.0)?], &[0.0])?;
        let levels = study.levels(device, &study.geometries()[0], 0..8001)?;
        let (r, in_line) = (wavelengths(dish_m), pfd + 10.0 * f64::log10(40.0 / refbw_khz));
        for (step, level) in levels.iter().enumerate() {
            let turn = (along + drift) * step as f64 / 10.0;
            let phi = (radius * turn.sin()).atan2(radius * turn.cos() - EARTH).to_degrees();
            let loss = |phi| oracle::gain(r, 0.0) - oracle::gain(r, phi);
            let serves = exclusion_deg == 0.0 && phi <= 90.0 - min_elevation_deg;
            let counts = phi <= 90.0 && (serves || loss(phi) < loss(exclusion_deg).max(30.0));
            let agrees =
                level.map_or(!counts, |level| counts && (level - in_line + loss(phi)).abs() < 1e-4);
            assert!(agrees, "{dish_m} m, step {step}, {phi}°: {level:?}");
        }
        let finding = study.finish(&Journal::of_run(&study, device)?)?.findings.remove(0);
        let (highest, when) = (finding.highest_dbw_m2.unwrap(), finding.highest_at.value);
        assert!(
            (highest - in_line).abs() < 2e-5 && when == Some(samebits::orbits::Time::Seconds(0.0)),
            "{highest}"
        );
        assert_eq!(
            finding.silent_steps,
            levels.iter().filter(|level| level.is_none()).count() as u64
        );
        // A level on a bin's edge is in that bin.
        assert_eq!(
            finding.distribution().last().unwrap().0,
            (10.0 * in_line + 1e-9).floor() / 10.0
        );
    }
    Ok(())
}

/// Uneven grids of random values that differ by latitude, and the XML of them.
fn random_tables(random: &mut Random) -> (Vec<Table>, String) {
    let (mut tables, mut xml) = (Vec::new(), String::new());
    for latitude in [-50.0, -21.0, 0.0, 13.0, 40.0, 47.0] {
        let mut edges = || {
            let (mut at, count) = (-60.0, 2 + random.bits() % 9);
            (0..count).map(|_| (at += random.between(1.0, 24.0), at).1).collect::<Vec<f64>>()
        };
        let (b, c) = (edges(), edges());
        let pfd: Vec<Vec<f64>> =
            b.iter().map(|_| c.iter().map(|_| random.between(-170.0, -140.0)).collect()).collect();
        xml += &format!("<by_a a=\"{latitude}\">");
        for (b, row) in b.iter().zip(&pfd) {
            let points: String =
                c.iter().zip(row).map(|(c, pfd)| format!("<pfd c=\"{c}\">{pfd}</pfd>")).collect();
            xml += &format!("<by_b b=\"{b}\">{points}</by_b>\n");
        }
        xml += "</by_a>";
        tables.push(Table { latitude, b, c, pfd });
    }
    (tables, xml)
}

fn a_shell_agrees_with_the_oracle_at_every_step(device: &Device) -> Result<()> {
    const STEPS: u64 = 1100;
    let (system, mut random) = (shell(550.0, 53.0, 72, 22)?, Random(62));
    let fleet = Fleet::of_filed(
        &system,
        Times::new(0, (STEPS as i64 - 1) * 700 * MILLISECOND, 700 * MILLISECOND)?,
    );
    let at_step = |step: u64| -> Vec<_> {
        let place = |n: u32| {
            [
                5.0 * f64::from(n / 22),
                360.0 * (f64::from(n % 22) / 22.0 + f64::from(n / 22) / 1584.0),
            ]
        };
        (0..1584)
            .map(|n| oracle::satellite(EARTH + 550e3, 53.0, place(n), 0.7 * step as f64))
            .collect()
    };
    let positions: Vec<_> = (0..STEPS).map(at_step).collect();
    // The third has a zone so wide that the back lobes count as the beam.
    for (by_azimuth, [lat, lon, gso_lon_deg], dish_m, [exclusion_deg, min_elevation_deg], nco) in [
        (false, [45.0, 7.0, -10.0], 0.6, [18.0, 25.0], 1),
        (true, [-33.9, -179.0, 160.0], 3.0, [4.0, 10.0], 4),
        (false, [-12.0, 100.0, 170.0], 1.2, [24.0, 40.0], 2),
        (true, [0.0, 0.0, 0.0], 10.0, [0.0, 0.0], 200),
    ] {
        let (tables, xml) = random_tables(&mut random);
        let mask = Mask::parse(
            "random",
            &mask_text(if by_azimuth { "azimuth_elevation" } else { "alpha_deltaLongitude" }, &xml),
        )?;
        let (rules, receiver) = (
            Rules { exclusion_deg, min_elevation_deg, nco },
            Receiver::new(&mask, dish_m, None, None)?,
        );
        let study =
            EpfdStudy::new(&fleet, (&mask, rules), receiver, &[site(lat, lon)?], &[gso_lon_deg])?;
        let case = Case {
            station: oracle::point(EARTH, lat, lon),
            gso_lon_deg,
            wavelengths: wavelengths(dish_m),
            tables: &tables,
            by_azimuth,
            exclusion_deg,
            min_elevation_deg,
            nco: nco as usize,
        };
        assert!(oracle::elevation(case.station, oracle::point(ARC, 0.0, gso_lon_deg)) > 0.0);
        let mut bins = BTreeMap::new();
        for (step, level) in
            study.levels(device, &study.geometries()[0], 0..STEPS)?.into_iter().enumerate()
        {
            let expected = case.epfd(&positions[step]);
            let agrees =
                level.zip(expected).map_or(level == expected, |(a, b)| (a - b).abs() < 1e-3);
            assert!(agrees, "{dish_m} m, step {step}: {level:?}, not {expected:?}");
            level.inspect(|level| {
                *bins.entry((10.0 * level + 1e-9).floor() as i32).or_insert(0) += 1
            });
        }
        let distribution =
            study.finish(&Journal::of_run(&study, device)?)?.findings[0].distribution();
        let filled = distribution
            .iter()
            .filter(|bin| bin.1 > 0)
            .map(|bin| ((10.0 * bin.0).round() as i32, bin.1));
        assert!(bins.len() > 50 && filled.eq(bins), "{distribution:?}");
    }
    Ok(())
}

/// A launch of one step culls nothing that a satellite's own position would keep.
fn no_setting_changes_a_level(device: &Device) -> Result<()> {
    let (mut random, epoch) = (Random(63), crate::support::EPOCH);
    let sets = crate::support::random_sets(&mut random, 70);
    let fleet = Fleet::of_elements(&sets, Times::new(epoch, 1200 * 11 * SECOND, 11 * SECOND)?);
    let mask =
        Mask::parse("random", &mask_text("alpha_deltaLongitude", &random_tables(&mut random).1))?;
    let run = |device: &Device, chunk| -> Result<_> {
        let (rules, receiver) = (
            Rules { exclusion_deg: 9.0, min_elevation_deg: 35.0, nco: 3 },
            Receiver::new(&mask, 0.6, None, None)?,
        );
        let study = EpfdStudy::new(&fleet, (&mask, rules), receiver, &[site(30.0, 0.0)?], &[50.0])?
            .with_chunks_of(chunk);
        Ok((
            study.levels(device, &study.geometries()[0], 0..1201)?,
            study.finish(&Journal::of_run(&study, device)?)?,
        ))
    };
    let expected = run(&Device::cpu(), 1)?;
    assert!(expected.0.iter().flatten().count() > 600);
    for (variant, chunk) in variants(device)?.iter().zip([usize::MAX, 33, 1025]) {
        assert!(run(variant, chunk)? == expected, "{variant}");
    }
    Ok(())
}

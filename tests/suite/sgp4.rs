//! SGP4 against the `sgp4` crate, the frames, and the rules on which set serves when.

use crate::support::{EPOCH, Folder, Suite, bits, omm_csv, random_sets};
use anyhow::Result;
use samebits::Device;
use samebits::kernels::DVec3;
use samebits::kernels::orbit::{Frame, MeanElements, Orbit, States};
use samebits::orbits::{ElementSet, Fleet};
use samebits::time::{DAY, SECOND, Times, format_utc, parse_utc};
use samebits_tests::Random;
use std::f64::consts::TAU;

pub fn register(suite: &mut Suite) {
    suite.on_each_device(states_match_an_independent_propagator);
    suite.on_each_device(earth_fixed_axes_follow_sidereal_time);
    suite.on_each_device(a_satellite_lives_until_its_first_fault);
    suite.on_each_device(the_nearest_epoch_serves);
    suite.on_each_device(a_state_does_not_depend_on_the_run_around_it);
}

const J2000: i64 = 946_728_000 * SECOND;

fn oracle(e: &MeanElements) -> Result<sgp4::Constants> {
    let [inclination, node, perigee, anomaly] =
        [e.inclination_deg, e.node_deg, e.perigee_deg, e.anomaly_deg].map(f64::to_radians);
    let motion = e.mean_motion * TAU / 1440.0;
    let orbit = sgp4::Orbit::from_kozai_elements(
        &sgp4::WGS72,
        inclination,
        node,
        e.eccentricity,
        perigee,
        anomaly,
        motion,
    )?;
    // The reference program holds the epoch as a Julian date in one f64.
    let julian = (e.epoch - J2000) as f64 / DAY as f64 + 2_451_545.0;
    let years = (julian - 2_451_545.0) / 365.25;
    Ok(sgp4::Constants::new(sgp4::WGS72, sgp4::iau_epoch_to_sidereal_time, years, e.bstar, orbit)?)
}

fn states_match_an_independent_propagator(device: &Device) -> Result<()> {
    let mut random = Random(6);
    let mut compared = 0;
    for set in random_sets(&mut random, 1500) {
        let (oracle, epoch) = (oracle(&set.elements)?, set.elements.epoch);
        let times = Times::new(epoch - 5 * DAY, 20 * DAY, SECOND)?;
        let fleet = Fleet::of_elements(std::slice::from_ref(&set), times);
        let instants: Vec<i64> = (0..24).map(|_| times.at(random.bits() % times.count())).collect();
        let tables = (&device.upload(fleet.orbits())?, &device.upload(fleet.deep_space())?);
        let states = device.map_slice::<States>(Frame::TEME, tables, 1, &instants)?;
        for (instant, state) in
            instants.iter().zip(states).filter(|(_, state)| !state.position.is_nan())
        {
            let minutes = (instant - epoch) as f64 / 60e9;
            let expected = oracle.propagate(sgp4::MinutesSinceEpoch(minutes))?;
            let miss = state.position.distance(1000.0 * DVec3::from(expected.position));
            let slip = state.velocity.distance(1000.0 * DVec3::from(expected.velocity));
            assert!(miss < 1e-3 && slip < 1e-6, "{miss} m, {slip} m/s at {minutes} for {set:?}");
            compared += 1;
        }
    }
    assert!(compared > 30_000, "{compared}");
    Ok(())
}

fn earth_fixed_axes_follow_sidereal_time(device: &Device) -> Result<()> {
    let folder = Folder::on(device)?;
    folder.write("sets.csv", omm_csv(&random_sets(&mut Random(7), 40)))?;
    let run = "propagate sets.csv --start 2026-05-25 --duration 30d --step 31h";
    folder.run(&format!("{run} -o fixed.csv"))?;
    folder.run(&format!("{run} -o teme.csv --frame teme"))?;
    let (fixed, teme) = (folder.rows("fixed.csv")?, folder.rows("teme.csv")?);
    assert!(fixed.len() == teme.len() && fixed.len() > 700);
    for (fixed, teme) in fixed.iter().zip(teme) {
        let years = (parse_utc(teme.text("utc"))? - J2000) as f64 / (365.25 * DAY as f64);
        let (sin, cos) = sgp4::iau_epoch_to_sidereal_time(years).sin_cos();
        let turn = |v: DVec3| DVec3::new(v.x * cos + v.y * sin, v.y * cos - v.x * sin, v.z);
        let position = turn(teme.vector("?_m"));
        let velocity = turn(teme.vector("v?_m_s")) - 7.292_115_855e-5 * DVec3::Z.cross(position);
        assert!(fixed.vector("?_m").distance(position) < 5e-11 * position.length(), "{fixed:?}");
        assert!(fixed.vector("v?_m_s").distance(velocity) < 1e-5, "{fixed:?}");
    }
    Ok(())
}

/// The search for the first fault skips ahead; this steps through every ten seconds.
fn a_satellite_lives_until_its_first_fault(device: &Device) -> Result<()> {
    let mut failed = 0;
    for set in random_sets(&mut Random(8), 600).iter().filter(|set| set.elements.mean_motion > 6.5)
    {
        let (orbit, epoch) = (Orbit::sgp4(&set.elements, 0).0, set.elements.epoch);
        let tables = (&device.upload(&[orbit])?, &device.zeros(0)?);
        for step in [10 * SECOND, -10 * SECOND] {
            let instants: Vec<i64> = (0..30_000).map(|i| epoch + i * step).collect();
            let states = device.map_slice::<States>(Frame::TEME, tables, 1, &instants)?;
            let stepped = states.iter().position(|state| state.position.is_nan());
            let Some(failure) = orbit.first_failure(&[], instants[29_999]) else {
                assert_eq!(stepped, None, "{set:?}");
                continue;
            };
            let steps = (failure.instant - epoch) / step;
            assert!(stepped.is_none_or(|stepped| steps <= stepped as i64), "{set:?}");
            let edge = [failure.instant - step / 10_000, failure.instant];
            let edge = device.map_slice::<States>(Frame::TEME, tables, 1, &edge)?;
            let [before, at] = [0, 1].map(|side| edge[side].position);
            assert!(at.is_nan() && (failure.instant == epoch || !before.is_nan()), "{set:?}");
            failed += 1;
        }
    }
    assert!(failed > 30, "{failed}");
    Ok(())
}

fn the_nearest_epoch_serves(device: &Device) -> Result<()> {
    let base = random_sets(&mut Random(9), 30).into_iter().find(|set| set.name.starts_with("LOW"));
    let base = base.unwrap();
    let set = |hours: i64, anomaly_deg| ElementSet {
        elements: MeanElements {
            epoch: EPOCH + hours * 3600 * SECOND,
            anomaly_deg,
            ..base.elements
        },
        ..base.clone()
    };
    let folder = Folder::on(device)?;
    let rows_of = |sets: &[ElementSet]| {
        folder.write("sets.csv", omm_csv(sets))?;
        folder.run("propagate sets.csv --start 2026-06-01 --duration 10h --step 1h -o out.csv")?;
        folder.rows("out.csv")
    };
    // Hour 4 is a tie, which goes to the later epoch. Of the two sets of hour 6, the last counts.
    let got = rows_of(&[set(6, 10.0), set(2, 20.0), set(6, 30.0), set(-90, 40.0)])?;
    assert_eq!(got, [&rows_of(&[set(2, 20.0)])?[..4], &rows_of(&[set(6, 30.0)])?[4..]].concat());
    Ok(())
}

/// Resonant orbits are integrated, and a run resumes that from wherever its last chunk ended.
fn a_state_does_not_depend_on_the_run_around_it(device: &Device) -> Result<()> {
    let sets = random_sets(&mut Random(10), 60);
    let folder = Folder::on(device)?;
    folder.write("sets.csv", omm_csv(&sets))?;
    let start = format_utc(EPOCH - 40 * DAY);
    folder
        .run(&format!("propagate sets.csv --start {start} --duration 90d --step 17h -o out.csv"))?;
    let rows = folder.rows("out.csv")?;
    assert!(rows.len() > 5000);
    let cpu = Device::cpu();
    for row in rows {
        let (orbit, deep) = Orbit::sgp4(&sets[row.number("norad_id") as usize - 1].elements, 0);
        let tables = (&cpu.upload(&[orbit])?, &cpu.upload(deep.as_slice())?);
        let alone =
            cpu.map_slice::<States>(Frame::EARTH_FIXED, tables, 1, &[parse_utc(row.text("utc"))?])?;
        assert_eq!(bits(&[alone[0].position]), bits(&[row.vector("?_m")]), "{row:?}");
    }
    Ok(())
}

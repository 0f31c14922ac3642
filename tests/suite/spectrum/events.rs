//! Events against a search of every millisecond.

use super::{folder_on, oracle};
use crate::support::{EPOCH, Suite, random_sets, shared, variants};
use anyhow::Result;
use samebits::Device;
use samebits::kernels::DVec3;
use samebits::kernels::arc::Station;
use samebits::kernels::orbit::{Frame, States};
use samebits::orbits::events::{EventSearch, InlineEvent, MILLISECOND};
use samebits::orbits::{Catalogue, EarthModel, ElementSet, Fleet, ReadOptions, Site};
use samebits::parts::Journal;
use samebits::time::{SECOND, Times};
use samebits_tests::Random;

pub fn register(suite: &mut Suite) {
    suite.on_each_device(invented_elements_agree_with_brute_force);
    suite.on_each_device(an_event_goes_on_through_a_change_of_set);
    suite.on_each_device(a_zone_near_the_size_of_rounding_is_not_missed);
    suite.on_each_device(no_setting_changes_an_event);
    suite.on_each_device(rows_agree_with_the_alpha_command);
    suite.once(what_is_below_the_horizon_has_no_events);
    suite.with_shared_data(|suite| suite.on_each_device(real_elements_agree_with_brute_force));
}

fn site(lat: f64, lon: f64) -> Result<Site> {
    Ok(Site::geodetic(None, lat, lon, 50.0, EarthModel::Wgs84)?)
}

fn found(device: &Device, search: &EventSearch) -> Result<Vec<InlineEvent>> {
    let mut all = Vec::new();
    search.events(&Journal::of_run(search, device)?, |events| {
        all.extend_from_slice(events);
        Ok(())
    })?;
    Ok(all)
}

/// One satellite's positions, from whichever of its orbits is live.
fn positions(device: &Device, fleet: &Fleet, instants: &[i64]) -> Result<Vec<DVec3>> {
    let tables = (device.upload(fleet.orbits())?, device.upload(fleet.deep_space())?);
    let all =
        device.map_slice::<States>(Frame::EARTH_FIXED, tables, fleet.orbits().len(), instants)?;
    let live = |i| {
        all.iter()
            .skip(i)
            .step_by(instants.len())
            .map(|state| state.position)
            .find(|position| position.is_finite())
    };
    Ok((0..instants.len()).map(|i| live(i).unwrap_or(DVec3::NAN)).collect())
}

fn elevation(site: &Site, position: DVec3) -> f64 {
    90.0 - oracle::degrees_between(
        oracle::point(1.0, site.lat_deg, site.lon_deg),
        position - site.horizon.position,
    )
}

/// Checks one satellite in some usual zones, and in zones that it grazes from outside and from
/// inside. Returns the durations of its events, in milliseconds.
fn check_satellite(
    device: &Device,
    sets: &[ElementSet],
    site: &Site,
    start: i64,
    seconds: i64,
) -> Result<Vec<i64>> {
    let fleet = Fleet::of_elements(sets, Times::new(start, seconds * SECOND, MILLISECOND)?);
    let instants: Vec<i64> = (0..=1000 * seconds).map(|ms| start + ms * MILLISECOND).collect();
    let positions = positions(device, &fleet, &instants)?;
    let elevations: Vec<f64> =
        positions.iter().map(|&position| elevation(site, position)).collect();
    let alphas = crate::arc::alphas_from(device, Station::new(site.horizon), &positions)?;
    let gso_lon = site.lon_deg + 20.0;
    let axis = oracle::point(oracle::ARC, 0.0, gso_lon) - site.horizon.position;
    let to_one: Vec<f64> = positions
        .iter()
        .map(|&p| oracle::degrees_between(p - site.horizon.position, axis))
        .collect();

    let mut zones = vec![
        (3.0, 0.0, None),
        (18.0, 25.0, None),
        (0.02, 0.0, None),
        (90.0, -4.0, None),
        (30.0, 0.0, Some(gso_lon)),
    ];
    let turns = |values: &[f64]| -> Vec<(f64, f64)> {
        let turning = values.windows(3).filter(|w| (w[1] - w[0]) * (w[2] - w[1]) < 0.0);
        turning.map(|w| (w[1], if w[1] < w[0] { 1.0 } else { -1.0 })).take(3).collect()
    };
    for margin in [1e-9, 1e-4] {
        let near = |(value, side): (f64, f64)| value + side * margin;
        zones.extend(turns(&alphas).into_iter().map(|turn| (near(turn), -10.0, None)));
        zones.extend(turns(&to_one).into_iter().map(|turn| (near(turn), -10.0, Some(gso_lon))));
        zones.extend(turns(&elevations).into_iter().map(|turn| (90.0, near(turn), None)));
    }

    let mut durations = Vec::new();
    for (within, min_elevation, gso_lon) in
        zones.into_iter().filter(|zone| zone.0 > 0.0 && zone.0 <= 90.0)
    {
        let angles = if gso_lon.is_some() { &to_one } else { &alphas };
        let inside: Vec<usize> = (0..angles.len())
            .filter(|&i| angles[i] < within && elevations[i] >= min_elevation)
            .collect();
        let expected: Vec<&[usize]> = inside.chunk_by(|a, b| a + 1 == *b).collect();
        let search =
            EventSearch::new(&fleet, std::slice::from_ref(site), min_elevation, within, gso_lon)?;
        let events = found(device, &search.with_chunks_of(2))?;
        let case =
            format!("{} within {within}° of {gso_lon:?}, above {min_elevation}°", sets[0].norad_id);
        let ends: Vec<_> =
            expected.iter().map(|run| (instants[run[0]], instants[run[run.len() - 1]])).collect();
        assert_eq!(
            events.iter().map(|event| (event.start, event.end)).collect::<Vec<_>>(),
            ends,
            "{case}"
        );
        for (event, run) in events.iter().zip(expected) {
            let least = run.iter().map(|&i| angles[i]).fold(f64::INFINITY, f64::min);
            let peak = ((event.peak - start) / MILLISECOND) as usize;
            assert!(
                run.contains(&peak) && (event.min_alpha_deg - angles[peak]).abs() < 1e-12,
                "{case}: {event:?}"
            );
            assert!(event.min_alpha_deg - least < 1e-9, "{case}: {event:?}, not {least}");
            assert!((event.elevation_deg - elevations[peak]).abs() < 1e-9, "{case}: {event:?}");
            let protected =
                oracle::point(oracle::ARC, 0.0, event.arc_lon_deg) - site.horizon.position;
            let angle = oracle::degrees_between(positions[peak] - site.horizon.position, protected);
            assert!((angle - event.min_alpha_deg).abs() < 1e-9, "{case}: {event:?}");
            durations.push(event.duration() / MILLISECOND);
        }
    }
    Ok(durations)
}

/// Checks up to `most` of the satellites that a station sees halfway through.
fn check_visible<'a>(
    device: &Device,
    sets: impl Iterator<Item = &'a ElementSet>,
    (site, start, seconds): (&Site, i64, i64),
    most: usize,
) -> Result<Vec<i64>> {
    let middle = start + seconds * SECOND / 2;
    let is_visible = |set: &&ElementSet| {
        let fleet =
            Fleet::of_elements(std::slice::from_ref(set), Times::new(middle, 0, 1).unwrap());
        elevation(site, positions(&Device::cpu(), &fleet, &[middle]).unwrap()[0]) > 3.0
    };
    let each = sets
        .filter(is_visible)
        .take(most)
        .map(|set| check_satellite(device, std::slice::from_ref(set), site, start, seconds));
    Ok(each.collect::<Result<Vec<_>>>()?.concat())
}

fn invented_elements_agree_with_brute_force(device: &Device) -> Result<()> {
    let (sets, mut durations) = (random_sets(&mut Random(64), 10_000), Vec::new());
    for (kind, most) in [
        ("ROUND", 16),
        ("LOW", 12),
        ("OVAL", 6),
        ("FALLING", 8),
        ("HALF", 1),
        ("STATIONARY", 2),
        ("HIGH", 1),
    ] {
        let sets = sets.iter().filter(|set| set.name.starts_with(kind));
        durations.extend(check_visible(
            device,
            sets,
            (&site(-20.0, 30.0)?, EPOCH + 7 * MILLISECOND, 150),
            most,
        )?);
    }
    assert!(
        durations.len() > 60 && durations.iter().filter(|&&ms| ms < 50).count() > 8,
        "{durations:?}"
    );
    Ok(())
}

fn real_elements_agree_with_brute_force(device: &Device) -> Result<()> {
    let mut durations = Vec::new();
    for (file, lat, lon, most) in
        [("starlink", 48.85, 2.35, 30), ("starlink", 0.0, -78.0, 30), ("active", -33.9, 151.0, 12)]
    {
        let catalogue =
            Catalogue::read(&[shared(&format!("orbits/data/{file}.tle"))], ReadOptions::default())?;
        let start = catalogue.median_epoch().unwrap() / SECOND * SECOND;
        durations.extend(check_visible(
            device,
            catalogue.sets.iter(),
            (&site(lat, lon)?, start, 200),
            most,
        )?);
    }
    assert!(
        durations.len() > 200 && durations.iter().filter(|&&ms| ms < 50).count() > 30,
        "{durations:?}"
    );
    Ok(())
}

/// This far, slow satellite passes 5e-8° from the arc.
fn a_zone_near_the_size_of_rounding_is_not_missed(device: &Device) -> Result<()> {
    let set = random_sets(&mut Random(64), 1007).split_off(1006);
    let durations =
        check_satellite(device, &set, &site(-20.0, 30.0)?, EPOCH + 7 * MILLISECOND, 700)?;
    assert!(durations.contains(&1), "{durations:?}");
    Ok(())
}

fn stationary(epoch: i64) -> ElementSet {
    let mut set = random_sets(&mut Random(65), 40)
        .into_iter()
        .find(|set| set.name.starts_with("STATIONARY"))
        .unwrap();
    (set.elements.epoch, set.elements.inclination_deg) = (epoch, 1.0);
    set
}

fn an_event_goes_on_through_a_change_of_set(device: &Device) -> Result<()> {
    let sets = [stationary(EPOCH), stationary(EPOCH + 81 * SECOND + 777)];
    let under =
        positions(device, &Fleet::of_elements(&sets, Times::new(EPOCH, 0, 1)?), &[EPOCH])?[0];
    let site = site(10.0, under.y.atan2(under.x).to_degrees().clamp(-150.0, 150.0))?;
    assert_eq!(check_satellite(device, &sets, &site, EPOCH, 100)?[0], 100_001);
    Ok(())
}

fn no_setting_changes_an_event(device: &Device) -> Result<()> {
    let sets = random_sets(&mut Random(66), 150);
    let fleet = Fleet::of_elements(
        &sets,
        Times::new(EPOCH - 12_345_678_901, 3 * 3600 * SECOND, MILLISECOND)?,
    );
    let sites = [site(0.0, 0.0)?, site(52.0, 100.0)?, site(-75.0, -100.0)?];
    let run = |device: &Device, chunk| {
        found(device, &EventSearch::new(&fleet, &sites, 1.0, 4.0, None)?.with_chunks_of(chunk))
    };
    let expected = run(&Device::cpu(), 1)?;
    assert!(
        expected.len() > 50
            && expected.is_sorted_by_key(|event| (event.start, event.station, event.satellite))
    );
    for (variant, chunk) in variants(device)?.iter().zip([usize::MAX, 7, 33]) {
        assert!(run(variant, chunk)? == expected, "{variant}");
    }
    Ok(())
}

fn rows_agree_with_the_alpha_command(device: &Device) -> Result<()> {
    let (folder, scene) = (
        folder_on(device)?,
        "--constellation starlink-gen2 --station 5,20 --station -30,-60 --duration 35s",
    );
    let summary = folder.json(&format!("events {scene} --within 1.5 -o events.csv"))?;
    folder.run(&format!("alpha {scene} --step 1ms --below 1.5 -o alpha.csv"))?;
    let (events, sightings) = (folder.rows("events.csv")?, folder.rows("alpha.csv")?);
    let mut matched = 0;
    for event in &events {
        let is_its = |row: &&crate::support::Row| {
            ["station", "sat_id", "name"].iter().all(|key| row.text(key) == event.text(key))
        };
        let own: Vec<_> = sightings.iter().filter(is_its).collect();
        let peak = own
            .iter()
            .min_by(|a, b| a.number("alpha_deg").total_cmp(&b.number("alpha_deg")))
            .unwrap();
        assert_eq!(
            ["start_s", "end_s", "peak_s", "min_alpha_deg", "elevation_deg", "arc_lon_deg"]
                .map(|key| event.text(key)),
            [
                own[0].text("time_s"),
                own[own.len() - 1].text("time_s"),
                peak.text("time_s"),
                peak.text("alpha_deg"),
                peak.text("elevation_deg"),
                peak.text("arc_lon_deg")
            ]
        );
        matched += own.len();
    }
    let sum = |key: &str| {
        summary["stations"]
            .as_array()
            .unwrap()
            .iter()
            .map(|station| station[key].as_f64().unwrap())
            .sum::<f64>()
    };
    assert!(events.len() >= 3 && matched == sightings.len(), "{events:?}");
    assert_eq!(
        (sum("events"), (1000.0 * sum("total_s")).round()),
        (events.len() as f64, matched as f64)
    );

    folder.run("events sets.csv --station 5,20 --within 3 --duration 1h -o dated.csv")?;
    let header = "station,norad_id,name,start_utc,peak_utc,end_utc,min_alpha_deg,elevation_deg,arc_lon_deg\n";
    assert!(folder.text("dated.csv")?.starts_with(header));
    assert_eq!(
        folder.rows("dated.csv")?[0].text("peak_utc").len(),
        "2026-05-31T00:00:00.000Z".len()
    );
    Ok(())
}

fn what_is_below_the_horizon_has_no_events() -> Result<()> {
    let (folder, events) =
        (folder_on(&Device::cpu())?, "events --constellation oneweb --duration 20min");
    for (options, words) in [
        ("--station 85,0", "cannot see the arc"),
        ("--station 0,0 --gso-lon -85", "cannot see the satellite at -85°E"),
    ] {
        let ran = folder.run(&format!("{events} --within 60 {options}"))?;
        assert!(ran.stdout.contains(": 0 events") && ran.stdout.contains(words), "{ran:?}");
    }
    for (options, cause) in [
        ("", "--within"),
        ("--within 0", "above 0"),
        ("--within 91", "up to 90"),
        ("--within 3 --gso-lon nan", "the longitude"),
    ] {
        folder.refuses(&format!("{events} --station 0,0 {options}"), cause)?;
    }
    Ok(())
}

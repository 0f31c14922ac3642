//! Filed systems: their file, and their motion against S.1503's formulas written out plainly.

use crate::support::{Folder, Suite};
use anyhow::Result;
use samebits::Device;
use samebits::kernels::DVec3;
use samebits::kernels::orbit::FiledElements;
use samebits::orbits::FiledSystem;

pub fn register(suite: &mut Suite) {
    suite.once(version_1_reads_whole);
    suite.once(faults_name_their_line);
    suite.once(built_in_systems_state_their_size_and_assumptions);
    suite.on_each_device(motion_follows_the_recommendation);
}

pub const VERSION_1: &str = include_str!("../data/constellation-v1.toml");
const RADIUS: f64 = 6_378_145.0;

fn version_1_reads_whole() -> Result<()> {
    let system = FiledSystem::parse("v1.toml", VERSION_1)?;
    assert_eq!((&*system.name, &*system.assumptions[0]), ("sampler", "Invented for the tests."));
    assert_eq!(
        (system.min_elevation_deg, system.exclusion_deg, system.nco),
        (Some(10.0), Some(5.5), Some(2))
    );
    // At a true anomaly of 90°, cos E = e.
    let e = 19_500e3 / (RADIUS + 20_000e3);
    let long = (e.acos() - e * e.acos().sin()).to_degrees();
    let expected = [
        ("walker plane 1 slot 1", [800e3, 0.0, 55.0, 0.0, 0.0, 0.0]),
        ("walker plane 1 slot 2", [800e3, 0.0, 55.0, 0.0, 0.0, 180.0]),
        ("walker plane 2 slot 1", [800e3, 0.0, 55.0, 120.0, 0.0, 60.0]),
        ("walker plane 2 slot 2", [800e3, 0.0, 55.0, 120.0, 0.0, 240.0]),
        ("walker plane 3 slot 1", [800e3, 0.0, 55.0, 240.0, 0.0, 120.0]),
        ("walker plane 3 slot 2", [800e3, 0.0, 55.0, 240.0, 0.0, 300.0]),
        ("shell 2 plane 1 slot 1", [1200.5e3, 0.0, 88.0, -20.0, 0.0, 100.0]),
        ("shell 2 plane 2 slot 1", [1200.5e3, 0.0, 88.0, 70.0, 0.0, 107.0]),
        ("round", [8062e3, 0.0, 0.0, 0.0, 0.0, 45.0]),
        ("long", [20_000e3, e, 63.4, 80.0, 270.0, long]),
        ("backwards", [9000e3 - RADIUS, 0.02, 140.0, 0.0, 0.0, 0.0]),
    ];
    assert_eq!(system.satellites.len(), expected.len());
    for (satellite, (name, numbers)) in system.satellites.iter().zip(expected) {
        let e = satellite.elements;
        let got = [
            e.axis_m - RADIUS,
            e.eccentricity,
            e.inclination_deg,
            e.node_deg,
            e.perigee_deg,
            e.anomaly_deg,
        ];
        let agrees = got.iter().zip(numbers).all(|(got, expected)| (got - expected).abs() < 1e-12);
        assert!(satellite.name == name && agrees, "{satellite:?}");
    }
    Ok(())
}

fn faults_name_their_line() -> Result<()> {
    for (from, to, message) in [
        ("version = 1", "version = 2\nnew_key = 0", "reads version 1, not 2"),
        ("altitude_km = 800", "altitude = 800", "line 11: unknown field `altitude`"),
        ("altitude_km = 800", "altitude_km = 800000", "line 9: altitude_km is 800000"),
        ("altitude_km = 800", "altitude_km = nan", "line 9: altitude_km is NaN"),
        ("planes = 3", "planes = 0", "line 9: a shell needs"),
        ("planes = 3", "planes = 4000000000", "over the limit of 200000"),
        ("phasing = 1", "phasing = 1\nphase_step_deg = 1", "not both"),
        ("min_elevation_deg = 10", "min_elevation_deg = 91", "line 5: min_elevation_deg"),
        ("apogee_km = 39500", "apogee_km = 400", "perigee_km is above apogee_km"),
        ("apogee_km = 39500", "", "give altitude_km, or"),
        ("eccentricity = 0.02", "eccentricity = 0.5", "the perigee's height"),
    ] {
        let error =
            FiledSystem::parse("f.toml", &VERSION_1.replace(from, to)).unwrap_err().to_string();
        assert!(error.starts_with("f.toml") && error.contains(message), "{to}: {error}");
    }
    Ok(())
}

fn built_in_systems_state_their_size_and_assumptions() -> Result<()> {
    for (name, size, elevation) in [
        ("starlink-gen1", "4,408", 25),
        ("starlink-gen2", "29,988", 25),
        ("oneweb", "588", 0),
        ("kuiper", "3,236", 35),
        ("steam-2", "1,600", 40),
    ] {
        let words = format!("alpha --constellation {name} --station 48.85,2.35 --duration 1min");
        let summary = Folder::new()?.run(&words)?.stdout;
        let (size, elevation) = (format!(" {size} satellites"), format!("elevation: {elevation}°"));
        for part in
            [&size, &elevation, "Assumes:", "Earth: the S.1503 sphere", "Times: 0 s to 60 s"]
        {
            assert!(summary.contains(part), "{part} is not in {summary}");
        }
    }
    Ok(())
}

fn position(elements: &FiledElements, seconds: f64) -> DVec3 {
    let (a, e, i) = (elements.axis_m, elements.eccentricity, elements.inclination_deg.to_radians());
    let k = 1.5 * 0.001_082_636 * (RADIUS / (a * (1.0 - e * e))).powi(2);
    let n = (3.986_012e14 / a.powi(3)).sqrt()
        * (1.0 + k * (1.0 - 1.5 * i.sin().powi(2)) * (1.0 - e * e).sqrt());
    let node =
        (elements.node_deg - 4.178_074_582_3e-3 * seconds).to_radians() - k * n * i.cos() * seconds;
    let perigee =
        elements.perigee_deg.to_radians() + k * n * (2.0 - 2.5 * i.sin().powi(2)) * seconds;
    let mean = elements.anomaly_deg.to_radians() + n * seconds;
    let eccentric = (0..200).fold(mean, |guess, _| mean + e * guess.sin());
    let in_plane = a * DVec3::new(eccentric.cos() - e, (1.0 - e * e).sqrt() * eccentric.sin(), 0.0);
    in_plane.rotate_z(perigee).rotate_x(i).rotate_z(node)
}

fn motion_follows_the_recommendation(device: &Device) -> Result<()> {
    let folder = Folder::on(device)?;
    let system = FiledSystem::read(&folder.write("v1.toml", VERSION_1)?)?;
    folder.run("alpha --constellation v1.toml --station 0,0 --min-elevation -90 --duration 30d --step 1.5h -o out.csv")?;
    let rows = folder.rows("out.csv")?;
    assert_eq!(rows.len(), 11 * 481);
    for row in rows {
        let satellite = &system.satellites[row.number("sat_id") as usize - 1];
        let miss =
            row.vector("sat_?_m").distance(position(&satellite.elements, row.number("time_s")));
        assert!(miss < 1e-4 && row.text("name") == satellite.name, "{miss} m for {row:?}");
    }
    Ok(())
}

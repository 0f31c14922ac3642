//! The least angle to the geostationary arc for 24 satellites at 100 times, from a station on the equator.

mod devices;

use example_kernels::arc::{EARTH_RATE, GEO_RADIUS, LeastAngle, Model};
use samebits_device::Result;
use samebits_device::kernels::{DVec3, Least, glam::DQuat};

const SATELLITES: u32 = 24;
const TIMES: u32 = 100;
const INCLINATION: f64 = 53f64.to_radians();

/// The longitude of a satellite's ascending node, and its angle past that node, at time 0.
fn node_and_phase(satellite: u32) -> (f64, f64) {
    (f64::from(15 * satellite).to_radians(), f64::from(75 * satellite).to_radians())
}

fn main() -> Result<()> {
    let orbit_radius = 6928.0;
    let mean_motion = (398_600.4_f64 / orbit_radius).sqrt() / orbit_radius;
    let model = Model { station: DVec3::X * 6378.0, orbit_radius, mean_motion, time_step: 60.0 };
    let orbit = |(node, phase)| {
        DQuat::from_rotation_z(node)
            * DQuat::from_rotation_x(INCLINATION)
            * DQuat::from_rotation_z(phase)
    };
    let orbits: Vec<DQuat> = (0..SATELLITES).map(node_and_phase).map(orbit).collect();

    // The results have a row for each satellite, and a column for each time.
    let angles = devices::run(|device| {
        let mut angles = vec![Least::default(); (SATELLITES * TIMES) as usize];
        LeastAngle::launch(device, [SATELLITES, TIMES], &orbits, model, &mut angles)?;
        Ok(angles)
    })?;

    // The nearest of the arc's points is at most half their spacing to one side, as the station sees it.
    let aside = 0.05f64.to_radians() * GEO_RADIUS / (GEO_RADIUS - model.station.x);
    let mut worst = 0f64;
    for (index, found) in (0..).zip(&angles) {
        let exact = exact_angle(model, index / TIMES, f64::from(index % TIMES) * model.time_step);
        let most = (exact.cos() * aside.cos()).acos();
        assert!((exact - 1e-12..most).contains(&found.value), "{found:?} is not near {exact}");
        worst = worst.max(found.value - exact);
    }
    println!("{} angles, within {:.3}° of the closed form", angles.len(), worst.to_degrees());
    Ok(())
}

/// The station is in the plane of the arc, which surrounds it. So the least angle is that between the line
/// of sight and the plane, which spherical trigonometry gives.
fn exact_angle(model: Model, satellite: u32, time: f64) -> f64 {
    let (node, phase) = node_and_phase(satellite);
    let (node, phase) = (node - EARTH_RATE * time, phase + model.mean_motion * time);
    let cos_from_station = node.cos() * phase.cos() - node.sin() * phase.sin() * INCLINATION.cos();
    let (orbit, earth) = (model.orbit_radius, model.station.x);
    let range = (orbit * orbit + earth * earth - 2.0 * orbit * earth * cos_from_station).sqrt();
    (orbit * phase.sin() * INCLINATION.sin() / range).abs().asin()
}

//! The solver of alpha against a refined scan of the arc, and against cases worked by hand.

use crate::support::{Suite, bits, degrees_apart};
use anyhow::Result;
use samebits::Device;
use samebits::kernels::DVec3;
use samebits::kernels::alpha::AlphaOfPairs;
use samebits::kernels::alpha::checked::AlphaFrom;
use samebits::kernels::arc::Station;
use samebits::kernels::geometry::Earth;
use samebits_tests::Random;

pub fn register(suite: &mut Suite) {
    suite.on_each_device(alpha_is_the_least_angle_of_a_scan);
    suite.on_each_device(cases_worked_by_hand);
    suite.on_each_device(one_station_and_pairs_give_the_same_bits);
}

const ARC: f64 = 42_164_200.0;

fn on_arc(longitude: f64) -> DVec3 {
    ARC * DVec3::new(longitude.cos(), longitude.sin(), 0.0)
}

fn degrees_between(a: DVec3, b: DVec3) -> f64 {
    a.cross(b).length().atan2(a.dot(b)).to_degrees()
}

/// The least of a function: every dip of a scan, narrowed by thirds.
fn least(f: impl Fn(f64) -> f64, from: f64, to: f64) -> f64 {
    const LAST: usize = 400;
    let at = |i: usize| from + (to - from) * i as f64 / LAST as f64;
    let scan: Vec<f64> = (0..=LAST).map(|i| f(at(i))).collect();
    let neighbours = |i: usize| (i.saturating_sub(1), LAST.min(i + 1));
    let is_dip = |&i: &usize| scan[i] <= scan[neighbours(i).0].min(scan[neighbours(i).1]);
    let narrow = |i: usize| {
        let (mut low, mut high) = (at(neighbours(i).0), at(neighbours(i).1));
        for _ in 0..80 {
            let (left, right) = (low + (high - low) / 3.0, high - (high - low) / 3.0);
            (low, high) = if f(left) < f(right) { (low, right) } else { (left, high) };
        }
        f(low).min(scan[i])
    };
    (0..=LAST).filter(is_dip).map(narrow).fold(f64::INFINITY, f64::min)
}

/// Any direction; one along the Earth's axis, where minima compete; or one close to the arc.
fn hard_direction(random: &mut Random, station: DVec3) -> DVec3 {
    let axis = random.pick(&[DVec3::Z, DVec3::NEG_Z]);
    let to_arc = on_arc(station.y.atan2(station.x) + random.between(-1.5, 1.5)) - station;
    let kinds = [
        random.direction(),
        axis + random.direction() * random.between(0.0, 0.3),
        axis + random.direction() * random.magnitude(-30, -3),
        to_arc.normalize() + random.direction() * random.magnitude(-40, -3),
    ];
    random.pick(&kinds)
}

fn alpha_is_the_least_angle_of_a_scan(device: &Device) -> Result<()> {
    let mut random = Random(4);
    for earth in [Earth::WGS84, Earth::S1503] {
        let (mut pairs, mut places) = (vec![], vec![]);
        for _ in 0..6000 {
            let kinds = [random.between(-90.0, 90.0), random.between(-12.0, 12.0), 0.0];
            let lat = random.pick(&kinds).to_radians();
            let lon = random.between(-180.0, 180.0).to_radians();
            let height = random.pick(&[0.0, 0.0, -400.0, 12e3, 2e6, 3e7]);
            let up = DVec3::new(lat.cos() * lon.cos(), lat.cos() * lon.sin(), lat.sin());
            // The point of the ellipsoid whose normal is `up`.
            let axes = earth.radius * DVec3::new(1.0, 1.0, 1.0 - earth.flattening);
            let station = axes * (axes * up).normalize() + height * up;
            let range = random.pick(&[5e5, 2e7, 4e8]);
            pairs.push([station, station + range * hard_direction(&mut random, station)]);
            places.push((lon, up, (up.dot(station) / (ARC * lat.cos())).acos()));
        }
        let views = device.map_slice::<AlphaOfPairs>(earth, (), 1, &pairs)?;
        for ((pair @ [station, satellite], (lon, up, half)), view) in
            pairs.into_iter().zip(places).zip(views)
        {
            let (sight, nearest) = (satellite - station, view.nearest);
            let elevation = 90.0 - degrees_between(up, sight);
            assert!((view.look.elevation_deg - elevation).abs() < 1e-9, "{pair:?}: {view:?}");
            if half.is_nan() {
                assert!(bits(&[nearest]).iter().all(|&x| f64::from_bits(x).is_nan()), "{pair:?}");
                continue;
            }
            let angle = |longitude| degrees_between(sight, on_arc(longitude) - station);
            let expected = least(angle, lon - half, lon + half);
            assert!((nearest.alpha_deg - expected).abs() < 1e-9, "{pair:?}: {expected}, {view:?}");
            assert!((angle(nearest.arc_lon_deg.to_radians()) - expected).abs() < 1e-9, "{pair:?}");
            assert!(
                degrees_apart(nearest.arc_lon_deg, lon.to_degrees()) < half.to_degrees() + 1e-9
            );
            assert!(nearest.arc_point.distance(on_arc(nearest.arc_lon_deg.to_radians())) < 1e-6);
        }
    }
    Ok(())
}

fn cases_worked_by_hand(device: &Device) -> Result<()> {
    let radius = Earth::S1503.radius;
    let equator = DVec3::new(radius, 0.0, 0.0);
    let north = radius * DVec3::new(0.6, 0.0, 0.8);
    let south = north.with_z(-north.z);
    // From those two, the arc's middle is this far from the plane of the equator.
    let dip = (0.8 * radius / (ARC - 0.6 * radius)).atan().to_degrees();
    for (station, sight, signed_alpha, azimuth) in [
        (equator, DVec3::new(1.0, 0.0, 1.0), -45.0, 0.0),
        (equator, DVec3::new(1.0, 0.0, -1.0), 45.0, 180.0),
        (north, DVec3::X, -dip, 180.0),
        (north, DVec3::new(1.0, 0.0, -1.0), 45.0 - dip, 180.0),
        (south, DVec3::X, dip, 0.0),
        (south, DVec3::new(1.0, 0.0, 1.0), dip - 45.0, 0.0),
    ] {
        let pair = [station, station + 1e6 * sight];
        let view = device.map_slice::<AlphaOfPairs>(Earth::S1503, (), 1, &[pair])?[0];
        assert!((view.nearest.signed_alpha_deg - signed_alpha).abs() < 1e-12, "{pair:?}: {view:?}");
        assert!((view.look.range_m - 1e6 * sight.length()).abs() < 1e-8, "{pair:?}: {view:?}");
        let zeros = [view.nearest.arc_lon_deg, view.nearest.delta_lon_deg, view.look.azimuth_deg];
        assert_eq!(bits(&zeros), bits(&[0.0, 0.0, azimuth]), "{pair:?}");
    }
    Ok(())
}

/// The alpha of each satellite from one station.
pub fn alphas_from(device: &Device, station: Station, satellites: &[DVec3]) -> Result<Vec<f64>> {
    let (mut alphas, mut notes) = (vec![0.0; satellites.len()], vec![0.0; satellites.len()]);
    device.run::<AlphaFrom>(station, (), (satellites,), (&mut alphas, &mut notes))?;
    Ok(alphas)
}

fn one_station_and_pairs_give_the_same_bits(device: &Device) -> Result<()> {
    let mut random = Random(5);
    for latitude in [0.0, 48.85, -81.3, 85.0] {
        let place = Earth::WGS84.horizon_at(latitude, 2.35, 0.0).position;
        let satellites: Vec<DVec3> =
            (0..3000).map(|_| place + 1e6 * hard_direction(&mut random, place)).collect();
        let pairs: Vec<_> = satellites.iter().map(|&satellite| [place, satellite]).collect();
        let views = Device::cpu().map_slice::<AlphaOfPairs>(Earth::WGS84, (), 1, &pairs)?;
        let expected: Vec<f64> = views.iter().map(|view| view.nearest.alpha_deg).collect();
        let station = Station::new(Earth::WGS84.horizon_of(place));
        let got = alphas_from(device, station, &satellites)?;
        assert!(bits(&got) == bits(&expected), "{latitude}");
    }
    Ok(())
}

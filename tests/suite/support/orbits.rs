//! Invented element sets.

use samebits::kernels::math::cbrt;
use samebits::kernels::orbit::MeanElements;
use samebits::orbits::ElementSet;
use samebits::time::{DAY, format_utc};
use samebits_tests::Random;

/// 2026-06-01T00:00:00Z.
pub const EPOCH: i64 = 20_605 * DAY;

/// Sets of every kind that SGP4 tells apart, with epochs in the two days before [`EPOCH`].
pub fn random_sets(random: &mut Random, count: u32) -> Vec<ElementSet> {
    (1..=count).map(|norad_id| random_set(random, norad_id)).collect()
}

fn random_set(random: &mut Random, norad_id: u32) -> ElementSet {
    // Revolutions a day, the perigee's least height in km, and the greatest eccentricity and B*.
    let (kind, motion, least_km, eccentricity, bstar) = random.pick(&[
        ("ROUND", (13.0, 15.8), 250.0, 2e-4, 1e-3),
        ("LOW", (11.0, 15.5), 250.0, 0.06, 1e-3),
        ("OVAL", (6.0, 13.0), 150.0, 0.4, 1e-3),
        ("FALLING", (15.9, 16.45), 90.0, 0.01, 2e-2),
        ("HALF-DAY", (1.89, 2.12), 300.0, 0.74, 1e-4),
        ("DAY", (0.8, 1.2), 300.0, 0.2, 0.0),
        ("STATIONARY", (1.002, 1.003), 300.0, 5e-4, 0.0),
        ("HIGH", (0.2, 6.0), 200.0, 0.9, 1e-3),
    ]);
    let mean_motion = random.between(motion.0, motion.1);
    let axis_km = 42_241.1 / cbrt(mean_motion * mean_motion);
    let clearing = (1.0 - (6378.0 + least_km) / axis_km).max(0.0);
    let steepest = if kind == "STATIONARY" { random.pick(&[0.1, 15.0]) } else { 180.0 };
    let elements = MeanElements {
        epoch: EPOCH - (random.bits() % (2 * DAY as u64 / 1000)) as i64 * 1000,
        mean_motion,
        eccentricity: random.between(0.0, clearing.min(eccentricity)),
        inclination_deg: random.between(0.0, steepest),
        node_deg: random.between(0.0, 360.0),
        perigee_deg: random.between(0.0, 360.0),
        anomaly_deg: random.between(0.0, 360.0),
        bstar: random.between(-0.3 * bstar, bstar),
    };
    ElementSet { norad_id, name: format!("{kind} {norad_id}"), elements }
}

/// The sets as an OMM file that reads back exactly.
pub fn omm_csv(sets: &[ElementSet]) -> String {
    let header = "OBJECT_NAME,NORAD_CAT_ID,EPOCH,MEAN_MOTION,ECCENTRICITY,INCLINATION,\
        RA_OF_ASC_NODE,ARG_OF_PERICENTER,MEAN_ANOMALY,BSTAR\n";
    let row = |ElementSet { norad_id, name, elements: e }: &ElementSet| {
        let shape = format!("{},{},{}", e.mean_motion, e.eccentricity, e.inclination_deg);
        let angles = format!("{},{},{}", e.node_deg, e.perigee_deg, e.anomaly_deg);
        let (name, epoch) = (name.replace('"', "\"\""), format_utc(e.epoch));
        format!("\"{name}\",{norad_id},{epoch},{shape},{angles},{}\n", e.bstar)
    };
    header.to_owned() + &sets.iter().map(row).collect::<String>()
}

//! Ground tracks: the artificial precession that spreads them, and the gaps that a run leaves.
//!
//! A run meets the dish's beam only if some track passes through it. Each revolution's ascending
//! node lies a fixed angle west of the last, so that spacing decides where the tracks go.

use crate::orbits::fleet::FiledOrbit;
use samebits_kernels::orbit::{FiledElements, Orbit};

/// The most nodes that are gathered from the satellites of one shell. Leaving some out can only
/// overstate a gap.
const MAX_NODES: usize = 1 << 22;

/// The rule for artificial precession: a drift that S.1503's run adds to each ascending node, so
/// that the ground tracks spread over all longitudes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[derive(strum::EnumMessage, strum::EnumString, strum::VariantArray)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Precession {
    /// Spaces each orbit's tracks evenly around the equator
    #[default]
    Even,
    /// Equation 46 of S.1503 as printed, which can leave gaps wider than the beam
    Printed,
}

fn greatest_common_divisor(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}

/// The eastward drift in degrees a second that spaces an orbit's tracks evenly over a run.
///
/// If n revolutions carry the node m whole turns west, it visits n / gcd(m, n) longitudes, evenly
/// spaced. So this takes the m nearest to the orbit's own that has no factor in common with n.
pub(super) fn even_precession(elements: &FiledElements, duration_s: f64) -> f64 {
    let (period, spacing) = Orbit::filed(elements).nodal_pass();
    // The run may be a whole number of this orbit's periods, less their rounding.
    let revolutions = ((duration_s / period + 1e-6) as u64).max(1);
    let own_turns = revolutions as f64 * spacing / 360.0;
    let is_coprime = |&turns: &u64| greatest_common_divisor(turns, revolutions) == 1;
    let below = (0..=own_turns as u64).rev().find(is_coprime);
    let above = (own_turns as u64..=u64::MAX).skip(1).find(is_coprime);
    let changes = below.into_iter().chain(above).map(|turns| own_turns - turns as f64);
    let change = changes.min_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or_default();
    360.0 * change / (revolutions as f64 * period)
}

/// The drift of S.1503's equation 46, for a run of so many revolutions.
///
/// The Recommendation rounds the westward spacing down, and then adds the difference to the
/// eastward drift. That widens the spacing where it meant to narrow it.
pub(super) fn printed_precession(elements: &FiledElements, revolutions: f64) -> f64 {
    let (period, spacing) = Orbit::filed(elements).nodal_pass();
    let even_spacing = 360.0 * (revolutions * spacing / 360.0).floor() / revolutions;
    (even_spacing - spacing) / period
}

/// A stretch of the equator, wider than the dish's beam, that no ground track of a shell crosses.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct TrackGap {
    /// The gap's width in degrees of longitude.
    pub width_deg: f64,
    /// The beam's width at that shell's perigee, seen from the Earth's centre.
    pub beam_deg: f64,
}

/// The gap that is widest relative to the beam, if any shell leaves one in `duration_s`. `beam_deg`
/// gives the beam's width for an orbit.
pub(super) fn widest_gap(
    orbits: &[FiledOrbit],
    duration_s: f64,
    beam_deg: impl Fn(&FiledElements) -> f64,
) -> Option<TrackGap> {
    // Satellites that agree in these elements form a shell, whose tracks fill one another's gaps.
    let shell_of = |FiledOrbit { elements: e, .. }: &FiledOrbit| {
        let perigee_deg = if e.eccentricity == 0.0 { 0.0 } else { e.perigee_deg };
        [e.axis_m, e.eccentricity, e.inclination_deg, perigee_deg].map(f64::to_bits)
    };
    let mut orbits = orbits.to_vec();
    orbits.sort_by_key(shell_of);
    let gaps = orbits.chunk_by(|a, b| shell_of(a) == shell_of(b)).filter_map(|shell| {
        let beam_deg = beam_deg(&shell[0].elements);
        let width_deg = gap_of(shell, duration_s, beam_deg);
        (width_deg > beam_deg).then_some(TrackGap { width_deg, beam_deg })
    });
    gaps.max_by(|a, b| (a.width_deg / a.beam_deg).total_cmp(&(b.width_deg / b.beam_deg)))
}

/// The widest gap between neighbouring tracks of one shell, in degrees of the equator. If one
/// satellite's tracks alone are within `enough_deg`, their gap is returned as an upper bound.
fn gap_of(shell: &[FiledOrbit], duration_s: f64, enough_deg: f64) -> f64 {
    let FiledOrbit { elements: first, precession } = shell[0];
    let mut orbit = Orbit::filed(&first);
    orbit.precess(precession);
    let (period, spacing) = orbit.nodal_pass();
    if is_equatorial_ring(&first) {
        return (360.0 - (360.0 - spacing).abs() * duration_s / period).max(0.0);
    }
    // Only a revolution that lies wholly in the run is sure to reach the station's latitude.
    let to_first_node =
        |e: &FiledElements| (-e.perigee_deg - e.anomaly_deg).rem_euclid(360.0) / 360.0;
    let revolutions = |e: &FiledElements| (duration_s / period - to_first_node(e)) as u64;
    let of_one_satellite = gap_of_multiples(spacing, revolutions(&first));
    if of_one_satellite <= enough_deg || shell.len() == 1 {
        return of_one_satellite;
    }
    let nodes_of = |&FiledOrbit { elements: e, .. }: &FiledOrbit| {
        let node = move |k| e.node_deg - spacing * (to_first_node(&e) + k as f64);
        (0..revolutions(&e)).map(move |k| node(k).rem_euclid(360.0))
    };
    let mut nodes: Vec<f64> = shell.iter().flat_map(nodes_of).take(MAX_NODES).collect();
    nodes.sort_unstable_by(f64::total_cmp);
    nodes.extend(nodes.first().map(|westmost| westmost + 360.0));
    nodes.array_windows().map(|[west, east]| east - west).reduce(f64::max).unwrap_or(360.0)
}

/// The widest gap between the first `count` multiples of an angle on a circle, with no sorting.
///
/// Each new multiple cuts the shortest gap's length off one of the longest. So the lengths follow
/// Euclid's algorithm on 360 and the angle, for as long as there are multiples to cut every longest gap.
fn gap_of_multiples(angle_deg: f64, count: u64) -> f64 {
    let (mut long_deg, mut short_deg) = (360.0, angle_deg.rem_euclid(360.0));
    // There are as many gaps as points.
    let (mut long_gaps, mut short_gaps) = (1, 0);
    loop {
        let unused = count.saturating_sub(long_gaps + short_gaps);
        let cuts = ((long_deg / short_deg) as u64).min(unused / long_gaps);
        if cuts == 0 || short_deg <= 0.0 {
            return long_deg;
        }
        long_deg -= cuts as f64 * short_deg;
        short_gaps += cuts * long_gaps;
        if long_deg < short_deg {
            (long_deg, short_deg, long_gaps, short_gaps) =
                (short_deg, long_deg, short_gaps, long_gaps);
        }
    }
}

/// Whether an orbit is a circle over the equator, whose one track is the equator itself.
pub(super) fn is_equatorial_ring(elements: &FiledElements) -> bool {
    (elements.inclination_deg, elements.eccentricity) == (0.0, 0.0)
}

#[test]
fn the_gap_of_multiples_is_the_one_that_sorting_finds() {
    let draws = samebits_kernels::draws::Draws::new(13, 0);
    let random = (0..300).map(|k| 400.0 * draws.unit(k));
    for (angle, extra) in random.chain([0.0, 24.0, 180.0, 180.000_001, 360.0]).zip(0..) {
        for count in [0, 1, 2, 3, 15, 16, 1000 + extra] {
            let mut points: Vec<f64> = (0..count).map(|k| k as f64 * angle % 360.0).collect();
            points.extend([0.0, 360.0]);
            points.sort_by(f64::total_cmp);
            let sorted = points.array_windows().map(|[a, b]| b - a).fold(0.0, f64::max);
            assert!((gap_of_multiples(angle, count) - sorted).abs() < 1e-8, "{angle} {count}");
        }
    }
}

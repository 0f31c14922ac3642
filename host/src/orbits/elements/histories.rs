//! Which element sets belong to one satellite.
//!
//! Sets with one catalogue number are one satellite's history, whatever their names, unless they
//! cannot be. Planned systems often give every satellite the same number.

use super::ElementSet;
use crate::orbits::Satellite;
use crate::time::{DAY, SECOND};
use samebits_kernels::math::sin_cos_degrees;
use samebits_kernels::orbit::MeanElements;
use std::collections::{HashMap, HashSet};

/// The sets of a catalogue, sorted into satellites.
#[derive(Default)]
pub struct Histories<'a> {
    /// One history for each satellite, ordered by catalogue number and then by first appearance. A
    /// history is ordered by epoch; of two sets with one epoch, the one read last comes first.
    pub each: Vec<Vec<&'a ElementSet>>,
    /// The first ambiguous set. It shares its number and name with sets of other epochs that cannot
    /// all be of one satellite.
    pub doubtful: Option<&'a ElementSet>,
}

impl<'a> Histories<'a> {
    pub fn of(sets: &'a [ElementSet]) -> Self {
        let mut sets: Vec<&ElementSet> = sets.iter().collect();
        sets.sort_by_key(|set| set.norad_id);
        let mut histories = Self::default();
        sets.chunk_by(|a, b| a.norad_id == b.norad_id).for_each(|sets| histories.add_number(sets));
        histories
    }

    /// The histories, in groups that share a catalogue number.
    fn by_number(&self) -> impl Iterator<Item = &[Vec<&'a ElementSet>]> {
        self.each.chunk_by(|a, b| a[0].norad_id == b[0].norad_id)
    }

    /// The satellite of each history, under its latest name. Satellites that share both number and
    /// name get `#1`, `#2` and so on added to it.
    pub fn satellites(&self) -> Vec<Satellite> {
        let who = |history: &Vec<&'a ElementSet>| {
            let named = history.iter().rfind(|set| !set.name.is_empty());
            (history[0].norad_id, named.map_or("", |set| &set.name))
        };
        let (mut namesakes, mut seen) = (HashMap::new(), HashMap::new());
        for history in self.by_number().filter(|sharers| sharers.len() > 1).flatten() {
            *namesakes.entry(who(history)).or_insert(0) += 1;
        }
        let satellite = |(place, (id, name)): (u32, (u32, &'a str))| {
            let name = if namesakes.get(&(id, name)).is_none_or(|&count| count == 1) {
                name.into()
            } else {
                let nth = seen.entry((id, name)).and_modify(|nth| *nth += 1).or_insert(1);
                format!("{name} #{nth}").trim_start().into()
            };
            Satellite { id, key: if namesakes.is_empty() { id } else { place }, name }
        };
        (1..).zip(self.each.iter().map(who)).map(satellite).collect()
    }

    /// Warnings of numbers that several satellites share, and of sets that a later one replaces.
    pub fn warnings(&self) -> Vec<String> {
        let mut shared = self.by_number().filter(|sharers| sharers.len() > 1);
        let sharing = shared.next().map(|first| {
            let (count, number) = (first.len(), first[0][0].norad_id);
            let more =
                if shared.next().is_some() { ", and others share other numbers" } else { "" };
            format!(
                "{count} satellites share the number {number}{more}; their names tell them apart"
            )
        });
        let mut replaced = self.each.iter().flat_map(|history| history.windows(2)).filter(|pair| {
            pair[0].elements.epoch == pair[1].elements.epoch && pair[0].elements != pair[1].elements
        });
        let replacing = replaced.next().map(|first| {
            let (number, count) = (first[0].norad_id, 1 + replaced.count());
            format!("satellite {number} has different sets for one epoch, and the last read is used; sets left out so, of all satellites: {count}")
        });
        sharing.into_iter().chain(replacing).collect()
    }

    /// Adds the sets of one catalogue number. Different names mean different satellites only if the
    /// number is a placeholder or the orbits disagree.
    fn add_number(&mut self, sets: &[&'a ElementSet]) {
        if sets.iter().all(|set| *set == sets[0]) {
            return self.each.push(vec![sets[0]]);
        }
        let differ = |pair: &[&ElementSet]| pair[0].name != pair[1].name && disagree(pair);
        if !is_placeholder(sets[0].norad_id) && !by_epoch(sets).windows(2).any(differ) {
            return self.add_namesakes(sets);
        }
        let named = sets.iter().filter(|set| !set.name.is_empty());
        let named: HashSet<_> = named.map(|set| bits(&set.elements)).collect();
        let (mut places, mut groups) = (HashMap::new(), Vec::<Vec<_>>::new());
        // A named set may be repeated without its name.
        for &set in
            sets.iter().filter(|set| !set.name.is_empty() || !named.contains(&bits(&set.elements)))
        {
            let place = *places.entry(&set.name).or_insert(groups.len());
            groups.resize(groups.len().max(place + 1), Vec::new());
            groups[place].push(set);
        }
        groups.iter().for_each(|sets| self.add_namesakes(sets));
    }

    /// Adds sets that no name tells apart. They are one satellite's history if most agree with the
    /// set before them. Otherwise each is a satellite of its own.
    fn add_namesakes(&mut self, sets: &[&'a ElementSet]) {
        let (history, distinct) = (by_epoch(sets), without_repeats(sets));
        let ElementSet { norad_id, name, elements } = sets[0];
        let is_one_epoch = sets.iter().all(|set| set.elements.epoch == elements.epoch);
        let in_turn = by_epoch(&distinct);
        let breaks = in_turn.windows(2).filter(|pair| disagree(pair)).count();
        let is_history = match is_placeholder(*norad_id) {
            true if is_one_epoch => distinct.len() == 1,
            true => breaks == 0,
            // A tracked satellite's set may be issued again, corrected, with the same epoch.
            false => 2 * breaks < distinct.len() - 1 || breaks <= usize::from(!name.is_empty()),
        };
        if is_history {
            return self.each.push(history);
        }
        if !is_one_epoch {
            let first_break = in_turn.windows(2).find(|pair| disagree(pair));
            self.doubtful = self.doubtful.or(first_break.map(|pair| pair[1]));
        }
        self.each.extend(distinct.into_iter().map(|set| vec![set]));
    }
}

/// Whether a number is one that stands for none: 0, or five or more nines.
fn is_placeholder(norad_id: u32) -> bool {
    [0, 99_999, 999_999, 9_999_999, 99_999_999, 999_999_999].contains(&norad_id)
}

/// Sorts by epoch. Of sets with one epoch, the one read last comes first.
fn by_epoch<'a>(sets: &[&'a ElementSet]) -> Vec<&'a ElementSet> {
    let mut sets: Vec<_> = sets.iter().rev().copied().collect();
    sets.sort_by_key(|set| set.elements.epoch);
    sets
}

fn without_repeats<'a>(sets: &[&'a ElementSet]) -> Vec<&'a ElementSet> {
    let mut seen = HashSet::new();
    sets.iter().copied().filter(|set| seen.insert(bits(&set.elements))).collect()
}

/// The elements in a form that can be hashed.
fn bits(e: &MeanElements) -> (i64, [u64; 7]) {
    let (node, perigee, anomaly) = (e.node_deg, e.perigee_deg, e.anomaly_deg);
    let all = [e.mean_motion, e.eccentricity, e.inclination_deg, node, perigee, anomaly, e.bstar];
    (e.epoch, all.map(f64::to_bits))
}

/// Two fits of one orbit agree to some kilometres, which is about this angle at the Earth's centre.
const FIT_DEG: f64 = 0.1;
/// The Earth's oblateness turns no node, and no argument of latitude, faster than this.
const DRIFT_DEG_PER_DAY: f64 = 24.0;
/// Below this many revolutions a day, a satellite can afford to change its plane.
const LOW_ORBIT: f64 = 11.0;
/// A satellite in a low orbit is taken never to manoeuvre its plane by more than this.
const PLANE_CHANGE_DEG: f64 = 3.0;

/// Whether one satellite could not have had the first of these sets and then the second: they put it
/// in two places within an hour, or in two planes of low orbits.
fn disagree(pair: &[&ElementSet]) -> bool {
    let (a, b) = (&pair[0].elements, &pair[1].elements);
    let days = (b.epoch - a.epoch) as f64 / DAY as f64;
    let wrapped = |degrees: f64| (degrees + 180.0).rem_euclid(360.0) - 180.0;
    let (sin, cos) = sin_cos_degrees(a.inclination_deg);
    let (tilt, turn) =
        ((b.inclination_deg - a.inclination_deg).abs(), wrapped(b.node_deg - a.node_deg));
    let (across, drift) = ((turn * sin).abs(), DRIFT_DEG_PER_DAY * days);
    if b.epoch - a.epoch > 3600 * SECOND {
        let is_low = a.mean_motion.min(b.mean_motion) > LOW_ORBIT;
        return is_low && tilt.max(across - drift) > PLANE_CHANGE_DEG;
    }
    let expected = a.perigee_deg + a.anomaly_deg + 360.0 * a.mean_motion * days;
    let along = wrapped(b.perigee_deg + b.anomaly_deg + turn * cos - expected).abs();
    // A relative change of radius is a distance like an angle in radians.
    let radial =
        (b.mean_motion / a.mean_motion - 1.0).abs() + (b.eccentricity - a.eccentricity).abs();
    tilt.max(across).max(along).max(radial.to_degrees()) > FIT_DEG + drift
}

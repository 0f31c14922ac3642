//! The limits on EPFD: those of Article 22's Table 22-1A, or a user's table.

use super::Mask;
use crate::device::{option, require};
use crate::files::{InputFile, TableReader, parse_number, within};
use crate::{Error, Result};

/// Table 22-1A's band, which has gaps in some Regions.
const BAND_MHZ: (f64, f64) = (10_700.0, 12_750.0);
const MAX_POINTS: usize = 1000;
/// A run is long enough to test a percentage once this many of its steps may exceed the level, by
/// part D4.6 of S.1503.
pub(super) const LEAST_EXCEEDING: u128 = 10;

/// Article 22's downlink tables, each with the bands in MHz where it applies in any Region.
const DOWNLINK_TABLES: [(&str, &[(f64, f64)]); 5] = [
    ("22-1A", &[BAND_MHZ]),
    ("22-1B", &[(17_300.0, 17_700.0), (17_800.0, 18_600.0)]),
    ("22-1C", &[(19_700.0, 20_200.0)]),
    ("22-1D", &[(11_700.0, 12_750.0)]),
    ("22-1E", &[(3_700.0, 4_200.0)]),
];

/// Each dish's diameter in metres, with its points: a level in dB(W/m²) in 40 kHz, and a percentage
/// of the time.
#[rustfmt::skip]
const TABLE_22_1A: [(f64, &[(f64, f64)]); 4] = [
    (0.6, &[(-175.4, 0.0), (-174.0, 90.0), (-170.8, 99.0), (-165.3, 99.73), (-160.4, 99.991),
        (-160.0, 99.997), (-160.0, 100.0)]),
    (1.2, &[(-181.9, 0.0), (-178.4, 99.5), (-173.4, 99.74), (-173.0, 99.857), (-164.0, 99.954),
        (-161.6, 99.984), (-161.4, 99.991), (-160.8, 99.997), (-160.5, 99.997), (-160.0, 99.9993),
        (-160.0, 100.0)]),
    (3.0, &[(-190.45, 0.0), (-189.45, 90.0), (-187.45, 99.5), (-182.4, 99.7), (-182.0, 99.855),
        (-168.0, 99.971), (-164.0, 99.988), (-162.0, 99.995), (-160.0, 99.999), (-160.0, 100.0)]),
    (10.0, &[(-195.45, 0.0), (-195.45, 99.0), (-190.0, 99.65), (-190.0, 99.71), (-172.5, 99.99),
        (-160.0, 99.998), (-160.0, 100.0)]),
];

/// A level of EPFD, and the share of the time for which it must not be exceeded.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LimitPoint {
    /// The level in dB(W/m²), in the limits' reference bandwidth.
    pub epfd_db: f64,
    /// The share of the time, from 0 to 100.
    pub percent: f64,
}

/// 100%, in billionths of a percent. In those units the comparisons of time are exact.
const ALL_THE_TIME: u128 = 100_000_000_000;

impl LimitPoint {
    /// The time for which the level may be exceeded, in billionths of a percent.
    fn time_allowed_over(&self) -> u128 {
        ALL_THE_TIME - (self.percent * 1e9).round() as u128
    }

    /// The level rounded down to tenths of a dB, as S.1503 compares it.
    pub(super) fn tenths(&self) -> i32 {
        (10.0 * self.epfd_db + 1e-9).floor() as i32
    }

    /// How many steps of a run may exceed the level.
    pub(super) fn allowed(&self, steps: u64) -> u64 {
        (u128::from(steps) * self.time_allowed_over() / ALL_THE_TIME) as u64
    }

    /// The length of the shortest run in which [`LEAST_EXCEEDING`] steps may exceed the level.
    /// `None` at 100%.
    pub(super) fn least_steps(&self) -> Option<u64> {
        let allowed = self.time_allowed_over();
        (allowed > 0).then(|| (LEAST_EXCEEDING * ALL_THE_TIME).div_ceil(allowed) as u64)
    }
}

/// The limits on EPFD for one size of dish.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Limits {
    /// The name of the table, or of the file that the limits were read from.
    pub name: String,
    /// The reference bandwidth that the levels are given in.
    pub refbw_khz: f64,
    /// The points, in rising order of percentage.
    #[serde(skip)]
    points: Vec<LimitPoint>,
    /// The band in which Table 22-1A applies. `None` for a file's limits.
    #[serde(skip)]
    band_mhz: Option<(f64, f64)>,
    /// Whether the 100% point is lower at high latitudes, as it is in Table 22-1A for dishes over
    /// 0.6 m.
    #[serde(skip)]
    tightens_with_latitude: bool,
}

impl Limits {
    /// The limits of the Radio Regulations' Table 22-1A for a dish of that diameter.
    pub fn article_22(dish_m: f64) -> Result<Self> {
        let cause =
            format!("Table 22-1A has dishes of 0.6, 1.2, 3 and 10 m; one of {dish_m} m needs ");
        let found = TABLE_22_1A.iter().find(|(size, _)| *size == dish_m);
        let (_, points) = found.ok_or_else(|| Error::input(&*cause + option("limits")))?;
        let point = |&(epfd_db, percent)| LimitPoint { epfd_db, percent };
        Ok(Self {
            name: "Article 22, Table 22-1A".into(),
            refbw_khz: 40.0,
            points: points.iter().map(point).collect(),
            band_mhz: Some(BAND_MHZ),
            tightens_with_latitude: dish_m > 0.6,
        })
    }

    /// Reads limits from a CSV table with the columns `epfd_dbw_m2` and `percent`, as in
    /// [`LimitPoint`]. A column `refbw_khz` gives the reference bandwidth, which is 40 kHz by
    /// default.
    pub fn read(file: impl Into<InputFile>) -> Result<Self> {
        let file = file.into();
        let path = file.name();
        const LEVEL: [&str; 6] =
            ["epfd_dbw_m2", "epfd_db_w_m2", "epfd_db_w_m²", "epfd_db", "epfd", "limit_dbw_m2"];
        const PERCENT: [&str; 4] = ["percent", "percentage", "percent_of_time", "percent_time"];
        let is_header = |header: &[String]| {
            let has = |names: &[&str]| header.iter().any(|name| names.contains(&name.as_str()));
            has(&LEVEL) && has(&PERCENT)
        };
        let mut table = TableReader::new(path, file.open()?, "epfd_dbw_m2 and percent", is_header)?;
        let is_bandwidth = |name: &&String| {
            *name != "refbw_khz"
                && ["refbw", "bandwidth", "khz"].iter().any(|word| name.contains(word))
        };
        if let Some(name) = table.header().iter().find(is_bandwidth) {
            let cause = format!("if `{name}` is the bandwidth, give it in kHz as refbw_khz");
            return Err(Error::in_file(path, cause));
        }
        let [level, percent] =
            [table.column(&LEVEL)?, table.column(&PERCENT)?].map(Option::unwrap_or_default);
        let bandwidth = table.column(&["refbw_khz"])?;

        let (mut points, mut refbw_khz) = (Vec::new(), None);
        while table.advance()? {
            let checked =
                |key, value, range| within(key, value, range).map_err(|error| table.error(error));
            // No level or percentage has thousands, so either mark in one is its decimal mark.
            let number = |text: &str, _| {
                parse_number(&text.trim_end_matches('%').trim_end().replace(',', "."), '.')
            };
            points.push(LimitPoint {
                epfd_db: checked("the level", table.parse(level, number)?, -300.0..=0.0)?,
                percent: checked("the percentage", table.parse(percent, number)?, 0.0..=100.0)?,
            });
            if let Some(column) = bandwidth.filter(|&column| !table.text(column).is_empty()) {
                let stated = checked("refbw_khz", table.number(column)?, 1e-3..=1e6)?;
                if *refbw_khz.get_or_insert(stated) != stated {
                    let cause = "a file of limits has one refbw_khz, and this is a second";
                    return Err(table.error(cause));
                }
            }
            if points.len() > MAX_POINTS {
                return Err(table.error(format!("over the limit of {MAX_POINTS} points")));
            }
        }
        points
            .sort_by(|a, b| a.percent.total_cmp(&b.percent).then(a.epfd_db.total_cmp(&b.epfd_db)));
        let meaning = "percent is the time, from 0 to 100, for which a level must not be exceeded";
        require!(
            points.last().is_some_and(|last| last.percent > 1.0),
            "{}: it has no limit above 1%; {meaning}",
            path.display()
        );
        require!(
            points.is_sorted_by_key(|point| point.epfd_db),
            "{}: the level falls as the percentage rises; {meaning}",
            path.display()
        );
        let name = path.file_name().unwrap_or_default().display().to_string();
        let refbw_khz = refbw_khz.unwrap_or(40.0);
        Ok(Self { name, refbw_khz, points, band_mhz: None, tightens_with_latitude: false })
    }

    /// Whether these are Table 22-1A's, and not a file's.
    pub fn is_built_in(&self) -> bool {
        self.band_mhz.is_some()
    }

    /// The points that apply to an earth station at a latitude. In Table 22-1A, for dishes over 0.6
    /// m, the 100% point falls from −160 dB(W/m²) at 57.5° to −165.3 at 63.75°.
    pub fn at_latitude(&self, lat_deg: f64) -> Vec<LimitPoint> {
        let mut points = self.points.clone();
        if let (true, Some(last)) = (self.tightens_with_latitude, points.last_mut()) {
            last.epfd_db = match lat_deg.abs() {
                ..=57.5 => -160.0,
                latitude @ ..=63.75 => -160.0 + 3.4 * (57.5 - latitude) / 4.0,
                _ => -165.3,
            };
        }
        points
    }

    /// The fewest steps that can test every percentage under 100, by part D4.6 of S.1503.
    pub fn least_steps(&self) -> u64 {
        self.points.iter().filter_map(LimitPoint::least_steps).max().unwrap_or(1)
    }

    /// Article 22's downlink tables that apply in a mask's band, and that these limits leave out.
    ///
    /// A file does not say which table it holds. It counts as the band's table if there is only one.
    pub fn tables_left_out(&self, mask: &Mask) -> Vec<&'static str> {
        let (low, high) = mask.band_mhz;
        // Bands that only touch do not overlap, unless the mask is for that one frequency.
        let overlaps = |&(from, to): &(f64, f64)| match low == high {
            true => (from..=to).contains(&low),
            false => low.max(from) < high.min(to),
        };
        let holding = DOWNLINK_TABLES.iter().filter(|(_, bands)| bands.iter().any(overlaps));
        let mut names: Vec<_> = holding.map(|&(name, _)| name).collect();
        if self.is_built_in() {
            names.retain(|&name| name != "22-1A");
        } else if names.len() == 1 {
            names.clear();
        }
        names
    }

    /// The frequency to run at: the one wanted, or else half a reference bandwidth above the lowest
    /// that the mask and the limits share. It is an error if either of them does not apply there.
    pub fn frequency_mhz(&self, mask: &Mask, wanted_mhz: Option<f64>) -> Result<f64> {
        let (low, high) = mask.band_mhz;
        let (from, to) = self.band_mhz.unwrap_or((low, high));
        let frequency = wanted_mhz.unwrap_or((low.max(from) + self.refbw_khz / 2000.0).min(high));
        require!(
            (low..=high).contains(&frequency),
            "{frequency} MHz is outside the mask's band, {low} to {high} MHz"
        );
        let asked =
            wanted_mhz.map_or(format!("the mask's {low} to {high}"), |wanted| wanted.to_string());
        let cause = format!("Table 22-1A holds from {from} to {to} MHz; {asked} MHz needs ");
        require!((from..=to).contains(&frequency), &*cause + option("limits"));
        Ok(frequency)
    }
}

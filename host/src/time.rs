//! Instants and durations, as whole nanoseconds.
//!
//! With element sets, an instant counts from 1970 in UTC. Every day has 86,400 s, so leap seconds
//! are ignored, as the sets' epochs ignore them. A filed system has no date, and its instants count
//! from 0.

use crate::device::require;
use crate::{Error, Result};
use jiff::civil::{Date, DateTime};
use jiff::fmt::strtime::BrokenDownTime;
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};

/// A second, in nanoseconds.
pub const SECOND: i64 = 1_000_000_000;
/// A day, in nanoseconds.
pub const DAY: i64 = 86_400 * SECOND;

/// The instants of the years 1950 to 2199. The difference of any two fits in an `i64`.
const YEARS: std::ops::Range<i64> = -7_305 * DAY..84_006 * DAY;
/// A hundred Julian years: the longest duration.
const CENTURY: i64 = 36_525 * DAY;
const MAX_STEPS: u64 = 1_000_000_000_000;

/// An instant in UTC, as nanoseconds from 1970. It parses as [`parse_utc`] does, and prints in ISO 8601.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Utc(pub i64);

/// A length of time in nanoseconds. It parses from text with a unit: `"90min".parse()`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span(pub i64);

/// Makes a count of nanoseconds parse, print and serialise as text.
macro_rules! as_text {
    ($type:ident, $parse:expr, $format:expr) => {
        impl std::str::FromStr for $type {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self> {
                $parse(text).map(Self)
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str(&$format(self.0))
            }
        }

        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                // A bare number is parsed too, for the message that says what is wanted instead.
                let value = serde_json::Value::deserialize(deserializer)?;
                let text = value.as_str().map_or_else(|| value.to_string(), String::from);
                text.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}
as_text!(Utc, parse_utc, format_utc);
as_text!(Span, parse_duration, |nanoseconds| format!("{nanoseconds}ns"));

/// The evenly spaced instants of a run, in nanoseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Times {
    start: i64,
    step: i64,
    count: u64,
}

impl Times {
    /// Every `step` from `start` to `start + duration` inclusive.
    pub fn new(start: i64, duration: i64, step: i64) -> Result<Self> {
        require!((1..=CENTURY).contains(&step), "the step must be from 1 ns to 100 years");
        require!((0..=CENTURY).contains(&duration), "the duration must be from 0 to 100 years");
        require!(
            YEARS.contains(&start) && start < YEARS.end - duration,
            "the run must lie within the years 1950 to 2199"
        );
        let count = (duration / step) as u64 + 1;
        require!(count <= MAX_STEPS, "that is {count} steps, and the limit is 10^12");
        Ok(Self { start, step, count })
    }

    /// The instant of a step, counted from 0.
    pub fn at(&self, index: u64) -> i64 {
        self.start + self.step * index as i64
    }

    /// The first instant.
    pub fn first(&self) -> i64 {
        self.start
    }

    /// The last instant.
    pub fn last(&self) -> i64 {
        self.at(self.count - 1)
    }

    /// The time between instants.
    pub fn step(&self) -> i64 {
        self.step
    }

    /// The number of instants, at least 1.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The decimals of a second that show every instant exactly: 0, 3, 6 or 9.
    pub fn decimals(&self) -> u8 {
        decimals_of(self.start).max(decimals_of(self.step))
    }
}

fn decimals_of(nanoseconds: i64) -> u8 {
    (0..9).step_by(3).find(|&n| nanoseconds % 10i64.pow(9 - u32::from(n)) == 0).unwrap_or(9)
}

/// Nanoseconds as seconds.
pub fn seconds(nanoseconds: i64) -> f64 {
    nanoseconds as f64 / SECOND as f64
}

/// An instant in ISO 8601, with as many decimals as it needs.
pub fn format_utc(instant: i64) -> String {
    format_utc_with(instant, decimals_of(instant))
}

/// An instant in ISO 8601, with `decimals` decimals of a second.
pub(crate) fn format_utc_with(instant: i64, decimals: u8) -> String {
    let time = Timestamp::UNIX_EPOCH + SignedDuration::from_nanos(instant);
    format!("{time:.*}", usize::from(decimals))
}

/// The date that a text starts with, and what follows it.
fn leading_date(text: &str) -> Option<(Date, &str)> {
    const FORMS: [&str; 8] = [
        "%Y-%j",
        "%d.%m.%Y",
        "%d %b %Y",
        "%d %B %Y",
        "%d-%b-%Y",
        "%b %d, %Y",
        "%B %d, %Y",
        "%Y-%m-%d",
    ];
    FORMS.iter().find_map(|form| {
        let (parsed, len) = BrokenDownTime::parse_prefix(form, text).ok()?;
        let (date, rest) = (parsed.to_date().ok()?, &text[len..]);
        // `2026-05` is not the fifth day.
        let is_whole = (rest.is_empty() || rest.starts_with(['T', ' '])) && len >= 8;
        is_whole.then_some((date, rest))
    })
}

/// Reads a date or time as nanoseconds from 1970. It may be in ISO 8601, have the month by name, or
/// be written as 30.05.2026. It is in UTC unless it has an offset.
pub fn parse_utc(text: &str) -> Result<i64> {
    let bad = || Error::input(format!("`{text}` is not a time such as 2026-05-30T12:00:00Z"));
    let is_doubtful = |(first, _): (&str, &str)| first.len() <= 2 && first.parse::<u8>().is_ok();
    let upper = text.trim().to_ascii_uppercase().replace('/', "-");
    let plain = upper.trim_end_matches("UTC").trim_end();
    let plain = match leading_date(plain) {
        // A year of two digits is not taken for one of the first century.
        Some((date, clock)) if date.year() >= 1000 => format!("{date}{clock}"),
        _ if plain.split_once('-').is_some_and(is_doubtful) => {
            let cure = "write it with the year first, as in 2026-05-30";
            let cause = format!("`{text}` may start with the day or the month; {cure}");
            return Err(Error::input(cause));
        }
        _ => plain.into(),
    };
    // A zone's rules differ between machines, so one that is named in brackets needs its offset.
    let (plain, zone) = plain.split_once('[').unwrap_or((&plain, "UTC]"));
    let time = match plain.parse::<Timestamp>() {
        Ok(time) if zone.ends_with(']') => time,
        _ => {
            let civil = plain.parse::<DateTime>().map_err(|_| bad())?;
            require!(
                ["UTC]", "ETC-UTC]"].contains(&zone),
                "`{text}` names a time zone; give its offset instead, as in 2026-05-30T12:00+02:00"
            );
            Offset::UTC.to_timestamp(civil).map_err(|_| bad())?
        }
    };
    let instant =
        i64::try_from(time.as_nanosecond()).ok().filter(|instant| YEARS.contains(instant));
    instant.ok_or_else(|| Error::input(format!("`{text}` is outside the years 1950 to 2199")))
}

/// The instant that a year from 1950 to 2199 begins.
pub(crate) fn new_year(year: i16) -> i64 {
    jiff::civil::date(year, 1, 1).duration_since(jiff::civil::date(1970, 1, 1)).as_secs() * SECOND
}

/// Reads a duration such as `24h`, `1.5d`, `1h30m`, `250ms` or `0` as nanoseconds.
pub fn parse_duration(text: &str) -> Result<i64> {
    let wanted = "a duration with a unit, such as 90s, 24h or 1.5d";
    let bad = || Error::input(format!("`{text}` is not {wanted}"));
    let is_digit = |c: char| c.is_ascii_digit() || c == '.';
    let lower = text.trim().to_lowercase();
    let (mut rest, mut total) = (lower.as_str(), 0i128);
    loop {
        let (number, tail) = rest.split_at(rest.find(|c| !is_digit(c)).unwrap_or(rest.len()));
        let (unit, tail) = tail.split_at(tail.find(is_digit).unwrap_or(tail.len()));
        let unit = match unit.trim() {
            "" if lower == "0" => 1,
            "ns" => 1,
            "us" | "µs" => 1_000,
            "ms" => 1_000_000,
            "s" | "sec" | "secs" | "second" | "seconds" => SECOND,
            "m" | "min" | "mins" | "minute" | "minutes" => 60 * SECOND,
            "h" | "hr" | "hrs" | "hour" | "hours" => 3600 * SECOND,
            "d" | "day" | "days" => DAY,
            "w" | "week" | "weeks" => 7 * DAY,
            "y" | "year" | "years" => CENTURY / 100,
            _ => return Err(bad()),
        };
        total = total.saturating_add(times_decimal(unit, number).ok_or_else(bad)?);
        require!(total <= CENTURY.into(), "`{text}` is more than the limit of 100 years");
        if tail.is_empty() {
            return Ok(total as i64);
        }
        rest = tail;
    }
}

/// `unit` times an unsigned decimal number, to the nearest whole, without passing through a float.
pub(crate) fn times_decimal(unit: i64, number: &str) -> Option<i128> {
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let digits = format!("{whole}{fraction}");
    if digits.len() > 21 || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let scale = 10i128.pow(fraction.len() as u32);
    Some((digits.parse::<i128>().ok()? * i128::from(unit) + scale / 2) / scale)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_a_time_agree() {
        let noon = 1_780_142_400 * SECOND;
        for text in [
            "2026-05-30T12:00:00Z",
            "2026-05-30T12:00:00",
            "2026-05-30t12:00:00.000000z",
            "2026-05-30 12:00",
            "2026/05/30 12:00:00 UTC",
            "2026-150T12:00:00",
            "May 30, 2026 12:00",
            "30 may 2026 12:00",
            "2026-05-30T14:00:00+02:00",
            "2026-05-30T14:00+02:00[Europe/Paris]",
            "2026-05-30T12:00[UTC]",
        ] {
            assert_eq!(parse_utc(text).unwrap(), noon, "{text}");
        }
        assert_eq!(parse_utc("2026-05-30").unwrap(), noon - DAY / 2);
        assert_eq!(format_utc(noon + 250_000_000), "2026-05-30T12:00:00.250Z");
        for text in [
            "",
            "now",
            "05/06/2026",
            "2026-02-30",
            "2026-05-30T12:00[Europe/Paris]",
            "2026-05-30T12:00[+02:00]",
            "2026-05-30 12:00 CEST",
            "2026-367",
            "2026-05",
            "1.6.26",
            "1949-12-31",
            "2200-01-01",
        ] {
            assert!(parse_utc(text).is_err(), "{text}");
        }
        assert_eq!((new_year(1950), new_year(2200)), (YEARS.start, YEARS.end));
    }

    #[test]
    fn durations_are_exact() {
        for (text, expected) in [
            ("0", 0),
            ("0.1s", SECOND / 10),
            ("1h30m", 5400 * SECOND),
            ("1.5 d", 36 * 3600 * SECOND),
            ("269ms", 269_000_000),
            ("494.2028672min", 29_652_172_032_000),
        ] {
            assert_eq!(parse_duration(text).unwrap(), expected, "{text}");
        }
        for text in ["", "60", "-1s", "h", "1.2.3s", "1e3s", "1h30", "101y", "1000000y"] {
            assert!(parse_duration(text).is_err(), "{text}");
        }
    }

    #[test]
    fn times_include_both_ends() {
        assert_eq!(Times::new(0, DAY, SECOND).unwrap().count(), 86_401);
        assert_eq!(Times::new(5, 10, 4).unwrap().last(), 13);
        assert_eq!(Times::new(0, 0, SECOND).unwrap().count(), 1);
        assert!(Times::new(0, DAY, 0).is_err());
        assert!(Times::new(0, DAY, 1).is_err());
    }
}

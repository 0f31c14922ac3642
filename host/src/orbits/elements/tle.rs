//! Two-line element sets (TLEs), with or without a name line. Fields are read by column.

use super::{
    ElementSet, Malformed, Sink, check_ephemeris_type, check_ranges, numbered_lines, parse_norad_id,
};
use crate::Result;
use crate::device::{Message, option};
use crate::files::excerpt;
use crate::time::{DAY, new_year, times_decimal};
use samebits_kernels::orbit::MeanElements;

/// A line's number in its file, and its text.
type Numbered<'a> = (u64, &'a str);
/// What was read from a record, or the line and the cause that make it malformed.
pub type Parsed<T> = Result<T, Malformed>;

/// The lines that end a message in packet radio and in telex.
const BULLETIN_ENDS: [&str; 3] = ["/EX", "/ex", "NNNN"];

/// `'1'` or `'2'` if this is the first or second line of a TLE.
///
/// A name may also start with a digit, but has too few digits in all. The key to the columns that
/// AMSAT's bulletins print has `AAAAA` for a catalogue number.
pub fn line_kind(line: &str) -> Option<char> {
    let mut start = line.chars();
    let kind = start.next().filter(|kind| matches!(kind, '1' | '2'))?;
    let is_numeric = || line.bytes().filter(u8::is_ascii_digit).nth(12).is_some();
    (start.next()?.is_whitespace() && is_numeric() && line.get(2..7) != Some("AAAAA"))
        .then_some(kind)
}

/// Passes each TLE of a text to the sink, with the line above it as its name.
pub fn read(text: &str, sink: &mut Sink) -> Result<()> {
    let mut lines = numbered_lines(text)
        .filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
        .peekable();
    let mut name: Option<Numbered> = None;
    // Text above the first record's name is a title, and so is text after a bulletin's end.
    let mut is_title = true;
    let unused = |sink: &mut Sink, (number, line): Numbered, is_title| match is_title {
        true => sink.pass_over((number, line)),
        false => {
            let cause = format!("no element lines follow `{}`", excerpt(line));
            sink.take(number, Err((number, cause.into())))
        }
    };
    while let Some(line @ (number, text)) = lines.next() {
        let Some(kind) = line_kind(text) else {
            name.replace(line).map_or(Ok(()), |earlier| unused(sink, earlier, is_title))?;
            is_title |= name.take_if(|_| BULLETIN_ENDS.contains(&text)).is_some();
            continue;
        };
        is_title = false;
        name.map_or(Ok(()), |name| sink.pass_over(name))?;
        let name = name.take().map_or("", |(_, name)| name);
        let second = lines.next_if(|(_, next)| kind == '1' && line_kind(next) == Some('2'));
        let record = match second {
            Some(second) => parse(name, [line, second], sink.options.ignore_checksums),
            None if kind == '1' => Err((number, "no whole line 2 follows this line 1".into())),
            None => Err((number, "no whole line 1 comes before this line 2".into())),
        };
        sink.take(number, record)?;
    }
    name.map_or(Ok(()), |name| unused(sink, name, is_title))
}

/// Reads one element set from its name line, which may be empty, and its two lines.
pub fn parse(name: &str, lines: [Numbered; 2], ignore_checksums: bool) -> Parsed<ElementSet> {
    let name = name.strip_prefix("0 ").unwrap_or(name).trim();
    let one = Line::new(lines[0], &[18, 33, 53, 62], ignore_checksums)?;
    let two = Line::new(lines[1], &[8, 17, 26, 34, 43, 52], ignore_checksums)?;
    let norad_id = one.check(parse_norad_id(one.columns(3, 7).trim()))?;
    let other_id = two.check(parse_norad_id(two.columns(3, 7).trim()))?;
    if other_id != norad_id {
        let cause = format!("this line is of satellite {other_id}, and line 1 of {norad_id}");
        return Err((two.number, cause.into()));
    }
    one.check(check_ephemeris_type(one.columns(63, 63).trim()))?;

    let decimal =
        |text: &str| text.trim().parse().ok().filter(|_| !text.contains(char::is_alphabetic));
    let elements = MeanElements {
        epoch: one.field("epoch", [19, 32], epoch)?,
        bstar: one.field("B*", [54, 61], with_exponent)?,
        inclination_deg: two.field("inclination", [9, 16], decimal)?,
        node_deg: two.field("node", [18, 25], decimal)?,
        eccentricity: two.field("eccentricity", [27, 33], |text| {
            decimal(&format!("0.{}", text.replace(' ', "0")))
        })?,
        perigee_deg: two.field("argument of perigee", [35, 42], decimal)?,
        anomaly_deg: two.field("mean anomaly", [44, 51], decimal)?,
        mean_motion: two.field("mean motion", [53, 63], decimal)?,
    };
    two.check(check_ranges(&elements))?;
    Ok(ElementSet { norad_id, name: name.into(), elements })
}

/// One line in ASCII, of at least 68 columns. What stands after column 69 is ignored.
struct Line {
    number: u64,
    text: String,
}

impl Line {
    /// `gaps` are the columns that must be blank.
    fn new((number, text): Numbered, gaps: &[usize], ignore_checksums: bool) -> Parsed<Self> {
        // Pasting from a page or a document brings other spaces and minus signs.
        let plain = |c: char| match c {
            '\u{a0}' | '\u{2007}' | '\u{202f}' => ' ',
            '\u{2212}' | '\u{2011}' | '\u{2013}' => '-',
            other => other,
        };
        let mut line = Self { number, text: String::with_capacity(69) };
        line.text.extend(text.chars().take(69).map(plain));
        line.check(line.verify(gaps, ignore_checksums)).map(|()| line)
    }

    fn verify(&self, gaps: &[usize], ignore_checksums: bool) -> Result<(), Message> {
        let (bytes, len) = (self.text.as_bytes(), self.text.len());
        if !self.text.is_ascii() {
            let stray = self.text.chars().find(|c| !c.is_ascii()).unwrap_or_default();
            return Err(format!("`{stray}` does not belong in a TLE").into());
        } else if len < 68 {
            let cause =
                format!("the line has {len} columns, not 69; it is cut short or has lost spaces");
            return Err(cause.into());
        } else if let Some(gap) = gaps.iter().find(|&&gap| bytes[gap - 1] != b' ') {
            return Err(format!("column {gap} is not blank, so the fields have shifted").into());
        }
        // The checksum is the sum of the digits, with 1 for each minus sign, modulo 10.
        let weight = |&byte: &u8| char::from(byte).to_digit(10).unwrap_or(u32::from(byte == b'-'));
        let sum = bytes[..68].iter().map(weight).sum::<u32>() % 10;
        let cause = match bytes.get(68).and_then(|&byte| char::from(byte).to_digit(10)) {
            given if ignore_checksums || given == Some(sum) => return Ok(()),
            Some(given) => format!("the checksum is {given}, but the line sums to {sum}"),
            None => "the checksum in column 69 is missing".into(),
        };
        Err(Message::from(cause) + "; " + option("no_checksum") + " reads it all the same")
    }

    /// The text in a range of columns. They count from 1 and include `last`, as in the format's
    /// specification.
    fn columns(&self, first: usize, last: usize) -> &str {
        &self.text[first - 1..last]
    }

    fn check<T>(&self, result: Result<T, impl Into<Message>>) -> Parsed<T> {
        result.map_err(|cause| (self.number, cause.into()))
    }

    /// Parses the field whose first and last columns are `at`.
    fn field<T>(&self, name: &str, at: [usize; 2], parse: impl Fn(&str) -> Option<T>) -> Parsed<T> {
        let [first, last] = at;
        let text = self.columns(first, last);
        let cause = || format!("the {name} `{text}` in columns {first} to {last} is malformed");
        self.check(parse(text).ok_or_else(cause))
    }
}

/// Reads an epoch: a year of two digits, from 1957 to 2056, and a fractional day of that year.
fn epoch(text: &str) -> Option<i64> {
    let year = i16::from(text[..2].trim().parse::<u8>().ok()?);
    let day =
        i64::try_from(times_decimal(DAY, text[2..].trim())?).ok().filter(|&day| day < 367 * DAY)?;
    Some(new_year(if year < 57 { 2000 + year } else { 1900 + year }) + day - DAY)
}

/// Reads five digits after an implied point, and a power of ten: `-27963+1` is −2.7963. Blank is
/// zero.
fn with_exponent(text: &str) -> Option<f64> {
    if text.trim().is_empty() {
        return Some(0.0);
    }
    // An exponent of two digits takes the column of the sign.
    let start = if &text[5..6] == "-" { 0 } else { 1 };
    let (sign, digits, exponent) = (&text[..start], &text[start..start + 5], &text[start + 5..]);
    let digits = digits.replace(' ', "0");
    let exponent = if exponent.trim().is_empty() { "0" } else { exponent.trim() };
    let number = format!("{}.{digits}e{exponent}", sign.trim()).parse().ok();
    number.filter(|_| digits.bytes().all(|byte| byte.is_ascii_digit()))
}

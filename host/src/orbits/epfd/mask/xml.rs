//! Reading a mask in the XML of S.1503's part C4. No declared entity is expanded, and an error
//! names its element and line.

use super::{Mask, MaskKind};
use crate::device::require;
use crate::files::{excerpt, parse_number, within};
use crate::{Device, Error, Result};
use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use samebits_kernels::math::sin_cos_degrees;
use samebits_kernels::spectrum::mask::{Branch, Point};
use std::borrow::Cow;
use std::ops::RangeInclusive;
use std::path::Path;

/// The elements from the outermost in. Each may contain only the next. `a` is the latitude, and `b`
/// and `c` are the mask's two angles.
const NESTING: [&str; 5] = ["satellite_system", "pfd_mask", "by_a", "by_b", "pfd"];
/// The elements and attributes in which operating rules are filed. They are not implemented, and a
/// file that has them is refused, since ignoring them would change the result.
const FILED_RULES: [&str; 11] = [
    "min_duration",
    "min_angle_at_es",
    "angle_at_es",
    "min_angle_at_sat",
    "max_co_freq_sat",
    "min_exclude",
    "exclusion_zone_angle",
    "min_elev",
    "elev_angle",
    "max_co_freq",
    "min_operating_height",
];

/// The attributes that each of [`NESTING`] may have. Any other could change what the values mean.
const ATTRIBUTES: [&[&str]; 5] = [
    &["ntc_id", "sat_name", "schemaLocation", "noNamespaceSchemaLocation"],
    &[
        "type",
        "low_freq_mhz",
        "high_freq_mhz",
        "refbw_khz",
        "a_name",
        "b_name",
        "c_name",
        "mask_id",
    ],
    &["a"],
    &["b"],
    &["c"],
];

/// One `<pfd>` element.
struct Entry {
    /// The latitude and the two angles: `a`, `b` and `c`.
    angles: [f64; 3],
    pfd: f64,
    /// The byte of the file at which the element ends, for an error.
    offset: usize,
}

#[derive(Default)]
struct Parser {
    name: String,
    /// The mask with no name or values, once `<pfd_mask>` has opened.
    header: Option<Mask>,
    /// How many of [`NESTING`] are open.
    depth: usize,
    /// How many entries there were when each of those opened.
    entries_before: [usize; 5],
    /// The `a`, `b` and `c` of the open elements.
    angles: [f64; 3],
    /// The text of the open `<pfd>` so far.
    content: String,
    entries: Vec<Entry>,
}

pub fn parse(device: &Device, path: &Path, text: &str) -> Result<Mask> {
    let error_at = |offset: usize, cause: String| {
        let line = text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1;
        Error::at_line(path, line as u64, cause)
    };
    let (mut reader, mut parser) = (Reader::from_str(text), Parser::default());
    reader.config_mut().expand_empty_elements = true;
    loop {
        device.check_interrupt()?;
        let (event, mut element) = (reader.read_event(), Cow::from(parser.inside()));
        let offset = reader.buffer_position() as usize;
        let outcome = match event {
            Err(error) => Err(Error::input(format!("broken XML: {error}"))),
            Ok(Event::Start(tag)) => {
                let name = tag.local_name().into_inner().to_ascii_lowercase();
                let opened = match name == "non_gso_operating_parameters" {
                    true => Err(refuse_rules(&tag, &mut reader)),
                    false => parser.open(&name, &tag),
                };
                opened.inspect_err(|_| element = format!("<{}>", excerpt(&name)).into())
            }
            Ok(Event::End(_)) => parser.close(offset),
            Ok(Event::Text(text)) => parser.add_text(&text.xml10_content()),
            Ok(Event::CData(text)) => parser.add_text(&text.xml10_content()),
            Ok(Event::GeneralRef(name)) => expand(&format!("&{};", name.xml10_content()))
                .and_then(|text| parser.add_text(&text)),
            Ok(Event::Eof) if parser.depth > 0 => Err(Error::input("the file is cut short")),
            Ok(Event::Eof) => break,
            Ok(_) => Ok(()),
        };
        outcome.map_err(|error| error_at(offset, format!("{element}: {error}")))?;
    }

    let Parser { name, header, mut entries, .. } = parser;
    let header = header.ok_or_else(|| Error::in_file(path, "it has no <pfd_mask>"))?;
    entries.sort_by(|x, y| x.angles.partial_cmp(&y.angles).unwrap_or(std::cmp::Ordering::Equal));
    entries.dedup_by_key(|entry| (entry.angles, entry.pfd));
    let conflict = entries.array_windows().find(|[x, y]| x.angles == y.angles);
    if let Some([_, Entry { angles: [a, b, c], offset, .. }]) = conflict {
        let cause = format!("<pfd>: a second value for a = {a}, b = {b}, c = {c}");
        return Err(error_at(*offset, cause));
    }
    let (tables, rows) = branches_of(&entries);
    let points =
        entries.iter().map(|&Entry { angles: [.., at], pfd, .. }| Point { at, pfd }).collect();
    Ok(Mask {
        name,
        tables: tables.len() as u32,
        branches: [tables, rows].concat(),
        points,
        ..header
    })
}

/// Groups sorted entries into a table for each latitude, and a row for each `b` within it.
fn branches_of(entries: &[Entry]) -> (Vec<Branch>, Vec<Branch>) {
    let latitudes: Vec<&[Entry]> = entries.chunk_by(|x, y| x.angles[0] == y.angles[0]).collect();
    let (mut tables, mut rows, mut points, mut previous) = (Vec::new(), Vec::new(), 0, -90.0);
    for table in &latitudes {
        let ([latitude, ..], rows_before) = (table[0].angles, rows.len());
        for row in table.chunk_by(|x, y| x.angles[1] == y.angles[1]) {
            rows.push(Branch { at: row[0].angles[1], first: points, count: row.len() as u32 });
            points += row.len() as u32;
        }
        // The nearest table applies, so each takes over half way from the one before.
        let (at, _) = sin_cos_degrees(latitude.midpoint(previous));
        let (first, count) = (latitudes.len() + rows_before, rows.len() - rows_before);
        tables.push(Branch { at, first: first as u32, count: count as u32 });
        previous = latitude;
    }
    (tables, rows)
}

/// Resolves XML's own five entities and references to characters.
fn expand(text: &str) -> Result<String> {
    let refused =
        |_| Error::input(format!("`{}` refers to an entity, and none is expanded", excerpt(text)));
    unescape(text).map(String::from).map_err(refused)
}

/// Reads a number in a range. An en dash counts as a minus, as in the Recommendation's own example.
fn number(name: &str, text: &str, range: RangeInclusive<f64>) -> Result<f64> {
    let text = text.trim();
    require!(text.len() <= 100, "{name} is not a number");
    let value = parse_number(&text.replace('–', "-"), '.');
    within(name, value.map_err(|cause| Error::input(format!("{name}: {cause}")))?, range)
}

fn attribute(tag: &BytesStart, name: &str) -> Result<Option<String>> {
    let mut found = None;
    // quick-xml's own check for repeated attributes takes time quadratic in their number.
    for attribute in tag.attributes().with_checks(false) {
        let broken =
            |error| Error::input(format!("broken XML: {error}; values go in plain quotes"));
        let attribute = attribute.map_err(broken)?;
        if attribute.key.local_name().into_inner().eq_ignore_ascii_case(name) {
            require!(found.is_none(), "{name} is given twice");
            found = Some(expand(attribute.value.trim())?);
        }
    }
    Ok(found)
}

fn refuse_unknown_attributes(tag: &BytesStart, known: &[&str]) -> Result<()> {
    // `attribute` reports those that are broken.
    for attribute in tag.attributes().with_checks(false).map_while(Result::ok) {
        let name = attribute.key.local_name().into_inner();
        require!(
            known.iter().any(|known| known.eq_ignore_ascii_case(name))
                || attribute.key.as_namespace_binding().is_some(),
            "the attribute {} is unknown; correct or remove it. This element takes {}",
            excerpt(name),
            known.join(", ")
        );
    }
    Ok(())
}

fn required_attribute(tag: &BytesStart, name: &str) -> Result<String> {
    attribute(tag, name)?.ok_or_else(|| Error::input(format!("the attribute {name} is missing")))
}

/// The error for filed operating parameters, which names the rules among them.
fn refuse_rules(tag: &BytesStart, reader: &mut Reader<&[u8]>) -> Error {
    let mut filed = FILED_RULES.map(|rule| attribute(tag, rule).is_ok_and(|value| value.is_some()));
    while let Some(event) = reader.read_event().ok().filter(|event| *event != Event::Eof) {
        if let Event::Start(tag) = event {
            for (rule, filed) in FILED_RULES.iter().zip(&mut filed) {
                *filed |= tag.local_name().into_inner().eq_ignore_ascii_case(rule);
            }
        }
    }
    let found = FILED_RULES.into_iter().zip(filed).filter(|&(_, filed)| filed);
    let names = found.map(|(rule, _)| rule).collect::<Vec<_>>().join(", ");
    not_implemented(if names.is_empty() { "operating parameters" } else { &names })
}

fn not_implemented(rules: &str) -> Error {
    Error::input(format!(
        "filed rules are not implemented ({rules}); the only rules are one exclusion angle, minimum elevation and Nco for the whole system"
    ))
}

/// Reads the attributes of `<pfd_mask>`, into a mask with no name or values.
fn header(tag: &BytesStart) -> Result<Mask> {
    let plain = |text: &str| text.to_lowercase().replace(['_', ' ', '-'], "");
    let stated = required_attribute(tag, "type")?;
    let (kind, axes) = match plain(&stated).as_str() {
        "alphadeltalongitude" => {
            (MaskKind::AlphaDeltaLongitude, ["latitude", "alpha", "deltaLongitude"])
        }
        "azimuthelevation" => (MaskKind::AzimuthElevation, ["latitude", "azimuth", "elevation"]),
        _ => {
            let known = "alpha_deltaLongitude and azimuth_elevation";
            let cause = format!("the type `{}` is not implemented; {known} are", excerpt(&stated));
            return Err(Error::input(cause));
        }
    };
    for (key, axis) in ["a_name", "b_name", "c_name"].into_iter().zip(axes) {
        let name = attribute(tag, key)?.unwrap_or(axis.into());
        require!(
            plain(&name) == plain(axis),
            "{key} `{}` is not implemented; this type has {axis}",
            excerpt(&name)
        );
    }
    let [low, high] = ["low_freq_mhz", "high_freq_mhz"]
        .map(|key| number(key, &required_attribute(tag, key)?, 100.0..=1e6));
    let (low, high) = (low?, high?);
    require!(low <= high, "low_freq_mhz is above high_freq_mhz");
    let refbw_khz = attribute(tag, "refbw_khz")?
        .map_or(Ok(40.0), |text| number("refbw_khz", &text, 1e-3..=1e6))?;
    let (name, branches, points, tables) = Default::default();
    Ok(Mask { name, kind, band_mhz: (low, high), refbw_khz, branches, points, tables })
}

impl Parser {
    /// The innermost open element, for a message.
    fn inside(&self) -> &'static str {
        ["outside any element", "<satellite_system>", "<pfd_mask>", "<by_a>", "<by_b>", "<pfd>"]
            [self.depth]
    }

    fn open(&mut self, name: &str, tag: &BytesStart) -> Result<()> {
        if FILED_RULES.contains(&name) {
            return Err(not_implemented(name));
        }
        require!(!name.starts_with("eirp_mask"), "only the downlink's pfd masks are implemented");
        let Some(&expected) = NESTING.get(self.depth) else {
            return Err(Error::input("a number belongs here"));
        };
        require!(name == expected, "<{expected}> belongs here");
        match self.depth {
            0 => {
                self.name =
                    attribute(tag, "sat_name")?.unwrap_or_default().chars().take(200).collect()
            }
            1 => {
                require!(self.header.is_none(), "a file holds one mask, and this is a second");
                self.header = Some(header(tag)?);
            }
            depth => {
                let (key, most) = [("a", 90.0), ("b", 180.0), ("c", 180.0)][depth - 2];
                self.angles[depth - 2] = number(key, &required_attribute(tag, key)?, -most..=most)?;
            }
        }
        refuse_unknown_attributes(tag, ATTRIBUTES[self.depth])?;
        self.entries_before[self.depth] = self.entries.len();
        self.depth += 1;
        self.content.clear();
        Ok(())
    }

    fn add_text(&mut self, text: &str) -> Result<()> {
        if self.depth == NESTING.len() {
            self.content += text;
        } else {
            require!(text.trim().is_empty(), "the text `{}` is not in a <pfd>", excerpt(text));
        }
        Ok(())
    }

    fn close(&mut self, offset: usize) -> Result<()> {
        self.depth -= 1;
        if self.depth + 1 == NESTING.len() {
            let pfd = number("the pfd", &self.content, -1e6..=0.0)?;
            self.entries.push(Entry { angles: self.angles, pfd, offset });
        }
        require!(self.entries.len() > self.entries_before[self.depth], "it holds no <pfd>");
        Ok(())
    }
}

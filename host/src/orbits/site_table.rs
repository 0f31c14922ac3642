//! A table of stations.

use super::sites::{parse_latitude, parse_longitude};
use super::{EarthModel, MAX_SITES, Site};
use crate::device::require;
use crate::files::{InputFile, TableReader};
use crate::{Error, Result};
use samebits_kernels::DVec3;
use std::collections::HashMap;

/// A column's name without the words that do not tell columns apart: `station_lat_deg` is `lat`.
fn stem(name: &str) -> &str {
    let name =
        ["station_", "site_"].iter().find_map(|word| name.strip_prefix(word)).unwrap_or(name);
    let units = ["_deg", "_degrees", "_m", "_metres", "_meters"];
    match name {
        "elevation_deg" | "elevation_degrees" | "elevation" => name,
        _ => units.iter().find_map(|unit| name.strip_suffix(unit)).unwrap_or(name),
    }
}

const LATITUDE: &[&str] = &["lat", "latitude"];
const LONGITUDE: &[&str] = &["lon", "long", "lng", "longitude"];
const HEIGHT: &[&str] = &["height", "alt", "altitude", "elev", "elevation", "h"];

/// The [`qualifier`]s of a column that holds N or S, E or W.
const HEMISPHERE: &[&str] = &["ns", "ew", "northsouth", "eastwest", "hem", "hemi", "hemisphere"];
/// Those of a column that holds some other part of a coordinate.
const PART: &[&str] = &[
    "min", "mins", "minute", "minutes", "sec", "secs", "second", "seconds", "sign", "unit", "units",
];

/// What a column's name says besides which coordinate it is of: `lat_min` and `min_1` give `min`.
fn qualifier(name: &str) -> String {
    let is_coordinate =
        |word: &str| [LATITUDE, LONGITUDE, HEIGHT].iter().any(|all| all.contains(&word));
    let is_other = |word: &&str| !["station", "site"].contains(word) && !is_coordinate(word);
    name.split('_').filter(is_other).collect::<String>().replace(char::is_numeric, "")
}

fn is_hemisphere(name: &str) -> bool {
    let qualifier = qualifier(name);
    // Alone, these three could be about anything.
    let is_direction = ["dir", "direction", "ref"].contains(&&*qualifier);
    HEMISPHERE.contains(&&*qualifier)
        || (is_direction && (name.contains("lat") || name.contains("lon")))
}

/// Why a column cannot be ignored: to take it for nothing, or for metres, could misplace a station.
fn doubt(name: &str, has_height: bool) -> Option<String> {
    let has = |any: &[&str]| name.split('_').any(|word| any.contains(&word));
    let is_angle = has(&["deg", "degrees", "angle", "mask", "min", "minimum", "max"]);
    let qualifier = qualifier(name);
    let is_sexagesimal = (has(LATITUDE) || has(LONGITUDE)) && ["d", "s"].contains(&&*qualifier);
    if is_sexagesimal || (PART.contains(&&*qualifier) && !(is_angle && has(HEIGHT))) {
        let cure =
            "give signed decimal degrees as `lat_deg` and `lon_deg`, and metres as `height_m`";
        return Some(format!("the column `{name}` may be part of a coordinate; {cure}"));
    }
    (!has_height && !is_angle && (has(HEIGHT) || has(&["hgt", "hae", "asl", "amsl", "z"])))
        .then(|| format!("the column `{name}` may be a height; give heights in metres as `height_m`, or rename it"))
}

/// A row's latitude and longitude, from `columns`, with the signs that its other columns give them.
fn signed(
    table: &TableReader,
    mut angles: [f64; 2],
    columns: [usize; 2],
    hemispheres: &[usize],
    ignored: &[usize],
) -> Result<[f64; 2]> {
    // Which of the two angles a cell is about, and whether it makes that negative.
    let side = |column: usize| {
        let text = table.text(column).to_lowercase();
        let is = |word: &&str| text == word[..1] || text.trim_end_matches("ern") == *word;
        ["north", "south", "east", "west"].iter().position(is).map(|at| (at / 2, at % 2 == 1))
    };
    for &column in hemispheres.iter().filter(|&&column| !table.text(column).is_empty()) {
        let (name, text) = (&table.header()[column], table.text(column));
        match side(column) {
            Some((which, true)) => angles[which] = -angles[which].abs(),
            Some((which, false)) if angles[which] >= 0.0 => {}
            Some(_) => {
                return Err(table.error(format!("{name}: `{text}` contradicts the angle's sign")));
            }
            None => return Err(table.error(format!("{name}: `{text}` is not N, S, E or W"))),
        }
    }
    for (which, next) in columns.map(|column| column + 1).into_iter().enumerate() {
        if ignored.contains(&next) && side(next) == Some((which, true)) && angles[which] > 0.0 {
            let cure = "name its column `NS` or `EW` if it is, or else move the column";
            return Err(table.error(format!("`{}` may be a hemisphere; {cure}", table.text(next))));
        }
    }
    Ok(angles)
}

/// Reads a table with columns `lat_deg`, `lon_deg` and perhaps `height_m`, or `x_m`, `y_m` and
/// `z_m`; and perhaps `name`.
pub fn read_sites(file: impl Into<InputFile>, earth: EarthModel) -> Result<Vec<Site>> {
    let file = file.into();
    let path = file.name();
    let has =
        |names: &[String], stems: &[&str]| names.iter().any(|name| stems.contains(&stem(name)));
    let is_geodetic = |names: &[String]| has(names, LATITUDE) && has(names, LONGITUDE);
    let is_header = |names: &[String]| {
        is_geodetic(names) || ["x", "y", "z"].iter().all(|axis| has(names, &[axis]))
    };
    let mut table = TableReader::new(
        path,
        file.open()?,
        "lat_deg and lon_deg, or x_m, y_m and z_m",
        is_header,
    )?;

    let header = table.header().to_vec();
    let column = |stems: &[&str]| {
        table.column(
            &header
                .iter()
                .map(String::as_str)
                .filter(|name| stems.contains(&stem(name)))
                .collect::<Vec<_>>(),
        )
    };
    let geodetic = is_geodetic(&header);
    let stems = if geodetic { [LATITUDE, LONGITUDE, HEIGHT] } else { [&["x"][..], &["y"], &["z"]] };
    let coordinates = [column(stems[0])?, column(stems[1])?, column(stems[2])?];
    let name = column(&["name"])?.or(column(&["station", "site"])?).or(column(&["id"])?);
    let others = (0..header.len())
        .filter(|&i| geodetic && !coordinates.contains(&Some(i)) && name != Some(i));
    let (hemispheres, ignored): (Vec<_>, Vec<_>) = others.partition(|&i| is_hemisphere(&header[i]));
    let unclear = ignored
        .iter()
        .find_map(|&i| doubt(&header[i], coordinates[2].is_some() || has(&header, &["x"])));
    let bare_elevation = coordinates[2].filter(|&i| header[i].ends_with("elevation"));
    if let Some(cause) = unclear.or_else(|| doubt(&header[bare_elevation?], false)) {
        return Err(Error::in_file(path, cause));
    }

    let (mut sites, mut lines) = (Vec::new(), HashMap::new());
    while table.advance()? {
        let [Some(first), Some(second), third] = coordinates else {
            unreachable!("the header has them")
        };
        let third = third.filter(|&column| !geodetic || !table.text(column).is_empty());
        let third = third.map_or(Ok(0.0), |column| table.number(column))?;
        let name = name.map(|column| table.text(column));
        let site = if geodetic {
            let angles =
                [table.parse(first, parse_latitude)?, table.parse(second, parse_longitude)?];
            let [lat, lon] = signed(&table, angles, [first, second], &hemispheres, &ignored)?;
            Site::geodetic(name, lat, lon, third, earth)
        } else {
            Site::earth_fixed(
                name,
                DVec3::new(table.number(first)?, table.number(second)?, third),
                earth,
            )
        };
        let site = site.map_err(|error| table.locate(error))?;
        if let Some(earlier) = lines.insert(site.name.clone(), table.line()) {
            return Err(
                table.error(format!("line {earlier} also has a station named `{}`", site.name))
            );
        }
        sites.push(site);
        require!(
            sites.len() <= MAX_SITES,
            "{}: over the limit of {MAX_SITES} stations",
            path.display()
        );
    }
    require!(!sites.is_empty(), "{}: it lists no station", path.display());
    Ok(sites)
}

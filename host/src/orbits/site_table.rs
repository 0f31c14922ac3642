//! Reading a table of earth stations.
//!
//! Columns are found by their names, in many spellings. A column that is not understood is ignored,
//! unless its name suggests that it is part of a coordinate.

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
/// The [`qualifier`]s of a column that holds some other part of a coordinate.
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

/// The reason to refuse a table with this column, if ignoring it or taking it for metres could
/// misplace a station.
fn reason_to_refuse(name: &str, has_height: bool) -> Option<String> {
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

/// Applies the current row's `hemispheres` columns to its latitude and longitude, which were read
/// from `columns`. It is an error if an `ignored` column just after an angle seems to make it
/// negative.
fn with_hemispheres(
    table: &TableReader,
    mut angles: [f64; 2],
    columns: [usize; 2],
    hemispheres: &[usize],
    ignored: &[usize],
) -> Result<[f64; 2]> {
    // The angle that a cell is about, 0 for latitude or 1 for longitude, and whether it is south or
    // west.
    let hemisphere_in = |column: usize| {
        let text = table.text(column).to_lowercase();
        let is = |word: &&str| text == word[..1] || text.trim_end_matches("ern") == *word;
        ["north", "south", "east", "west"].iter().position(is).map(|at| (at / 2, at % 2 == 1))
    };
    for &column in hemispheres.iter().filter(|&&column| !table.text(column).is_empty()) {
        let (name, text) = (&table.header()[column], table.text(column));
        match hemisphere_in(column) {
            Some((axis, true)) => angles[axis] = -angles[axis].abs(),
            Some((axis, false)) if angles[axis] >= 0.0 => {}
            Some(_) => {
                return Err(table.error(format!("{name}: `{text}` contradicts the angle's sign")));
            }
            None => return Err(table.error(format!("{name}: `{text}` is not N, S, E or W"))),
        }
    }
    for (axis, next) in columns.map(|column| column + 1).into_iter().enumerate() {
        if ignored.contains(&next)
            && hemisphere_in(next) == Some((axis, true))
            && angles[axis] > 0.0
        {
            let cure = "name its column `NS` or `EW` if it is, or else move the column";
            return Err(table.error(format!("`{}` may be a hemisphere; {cure}", table.text(next))));
        }
    }
    Ok(angles)
}

/// Reads stations from a CSV table. It has the columns `lat_deg`, `lon_deg` and optionally
/// `height_m`, or else the Earth-fixed `x_m`, `y_m` and `z_m`. A column `name` is optional.
pub fn read_sites(file: impl Into<InputFile>, earth: EarthModel) -> Result<Vec<Site>> {
    let file = file.into();
    let path = file.name();
    let has =
        |names: &[String], stems: &[&str]| names.iter().any(|name| stems.contains(&stem(name)));
    let is_geodetic = |names: &[String]| has(names, LATITUDE) && has(names, LONGITUDE);
    let is_header = |names: &[String]| {
        is_geodetic(names) || ["x", "y", "z"].iter().all(|axis| has(names, &[axis]))
    };
    let wanted = "lat_deg and lon_deg, or x_m, y_m and z_m";
    let mut table = TableReader::new(path, file.open()?, wanted, is_header)?;

    let header = table.header().to_vec();
    let column = |stems: &[&str]| {
        let names = header.iter().map(String::as_str).filter(|name| stems.contains(&stem(name)));
        table.column(&names.collect::<Vec<_>>())
    };
    let geodetic = is_geodetic(&header);
    let stems = if geodetic { [LATITUDE, LONGITUDE, HEIGHT] } else { [&["x"][..], &["y"], &["z"]] };
    let coordinates = [column(stems[0])?, column(stems[1])?, column(stems[2])?];
    let name = column(&["name"])?.or(column(&["station", "site"])?).or(column(&["id"])?);
    let others = (0..header.len())
        .filter(|&i| geodetic && !coordinates.contains(&Some(i)) && name != Some(i));
    let (hemispheres, ignored): (Vec<_>, Vec<_>) = others.partition(|&i| is_hemisphere(&header[i]));
    let has_height = coordinates[2].is_some() || has(&header, &["x"]);
    let unclear = ignored.iter().find_map(|&i| reason_to_refuse(&header[i], has_height));
    // With no unit, `elevation` may as well be an angle as a height.
    let bare_elevation = coordinates[2].filter(|&i| header[i].ends_with("elevation"));
    if let Some(cause) = unclear.or_else(|| reason_to_refuse(&header[bare_elevation?], false)) {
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
            let [lat, lon] =
                with_hemispheres(&table, angles, [first, second], &hemispheres, &ignored)?;
            Site::geodetic(name, lat, lon, third, earth)
        } else {
            let position = DVec3::new(table.number(first)?, table.number(second)?, third);
            Site::earth_fixed(name, position, earth)
        };
        let site = site.map_err(|error| table.locate(error))?;
        if let Some(earlier) = lines.insert(site.name.clone(), table.line()) {
            let cause = format!("line {earlier} also has a station named `{}`", site.name);
            return Err(table.error(cause));
        }
        if sites.len() == MAX_SITES {
            return Err(Error::in_file(path, format!("over the limit of {MAX_SITES} stations")));
        }
        sites.push(site);
    }
    require!(!sites.is_empty(), "{}: it lists no station", path.display());
    Ok(sites)
}

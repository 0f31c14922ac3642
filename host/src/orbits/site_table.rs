//! A table of stations.

use super::sites::{parse_latitude, parse_longitude};
use super::{EarthModel, MAX_SITES, Site};
use crate::device::require;
use crate::files::{TableReader, open_text};
use crate::{Error, Result};
use samebits_kernels::DVec3;
use std::collections::HashMap;
use std::path::Path;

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

/// Reads a table with columns `lat_deg`, `lon_deg` and perhaps `height_m`, or `x_m`, `y_m` and
/// `z_m`; and perhaps `name`.
pub fn read_sites(path: &Path, earth: EarthModel) -> Result<Vec<Site>> {
    let has =
        |names: &[String], stems: &[&str]| names.iter().any(|name| stems.contains(&stem(name)));
    let is_geodetic = |names: &[String]| has(names, LATITUDE) && has(names, LONGITUDE);
    let is_header = |names: &[String]| {
        is_geodetic(names) || ["x", "y", "z"].iter().all(|axis| has(names, &[axis]))
    };
    let mut table = TableReader::new(
        path,
        open_text(path)?,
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
    // Taking such a column for nothing, or for metres, could be wrong without a sign.
    let is_unclear = |name: &&String| match stem(name).split_once('_') {
        Some((quantity, unit)) => {
            HEIGHT.contains(&quantity) && !unit.starts_with("deg") && coordinates[2].is_none()
        }
        None => stem(name) == "elevation" && name.ends_with("elevation"),
    };
    if let Some(unclear) = header.iter().find(is_unclear).filter(|_| geodetic) {
        return Err(Error::in_file(
            path,
            format!("the column `{unclear}` may be a height; give heights in metres as `height_m`"),
        ));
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
            Site::geodetic(
                name,
                table.parse(first, parse_latitude)?,
                table.parse(second, parse_longitude)?,
                third,
                earth,
            )
        } else {
            Site::earth_fixed(
                name,
                DVec3::new(table.number(first)?, table.number(second)?, third),
                earth,
            )
        };
        let site = site.map_err(|error| table.error(error))?;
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

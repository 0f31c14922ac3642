//! The polygons of a GeoJSON text.

use super::Polygon;
use crate::files::excerpt;
use crate::raster::Crs;
use serde_json::Value;

/// Reads the polygons, and the coordinate system that the text names.
pub fn parse(text: &str) -> Result<(Vec<Polygon>, Crs), String> {
    let root: Value =
        serde_json::from_str(text).map_err(|error| format!("it is not valid JSON: {error}"))?;
    let mut polygons = Vec::new();
    collect(&root, &mut polygons)?;
    // Such as `urn:ogc:def:crs:EPSG::32633`, which GDAL writes.
    let name = root["crs"]["properties"]["name"].as_str().filter(|name| name.contains("EPSG"));
    let code = name.and_then(|name| name.rsplit([':', '/']).next()?.parse().ok());
    Ok((polygons, code.map(Crs::epsg).unwrap_or_default()))
}

fn collect(object: &Value, polygons: &mut Vec<Polygon>) -> Result<(), String> {
    let coordinates = &object["coordinates"];
    let mut members = |name| list(&object[name])?.iter().try_for_each(|it| collect(it, polygons));
    match object["type"].as_str().ok_or("it is not GeoJSON: an object has no `type`")? {
        "FeatureCollection" => members("features")?,
        "GeometryCollection" => members("geometries")?,
        "Feature" if object.get("geometry").is_some_and(Value::is_null) => {}
        "Feature" => collect(&object["geometry"], polygons)?,
        "Polygon" => polygons.push(each(coordinates, ring)?),
        "MultiPolygon" => polygons.extend(each(coordinates, |rings| each(rings, ring))?),
        "LineString" => polygons.push(vec![closed_line(coordinates)?]),
        // The lines make one polygon, since this is how a boundary with holes is saved.
        "MultiLineString" => polygons.push(each(coordinates, closed_line)?),
        "Point" | "MultiPoint" => {}
        other => return Err(format!("`{}` is not a GeoJSON type", excerpt(other))),
    }
    Ok(())
}

fn unexpected(value: &Value, wanted: &str) -> String {
    format!("`{}` stands where {wanted} should", excerpt(&value.to_string()))
}

fn list(value: &Value) -> Result<&Vec<Value>, String> {
    value.as_array().ok_or_else(|| unexpected(value, "a list"))
}

fn each<T>(value: &Value, read: impl Fn(&Value) -> Result<T, String>) -> Result<Vec<T>, String> {
    list(value)?.iter().map(read).collect()
}

fn ring(value: &Value) -> Result<Vec<[f64; 2]>, String> {
    let points = each(value, |position| {
        let number = |at: usize| position[at].as_f64().filter(|number| number.abs() < 1e15);
        let point = number(0).zip(number(1)).map(<[f64; 2]>::from);
        point.ok_or_else(|| unexpected(position, "a position"))
    })?;
    if points.len() < 3 { Err(unexpected(value, "three or more positions")) } else { Ok(points) }
}

fn closed_line(value: &Value) -> Result<Vec<[f64; 2]>, String> {
    let points = ring(value)?;
    match points[..] {
        [first @ [x, y], .., last] if first != last => {
            Err(format!("the line that starts at {x}, {y} is not closed, so it has no inside"))
        }
        _ => Ok(points),
    }
}

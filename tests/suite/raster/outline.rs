//! Outlines in GeoJSON.

use super::{assert_refused, grid};
use crate::support::{Folder, Suite};
use anyhow::Result;
use samebits::raster::{Crs, is_geojson, read_footprint};
use samebits_tests::Random;
use serde_json::{Value, json};

pub fn register(suite: &mut Suite) {
    suite.once(an_outline_gives_the_cells_inside);
    suite.once(cells_off_the_map_are_counted_once);
    suite.once(an_unfit_outline_names_the_cause);
    suite.once(geojson_is_told_by_content);
}

/// A closed ring with altitudes, from metres east and north of the map's corner.
fn ring(points: &[[i32; 2]]) -> Value {
    points
        .iter()
        .chain(&points[..1])
        .map(|[x, y]| json!([500_000 + x, 4_170_000 + y, 9.5]))
        .collect()
}

fn square(x: i32, y: i32, side: i32) -> Value {
    ring(&[[x, y], [x + side, y], [x + side, y + side], [x, y + side]])
}

fn shape(kind: &str, coordinates: Value) -> Value {
    json!({ "type": kind, "coordinates": coordinates })
}

/// The rows of a 4 × 3 map, from the north.
fn picture(outline: &Value) -> Result<String> {
    let folder = Folder::new()?;
    let path = folder.write("flow.json", outline.to_string())?;
    let inside = read_footprint(&path, &grid(4, 3, Crs::epsg(32633)))?.inside;
    let row = |cells: &[bool]| cells.iter().map(|&is| if is { '#' } else { '.' }).collect();
    Ok(inside.chunks(4).map(row).collect::<Vec<String>>().join(" "))
}

fn an_outline_gives_the_cells_inside() -> Result<()> {
    let holed = json!([square(0, 0, 30), square(10, 10, 10)]);
    let feature = |geometry| json!({ "type": "Feature", "geometry": geometry });
    let parts = [shape("LineString", square(30, 20, 500)), shape("Point", json!([0, 0]))];
    let features = [
        feature(shape("Polygon", json!([square(-100, -100, 110)]))),
        feature(Value::Null),
        feature(json!({ "type": "GeometryCollection", "geometries": parts })),
    ];
    for (outline, expected) in [
        (shape("Polygon", holed.clone()), "###. #.#. ###."),
        (shape("MultiLineString", holed.clone()), "###. #.#. ###."),
        (shape("MultiPolygon", json!([holed, [square(10, 0, 20)]])), "###. ###. ###."),
        (shape("Polygon", json!([ring(&[[0, 0], [0, 32], [32, 0]])])), "#... ##.. ###."),
        (shape("Polygon", json!([square(5, 5, 20)])), ".... ##.. ##.."),
        (json!({ "type": "FeatureCollection", "features": features }), "...# .... #..."),
    ] {
        assert_eq!(picture(&outline)?, expected, "{outline}");
    }
    Ok(())
}

fn cells_off_the_map_are_counted_once() -> Result<()> {
    let (folder, mut random) = (Folder::new()?, Random(7));
    for _ in 0..100 {
        let mut draw = |least: i32, count: u64| least + (random.bits() % count) as i32;
        let mut squares = vec![[0, 0, 1]];
        squares.extend((0..3).map(|_| [draw(-6, 12), draw(-6, 12), draw(1, 8)]));
        let rings = squares.iter().map(|[x, y, side]| json!([square(10 * x, 10 * y, 10 * side)]));
        let path = folder.write("flow.json", shape("MultiPolygon", rings.collect()).to_string())?;
        let found = read_footprint(&path, &grid(4, 3, Crs::default()))?;
        let is_inside = |u: i32, v: i32| {
            squares
                .iter()
                .any(|&[x, y, side]| (x..x + side).contains(&u) && (y..y + side).contains(&v))
        };
        let on_map: Vec<bool> = (0..12).map(|cell| is_inside(cell % 4, 2 - cell / 4)).collect();
        let all = (0..400).filter(|cell| is_inside(cell % 20 - 6, cell / 20 - 6)).count();
        assert_eq!(found.inside, on_map, "{squares:?}");
        assert_eq!(
            found.cells_off_map,
            all - on_map.iter().filter(|&&is| is).count(),
            "{squares:?}"
        );
    }
    Ok(())
}

fn an_unfit_outline_names_the_cause() -> Result<()> {
    let line = json!([[15.0, 37.7], [15.1, 37.7], [15.1, 37.8]]);
    let mut elsewhere = shape("Polygon", json!([square(0, 0, 30)]));
    elsewhere["crs"] = json!({ "properties": { "name": "urn:ogc:def:crs:EPSG::32632" } });
    for (outline, cause) in [
        (shape("Polygon", json!([line])), "`ogr2ogr -s_srs EPSG:4326 -t_srs EPSG:32633 "),
        (elsewhere, "in EPSG:32632, but the DEM is in EPSG:32633"),
        (shape("Polygon", json!([square(900, 0, 30)])), "flow.json: the outline covers no cell"),
        (shape("LineString", line), "is not closed"),
        (shape("Polygon", square(0, 0, 30)), "stands where a position should"),
        (shape("Point", json!([1, 2])), "holds no polygon"),
        (shape("Topology", json!([])), "`Topology` is not a GeoJSON type"),
    ] {
        assert_refused(picture(&outline), cause);
    }
    Ok(())
}

fn geojson_is_told_by_content() -> Result<()> {
    let folder = Folder::new()?;
    assert!(is_geojson(&folder.write("a.asc", "\u{feff}\r\n {\"type\"")?)?);
    assert!(!is_geojson(&folder.write("b.geojson", "ncols 3")?)?);
    assert!(!is_geojson(&folder.write("c.geojson", tif!("custom"))?)?);
    Ok(())
}

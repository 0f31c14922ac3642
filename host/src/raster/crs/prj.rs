//! What the text of a `.prj` file says.

use super::Traits;
use super::wkt::Node;

const GEOGRAPHIC: [&str; 3] = ["GEOGCS", "GEOGCRS", "GEODCRS"];
const PLANAR: [&str; 4] = ["PROJCS", "PROJCRS", "LOCAL_CS", "ENGCRS"];
const VERTICAL: [&str; 3] = ["VERT_CS", "VERTCS", "VERTCRS"];

/// `None` if the text is not a coordinate system.
pub fn traits(text: &str) -> Option<Traits> {
    Node::parse(text).map_or_else(|| of_keywords(text), |root| of_wkt(&root))
}

fn of_wkt(root: &Node) -> Option<Traits> {
    let planar = root.find(&PLANAR);
    let system = planar.or_else(|| root.find(&GEOGRAPHIC))?;
    let authority = system.child(&["AUTHORITY", "ID"]).filter(|node| node.name() == "EPSG");
    let parameter = |name: &str| {
        system.children.iter().find(|node| node.name().eq_ignore_ascii_case(name))?.number()
    };
    Some(Traits {
        code: authority.and_then(Node::number),
        name: Some(system.name().into()),
        degrees: planar.is_none(),
        unit_m: planar.and_then(unit),
        altitude_unit_m: root.find(&VERTICAL).and_then(unit),
        stretched: planar.and_then(stretched),
        semi_major_m: system.find(&["SPHEROID", "ELLIPSOID"]).and_then(Node::number),
        central_meridian: parameter("central_meridian"),
        origin_latitude: parameter("latitude_of_origin"),
        false_easting: parameter("false_easting"),
        false_northing: parameter("false_northing"),
    })
}

fn unit(system: &Node) -> Option<f64> {
    let own = |node: &Node| node.child(&["UNIT", "LENGTHUNIT"])?.number();
    own(system).or_else(|| own(system.child(&["AXIS"])?))
}

fn stretched(system: &Node) -> Option<&'static str> {
    let method = system.find(&["PROJECTION", "METHOD"]).map_or("", Node::name);
    stretched_by_name(&format!("{} {method}", system.name()))
}

/// Recognises the world's Mercator projections, which only their names set apart from local ones.
pub fn stretched_by_name(name: &str) -> Option<&'static str> {
    let name = name.to_lowercase().replace(['_', '-'], " ");
    let web = ["web mercator", "pseudo mercator", "auxiliary sphere", "popular vis", "google"];
    if name.contains("mercator") && web.iter().any(|word| name.contains(word)) {
        Some("Web Mercator")
    } else {
        name.contains("world mercator").then_some("World Mercator")
    }
}

/// ArcInfo's older form, with lines such as `Projection UTM` and `Units METERS`.
fn of_keywords(text: &str) -> Option<Traits> {
    let text = text.to_uppercase();
    let value = |key: &str| {
        text.lines().find_map(|line| {
            let mut words = line.split_whitespace();
            (words.next()? == key).then(|| words.next())?
        })
    };
    let unit = |key| match value(key)? {
        "METERS" => Some(1.0),
        "FEET" => Some(1200.0 / 3937.0),
        // A number is units to the metre.
        other => other.parse().ok().map(|count: f64| 1.0 / count),
    };
    let projection = value("PROJECTION")?;
    let zone = value("ZONE").filter(|_| projection == "UTM").and_then(|zone| zone.parse().ok());
    let degrees = projection == "GEOGRAPHIC";
    Some(Traits {
        name: Some(format!("{projection} {}", value("ZONE").unwrap_or("")).trim().into()),
        degrees,
        unit_m: unit("UNITS").filter(|_| !degrees),
        altitude_unit_m: unit("ZUNITS"),
        central_meridian: zone.map(|zone: f64| 6.0 * zone.abs() - 183.0),
        ..Traits::default()
    })
}

//! Reading a `.prj` file, in well-known text (WKT) or in ArcInfo's older keywords.

use super::Traits;
use super::epsg::SURVEY_FOOT_M;
use super::projection::Projection;
use super::wkt::Node;

const GEOGRAPHIC: [&str; 3] = ["GEOGCS", "GEOGCRS", "GEODCRS"];
const PLANAR: [&str; 4] = ["PROJCS", "PROJCRS", "LOCAL_CS", "ENGCRS"];
const VERTICAL: [&str; 3] = ["VERT_CS", "VERTCS", "VERTCRS"];

/// The properties of the system that a text defines, or `None` if it defines none.
pub fn traits(text: &str) -> Option<Traits> {
    Node::parse(text).map_or_else(|| of_keywords(text), |root| of_wkt(&root, text))
}

fn of_wkt(root: &Node, text: &str) -> Option<Traits> {
    let planar = root.find(&PLANAR);
    let system = planar.or_else(|| root.find(&GEOGRAPHIC))?;
    let authority = system.child(&["AUTHORITY", "ID"]).filter(|node| node.name() == "EPSG");
    let vertical = root.find(&VERTICAL);
    Some(Traits {
        code: authority.and_then(Node::number),
        name: Some(system.name().into()),
        degrees: planar.is_none(),
        unit_m: planar.and_then(unit),
        altitude_unit_m: vertical.and_then(unit),
        depths: vertical.is_some_and(points_down),
        projection: planar.and_then(|planar| projection(planar, text)),
        assumes_ellipsoid: false,
    })
}

fn unit(system: &Node) -> Option<f64> {
    let own = |node: &Node| node.child(&["UNIT", "LENGTHUNIT"])?.number();
    own(system).or_else(|| own(system.child(&["AXIS"])?))
}

/// Whether a vertical system measures depth. Standard WKT says so in the axis, and ESRI's in a
/// parameter.
fn points_down(vertical: &Node) -> bool {
    vertical.children.iter().any(|node| match &*node.keyword {
        "AXIS" => node.values.iter().any(|value| value.eq_ignore_ascii_case("down")),
        _ => node.name().eq_ignore_ascii_case("direction") && node.number() == Some(-1.0),
    })
}

fn projection(planar: &Node, text: &str) -> Option<Projection> {
    let definition = proj4wkt::wkt_to_projstring(&text[planar.span.clone()]).ok()?;
    // The converter takes any datum on WGS 84's ellipsoid for WGS 84, though some are 300 m from it.
    let is_wgs_84 = planar.find(&["DATUM"]).is_some_and(|datum| datum.name().ends_with("WGS_1984"));
    let is_shift_known = is_wgs_84 || planar.find(&["TOWGS84"]).is_some();
    let terms =
        definition.split(' ').filter(|term| is_shift_known || !term.starts_with("+towgs84"));
    Projection::new(&terms.collect::<Vec<_>>().join(" "))
}

/// Reads ArcInfo's older form, with lines such as `Projection UTM` and `Units METERS`.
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
        "FEET" => Some(SURVEY_FOOT_M),
        // A number is units to the metre.
        other => other.parse().ok().map(|count: f64| 1.0 / count),
    };
    let projection = value("PROJECTION")?;
    let number = |key| value(key).and_then(|text| text.parse::<f64>().ok());
    let definition = match projection {
        "UTM" => number("ZONE").map(|zone| {
            let is_south = zone < 0.0 || number("YSHIFT") == Some(1e7);
            format!("+proj=utm +zone={}{}", zone.abs(), if is_south { " +south" } else { "" })
        }),
        "MERCATOR" => match keyword_parameters(&text)[..] {
            [meridian, parallel, x, y] => {
                Some(format!("+proj=merc +lon_0={meridian} +lat_ts={parallel} +x_0={x} +y_0={y}"))
            }
            _ => None,
        },
        _ => None,
    };
    let degrees = projection == "GEOGRAPHIC";
    let unit_m = unit("UNITS").filter(|_| !degrees);
    let rest = format!("+ellps=WGS84 +to_meter={}", unit_m.unwrap_or(1.0));
    Some(Traits {
        name: Some(format!("{projection} {}", value("ZONE").unwrap_or("")).trim().into()),
        degrees,
        unit_m,
        altitude_unit_m: unit("ZUNITS"),
        projection: definition.and_then(|own| Projection::new(&format!("{own} {rest}"))),
        assumes_ellipsoid: true,
        ..Traits::default()
    })
}

/// The lines after `PARAMETERS`. Each is a number, or degrees, minutes and seconds, then a comment.
fn keyword_parameters(text: &str) -> Vec<f64> {
    let value = |line: &str| {
        let parts: Vec<f64> = line.split_whitespace().map_while(|word| word.parse().ok()).collect();
        let size: f64 =
            parts.iter().zip([1.0, 60.0, 3600.0]).map(|(part, per)| part.abs() / per).sum();
        Some(size.copysign(*parts.first()?))
    };
    text.lines().skip_while(|line| line.trim() != "PARAMETERS").filter_map(value).collect()
}

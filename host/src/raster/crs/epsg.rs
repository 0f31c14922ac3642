//! The definitions of coordinate systems and units in the EPSG registry, by code.

use std::sync::LazyLock;

/// A line of code and WKT for each system, packed by the build script.
static TABLE: LazyLock<String> = LazyLock::new(|| {
    let packed = include_bytes!(concat!(env!("OUT_DIR"), "/epsg.deflate"));
    let bytes = miniz_oxide::inflate::decompress_to_vec(packed).expect("packed by the build");
    String::from_utf8(bytes).expect("packed from text")
});

pub const FOOT_M: f64 = 0.3048;
pub const SURVEY_FOOT_M: f64 = 1200.0 / 3937.0;

pub fn wkt(code: u16) -> Option<&'static str> {
    let start = format!("{code} ");
    TABLE.lines().find_map(|line| line.strip_prefix(&start))
}

/// The length in metres of the unit with an EPSG code.
pub fn unit_m(code: u16) -> Option<f64> {
    match code {
        1025 => Some(0.001),
        1033 => Some(0.01),
        9001 => Some(1.0),
        9002 => Some(FOOT_M),
        9003 => Some(SURVEY_FOOT_M),
        9005 => Some(0.304_797_265_4),
        9036 => Some(1000.0),
        _ => None,
    }
}

/// The length in metres of a vertical system's unit, if that is a foot. The table has no vertical
/// systems.
pub fn vertical_feet_m(code: u16) -> Option<f64> {
    match code {
        5614 | 5754 | 6130 | 6131 | 6132 | 8050 | 8051 | 8228 | 8897 => Some(FOOT_M),
        5702 | 6358 | 6359 | 6360 | 8052 | 8053 | 10919 => Some(SURVEY_FOOT_M),
        _ => None,
    }
}

/// Whether a vertical system's axis points down.
pub fn is_depth(code: u16) -> bool {
    const SINGLE: [u16; 22] = [
        5336, 5612, 5614, 5706, 5715, 5734, 5739, 5789, 5831, 5873, 7976, 8051, 8053, 8358, 8378,
        8897, 9672, 10349, 10364, 10649, 10650, 10678,
    ];
    SINGLE.contains(&code)
        || matches!(
            code,
            5861..=5867 | 6357..=6359 | 9287 | 9288 | 10150 | 10151 | 10370..=10379 | 10547..=10552
        )
}

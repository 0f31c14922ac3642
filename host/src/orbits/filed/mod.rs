//! Filed systems: constellations as they are described to a regulator, by design and not by
//! tracking.

mod format;

use crate::files::{InputFile, TomlFile};
use crate::{Error, Result};
use samebits_kernels::orbit::FiledElements;

/// A constellation as it is filed with a regulator. It has no date, and moves by the orbit model of
/// Recommendation ITU-R S.1503.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct FiledSystem {
    /// The system's name.
    pub name: String,
    /// What the constellation file assumes where the filing is silent. Summaries repeat it.
    pub assumptions: Vec<String>,
    /// The least elevation at which a satellite serves an earth station.
    pub min_elevation_deg: Option<f64>,
    /// The least alpha, the angle to the geostationary arc, at which a satellite serves an earth
    /// station.
    pub exclusion_deg: Option<f64>,
    /// Nco: the most satellites that serve one place on one frequency at once.
    pub nco: Option<u32>,
    /// The satellites of the shells, then those that are listed one by one. The first has `sat_id`
    /// 1.
    #[serde(skip)]
    pub satellites: Vec<FiledSatellite>,
}

/// One satellite of a [`FiledSystem`].
#[derive(Clone, Debug, PartialEq)]
pub struct FiledSatellite {
    /// The name in the file, or one made from its shell, plane and slot.
    pub name: String,
    /// The satellite's orbit at instant 0.
    pub elements: FiledElements,
}

macro_rules! built_in {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("built_in/", $name, ".toml")))),*] };
}
const BUILT_IN: [(&str, &str); 5] =
    built_in!("starlink-gen1", "starlink-gen2", "oneweb", "kuiper", "steam-2");

impl FiledSystem {
    /// The names of the built-in systems: starlink-gen1, starlink-gen2, oneweb, kuiper and steam-2.
    pub fn names() -> [&'static str; 5] {
        BUILT_IN.map(|(name, _)| name)
    }

    /// The built-in system with one of the [`names`](Self::names), in either case.
    pub fn built_in(name: &str) -> Result<Self> {
        let found = BUILT_IN.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        let names = Self::names().join(", ");
        let unknown =
            || Error::input(format!("`{name}` is neither a .toml file nor one of {names}"));
        found.ok_or_else(unknown).and_then(|(name, text)| Self::parse(name, text))
    }

    /// Reads a constellation file, in TOML.
    pub fn read(file: impl Into<InputFile>) -> Result<Self> {
        TomlFile::open(&file.into(), format::parse)
    }

    /// Reads the text of a constellation file. Errors name it as `origin`.
    pub fn parse(origin: &str, text: &str) -> Result<Self> {
        Self::read(InputFile::in_memory(origin, text.to_owned()))
    }
}

//! Filed systems: constellations given by design rather than by tracking.

mod format;

use crate::files::{InputFile, TomlFile};
use crate::{Error, Result};
use samebits_kernels::orbit::FiledElements;

/// A constellation with no date, which moves by S.1503's model.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct FiledSystem {
    /// What it is called.
    pub name: String,
    /// What its file takes for granted, for the summary.
    pub assumptions: Vec<String>,
    /// The least elevation at which it serves.
    pub min_elevation_deg: Option<f64>,
    /// The least alpha at which it serves.
    pub exclusion_deg: Option<f64>,
    /// The most satellites that serve one place on one frequency.
    pub nco: Option<u32>,
    /// Those of the shells, then the named ones. The first has `sat_id` 1.
    #[serde(skip)]
    pub satellites: Vec<FiledSatellite>,
}

/// One satellite of a [`FiledSystem`].
#[derive(Clone, Debug, PartialEq)]
pub struct FiledSatellite {
    /// Its own, or one made from its shell, plane and slot.
    pub name: String,
    /// Its orbit at time 0.
    pub elements: FiledElements,
}

macro_rules! built_in {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("built_in/", $name, ".toml")))),*] };
}
const BUILT_IN: [(&str, &str); 5] =
    built_in!("starlink-gen1", "starlink-gen2", "oneweb", "kuiper", "steam-2");

impl FiledSystem {
    /// Those that are built in: starlink-gen1, starlink-gen2, oneweb, kuiper and steam-2.
    pub fn names() -> [&'static str; 5] {
        BUILT_IN.map(|(name, _)| name)
    }

    /// The system with one of those names.
    pub fn built_in(name: &str) -> Result<Self> {
        match BUILT_IN.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)) {
            Some((name, text)) => Self::parse(name, text),
            None => Err(Error::input(format!(
                "`{name}` is neither a .toml file nor one of {}",
                Self::names().join(", ")
            ))),
        }
    }

    /// Reads a constellation file.
    pub fn read(file: impl Into<InputFile>) -> Result<Self> {
        TomlFile::open(&file.into(), format::parse)
    }

    /// Reads the text of a constellation file. Errors name it as `origin`.
    pub fn parse(origin: &str, text: &str) -> Result<Self> {
        Self::read(InputFile::in_memory(origin, text.to_owned()))
    }
}

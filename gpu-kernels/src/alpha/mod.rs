//! The kernels that compute alpha: the least angle, seen from an earth station, between a satellite and
//! the visible part of the geostationary arc.

pub mod checked;
mod points;
mod scene;
mod survey;

pub use points::{AlphaOfPairs, Describe, Event, Sighting, View};
pub(crate) use scene::{Ball, cull_below_mask};
pub use scene::{Scene, Window};
pub use survey::{
    ALPHA_BINS, AlphaSurvey, AlphaSurveyParams, SKY_CELLS, SkySurvey, SurveyTables, sky_point,
};

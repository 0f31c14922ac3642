//! The kernels of the alpha workload.

pub mod checked;
mod points;
mod survey;

pub use points::{AlphaOfPairs, AlphaOfPositions, Describe, Event, Sighting, View};
pub(crate) use survey::Ball;
pub use survey::{
    ALPHA_BINS, AlphaSurvey, AlphaSurveyParams, SKY_CELLS, SkySurvey, Window, sky_point,
};

//! Downlink EPFD by the time simulation of Recommendation ITU-R S.1503, against Article 22.
//!
//! This is not the ITU's validated software, and it does not search for the worst geometry.

mod curve;
mod examination;
mod limits;
mod mask;
mod options;
mod plan;
mod plot;
mod receiver;
mod report;
mod study;
mod tracks;

pub use curve::CurveFinding;
pub use examination::{Examination, Finding, Outcome, PointFinding, Sampling};
pub use limits::{LimitPoint, Limits};
pub use mask::{Mask, MaskKind};
pub use options::Options;
pub use plan::Plan;
pub use receiver::Receiver;
pub use report::{GeometryReport, MaskReport, Report};
pub use study::{EpfdStudy, Geometry, MAX_GEOMETRIES, MAX_NCO, Rules};
pub use tracks::{Precession, TrackGap};

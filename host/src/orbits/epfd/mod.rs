//! Equivalent power flux-density (EPFD): the interference that a constellation's downlinks cause in
//! a dish that points at a geostationary satellite.
//!
//! EPFD is the sum of each satellite's power flux-density (pfd) on the ground, weighted by the
//! dish's gain towards that satellite relative to its peak. Article 22 of the Radio Regulations
//! limits the share of the time for which each level may be exceeded. This module finds the
//! distribution by the time simulation of Recommendation ITU-R S.1503, at each *geometry*: an earth
//! station, and the longitude that its dish points at.
//!
//! This is not the ITU's validated software, and it does not search for the worst geometry.
//!
//! ```
//! use samebits::files::InputFile;
//! use samebits::orbits::{Satellites, Stations, epfd};
//! use samebits::{Device, study::Study};
//!
//! // Every satellite radiates -150 dB(W/m²) in every direction.
//! let mask = r#"<satellite_system>
//!   <pfd_mask type="alpha_deltaLongitude" low_freq_mhz="10700" high_freq_mhz="12750">
//!     <by_a a="0"><by_b b="0"><pfd c="0">-150</pfd></by_b></by_a>
//!   </pfd_mask>
//! </satellite_system>"#;
//! let options = epfd::Options {
//!     satellites: Satellites {
//!         constellation: Some("oneweb".into()),
//!         duration: Some("1min".parse()?),
//!         ..Default::default()
//!     },
//!     stations: Stations::at(48.85, 2.35),
//!     mask: InputFile::in_memory("flat.xml", mask),
//!     dish: 1.2,
//!     gso_lon: vec![13.0],
//!     exclusion: Some(8.4),
//!     min_elevation: Some(45.0),
//!     nco: Some(1),
//!     ..Default::default()
//! };
//! let report = options.run(&Device::cpu())?;
//! assert!(report.examination.findings[0].highest_dbw_m2.is_some());
//! // A minute is too short to show that the limits are met.
//! assert_eq!(report.examination.verdict, Some(epfd::Outcome::Undecided));
//! # Ok::<(), samebits::Error>(())
//! ```
//!
//! At a lower level, an [`EpfdStudy`] takes a fleet, a [`Mask`] and a [`Receiver`] that are already
//! built.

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
pub use report::{MaskReport, Report};
pub use study::{EpfdStudy, Geometry, MAX_GEOMETRIES, MAX_NCO, Rules};
pub use tracks::{Precession, TrackGap};

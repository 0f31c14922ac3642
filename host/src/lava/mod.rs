//! Lava flows over a digital elevation model (DEM), by the SCIARA-fv2 cellular automaton.
//!
//! A [`Scenario`] gives the terrain, the vents and the lava's parameters. There are three studies
//! of one: [`run`] simulates a single flow, [`hazard`] maps the probability of invasion over many
//! eruptions, and [`calibrate`](mod@calibrate) fits the parameters to a real flow.
//!
//! ```
//! use samebits::lava::{Stop, run};
//! use samebits::{Device, study::Study};
//!
//! // With no scenario given, the eruption is on a built-in volcano.
//! let stop = Stop { steps: Some(100), until: None };
//! let report = run::Options { stop, ..Default::default() }.run(&Device::cpu())?;
//! assert!(report.summary.volume_m3.molten > 0.0);
//! # Ok::<(), samebits::Error>(())
//! ```
//!
//! At a lower level, a [`Run`] can be advanced by any number of steps and examined in between:
//!
//! ```
//! use samebits::lava::{Limit, Run, Scenario};
//!
//! let scenario = Scenario::built_in(None)?;
//! let mut run = Run::start(&samebits::Device::cpu(), &scenario, Some(Limit::Steps(100)))?;
//! run.advance_to(u32::MAX, |_| ())?;
//! assert!(run.flow()?.summary(&scenario)?.volume_m3.molten > 0.0);
//! # Ok::<(), samebits::Error>(())
//! ```

pub mod calibrate;
mod capacity;
mod course;
mod earlier;
mod eruption;
mod flow;
pub mod hazard;
mod options;
mod parameters;
mod plot;
mod results;
pub mod run;
mod scenario;
mod state;
mod terrain;
mod voids;

pub use calibrate::{Calibration, calibrate};
pub use course::Limit;
use earlier::Kind;
pub use eruption::{Period, Vent};
pub use flow::{Fit, Flow, Mapped, Summary, Volumes};
pub use hazard::{Hazard, HazardMap, HazardStudy, HazardSummary, Member, Range};
pub use options::{Observation, Outputs, Setting, Stop};
pub use parameters::{ParameterSet, Parameters};
pub use plot::{plot_flow, plot_hazard};
pub use results::Folder;
pub use run::Run;
pub use scenario::Scenario;
pub use state::State;
use terrain::Rules;
pub use terrain::Terrain;

/// The most steps in a run.
pub const MAX_STEPS: u32 = 100_000_000;
/// The most vents in a scenario.
pub const MAX_VENTS: usize = 10_000;
/// The most runs in a hazard map or a calibration.
pub const MAX_RUNS: u32 = 1_000_000;

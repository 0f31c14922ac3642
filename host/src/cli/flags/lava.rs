//! The flags of the lava commands.

use super::{Checkpoints, Long, one_of};
use crate::files::{FilePath, InputFile};
use crate::lava::{self, calibrate, hazard, run};
use crate::{raster::Format, time::Span};

#[derive(clap::Subcommand)]
pub enum Lava {
    /// Simulate one flow
    Run(Run),
    /// Map the probability that lava reaches each cell, over many random eruptions
    #[command(mut_arg("output", |output| output.required_unless_present("part")))]
    Hazard(Long<Hazard>),
    /// Search for the rheology and cooling that best fit a mapped flow
    Calibrate(Calibrate),
}

flags! {
    Setting for lava::Setting => {
        /// A TOML scenario, or the .cfg of a SCIARA file set [default: a built-in volcano]
        scenario: Option<InputFile>,
        /// Ground at or below this altitude is sea, which takes the lava that reaches it [without M: 0]
        #[arg(long, value_name = "M", num_args = 0..=1, default_missing_value = "0")]
        #[arg(allow_negative_numbers = true)]
        sea_level: Option<f64>,
    }
    Observation for lava::Observation => {
        /// The real flow to compare with, as a grid or a GeoJSON outline [default: the scenario's]
        #[arg(long, value_name = "FILE")]
        observed: Option<FilePath>,
        /// How long into the eruption the real flow was mapped, such as 72h [default: at its end]
        #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
        observed_at: Option<Span>,
    }
    Stop for lava::Stop => {
        /// Stop after this step, if the flow has not cooled by then
        #[arg(long, value_name = "N")]
        steps: Option<u32>,
        /// Stop this long after the eruption's start, such as 48h, if the flow has not cooled by then
        #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
        until: Option<Span>,
    }
    Outputs for lava::Outputs => {
        /// Write the grids and summary.json in this folder
        #[arg(short, long, value_name = "DIR")]
        output: Option<FilePath>,
        /// The grids' format [default: that of the scenario's elevation model]
        #[arg(long, ignore_case = true, value_parser = one_of::<Format>())]
        format: Option<Format>,
        /// Draw the result on shaded relief: FILE.png or FILE.svg
        #[arg(long, value_name = "FILE")]
        plot: Option<FilePath>,
    }
    Run for run::Options => {
        #[command(flatten)] setting: Setting,
        #[command(flatten)] stop: Stop,
        #[command(flatten)] outputs: Outputs,
        /// Go on from the results in this folder; a SCENARIO may bring new future rates and vents
        #[arg(long, value_name = "DIR")]
        resume: Option<FilePath>,
        /// Also write the results at this interval, such as 6h, each in a folder of its own
        #[arg(long, value_name = "TIME")]
        snapshots: Option<Span>,
        #[command(flatten)] observation: Observation,
    }
    Hazard for hazard::Options => {
        #[command(flatten)] setting: Setting,
        /// How many eruptions to draw from the scenario's [hazard] table
        #[arg(long, value_name = "N")]
        runs: u32,
        /// The seed of those random draws; the same seed gives the same map [default: 0]
        #[arg(long, value_name = "S")]
        seed: Option<u64>,
        #[command(flatten)] stop: Stop,
        #[command(flatten)] outputs: Outputs,
        #[command(flatten)] checkpoints: Checkpoints,
    }
    #[command(mut_arg("scenario", |scenario| scenario.required(true)
        .help("A TOML scenario, or the .cfg of a SCIARA file set")))]
    Calibrate for calibrate::Options => {
        #[command(flatten)] setting: Setting,
        #[command(flatten)] observation: Observation,
        /// How many flows the search runs [default: 2048]
        #[arg(long, value_name = "N")]
        runs: Option<u32>,
        /// The seed of the search's random choices; the same seed gives the same fit [default: 0]
        #[arg(long, value_name = "S")]
        seed: Option<u64>,
        /// Write the scenario with the best parameters here
        #[arg(short, long, value_name = "FILE.toml")]
        output: FilePath,
    }
}

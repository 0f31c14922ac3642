//! Running the steps of a long study on other machines.
//!
//! The machine that was given the study reads the input, and hands an [`Order`] to its [`Cluster`].
//! The cluster cuts the steps into ranges, and has workers call
//! [`LongStudy::run_steps`](super::LongStudy::run_steps) on each. The first machine merges the
//! [`Record`]s that come back, and writes the output. How the bytes travel is the cluster's affair.

use crate::device::require;
use crate::{Error, Result};
use bytes::Bytes;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::ops::Range;

const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// Workers that run ranges of a study's steps. A [`Context`](super::Context) may have some.
pub trait Cluster {
    /// Has every step of the order run once, and passes each record to `deliver`, in any order.
    fn run(&self, order: Order, deliver: &mut dyn FnMut(Record) -> Result<()>) -> Result<()>;
}

/// The work that a study wants from a cluster.
pub struct Order {
    /// All that a worker needs, the content of the input files included. It is for
    /// [`run_steps`](super::LongStudy::run_steps) of the same study in the same release.
    pub job: Vec<u8>,
    /// The steps to run. Each range may be cut anywhere.
    pub steps: Vec<Range<u64>>,
    /// Roughly what all those steps take on one CPU core.
    pub core_seconds: f64,
}

/// The results of a range of steps, as a checkpoint stores them.
pub struct Record {
    /// The steps.
    pub steps: Range<u64>,
    /// The results, in a layout that is the study's own.
    pub words: Vec<u64>,
}

/// The content of [`Order::job`].
#[derive(Serialize, Deserialize)]
pub(super) struct Job<Options> {
    pub options: Options,
    /// See [`Divisible::identity`](super::parts::Divisible::identity). The worker's must match.
    pub identity: [u8; 32],
    /// See [`Divisible::attachment`](super::parts::Divisible::attachment).
    pub attachment: Bytes,
}

impl<Options> Job<Options> {
    /// The release's number, then the job, as two items of CBOR.
    pub fn encode(&self) -> Result<Vec<u8>>
    where
        Options: Serialize,
    {
        let mut bytes = Vec::new();
        ciborium::into_writer(RELEASE, &mut bytes)
            .and_then(|()| ciborium::into_writer(self, &mut bytes))
            .map_err(|error| Error::input(format!("cannot send the study: {error}")))?;
        Ok(bytes)
    }

    pub fn decode(mut bytes: &[u8]) -> Result<Self>
    where
        Options: DeserializeOwned,
    {
        let damaged = |error| Error::input(format!("the cluster's job is damaged: {error}"));
        let release: String = ciborium::from_reader(&mut bytes).map_err(damaged)?;
        require!(
            release == RELEASE,
            "a worker has samebits {RELEASE}, and the client has {release}"
        );
        ciborium::from_reader(bytes).map_err(damaged)
    }
}

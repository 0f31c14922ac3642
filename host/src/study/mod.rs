//! What every study shares: where it runs, who hears of its progress, and how long runs are kept.

mod context;
pub mod parts;

pub use context::Context;

//! The studies that stand on alpha.

mod coverage;
mod drafts;
mod epfd;
mod events;
mod false_passes;
mod masks;
mod oracle;
mod parts;
mod verdicts;

use crate::support::{Folder, Suite, omm_csv, random_sets};
use anyhow::Result;
use samebits::Device;
use samebits_tests::Random;

pub fn register(suite: &mut Suite) {
    coverage::register(suite);
    drafts::register(suite);
    epfd::register(suite);
    events::register(suite);
    false_passes::register(suite);
    masks::register(suite);
    parts::register(suite);
    verdicts::register(suite);
}

pub const EXAMPLE_MASK: &str = include_str!("../../../examples/example-mask.xml");

/// A mask file with some tables, for 10.7 to 12.75 GHz.
fn mask_text(kind: &str, tables: &str) -> String {
    format!(
        "<satellite_system>\n<pfd_mask type=\"{kind}\" low_freq_mhz=\"10700\" high_freq_mhz=\"12750\">\n{tables}\n</pfd_mask>\n</satellite_system>"
    )
}

/// A mask file with one value for every direction.
fn flat_mask(pfd: f64) -> String {
    mask_text(
        "alpha_deltaLongitude",
        &format!(r#"<by_a a="0"><by_b b="0"><pfd c="0">{pfd}</pfd></by_b></by_a>"#),
    )
}

/// A folder with `sets.csv`, `v1.toml` and `mask.xml`.
fn folder_on(device: &Device) -> Result<Folder> {
    let folder = Folder::on(device)?;
    folder.write("sets.csv", omm_csv(&random_sets(&mut Random(60), 80)))?;
    folder.write("v1.toml", crate::filed::VERSION_1)?;
    folder.write("mask.xml", EXAMPLE_MASK)?;
    Ok(folder)
}

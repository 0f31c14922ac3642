//! `samebits devices`.

use super::{Common, Console};
use crate::device::{InstructionSet, gpus};
use crate::{Device, Result};
use serde_json::json;

pub fn run(common: &Common) -> Result<()> {
    let (cards, why_none) = match gpus() {
        Ok(cards) if cards.is_empty() => (cards, Some("the NVIDIA driver sees no GPU".to_owned())),
        Ok(cards) => (cards, None),
        Err(error) => (Vec::new(), Some(error.to_string())),
    };
    let faults: Vec<_> = cards
        .iter()
        .map(|card| Device::gpu(card.ordinal).err().map(|error| error.to_string()))
        .collect();
    let sets: Vec<String> = InstructionSet::available().iter().map(ToString::to_string).collect();
    let threads = rayon::current_num_threads();

    let json = || {
        let gpus = cards.iter().zip(&faults).map(|(card, fault)| {
            let mut gpu = json!(card);
            gpu["unusable"] = json!(fault);
            gpu
        });
        json!({ "cpu": { "threads": threads, "instruction_sets": sets }, "gpus": gpus.collect::<Vec<_>>(), "no_gpu": why_none })
    };
    let lines = || {
        let mut lines = vec![format!(
            "cpu    {}; {}",
            super::console::count_of(threads as u64, "thread"),
            sets.join(", ")
        )];
        for (card, fault) in cards.iter().zip(&faults) {
            let (gibibytes, (major, minor)) = (card.memory_bytes >> 30, card.compute_capability);
            let fault =
                fault.as_ref().map_or(String::new(), |fault| format!("; unusable: {fault}"));
            lines.push(format!(
                "gpu:{}  {}; {gibibytes} GiB; compute capability {major}.{minor}{fault}",
                card.ordinal, card.name
            ));
        }
        lines.extend(why_none.iter().map(|why| format!("gpu    none: {why}")));
        lines
    };
    Console::new(common, None)?.summary(json, lines)
}

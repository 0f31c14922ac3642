//! The file of emission rates.

use super::words;
use crate::files::{parse_number, read_text};
use crate::lava::Period;
use crate::{Error, Result};
use std::collections::BTreeMap;
use std::path::Path;

/// Reads the periods of effusion for each vent's id. All periods are as long as `[TIME]` says.
pub fn read(path: &Path) -> Result<BTreeMap<u32, Vec<Period>>> {
    let text = read_text(path, 32)?;
    let (mut section, mut each_s, mut id) = (String::new(), None, None);
    let mut series: BTreeMap<u32, Vec<Period>> = BTreeMap::new();
    for (line, word) in words(&text) {
        let fault = |cause: String| Error::at_line(path, line, cause);
        if word.starts_with('[') {
            section = word.to_ascii_uppercase();
            match &*section {
                "[END]" => match series.iter().find(|(_, periods)| periods.is_empty()) {
                    Some((id, _)) => return Err(fault(format!("vent {id} has no rates"))),
                    None => return Ok(series),
                },
                "[VENT_ID]" => id = None,
                "[TIME]" | "[EMISSION_RATE]" => {}
                _ => {
                    let known = "[TIME], [VENT_ID], [EMISSION_RATE] and [END]";
                    return Err(fault(format!("`{word}` is none of {known}")));
                }
            }
            continue;
        }
        let number = parse_number(word, '.').map_err(fault)?;
        match (&*section, each_s, id) {
            ("[TIME]", None, _) if number > 0.0 => each_s = Some(number),
            ("[VENT_ID]", _, None) if number > 0.0 && f64::from(number as u32) == number => {
                id = Some(number as u32);
                if series.insert(number as u32, Vec::new()).is_some() {
                    return Err(fault(format!("vent {number} is given twice")));
                }
            }
            ("[EMISSION_RATE]", ..) if number < 0.0 => {
                return Err(fault(format!("the rate {number} m³/s is negative")));
            }
            ("[EMISSION_RATE]", Some(each_s), Some(id)) => {
                let periods = series.entry(id).or_default();
                let until_s = each_s * (periods.len() + 1) as f64;
                periods.push(Period { until_s, rate_m3_s: number });
            }
            _ => {
                let form = "[TIME] and its seconds, then [VENT_ID], an id, [EMISSION_RATE] and rates for each vent";
                return Err(fault(format!("`{word}` does not fit the form: {form}")));
            }
        }
    }
    Err(Error::in_file(path, "there is no [END], so the file may be cut short"))
}

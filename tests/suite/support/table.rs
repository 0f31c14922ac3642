//! Reading CSV with a reader that is not the product's.

use anyhow::Result;
use samebits::kernels::DVec3;
use std::collections::BTreeMap;
use std::path::Path;

#[derive(Clone, Debug, PartialEq)]
pub struct Row(BTreeMap<String, String>);

pub fn rows_of(path: &Path) -> Result<Vec<Row>> {
    csv::Reader::from_path(path)?.deserialize().map(|cells| Ok(Row(cells?))).collect()
}

impl Row {
    pub fn text(&self, column: &str) -> &str {
        self.0.get(column).unwrap_or_else(|| panic!("no column {column}"))
    }

    /// The cell's number, or NaN if it is empty.
    pub fn number(&self, column: &str) -> f64 {
        match self.text(column) {
            "" => f64::NAN,
            text => text.parse().unwrap_or_else(|_| panic!("{column} is `{text}`")),
        }
    }

    /// Three columns, whose names have `x`, `y` and `z` in place of the pattern's `?`.
    pub fn vector(&self, pattern: &str) -> DVec3 {
        ["x", "y", "z"].map(|axis| self.number(&pattern.replace('?', axis))).into()
    }
}

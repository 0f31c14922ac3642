//! Writing an ASCII grid. Formatting numbers is most of the work, so threads share it.

use super::existing_prj;
use crate::Result;
use crate::files::Output;
use crate::raster::{Grid, no_data};
use rayon::prelude::*;
use std::io::Write;
use std::path::Path;

const CELLS_PER_PIECE: usize = 1 << 14;

pub fn write(grid: &Grid, values: &[f64], path: &Path) -> Result<Vec<Output>> {
    let Grid { columns, rows, west, south, cell, crs } = grid;
    let mark = no_data::spell(no_data::unused_by(values));
    let header = format!(
        "ncols {columns}\nnrows {rows}\nxllcorner {west}\nyllcorner {south}\ncellsize {cell}\n\
         NODATA_value {mark}\n"
    );
    let mut output = Output::create(path)?;
    output.write_all(header.as_bytes()).map_err(output.error())?;
    let piece = CELLS_PER_PIECE.next_multiple_of(*columns);
    for batch in values.chunks(64 * piece) {
        let format = |rows| format_rows(rows, *columns, &mark);
        let texts: Vec<_> = batch.par_chunks(piece).map(format).collect();
        texts.iter().try_for_each(|text| output.write_all(text)).map_err(output.error())?;
    }

    let mut outputs = vec![output];
    // With no CRS, an empty file replaces an earlier one when the rest are finished.
    if let Some(text) = crs.to_prj().or_else(|| existing_prj(path).map(|_| String::new())) {
        let mut prj = Output::create(&path.with_extension("prj"))?;
        prj.write_all(text.as_bytes()).map_err(prj.error())?;
        outputs.push(prj);
    }
    Ok(outputs)
}

fn format_rows(values: &[f64], columns: usize, mark: &str) -> Vec<u8> {
    let (mut text, mut float) = (Vec::new(), zmij::Buffer::new());
    for row in values.chunks(columns) {
        for &value in row {
            let word = if value.is_nan() { mark } else { float.format(value) };
            text.extend_from_slice(word.as_bytes());
            text.push(b' ');
        }
        text.pop();
        text.push(b'\n');
    }
    text
}

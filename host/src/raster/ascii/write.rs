//! Writing an ASCII grid. Formatting numbers is most of the work, so threads share it.

use crate::Result;
use crate::files::Output;
use crate::raster::{Grid, no_data, sidecars};
use rayon::prelude::*;
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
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

    output.supersede_beside(|path| sidecars::describing(path).collect());
    let Some(text) = crs.to_prj() else {
        output.supersede(sidecars::with_extension(path, "prj"));
        return Ok(vec![output]);
    };
    Ok(vec![output, Output::create(&path.with_extension("prj"))?.holding(text.as_bytes())?])
}

/// Whether a file's header is spelled and spaced as [`write()`] does it. GDAL and ArcGIS pad
/// theirs.
pub fn has_own_layout(file: File) -> bool {
    let mut lines = BufReader::new(file.take(4096)).lines().map_while(Result::ok);
    let keys = ["ncols ", "nrows ", "xllcorner ", "yllcorner ", "cellsize ", "NODATA_value "];
    keys.iter().all(|key| {
        let line = lines.next().unwrap_or_default();
        line.strip_prefix(key).is_some_and(|value| value.parse::<f64>().is_ok())
    })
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

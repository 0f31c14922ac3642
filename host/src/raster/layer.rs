//! Reading layers: rasters that must share the grid of a digital elevation model (DEM).

use super::stored::Stored;
use super::{Grid, Raster, no_data, shell_word};
use crate::{Error, Result};
use std::path::Path;

impl Raster {
    /// Reads a map that must lie on the grid `like`. No-data reads as 0.
    pub fn read_layer(path: &Path, like: &Grid) -> Result<Vec<f64>> {
        let stored = Stored::read(path)?;
        if let Some(fault) = disagreement(&stored, like) {
            let cure = cure(&stored.grid, like, path);
            return Err(Error::in_file(path, format!("{fault}; fit it to the DEM with `{cure}`")));
        }
        let Stored { mut values, scale, .. } = stored;
        values.iter_mut().filter(|v| no_data::is_customary(**v)).for_each(|v| *v = f64::NAN);
        scale.apply(&mut values);
        values.iter_mut().filter(|value| !value.is_finite()).for_each(|value| *value = 0.0);
        Ok(values)
    }
}

/// How a layer's grid differs from the DEM's, if it does.
fn disagreement(stored: &Stored, like: &Grid) -> Option<String> {
    let grid = &stored.grid;
    // Up to half a cell off, each cell is still nearest to its counterpart.
    let slack = (0.5 + 1e-6) * like.cell;
    let fits = (grid.columns, grid.rows) == (like.columns, like.rows)
        && (grid.cell - like.cell).abs() <= 1e-5 * like.cell
        && (grid.west - like.west).abs() <= slack
        && (grid.south - like.south).abs() <= slack;
    if grid.crs.clearly_differs(like) {
        Some(format!("it is in {}, but the DEM is in {}", grid.crs, like.crs))
    } else {
        let misfit = || format!("it has {}, but the DEM has {}", grid.describe(), like.describe());
        stored.misshapen().or_else(|| (!fits).then(misfit))
    }
}

/// The `gdalwarp` command that brings a layer onto the DEM's grid.
fn cure(grid: &Grid, like: &Grid, path: &Path) -> String {
    let Grid { columns, rows, west, south, .. } = like;
    let target = if grid.crs.is_stated() && like.crs.is_stated() {
        format!("-t_srs {} ", like.crs.as_option())
    } else {
        String::new()
    };
    let extent = format!("{west} {south} {} {}", like.east(), like.north());
    let file = shell_word(path);
    format!("gdalwarp {target}-te {extent} -ts {columns} {rows} -r near {file} fitted.tif")
}

//! Users' grids and outlines, brought onto the grid that is simulated.

use super::Scenario;
use crate::Result;
use crate::device::require;
use crate::raster::{Footprint, Raster, is_geojson, read_footprint};
use std::path::Path;

/// Reads a layer, applies `prepare` to each value, and returns a value for each simulated cell. If
/// the DEM was resampled, the layer may be on either the original grid or the resampled one.
pub fn values(scenario: &Scenario, path: &Path, prepare: impl Fn(f64) -> f64) -> Result<Vec<f64>> {
    let grid = scenario.terrain.grid();
    let read = |grid| {
        Raster::read_layer(path, grid).map(|values| values.into_iter().map(&prepare).collect())
    };
    let source = match (read(grid), &scenario.origin.resampled_from) {
        (Err(_), Some(source)) => source,
        (values, _) => return values,
    };
    let layer = Raster { grid: source.clone(), values: read(source)? };
    if grid.cell > source.cell {
        return Ok(layer.resample(grid.cell)?.values);
    }
    // Interpolation would spread a layer beyond its own edge.
    let under = |cell| source.index_at(grid.centre(cell)).map_or(0.0, |index| layer.values[index]);
    Ok((0..grid.len()).map(under).collect())
}

/// Reads a GeoJSON outline, or a raster whose values above 0 mark an area. Returns the cells that
/// it covers, in order, and the number of cells that it covers beyond the map's edges.
pub fn covered(scenario: &Scenario, path: &Path) -> Result<(Vec<usize>, usize)> {
    let Footprint { inside, cells_off_map } = if is_geojson(path)? {
        read_footprint(path, scenario.terrain.grid())?
    } else {
        let shares = values(scenario, path, |value| f64::from(value > 0.0))?;
        Footprint { inside: shares.iter().map(|&share| share >= 0.5).collect(), cells_off_map: 0 }
    };
    let cells: Vec<usize> = (0..inside.len()).filter(|&cell| inside[cell]).collect();
    require!(!cells.is_empty(), "{}: no cell has a value above 0", path.display());
    Ok((cells, cells_off_map))
}

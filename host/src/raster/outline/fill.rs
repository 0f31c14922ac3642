//! The cells whose centres are inside polygons.

use super::Polygon;
use crate::raster::Grid;

/// The most times that an outline may cross the rows of a map.
const MAX_CROSSINGS: usize = 20_000_000;

/// A centre on a western or southern edge is inside, so polygons that abut leave no gap.
pub fn cells_inside(polygons: &[Polygon], grid: &Grid) -> Result<Vec<bool>, String> {
    // How many centres come before a coordinate.
    let before = |distance: f64, count| ((distance / grid.cell - 0.5).ceil() as usize).min(count);
    let mut inside = vec![false; grid.len()];
    let mut total = 0;
    for polygon in polygons {
        let mut crossings = Vec::new();
        for (&a, &b) in polygon.iter().flat_map(|ring| ring.iter().zip(ring.iter().cycle().skip(1)))
        {
            let ([x0, y0], [x1, y1]) = if a[1] < b[1] { (a, b) } else { (b, a) };
            let levels = before(y0 - grid.south, grid.rows)..before(y1 - grid.south, grid.rows);
            total += levels.len();
            if total > MAX_CROSSINGS {
                return Err(format!("the outline crosses rows over {MAX_CROSSINGS} times"));
            }
            crossings.extend(levels.map(|level| {
                let y = grid.south + (level as f64 + 0.5) * grid.cell;
                let x = x0 + (x1 - x0) * (y - y0) / (y1 - y0);
                (grid.rows - 1 - level) * grid.columns + before(x - grid.west, grid.columns)
            }));
        }
        // Each row is crossed an even number of times, so pairs do not straddle rows.
        crossings.sort_unstable();
        for pair in crossings.chunks_exact(2) {
            inside[pair[0]..pair[1]].fill(true);
        }
    }
    Ok(inside)
}

//! The cells whose centres are inside polygons.

use super::{Footprint, Polygon};
use crate::raster::Grid;

/// The most times that an outline may cross the rows of a map, continued beyond its edges.
const MAX_CROSSINGS: usize = 20_000_000;

/// Rasterises polygons. A centre on a western or southern edge is inside, so polygons that abut
/// leave no gap.
pub fn footprint(polygons: &[Polygon], grid: &Grid) -> Result<Footprint, String> {
    let mut spans = spans(polygons, grid)?;
    spans.sort_unstable();
    let (mut inside, mut cells_off_map) = (vec![false; grid.len()], 0usize);
    for row in spans.chunk_by(|a, b| a.level == b.level) {
        // Where polygons overlap, a cell counts once.
        let mut covered_to = i32::MIN;
        for &Span { level, start, end } in row {
            let start = start.max(covered_to);
            covered_to = end.max(start);
            let mut off_map = covered_to.abs_diff(start) as usize;
            if (0..grid.rows as i32).contains(&level) {
                let [from, to] =
                    [start, covered_to].map(|at| at.clamp(0, grid.columns as i32) as usize);
                inside[(grid.rows - 1 - level as usize) * grid.columns..][from..to].fill(true);
                off_map -= to - from;
            }
            cells_off_map = cells_off_map.saturating_add(off_map);
        }
    }
    Ok(Footprint { inside, cells_off_map })
}

/// A run of cells that are inside a polygon. It may lie beyond the grid's edges.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Span {
    /// The row, counted from the south.
    level: i32,
    /// The first column.
    start: i32,
    /// The column after the last.
    end: i32,
}

/// Scans each polygon along the rows' centres, by the even-odd rule.
fn spans(polygons: &[Polygon], grid: &Grid) -> Result<Vec<Span>, String> {
    // The number of the first centre that is not before a coordinate.
    let first_from = |distance: f64| (distance / grid.cell - 0.5).ceil() as i32;
    let (mut spans, mut total) = (Vec::new(), 0);
    for polygon in polygons {
        let mut crossings = Vec::new();
        for (&a, &b) in polygon.iter().flat_map(|ring| ring.iter().zip(ring.iter().cycle().skip(1)))
        {
            let ([x0, y0], [x1, y1]) = if a[1] < b[1] { (a, b) } else { (b, a) };
            let levels = first_from(y0 - grid.south)..first_from(y1 - grid.south);
            total += levels.len();
            if total > MAX_CROSSINGS {
                return Err(format!("the outline crosses rows over {MAX_CROSSINGS} times"));
            }
            crossings.extend(levels.map(|level| {
                let y = grid.south + (f64::from(level) + 0.5) * grid.cell;
                let x = x0 + (x1 - x0) * (y - y0) / (y1 - y0);
                (level, first_from(x - grid.west))
            }));
        }
        // Each row is crossed an even number of times, so pairs do not straddle rows.
        crossings.sort_unstable();
        let pairs = crossings.as_chunks().0.iter();
        spans.extend(pairs.map(|&[(level, start), (_, end)]| Span { level, start, end }));
    }
    Ok(spans)
}

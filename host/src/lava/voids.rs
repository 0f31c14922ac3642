//! Voids: no-data that is enclosed by land, where a survey missed ground that lava can cross.

use super::Flow;
use crate::raster::{Grid, Raster};
use crate::{Error, Result};
use samebits_kernels::lava::BORDER;
use std::ops::Range;

/// The widest void whose ground is interpolated.
const WIDEST_M: f64 = 300.0;

/// Consecutive cells of one row.
type Span = Range<usize>;

/// What became of a DEM's voids.
#[derive(Clone, Debug, Default)]
pub(super) struct Voids {
    /// For each void that was filled, its number of cells and the index of the first.
    filled: Vec<(usize, usize)>,
    /// The cells of the voids that are too wide to fill, in order.
    wide: Vec<Span>,
}

impl Voids {
    /// Fills the narrow voids. No-data that touches the map's edge or the sea is no void.
    pub fn fill(dem: &mut Raster, is_sea: impl Fn(f64) -> bool) -> Self {
        let (columns, len) = (dem.grid.columns, dem.values.len());
        let is_on_edge = |span: &Span| {
            let at_side = span.start.is_multiple_of(columns) || span.end.is_multiple_of(columns);
            at_side || span.start < columns || span.end > len - columns
        };
        let mut voids = Self::default();
        for region in regions(&no_data_spans(dem), columns) {
            let is_on_coast =
                |span| around(span, columns).flatten().any(|at| is_sea(dem.values[at]));
            if region.iter().any(is_on_edge) || region.iter().any(is_on_coast) {
                continue;
            }
            let cells: Vec<usize> = region.iter().cloned().flatten().collect();
            match interpolate(dem, &cells) {
                Some(values) => {
                    cells.iter().zip(values).for_each(|(&cell, z)| dem.values[cell] = z);
                    voids.filled.push((cells.len(), cells[0]));
                }
                None => voids.wide.extend(region),
            }
        }
        voids.wide.sort_by_key(|span| span.start);
        voids
    }

    /// A note for the summary, if any void was filled.
    pub fn note(&self, grid: &Grid) -> Option<String> {
        let &(largest, cell) = self.filled.iter().max()?;
        let all: usize = self.filled.iter().map(|(cells, _)| cells).sum();
        let [x, y] = grid.centre(cell);
        Some(format!(
            "No-data inside the DEM was filled by interpolation. Voids: {}; cells: {all}, with \
             {largest} in the largest, at ({x}, {y}).",
            self.filled.len()
        ))
    }

    /// Whether any void was too wide to fill.
    pub fn has_wide(&self) -> bool {
        !self.wide.is_empty()
    }

    /// Refuses a flow that has come to a void that was too wide to fill.
    pub fn check_unreached(&self, flow: &Flow, grid: &Grid) -> Result<()> {
        let is_at_void = |index: usize| {
            let mut near = around(&(index..index + 1), grid.columns);
            near.any(|span| !overlapping(&self.wide, &span).is_empty())
        };
        let mut lost = flow.cells().iter().filter(|(_, cell)| cell.temperature == BORDER);
        lost.find(|(index, _)| is_at_void(*index)).map_or(Ok(()), |&(index, _)| {
            let [x, y] = grid.centre(index);
            Err(Error::input(format!(
                "at ({x}, {y}) lava reaches no-data inside the DEM that is over {WIDEST_M} m wide, \
                 too wide to interpolate; patch it from another DEM or with `gdal_fillnodata`, or \
                 if it is a lake, give it the water's level"
            )))
        })
    }
}

fn no_data_spans(dem: &Raster) -> Vec<Span> {
    let (mut spans, mut start) = (Vec::new(), 0);
    let rows = dem.values.chunks(dem.grid.columns);
    for alike in rows.flat_map(|row| row.chunk_by(|a, b| a.is_nan() == b.is_nan())) {
        spans.extend(alike[0].is_nan().then_some(start..start + alike.len()));
        start += alike.len();
    }
    spans
}

/// A span with its neighbours, as a span in each of three rows. At the map's sides they wrap round.
fn around(span: &Span, columns: usize) -> impl Iterator<Item = Span> + use<> {
    let (start, end) = (span.start, span.end + 1);
    let shifted = move |by: usize| {
        (start + by).saturating_sub(columns + 1)..(end + by).saturating_sub(columns)
    };
    [0, columns, 2 * columns].into_iter().map(shifted)
}

/// The indices of the `spans`, which are in order, that share a cell with `other`.
fn overlapping(spans: &[Span], other: &Span) -> Range<usize> {
    let first = spans.partition_point(|span| span.end <= other.start);
    first..spans.partition_point(|span| span.start < other.end)
}

/// Groups ordered spans that touch, also at a corner. Each group is in order.
fn regions(spans: &[Span], columns: usize) -> impl Iterator<Item = Vec<Span>> {
    let mut is_taken = vec![false; spans.len()];
    (0..spans.len()).filter_map(move |first| {
        let (mut region, mut waiting) = (Vec::new(), vec![first]);
        while let Some(at) = waiting.pop() {
            if !std::mem::replace(&mut is_taken[at], true) {
                region.push(spans[at].clone());
                let neighbours = around(&spans[at], columns);
                waiting.extend(neighbours.flat_map(|near| overlapping(spans, &near)));
            }
        }
        region.sort_by_key(|span| span.start);
        (!region.is_empty()).then_some(region)
    })
}

/// A straight line across a void, at one of the void's cells.
struct Bridge {
    cell: usize,
    altitude: f64,
    /// The number of cells that the line bridges.
    width: f64,
}

/// The altitudes of a void's cells, or `None` if it is too wide. A plane stays a plane.
///
/// Each is a mean of the straight lines across the void along its row and its column, weighted by
/// the inverse square of their lengths.
fn interpolate(dem: &Raster, cells: &[usize]) -> Option<Vec<f64>> {
    let columns = dem.grid.columns;
    // Bridges the void along rows (a stride of 1) or columns. The result is in the cells' order.
    let bridged = |stride: usize| {
        let mut cells = cells.to_vec();
        cells.sort_by_key(|cell| cell % stride);
        let mut lines = Vec::new();
        for gap in cells.chunk_by(|a, b| a + stride == *b) {
            let (from, to) = (dem.values[gap[0] - stride], dem.values[gap[gap.len() - 1] + stride]);
            let (width, rise) = (gap.len() as f64, (to - from) / (gap.len() + 1) as f64);
            for (&cell, k) in gap.iter().zip(1..) {
                lines.push(Bridge { cell, altitude: from + rise * f64::from(k), width });
            }
        }
        lines.sort_by_key(|line| line.cell);
        lines
    };
    let blend = |(across, down): (Bridge, Bridge)| {
        let [a, b] = [across.width + 1.0, down.width + 1.0].map(|length| length * length);
        let is_narrow = across.width.min(down.width) * dem.grid.cell <= WIDEST_M;
        is_narrow.then(|| across.altitude + (down.altitude - across.altitude) * (a / (a + b)))
    };
    bridged(1).into_iter().zip(bridged(columns)).map(blend).collect()
}

//! A power flux-density (pfd) mask: the most power per unit area that a satellite radiates in each
//! direction. Recommendation ITU-R S.1503 gives it as a table for each latitude, with rows by one
//! angle and points by another.
//!
//! Rows keep their own points, so a table with holes takes no more room than its file.

use crate::math::fma;
use crate::shared;

/// A node of the mask: either a table, whose children are rows, or a row, whose children are
/// [`Point`]s.
#[shared(bytes = 16)]
pub struct Branch {
    /// A row's angle. For a table, the sine of the latitude from which it is the nearest.
    pub at: f64,
    /// The index of the first child. The children are in strictly ascending order of angle.
    pub first: u32,
    /// The number of children, which is at least one.
    pub count: u32,
}

/// A value of the mask.
#[shared(bytes = 16)]
pub struct Point {
    /// The point's angle, in degrees.
    pub at: f64,
    /// The power flux-density, in dB(W/m²).
    pub pfd: f64,
}

/// Binary search among `count` indices from `first`, whose keys `at` ascend. Returns the last index whose
/// key is at most `x`, or `first` if there is none.
#[inline(always)]
fn search(first: u32, mut count: u32, x: f64, at: impl Fn(usize) -> f64) -> usize {
    let mut found = first as usize;
    while count > 1 {
        let half = count / 2;
        let next = found + half as usize;
        found = if at(next) <= x { next } else { found };
        count -= half;
    }
    found
}

impl Branch {
    /// Returns the children on either side of `x`, and the fraction of the way from one to the other at
    /// which `x` lies. Beyond either end, both children are the one at that end.
    #[inline(always)]
    fn bracket(&self, x: f64, at: impl Fn(usize) -> f64) -> (usize, usize, f64) {
        let low = search(self.first, self.count, x, &at);
        if x > at(low) && low + 1 < (self.first + self.count) as usize {
            (low, low + 1, (x - at(low)) / (at(low + 1) - at(low)))
        } else {
            (low, low, 0.0)
        }
    }

    /// Interpolates a row linearly at the angle `c`.
    #[inline(always)]
    fn along(&self, points: &[Point], c: f64) -> f64 {
        let (low, high, fraction) = self.bracket(c, |i| points[i].at);
        fma(fraction, points[high].pfd - points[low].pfd, points[low].pfd)
    }
}

/// Interpolates the pfd bilinearly at a row angle `b` and a point angle `c`, in the table nearest to a
/// latitude. The first `tables` of the `branches` are the tables.
#[inline(always)]
pub fn pfd_at(
    branches: &[Branch],
    points: &[Point],
    tables: u32,
    [sin_lat, b, c]: [f64; 3],
) -> f64 {
    let table = &branches[search(0, tables, sin_lat, |i| branches[i].at)];
    let (low, high, fraction) = table.bracket(b, |i| branches[i].at);
    let (low, high) = (branches[low].along(points, c), branches[high].along(points, c));
    fma(fraction, high - low, low)
}

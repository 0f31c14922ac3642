//! A pfd mask as S.1503 files it: tables by latitude, rows by one angle, and points by another.
//!
//! Rows keep their own points, so a table with holes takes no more room than its file.

use crate::math::fma;
use crate::shared::shared_struct;

shared_struct! {
    /// A table, whose children are rows, or a row, whose children are [`Point`]s.
    pub struct Branch [16 bytes] {
        /// A row's angle. For a table, the sine of the latitude from which it is the nearest.
        pub at: f64,
        /// The index of its first child. They are in rising order, with no two at one angle.
        pub first: u32,
        /// How many children it has; at least one.
        pub count: u32,
    }
}

shared_struct! {
    /// A value of the mask.
    pub struct Point [16 bytes] {
        /// Its angle.
        pub at: f64,
        /// In dB(W/m²).
        pub pfd: f64,
    }
}

/// The last of `count` rising places from `first` that is at or under `x`, or else the first.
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
    /// The children on either side of `x`, and its share of the way. Beyond an end, that child twice.
    #[inline(always)]
    fn around(&self, x: f64, at: impl Fn(usize) -> f64) -> (usize, usize, f64) {
        let low = search(self.first, self.count, x, &at);
        if x > at(low) && low + 1 < (self.first + self.count) as usize {
            (low, low + 1, (x - at(low)) / (at(low + 1) - at(low)))
        } else {
            (low, low, 0.0)
        }
    }

    #[inline(always)]
    fn along(&self, points: &[Point], c: f64) -> f64 {
        let (low, high, share) = self.around(c, |i| points[i].at);
        fma(share, points[high].pfd - points[low].pfd, points[low].pfd)
    }
}

/// The pfd at the angles `b` and `c`, from the table nearest a latitude. The `tables` come first
/// among the branches.
#[inline(always)]
pub fn pfd_at(
    branches: &[Branch],
    points: &[Point],
    tables: u32,
    [sin_lat, b, c]: [f64; 3],
) -> f64 {
    let table = &branches[search(0, tables, sin_lat, |i| branches[i].at)];
    let (low, high, share) = table.around(b, |i| branches[i].at);
    let (low, high) = (branches[low].along(points, c), branches[high].along(points, c));
    fma(share, high - low, low)
}

//! A stencil's view of the cells around one cell.

use core::marker::PhantomData;
use core::ops::Index;

/// The cells around the one that a `#[kernel(stencil)]` is updating, as they were before this step.
///
/// It is indexed by offsets: `u[[0, 0]]` is the cell itself, `u[[-1, 0]]` is in the row before it, and
/// `u[[0, 1]]` is the next in its own row. The grid has `AXES` axes, and an offset of more than `REACH`
/// along any of them is a panic.
#[derive(Clone, Copy)]
pub struct Around<'a, T, const AXES: usize = 2, const REACH: usize = 1>(
    #[doc(hidden)] pub Neighbours<'a, T>,
);

impl<T, const AXES: usize, const REACH: usize> Index<[i32; AXES]> for Around<'_, T, AXES, REACH> {
    type Output = T;

    #[inline(always)]
    #[track_caller]
    fn index(&self, offset: [i32; AXES]) -> &T {
        let mut padded = [0; 3];
        padded[3 - AXES..].copy_from_slice(&offset);
        self.0.at(padded)
    }
}

/// Where a cell is in its grid, for a cell whose neighbours may be beyond an edge.
#[derive(Clone, Copy)]
pub(super) struct Edges {
    pub at: [i32; 3],
    pub size: [i32; 3],
    /// Whether each axis is periodic. If not, it is clamped.
    pub wraps: [bool; 3],
}

/// An [`Around`] as the shape makes it, always with three axes.
#[derive(Clone, Copy)]
pub struct Neighbours<'a, T> {
    centre: *const T,
    strides: [isize; 3],
    reach: [i32; 3],
    edges: Option<Edges>,
    cells: PhantomData<&'a T>,
}

impl<'a, T> Neighbours<'a, T> {
    /// # Safety
    ///
    /// Every cell within `reach` of the centre must be live and unchanging for `'a`. If there are `edges`,
    /// only those within the grid need be, and no axis may be shorter than the reach along it.
    #[inline(always)]
    pub(super) unsafe fn new(
        centre: *const T,
        strides: [isize; 3],
        reach: [i32; 3],
        edges: Option<Edges>,
    ) -> Self {
        Self { centre, strides, reach, edges, cells: PhantomData }
    }

    /// The cell that is being updated.
    #[inline(always)]
    pub(super) fn centre(&self) -> T
    where
        T: Copy,
    {
        *self.at([0; 3])
    }

    /// The distance in memory to the neighbour that is `offset` cells away along one axis.
    #[inline(always)]
    #[track_caller]
    fn along(&self, axis: usize, offset: i32) -> isize {
        let reach = self.reach[axis];
        assert!(-reach <= offset && offset <= reach, "the offset is beyond the stencil's reach");
        let offset =
            match self.edges {
                Some(Edges { at, size, wraps }) if offset < 0 && offset < -at[axis] => {
                    if wraps[axis] { offset + size[axis] } else { -at[axis] }
                }
                Some(Edges { at, size, wraps })
                    if offset > 0 && offset >= size[axis] - at[axis] =>
                {
                    if wraps[axis] {
                        offset - size[axis]
                    } else {
                        size[axis] - 1 - at[axis]
                    }
                }
                _ => offset,
            };
        offset as isize * self.strides[axis]
    }

    #[inline(always)]
    #[track_caller]
    fn at(&self, [z, y, x]: [i32; 3]) -> &'a T {
        let distance = self.along(0, z) + self.along(1, y) + self.along(2, x);
        // SAFETY: `along` has kept each offset within the reach, and within the grid if it has edges, and
        // the caller of `new` promised that those cells are live.
        unsafe { &*self.centre.offset(distance) }
    }
}

//! What a stencil's launch is told, and what it returns.

use crate::shared;

/// What lies at the two ends of one axis of a grid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Border {
    /// The outermost cells, as many deep as the kernel reaches, keep their values: a Dirichlet boundary.
    #[default]
    Fixed,
    /// The grid wraps round, so the first cell follows the last.
    Periodic,
    /// Beyond an end, the kernel sees the cell at that end. For diffusion this is a boundary with no flux.
    Clamped,
}

/// The size and borders of a stencil's grid. Its cells are in C's order: the last axis varies fastest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid<const AXES: usize> {
    /// The number of cells along each axis, including any fixed ones.
    pub shape: [usize; AXES],
    /// The border of each axis.
    pub borders: [Border; AXES],
}

impl<const AXES: usize> Grid<AXES> {
    /// A grid with the same kind of border all round.
    pub fn new(shape: [usize; AXES], border: Border) -> Self {
        Self { shape, borders: [border; AXES] }
    }

    /// The borders of three axes, of which the grid's own are the last.
    #[doc(hidden)]
    pub fn three_borders(self) -> [Border; 3] {
        let mut borders = [Border::Clamped; 3];
        borders[3 - AXES..].copy_from_slice(&self.borders);
        borders
    }
}

/// How long a stencil runs. A plain number converts to exactly that many steps.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Steps {
    /// The most steps to take.
    pub most: u64,
    /// The launch ends once no number in any cell changes by more than this in a step. It fails if that has
    /// not happened after `most` steps, or if a change is NaN.
    pub tolerance: Option<f64>,
    /// The change is compared with the tolerance after each multiple of this many steps, and after the last.
    pub test_every: u64,
}

impl Steps {
    /// Steps until the greatest change is at most `tolerance`, which is tested after every 64 steps.
    pub fn until(tolerance: f64, most: u64) -> Self {
        Self { tolerance: Some(tolerance), ..most.into() }
    }
}

impl From<u64> for Steps {
    fn from(most: u64) -> Self {
        Self { most, tolerance: None, test_every: 64 }
    }
}

/// What a stencil's launch did.
#[shared(bytes = 16)]
pub struct Stepped {
    /// The number of steps taken.
    pub steps: u64,
    /// The greatest change of any number in any cell in the last step, or 0 if there was no step.
    pub change: f64,
}

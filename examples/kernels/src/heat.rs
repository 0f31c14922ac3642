//! Heat flow in a plate.

use samebits_kernels::{Around, kernel};

/// One explicit step of the heat equation, of the longest length that is stable: h² / 4κ. This is also
/// Jacobi's iteration for the steady state.
#[kernel(stencil)]
pub fn heat(u: Around<f64>) -> f64 {
    0.25 * (u[[-1, 0]] + u[[1, 0]] + u[[0, -1]] + u[[0, 1]])
}

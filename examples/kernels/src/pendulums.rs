//! An ensemble of ordinary differential equations: pendulums, θ″ = −sin θ, each with its own amplitude.

use samebits_kernels::{glam::DVec2, kernel, math};

/// The period of a pendulum that starts at rest, at an angle between 0 and π. It takes fourth-order
/// Runge–Kutta steps until it passes the bottom, which is a quarter of a period.
#[kernel]
pub fn period(#[param] dt: f64, amplitude: f64) -> f64 {
    assert!(dt > 0.0 && amplitude < core::f64::consts::PI, "it would never reach the bottom");
    // The state is the angle and its rate of change.
    let slope = |state: DVec2| DVec2::new(state.y, -math::sin(state.x));
    let (mut state, mut time) = (DVec2::new(amplitude, 0.0), 0.0);
    while state.x > 0.0 {
        let k1 = slope(state);
        let k2 = slope(state + dt / 2.0 * k1);
        let k3 = slope(state + dt / 2.0 * k2);
        let k4 = slope(state + dt * k3);
        state += dt / 6.0 * (k1 + 2.0 * k2 + 2.0 * k3 + k4);
        time += dt;
    }
    // The last step went too far, by about the angle over the rate.
    4.0 * (time - state.x / state.y)
}

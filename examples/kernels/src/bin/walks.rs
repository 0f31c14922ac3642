//! The probability that a random walk in a plane ends less than one step from its start.

mod devices;

use example_kernels::walks::NearStart;
use samebits_device::Result;

const WALKS: u64 = 1_000_000;
const LENGTHS: [u32; 3] = [2, 5, 10];

fn main() -> Result<()> {
    let counts = devices::run(|device| {
        // Each length has its own seed, so that the estimates are independent.
        let count = |steps| NearStart::launch(device, 100 + u64::from(steps), steps, WALKS);
        LENGTHS.into_iter().map(count).collect()
    })?;

    // Kluyver showed that for n steps, with n at least 2, the probability is exactly 1 / (n + 1).
    for (steps, count) in LENGTHS.into_iter().zip(counts) {
        let (estimate, exact) = (count as f64 / WALKS as f64, 1.0 / f64::from(steps + 1));
        let standard_error = (exact * (1.0 - exact) / WALKS as f64).sqrt();
        println!("{steps:2} steps: {estimate:.5} ± {standard_error:.5}, against {exact:.5}");
        assert!((estimate - exact).abs() < 4.0 * standard_error);
    }
    Ok(())
}

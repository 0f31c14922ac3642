//! Interleaved floats as complex numbers without a copy, on the host and on the device.

use samebits::Device;
use samebits::arrays::{Abs, Complex, apply, as_complex, sum};

fn main() -> samebits::Result<()> {
    let device = Device::gpu(0).unwrap_or_else(|_| Device::cpu());
    let interleaved = [3f32, 4.0, -5.0, 12.0];

    let mut sizes = [0.0; 2];
    apply(&device, Abs, as_complex(&interleaved)?, &mut sizes)?;
    let resident = device.upload(&interleaved)?.cast::<Complex<f32>>()?;
    let total = sum(&device, &resident)?;
    println!("on {device}: sizes {sizes:?}, sum {total}");
    assert_eq!((sizes, total), ([5.0, 13.0], Complex::new(-2.0, 16.0)));
    Ok(())
}

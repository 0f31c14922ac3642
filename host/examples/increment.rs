//! Adds 1 to an array in single and in double precision. The number has the array's type.

use samebits::Device;
use samebits::arrays::{Add, combine_with};

fn main() -> samebits::Result<()> {
    let device = Device::gpu(0).unwrap_or_else(|_| Device::cpu());
    let (mut singles, mut doubles) = ([0f32; 2], [0f64; 2]);
    combine_with(&device, Add, &[0.1, 16_777_216.0], 1.0, &mut singles)?;
    combine_with(&device, Add, &[0.1, 16_777_216.0], 1.0, &mut doubles)?;
    println!("on {device}\nf32: {singles:?}\nf64: {doubles:?}");
    assert_eq!(doubles, [1.1, 16_777_217.0]);
    Ok(())
}

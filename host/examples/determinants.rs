//! The exact determinants of five 3 × 3 matrices that come as one flat array.

use samebits::Device;
use samebits::matrices::{Integer, as_matrices, integer_det};

#[rustfmt::skip]
const FLAT: [i32; 45] = [
    34, 23, 245, 231, 345, 235, 2, 8, 43,
    33, 990, 48, 84, 38, 384, 23, 40, 4,
    67, 33, 356, 8, 7, 34, 43, 656, 345,
    8, 12, 65, 45, 567, 78, 65, 67, 8,
    90, 567, 34, 67, 756, 767, 457, 74, 66,
];

fn main() -> samebits::Result<()> {
    let device = Device::gpu(0).unwrap_or_else(|_| Device::cpu());
    let mut determinants = device.zeros::<Integer<3>>(5)?;
    integer_det(&device, as_matrices::<_, 3>(&FLAT)?, &mut determinants)?;
    let texts: Vec<String> = determinants.into_vec()?.iter().map(Integer::to_string).collect();
    println!("on {device}: {}", texts.join(", "));
    assert_eq!(texts, ["506531", "8028504", "385735", "-2148600", "184041263"]);
    Ok(())
}

//! How every example chooses its device, and checks one device against the other.

use samebits_device::kernels::{Shared, bytemuck::cast_slice};
use samebits_device::{Device, Result};

/// Runs a computation on the first GPU, and checks that the CPU gives the same bits.
///
/// With no GPU it runs on the CPU alone, or fails if `SAMEBITS_REQUIRE_GPU` is 1.
pub fn run<T: Shared>(compute: impl Fn(&Device) -> Result<Vec<T>>) -> Result<Vec<T>> {
    let cpu = Device::cpu();
    let gpu = match Device::gpu(0) {
        Ok(gpu) => gpu,
        Err(why) if std::env::var("SAMEBITS_REQUIRE_GPU").as_deref() == Ok("1") => return Err(why),
        Err(why) => {
            println!("on {cpu}, with no GPU to compare: {why}");
            return compute(&cpu);
        }
    };
    let (on_gpu, on_cpu) = (compute(&gpu)?, compute(&cpu)?);
    assert!(cast_slice::<T, u8>(&on_gpu) == cast_slice::<T, u8>(&on_cpu), "the devices differ");
    println!("on {gpu}, with the same bits as on {cpu}");
    Ok(on_gpu)
}

//! A struct passed by value to a kernel: a station's position, from which it finds each alpha.

use samebits::Device;
use samebits::kernels::DVec3;
use samebits::kernels::alpha::checked::AlphaFrom;
use samebits::kernels::arc::Station;
use samebits::kernels::geometry::Earth;

fn main() -> samebits::Result<()> {
    let device = Device::gpu(0).unwrap_or_else(|_| Device::cpu());
    let position = DVec3::new(6_378_137.0, 0.0, 0.0);
    // Both sides compile this one type, so its layout cannot differ. Another type does not compile.
    let station = Station::new(Earth::WGS84.horizon_of(position));
    let satellites =
        [DVec3::new(5e5, 0.0, 0.0), DVec3::new(0.0, 0.0, 5e5)].map(|step| position + step);
    // The second output would mark a satellite that cannot be where it is said to be.
    let (mut alphas, mut notes) = ([0.0; 2], [0.0; 2]);
    device.run::<AlphaFrom>(station, (), (&satellites,), (&mut alphas, &mut notes))?;
    println!("on {device}: alpha is {alphas:?} degrees");
    assert_eq!((alphas, notes), ([0.0, 90.0], [0.0; 2]));
    Ok(())
}

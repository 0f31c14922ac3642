//! Code that the tests and the benchmarks share. The inputs that it generates have the same bits on
//! every machine.

pub mod plain_lava;
pub mod readers;

use samebits::kernels::DVec3;
use samebits::kernels::math::{atan2, sin_cos_degrees, sqrt};
use std::path::{Path, PathBuf};

/// The folder of outside data: `SAMEBITS_SHARED`, or `shared` beside the checkout. It may not exist.
///
/// docs/test-data.md says what it holds.
pub fn shared_folder() -> PathBuf {
    let beside = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared");
    let folder = std::env::var_os("SAMEBITS_SHARED").map_or_else(beside, PathBuf::from);
    std::path::absolute(&folder).unwrap_or(folder)
}

/// A pseudo-random number generator (SplitMix64), made from its seed.
pub struct Random(pub u64);

impl Random {
    /// The next 64 bits.
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ z >> 31
    }

    /// A number that is uniform in `low..high`.
    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * ((self.bits() >> 11) as f64 / (1u64 << 53) as f64)
    }

    /// A number of either sign, with a binary exponent that is uniform in `low..high`.
    pub fn magnitude(&mut self, low: i64, high: i64) -> f64 {
        let exponent = (1023 + low) as u64 + self.bits() % (high - low) as u64;
        f64::from_bits(self.bits() & !(0x7ff << 52) | exponent << 52)
    }

    /// One of `values`, each as likely as the others.
    pub fn pick<T: Copy>(&mut self, values: &[T]) -> T {
        values[(self.bits() % values.len() as u64) as usize]
    }

    /// A unit vector, uniform on the sphere.
    pub fn direction(&mut self) -> DVec3 {
        let (z, (sin, cos)) = (self.between(-1.0, 1.0), sin_cos_degrees(self.between(0.0, 360.0)));
        let across = sqrt(1.0 - z * z);
        DVec3::new(across * cos, across * sin, z)
    }
}

/// A stations file that spreads `count` stations evenly over the Earth within ±70° of latitude.
pub fn world_stations(count: u32) -> String {
    let row = |index: u32| {
        let z = sin_cos_degrees(70.0).0 * (f64::from(2 * index + 1) / f64::from(count) - 1.0);
        let latitude = atan2(z, sqrt(1.0 - z * z)).to_degrees();
        let longitude = f64::from(index * 137_508 % 360_000) / 1000.0 - 180.0;
        format!("s{index},{latitude:.4},{longitude:.4}\n")
    };
    "name,lat_deg,lon_deg\n".to_owned() + &(0..count).map(row).collect::<String>()
}

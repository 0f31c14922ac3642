//! Runs every kernel on each instruction set of the CPU and on any GPU, and checks that all give the
//! same bits and that those are right. With the argument `large`, it also runs what takes seconds.

mod algebra;
mod arguments;
mod forms;
mod grids;
mod language;
mod libraries;
mod random;
mod shapes;
mod streams;
mod sums;

use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng;
use samebits_device::{
    Device, Error, Inputs, InstructionSet, LaunchShape, Result, Upload, compare_with,
};
use samebits_kernels::kernel::Tables;
use samebits_kernels::shapes::zip::Zip;
use samebits_kernels::{Shared, bytemuck};
use std::fmt::Debug;

const COUNT: usize = 20_000;

struct Devices(Vec<Device>);

impl Devices {
    /// The results of a launch, which must be the same everywhere.
    fn agree<T: Shared + Debug>(
        &self,
        name: &str,
        launch: impl Fn(&Device) -> Result<Vec<T>>,
    ) -> Result<Vec<T>> {
        let first = launch(&self.0[0])?;
        let run = |device: &Device| {
            if std::ptr::eq(device, &self.0[0]) { Ok(first.clone()) } else { launch(device) }
        };
        for device in &self.0[1..] {
            if let Some(difference) =
                compare_with([&self.0[0], device], run, |_| format!("of `{name}`"))?
            {
                panic!("{difference}");
            }
        }
        println!("{name}: the same");
        Ok(first)
    }

    /// The same for a kernel with an output for each element.
    fn run<'a, K: Zip<Note = (), Right: Shared, Tables: Upload, Output: Debug>>(
        &self,
        params: K::Params,
        tables: <K::Tables as Tables>::Slices<'_>,
        inputs: impl Inputs<'a, K::Left, K::Right>,
    ) -> Result<Vec<K::Output>> {
        assert_eq!(K::ptx().matches(".entry ").count(), 1, "a launch compiles no other kernel");
        let inputs = inputs.both();
        self.agree(K::NAME, |device| {
            let mut out = bytemuck::zeroed_vec(inputs.0.count().unwrap_or(0));
            device
                .run::<K>(params, K::Tables::upload(device, tables)?, inputs, &mut out)
                .map(|()| out)
        })
    }
}

/// Checks each result against a reference, bit for bit but for the bits of a NaN.
fn expect<T: Shared + Debug>(results: Vec<T>, reference: impl Fn(usize) -> T) {
    for (index, result) in results.iter().enumerate() {
        let wanted = reference(index).canonical();
        assert!(
            bytemuck::bytes_of(result) == bytemuck::bytes_of(&wanted),
            "element {index} is {result:?}, not {wanted:?}"
        );
    }
}

/// Checks that a launch was refused, for a reason that includes those words.
#[track_caller]
fn refused<T: Debug>(result: Result<T>, reason: &str) {
    assert!(
        matches!(&result, Err(Error::Input(message)) if message.contains(reason)),
        "{result:?}"
    );
}

fn words(seed: u64) -> impl Iterator<Item = u64> {
    let mut random = Pcg32::new(seed, 7);
    std::iter::repeat_with(move || random.next_u64())
}

/// Numbers from −2 to 2.
fn moderate(seed: u64) -> impl Iterator<Item = f64> {
    words(seed).map(|word| (word >> 11) as f64 / (1u64 << 51) as f64 - 2.0)
}

/// [`COUNT`] values that consist of such numbers, in double precision.
fn doubles<T: Shared>(seed: u64) -> Vec<T> {
    bytemuck::pod_collect_to_vec(
        &moderate(seed).take(COUNT * size_of::<T>() / 8).collect::<Vec<_>>(),
    )
}

/// The same in single precision.
fn singles<T: Shared>(seed: u64) -> Vec<T> {
    let numbers = moderate(seed).map(|x| x as f32).take(COUNT * size_of::<T>() / 4);
    bytemuck::pod_collect_to_vec(&numbers.collect::<Vec<_>>())
}

/// Every pair of some edge cases, and then moderate numbers, large ones and any bits.
fn pairs() -> [Vec<f64>; 2] {
    let signalling = f64::from_bits(0x7ff0_0000_0000_0001);
    let edges = [
        0.0,
        0.5,
        1.0,
        2.5,
        5e-324,
        1e-40,
        4294967296.0,
        2e19,
        4e38,
        f64::MAX,
        f64::INFINITY,
        f64::NAN,
        signalling,
    ];
    let edges: Vec<f64> = edges.into_iter().flat_map(|x| [x, -x]).collect();
    [0, 1].map(|side| {
        let corners =
            (0..edges.len().pow(2)).map(|index| edges[index / edges.len().pow(side) % edges.len()]);
        let others =
            moderate(side.into()).zip(words(2 + u64::from(side))).map(|(x, word)| match word % 4 {
                0 => f64::from_bits(word),
                1 => libm::ldexp(x, (word >> 57) as i32),
                _ => 5.0 * x,
            });
        corners.chain(others).take(COUNT).collect()
    })
}

fn main() -> Result<()> {
    let sets = InstructionSet::available().into_iter().rev().zip([1, 5, 2]);
    let mut devices =
        sets.map(|(set, threads)| Device::cpu_with(set, threads)).collect::<Result<Vec<_>>>()?;
    match Device::gpu(0) {
        Ok(gpu) => devices.extend([
            gpu.with_launch_shape(LaunchShape { warps_per_block: 3, max_blocks: 50 })?,
            gpu,
        ]),
        Err(why) if std::env::var("SAMEBITS_REQUIRE_GPU").is_ok_and(|value| value == "1") => {
            return Err(why);
        }
        Err(why) => println!("no GPU is checked: {why}"),
    }
    devices.iter().for_each(|device| println!("on {device}"));
    let devices = Devices(devices);
    let checks = [
        libraries::check,
        language::check,
        algebra::check,
        forms::check,
        shapes::check,
        random::check,
        arguments::check,
        sums::check,
        streams::check,
        grids::check,
    ];
    checks.iter().try_for_each(|check| check(&devices))?;
    if std::env::args().any(|argument| argument == "large") {
        // These need only the best instruction set, and any GPU.
        let devices = Devices(devices.0[InstructionSet::available().len() - 1..].to_vec());
        sums::check_large(&devices.0)?;
        streams::check_large(&devices)?;
    }
    Ok(())
}

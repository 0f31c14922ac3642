//! Launches: their edges, their faults, and their indifference to layout.

use crate::support::{EPOCH, Suite, bits, random_sets, variants};
use anyhow::Result;
use samebits::device::LaunchShape;
use samebits::kernels::kernel::{Args, Attempt, CpuEntry, Entry, Kernel, Shape};
use samebits::kernels::orbit::{Frame, States};
use samebits::kernels::probe::{Lookup, MathProbe};
use samebits::kernels::shapes::map::{Map, RawShape};
use samebits::orbits::Fleet;
use samebits::time::{SECOND, Times};
use samebits::{Device, Error};
use samebits_tests::Random;

pub fn register(suite: &mut Suite) {
    suite.on_each_device(every_element_of_any_length_is_written);
    suite.on_each_device(any_bit_pattern_maps_to_the_same_bits);
    suite.on_each_device(rows_map_to_the_same_bits);
    suite.on_each_device(a_panic_is_an_error_that_leaves_the_device_usable);
    suite.on_each_device(impossible_launches_are_errors);
    suite.on_each_device(threads_can_share_a_device);
    suite.on_gpu(an_entry_of_other_types_is_refused_at_load);
    suite.on_gpu(arrays_belong_to_one_device);
    suite.on_gpu(arrays_outlive_their_device);
}

fn every_element_of_any_length_is_written(device: &Device) -> Result<()> {
    let table = device.upload(&(0..9000).map(f64::from).collect::<Vec<_>>())?;
    for device in variants(device)? {
        for len in [0, 1, 31, 32, 33, 255, 256, 257, 4097, 8999] {
            let input = device.upload(&(0..len).rev().collect::<Vec<u32>>())?;
            let mut output = device.upload(&vec![-1.0; 3 * len as usize])?;
            device.map::<Lookup>((), (&table,), &input, &mut output)?;
            let row: Vec<f64> = (0..len).rev().map(f64::from).collect();
            assert!(output.into_vec()? == row.repeat(3), "{len} on {device}");
        }
    }
    Ok(())
}

fn any_bit_pattern_maps_to_the_same_bits(device: &Device) -> Result<()> {
    let mut random = Random(2);
    let mut number = || {
        let edge = random.pick(&[0.0, -0.0, f64::INFINITY, -f64::NAN, 5e-324, f64::MAX, 1.0]);
        let kinds = [f64::from_bits(random.bits()), random.magnitude(-9, 42), edge];
        random.pick(&kinds)
    };
    let points: Vec<[f64; 2]> = (0..300_000).map(|_| [number(), number()]).collect();
    let expected = Device::cpu().map_slice::<MathProbe>((), (), 1, &points)?;
    for device in variants(device)? {
        let got = device.map_slice::<MathProbe>((), (), 1, &points)?;
        for ((point, got), expected) in points.iter().zip(got).zip(&expected) {
            assert_eq!(bits(&[got]), bits(&[*expected]), "{point:?} on {device}");
        }
    }
    Ok(())
}

fn rows_map_to_the_same_bits(device: &Device) -> Result<()> {
    let times = Times::new(EPOCH, 200_000 * SECOND, 667 * SECOND)?;
    let fleet = Fleet::of_elements(&random_sets(&mut Random(3), 200), times);
    let instants: Vec<i64> = (0..times.count()).map(|step| times.at(step)).collect();
    let on = |device: &Device| -> Result<_> {
        let tables = (&device.upload(fleet.orbits())?, &device.upload(fleet.deep_space())?);
        Ok(device.map_slice::<States>(Frame::EARTH_FIXED, tables, 200, &instants)?)
    };
    let expected = on(&Device::cpu())?;
    for device in variants(device)? {
        assert!(bits(&on(&device)?) == bits(&expected), "{device}");
    }
    Ok(())
}

fn a_panic_is_an_error_that_leaves_the_device_usable(device: &Device) -> Result<()> {
    let table = device.upload(&[1.5, 2.5])?;
    let result = device.map_slice::<Lookup>((), (&table,), 1, &[0, 2, 1]);
    assert!(matches!(result, Err(Error::KernelPanic("lookup"))), "{result:?}");
    assert_eq!(device.map_slice::<Lookup>((), (&table,), 1, &[1, 0])?, [2.5, 1.5]);
    Ok(())
}

fn impossible_launches_are_errors(device: &Device) -> Result<()> {
    let (table, input) = (device.upload(&[1.5])?, device.upload(&[0, 0])?);
    assert!(device.map::<Lookup>((), (&table,), &input, &mut device.zeros(3)?).is_err());
    assert!(device.map::<Lookup>((), (&table,), &device.zeros(0)?, &mut device.zeros(3)?).is_err());
    assert!(table.read(&mut [0.0; 2]).is_err());
    assert!(device.zeros::<f64>(1 << 56).is_err() && device.zeros::<f64>(usize::MAX).is_err());
    assert!(device.with_launch_shape(LaunchShape { warps_per_block: 0, max_blocks: 1 }).is_err());
    assert_eq!(device.map_slice::<Lookup>((), (&table,), 1, &[0])?, [1.5]);
    Ok(())
}

fn threads_can_share_a_device(device: &Device) -> Result<()> {
    let table = device.upload(&[0.0, 1.0, 2.0, 3.0])?;
    std::thread::scope(|scope| {
        for index in 0..4 {
            let table = &table;
            scope.spawn(move || {
                for _ in 0..50 {
                    let got = device.map_slice::<Lookup>((), (table,), 1, &[index; 100]);
                    assert_eq!(got.unwrap(), [f64::from(index); 100]);
                }
            });
        }
    });
    Ok(())
}

/// What the host would take `Lookup` for if its build had changed a type.
struct NarrowLookup;

// SAFETY: it is not sound, on purpose. The launch must refuse it before the code runs.
unsafe impl Entry for NarrowLookup {
    const NAME: &'static str = Lookup::NAME;
    const SIGNATURE: u64 = <RawShape as Shape<Self>>::SIGNATURE;
    const BUILT_IN: bool = true;
    const MODULE: &'static str = "narrow";
    const CPU: Option<[CpuEntry; 3]> = None;

    fn ptx() -> &'static str {
        Lookup::ptx()
    }
}

impl Kernel for NarrowLookup {
    type Params = ();
    type Tables = (f64,);
}

impl Map for NarrowLookup {
    type Input = u32;
    type Output = f32;

    fn apply<const CAREFUL: bool>(args: &Args<Self>, _: usize, index: u32) -> Attempt<f32> {
        Attempt::sure(args.tables.0[index as usize] as f32)
    }
}

fn an_entry_of_other_types_is_refused_at_load(gpu: &Device) -> Result<()> {
    let error = gpu.map_slice::<NarrowLookup>((), (gpu.upload(&[1.0])?,), 1, &[0]).unwrap_err();
    assert!(error.to_string().contains("`lookup` was compiled for other types"), "{error}");
    Ok(())
}

fn arrays_belong_to_one_device(gpu: &Device) -> Result<()> {
    let cpu = Device::cpu();
    for (owner, runner) in [(gpu, &cpu), (&cpu, gpu)] {
        let error = runner.map_slice::<Lookup>((), (&owner.upload(&[1.0])?,), 1, &[0]).unwrap_err();
        assert!(error.to_string().contains("another device"), "{error}");
    }
    Ok(())
}

fn arrays_outlive_their_device(_: &Device) -> Result<()> {
    let array = Device::gpu(0)?.upload(&[1.5, 2.5])?;
    assert_eq!(std::thread::spawn(|| array.into_vec()).join().unwrap()?, [1.5, 2.5]);
    Ok(())
}

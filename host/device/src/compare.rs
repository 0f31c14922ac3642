//! The comparison of a kernel's results between devices.

use super::{Device, Input, Inputs, Upload};
use crate::Result;
use samebits_kernels::kernel::Tables;
use samebits_kernels::shapes::zip::Zip;
use samebits_kernels::shared::Shared;
use std::fmt::{self, Debug};

/// The first result in which two devices differ.
#[derive(Clone, Debug, PartialEq)]
pub struct Difference<T> {
    /// The index of the result.
    pub index: usize,
    /// A description of that result's input.
    pub input: String,
    /// The names of the two devices.
    pub devices: [String; 2],
    /// The result on each device.
    pub results: [T; 2],
}

/// The text includes the bits of each result, in hexadecimal, a word at a time.
impl<T: Shared + Debug> fmt::Display for Difference<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "element {} differs, for the input {}", self.index, self.input)?;
        for (device, result) in self.devices.iter().zip(&self.results) {
            write!(f, "\n  {device}: {result:?}, bits")?;
            for word in bytemuck::bytes_of(result).chunks(align_of::<T>().min(8)) {
                f.write_str(" 0x")?;
                word.iter().rev().try_for_each(|byte| write!(f, "{byte:02x}"))?;
            }
        }
        Ok(())
    }
}

/// Runs a kernel on two devices, with its inputs and tables on the host, and returns the first result
/// that differs in any bit.
///
/// A program that falls back to the CPU for want of a GPU may pass the same CPU twice. This then says on
/// standard error that it compared nothing.
pub fn compare<'a, K: Zip<Note = (), Left: Debug, Right: Shared + Debug, Tables: Upload>>(
    devices: [&Device; 2],
    params: K::Params,
    tables: <K::Tables as Tables>::Slices<'_>,
    inputs: impl Inputs<'a, K::Left, K::Right>,
) -> Result<Option<Difference<K::Output>>> {
    let (left, right) = inputs.both();
    let run = |device: &Device| {
        let mut out = bytemuck::zeroed_vec(left.count().unwrap_or(0));
        device
            .run::<K>(params, K::Tables::upload(device, tables)?, (left, right), &mut out)
            .map(|()| out)
    };
    compare_with(devices, run, |index| match (left, right) {
        (Input::Host(left), Input::Host(right)) if size_of::<K::Right>() > 0 => {
            format!("{:?}", (left[index], right[index]))
        }
        (Input::Host(left), _) => format!("{:?}", left[index]),
        _ => "on the device".into(),
    })
}

/// Does what [`compare`] does for a kernel of any shape. `run` launches the kernel on a device, and
/// `input` describes the input of the result at an index.
///
/// # Panics
///
/// If `run` gives the devices different numbers of results.
pub fn compare_with<T: Shared>(
    devices: [&Device; 2],
    run: impl Fn(&Device) -> Result<Vec<T>>,
    input: impl FnOnce(usize) -> String,
) -> Result<Option<Difference<T>>> {
    let names = devices.map(Device::to_string);
    if names[0] == names[1] && !devices[0].is_gpu() {
        eprintln!("samebits compared nothing: both devices are {}, and neither is a GPU", names[0]);
    }
    let [a, b] = [run(devices[0])?, run(devices[1])?];
    assert_eq!(a.len(), b.len(), "the runs differ in length");
    let index = a.iter().zip(&b).position(|(a, b)| bytemuck::bytes_of(a) != bytemuck::bytes_of(b));
    Ok(index.map(|index| Difference {
        index,
        input: input(index),
        devices: names,
        results: [a[index], b[index]],
    }))
}

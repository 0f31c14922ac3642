//! A small run of each built-in workload, on invented input that takes its rare paths too.

use super::spectrum;
use crate::arrays::operations::{Element, Function, Launch, Reduced, Second};
use crate::arrays::{Complex, Operation};
use crate::lava::{HazardMap, Limit, Run, Scenario};
use crate::matrices::{
    Available, Integer, Square, Status, as_matrices, det, integer_det, inv, solve,
};
use crate::orbits::{EarthModel, ElementSet, FiledSystem, Fleet, Site, Study};
use crate::time::{DAY, SECOND, Times};
use crate::{Device, Result};
use bytemuck::{Pod, cast_slice, pod_collect_to_vec, zeroed_vec};
use samebits_kernels::DVec3;
use samebits_kernels::alpha::AlphaOfPairs;
use samebits_kernels::alpha::checked::{AlphaBetween, AlphaFrom};
use samebits_kernels::arc::Station;
use samebits_kernels::arrays::Summand;
use samebits_kernels::draws::Draws;
use samebits_kernels::geometry::Earth;
use samebits_kernels::glam::{DMat2, DMat3, DMat4, Mat2, Mat3, Mat3A, Mat4};
use samebits_kernels::orbit::{Frame, MeanElements, State, States};
use samebits_kernels::probe::{DoubleProbe, Lookup, MathProbe, SingleProbe};
use samebits_kernels::real::Real;
use samebits_kernels::shapes::map::Map;
use samebits_kernels::shapes::stencil::Fields;
use strum::VariantArray;

/// Runs a workload on a device, in chunks of that many items, and returns the bytes of all its results.
type Workload = fn(&Device, usize) -> Result<Vec<u8>>;

/// Each workload's name, the digest of its results, and its code. Change a digest only for
/// a change in results that can be explained.
pub const WORKLOADS: [(&str, &str, Workload); 13] = [
    ("math", "835a34aae5b06ce90626e6d9", probe::<MathProbe, _>),
    ("sgp4", "1749206155c98cb38287f019", sgp4),
    ("alpha", "2a2d18db332b956b82c7303d", alpha),
    ("events", "19b98022cec7f8b8c3058bb1", spectrum::events),
    ("coverage", "0a111ef69c93388a72099900", spectrum::coverage),
    ("epfd", "a9a1367ee1630b7469f77e5d", spectrum::epfd),
    ("lava", "a4da2235829c0757f762679e", lava),
    ("hazard", "5850740c3780245bd87b1abe", hazard),
    ("matrix", "01d15d1ac40fe83dde69f764", matrix),
    ("array", "d3d7e8ffb0f3884d0f3c7728", array),
    ("libm", "ffdede11a694de55862ae5ef", libm),
    ("points", "75752b8270950bd586ec6c38", points),
    ("columns", "f2bcc5669ef7574a104ef4f4", columns),
];

/// The `index`th number of a reproducible random stream. Most are between 2⁻¹² and 2¹² in magnitude. One
/// in `rarity` is an edge case such as 0, ∞ or NaN, and as many are arbitrary bits.
pub fn number(stream: u64, index: u64, rarity: u64) -> f64 {
    const EDGES: [f64; 8] =
        [0.0, 1.0, 2.0, f64::INFINITY, f64::NAN, f64::MAX, f64::MIN_POSITIVE, 5e-324];
    let draws = Draws::new(stream, index);
    let (kind, bits) = (draws.bits(0), draws.bits(1));
    match kind % rarity {
        0 => f64::from_bits(EDGES[bits as usize % 8].to_bits() | bits & 1 << 63),
        1 => f64::from_bits(bits),
        _ => f64::from_bits(bits & !(0x7ff << 52) | (1011 + (kind >> 32) % 24) << 52),
    }
}

fn numbers<T: Real>(stream: u64, count: u64, rarity: u64) -> Vec<T> {
    (0..count).map(|index| T::nearest(number(stream, index, rarity))).collect()
}

/// The results of a launch on each chunk of two inputs.
fn in_chunks<A, B, Out: Pod>(
    chunk: usize,
    (a, b): (&[A], &[B]),
    mut launch: impl FnMut(&[A], &[B], &mut [Out]) -> Result<()>,
) -> Result<Vec<u8>> {
    let mut all = Vec::new();
    for (a, b) in a.chunks(chunk).zip(b.chunks(chunk)) {
        let mut out = zeroed_vec(a.len());
        launch(a, &b[..a.len()], &mut out)?;
        all.extend_from_slice(cast_slice(&out));
    }
    Ok(all)
}

/// The results of some workloads, one after another.
fn joined(device: &Device, chunk: usize, each: &[Workload]) -> Result<Vec<u8>> {
    Ok(each.iter().map(|run| run(device, chunk)).collect::<Result<Vec<_>>>()?.concat())
}

/// Runs one of the probes of the elementary functions.
fn probe<K: Map<Params = (), Tables = (), Input = [T; 2]>, T: Real>(
    device: &Device,
    chunk: usize,
) -> Result<Vec<u8>> {
    let mut all = Vec::new();
    for points in numbers::<T>(0, 20_000, 8).as_chunks().0.chunks(chunk) {
        all.extend_from_slice(cast_slice(&device.map_slice::<K>((), (), 1, points)?));
    }
    Ok(all)
}

fn libm(device: &Device, chunk: usize) -> Result<Vec<u8>> {
    joined(device, chunk, &[probe::<DoubleProbe, _>, probe::<SingleProbe, _>])
}

/// 48 invented satellites in low, decaying and eccentric orbits, and in both kinds of resonant orbit.
pub fn fleet(times: Times) -> Fleet {
    /// Revolutions a day, eccentricity and drag term.
    const KINDS: [[f64; 3]; 6] = [
        [15.1, 2e-4, 1e-4],
        [13.2, 0.02, 1e-3],
        [16.3, 1e-3, 4e-3],
        [7.0, 0.3, 1e-4],
        [2.006, 0.7, 0.0],
        [1.0027, 3e-4, 0.0],
    ];
    let set = |norad_id: u32| {
        let ([mean_motion, eccentricity, bstar], draws) =
            (KINDS[norad_id as usize % 6], Draws::new(1, norad_id.into()));
        let [inclination_deg, node_deg, perigee_deg, anomaly_deg] =
            [0, 1, 2, 3].map(|k| draws.unit(k) * if k == 0 { 110.0 } else { 360.0 });
        let epoch = times.first() - i64::from(norad_id) * DAY / 40;
        let elements = MeanElements {
            epoch,
            mean_motion,
            eccentricity,
            inclination_deg,
            node_deg,
            perigee_deg,
            anomaly_deg,
            bstar,
        };
        ElementSet { norad_id, name: String::new(), elements }
    };
    Fleet::of_elements(&(1..=48).map(set).collect::<Vec<_>>(), times)
}

/// The Earth-fixed states of a fleet, in a row for each satellite, from launches on `chunk` instants.
fn states(device: &Device, fleet: &Fleet, instants: &[i64], chunk: usize) -> Result<Vec<State>> {
    let (orbits, deep_space) = (device.upload(fleet.orbits())?, device.upload(fleet.deep_space())?);
    let (tables, mut rows) = ((&orbits, &deep_space), vec![Vec::new(); fleet.orbits().len()]);
    for instants in instants.chunks(chunk) {
        let part = device.map_slice::<States>(Frame::EARTH_FIXED, tables, rows.len(), instants)?;
        rows.iter_mut().zip(part.chunks(instants.len())).for_each(|(row, more)| row.extend(more));
    }
    Ok(rows.concat())
}

fn sgp4(device: &Device, chunk: usize) -> Result<Vec<u8>> {
    let times = Times::new(20_605 * DAY, 4 * DAY, 307 * SECOND)?;
    let instants: Vec<i64> = (0..times.count()).map(|step| times.at(step)).collect();
    Ok(cast_slice(&states(device, &fleet(times), &instants, chunk)?).to_vec())
}

fn alpha(device: &Device, chunk: usize) -> Result<Vec<u8>> {
    let site = |latitude| Site::geodetic(None, latitude, 2.0 * latitude, 100.0, EarthModel::Wgs84);
    let sites = [0.0, 48.85, -70.0, 85.0].into_iter().map(site).collect::<Result<Vec<_>>>()?;
    let filed =
        Fleet::of_filed(&FiledSystem::built_in("oneweb")?, Times::new(0, 1100 * SECOND, SECOND)?);
    let mut all = Vec::new();
    for fleet in [fleet(Times::new(20_605 * DAY, 3 * 3600 * SECOND, 9 * SECOND)?), filed] {
        let study = Study::new(&fleet, &sites, 5.0)?.with_chunks_of(chunk);
        for station in study.survey(device, &[3.0, 18.5], None, |_| ())? {
            let within = station.within.iter().flat_map(|within| [within.steps, within.sightings]);
            let counts = within.chain(station.histogram.counts).chain([station.sightings]);
            all.extend(counts.flat_map(u64::to_le_bytes));
            all.extend(station.least.iter().flat_map(|least| bytemuck::bytes_of(&least.sighting)));
        }
        all.extend_from_slice(cast_slice(&study.sky_counts(device, |_| ())?.concat()));
    }
    let pair = |index: u64| {
        let (place, draws) = (sites[index as usize % 4].horizon.position, Draws::new(2, index));
        [place, place + 1e7 * DVec3::from([0, 1, 2].map(|k| draws.unit(k) - 0.5))]
    };
    let pairs: Vec<_> = (0..4000).map(pair).collect();
    let alphas = device.map_slice::<AlphaOfPairs>(Earth::WGS84, (), 1, &pairs)?;
    all.extend_from_slice(cast_slice(&alphas));
    Ok(all)
}

/// Runs the kernels on lists of positions and indices, which no study above launches.
fn points(device: &Device, chunk: usize) -> Result<Vec<u8>> {
    let fleet = fleet(Times::new(20_605 * DAY, DAY, SECOND)?);
    let instants: Vec<i64> = (0..50).map(|step| 20_605 * DAY + step * 7001 * SECOND).collect();
    let states = states(device, &fleet, &instants, instants.len())?;
    let satellites: Vec<DVec3> = states.iter().map(|state| state.position).collect();
    let mut all = cast_slice(&satellites).to_vec();

    let horizon = |index: u64| {
        let draws = Draws::new(10, index);
        let height = if index.is_multiple_of(9) { 1e3 * number(11, index, 4) } else { 100.0 };
        Earth::WGS84.horizon_at(180.0 * draws.unit(0) - 90.0, 360.0 * draws.unit(1), height)
    };
    let stations: Vec<DVec3> =
        (0..satellites.len() as u64).map(|index| horizon(index).position).collect();
    let station = Station::new(Earth::WGS84.horizon_at(48.85, 2.35, 0.0));
    let (pairs, count) = ((&stations[..], &satellites[..]), satellites.len());
    all.extend(in_chunks(count, pairs, |_, satellites, out| {
        device.run::<AlphaFrom>(station, (), (satellites,), (out, &mut vec![0.0; count]))
    })?);
    let mut notes = Vec::new();
    for from_one_station in [true, false] {
        all.extend(in_chunks(chunk, pairs, |stations, satellites, out| {
            let mut own = vec![0.0; out.len()];
            let outputs = (out, &mut own);
            if from_one_station {
                device.run::<AlphaFrom>(station, (), (satellites,), outputs)?;
            } else {
                device.run::<AlphaBetween>(Earth::WGS84, (), (stations, satellites), outputs)?;
            }
            notes.append(&mut own);
            Ok(())
        })?);
    }
    all.extend_from_slice(cast_slice(&notes));

    let table = device.upload(&numbers::<f64>(12, 100, 4))?;
    let indices: Vec<u32> = (0..1000).map(|index| index * 37 % 100).collect();
    all.extend_from_slice(cast_slice(&device.map_slice::<Lookup>((), (&table,), 1, &indices)?));
    Ok(all)
}

fn lava(device: &Device, chunk: usize) -> Result<Vec<u8>> {
    let mut run = Run::start(device, &Scenario::built_in(None)?, Some(Limit::Steps(400)))?;
    while !run.is_over() {
        run.advance_to(run.step() + chunk.min(400) as u32, |_| ())?;
    }
    let flow = run.flow()?;
    let row = |&(index, cell)| [index as f64].into_iter().chain(Fields::from(cell));
    Ok(flow.cells().iter().flat_map(row).flat_map(f64::to_le_bytes).collect())
}

fn hazard(device: &Device, _: usize) -> Result<Vec<u8>> {
    let (scenario, limit) = (Scenario::built_in(None)?, Some(Limit::Steps(80)));
    let HazardMap { probability, max_thickness_m, earliest_arrival_s, .. } =
        HazardMap::compute(device, &scenario, 6, 1, limit, |_| ())?;
    let row = |at: usize| [at as f64, probability[at], max_thickness_m[at], earliest_arrival_s[at]];
    let invaded = (0..probability.len()).filter(|&cell| probability[cell] > 0.0);
    Ok(invaded.flat_map(row).flat_map(f64::to_le_bytes).collect())
}

fn matrix(device: &Device, chunk: usize) -> Result<Vec<u8>> {
    let mut all = Vec::new();
    macro_rules! run {
        ($($real:ident $integer:ident $limbs:literal $size:literal),*) => {$(
            let (values, right) = (numbers::<$real>(3, 1200 * $size * $size, 200), numbers::<$real>(4, 1200 * $size, 200));
            let (a, b) = (as_matrices::<_, $size>(&values)?, right.as_chunks().0);
            let mut statuses = vec![Status::REGULAR; a.len()];
            all.extend(in_chunks(chunk, (a, b), |a, _, out| det(device, a, out))?);
            all.extend(in_chunks(chunk, (a, b), |a, _, out| inv(device, a, out, &mut zeroed_vec(a.len())))?);
            let mut solutions = b.to_vec();
            solve(device, a, b, &mut solutions, &mut statuses)?;
            all.extend_from_slice(&[cast_slice(&solutions), cast_slice(&statuses)].concat());
            let whole: Vec<$integer> = (0..values.len() as u64).map(|index| Draws::new(5, index).bits(0) as $integer).collect();
            let whole = as_matrices::<_, $size>(&whole)?;
            all.extend(in_chunks(chunk, (whole, b), |a, _, out: &mut [Integer<$limbs>]| integer_det(device, a, out))?);
        )*};
    }
    run!(f32 i32 3 2, f32 i32 3 3, f32 i32 3 4, f64 i64 5 2, f64 i64 5 3, f64 i64 5 4);
    Ok(all)
}

/// Runs the kernels for matrices that are stored by columns.
fn columns(device: &Device, chunk: usize) -> Result<Vec<u8>> {
    fn run<M: Square<Det: Available, Inverse: Available, Solve: Available>>(
        device: &Device,
        chunk: usize,
    ) -> Result<Vec<u8>> {
        let values = |stream, size| {
            numbers::<M::Scalar>(stream, (400 * size / size_of::<M::Scalar>()) as u64, 200)
        };
        let a: Vec<M> = pod_collect_to_vec(&values(3, size_of::<M>()));
        let b: Vec<M::Vector> = pod_collect_to_vec(&values(4, size_of::<M::Vector>()));
        let (both, status) = ((&a[..], &b[..]), |a: &[M]| vec![Status::REGULAR; a.len()]);
        let dets = in_chunks(chunk, both, |a, _, out| det(device, a, out))?;
        let inverses = in_chunks(chunk, both, |a, _, out| inv(device, a, out, &mut status(a)))?;
        let solutions = in_chunks(chunk, both, |a, b, x| solve(device, a, b, x, &mut status(a)))?;
        Ok([dets, inverses, solutions].concat())
    }
    let singles = joined(device, chunk, &[run::<Mat2>, run::<Mat3>, run::<Mat3A>, run::<Mat4>])?;
    let doubles = joined(device, chunk, &[run::<DMat2>, run::<DMat3>, run::<DMat4>])?;
    Ok([singles, doubles].concat())
}

/// Runs every kernel in the table of array operations, on each type that it takes.
fn array(device: &Device, chunk: usize) -> Result<Vec<u8>> {
    let each =
        [array_of::<f32>, array_of::<f64>, array_of::<Complex<f32>>, array_of::<Complex<f64>>];
    joined(device, chunk, &each)
}

fn array_of<T: Element + Summand<Part: Element>>(device: &Device, chunk: usize) -> Result<Vec<u8>> {
    let [a, b] = [6, 7].map(|stream| numbers::<<T as Summand>::Part>(stream, 3000, 10));
    let (operands, mut all) = ((cast_slice(&a), cast_slice(&b)), Vec::new());
    for count in [1, 2] {
        for &operation in Operation::VARIANTS.iter().filter(|each| each.operands() == count) {
            all.extend(match T::function(operation) {
                Some(Function::Elementwise(f)) => elementwise(device, chunk, f, count, operands)?,
                Some(Function::ToReal(f)) => elementwise(device, chunk, f, count, operands)?,
                _ => continue,
            });
        }
    }
    // One NaN or ∞ would hide every other term of a sum.
    let [limit, half] = [1e15, 0.5].map(<T as Summand>::Part::nearest);
    let finite = |x| if -limit < x && x < limit { x } else { half };
    let [a, b]: [Vec<_>; 2] =
        [8, 9].map(|stream| numbers(stream, 150_000, 5000).into_iter().map(finite).collect());
    for operation in [Operation::Sum, Operation::Dot] {
        all.extend(reduced::<T>(device, operation, cast_slice(&a), cast_slice(&b))?);
    }
    for operation in [Operation::Argmin, Operation::Argmax] {
        all.extend(reduced(device, operation, &a, &b)?);
    }
    Ok(all)
}

/// The results of a function of `count` operands. One of two is also run with a number as its second.
fn elementwise<T: Element, Out: Pod>(
    device: &Device,
    chunk: usize,
    launch: Launch<T, Out>,
    count: usize,
    (a, b): (&[T], &[T]),
) -> Result<Vec<u8>> {
    let run = |a: &[T], b: Second<T>, out: &mut [Out]| launch(device, a.into(), b, out.into());
    let mut all = in_chunks(chunk, (a, b), |a, b, out| run(a, Second::Array(b.into()), out))?;
    if count == 2 {
        all.extend(in_chunks(chunk, (a, b), |a, _, out| run(a, Second::Number(b[0]), out))?);
    }
    Ok(all)
}

fn reduced<T: Element>(device: &Device, operation: Operation, a: &[T], b: &[T]) -> Result<Vec<u8>> {
    let Function::Reduction(reduction) = operation.function::<T>()? else {
        unreachable!("`{operation}` is a reduction")
    };
    Ok(match reduction.run(device, a.into(), Second::Array(b.into()))? {
        Reduced::Value(value) => bytemuck::bytes_of(&value).into(),
        Reduced::Index(index) => index.to_le_bytes().into(),
    })
}

//! Random numbers must be the documented ones, and have the right distributions.
//!
//! The seeds are fixed, so no check fails by chance. A perfect generator would pass each limit on a
//! statistic for all but about one seed in 10,000.

use crate::{COUNT, Devices, expect, words};
use rand_pcg::rand_core::Rng;
use samebits_device::{Error, Result};
use samebits_kernels::random::philox4x32_10;
use samebits_kernels::{Random, bytemuck};
use std::f64::consts::{SQRT_2, TAU};
use user_crate::random::*;

/// It has bits in both halves of the key.
const SEED: u64 = 0x0123_4567_89ab_cdef;

pub fn check(devices: &Devices) -> Result<()> {
    let streams: Vec<u64> = (0..COUNT as u64).collect();
    known_answers(devices)?;
    documented_streams(devices)?;
    uniforms_are_independent(devices, &streams)?;
    normals_are_normal(devices, &streams)?;
    integers_are_unbiased(devices, &streams)?;
    rand_distr_draws(devices, &streams)
}

fn known_answers(devices: &Devices) -> Result<()> {
    // The three vectors for Philox4x32-10 in `tests/kat_vectors` of Random123, by D. E. Shaw Research.
    let counters = [[0; 4], [u32::MAX; 4], [0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344]];
    let keys = [[0; 2], [u32::MAX; 2], [0xa4093822, 0x299f31d0]];
    let blocks = [
        [0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8],
        [0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd],
        [0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1],
    ];
    assert_eq!(devices.run::<Philox>((), (), (&counters, &keys))?, blocks);

    // Users' stored results depend on the last bits of normals, which no formula fixes.
    let streams: Vec<u64> = (0..1000).collect();
    let ends = devices.run::<Walk>((SEED, 2), (), (&streams,))?;
    let digest = ends.iter().fold(0, |digest: u64, end| digest.rotate_left(7) ^ end.to_bits());
    assert_eq!(digest, 0xefc91c96c1e2f5a9, "the normals have changed");
    Ok(())
}

/// A word of a stream, as `docs/random.md` defines it.
fn word(seed: u64, stream: u64, position: u128) -> u64 {
    let counter = position / 2 + (u128::from(stream) << 64);
    let block = philox4x32_10(bytemuck::cast(counter), bytemuck::cast(seed));
    bytemuck::cast::<_, [u64; 2]>(block)[position as usize % 2]
}

fn uniform_of(word: u64) -> f64 {
    libm::ldexp((word >> 11) as f64, -53)
}

fn normals_of(first: u64, second: u64) -> [f64; 2] {
    let radius = libm::sqrt(-2.0 * libm::log(libm::ldexp((first | 1) as f64, -64)));
    let (sin, cos) = libm::sincos(TAU * uniform_of(second));
    [radius * cos, radius * sin]
}

fn documented_streams(devices: &Devices) -> Result<()> {
    let [seeds, streams]: [Vec<u64>; 2] =
        [4, 5].map(|seed| [0, u64::MAX].into_iter().chain(words(seed)).take(1000).collect());
    for step in [0, 1, u32::MAX] {
        expect(devices.run::<Uniforms>(step, (), (&seeds, &streams))?, |i| {
            [0, 1, 2].map(|k| uniform_of(word(seeds[i], streams[i], (u128::from(step) << 33) + k)))
        });
    }

    let mixed = devices.run::<Mixed>(SEED, (), (&streams,))?;
    let ends = devices.run::<Walk>((SEED, 5), (), (&streams,))?;
    for ((&stream, drawn), end) in streams.iter().zip(mixed).zip(ends) {
        let w = [0, 1, 2, 3, 4, 5].map(|position| word(SEED, stream, position));
        let [cos, sin] = normals_of(w[1], w[2]);
        let integer = ((u128::from(w[3]) * 1000) >> 64) as f64;
        let [low, high] = bytemuck::cast::<_, [u32; 2]>(w[4]).map(f64::from);
        let wanted = [uniform_of(w[0]), cos, integer, sin, low, uniform_of(w[5]), high];
        let is_close = drawn.iter().zip(wanted).all(|(x, y)| (x - y).abs() < 5e-15);
        assert!(is_close, "stream {stream} gave {drawn:?}, not {wanted:?}");
        let steps = w.chunks(2).flat_map(|pair| normals_of(pair[0], pair[1]));
        assert!((end - steps.take(5).sum::<f64>()).abs() < 2e-14, "the walk of stream {stream}");
    }

    let (mut random, mut bytes) = (Random::new(SEED, 3), [0; 11]);
    random.fill_bytes(&mut bytes);
    assert_eq!(bytes, [0, 1].map(|k| word(SEED, 3, k).to_le_bytes()).as_flattened()[..11]);
    assert_eq!(random.next_u64(), word(SEED, 3, 2));

    // With a spare of every kind in hand, a step must still start afresh.
    let next = |random: &mut Random| (random.normal(), random.next_u32(), random.bits());
    next(&mut random);
    assert_eq!(next(&mut random.at_step(9)), next(&mut Random::new(SEED, 3).at_step(9)));
    Ok(())
}

/// Requires the mean of independent values to be within four standard errors of what is expected.
fn has_mean(what: &str, values: impl ExactSizeIterator<Item = f64>, mean: f64, variance: f64) {
    let count = values.len() as f64;
    let errors = (values.sum::<f64>() / count - mean) / (variance / count).sqrt();
    assert!(errors.abs() < 4.0, "the mean of {what} is {errors} standard errors out");
}

/// Kolmogorov and Smirnov's test against a cumulative distribution function.
fn follows(what: &str, values: impl Iterator<Item = f64>, cumulative: impl Fn(f64) -> f64) {
    let mut levels: Vec<f64> = values.map(cumulative).collect();
    levels.sort_by(f64::total_cmp);
    let count = levels.len() as f64;
    let gaps = levels.iter().zip(0..).map(|(p, rank)| (p * count - f64::from(rank) - 0.5).abs());
    let statistic = (gaps.fold(0.0, f64::max) + 0.5) / count.sqrt();
    assert!(statistic < 2.23, "the Kolmogorov-Smirnov statistic of {what} is {statistic}");
}

/// Pearson's chi-square test that 64 bins are equally likely.
fn fills_evenly(what: &str, bins: impl ExactSizeIterator<Item = usize>) {
    let (expected, mut counts) = (bins.len() as f64 / 64.0, [0.0; 64]);
    bins.for_each(|bin| counts[bin] += 1.0);
    let statistic: f64 = counts.iter().map(|count| (count - expected).powi(2) / expected).sum();
    assert!((27.0..116.0).contains(&statistic), "the chi-square of {what} is {statistic}");
}

fn normal_cumulative(x: f64) -> f64 {
    0.5 * libm::erfc(-x / SQRT_2)
}

fn uniforms_are_independent(devices: &Devices, indices: &[u64]) -> Result<()> {
    let same = vec![0; indices.len()];
    let by_stream = devices.run::<Uniforms>(0, (), (&same, indices))?;
    let by_seed = devices.run::<Uniforms>(0, (), (indices, &same))?;
    let next_step = devices.run::<Uniforms>(1, (), (&same, indices))?;
    follows("uniforms", by_stream.iter().flatten().copied(), |x| x);

    let neighbours = |all: &[[f64; 3]]| all.chunks(2).map(|two| [two[0][0], two[1][0]]).collect();
    let pairs: [(&str, Vec<[f64; 2]>); 5] = [
        ("neighbouring streams", neighbours(&by_stream)),
        ("neighbouring seeds", neighbours(&by_seed)),
        (
            "neighbouring steps",
            by_stream.iter().zip(next_step).map(|(a, b)| [a[0], b[0]]).collect(),
        ),
        ("the words of a block", by_stream.iter().map(|all| [all[0], all[1]]).collect()),
        ("neighbouring blocks", by_stream.iter().map(|all| [all[0], all[2]]).collect()),
    ];
    for (what, pairs) in pairs {
        has_mean(what, pairs.iter().map(|[x, y]| (x - 0.5) * (y - 0.5)), 0.0, 1.0 / 144.0);
        fills_evenly(what, pairs.iter().map(|[x, y]| 8 * (8.0 * x) as usize + (8.0 * y) as usize));
    }
    Ok(())
}

fn normals_are_normal(devices: &Devices, streams: &[u64]) -> Result<()> {
    let many: Vec<u64> = (0..10 * COUNT as u64).collect();
    let normals = devices.run::<OneNormal>(SEED, (), (&many,))?;
    follows("normals", normals.iter().copied().take(COUNT), normal_cumulative);
    for (power, mean, variance) in [(1, 0.0, 1.0), (2, 1.0, 2.0), (3, 0.0, 15.0), (4, 3.0, 96.0)] {
        has_mean(&format!("x^{power}"), normals.iter().map(|x| x.powi(power)), mean, variance);
    }
    let tail = normal_cumulative(-3.0);
    for sign in [-1.0, 1.0] {
        let beyond = normals.iter().map(|x| f64::from(sign * x > 3.0));
        has_mean("a tail", beyond, tail, tail * (1.0 - tail));
    }
    // The sum of four has a standard deviation of 2 only if they are uncorrelated.
    let ends = devices.run::<Walk>((SEED, 4), (), (streams,))?;
    follows("walks", ends.into_iter(), |x| normal_cumulative(x / 2.0));
    Ok(())
}

fn integers_are_unbiased(devices: &Devices, streams: &[u64]) -> Result<()> {
    let small = devices.run::<Integer>((SEED, 64), (), (streams,))?;
    fills_evenly("small integers", small.iter().map(|&[x, _]| x as usize));

    // This bound rejects the words that are multiples of 4. If it did not, half of the results would
    // be multiples of 3.
    let large = devices.run::<Integer>((SEED, 3 << 62), (), (streams,))?;
    let is_multiple = large.iter().map(|[x, _]| f64::from(x.is_multiple_of(3)));
    has_mean("multiples of 3", is_multiple, 1.0 / 3.0, 2.0 / 9.0);
    expect(large, |i| {
        let mut words = (0..).map(|position| word(SEED, streams[i], position));
        let accepted = words.find(|word| !word.is_multiple_of(4)).unwrap();
        [(u128::from(accepted) * 3 / 4) as u64, words.next().unwrap()]
    });

    let few = &streams[..100];
    expect(devices.run::<Integer>((SEED, 1), (), (few,))?, |i| [0, word(SEED, few[i], 1)]);
    expect(devices.run::<Integer>((SEED, u64::MAX), (), (few,))?, |i| {
        [word(SEED, few[i], 0) - 1, word(SEED, few[i], 1)]
    });
    for device in &devices.0 {
        let result = device.run::<Integer>((SEED, 0), (), (&[0],), &mut [[0; 2]]);
        assert!(matches!(result, Err(Error::KernelPanic("integer"))), "a bound of 0: {result:?}");
    }
    Ok(())
}

fn rand_distr_draws(devices: &Devices, streams: &[u64]) -> Result<()> {
    let drawn = devices.run::<Distributions>(SEED, (), (streams,))?;
    let column = |which: usize| drawn.iter().map(move |all| all[which]);
    follows("StandardNormal", column(0), normal_cumulative);
    follows("Exp1", column(1), |x| 1.0 - libm::exp(-x));
    follows("Gamma", column(2), |x| 1.0 - (1.0 + x) * libm::exp(-x));
    has_mean("Poisson", column(3), 3.0, 3.0);
    Ok(())
}

//! The least or greatest value, and where it first occurs.

use super::{Number, Reducer};
use crate::kernel::Attempt;
use crate::real::Real;
use crate::shapes::sink::{NO_OFFER, Sink};
use crate::shared;
use crate::shared::{NAN, layout};

/// The result of an argmin: the first NaN or, if there is none, the first least value.
///
/// An argmax gives the first greatest value in the same form.
#[shared(bytes = 16)]
#[derive(Default)]
pub struct Least {
    /// The position of the value, or `u64::MAX` if there were no values.
    pub index: u64,
    /// The value, or NaN if there were no values.
    pub value: f64,
}

impl Least {
    const NONE: Self = Self { index: u64::MAX, value: NAN };

    /// The argmin of a function over a range or any other sequence, by a plain loop that a kernel can run.
    ///
    /// The index counts from the start of the sequence: in `10..20`, the candidate 12 has the index 2.
    #[inline(always)]
    pub fn over<T>(
        candidates: impl IntoIterator<Item = T>,
        mut value: impl FnMut(T) -> f64,
    ) -> Self {
        let mut least = Self::NONE;
        for (index, candidate) in (0..).zip(candidates) {
            let value = value(candidate);
            if index == 0 || value < least.value || (value.is_nan() && !least.value.is_nan()) {
                least = Self { index, value };
            }
        }
        least
    }
}

/// Finds the least value, or the greatest, and its index. As in NumPy, the first NaN wins, and −0 ties
/// with +0.
pub struct Extreme<const GREATEST: bool>;

/// Finds the value that [`Extreme`] would, for integers too. With no values, a minimum is +∞ or the type's
/// greatest integer, and a maximum is the opposite.
pub struct Bound<const GREATEST: bool>;

/// Encodes a value as a key and a tag, so that the least pair is the winner's. The tag is the index, which
/// settles ties, and then the sign, which the key of a zero has lost.
#[inline(always)]
fn rank<const GREATEST: bool>(index: u64, x: impl Number) -> [u64; 2] {
    let [key, sign] = x.key::<GREATEST>();
    [key, index << 1 | sign]
}

/// The accumulator is the least key and its tag.
#[diagnostic::do_not_recommend]
impl<T: Number, const GREATEST: bool> Reducer<T> for Bound<GREATEST> {
    type Total = T;
    type Running = [u64; 2];
    const WORDS: usize = 0;
    const HASH: u64 = layout::of_type::<T>("bound", &[T::LAYOUT, GREATEST as u64]);

    #[inline(always)]
    fn start() -> [u64; 2] {
        NO_OFFER
    }

    #[inline(always)]
    fn add(running: [u64; 2], index: u64, x: T) -> Attempt<[u64; 2]> {
        let [key, tag] = rank::<GREATEST>(index, x);
        Attempt::sure([key.min(running[0]), if key < running[0] { tag } else { running[1] }])
    }

    #[inline(always)]
    fn merge(a: [u64; 2], b: [u64; 2]) -> Attempt<[u64; 2]> {
        Attempt::sure(if (b[0], b[1]) < (a[0], a[1]) { b } else { a })
    }

    #[inline(always)]
    fn spill(running: [u64; 2], sink: &mut impl Sink) {
        sink.offer(running);
    }

    #[inline(always)]
    fn spill_value(index: u64, x: T, sink: &mut impl Sink) {
        sink.offer(rank::<GREATEST>(index, x));
    }

    fn total(_: &[i128], least: Option<[u64; 2]>) -> Option<T> {
        let [key, tag] = least.unwrap_or(NO_OFFER);
        Some(T::of_key::<GREATEST>(key, tag & 1))
    }
}

/// It differs from [`Bound`] only in its total.
#[diagnostic::do_not_recommend]
impl<T: Real, const GREATEST: bool> Reducer<T> for Extreme<GREATEST> {
    type Total = Least;
    type Running = [u64; 2];
    const WORDS: usize = 0;
    const HASH: u64 = layout::of_type::<T>("extreme", &[T::LAYOUT, GREATEST as u64]);

    #[inline(always)]
    fn start() -> [u64; 2] {
        NO_OFFER
    }

    #[inline(always)]
    fn add(running: [u64; 2], index: u64, x: T) -> Attempt<[u64; 2]> {
        Bound::<GREATEST>::add(running, index, x)
    }

    #[inline(always)]
    fn merge(a: [u64; 2], b: [u64; 2]) -> Attempt<[u64; 2]> {
        <Bound<GREATEST> as Reducer<T>>::merge(a, b)
    }

    #[inline(always)]
    fn spill(running: [u64; 2], sink: &mut impl Sink) {
        sink.offer(running);
    }

    #[inline(always)]
    fn spill_value(index: u64, x: T, sink: &mut impl Sink) {
        Bound::<GREATEST>::spill_value(index, x, sink);
    }

    fn total(_: &[i128], least: Option<[u64; 2]>) -> Option<Least> {
        let Some([key, tag]) = least else { return Some(Least::NONE) };
        Some(Least { index: tag >> 1, value: f64::of_key::<GREATEST>(key, tag & 1) })
    }
}

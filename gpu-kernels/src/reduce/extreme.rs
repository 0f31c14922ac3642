//! The least or greatest value, and where it first occurs.

use super::Reducer;
use crate::kernel::Attempt;
use crate::math::negate_if;
use crate::real::Real;
use crate::shapes::fold::{Running, Sink, Totals};
use crate::shared;
use crate::shared::NAN;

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

    /// The argmin of a function over some candidates, by a plain loop that a kernel can run.
    #[inline(always)]
    pub fn of<T: Copy>(candidates: &[T], value: impl Fn(T) -> f64) -> Self {
        let mut least = Self::NONE;
        for (index, &candidate) in (0..).zip(candidates) {
            let value = value(candidate);
            if index == 0 || value < least.value || (value.is_nan() && !least.value.is_nan()) {
                least = Self { index, value };
            }
        }
        least
    }
}

/// Finds the least value, or the greatest. As in NumPy, the first NaN wins, and −0 ties with +0.
pub struct Extreme<const GREATEST: bool>;

const SIGN: u64 = 1 << 63;
/// The key of a NaN, which is under that of every number.
const NAN_KEY: u64 = 0;

impl<const GREATEST: bool> Extreme<GREATEST> {
    /// Encodes a value as a key and a tag, so that the least pair is the winner's.
    ///
    /// The key is 2⁶³ plus or minus the bits of the magnitude, which gives both zeros one key. The
    /// tag is the index, which settles ties, and then the sign, which the key of a zero has lost.
    #[inline(always)]
    fn rank(index: u64, x: f64) -> [u64; 2] {
        let (size, negative) = (x.to_bits() & !SIGN, x.to_bits() >> 63);
        let key = if (negative == 1) != GREATEST { SIGN - size } else { SIGN + size };
        [if size > f64::INFINITY.to_bits() { NAN_KEY } else { key }, index << 1 | negative]
    }
}

/// The first two words of the accumulator are the least key and its tag.
#[diagnostic::do_not_recommend]
impl<T: Real, const GREATEST: bool> Reducer<T> for Extreme<GREATEST> {
    type Total = Least;
    const START: Running = [u64::MAX, u64::MAX, 0, 0, 0, 0, 0, 0];

    #[inline(always)]
    fn add(mut running: Running, index: u64, x: T) -> Attempt<Running> {
        let [key, tag] = Self::rank(index, x.widen());
        running[1] = if key < running[0] { tag } else { running[1] };
        running[0] = key.min(running[0]);
        Attempt::sure(running)
    }

    #[inline(always)]
    fn merge(a: Running, b: Running) -> Attempt<Running> {
        Attempt::sure(if (b[0], b[1]) < (a[0], a[1]) { b } else { a })
    }

    #[inline(always)]
    fn spill(running: Running, sink: &mut impl Sink) {
        sink.offer([running[0], running[1]]);
    }

    #[inline(always)]
    fn spill_value(index: u64, x: T, sink: &mut impl Sink) {
        sink.offer(Self::rank(index, x.widen()));
    }

    fn total(totals: &Totals) -> Least {
        let Some([key, tag]) = totals.least else { return Least::NONE };
        let number = negate_if(tag & 1 == 1, f64::from_bits(key.abs_diff(SIGN)));
        Least { index: tag >> 1, value: if key == NAN_KEY { NAN } else { number } }
    }
}

//! Floats and integers, as the parts of exact sums.
//!
//! A float's accumulator holds a few `f64` terms, each of which takes the rounding error of the one
//! before. What the last cannot hold goes into the sink, whose words are the
//! [digits](crate::exact::Digits) of one long fixed-point number. NaN and ∞ are counted there. An integer
//! is summed as two halves of 32 bits, which cannot overflow.

use crate::exact::{DIGITS, Digits, Wide, spread, two_sum};
use crate::kernel::Attempt;
use crate::real::Real;
use crate::shapes::sink::Sink;
use crate::shared::Shared;

/// The number of words in a number's accumulator.
pub const TERMS: usize = 4;
/// A number's accumulator.
pub type Terms = [u64; TERMS];

/// A number as ± `significand` × 2^`exponent`.
#[derive(Clone, Copy, Default)]
pub struct Binary {
    pub significand: u64,
    pub exponent: i32,
    pub is_negative: bool,
}

/// A float, or an integer of 8 to 64 bits.
pub trait Number: Shared + sealed::Number {
    /// The type of a sum: the same float, or the integer of 64 bits with the same sign.
    type Wide: Number;
    /// The most bits in a [`Binary`]'s significand.
    #[doc(hidden)]
    const BITS: i32;
    /// The number of sums that it needs in a sink.
    #[doc(hidden)]
    const WORDS: usize;

    /// Adds the number to an accumulator. Returns whether that holds the result exactly.
    #[doc(hidden)]
    fn add_to(self, terms: &mut Terms) -> bool;
    /// Adds one accumulator to another. Returns whether that holds the result exactly.
    #[doc(hidden)]
    fn merge(terms: &mut Terms, other: Terms) -> bool;
    /// Empties an accumulator into the sink's words from `first` on.
    #[doc(hidden)]
    fn spill(terms: Terms, first: usize, sink: &mut impl Sink);
    /// The accumulator that holds just this number.
    #[doc(hidden)]
    fn alone(self) -> Terms;
    /// The total of its words in a sink, if that fits. A float is correctly rounded, and an exact zero is +0.
    #[doc(hidden)]
    fn total(words: &[i128]) -> Option<Self::Wide>;

    /// The number's exact value or, if it is not finite, the number as an `f64`.
    #[doc(hidden)]
    fn binary(self) -> Result<Binary, f64>;
    /// Rounds `high + low`, where `high` is already the nearest `f64` to that. It is not sure in rare cases.
    #[doc(hidden)]
    fn of_pair(high: f64, low: f64) -> Attempt<Self::Wide>;
    /// Rounds an exact sum, if it fits.
    #[doc(hidden)]
    fn of_exact(sum: Wide) -> Option<Self::Wide>;

    /// Converts to the type of a sum, which is exact.
    #[doc(hidden)]
    fn wide(self) -> Self::Wide;
    /// Adds two numbers. It panics if integers overflow.
    #[doc(hidden)]
    fn plus(self, other: Self) -> Self;

    /// A key and a sign bit. Keys are in the numbers' order, or in its reverse if `GREATEST`, but a NaN
    /// has the least key either way. Both zeros have one key, and only the sign bit tells them apart.
    #[doc(hidden)]
    fn key<const GREATEST: bool>(self) -> [u64; 2];
    /// The inverse of [`key`](Self::key). A key of `u64::MAX` gives the number that any other would beat.
    #[doc(hidden)]
    fn of_key<const GREATEST: bool>(key: u64, sign: u64) -> Self;
}

mod sealed {
    pub trait Number {}
    impl<T: super::Real> Number for T {}
}

/// Whether a type is `f32`, the product of two of which fits in an `f64`'s 53 bits.
pub const fn is_single<T: Real>() -> bool {
    2 * T::PRECISION <= f64::PRECISION
}

/// Adds `x` to the terms `FROM..TO` of a float's accumulator. Returns whether no error is left over.
#[inline(always)]
pub fn add<const FROM: usize, const TO: usize>(terms: &mut Terms, mut x: f64) -> bool {
    for word in &mut terms[FROM..TO] {
        let [total, error] = two_sum(f64::from_bits(*word), x);
        (*word, x) = (total.to_bits(), error);
    }
    x == 0.0
}

/// Puts a × b, exactly, into the sink's words from `first` on.
#[inline(never)]
pub fn spill_product(sink: &mut impl Sink, first: usize, a: f64, b: f64) {
    if a.is_finite() && b.is_finite() {
        return spread(&[a, b], |place, amount| sink.add(first + place, amount));
    }
    for (count, occurs) in (DIGITS..).zip(infinities(a * b)) {
        sink.add(first + count, occurs.into());
    }
}

/// Whether a number that is not finite counts as +∞, and whether as −∞. A NaN counts as both.
#[inline(always)]
pub fn infinities(x: f64) -> [bool; 2] {
    [x != f64::NEG_INFINITY, x != f64::INFINITY]
}

/// The sum of terms that include such [`infinities`], if there are any.
#[inline(always)]
pub fn sum_of_infinities(occur: [bool; 2]) -> Option<f64> {
    match occur {
        [false, false] => None,
        [true, false] => Some(f64::INFINITY),
        [false, true] => Some(f64::NEG_INFINITY),
        [true, true] => Some(f64::NAN),
    }
}

const SIGN: u64 = 1 << 63;
/// The key of a NaN, which is under that of every number.
const NAN_KEY: u64 = 0;

impl<T: Real> Number for T {
    type Wide = T;
    const BITS: i32 = T::PRECISION;
    /// The digits, and then the counts of [`infinities`].
    const WORDS: usize = DIGITS + 2;

    #[inline(always)]
    fn add_to(self, terms: &mut Terms) -> bool {
        // Fewer terms are quicker, and these hold all but the rarest sums.
        if is_single::<T>() {
            add::<0, 2>(terms, self.widen())
        } else {
            add::<0, 3>(terms, self.widen())
        }
    }

    #[inline(always)]
    fn merge(terms: &mut Terms, other: Terms) -> bool {
        let mut is_exact = true;
        for term in other {
            is_exact &= add::<0, TERMS>(terms, f64::from_bits(term));
        }
        is_exact
    }

    #[inline(always)]
    fn spill(terms: Terms, first: usize, sink: &mut impl Sink) {
        for term in terms {
            if term != 0 {
                spill_product(sink, first, f64::from_bits(term), 1.0);
            }
        }
    }

    #[inline(always)]
    fn alone(self) -> Terms {
        [self.widen().to_bits(), 0, 0, 0]
    }

    fn total(words: &[i128]) -> Option<T> {
        // A word may have outgrown its digit of 32 bits, so the excess is carried into the next.
        let (mut digits, mut carry) = (Digits::default(), 0);
        for (place, word) in words[..DIGITS - 2].iter().enumerate() {
            carry += word;
            digits.add(place, (carry & 0xffff_ffff) as i64);
            carry >>= 32;
        }
        digits.add(DIGITS - 2, carry as i64);
        let special = sum_of_infinities([0, 1].map(|count| words[DIGITS + count] > 0));
        Some(special.map_or_else(|| digits.total().rounded(), T::nearest).canonical())
    }

    #[inline(always)]
    fn binary(self) -> Result<Binary, f64> {
        let (bits, unused) = (self.widen().to_bits(), 53 - T::PRECISION);
        let (field, fraction) = ((bits >> 52) as i32 & 0x7ff, bits & ((1 << 52) - 1));
        let binary = Binary {
            significand: (fraction | u64::from(field != 0) << 52) >> unused,
            exponent: field.max(1) - 1075 + unused,
            is_negative: bits >= SIGN,
        };
        if field == 0x7ff { Err(self.widen()) } else { Ok(binary) }
    }

    #[inline(always)]
    fn of_pair(high: f64, low: f64) -> Attempt<T> {
        // A narrower type would be rounded twice.
        Attempt { value: T::nearest(high), sure: !is_single::<T>() | (low == 0.0) }
    }

    fn of_exact(sum: Wide) -> Option<T> {
        Some(sum.rounded())
    }

    #[inline(always)]
    fn wide(self) -> T {
        self
    }

    #[inline(always)]
    fn plus(self, other: T) -> T {
        self + other
    }

    #[inline(always)]
    fn key<const GREATEST: bool>(self) -> [u64; 2] {
        let (size, sign) = (self.widen().to_bits() & !SIGN, self.widen().to_bits() >> 63);
        let key = if (sign == 1) != GREATEST { SIGN - size } else { SIGN + size };
        [if size > f64::INFINITY.to_bits() { NAN_KEY } else { key }, sign]
    }

    fn of_key<const GREATEST: bool>(key: u64, sign: u64) -> T {
        let number = match key {
            NAN_KEY => f64::NAN,
            u64::MAX if GREATEST => f64::NEG_INFINITY,
            u64::MAX => f64::INFINITY,
            _ => f64::from_bits(key.abs_diff(SIGN) | sign << 63),
        };
        T::nearest(number).canonical()
    }
}

macro_rules! integers {
    ($wide:ident: $($type:ident)*) => {$(
        impl sealed::Number for $type {}

        impl Number for $type {
            type Wide = $wide;
            const BITS: i32 = 64;
            const WORDS: usize = 2;

            #[inline(always)]
            fn add_to(self, terms: &mut Terms) -> bool {
                Self::merge(terms, self.alone())
            }

            #[inline(always)]
            fn merge(terms: &mut Terms, other: Terms) -> bool {
                terms[0] = terms[0].wrapping_add(other[0]);
                terms[1] = terms[1].wrapping_add(other[1]);
                true
            }

            #[inline(always)]
            fn spill(terms: Terms, first: usize, sink: &mut impl Sink) {
                sink.add(first, terms[0] as i64);
                sink.add(first + 1, terms[1] as i64);
            }

            #[inline(always)]
            fn alone(self) -> Terms {
                [self.wide() as u64 & 0xffff_ffff, (self.wide() >> 32) as u64, 0, 0]
            }

            fn total(words: &[i128]) -> Option<$wide> {
                (words[0] + (words[1] << 32)).try_into().ok()
            }

            #[inline(always)]
            fn binary(self) -> Result<Binary, f64> {
                let significand = self.wide().abs_diff(0);
                Ok(Binary { significand, exponent: 0, is_negative: i128::from(self) < 0 })
            }

            #[inline(always)]
            fn of_pair(high: f64, low: f64) -> Attempt<$wide> {
                Attempt { value: high as $wide, sure: (low == 0.0) & (high.abs() < (SIGN as f64)) }
            }

            fn of_exact(sum: Wide) -> Option<$wide> {
                sum.whole()?.try_into().ok()
            }

            #[inline(always)]
            fn wide(self) -> $wide {
                self.into()
            }

            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self.checked_add(other).expect("the running sum overflows")
            }

            #[inline(always)]
            fn key<const GREATEST: bool>(self) -> [u64; 2] {
                [self.wide().abs_diff(if GREATEST { Self::MAX } else { Self::MIN }.into()), 0]
            }

            fn of_key<const GREATEST: bool>(key: u64, _: u64) -> Self {
                // A narrow type takes the low bits of `u64::MAX`, which are its own greatest key.
                if GREATEST { Self::MAX.wrapping_sub(key as Self) } else { Self::MIN.wrapping_add(key as Self) }
            }
        }
    )*};
}
integers!(u64: u8 u16 u32 u64);
integers!(i64: i8 i16 i32 i64);

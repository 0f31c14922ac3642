//! A fixed-point number wide enough for any sum of products of up to four `f64`s.

use super::Divisor;
use crate::math::{power_of_two, scale};
use crate::real::Real;

/// The number of digits in the accumulator. Digit k has the weight 2^(32 k − 4320), so they cover
/// 2^±4320; a product of four `f64`s is below 2⁴⁰⁹⁶. Each is stored in an `i64`, so 2³¹ additions can be
/// made before any carry is propagated.
pub const DIGITS: usize = 270;
/// The lowest bit of a product of four `f64`s is 2^(−4 × 1074). This is 4296 rounded up to whole digits.
const BIAS: i32 = 4320;

/// Splits the exact product of up to four finite factors into digits, and calls `add(index, amount)` for
/// each that is not zero.
#[inline(always)]
pub fn spread(factors: &[f64], mut add: impl FnMut(usize, i64)) {
    let (mut limbs, mut position, mut negative) = ([1, 0, 0, 0], BIAS, false);
    for factor in factors {
        let (field, fraction) =
            ((factor.to_bits() >> 52) as i32 & 0x7ff, factor.to_bits() & ((1 << 52) - 1));
        let (significand, mut carry) = (fraction | u64::from(field != 0) << 52, 0);
        for limb in &mut limbs {
            (*limb, carry) = significand.carrying_mul(*limb, carry);
        }
        position += field.max(1) - 1075;
        negative ^= factor.is_sign_negative();
    }
    for (first, limb) in (position as usize / 32..).step_by(2).zip(limbs) {
        let shifted = u128::from(limb) << (position % 32);
        for k in 0..3 {
            let amount = i64::from((shifted >> (32 * k)) as u32);
            if amount != 0 {
                add(first + k, if negative { -amount } else { amount });
            }
        }
    }
}

/// A long (Kulisch) accumulator, which holds a sum of products exactly.
pub struct Digits {
    digits: [i64; DIGITS],
    /// The digits outside `first..end` are zero.
    first: usize,
    end: usize,
}

impl Default for Digits {
    #[inline(always)]
    fn default() -> Self {
        Self { digits: [0; DIGITS], first: DIGITS, end: 0 }
    }
}

impl Digits {
    /// Adds an amount to one digit.
    #[inline(always)]
    pub fn add(&mut self, place: usize, amount: i64) {
        self.digits[place] += amount;
        (self.first, self.end) = (self.first.min(place), self.end.max(place + 1));
    }

    /// Adds the product of up to four finite factors.
    #[inline(never)]
    pub fn add_product(&mut self, factors: &[f64]) {
        spread(factors, |place, amount| self.add(place, amount));
    }

    /// Propagates the carries, and returns the leading bits of the sum. Add nothing afterwards: the digits
    /// are left holding the sum's magnitude.
    #[inline(never)]
    pub fn total(&mut self) -> Wide {
        let end = DIGITS.min(self.end + 2);
        let Some(digits) = self.digits.get_mut(self.first..end) else { return Wide::ZERO };
        Wide::of_digits(digits, 32 * self.first as i32 - BIAS)
    }
}

/// A floating-point number with an `i32` exponent and at least 97 significant bits. Its lowest bit is a
/// sticky bit, which is set if any discarded bit was.
#[derive(Clone, Copy)]
pub struct Wide {
    bits: u128,
    /// The exponent of the top bit, which is set unless the number is zero.
    exponent: i32,
    negative: bool,
}

impl Wide {
    const ZERO: Self = Self { bits: 0, exponent: 0, negative: false };

    /// The leading bits of a sum of digits, of which digit k has the weight 2^(32 k + `lowest`). The last two
    /// must be zero, to take the carries. The digits are left holding the sum's magnitude.
    #[inline(always)]
    pub(crate) fn of_digits(digits: &mut [i64], lowest: i32) -> Self {
        let negative = digits.iter().fold(0, |carry, digit| (carry + digit) >> 32) < 0;
        let mut carry = 0;
        for digit in digits.iter_mut() {
            carry += if negative { -*digit } else { *digit };
            (*digit, carry) = (carry & 0xffff_ffff, carry >> 32);
        }
        let Some(top) = digits.iter().rposition(|&digit| digit != 0) else { return Self::ZERO };
        let digit = |down: usize| top.checked_sub(down).map_or(0, |place| digits[place] as u128);
        let bits = digit(0) << 96 | digit(1) << 64 | digit(2) << 32 | digit(3);
        let sticky = digits[..top.saturating_sub(3)].iter().any(|&digit| digit != 0);
        let exponent = 32 * top as i32 + 31 - bits.leading_zeros() as i32 + lowest;
        Self { bits: bits << bits.leading_zeros() | u128::from(sticky), exponent, negative }
    }

    /// The value of a whole number, if it is under 2⁶⁴ in size.
    pub(crate) fn whole(self) -> Option<i128> {
        let size = (self.exponent < 64).then(|| (self.bits >> (127 - self.exponent)) as i128)?;
        Some(if self.negative { -size } else { size })
    }

    /// Whether the number is exactly zero.
    pub fn is_zero(self) -> bool {
        self.bits == 0
    }

    fn signed(self, size: f64) -> f64 {
        if self.negative { -size } else { size }
    }

    /// Rounds to the nearest `T`, with ties to even. An exact zero is +0.
    pub fn rounded<T: Real>(self) -> T {
        let kept = T::PRECISION.min(self.exponent - T::LEAST_EXPONENT + 1);
        let Ok(shift) = u32::try_from(kept) else { return T::nearest(self.signed(0.0)) };
        let (whole, rest) = (self.bits.unbounded_shr(128 - shift) as u64, self.bits << shift);
        let up = rest > 1 << 127 || (rest == 1 << 127 && whole & 1 == 1);
        T::nearest(self.signed(scale((whole + u64::from(up)) as f64, self.exponent + 1 - kept)))
    }

    /// Computes `self / divisor` × 2^`shift`, within 1 ULP. The divisor must not be zero.
    #[inline(never)]
    pub fn over(self, divisor: Self, shift: i32) -> f64 {
        let parts = |wide: Self| {
            let [high, low] =
                [(wide.bits >> 75) as u64, (wide.bits >> 22) as u64 & ((1 << 53) - 1)];
            [wide.signed(high as f64), wide.signed(low as f64 * power_of_two(-53))]
        };
        scale(
            Divisor::new(parts(divisor)).divide(parts(self)) + 0.0,
            self.exponent - divisor.exponent + shift,
        )
    }
}

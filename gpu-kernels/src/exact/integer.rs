//! Integers wider than `i128`.

use super::Ring;
use crate::shared::Shared;
use core::fmt;

/// An integer in two's complement, least significant limb first.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Integer<const LIMBS: usize>([u64; LIMBS]);

impl<const LIMBS: usize> Shared for Integer<LIMBS> {
    #[inline(always)]
    fn canonical(self) -> Self {
        self
    }
}

/// Arithmetic is modulo 2^(64 `LIMBS`), which is exact for a result that fits.
impl<const LIMBS: usize> Ring<i64> for Integer<LIMBS> {
    #[inline(always)]
    fn of(a: i64) -> Self {
        let mut limbs = [(a >> 63) as u64; LIMBS];
        limbs[0] = a as u64;
        Self(limbs)
    }

    #[inline(always)]
    fn product(a: i64, b: i64) -> Self {
        let product = i128::from(a) * i128::from(b);
        let mut limbs = [(product >> 127) as u64; LIMBS];
        (limbs[0], limbs[1]) = (product as u64, (product >> 64) as u64);
        Self(limbs)
    }

    /// Multiplies as unsigned. A negative factor is then 2⁶⁴ too large, so `self` × 2⁶⁴ is subtracted.
    #[inline(always)]
    fn times(self, factor: i64) -> Self {
        let (mut product, mut excess, mut carry) = (self, Self::of(0), 0);
        for k in 0..LIMBS {
            let wide = u128::from(self.0[k]) * u128::from(factor as u64) + u128::from(carry);
            (product.0[k], carry) = (wide as u64, (wide >> 64) as u64);
            excess.0[k] = if k > 0 && factor < 0 { self.0[k - 1] } else { 0 };
        }
        product.minus(excess)
    }

    #[inline(always)]
    fn plus(mut self, other: Self) -> Self {
        let mut carry = false;
        for k in 0..LIMBS {
            (self.0[k], carry) = self.0[k].carrying_add(other.0[k], carry);
        }
        self
    }

    #[inline(always)]
    fn minus(mut self, other: Self) -> Self {
        let mut borrow = false;
        for k in 0..LIMBS {
            (self.0[k], borrow) = self.0[k].borrowing_sub(other.0[k], borrow);
        }
        self
    }

    #[inline(always)]
    fn negated(self) -> Self {
        Self::of(0).minus(self)
    }
}

impl<const LIMBS: usize> Integer<LIMBS> {
    /// Converts to an `i64`, if the value fits.
    pub fn to_i64(self) -> Option<i64> {
        (self == Self::of(self.0[0] as i64)).then_some(self.0[0] as i64)
    }
}

/// Prints every decimal digit.
impl<const LIMBS: usize> fmt::Display for Integer<LIMBS> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        const GROUP: u128 = 10u128.pow(18);
        if let Some(small) = self.to_i64() {
            return write!(f, "{small}");
        }
        let negative = (self.0[LIMBS - 1] as i64) < 0;
        let (mut above, mut rest) = (if negative { self.negated() } else { *self }, 0);
        for limb in above.0.iter_mut().rev() {
            let part = rest << 64 | u128::from(*limb);
            (*limb, rest) = ((part / GROUP) as u64, part % GROUP);
        }
        write!(f, "{}{above}{rest:018}", if negative { "-" } else { "" })
    }
}

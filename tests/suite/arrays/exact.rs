//! Exact arithmetic on big integers, as the oracle.

use num_bigint::{BigInt, Sign};
use samebits::kernels::real::Real;
use std::ops::{Add, Mul, Neg, Sub};

/// An integer times a power of two.
#[derive(Clone, Debug)]
pub struct Exact(pub BigInt, pub i64);

impl Exact {
    pub fn of<T: Real>(x: T) -> Self {
        let (mut x, mut exponent) = (x.widen(), 0);
        assert!(x.is_finite());
        while x.fract() != 0.0 {
            (x, exponent) = (x * 256.0, exponent - 8);
        }
        while x.abs() > 1e30 {
            (x, exponent) = (x / 256.0, exponent + 8);
        }
        Self((x as i128).into(), exponent)
    }

    pub fn power(exponent: i64) -> Self {
        Self(1.into(), exponent)
    }

    pub fn is_zero(&self) -> bool {
        self.0.sign() == Sign::NoSign
    }

    pub fn is_negative(&self) -> bool {
        self.0.sign() == Sign::Minus
    }

    pub fn abs(self) -> Self {
        if self.is_negative() { -self } else { self }
    }

    pub fn exceeds(&self, other: &Self) -> bool {
        (other.clone() - self.clone()).is_negative()
    }

    /// Whether `got` is within `halves` halves of an ULP of this over a divisor. A tie must be even.
    pub fn over_is_near<T: Real>(&self, divisor: &Self, got: T, halves: i64) -> bool {
        let (over, under) = (self.clone().abs(), divisor.clone().abs());
        let rough = over.0.bits() as i64 + over.1 - under.0.bits() as i64 - under.1;
        let exponent = rough - i64::from((under.clone() * Self::power(rough)).exceeds(&over));
        let last = if over.is_zero() { i64::MIN } else { exponent + 1 - i64::from(T::PRECISION) };
        let last = last.max(T::LEAST_EXPONENT.into());
        let (got, beyond) = (got.widen(), super::top::<T>() + 1);
        if got.is_nan()
            || (!over.is_zero()
                && got.is_sign_negative() != (self.is_negative() != divisor.is_negative()))
        {
            return false;
        } else if !over.is_zero() && exponent >= beyond {
            return got.is_infinite();
        }
        let size = if got.is_infinite() { Self::power(beyond) } else { Self::of(got.abs()) };
        let (miss, allowed) =
            ((size.clone() * under.clone() - over).abs(), under * Self(halves.into(), last - 1));
        let is_even = || size.is_zero() || size.0.trailing_zeros().unwrap() as i64 + size.1 > last;
        allowed.exceeds(&miss) || (!miss.exceeds(&allowed) && (halves > 1 || is_even()))
    }

    pub fn rounds_to<T: Real>(&self, got: T) -> bool {
        self.over_is_near(&Self::power(0), got, 1)
    }
}

impl Add for Exact {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let least = self.1.min(other.1);
        Self((self.0 << (self.1 - least)) + (other.0 << (other.1 - least)), least)
    }
}

impl Neg for Exact {
    type Output = Self;

    fn neg(self) -> Self {
        Self(-self.0, self.1)
    }
}

impl Sub for Exact {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Exact {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self(self.0 * other.0, self.1 + other.1)
    }
}

impl std::iter::Sum for Exact {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self(0.into(), 0), Add::add)
    }
}

/// The signed determinant without one row and one column.
pub fn cofactor(matrix: &[Vec<Exact>], row: usize, column: usize) -> Exact {
    let mut minor = matrix.to_vec();
    minor.remove(row);
    minor.iter_mut().for_each(|row| drop(row.remove(column)));
    if (row + column).is_multiple_of(2) { det(&minor) } else { -det(&minor) }
}

pub fn det(matrix: &[Vec<Exact>]) -> Exact {
    let term = |row: usize| matrix[row][0].clone() * cofactor(matrix, row, 0);
    if matrix.is_empty() { Exact::power(0) } else { (0..matrix.len()).map(term).sum() }
}

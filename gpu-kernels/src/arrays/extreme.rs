//! The least or greatest element, and where it first is.

use crate::kernel::{Args, Attempt, Entry, Kernel, entries};
use crate::math::negate_if;
use crate::real::Real;
use crate::shapes::fold::{Fold, Running, Sealed, Sink};
use core::marker::PhantomData;

/// As in NumPy, the first NaN wins, and −0 ties with +0. A running result is a key and a tag.
pub struct Extreme<T, const GREATEST: bool>(PhantomData<T>);
entries!(fold in "reduce": Extreme<f32, false> as min_f32, Extreme<f32, true> as max_f32, Extreme<f64, false> as min_f64, Extreme<f64, true> as max_f64);

const SIGN: u64 = 1 << 63;

impl<T: Real, const GREATEST: bool> Extreme<T, GREATEST> {
    /// A key that is least for the winner, and a tag of the index and the sign.
    #[inline(always)]
    fn rank(index: u64, x: T) -> [u64; 2] {
        let bits = x.widen().to_bits();
        let (size, negative) = (bits & !SIGN, bits >> 63);
        let key = if (negative == 1) != GREATEST { SIGN - size } else { SIGN + size };
        [if size > f64::INFINITY.to_bits() { 0 } else { key }, index << 1 | negative]
    }

    /// The index and value of the winner, from what the sink was offered. Either kind gives the same.
    pub fn winner([key, tag]: [u64; 2]) -> (u64, T) {
        (
            tag >> 1,
            T::nearest(if key == 0 {
                f64::NAN
            } else {
                negate_if(tag & 1 == 1, f64::from_bits(key.abs_diff(SIGN)))
            })
            .canonical(),
        )
    }
}

impl<T, const GREATEST: bool> Kernel for Extreme<T, GREATEST>
where
    Self: Entry,
{
    type Params = ();
    type Tables = ();
}

impl<T: Real, const GREATEST: bool> Fold for Extreme<T, GREATEST>
where
    Self: Entry,
{
    type Left = T;
    type Right = ();
    const START: Running = [u64::MAX, u64::MAX, 0, 0, 0, 0, 0, 0];

    #[inline(always)]
    fn is_order_free(_: Sealed) -> bool {
        true
    }

    #[inline(always)]
    fn add(_: &Args<Self>, mut running: Running, index: u64, x: T, _: ()) -> Attempt<Running> {
        let [key, tag] = Self::rank(index, x);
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
    fn spill_item(_: &Args<Self>, index: u64, x: T, _: (), sink: &mut impl Sink) {
        sink.offer(Self::rank(index, x));
    }
}

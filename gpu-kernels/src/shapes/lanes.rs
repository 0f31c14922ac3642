//! Loops over a tile of 32 columns on the CPU, written so that the compiler vectorises them.

use super::map_reduce::TILE;

/// The length of each loop: one lane for each column of a tile.
pub const LANES: usize = TILE as usize;

/// Fills `$values` with a kernel function's quick form. Then, for each lane that is `$wanted` and whose
/// result was not sure, calls the careful form. See [`Attempt`](crate::kernel::Attempt).
macro_rules! fill {
    ($values:expr, |$i:ident| $kernel:ident::$function:ident($($argument:expr),*), if $wanted:expr) => {{
        let mut redo = [false; LANES];
        for ($i, (value, redo)) in $values.iter_mut().zip(&mut redo).enumerate() {
            let quick = $kernel::$function::<false>($($argument),*);
            *value = quick.value;
            *redo = !quick.sure & $wanted;
        }
        if redo != [false; LANES] {
            for ($i, value) in $values.iter_mut().enumerate() {
                if redo[$i] {
                    *value = $kernel::$function::<true>($($argument),*).value;
                }
            }
        }
    }};
}
pub(super) use fill;

/// A bit mask with a bit set for each lane whose value passes a test.
#[inline(always)]
pub fn mask<T: Copy>(values: &[T; LANES], passes: impl Fn(T) -> bool) -> u32 {
    let mut bits = 0;
    for (i, &value) in values.iter().enumerate() {
        bits |= u64::from(passes(value)) << i;
    }
    bits as u32
}

/// The positions of the set bits, lowest first.
#[inline(always)]
pub fn ones(mut bits: u128) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let place = (bits != 0).then_some(bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        place
    })
}

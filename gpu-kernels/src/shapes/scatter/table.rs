//! The fixed-point sums of a scatter.
//!
//! A sum has *limbs* of 64 bits, and each limb is a pair of `i64`s that add up the halves of the terms'
//! limbs. Terms can thus be added with no carries. A term falls in two limbs at most, and the host places
//! the window so that most fall in just one. The same limb of all the sums is one *plane*, so the planes
//! that few terms reach take no room in the caches.

use crate::exact::{Wide, two_sum};
use crate::kernel::RawSlice;
use crate::math::power_of_two;
use crate::reduce::{Binary, Number, Summable, add, infinities, sum_of_infinities};
use crate::shared;
use bytemuck::Zeroable;
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The number of bits in a limb.
pub const LIMB_BITS: i32 = 64;
/// The most terms between carries. Each adds under 2³² to a word, which so stays within an `i64`, even
/// when the copies are merged.
pub const MOST_TERMS: usize = 1 << 30;
/// The most limbs in a window: 33 span every `f64`, and the rest are for alignment, margins and carries.
const MOST_LIMBS: usize = 38;

/// The words before the planes, which start with those that [`Seen`] is read from.
pub const HEADER_WORDS: usize = 16;
/// The words that hold how far the greatest exponent is above `i32::MIN`, and the least below `i32::MAX`.
const EXPONENTS: [usize; 2] = [0, 1];
/// The word that is set by a term which is not finite.
const HAS_INFINITIES: usize = 2;
/// The word that is set by a sum of integers which does not fit in its type.
const HAS_OVERFLOWED: usize = 3;

/// The layout of the sums of a range of cells.
#[shared(bytes = 64)]
pub struct Table {
    /// The header, then a plane that counts +∞ and −∞, and then a plane for each limb. Each plane holds
    /// every copy's slots. All start as zeros.
    pub words: RawSlice,
    /// The first cell, and the one after the last. Terms for other cells are left out.
    pub cells: [u64; 2],
    /// The distance between copies, in slots. There is a slot for each number in each cell.
    pub stride: u64,
    /// The number of copies of the sums, which threads add to apart.
    pub copies: u32,
    /// The exponent of the lowest bit of the first limb.
    pub origin: i32,
    /// A term is left out unless its exponent is at least `origin`, and under `origin + reach`.
    pub reach: u32,
    /// The first limb to carry or round, and the one after the last.
    pub limbs: [u32; 2],
    /// Whether rounding must look at the plane of infinities: 0 or 1.
    pub has_infinities: u32,
}

/// What the terms were found to be, including those that were left out.
#[derive(Clone, Copy)]
pub struct Seen {
    /// The least and the greatest exponent of the lowest bit of a term, if any was finite and not zero.
    pub exponents: Option<[i32; 2]>,
    /// Whether any term was not finite.
    pub has_infinities: bool,
    /// Whether rounding met a sum of integers that does not fit in its type.
    pub has_overflowed: bool,
}

impl Seen {
    /// Reads a table's header.
    pub fn of(header: &[u64; HEADER_WORDS]) -> Self {
        let [above, below] = EXPONENTS.map(|word| header[word] as u32);
        let exponents =
            [i32::MAX.wrapping_sub_unsigned(below), i32::MIN.wrapping_add_unsigned(above)];
        Self {
            exponents: (above != 0).then_some(exponents),
            has_infinities: header[HAS_INFINITIES] != 0,
            has_overflowed: header[HAS_OVERFLOWED] != 0,
        }
    }
}

/// One thread's view of a table.
pub struct Sums<'a> {
    table: Table,
    header: &'a [AtomicU64],
    pairs: &'a [[AtomicU64; 2]],
    /// The least and the greatest exponent among this thread's terms.
    exponents: [i32; 2],
}

impl Table {
    /// # Safety
    ///
    /// `words` must be live for `'a`, and be used meanwhile only through atomics.
    #[inline(always)]
    pub(super) unsafe fn sums<'a>(&self) -> Sums<'a> {
        // SAFETY: the caller promises live words, which nothing uses but atomics.
        let (header, planes) = unsafe { self.words.get::<AtomicU64>() }.split_at(HEADER_WORDS);
        Sums { table: *self, header, pairs: planes.as_chunks().0, exponents: [i32::MAX, i32::MIN] }
    }
}

/// Adds to a word. On the CPU no other thread uses its copy of the table, so it needs no locked instruction.
#[inline(always)]
fn add_to_word<const ON_GPU: bool>(word: &AtomicU64, amount: u64) {
    #[cfg(target_arch = "nvptx64")]
    if ON_GPU {
        if amount != 0 {
            // SAFETY: `atomic_add` needs global memory, and the host allocated the table there.
            unsafe { crate::device::atomic_add(word, amount) }
        }
        return;
    }
    word.store(word.load(Relaxed).wrapping_add(amount), Relaxed);
}

impl Sums<'_> {
    /// The two words of a slot in one plane and one copy. Limb k is in plane k + 1.
    #[inline(always)]
    fn pair(&self, plane: u32, copy: u32, slot: usize) -> &[AtomicU64; 2] {
        &self.pairs[(plane * self.table.copies + copy) as usize * self.table.stride as usize + slot]
    }

    /// Adds a term to a cell, in one copy of the table.
    #[inline(always)]
    pub fn add<A: Summable, const ON_GPU: bool>(&mut self, copy: u32, cell: u64, amount: A) {
        let place = cell.wrapping_sub(self.table.cells[0]);
        let is_own = place < self.table.cells[1] - self.table.cells[0];
        for (part, number) in amount.numbers().iter().enumerate() {
            let slot = (place as usize).wrapping_mul(A::PARTS).wrapping_add(part);
            match number.binary() {
                Ok(Binary { significand: 0, .. }) => {}
                Ok(term) => {
                    let [least, greatest] = self.exponents;
                    self.exponents = [least.min(term.exponent), greatest.max(term.exponent)];
                    let shift = (term.exponent - self.table.origin) as u32;
                    if is_own & (shift < self.table.reach) {
                        self.add_finite::<ON_GPU>(copy, slot, shift, term);
                    }
                }
                Err(x) if is_own => {
                    self.header[HAS_INFINITIES].store(1, Relaxed);
                    for (word, occurs) in self.pair(0, copy, slot).iter().zip(infinities(x)) {
                        if occurs {
                            word.store(1, Relaxed);
                        }
                    }
                }
                Err(_) => {}
            }
        }
    }

    /// Adds a term whose lowest bit is `shift` places above the origin.
    #[inline(always)]
    fn add_finite<const ON_GPU: bool>(&self, copy: u32, slot: usize, shift: u32, term: Binary) {
        let (limb, shift) = (shift / LIMB_BITS as u32, shift % LIMB_BITS as u32);
        let sign = u64::from(term.is_negative).wrapping_neg();
        let add_limb = |limb: u32, bits: u64| {
            let [low, high] = self.pair(limb + 1, copy, slot);
            add_to_word::<ON_GPU>(low, ((bits & 0xffff_ffff) ^ sign).wrapping_sub(sign));
            add_to_word::<ON_GPU>(high, ((bits >> 32) ^ sign).wrapping_sub(sign));
        };
        add_limb(limb, term.significand << shift);
        let above = term.significand >> 1 >> (63 - shift);
        if above != 0 {
            add_limb(limb + 1, above);
        }
    }

    /// Adds this thread's range of exponents to the header.
    #[inline(always)]
    pub fn report(&self) {
        let [least, greatest] = self.exponents;
        let distances = [greatest.abs_diff(i32::MIN), least.abs_diff(i32::MAX)];
        for (word, distance) in EXPONENTS.into_iter().zip(distances) {
            if self.header[word].load(Relaxed) < distance.into() {
                self.header[word].fetch_max(distance.into(), Relaxed);
            }
        }
    }

    /// Passes on a slot's carries, in each copy. The last word keeps what reaches it.
    #[inline(always)]
    pub fn carry(&self, slot: usize) {
        let [first, end] = self.table.limbs;
        for copy in 0..self.table.copies {
            let mut carry = 0;
            for word in (first..end).flat_map(|limb| self.pair(limb + 1, copy, slot)) {
                carry += word.load(Relaxed) as i64;
                word.store(carry as u64 & 0xffff_ffff, Relaxed);
                carry >>= 32;
            }
            add_to_word::<false>(&self.pair(end, copy, slot)[1], (carry << 32) as u64);
        }
    }

    /// The sum of a slot's words in one plane, over all the copies.
    #[inline(always)]
    fn merged(&self, plane: u32, slot: usize) -> [i64; 2] {
        let first = (plane * self.table.copies) as usize * self.table.stride as usize + slot;
        let mut sums = [0; 2];
        for copy in 0..self.table.copies as usize {
            let pair = &self.pairs[first + copy * self.table.stride as usize];
            // SAFETY: rounding is a phase of its own, in which nothing writes the planes. Unlike atomic
            // loads, these can be reordered, and so be in flight together.
            let [low, high] = pair.each_ref().map(|word| unsafe { word.as_ptr().read() } as i64);
            sums = [sums[0] + low, sums[1] + high];
        }
        sums
    }

    /// A slot's sum, correctly rounded. An exact zero is +0.
    #[inline(always)]
    pub fn rounded<N: Number>(&self, slot: usize) -> N::Wide {
        if self.table.has_infinities != 0
            && let Some(sum) = sum_of_infinities(self.merged(0, slot).map(|count| count != 0))
        {
            return N::of_pair(sum, 0.0).value;
        }
        // Two floats nearly always hold the sum exactly.
        let (mut terms, mut is_exact) = ([0; _], true);
        for limb in self.table.limbs[0]..self.table.limbs[1] {
            let (halves, lowest) =
                (self.merged(limb + 1, slot), self.table.origin + LIMB_BITS * limb as i32);
            if halves != [0; 2] {
                // Within these exponents, nothing here underflows or overflows.
                let exponent = lowest.clamp(-1000, 900);
                is_exact &= exponent == lowest;
                for (half, exponent) in halves.into_iter().zip([exponent, exponent + 32]) {
                    is_exact &= half.unsigned_abs() < 1 << 53;
                    is_exact &= add::<0, 2>(&mut terms, half as f64 * power_of_two(exponent));
                }
            }
        }
        let [high, low] = two_sum(f64::from_bits(terms[0]), f64::from_bits(terms[1]));
        let quick = N::of_pair(high, low);
        if quick.sure & is_exact { quick.value } else { self.rounded_from_digits::<N>(slot) }
    }

    #[inline(always)]
    fn rounded_from_digits<N: Number>(&self, slot: usize) -> N::Wide {
        let [first, end] = self.table.limbs;
        let mut digits = [[0; 2]; MOST_LIMBS + 1];
        let digits = &mut digits[..(end - first) as usize + 1];
        for (limb, halves) in (first..end).zip(&mut *digits) {
            *halves = self.merged(limb + 1, slot);
        }
        let sum = Wide::of_digits(
            digits.as_flattened_mut(),
            self.table.origin + LIMB_BITS * first as i32,
        );
        N::of_exact(sum).unwrap_or_else(|| {
            self.header[HAS_OVERFLOWED].store(1, Relaxed);
            Zeroable::zeroed()
        })
    }
}

//! The fixed-point sums of a scatter.
//!
//! A sum has *limbs* of 64 bits, and each limb is a pair of `i64`s that add up the halves of the terms'
//! limbs. Terms can thus be added with no carries. A term falls in two limbs at most, and the host places
//! the window so that most fall in just one, the *main* limb. The same limb of all the sums is one
//! *plane*, so the planes that few terms reach take no room in the caches.

use crate::exact::{Wide, two_sum};
use crate::kernel::RawSlice;
use crate::math::power_of_two;
use crate::reduce::{Binary, Number, add, infinities, sum_of_infinities};
use crate::shared;
use crate::shared::Shared;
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
#[shared(bytes = 72)]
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
    /// The limb that most terms fall wholly within, which they reach by a shorter path.
    pub main_limb: u32,
    /// Whether rounding must look at the plane of infinities: 0 or 1.
    pub has_infinities: u64,
}

/// What the terms were found to be, including those that were left out, but not those that were added to
/// the main limb alone.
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
    /// The copy that this thread adds to.
    copy: u32,
    /// The pairs from the start of that copy of the main limb.
    main: &'a [[AtomicU64; 2]],
    /// The least and the greatest exponent among this thread's terms, of those that [`Seen`] covers.
    exponents: [i32; 2],
}

impl Table {
    /// # Safety
    ///
    /// `words` must be live for `'a`, and be used meanwhile only through atomics. `copy` is the one to add to.
    #[inline(always)]
    pub(super) unsafe fn sums<'a>(&self, copy: u32) -> Sums<'a> {
        // SAFETY: the caller promises live words, which nothing uses but atomics.
        let (header, planes) = unsafe { self.words.get::<AtomicU64>() }.split_at(HEADER_WORDS);
        let (pairs, exponents) = (planes.as_chunks().0, [i32::MAX, i32::MIN]);
        let main = &pairs[self.first_pair(self.main_limb + 1, copy)..];
        Sums { table: *self, header, pairs, copy, main, exponents }
    }

    /// The index of the first slot of one copy in one plane. Limb k is in plane k + 1.
    #[inline(always)]
    fn first_pair(&self, plane: u32, copy: u32) -> usize {
        (plane * self.copies + copy) as usize * self.stride as usize
    }
}

/// What a number adds to the main limb.
#[derive(Clone, Copy)]
pub struct MainTerm {
    /// It is `usize::MAX` for a number that does not belong there.
    pub slot: usize,
    pub halves: [u64; 2],
}

/// The low and the high half of a limb, each with the number's sign.
#[inline(always)]
fn halves(bits: u64, is_negative: bool) -> [u64; 2] {
    let sign = u64::from(is_negative).wrapping_neg();
    [((bits & 0xffff_ffff) ^ sign).wrapping_sub(sign), ((bits >> 32) ^ sign).wrapping_sub(sign)]
}

#[inline(always)]
fn add_to_pair<const ON_GPU: bool>(pair: &[AtomicU64; 2], halves: [u64; 2]) {
    add_to_word::<ON_GPU>(&pair[0], halves[0]);
    add_to_word::<ON_GPU>(&pair[1], halves[1]);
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
    /// The two words of a slot, in one plane and one copy.
    #[inline(always)]
    fn pair(&self, plane: u32, copy: u32, slot: usize) -> &[AtomicU64; 2] {
        &self.pairs[self.table.first_pair(plane, copy) + slot]
    }

    /// The slot of one of a cell's numbers, if the cell is in this table.
    #[inline(always)]
    pub fn slot(&self, cell: u64, parts: usize, part: usize) -> Option<usize> {
        let place = cell.wrapping_sub(self.table.cells[0]);
        let slot = (place as usize).wrapping_mul(parts).wrapping_add(part);
        (place < self.table.cells[1] - self.table.cells[0]).then_some(slot)
    }

    /// Prepares a number for the main limb. It has no branches, so that a loop of it vectorises.
    #[inline(always)]
    pub fn for_main<N: Number>(&self, slot: Option<usize>, number: N) -> MainTerm {
        let is_finite = number.binary().is_ok();
        let term = number.binary().unwrap_or_default();
        let shift =
            (term.exponent - self.table.origin - LIMB_BITS * self.table.main_limb as i32) as u32;
        let fits = is_finite & ((shift <= (LIMB_BITS - N::BITS) as u32) | (term.significand == 0));
        let halves = halves(term.significand.wrapping_shl(shift), term.is_negative);
        MainTerm { slot: slot.filter(|_| fits).unwrap_or(usize::MAX), halves }
    }

    /// Adds a term to the main limb, and returns true, unless it does not belong there.
    #[inline(always)]
    pub fn add_to_main<const ON_GPU: bool>(&self, term: MainTerm) -> bool {
        self.main.get(term.slot).map(|pair| add_to_pair::<ON_GPU>(pair, term.halves)).is_some()
    }

    /// Notes a number of any size and, if it has a slot in this table, adds it there.
    #[inline(always)]
    pub fn add_anywhere<const ON_GPU: bool>(&mut self, slot: Option<usize>, number: impl Number) {
        match (number.binary(), slot) {
            (Ok(Binary { significand: 0, .. }), _) | (Err(_), None) => {}
            (Ok(Binary { significand, exponent, is_negative }), _) => {
                self.exponents = [self.exponents[0].min(exponent), self.exponents[1].max(exponent)];
                let height = (exponent - self.table.origin) as u32;
                let Some(slot) = slot.filter(|_| height < self.table.reach) else { return };
                let (plane, shift) = (height / LIMB_BITS as u32 + 1, height % LIMB_BITS as u32);
                add_to_pair::<ON_GPU>(
                    self.pair(plane, self.copy, slot),
                    halves(significand << shift, is_negative),
                );
                let above = significand >> 1 >> (63 - shift);
                if above != 0 {
                    add_to_pair::<ON_GPU>(
                        self.pair(plane + 1, self.copy, slot),
                        halves(above, is_negative),
                    );
                }
            }
            (Err(x), Some(slot)) => {
                self.header[HAS_INFINITIES].store(1, Relaxed);
                for (word, occurs) in self.pair(0, self.copy, slot).iter().zip(infinities(x)) {
                    if occurs {
                        word.store(1, Relaxed);
                    }
                }
            }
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

    /// The sums over all the copies of the words of `len` slots in one plane, from the slot `first`: first
    /// the low words, and then the high ones.
    #[inline(always)]
    fn merged<const LANES: usize>(
        &self,
        plane: u32,
        first: usize,
        len: usize,
    ) -> [[i64; LANES]; 2] {
        let [mut lows, mut highs] = [[0; LANES]; 2];
        for copy in 0..self.table.copies {
            let pairs = &self.pairs[self.table.first_pair(plane, copy) + first..][..len];
            for ((pair, low), high) in pairs.iter().zip(&mut lows).zip(&mut highs) {
                // SAFETY: rounding is a phase of its own, in which nothing writes the planes. Unlike atomic
                // loads, these can be vectorised, or be in flight together.
                unsafe {
                    *low += pair[0].as_ptr().read() as i64;
                    *high += pair[1].as_ptr().read() as i64;
                }
            }
        }
        [lows, highs]
    }

    /// Writes the correctly rounded sums of up to `LANES` slots, from the slot `first`. An exact zero is +0.
    #[inline(always)]
    pub fn round<N: Number, const LANES: usize>(&self, first: usize, totals: &mut [N::Wide]) {
        // Two floats nearly always hold a sum exactly. The loops over the lanes vectorise.
        let (len, mut is_exact) = (totals.len().min(LANES), [true; LANES]);
        let [mut leading, mut trailing] = [[0; LANES]; 2];
        for limb in self.table.limbs[0]..self.table.limbs[1] {
            let [lows, highs] = self.merged::<LANES>(limb + 1, first, len);
            if lows.iter().zip(&highs).fold(0, |any, (low, high)| any | low | high) == 0 {
                continue;
            }
            // Within these exponents, nothing here underflows or overflows.
            let lowest = self.table.origin + LIMB_BITS * limb as i32;
            let exponent = lowest.clamp(-1000, 900);
            for lane in 0..LANES {
                let (low, high, mut terms) =
                    (lows[lane], highs[lane], [leading[lane], trailing[lane], 0, 0]);
                is_exact[lane] &= ((exponent == lowest) | (low | high == 0))
                    & (low.unsigned_abs() | high.unsigned_abs() < 1 << 53)
                    & add::<0, 2>(&mut terms, low as f64 * power_of_two(exponent))
                    & add::<0, 2>(&mut terms, high as f64 * power_of_two(exponent + 32));
                [leading[lane], trailing[lane], ..] = terms;
            }
        }
        for lane in 0..len {
            let [high, low] =
                two_sum(f64::from_bits(leading[lane]), f64::from_bits(trailing[lane]));
            let quick = N::of_pair(high, low);
            (totals[lane], is_exact[lane]) = (quick.value, is_exact[lane] & quick.sure);
        }
        if self.table.has_infinities != 0 || is_exact != [true; LANES] {
            for lane in 0..len {
                let counts =
                    (self.table.has_infinities != 0).then(|| self.merged(0, first + lane, 1));
                match counts.and_then(|counts| sum_of_infinities(counts.map(|[count]| count != 0)))
                {
                    Some(sum) => totals[lane] = N::of_pair(sum, 0.0).value.canonical(),
                    None if is_exact[lane] => {}
                    None => totals[lane] = self.rounded_from_digits::<N>(first + lane),
                }
            }
        }
    }

    #[inline(always)]
    fn rounded_from_digits<N: Number>(&self, slot: usize) -> N::Wide {
        let [first, end] = self.table.limbs;
        let mut digits = [[0; 2]; MOST_LIMBS + 1];
        let digits = &mut digits[..(end - first) as usize + 1];
        for (limb, halves) in (first..end).zip(&mut *digits) {
            *halves = self.merged(limb + 1, slot, 1).map(|[half]| half);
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

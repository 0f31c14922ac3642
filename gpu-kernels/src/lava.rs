//! SCIARA-fv2, the lava-flow automaton of Spataro and others (2010), with mass conserved.
//!
//! Lava thicker than a limit moves towards a level surface with its lower neighbours, radiates
//! heat, and freezes into new ground. Lengths are metres and temperatures kelvins. Levels are
//! measured from a cell's own ground, so that a high altitude costs no digits.

use crate::kernel::{Attempt, Kernel};
use crate::math::{exp, fma, inverse_cbrt};
use crate::own_entry;
use crate::shapes::stencil::{Fields, Parcel, Seed, Stencil, eight};
use crate::shared;
use core::f64::consts::FRAC_1_SQRT_2;

/// The temperature that marks a border cell. Lava that flows into one is lost from the map.
pub const BORDER: f64 = -1.0;
/// The scale of [`Stencil::weight`], which is the molten thickness in fixed point.
pub const WEIGHT_PER_METRE: f64 = (1u64 << 24) as f64;
/// The cap on a cell's thickness in its weight. A weight is then at most 2³⁷, so a sum overflows only
/// if 2²⁷ cells are this deep.
const MAX_WEIGHED_M: f64 = 8192.0;

/// One cell of the map.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cell {
    /// The altitude, frozen lava included.
    pub ground: f64,
    /// The thickness of molten lava.
    pub molten: f64,
    /// The lava's temperature. Without lava it is 0 where there has never been any, the freezing
    /// temperature where it has frozen, or [`BORDER`].
    pub temperature: f64,
    /// The thickness that has frozen here or, on the border, been lost here.
    pub settled: f64,
    /// One more than the step in which lava first came; 0 if it has not.
    pub reached: f64,
}

impl From<Fields> for Cell {
    #[inline(always)]
    fn from([ground, molten, temperature, settled, reached]: Fields) -> Self {
        Self { ground, molten, temperature, settled, reached }
    }
}

impl From<Cell> for Fields {
    #[inline(always)]
    fn from(cell: Cell) -> Self {
        [cell.ground, cell.molten, cell.temperature, cell.settled, cell.reached]
    }
}

/// A quantity whose logarithm is linear in the temperature.
#[shared(bytes = 16)]
pub struct Rheology {
    /// The quantity's value at the vent's temperature.
    pub at_vent: f64,
    /// The change of its natural logarithm for each kelvin.
    pub slope: f64,
}

/// The model's parameters, converted to the form that the kernel uses.
#[shared(bytes = 64)]
pub struct Rule {
    /// The temperature at a vent.
    pub vent: f64,
    /// The temperature at and below which lava freezes.
    pub freezing: f64,
    /// The relaxation rate: the fraction of the way to a level surface that lava moves in one step.
    /// It is at most 1.
    pub relaxation: Rheology,
    /// The square of the thickness that lava needs to move on the flat. Its slope is not positive.
    pub yield_squared: Rheology,
    /// The radiative cooling coefficient: in one step, 1 / T³ grows by this divided by the thickness.
    pub cooling: f64,
    /// 1 / the area of a cell.
    pub inverse_area: f64,
}

impl Rule {
    #[inline(always)]
    fn at(&self, rheology: Rheology, temperature: f64) -> f64 {
        rheology.at_vent * exp(rheology.slope * (temperature - self.vent))
    }

    /// (h / cos θ)² for a neighbour at some level. Lava moves if this is over the yield's square.
    #[inline(always)]
    fn stress_squared(&self, molten: f64, level: f64) -> f64 {
        let drop = molten - level;
        molten * molten * fma(drop * drop, self.inverse_area, 1.0)
    }

    /// The temperature after radiating for a step, given 1 / the thickness.
    #[inline(always)]
    pub fn cooled(&self, temperature: f64, inverse_thickness: f64) -> f64 {
        let growth =
            fma(self.cooling * temperature * (temperature * temperature), inverse_thickness, 1.0);
        // The cap keeps a vanishing thickness within the domain of `inverse_cbrt`.
        temperature * inverse_cbrt(if growth < 1e30 { growth } else { 1e30 })
    }
}

/// The lesser of two numbers as a plain select, or `b` if either is NaN.
#[inline(always)]
fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

/// The level of each neighbour's surface above the cell's own ground. A diagonal neighbour is √2 times
/// as far away, so the rise of its ground is divided by √2.
#[inline(always)]
fn levels(cell: &Cell, around: &[Fields; 8]) -> [f64; 8] {
    eight(
        #[inline(always)]
        |k| {
            let near = Cell::from(around[k]);
            let rise = near.ground - cell.ground;
            if k < 4 { rise + near.molten } else { fma(rise, FRAC_1_SQRT_2, near.molten) }
        },
    )
}

/// The equilibrium level that a cell's lava would reach if it spread over that cell and its neighbours.
///
/// That is the minimum, over m, of (`molten` + the sum of the m lowest of the nine levels) / m. The
/// published algorithm, which drops the cells above the mean until none is left to drop, reaches the
/// same level but needs a loop.
#[inline(always)]
fn filled_level(molten: f64, [a, b, c, d, e, f, g, h]: [f64; 8]) -> f64 {
    let mut sorted = [a, b, c, d, e, f, g, h, 0.0];
    // A sorting network for nine values.
    macro_rules! order {
        ($($low:literal $high:literal),*) => {$(
            let (x, y) = (sorted[$low], sorted[$high]);
            (sorted[$low], sorted[$high]) = (lesser(x, y), if y < x { x } else { y });
        )*};
    }
    order!(0 3, 1 7, 2 5, 4 8, 0 7, 2 4, 3 8, 5 6, 0 2, 1 3, 4 5, 7 8, 1 4, 3 6, 5 7);
    order!(0 1, 2 4, 3 5, 6 8, 2 3, 4 5, 6 7, 1 2, 3 4, 5 6);
    let (mut sum, mut level) = (molten, f64::INFINITY);
    // The GPU's compiler would leave a loop, with a division in each round.
    macro_rules! means {
        ($($count:literal)*) => {$(
            sum += sorted[$count - 1];
            level = lesser(sum * (1.0 / $count as f64), level);
        )*};
    }
    means!(1 2 3 4 5 6 7 8 9);
    level
}

/// The automaton. A [`Seed`] is the altitude, and 0 or [`BORDER`]; a source's amount is the
/// thickness that a vent adds in each step.
pub struct Lava;
own_entry!(Lava: stencil as lava in "lava");

impl Kernel for Lava {
    type Params = ();
    type Tables = ();
}

impl Stencil for Lava {
    type Rule = Rule;
    /// The temperature, which falls as lava rests.
    const DRIFTING: usize = 2;

    #[inline(always)]
    fn seed([ground, temperature]: Seed) -> Fields {
        Cell { ground, temperature, ..Cell::default() }.into()
    }

    #[inline(always)]
    fn is_alive(cell: Fields) -> bool {
        Cell::from(cell).molten > 0.0
    }

    /// Cooling only stiffens lava, so a cell that cannot flow now cannot flow later unless it is
    /// disturbed. The margin of 1e-6 covers rounding in the temperature and in `exp`.
    #[inline(always)]
    fn stirs(rule: &Rule, cell: Fields, around: &[Fields; 8]) -> bool {
        let cell = Cell::from(cell);
        let [a, b, c, d, e, f, g, h] = levels(&cell, around);
        let lowest = lesser(lesser(lesser(a, b), lesser(c, d)), lesser(lesser(e, f), lesser(g, h)));
        let limit = rule.at(rule.yield_squared, cell.temperature) * (1.0 - 1e-6);
        (lowest < cell.molten) & (rule.stress_squared(cell.molten, lowest) > limit)
    }

    #[inline(always)]
    fn send(rule: &Rule, cell: Fields, around: &[Fields; 8]) -> ([f64; 8], f64) {
        let cell = Cell::from(cell);
        let levels = levels(&cell, around);
        let filled = filled_level(cell.molten, levels);
        let share = rule.at(rule.relaxation, cell.temperature);
        let limit = rule.at(rule.yield_squared, cell.temperature);
        let amounts = eight(
            #[inline(always)]
            |k| {
                let flows =
                    (levels[k] < filled) & (rule.stress_squared(cell.molten, levels[k]) > limit);
                if flows { share * (filled - levels[k]) } else { 0.0 }
            },
        );
        (amounts, cell.temperature)
    }

    #[inline(always)]
    fn settle(rule: &Rule, step: u32, cell: Fields, sent: f64, received: &[Parcel; 8]) -> Fields {
        let cell = Cell::from(cell);
        let (mut inflow, mut warming) = (0.0, 0.0);
        for flow in received {
            inflow += flow.amount;
            warming = fma(flow.amount, flow.label - cell.temperature, warming);
        }
        let total = (cell.molten - sent) + inflow;
        let inverse_thickness = 1.0 / total;
        let cooled =
            rule.cooled(fma(warming, inverse_thickness, cell.temperature), inverse_thickness);

        let (has_lava, inland) = (total > 0.0, cell.temperature != BORDER);
        let stays = has_lava & inland & (cooled > rule.freezing);
        let settling = if has_lava & !stays { total } else { 0.0 };
        let had_lava = inland & (has_lava | (cell.molten > 0.0));
        let without_lava = if had_lava { rule.freezing } else { cell.temperature };
        Fields::from(Cell {
            ground: cell.ground + if inland { settling } else { 0.0 },
            molten: if stays { total } else { 0.0 },
            temperature: if stays { cooled } else { without_lava },
            settled: cell.settled + settling,
            reached: first_reached(&cell, has_lava, step),
        })
    }

    #[inline(always)]
    fn rest(rule: &Rule, cell: Fields) -> Attempt<f64> {
        let Cell { molten, temperature, .. } = cell.into();
        let (cooled, has_lava) = (rule.cooled(temperature, 1.0 / molten), molten > 0.0);
        Attempt {
            value: if has_lava { cooled } else { temperature },
            sure: !has_lava | (cooled > rule.freezing),
        }
    }

    #[inline(always)]
    fn disturbs(before: Fields, after: Fields) -> bool {
        let (before, after) = (Cell::from(before), Cell::from(after));
        (after.molten != before.molten)
            | (after.ground != before.ground)
            | (after.temperature > before.temperature)
    }

    /// Adds a vent's lava. Its cell is held at the vent's temperature even while the amount is zero.
    #[inline(always)]
    fn feed(rule: &Rule, step: u32, cell: Fields, amount: f64) -> Fields {
        let cell = Cell::from(cell);
        let reached = first_reached(&cell, amount > 0.0, step);
        Cell { molten: cell.molten + amount, temperature: rule.vent, reached, ..cell }.into()
    }

    #[inline(always)]
    fn weight(cell: Fields) -> u64 {
        (lesser(Cell::from(cell).molten, MAX_WEIGHED_M) * WEIGHT_PER_METRE) as u64
    }
}

/// The new value of [`Cell::reached`].
#[inline(always)]
fn first_reached(cell: &Cell, has_lava: bool, step: u32) -> f64 {
    if has_lava & (cell.reached == 0.0) { f64::from(step) + 1.0 } else { cell.reached }
}

#[test]
fn the_filled_level_holds_the_thickness() {
    // Every pattern of two heights, which by the zero-one principle is enough to test a sorting network.
    for (pattern, heights) in
        (0..256).flat_map(|pattern| [(pattern, [-1.0, 0.0]), (pattern, [0.0, 1.0])])
    {
        let levels = eight(|k| heights[pattern >> k & 1]);
        for molten in [0.25, 2.5, 20.0] {
            let level = filled_level(molten, levels);
            let held: f64 = levels.iter().chain(&[0.0]).map(|floor| (level - floor).max(0.0)).sum();
            assert!((held - molten).abs() < 1e-14, "{molten} over {levels:?}");
        }
    }
}

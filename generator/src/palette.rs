//! Tables of hard values, so that drawing one takes a few look-ups and no branch.

use std::{array, hint::select_unpredictable, sync::OnceLock};

use kernels::{Format, Scalar};

use crate::{dice::Dice, values};

const ENTRIES: usize = 1 << 10;

/// How unusual the floats of a lane are. One NaN or infinity hides most of what a kernel does, so lanes differ in this.
#[derive(Clone, Copy, Debug)]
pub struct Temper {
    /// How many out of 16 are zeros, limits, infinities or NaNs.
    special: u64,
    /// How many out of 16 are near an end of some format's range.
    extreme: u64,
    /// Whether those that are not special may be negative.
    has_signs: bool,
}

impl Temper {
    pub const POSITIVE: Self = Self { has_signs: false, ..Self::ORDINARY };
    pub const ORDINARY: Self = Self::new(0, 0);
    pub const EXTREME: Self = Self::new(0, 16);
    pub const SPECIAL: Self = Self::new(16, 0);

    pub const fn new(special: u64, extreme: u64) -> Self {
        Self { special, extreme, has_signs: true }
    }
}

/// A family of values: the bits that they share, and the bits that are random.
#[derive(Clone, Copy)]
struct Template {
    fixed: u64,
    free: u64,
}

impl Template {
    fn table(dice: &mut Dice, make: impl Fn(&mut Dice, u64) -> u64) -> [Self; ENTRIES] {
        array::from_fn(|_| {
            let fixed = make(&mut dice.clone(), 0);
            Self { fixed, free: fixed ^ make(dice, u64::MAX) }
        })
    }

    #[inline]
    fn fill(self, noise: u64) -> u64 {
        self.fixed ^ noise & self.free
    }
}

/// The hard values of one scalar type.
pub struct Palette {
    format: Option<Format>,
    /// Special floats, or all kinds of integer.
    whole: [Template; ENTRIES],
    fractions: [Template; ENTRIES],
    /// Ordinary ones, and extreme ones.
    exponents: [[i16; ENTRIES]; 2],
}

impl Palette {
    /// The palette of a type, which is the same in every run.
    pub fn of(scalar: Scalar) -> &'static Self {
        const TYPES: usize = 9 + Format::ALL.len();
        static PALETTES: [OnceLock<Box<Palette>>; TYPES] = [const { OnceLock::new() }; TYPES];
        let place = match scalar {
            Scalar::Bool => 0,
            Scalar::Unsigned(bits) => bits.ilog2() as usize - 2,
            Scalar::Signed(bits) => bits.ilog2() as usize + 2,
            Scalar::Float(format) => 9 + format as usize,
        };
        PALETTES[place].get_or_init(|| Box::new(Self::new(scalar, &mut Dice(place as u64))))
    }

    fn new(scalar: Scalar, dice: &mut Dice) -> Self {
        let format = scalar.format();
        let whole = Template::table(dice, |dice, noise| match format {
            Some(format) => values::special(format, dice, noise),
            None if scalar == Scalar::Bool => noise & 1,
            None => values::integer(scalar, dice, noise),
        });
        let fractions =
            Template::table(dice, |dice, noise| format.map_or(0, |format| values::fraction(format, dice, noise)));
        let exponents = [values::ordinary_exponent, values::extreme_exponent]
            .map(|exponent| array::from_fn(|_| format.map_or(0, |format| exponent(format, dice) as i16)));
        Self { format, whole, fractions, exponents }
    }

    /// A fraction field.
    #[inline]
    pub fn fraction(&self, dice: &mut Dice) -> u64 {
        dice.pick(&self.fractions).fill(dice.bits())
    }

    /// One value.
    #[inline]
    pub fn draw(&self, temper: Temper, dice: &mut Dice) -> u64 {
        let (choices, noise) = (dice.bits(), dice.bits());
        let entry = |field: u32| (choices >> (field * ENTRIES.ilog2())) as usize % ENTRIES;
        let whole = || self.whole[entry(0)].fill(noise);
        let Some(format) = self.format else { return whole() };
        let kind = choices >> 60;
        let exponent = self.exponents[usize::from(kind < temper.special + temper.extreme)][entry(1)];
        let sign = (choices >> 59 & u64::from(temper.has_signs)) * format.sign_mask();
        let number = sign | values::compose(format, exponent.into(), self.fractions[entry(2)].fill(noise));
        if temper.special == 0 { number } else { select_unpredictable(kind < temper.special, whole(), number) }
    }
}

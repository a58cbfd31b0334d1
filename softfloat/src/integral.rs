//! Rounding to a whole number within a format.

use crate::columns::{map, with_lanes};
use crate::layout::Layout;
use crate::round::BySign;
use crate::word::{Word, select};
use crate::{Format, Rounding};

/// Which whole number to round to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Integral {
    /// The nearest, ties to even: C's `roundeven`.
    NearestEven,
    /// The nearest, ties away from zero: `round`.
    NearestAway,
    /// `trunc`.
    TowardZero,
    /// `floor`.
    Down,
    /// `ceil`.
    Up,
}

impl Integral {
    /// Every direction.
    pub const ALL: [Self; 5] = [Self::NearestEven, Self::NearestAway, Self::TowardZero, Self::Down, Self::Up];
}

impl From<Rounding> for Integral {
    fn from(rounding: Rounding) -> Self {
        match rounding {
            Rounding::NearestEven => Self::NearestEven,
            Rounding::TowardZero => Self::TowardZero,
            Rounding::Down => Self::Down,
            Rounding::Up => Self::Up,
        }
    }
}

/// Rounds to a whole number. The sign is kept, that of a zero result too.
pub fn round_to_integral(format: Format, direction: Integral, flush_operands: bool, a: &[u64], out: &mut [u64]) {
    let rounding = match direction {
        Integral::NearestEven | Integral::NearestAway => Rounding::NearestEven,
        Integral::TowardZero => Rounding::TowardZero,
        Integral::Down => Rounding::Down,
        Integral::Up => Rounding::Up,
    };
    with_lanes!(format.bits(), |W, set| {
        let layout = Layout::<W>::new(format, flush_operands, set);
        let ties_away = W::bit(direction == Integral::NearestAway);
        let to_even = W::bit(direction == Integral::NearestEven);
        let (one, fraction_mask) = (W::from_bits(format.one()), layout.min_normal - W::ONE);
        // This is for a value in [1, 2), and shifts right with the place of the units.
        let increment = BySign::rounding(rounding, (fraction_mask >> 1) + ties_away, W::ZERO, fraction_mask);
        let one_above = BySign::rounding(rounding, one - layout.min_normal - ties_away, one, W::ZERO);
        map(
            [a],
            out,
            #[inline(always)]
            |[a]| {
                let (x, negative) = (layout.magnitude(a), layout.is_negative(a));
                let exponent = (x >> layout.fraction_bits) - layout.bias;
                let fraction = fraction_mask >> exponent;
                // In [1, 2) the units' bit is the exponent's lowest, which is set, as it should be.
                let odd = (to_even & fraction).only_if(x & (fraction + W::ONE) != W::ZERO);
                let rounded = (x + (increment.get(negative) >> exponent) + odd) & !fraction;
                let magnitude = select(x < one, one.only_if(x > one_above.get(negative)), rounded);
                select(layout.is_nan(x), layout.quiet_nan, layout.sign(a) | magnitude)
            },
        )
    })
}

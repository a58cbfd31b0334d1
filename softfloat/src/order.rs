//! Comparisons, minimum and maximum.

use crate::Format;
use crate::columns::{map, with_lanes};
use crate::layout::Layout;
use crate::word::{Word, select};

/// A set of the four ways in which two floats can relate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Relations {
    /// The first is less than the second.
    pub less: bool,
    /// They are equal, as the two zeros are.
    pub equal: bool,
    /// The first is greater than the second.
    pub greater: bool,
    /// Either is a NaN.
    pub unordered: bool,
}

/// Which of two values to take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Extreme {
    /// The lesser.
    Min,
    /// The greater.
    Max,
}

/// What the minimum or maximum of a NaN and a number is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NanRule {
    /// NaN, as in IEEE 754-2019's `minimum`.
    Propagate,
    /// The number, even against a signalling NaN, as in its `minimumNumber`.
    Ignore,
}

/// Writes 1 where the relation of `a` to `b` is in `accept`, and 0 elsewhere.
pub fn compare(format: Format, flush_operands: bool, accept: Relations, a: &[u64], b: &[u64], out: &mut [u64]) {
    with_lanes!(format.bits(), |W, set| {
        let layout = Layout::<W>::new(format, flush_operands, set);
        let [less, equal, greater, unordered] =
            [accept.less, accept.equal, accept.greater, accept.unordered].map(W::bit);
        map(
            [a, b],
            out,
            #[inline(always)]
            |[a, b]| {
                let (x, y) = (layout.magnitude(a), layout.magnitude(b));
                let (left, right) = (x.negate_if(layout.is_negative(a)), y.negate_if(layout.is_negative(b)));
                let ordered = select(left < right, less, select(left > right, greater, equal));
                select(layout.is_nan(x) | layout.is_nan(y), unordered, ordered)
            },
        )
    })
}

/// The lesser or greater of `a` and `b`, with -0 below +0.
pub fn min_max(
    format: Format,
    which: Extreme,
    nans: NanRule,
    flush_operands: bool,
    a: &[u64],
    b: &[u64],
    out: &mut [u64],
) {
    with_lanes!(format.bits(), |W, set| {
        let layout = Layout::<W>::new(format, flush_operands, set);
        // The operand of the lower rank is taken. A maximum is a minimum with the signs reversed.
        let reverse = layout.sign_mask.only_if(which == Extreme::Max);
        let last = !W::ZERO >> 1;
        // No number has this rank: its magnitude would be all ones.
        let nan_rank = select(nans == NanRule::Ignore, last, !last);
        map(
            [a, b],
            out,
            #[inline(always)]
            |[a, b]| {
                let (x, y) = (layout.magnitude(a), layout.magnitude(b));
                let a_rank = select(layout.is_nan(x), nan_rank, select(layout.is_negative(a ^ reverse), !x, x));
                let b_rank = select(layout.is_nan(y), nan_rank, select(layout.is_negative(b ^ reverse), !y, y));
                let rank = a_rank.min(b_rank);
                let number = select(rank < W::ZERO, !rank | layout.sign_mask, rank) ^ reverse;
                select(rank == nan_rank, layout.quiet_nan, number)
            },
        )
    })
}

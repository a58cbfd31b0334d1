//! The one place where a result is rounded, flushed and packed.

use crate::layout::Layout;
use crate::word::{Word, select};
use crate::{Format, Mode, Overflow, Rounding, Tininess};

/// A constant that depends on the sign of the value, as directed rounding does.
#[derive(Clone, Copy)]
pub(crate) struct BySign<W> {
    pub positive: W,
    pub negative: W,
}

impl<W: Word> BySign<W> {
    /// Picks by what `rounding` does to a magnitude: take the nearest, take the one below, or take the one above.
    #[inline(always)]
    pub fn rounding(rounding: Rounding, nearest: W, below: W, above: W) -> Self {
        let directed = select(rounding == Rounding::NearestEven, nearest, below);
        Self {
            positive: select(rounding == Rounding::Up, above, directed),
            negative: select(rounding == Rounding::Down, above, directed),
        }
    }

    #[inline(always)]
    pub fn get(self, negative: bool) -> W {
        select(negative, self.negative, self.positive)
    }
}

/// A result before rounding.
#[derive(Clone, Copy)]
pub(crate) struct Unrounded<W> {
    /// The sign bit, in its place.
    pub sign: W,
    /// The biased exponent less one, so that adding the significand's leading one completes it.
    pub exponent: W,
    /// Has its leading one second from the top, except in a subnormal, whose `exponent` is then zero. The lowest bit is
    /// sticky. If this is zero, so is the result, whatever the exponent.
    pub significand: W,
    /// An infinity's or a NaN's magnitude, which replaces the rounded one; or zero.
    pub special: W,
}

impl<W: Word> Unrounded<W> {
    /// A finite value from a biased exponent and a significand that is normalised as an operand of `layout` is.
    #[inline(always)]
    pub fn from_parts(layout: &Layout<W>, sign: W, exponent: W, significand: W) -> Self {
        Self::finite(sign, exponent - W::ONE, significand << (W::BITS - 2 - layout.fraction_bits))
    }

    #[inline(always)]
    pub fn finite(sign: W, exponent: W, significand: W) -> Self {
        Self { sign, exponent, significand, special: W::ZERO }
    }

    /// Moves a value with a negative exponent onto the subnormal grid. Needed wherever that can happen.
    #[inline(always)]
    pub fn denormalise(self) -> Self {
        let exponent = self.exponent.max(W::ZERO);
        Self { exponent, significand: self.significand.shr_sticky(exponent - self.exponent), ..self }
    }

    /// Replaces the value by a NaN, or failing that by an infinity.
    #[inline(always)]
    pub fn unless(self, layout: &Layout<W>, nan: bool, infinite: bool) -> Self {
        let special = select(nan, layout.quiet_nan, layout.infinity.only_if(infinite));
        Self { sign: self.sign.only_if(!nan), special, ..self }
    }
}

/// A mode and a destination format, as constants that make every mode the same instructions.
#[derive(Clone, Copy)]
pub(crate) struct Rounder<W> {
    /// The number of low bits that the significand loses.
    dropped: u32,
    fraction_bits: u32,
    padding_bits: u32,
    /// Added before those bits are dropped.
    increment: BySign<W>,
    /// 1 if an odd significand adds one more, which sends ties to even.
    to_even: W,
    /// An exponent that is sure to overflow, and still fits.
    max_exponent: W,
    /// What an overflow gives.
    limit: BySign<W>,
    /// Significands below this give zero.
    least_kept: BySign<W>,
}

impl<W: Word> Rounder<W> {
    #[inline(always)]
    pub fn new(format: Format, mode: Mode, overflow: Overflow) -> Self {
        let dropped = W::BITS - 2 - format.fraction_bits();
        let by_rounding = |nearest, below, above| BySign::rounding(mode.rounding, nearest, below, above);
        let ulp = W::ONE << dropped;

        // The rules of tininess differ in the step by which a subnormal may round up to the smallest normal.
        let normal = W::ONE << (W::BITS - 2);
        let rounds_up_by = |step: W| by_rounding(normal - (step >> 1), normal, normal - step + W::ONE);
        let least_kept = match mode.flush_results {
            None => by_rounding(W::ONE, W::ONE, W::ONE),
            Some(Tininess::BeforeRounding) => by_rounding(normal, normal, normal),
            Some(Tininess::AfterRounding) => rounds_up_by(ulp >> 1),
            Some(Tininess::AsStored) => rounds_up_by(ulp),
        };

        let max_finite = W::from_bits(format.max_finite());
        let beyond = select(overflow == Overflow::Ieee, W::from_bits(format.infinity()), max_finite);
        Self {
            dropped,
            fraction_bits: format.fraction_bits(),
            padding_bits: format.padding_bits(),
            increment: by_rounding((ulp >> 1) - W::ONE, W::ZERO, ulp - W::ONE),
            to_even: W::bit(mode.rounding == Rounding::NearestEven),
            max_exponent: W::from_bits(format.infinity() >> format.exponent_shift()),
            limit: by_rounding(beyond, max_finite, beyond),
            least_kept,
        }
    }

    #[inline(always)]
    pub fn round(&self, value: Unrounded<W>) -> W {
        let Unrounded { sign, exponent, significand, special } = value;
        let negative = sign != W::ZERO;
        let increment = self.increment.get(negative) + ((significand >> self.dropped) & self.to_even);
        // A carry out of the fraction lands in the exponent field, where it belongs.
        let packed =
            (exponent.min(self.max_exponent) << self.fraction_bits) + ((significand + increment) >> self.dropped);
        let limit = self.limit.get(negative).only_if(significand >= self.least_kept.get(negative));
        sign | (packed << self.padding_bits).min_unsigned(limit).max(special)
    }
}

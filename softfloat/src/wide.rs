//! Accumulators for a sum, each just wide enough for the exact product of two significands of some format.

use crate::InstructionSet;
use crate::word::{W32, W64, Word, select};

/// A two's complement number whose top bits line up with a `W`.
pub(crate) trait Wide<W: Word>: Copy {
    /// `word`, followed by zeros.
    fn from_top(word: W) -> Self;
    /// The top bits, the lowest of them set if any bit below is.
    fn top_sticky(self) -> W;
    /// The exact product of two significands of `precision` bits, as a number under a quarter of the full range.
    fn product(a: W, b: W, precision: u32) -> Self;
    fn choose(condition: bool, yes: Self, no: Self) -> Self;
    /// Shifts right by any count that is not negative, and sets the lowest bit if any bit was lost.
    fn align(self, count: W) -> Self;
    /// The magnitude of the sum or difference, and whether it was negative.
    fn combine(self, other: Self, subtract: bool) -> (Self, bool);
    /// Shifts left until the leading one is second from the top, but by at most `limit`. Also returns the count.
    fn normalise(self, limit: W, set: InstructionSet) -> (Self, W);
}

macro_rules! single_word {
    ($wide:ty, $word:ty) => {
        impl Wide<$word> for $wide {
            #[inline(always)]
            fn from_top(word: $word) -> Self {
                Self::from_bits(word.to_bits()) << (Self::BITS - <$word>::BITS)
            }

            #[inline(always)]
            fn top_sticky(self) -> $word {
                let extra = Self::BITS - <$word>::BITS;
                let rest = <$word>::from_bits(self.to_bits() & ((1 << extra) - 1));
                <$word>::from_bits(self.to_bits() >> extra) | rest.min_unsigned(<$word>::ONE)
            }

            #[inline(always)]
            fn product(a: $word, b: $word, precision: u32) -> Self {
                (Self::from_bits(a.to_bits()) * Self::from_bits(b.to_bits())) << (Self::BITS - 2 - 2 * precision)
            }

            #[inline(always)]
            fn choose(condition: bool, yes: Self, no: Self) -> Self {
                select(condition, yes, no)
            }

            #[inline(always)]
            fn align(self, count: $word) -> Self {
                self.shr_sticky(Self::from_bits(count.to_bits()))
            }

            #[inline(always)]
            fn combine(self, other: Self, subtract: bool) -> (Self, bool) {
                let sum = self + other.negate_if(subtract);
                let negative = sum < Self::ZERO;
                (sum.negate_if(negative), negative)
            }

            #[inline(always)]
            fn normalise(self, limit: $word, set: InstructionSet) -> (Self, $word) {
                let count = (<$word>::from_bits(self.leading_zeros(set).to_bits()) - <$word>::ONE).min(limit);
                (self << Self::from_bits(count.to_bits()), count)
            }
        }
    };
}

single_word!(W32, W32);
single_word!(W64, W32);
single_word!(W64, W64);

/// 128 bits. A `u128` would keep the loop from being vectorised.
#[derive(Clone, Copy)]
pub(crate) struct W128 {
    high: W64,
    low: W64,
}

impl W128 {
    #[inline(always)]
    fn negate_if(self, condition: bool) -> Self {
        let negated = Self { high: !self.high + W64::bit(self.low == W64::ZERO), low: -self.low };
        Self::choose(condition, negated, self)
    }
}

impl Wide<W64> for W128 {
    #[inline(always)]
    fn from_top(word: W64) -> Self {
        Self { high: word, low: W64::ZERO }
    }

    #[inline(always)]
    fn top_sticky(self) -> W64 {
        self.high | W64::bit(self.low != W64::ZERO)
    }

    #[inline(always)]
    fn product(a: W64, b: W64, precision: u32) -> Self {
        let (high, low) = (a << (63 - precision)).widening_mul(b << (63 - precision));
        Self { high, low }
    }

    #[inline(always)]
    fn choose(condition: bool, yes: Self, no: Self) -> Self {
        Self { high: select(condition, yes.high, no.high), low: select(condition, yes.low, no.low) }
    }

    #[inline(always)]
    fn align(self, count: W64) -> Self {
        // A negative count shifts everything out, so of the two terms that cross words at most one is at work, except
        // at 64, where they agree.
        let (back, beyond) = (W64::int(64) - count, count - W64::int(64));
        let crossed = self.high >> beyond;
        let lost =
            ((self.low >> count) << count != self.low) | ((beyond > W64::ZERO) & (crossed << beyond != self.high));
        Self { high: self.high >> count, low: (self.low >> count) | (self.high << back) | crossed | W64::bit(lost) }
    }

    #[inline(always)]
    fn combine(self, other: Self, subtract: bool) -> (Self, bool) {
        let other = other.negate_if(subtract);
        let low = self.low + other.low;
        let high = self.high + other.high + W64::bit(low.to_bits() < self.low.to_bits());
        let negative = high < W64::ZERO;
        (Self { high, low }.negate_if(negative), negative)
    }

    #[inline(always)]
    fn normalise(self, limit: W64, set: InstructionSet) -> (Self, W64) {
        let empty = self.high == W64::ZERO;
        let zeros = select(empty, self.low, self.high).leading_zeros(set) + W64::int(64).only_if(empty);
        let count = (zeros - W64::ONE).min(limit);
        let crossed = (self.low >> (W64::int(64) - count)) | (self.low << (count - W64::int(64)));
        (Self { high: (self.high << count) | crossed, low: self.low << count }, count)
    }
}

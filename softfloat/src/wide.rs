//! Accumulators for a sum: a word, or two where a word cannot hold the exact product of two significands.

use crate::InstructionSet;
use crate::word::{Word, select};

/// A two's complement number whose top bits line up with a `W`.
pub(crate) trait Wide<W: Word>: Copy {
    /// `word`, followed by zeros.
    fn from_top(word: W) -> Self;
    /// The top bits, the lowest of them set if any bit below is.
    fn top_sticky(self) -> W;
    /// The exact product of two normalised significands, with its leading one third or fourth from the top.
    fn product(a: W, b: W, precision: u32) -> Self;
    fn choose(condition: bool, yes: Self, no: Self) -> Self;
    /// Shifts right by any count that is not negative, and sets the lowest bit if any bit was lost.
    fn align(self, count: W) -> Self;
    /// The magnitude of the sum or difference, and whether it was negative, which for zero is unspecified.
    fn combine(self, other: Self, subtract: bool) -> (Self, bool);
    /// Shifts left until the leading one is second from the top, but by at most `limit`. Also returns the count.
    fn normalise(self, limit: W, set: InstructionSet) -> (Self, W);
}

impl<W: Word> Wide<W> for W {
    #[inline(always)]
    fn from_top(word: W) -> Self {
        word
    }

    #[inline(always)]
    fn top_sticky(self) -> W {
        self
    }

    #[inline(always)]
    fn product(a: W, b: W, precision: u32) -> Self {
        (a * b) << (W::BITS - 2 - 2 * precision)
    }

    #[inline(always)]
    fn choose(condition: bool, yes: Self, no: Self) -> Self {
        select(condition, yes, no)
    }

    #[inline(always)]
    fn align(self, count: W) -> Self {
        self.shr_sticky(count)
    }

    #[inline(always)]
    fn combine(self, other: Self, subtract: bool) -> (Self, bool) {
        let sum = self + other.negate_if(subtract);
        let negative = sum < W::ZERO;
        (sum.negate_if(negative), negative)
    }

    #[inline(always)]
    fn normalise(self, limit: W, set: InstructionSet) -> (Self, W) {
        let count = (self.leading_zeros(set) - W::ONE).min(limit);
        (self << count, count)
    }
}

/// Two words. A `u128` would not be vectorised, and a `u64` among 32-bit lanes is slower for all the shuffling.
#[derive(Clone, Copy)]
pub(crate) struct Pair<W> {
    high: W,
    low: W,
}

impl<W: Word> Wide<W> for Pair<W> {
    #[inline(always)]
    fn from_top(word: W) -> Self {
        Self { high: word, low: W::ZERO }
    }

    #[inline(always)]
    fn top_sticky(self) -> W {
        self.high | W::bit(self.low != W::ZERO)
    }

    #[inline(always)]
    fn product(a: W, b: W, precision: u32) -> Self {
        let shift = W::BITS - 1 - precision;
        let (high, low) = (a << shift).widening_mul(b << shift);
        Self { high, low }
    }

    #[inline(always)]
    fn choose(condition: bool, yes: Self, no: Self) -> Self {
        Self { high: select(condition, yes.high, no.high), low: select(condition, yes.low, no.low) }
    }

    #[inline(always)]
    fn align(self, count: W) -> Self {
        let width = W::int(W::BITS as i32);
        let (low, beyond) = (self.low >> count, (count - width).max(W::ZERO));
        let crossed = (self.high >> beyond) << (width - count + beyond);
        let lost = (low << count != self.low) | ((self.high >> beyond) << beyond != self.high);
        Self { high: self.high >> count, low: low | crossed | W::bit(lost) }
    }

    #[inline(always)]
    fn combine(self, other: Self, subtract: bool) -> (Self, bool) {
        // !a + b is b - a - 1. Inverted, that is a - b; plus one, it is b - a. Neither needs a second long negation.
        let invert = (!W::ZERO).only_if(subtract);
        let low = (self.low ^ invert) + other.low;
        let high = (self.high ^ invert) + other.high + W::bit(low.to_bits() < other.low.to_bits());
        let restore = (!W::ZERO).only_if(high < W::ZERO);
        let flipped = invert & !restore;
        let high = (high ^ restore) - flipped.only_if(low == !W::ZERO);
        (Self { high, low: (low ^ restore) - flipped }, flipped != W::ZERO)
    }

    #[inline(always)]
    fn normalise(self, limit: W, set: InstructionSet) -> (Self, W) {
        let (width, empty) = (W::int(W::BITS as i32), self.high == W::ZERO);
        let zeros = select(empty, self.low, self.high).leading_zeros(set) + width.only_if(empty);
        let count = (zeros - W::ONE).min(limit);
        // A negative count shifts everything out, so at most one term is at work, except where they agree.
        let crossed = (self.low >> (width - count)) | (self.low << (count - width));
        (Self { high: (self.high << count) | crossed, low: self.low << count }, count)
    }
}

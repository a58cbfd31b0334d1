//! Division and square root: the host estimates the significand, and an exact integer remainder decides it.
//!
//! The remainder is small, so the low word of each product is enough to compute it. Neither result can be exactly
//! halfway between two significands, so whether it is inexact and whether it is past halfway say all there is to say.

use super::{Arithmetic, Context, Operation};
use crate::round::Unrounded;
use crate::word::{Word, select};

#[derive(Clone, Copy)]
pub(super) struct Div;

impl Operation<2> for Div {
    #[inline(always)]
    fn lane<F: Arithmetic>(self, context: &Context<F>, [a, b]: [F::Word; 2]) -> Unrounded<F::Word> {
        let layout = &context.layout;
        let zero = F::Word::ZERO;
        let (x, y) = (layout.magnitude(a), layout.magnitude(b));
        let ((x_exponent, dividend), (y_exponent, divisor)) = (layout.split_normalised(x), layout.split_normalised(y));

        // Doubling the smaller dividend keeps the quotient in [1, 2).
        let doubled = dividend < divisor;
        let estimate = from_host::<F>(to_host::<F>(dividend, doubled).host_div(to_host::<F>(divisor, false)));
        let remainder = (select(doubled, dividend + dividend, dividend) << F::FRACTION) - estimate * divisor;
        let too_high = remainder < zero;
        let remainder = remainder + divisor.only_if(too_high);
        let quotient = estimate - F::Word::bit(too_high);
        let significand = with_rest::<F>(quotient, remainder + remainder > divisor, remainder != zero);

        let (x_special, y_special) = (layout.is_special(x), layout.is_special(y));
        let nan = layout.is_nan(x.max(y)) | (x_special & y_special) | ((x | y) == zero);
        let exponent = x_exponent - y_exponent + layout.bias - F::Word::ONE - F::Word::bit(doubled);
        let exact = Unrounded::finite(layout.sign(a ^ b), exponent, significand.only_if((x != zero) & !y_special));
        exact.denormalise().unless(layout, nan, x_special | (y == zero))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Sqrt;

impl Operation<1> for Sqrt {
    #[inline(always)]
    fn lane<F: Arithmetic>(self, context: &Context<F>, [a]: [F::Word; 1]) -> Unrounded<F::Word> {
        let layout = &context.layout;
        let (zero, one) = (F::Word::ZERO, F::Word::ONE);
        let x = layout.magnitude(a);
        let (exponent, square) = layout.split_normalised(x);

        // The bias is odd, so an even biased exponent is an odd power of two, which moves into the significand.
        let doubled = exponent & one == zero;
        let estimate = from_host::<F>(to_host::<F>(square, doubled).host_sqrt());
        let remainder = (select(doubled, square + square, square) << F::FRACTION) - estimate * estimate;
        let too_high = remainder < zero;
        let root = estimate - F::Word::bit(too_high);
        let remainder = remainder + (root + estimate).only_if(too_high);
        // (root + 1/2)² = root² + root + 1/4.
        let significand = with_rest::<F>(root, remainder > root, remainder != zero);

        let nan = layout.is_nan(x) | (layout.is_negative(a) & (x != zero));
        let exponent = (exponent + layout.bias - F::Word::int(2)) >> 1;
        let exact = Unrounded::finite(layout.sign(a), exponent, significand.only_if(x != zero));
        exact.unless(layout, nan, layout.is_special(x))
    }
}

/// A normalised significand as a host float in [1, 2), or twice that. Zero becomes a normal float too.
#[inline(always)]
pub(super) fn to_host<F: Arithmetic>(significand: F::Word, doubled: bool) -> F::Word {
    let binade = F::Word::ONE << F::Word::HOST_FRACTION;
    (significand << (F::Word::HOST_FRACTION - F::FRACTION)) + (F::Word::host_one() - binade) + binade.only_if(doubled)
}

/// A host float in [1, 2] as a significand, truncated.
#[inline(always)]
fn from_host<F: Arithmetic>(float: F::Word) -> F::Word {
    let binade = F::Word::ONE << F::Word::HOST_FRACTION;
    (float - (F::Word::host_one() - binade)) >> (F::Word::HOST_FRACTION - F::FRACTION)
}

/// Extends a truncated significand with its rounding and sticky bits.
#[inline(always)]
fn with_rest<F: Arithmetic>(truncated: F::Word, past_halfway: bool, inexact: bool) -> F::Word {
    let guard = F::Word::BITS - 2 - F::FRACTION;
    (truncated << guard) | (F::Word::ONE << (guard - 1)).only_if(past_halfway) | F::Word::bit(inexact)
}

//! Division and square root: the host estimates the significand, and an exact integer remainder decides it.
//!
//! The remainder is small, so the low word of each product is enough to compute it. Neither result can be exactly
//! halfway between two significands, so rounding needs only the remainder's sign and whether it is past halfway.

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
        let estimate = from_host::<F>(to_host::<F>(dividend).host_div(to_host::<F>(divisor)) + binade_if(doubled));
        let remainder = (select(doubled, dividend + dividend, dividend) << F::FRACTION) - estimate * divisor;
        let half = divisor >> 1;
        let significand = corrected::<F>(estimate, remainder, remainder < -half, remainder > half);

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
        let estimate = from_host::<F>((to_host::<F>(square) + binade_if(doubled)).host_sqrt());
        let remainder = (select(doubled, square + square, square) << F::FRACTION) - estimate * estimate;
        // (estimate ± 1/2)² = estimate² ± estimate + 1/4.
        let significand = corrected::<F>(estimate, remainder, remainder <= -estimate, remainder > estimate);

        let nan = layout.is_nan(x) | (layout.is_negative(a) & (x != zero));
        let exponent = (exponent + layout.bias - F::Word::int(2)) >> 1;
        let exact = Unrounded::finite(layout.sign(a), exponent, significand.only_if(x != zero));
        exact.unless(layout, nan, layout.is_special(x))
    }
}

/// A normalised significand as a host float in [1, 2). Zero becomes a normal float too.
#[inline(always)]
pub(super) fn to_host<F: Arithmetic>(significand: F::Word) -> F::Word {
    (significand << (F::Word::HOST_FRACTION - F::FRACTION)) + (F::Word::host_one() - binade_if(true))
}

/// A host float in [1, 2] as a significand, truncated.
#[inline(always)]
fn from_host<F: Arithmetic>(float: F::Word) -> F::Word {
    (float - (F::Word::host_one() - binade_if(true))) >> (F::Word::HOST_FRACTION - F::FRACTION)
}

/// What doubles a host float when added to its bits, or zero.
#[inline(always)]
fn binade_if<W: Word>(condition: bool) -> W {
    (W::ONE << W::HOST_FRACTION).only_if(condition)
}

/// A significand that rounds as the true one does, given an estimate that is less than one unit off, a remainder with
/// the sign of the difference, and whether that is more than half a unit either way.
#[inline(always)]
fn corrected<F: Arithmetic>(estimate: F::Word, remainder: F::Word, far_below: bool, far_above: bool) -> F::Word {
    let (one, guard) = (F::Word::ONE, F::Word::BITS - 2 - F::FRACTION);
    let half = one << (guard - 1);
    ((estimate << guard) + remainder.max(-one).min(one)) + (half.only_if(far_above) - half.only_if(far_below))
}

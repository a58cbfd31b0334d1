//! Addition and the fused multiply-add.

use super::product::Factors;
use super::{Arithmetic, Context, Operation};
use crate::round::Unrounded;
use crate::wide::Wide;
use crate::word::{Word, select};

#[derive(Clone, Copy)]
pub(super) struct Add {
    pub subtract: bool,
}

impl Operation<2> for Add {
    #[inline(always)]
    fn lane<F: Arithmetic>(self, context: &Context<F>, [a, b]: [F::Word; 2]) -> Unrounded<F::Word> {
        let layout = &context.layout;
        let b = b ^ layout.sign_mask.only_if(self.subtract);
        let (x, y) = (layout.magnitude(a), layout.magnitude(b));
        let (large, small) = (x.max(y), x.min(y));
        let sign = layout.sign(select(x > y, a, b));
        let subtract = layout.is_negative(a ^ b);

        let ((exponent, first), (small_exponent, second)) = (layout.split(large), layout.split(small));
        let guard = F::Word::BITS - 3 - F::FRACTION;
        let second = (second << guard).shr_sticky(exponent - small_exponent);
        let sum = (first << guard) + second.negate_if(subtract);

        let nan = layout.is_nan(large) | (subtract & layout.is_special(small));
        finish(context, sign, exponent, sum, subtract).unless(layout, nan, layout.is_special(large))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Fma;

impl Operation<3> for Fma {
    #[inline(always)]
    fn lane<F: Arithmetic>(self, context: &Context<F>, [a, b, c]: [F::Word; 3]) -> Unrounded<F::Word> {
        let layout = &context.layout;
        let factors = Factors::new(layout, a, b);
        let product = F::Product::product(factors.large, factors.small, F::PRECISION);
        // An infinite term is moved far above any finite one, so that the sum takes its sign.
        let far = F::Word::int(4 * F::FORMAT.bias());
        let product_exponent = (factors.exponent + F::Word::ONE + far.only_if(factors.infinite)).only_if(!factors.zero);

        // The addend's exponent is at least 1, so aligning to it also puts a tiny product on the subnormal grid.
        let z = layout.magnitude(c);
        let (addend_exponent, addend) = layout.split(z);
        let infinite_addend = layout.is_special(z);
        let addend_exponent = addend_exponent + far.only_if(infinite_addend);
        let addend = F::Product::from_top(addend << (F::Word::BITS - 3 - F::FRACTION));

        // Bits are lost only in a long shift, after which at most the top two can cancel.
        let product_leads = product_exponent > addend_exponent;
        let exponent = product_exponent.max(addend_exponent);
        let distance = exponent - product_exponent.min(addend_exponent);
        let first = F::Product::choose(product_leads, product, addend);
        let second = F::Product::choose(product_leads, addend, product).align(distance);
        let subtract = layout.is_negative(factors.sign ^ c);
        let (sum, flipped) = first.combine(second, subtract);

        let sign = layout.sign(select(product_leads, factors.sign, c)) ^ layout.sign_mask.only_if(flipped);
        let nan = factors.nan | layout.is_nan(z) | (factors.infinite & infinite_addend & subtract);
        finish(context, sign, exponent, sum, subtract).unless(layout, nan, factors.infinite | infinite_addend)
    }
}

/// Normalises a sum of terms that had their leading ones third from the top, at the biased `exponent`.
#[inline(always)]
fn finish<F: Arithmetic>(
    context: &Context<F>,
    sign: F::Word,
    exponent: F::Word,
    sum: impl Wide<F::Word>,
    subtracted: bool,
) -> Unrounded<F::Word> {
    let (sum, count) = sum.normalise(exponent, context.layout.set);
    let significand = sum.top_sticky();
    let sign = select(subtracted & (significand == F::Word::ZERO), context.cancelled_sign, sign);
    Unrounded::finite(sign, exponent - count, significand)
}

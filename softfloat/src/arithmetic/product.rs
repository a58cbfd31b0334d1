//! Multiplication, by a float or by a power of two.

use super::{Arithmetic, Context, Operation};
use crate::layout::Layout;
use crate::round::Unrounded;
use crate::word::Word;

/// Two operands, ready to be multiplied.
pub(super) struct Factors<W> {
    pub sign: W,
    /// The product's biased exponent, if the product of the significands is under 2.
    pub exponent: W,
    pub large: W,
    pub small: W,
    pub zero: bool,
    /// Also set for a NaN.
    pub infinite: bool,
    pub nan: bool,
}

impl<W: Word> Factors<W> {
    #[inline(always)]
    pub fn new(layout: &Layout<W>, a: W, b: W) -> Self {
        let (x, y) = (layout.magnitude(a), layout.magnitude(b));
        let (large, small) = (x.max(y), x.min(y));
        let (small_exponent, small_significand) = layout.split_normalised(small);
        let (zero, infinite) = (small == W::ZERO, layout.is_special(large));
        // The larger is read as if it were normal. If it is not, both are subnormal, and the product is so far below
        // the smallest subnormal that its value does not matter.
        Self {
            sign: layout.sign(a ^ b),
            exponent: (large >> layout.fraction_bits) + small_exponent - layout.bias,
            large: (large & (layout.min_normal - W::ONE)) | layout.min_normal,
            small: small_significand,
            zero,
            infinite,
            nan: layout.is_nan(large) | (infinite & zero),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Mul;

impl Operation<2> for Mul {
    #[inline(always)]
    fn lane<F: Arithmetic>(self, context: &Context<F>, [a, b]: [F::Word; 2]) -> Unrounded<F::Word> {
        let layout = &context.layout;
        let factors = Factors::new(layout, a, b);
        let product = top_of_product(factors.large, factors.small, F::PRECISION);
        // Doubling a product that is already normalised makes it negative.
        let significand = product.max(product + product);
        let exact =
            Unrounded::finite(factors.sign, factors.exponent - F::Word::bit(significand != product), significand);
        exact.denormalise().unless(layout, factors.nan, factors.infinite)
    }
}

/// The product of two normalised significands, with its leading one second or third from the top and a sticky bit.
#[inline(always)]
fn top_of_product<W: Word>(a: W, b: W, precision: u32) -> W {
    if 2 * precision < W::BITS {
        return (a * b) << (W::BITS - 1 - 2 * precision);
    }
    let (high, low) = (a << (W::BITS - precision)).widening_mul(b << (W::BITS - 1 - precision));
    high | W::bit(low != W::ZERO)
}

#[derive(Clone, Copy)]
pub(super) struct Ldexp;

impl Operation<2> for Ldexp {
    #[inline(always)]
    fn lane<F: Arithmetic>(self, context: &Context<F>, [a, scale]: [F::Word; 2]) -> Unrounded<F::Word> {
        let layout = &context.layout;
        // Enough to take any value out of range, without overflowing the sum.
        let reach = 4 * F::FORMAT.bias();
        let scale = F::Word::int((scale.to_bits() as i32).clamp(-reach, reach));
        let x = layout.magnitude(a);
        let (exponent, significand) = layout.split_normalised(x);
        let exact = Unrounded::from_parts(layout, layout.sign(a), exponent + scale, significand);
        exact.denormalise().unless(layout, layout.is_nan(x), layout.is_special(x))
    }
}

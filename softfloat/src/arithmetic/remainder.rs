//! C's `fmod`, as x·2^d mod y.
//!
//! Long division takes up to d steps, a different number in each lane. Raising 2 to the power d by squaring takes
//! log d, few enough for every lane to take the most.

use super::quotient::to_host;
use super::{Arithmetic, Context, Operation};
use crate::round::Unrounded;
use crate::word::{Word, select};

#[derive(Clone, Copy)]
pub(super) struct Rem;

impl Operation<2> for Rem {
    #[inline(always)]
    fn lane<F: Arithmetic>(self, context: &Context<F>, [a, b]: [F::Word; 2]) -> Unrounded<F::Word> {
        let layout = &context.layout;
        let (x, y) = (layout.magnitude(a), layout.magnitude(b));
        let ((x_exponent, dividend), (y_exponent, divisor)) = (layout.split(x), layout.split_normalised(y));
        let modulus = Modulus::<F>::new(divisor);
        let reduced = modulus.mul(modulus.power_of_two(x_exponent - y_exponent), dividend);

        let (exponent, significand) = (select(x < y, x_exponent, y_exponent), select(x < y, dividend, reduced));
        let count = layout.missing_bits(significand);
        let exact = Unrounded::from_parts(layout, layout.sign(a), exponent - count, significand << count);
        let nan = layout.is_special(x) | layout.is_nan(y) | (y == F::Word::ZERO);
        exact.denormalise().unless(layout, nan, false)
    }
}

/// Arithmetic modulo a normalised significand, by Barrett reduction.
struct Modulus<F: Arithmetic> {
    value: F::Word,
    /// The reciprocal of the value read in [1, 2), as a fraction of a word. Too low, by less than two host ulps.
    reciprocal: F::Word,
}

impl<F: Arithmetic> Modulus<F> {
    /// The exponent's bits that need a squaring each. Those above make a power of two that is already reduced.
    const SQUARINGS: u32 = (2 * F::FORMAT.bias() as u32 + F::FRACTION).ilog2() + 1 - F::PRECISION.ilog2();

    #[inline(always)]
    fn new(value: F::Word) -> Self {
        let (one, fraction) = (F::Word::host_one(), F::Word::HOST_FRACTION);
        let estimate = one.host_div(to_host::<F>(value)) - F::Word::ONE;
        let significand = estimate - one + (F::Word::int(2) << fraction);
        Self { value, reciprocal: significand << (F::Word::BITS - 1 - fraction) }
    }

    /// `a * b` reduced, for an `a` of the format's precision and a `b` of one bit more.
    #[inline(always)]
    fn mul(&self, a: F::Word, b: F::Word) -> F::Word {
        let (scaled, _) = (a << (F::Word::BITS - F::PRECISION)).widening_mul(b + b);
        let (quotient, _) = scaled.widening_mul(self.reciprocal);
        // The quotient is short by under 8 for the reciprocal and 2 for the truncations.
        let mut rest = a * b - quotient * self.value;
        for doublings in [3, 2, 1, 0] {
            let less = rest - (self.value << doublings);
            rest = select(less < F::Word::ZERO, rest, less);
        }
        rest
    }

    #[inline(always)]
    fn power_of_two(&self, exponent: F::Word) -> F::Word {
        let mut power = F::Word::ONE << (exponent >> Self::SQUARINGS);
        // LLVM vectorises only innermost loops, and would not unroll one as long as this.
        macro_rules! square_for_bits {
            ($($bit:literal)+) => {$(
                if Self::SQUARINGS > $bit {
                    power = self.mul(power, power << ((exponent >> $bit) & F::Word::ONE));
                }
            )+};
        }
        const { assert!(Self::SQUARINGS <= 7) };
        square_for_bits!(6 5 4 3 2 1 0);
        power
    }
}

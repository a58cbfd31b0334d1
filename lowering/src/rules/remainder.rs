//! C's `fmod`, exactly and with no loop.

use kernels::{Form, Format, Modifier, Op, Operand, Predicate, Scalar};

use super::{
    Rewrite,
    unpacked::{Unpacked, pack, unpack},
};

/// With `x = a * 2^d` and `y = m` in units of y's last place, the remainder is `a * 2^d mod m`. The power comes from one
/// modular squaring for each bit of `d`.
pub fn modular_powers(r: &Rewrite) -> Option<Operand> {
    let format = r.plain(|op| op == Op::Rem)?;
    let (word, double) = (r.form.ty.of(Scalar::Unsigned(64)), r.form.ty.of(Scalar::Float(Format::F64)));
    let [x, y] = [0, 1].map(|at| unpack(r, format, r.operands[at], word));
    let modulus = r.max(y.significand, 1);
    let inverse = reciprocal(r, r.cvt(double, modulus));

    // The quotient is estimated in f64 and is off by less than `slack`. What it leaves is exact in wrapping integers.
    let slack_bits = if format == Format::F64 { 4 } else { 1 };
    let multiples: Vec<_> = (0..=slack_bits).rev().map(|bits| r.shl(modulus, bits)).collect();
    let multiply = |a: Operand, b: Operand| {
        let estimate = r.mul(r.mul(r.cvt(double, a), r.cvt(double, b)), inverse);
        let quotient = r.push(Form::new(Op::Cvt, word).from(double).with(Modifier::InRange), [estimate]);
        let rest = r.add(r.sub(r.mul(a, b), r.mul(quotient, modulus)), multiples[0]);
        multiples
            .iter()
            .fold(rest, |rest, &multiple| r.select(r.cmp(Predicate::Ge, rest, multiple), r.sub(rest, multiple), rest))
    };
    let distance = r.bits(r.sub(x.exponent, y.exponent));
    let power = (0..u64::from(format.exponent_bits()))
        .rev()
        .fold(r.literal(word, 1), |power, bit| multiply(power, r.shl(power, r.and(r.shr(distance, bit), 1))));
    let rest =
        pack(r, &Unpacked { negative: x.negative, significand: multiply(power, x.significand), exponent: y.exponent })?;

    let [x_size, y_size] = [0, 1].map(|at| r.magnitude(format, r.operands[at]));
    let has_no_divisor = r.or(r.cmp(Predicate::Eq, y_size, 0), r.is_nan(format, y_size));
    let is_invalid = r.or(has_no_divisor, r.cmp(Predicate::Gt, x_size, format.max_finite()));
    Some(r.select(is_invalid, format.quiet_nan(), r.select(r.cmp(Predicate::Lt, x_size, y_size), r.operands[0], rest)))
}

/// `1 / x` to within two ulps, for a positive f64 of ordinary size, on targets whose division has no useful bound too.
fn reciprocal(r: &Rewrite, x: Operand) -> Operand {
    let (ty, one) = (r.type_of(x), Format::F64.one());
    let two = r.literal(ty, one + Format::F64.min_normal());
    // Negating the exponent and fraction is right to an eighth, and each step of Newton's method squares the error.
    let first = r.bitcast(ty, r.sub(r.literal(ty.unsigned(), 2 * one), r.bits(x)));
    (0..5).fold(first, |guess, _| r.mul(guess, r.sub(two, r.mul(x, guess))))
}

//! The operands for which a result is poison or undefined.

use kernels::{Form, Modifier, Op};
use softfloat::Rounding;

use crate::{
    Language,
    compute::{Choice, compute},
    lanes::{column, update1},
};

/// Whether the form has operands for which its result is poison or undefined.
pub fn can_be_undefined(form: Form, language: Language) -> bool {
    needs_range(form, language)
        || is_vulkan_ldexp(form, language)
        || language.has_fast_math(form)
        || form.has(Modifier::FLAGS - Modifier::Nsz)
}

/// Whether the form converts to an integer, and is defined only if the value fits.
pub fn needs_range(form: Form, language: Language) -> bool {
    let to_integer = form.op == Op::Cvt && form.ty.scalar.is_integer();
    form.has(Modifier::InRange) || to_integer && form.has(Modifier::Native) && language.is_vulkan()
}

fn is_vulkan_ldexp(form: Form, language: Language) -> bool {
    form.op == Op::Ldexp && form.has(Modifier::Native) && language.is_vulkan()
}

/// Sets to 1 the lanes of `undefined` in which the result is poison or undefined.
pub fn mark_undefined(form: Form, language: Language, operands: &[&[u64]], undefined: &mut [u64]) {
    if let Some(format) = form.source.scalar.format().filter(|_| needs_range(form, language)) {
        let to = form.ty.scalar;
        let at_least =
            |significand, exponent| softfloat::round_scaled(format, Rounding::Up, false, significand, exponent, false);
        let too_high = at_least(1, (to.bits() - u32::from(to.is_signed())) as i32);
        let too_low = at_least(if to.is_signed() { to.top_bit() + 1 } else { 1 }, 0);
        update1(undefined, operands[0], move |undefined, a| {
            undefined | u64::from(a & format.magnitude_mask() >= if format.is_negative(a) { too_low } else { too_high })
        });
    }
    // An overflow counts even if a clamp then hides it.
    let unclamped = form.without(Modifier::CLAMPS);
    let lanes = undefined.len();
    let result = || column(lanes, |out| compute(unclamped, language, Choice::default(), operands, out));
    if let Some(format) = form.ty.scalar.format().filter(|_| is_vulkan_ldexp(form, language)) {
        update1(undefined, &result(), move |undefined, product| undefined | u64::from(format.is_infinite(product)));
        update1(undefined, operands[1], move |undefined, by| undefined | u64::from(by as i32 > format.bias() + 1));
    }
    let [no_nan, no_infinity] =
        [Modifier::Nnan, Modifier::Ninf].map(|flag| form.has(flag) || language.has_fast_math(form));
    if no_nan || no_infinity {
        let result = result();
        let operands = form.operand_types().into_iter().zip(operands.iter().copied());
        for (ty, bits) in operands.filter(|_| language.flags_cover_operands(form)).chain([(form.ty, &result[..])]) {
            if let Some(format) = ty.scalar.format() {
                update1(undefined, bits, move |undefined, bits| {
                    undefined | u64::from(no_nan & format.is_nan(bits) | no_infinity & format.is_infinite(bits))
                });
            }
        }
    }
    if form.has(Modifier::REWRITING) {
        undefined.fill(1);
    }
}

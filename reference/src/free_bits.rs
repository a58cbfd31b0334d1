//! How bits that may be anything, such as a NaN's sign, pass through the operations that only move bits.

use kernels::{Form, Format, Modifier, Op};

use crate::{
    Language,
    compute::{Choice, compute},
    lanes::{update1, update2},
};

/// The bits of a NaN that [`crate::Freedom::NanBits`] leaves free.
pub fn sign_and_payload(format: Format) -> u64 {
    format.sign_mask() | if format.has_infinity() { format.fraction_mask() & !format.quiet_bit() } else { 0 }
}

/// Whether the result is the first operand but for its sign, so that a NaN stays a NaN of its kind.
pub fn keeps_magnitude(form: Form) -> bool {
    matches!(form.op, Op::Neg | Op::Abs | Op::Copysign) && !form.is_arithmetic()
}

/// The bits of an operand on which more than one bit of the result may depend. Only its other bits can stay free.
pub fn deciding(form: Form, operand: usize) -> u64 {
    let (to, from) = (form.ty.scalar, form.source.scalar);
    let extends_sign = from.is_signed() || form.has(Modifier::Signed);
    match (form.op, operand) {
        _ if keeps_magnitude(form) => 0,
        (Op::Bitcast | Op::And | Op::Or | Op::Xor, _) | (Op::Select, 1 | 2) | (Op::Shl, 0) => 0,
        (Op::Shl | Op::Shr, 1) => u64::from(to.bits() - 1),
        (Op::Shr, _) => {
            if extends_sign {
                from.top_bit()
            } else {
                0
            }
        }
        (Op::Cvt, _) if !form.is_arithmetic() && !form.has(Modifier::Sat) => {
            if extends_sign && to.bits() > from.bits() { from.top_bit() } else { 0 }
        }
        _ => u64::MAX,
    }
}

/// The free bits of the result, from the operands' `bits` and those of their `free` bits that decide nothing.
pub fn spread(form: Form, bits: &[&[u64]], free: &[&[u64]], out: &mut [u64]) {
    let mut apply = |operands: &[&[u64]]| compute(form, Language::Ptx, Choice::default(), operands, out);
    match form.op {
        _ if deciding(form, free.len() - 1) & deciding(form, 0) == u64::MAX => out.fill(0),
        Op::Neg => out.copy_from_slice(free[0]),
        Op::Select => apply(&[bits[0], free[1], free[2]]),
        Op::Shl | Op::Shr => apply(&[free[0], bits[1]]),
        Op::And | Op::Or | Op::Xor => {
            update2(out, free[0], free[1], move |_, a, b| a | b);
            // A known 0 settles a bit of `and`, and a known 1 a bit of `or`.
            for (bits, free) in bits.iter().zip(free).filter(|_| form.op != Op::Xor) {
                let inverted = if form.op == Op::Or { u64::MAX } else { 0 };
                update2(out, bits, free, move |out, bits, free| out & (bits ^ inverted | free));
            }
        }
        _ => apply(free),
    }
}

/// Keeps, of the `free` bits of an operand, those that can be followed through `form` with the other bits as they are.
///
/// A free quiet bit is followed only while the value is known to be a NaN: without it, the bits might be an infinity.
pub fn followable(form: Form, operand: usize, free: &[u64], out: &mut [u64]) {
    let stays_nan = keeps_magnitude(form) || form.op == Op::Select;
    let format = form.operand_types()[operand].scalar.format().filter(|_| !stays_nan);
    let kept = !deciding(form, operand) & !format.map_or(0, Format::quiet_bit);
    update1(out, free, move |_, free| free & kept);
}

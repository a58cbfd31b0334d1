//! Operations on 64-bit integers, which narrower ones are extended to.

use softfloat::{Integer, Relations};
use tile::{low_bits, map, update};

use super::evaluate::Arguments;
use crate::table::formula::{Arithmetic, BitOp};

pub fn arithmetic(op: Arithmetic, signed: bool, a: &[u64], b: &[u64], out: &mut [u64]) {
    let bias = order_bias(signed);
    match op {
        Arithmetic::Add => map(out, [a, b], |[a, b]| a.wrapping_add(b)),
        Arithmetic::Sub => map(out, [a, b], |[a, b]| a.wrapping_sub(b)),
        Arithmetic::Mul => map(out, [a, b], |[a, b]| a.wrapping_mul(b)),
        Arithmetic::Min => map(out, [a, b], move |[a, b]| (a ^ bias).min(b ^ bias) ^ bias),
        Arithmetic::Max => map(out, [a, b], move |[a, b]| (a ^ bias).max(b ^ bias) ^ bias),
    }
}

pub fn compare(accept: Relations, signed: bool, a: &[u64], b: &[u64], out: &mut [u64]) {
    let bias = order_bias(signed);
    map(out, [a, b], move |[a, b]| {
        u64::from(
            accept.less & (a ^ bias < b ^ bias) | accept.equal & (a == b) | accept.greater & (a ^ bias > b ^ bias),
        )
    });
}

/// What to flip so that values order as unsigned numbers.
fn order_bias(signed: bool) -> u64 {
    u64::from(signed) << 63
}

pub fn bits(op: BitOp, signed: bool, [a, b, c, _]: Arguments, out: &mut [u64]) {
    match op {
        BitOp::And => map(out, [a, b], |[a, b]| a & b),
        BitOp::Or => map(out, [a, b], |[a, b]| a | b),
        BitOp::Xor => map(out, [a, b], |[a, b]| a ^ b),
        BitOp::Not => map(out, [a], |[a]| !a),
        BitOp::Shl => map(out, [a, b], |[a, count]| a << (count & 63)),
        BitOp::Shr if signed => map(out, [a, b], |[a, count]| (a as i64 >> (count & 63)) as u64),
        BitOp::Shr => map(out, [a, b], |[a, count]| a >> (count & 63)),
        BitOp::Select => map(out, [a, b, c], |[test, odd, even]| if test & 1 == 1 { odd } else { even }),
        BitOp::Clz => map(out, [a], |[a]| a.leading_zeros().into()),
        BitOp::Reverse => map(out, [a], |[a]| a.reverse_bits()),
        BitOp::Low => map(out, [a, b], move |[a, bits]| extended(a, bits as u32, signed)),
        BitOp::Permute => map(out, [a, b], |[bytes, selectors]| {
            let byte = |at: u64| permuted(bytes, selectors >> at & 0xff) << at;
            byte(0) | byte(8) | byte(16) | byte(24)
        }),
    }
}

#[inline(always)]
fn permuted(bytes: u64, selector: u64) -> u64 {
    let picked = bytes >> (selector << 3 & 63);
    let spread_sign = (bytes >> (selector << 4 & 63 | 15) & 1).wrapping_neg();
    let constant = u64::from(selector != 12).wrapping_neg();
    let spread = if selector < 12 { spread_sign } else { constant };
    (if selector < 8 { picked } else { spread }) & 0xff
}

#[inline(always)]
fn extended(value: u64, bits: u32, signed: bool) -> u64 {
    let mask = low_bits(bits);
    let sign = if signed { mask ^ mask >> 1 } else { 0 };
    (value & mask ^ sign).wrapping_sub(sign)
}

/// Replaces each value by its low bits, extended.
pub fn extend(bits: u32, signed: bool, values: &mut [u64]) {
    update(values, [], move |value, []| extended(value, bits, signed));
}

/// Replaces each value, read as signed, by the nearest of this type.
pub fn saturate(ty: Integer, values: &mut [u64]) {
    let most = low_bits(ty.bits - u32::from(ty.signed)) as i64;
    let least = if ty.signed { !most } else { 0 };
    update(values, [], move |value, []| (value as i64).min(most).max(least) as u64);
}

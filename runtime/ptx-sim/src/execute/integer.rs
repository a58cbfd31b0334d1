//! Integer and bit operations over columns.

use super::registers::Sources;
use crate::program::{BitOp, IntegerOp};
use softfloat::{Extreme, Integer};
use tile::{low_bits, map};

pub fn untyped(op: BitOp, [a, b, c, _]: Sources, out: &mut [u64]) {
    match op {
        BitOp::Move => out.copy_from_slice(a),
        BitOp::And => map(out, [a, b], |[a, b]| a & b),
        BitOp::Or => map(out, [a, b], |[a, b]| a | b),
        BitOp::Xor => map(out, [a, b], |[a, b]| a ^ b),
        BitOp::Select => map(out, [a, b, c], |[a, b, c]| if c != 0 { a } else { b }),
        BitOp::Extract { shift, bits } => map(out, [a], move |[a]| (a >> shift) & low_bits(bits)),
        BitOp::Insert { shift, bits } => {
            map(out, [a, b], move |[a, b]| (a & !(low_bits(bits) << shift)) | (b << shift))
        }
        BitOp::Table(table) => map(out, [a, b, c], move |[a, b, c]| look_up(table, a, b, c) & low_bits(32)),
        BitOp::Concatenate { shift } => map(out, [a, b], move |[a, b]| a | (b << shift)),
        BitOp::Permute => map(out, [a, b, c], |[a, b, c]| permute(a | (b << 32), c)),
    }
}

pub fn typed(op: IntegerOp, ty: Integer, [a, b, c, d]: Sources, out: &mut [u64]) {
    let (bits, mask) = (ty.bits, low_bits(ty.bits));
    // Flipping the sign bit makes the unsigned order the type's own.
    let sign = u64::from(ty.signed) << (bits - 1);
    let extend = move |value: u64| (value ^ sign).wrapping_sub(sign);
    let exact = move |value: u64| i128::from(value ^ sign) - i128::from(sign);
    match op {
        IntegerOp::Add => map(out, [a, b], move |[a, b]| a.wrapping_add(b) & mask),
        IntegerOp::Sub => map(out, [a, b], move |[a, b]| a.wrapping_sub(b) & mask),
        IntegerOp::MulLow => map(out, [a, b], move |[a, b]| a.wrapping_mul(b) & mask),
        IntegerOp::MulHigh => map(out, [a, b], move |[a, b]| (exact(a).wrapping_mul(exact(b)) >> bits) as u64 & mask),
        IntegerOp::Div { by_zero } => {
            map(out, [a, b], move |[a, b]| exact(a).checked_div(exact(b)).map_or(by_zero, |value| value as u64) & mask);
        }
        IntegerOp::Rem { by_zero } => {
            map(out, [a, b], move |[a, b]| exact(a).checked_rem(exact(b)).map_or(by_zero, |value| value as u64) & mask);
        }
        IntegerOp::Extreme(Extreme::Min) => map(out, [a, b], move |[a, b]| (a ^ sign).min(b ^ sign) ^ sign),
        IntegerOp::Extreme(Extreme::Max) => map(out, [a, b], move |[a, b]| (a ^ sign).max(b ^ sign) ^ sign),
        IntegerOp::ShiftLeft => map(out, [a, b], move |[a, count]| shift_left(a, count) & mask),
        IntegerOp::ShiftRight if ty.signed => {
            map(out, [a, b], move |[a, count]| (extend(a) as i64 >> count.min(63)) as u64 & mask);
        }
        IntegerOp::ShiftRight => map(out, [a, b], |[a, count]| shift_right(a, count)),
        IntegerOp::LeadingZeros => map(out, [a], move |[a]| u64::from(a.leading_zeros() + bits - 64)),
        IntegerOp::CountOnes => map(out, [a], |[a]| a.count_ones().into()),
        IntegerOp::Reverse => map(out, [a], move |[a]| a.reverse_bits() >> (64 - bits)),
        IntegerOp::HighestBit { from_top } => map(out, [a], move |[a]| {
            let position = if a & sign == 0 { a } else { a ^ mask }.checked_ilog2();
            position.map_or(u32::MAX, |position| if from_top { bits - 1 - position } else { position }).into()
        }),
        IntegerOp::ExtractField => {
            map(out, [a, b, c], move |[a, start, length]| extract_field(ty, a, start & 0xff, length & 0xff) & mask)
        }
        IntegerOp::InsertField => map(out, [a, b, c, d], move |[field, base, start, length]| {
            let place = shift_left(low_bits(length as u32 & 0xff), start & 0xff) & mask;
            (base & !place) | (shift_left(field, start & 0xff) & place)
        }),
        IntegerOp::Compare(holds) => map(out, [a, b], move |[a, b]| {
            let (a, b) = (a ^ sign, b ^ sign);
            u64::from((holds.less & (a < b)) | (holds.equal & (a == b)) | (holds.greater & (a > b)))
        }),
        IntegerOp::Resize(to) => map(out, [a], move |[a]| extend(a & mask) & low_bits(to)),
        IntegerOp::Clamp(to) => {
            let max = i128::from(low_bits(to.bits - u32::from(to.signed)));
            let min = if to.signed { -max - 1 } else { 0 };
            map(out, [a], move |[a]| exact(a).clamp(min, max) as u64 & low_bits(to.bits));
        }
    }
}

#[inline(always)]
fn shift_left(value: u64, count: u64) -> u64 {
    if count < 64 { value << count } else { 0 }
}

#[inline(always)]
fn shift_right(value: u64, count: u64) -> u64 {
    if count < 64 { value >> count } else { 0 }
}

/// `bfe`. A signed field is padded with its top bit, or with the value's if the field runs off the end.
#[inline(always)]
fn extract_field(ty: Integer, value: u64, start: u64, length: u64) -> u64 {
    let end = (start + length).min(ty.bits.into());
    let inside = low_bits(end.saturating_sub(start) as u32);
    let negative = ty.signed && length != 0 && shift_right(value, end.wrapping_sub(1)) & 1 == 1;
    (shift_right(value, start) & inside) | if negative { !inside } else { 0 }
}

/// `lop3`. The bits of the three sources, the first highest, number a bit of the table.
#[inline(always)]
fn look_up(table: u8, a: u64, b: u64, c: u64) -> u64 {
    let matching = |value: u64, wanted: u8| if wanted == 0 { !value } else { value };
    let row = |row: u8| matching(a, row & 4) & matching(b, row & 2) & matching(c, row & 1);
    (0..8).fold(0, |result, number| result | if table >> number & 1 == 1 { row(number) } else { 0 })
}

/// `prmt`. The low three bits of a nibble pick a byte, and the fourth spreads that byte's sign over it.
#[inline(always)]
fn permute(bytes: u64, selectors: u64) -> u64 {
    let pick = |position: u32| {
        let selector = selectors >> (4 * position);
        let byte = (bytes >> (8 * (selector & 7))) & 0xff;
        (if selector & 8 == 0 { byte } else { (byte >> 7) * 0xff }) << (8 * position)
    };
    pick(0) | pick(1) | pick(2) | pick(3)
}

//! The approximations, whose exact bits are not published. A reading picks a value within the stated error.

use softfloat::{Format, Mode, Overflow, Rounding};

use super::float::{column, each, give_nans};
use crate::mode::{Environment, Question};
use crate::table::formula::Function;

const WIDE: Format = Format::F64;

/// The stated error of the f64 instructions, in ULP. That of f32 is 1, and that of f16 0.51.
const F64_ERROR: u32 = 29;

pub fn apply(function: Function, format: Format, environment: Environment, a: &[u64], out: &mut [u64]) {
    let mode = Mode { rounding: Rounding::NearestEven, ..environment.mode(format) };
    let (reading_operands, making_results) =
        (Mode { flush_results: None, ..mode }, Mode { flush_operands: false, ..mode });
    let wide = column(a.len(), |out| softfloat::convert(format, WIDE, reading_operands, Overflow::Ieee, a, out));
    let mut value = column(a.len(), |out| exact(function, &wide, out));

    let direction = [0, -1, 1][environment.choose_here(Question::ErrorDirection, 3) as usize];
    let is_moved = direction != 0;
    if is_moved && format == Format::F16 {
        value.iter_mut().for_each(|value| *value = moved(WIDE, *value, direction * hundredth_of_f16_ulp(*value)));
    }
    softfloat::convert(WIDE, format, making_results, Overflow::Ieee, &value, out);
    if is_moved && format != Format::F16 {
        // Half of the readings go to the very bound.
        let shortfall = environment.choose_here(Question::ErrorIsAtBound, 2)
            * environment.choose_here(Question::ErrorSize, 1 << F64_ERROR);
        let distance = if format == Format::F32 { 1 } else { (1 << F64_ERROR) - shortfall as i64 };
        out.iter_mut().for_each(|value| *value = moved(format, *value, direction * distance));
    }
    give_nans(format, [a; 3], out);
}

/// In f64, which is as good as exact for the narrower formats.
fn exact(function: Function, a: &[u64], out: &mut [u64]) {
    let reciprocal =
        |a: &[u64], out: &mut [u64]| softfloat::div(WIDE, Mode::default(), &vec![WIDE.one(); a.len()], a, out);
    let root = |out: &mut [u64]| softfloat::sqrt(WIDE, Mode::default(), a, out);
    // Only f16 and f32 have these, so it does not matter whether the host flushes f64 subnormals.
    let on_host = |function: fn(f64) -> f64, out: &mut [u64]| each(out, a, |a| function(f64::from_bits(a)).to_bits());
    match function {
        Function::Rcp => reciprocal(a, out),
        Function::Sqrt => root(out),
        Function::Rsq => reciprocal(&column(a.len(), root), out),
        Function::Exp => on_host(pxfm::f_exp2, out),
        Function::Log => on_host(pxfm::f_log2, out),
        Function::Sin => on_host(|turns| pxfm::f_sinpi(2.0 * turns), out),
        Function::Cos => on_host(|turns| pxfm::f_cospi(2.0 * turns), out),
    }
}

/// In ULP of this f64.
fn hundredth_of_f16_ulp(value: u64) -> i64 {
    let exponent = ((value & WIDE.exponent_mask()) >> WIDE.exponent_shift()) as i32 - WIDE.bias();
    let below_normal = (1 - Format::F16.bias() - exponent).clamp(0, 12) as u32;
    (1 << (WIDE.fraction_bits() - Format::F16.fraction_bits() + below_normal)) / 100
}

/// A normal number so many ULP further from zero. Zeros, infinities and NaNs are exact.
fn moved(format: Format, value: u64, ulp: i64) -> u64 {
    let result = value.wrapping_add_signed(ulp);
    if format.is_normal(value) && format.is_normal(result) { result } else { value }
}

//! The host's FPU and C library.

use softfloat::{Format, Integral, Mode, Overflow, Rounding};

use crate::call::{accepts, int_value, saturate};
use crate::{Arithmetic, Call, Columns, each_row};

pub(crate) fn run(call: Call, inputs: &Columns, out: &mut [u64]) -> Option<()> {
    macro_rules! in_format {
        ($format:path, $float:ty) => {{
            let read = |bits: u64| <$float>::from_bits(bits as _);
            let write = |x: $float| if x.is_nan() { $format.quiet_nan() } else { x.to_bits().into() };
            match call {
                Call::Arithmetic { op, format: $format, mode } if mode == Mode::default() => {
                    let f: fn($float, $float, $float) -> $float = match op {
                        Arithmetic::Add => |a, b, _| a + b,
                        Arithmetic::Sub => |a, b, _| a - b,
                        Arithmetic::Mul => |a, b, _| a * b,
                        Arithmetic::Div => |a, b, _| a / b,
                        Arithmetic::Fma => |a, b, c| a.mul_add(b, c),
                        Arithmetic::Sqrt => |a, _, _| a.sqrt(),
                        Arithmetic::Rem => |a, b, _| a % b,
                        Arithmetic::Ldexp => return None,
                    };
                    Some(each_row(inputs, out, |a, b, c| write(f(read(a), read(b), read(c)))))
                }
                Call::Convert { from, to: $format, mode, overflow: Overflow::Ieee } if mode == Mode::default() => {
                    match from {
                        Format::F32 => Some(each_row(inputs, out, |a, _, _| write(f32::from_bits(a as u32) as _))),
                        Format::F64 => Some(each_row(inputs, out, |a, _, _| write(f64::from_bits(a) as _))),
                        _ => None,
                    }
                }
                Call::FromInt { to: $format, rounding: Rounding::NearestEven, int, .. } => {
                    Some(each_row(inputs, out, |a, _, _| write(int_value(int, a) as _)))
                }
                Call::ToInt { from: $format, mode, int } if mode == Rounding::TowardZero.into() => {
                    Some(each_row(inputs, out, |a, _, _| saturate(int, read(a) as i128)))
                }
                Call::RoundToIntegral { format: $format, direction, flush: false } => {
                    let f = match direction {
                        Integral::NearestEven => <$float>::round_ties_even,
                        Integral::NearestAway => <$float>::round,
                        Integral::TowardZero => <$float>::trunc,
                        Integral::Down => <$float>::floor,
                        Integral::Up => <$float>::ceil,
                    };
                    Some(each_row(inputs, out, |a, _, _| write(f(read(a)))))
                }
                Call::Compare { format: $format, flush: false, accept } => {
                    Some(each_row(inputs, out, |a, b, _| accepts(accept, read(a).partial_cmp(&read(b))).into()))
                }
                _ => None,
            }
        }};
    }
    in_format!(Format::F32, f32).or_else(|| in_format!(Format::F64, f64))
}

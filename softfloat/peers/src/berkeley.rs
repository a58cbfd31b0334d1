//! Berkeley SoftFloat. The benchmark times this code, so a call with no flushing is one direct C call for each row.
#![allow(unsafe_code)]

use softfloat::{Format, Integer, Integral, Mode, Overflow, Relations, Tininess};
use softfloat_sys as sys;

use crate::call::saturate;
use crate::{Arithmetic, Call, Columns, each_row};

/// Calls a function of the library.
macro_rules! c {
    ($function:ident($($argument:expr),*)) => {
        // SAFETY: the library's functions take and return plain values, and its only state is thread-local.
        unsafe { sys::$function($($argument),*) }
    };
}

pub(crate) fn run(call: Call, inputs: &Columns, out: &mut [u64]) -> Option<()> {
    // Expands to every call whose operands, or failing that whose result, are in one format.
    macro_rules! in_format {
        ($format:path, $float:ident, $add:ident $sub:ident $mul:ident $div:ident $fma:ident $sqrt:ident,
         $integral:ident $lt:ident $le:ident $eq:ident, $($target:ident $convert:ident)+,
         $($bits:literal $signed:literal $int:ident $from_int:ident $to_int:ident)+) => {{
            let v = |bits: u64| sys::$float { v: bits as _ };
            match call {
                Call::Arithmetic { op, format: $format, mode } => {
                    let rows = Rows { inputs, out, from: $format, to: $format, mode };
                    match op {
                        Arithmetic::Add => rows.map(|a, b, _| c!($add(v(a), v(b))).v),
                        Arithmetic::Sub => rows.map(|a, b, _| c!($sub(v(a), v(b))).v),
                        Arithmetic::Mul => rows.map(|a, b, _| c!($mul(v(a), v(b))).v),
                        Arithmetic::Div => rows.map(|a, b, _| c!($div(v(a), v(b))).v),
                        Arithmetic::Fma => rows.map(|a, b, c| c!($fma(v(a), v(b), v(c))).v),
                        Arithmetic::Sqrt => rows.map(|a, _, _| c!($sqrt(v(a))).v),
                        Arithmetic::Rem | Arithmetic::Ldexp => None,
                    }
                }
                $(Call::Convert { from: $format, to: to @ Format::$target, mode, overflow: Overflow::Ieee } => {
                    Rows { inputs, out, from: $format, to, mode }.map(|a, _, _| c!($convert(v(a))).v)
                })+
                $(Call::FromInt {
                    to: $format, rounding, overflow: Overflow::Ieee, int: Integer { bits: $bits, signed: $signed },
                } => {
                    let rows = Rows { inputs, out, from: $format, to: $format, mode: rounding.into() };
                    rows.map(|a, _, _| c!($from_int(a as _)).v)
                }
                Call::ToInt { from: $format, mode, int: Integer { bits: $bits, signed: $signed } }
                    if !mode.flush_operands =>
                {
                    let code = rounding_code(mode.rounding.into());
                    Some(each_row(inputs, out, |a, _, _| (c!($to_int(v(a), code, false)) as $int).into()))
                })+
                Call::RoundToIntegral { format: $format, direction, flush: false } => {
                    let code = rounding_code(direction);
                    Some(each_row(inputs, out, |a, _, _| c!($integral(v(a), code, false)).v.into()))
                }
                Call::Compare { format: $format, flush: false, accept } => {
                    let rows = Rows { inputs, out, from: $format, to: $format, mode: Mode::default() };
                    let Relations { less, equal, greater, unordered } = accept;
                    match (less, equal, greater || unordered) {
                        (true, false, false) => rows.map(|a, b, _| c!($lt(v(a), v(b)))),
                        (true, true, false) => rows.map(|a, b, _| c!($le(v(a), v(b)))),
                        (false, true, false) => rows.map(|a, b, _| c!($eq(v(a), v(b)))),
                        _ => None,
                    }
                }
                _ => None,
            }
        }};
    }
    in_format!(Format::F16, float16_t, f16_add f16_sub f16_mul f16_div f16_mulAdd f16_sqrt,
        f16_roundToInt f16_lt_quiet f16_le_quiet f16_eq, F32 f16_to_f32 F64 f16_to_f64,
        32 true u32 i32_to_f16 f16_to_i32 32 false u32 ui32_to_f16 f16_to_ui32
        64 true u64 i64_to_f16 f16_to_i64 64 false u64 ui64_to_f16 f16_to_ui64)
    .or_else(|| {
        in_format!(Format::F32, float32_t, f32_add f32_sub f32_mul f32_div f32_mulAdd f32_sqrt,
            f32_roundToInt f32_lt_quiet f32_le_quiet f32_eq, F16 f32_to_f16 F64 f32_to_f64,
            32 true u32 i32_to_f32 f32_to_i32 32 false u32 ui32_to_f32 f32_to_ui32
            64 true u64 i64_to_f32 f32_to_i64 64 false u64 ui64_to_f32 f32_to_ui64)
    })
    .or_else(|| {
        in_format!(Format::F64, float64_t, f64_add f64_sub f64_mul f64_div f64_mulAdd f64_sqrt,
            f64_roundToInt f64_lt_quiet f64_le_quiet f64_eq, F16 f64_to_f16 F32 f64_to_f32,
            32 true u32 i32_to_f64 f64_to_i32 32 false u32 ui32_to_f64 f64_to_ui32
            64 true u64 i64_to_f64 f64_to_i64 64 false u64 ui64_to_f64 f64_to_ui64)
    })
}

/// Replaces x86's NaN payloads by the one quiet NaN, and its single out-of-range integer by saturation.
pub(crate) fn adopt_conventions(call: Call, inputs: &Columns, out: &mut [u64]) {
    match call {
        Call::Arithmetic { format, .. } | Call::Convert { to: format, .. } | Call::RoundToIntegral { format, .. } => {
            out.iter_mut().filter(|bits| format.is_nan(**bits)).for_each(|bits| *bits = format.quiet_nan());
        }
        Call::ToInt { from, int, .. } => {
            let invalid = saturate(int, if int.signed { i128::MIN } else { i128::MAX });
            for (bits, &a) in out.iter_mut().zip(&inputs[0]).filter(|(bits, _)| **bits == invalid) {
                let beyond = if from.is_negative(a) { i128::MIN } else { i128::MAX };
                *bits = if from.is_nan(a) { 0 } else { saturate(int, beyond) };
            }
        }
        Call::FromInt { .. } | Call::Compare { .. } | Call::MinMax { .. } => {}
    }
}

/// The columns of one call, and the mode to apply to them.
struct Rows<'a> {
    inputs: &'a Columns,
    out: &'a mut [u64],
    from: Format,
    to: Format,
    mode: Mode,
}

impl Rows<'_> {
    fn map<R: Into<u64>>(self, f: impl Fn(u64, u64, u64) -> R) -> Option<()> {
        let Self { inputs, out, from, to, mode } = self;
        c!(softfloat_roundingMode_write_helper(rounding_code(mode.rounding.into())));
        if mode == mode.rounding.into() {
            each_row(inputs, out, |a, b, c| f(a, b, c).into());
            return Some(());
        }

        // The library does not flush, but its underflow flag tells of an inexact result that is tiny by either rule.
        c!(softfloat_detectTininess_write_helper(match mode.flush_results {
            Some(Tininess::BeforeRounding) => sys::softfloat_tininess_beforeRounding,
            _ => sys::softfloat_tininess_afterRounding,
        }));
        let read = |bits| if mode.flush_operands { from.flush(bits) } else { bits };
        each_row(inputs, out, |a, b, c| {
            c!(softfloat_exceptionFlags_write_helper(0));
            let result = f(read(a), read(b), read(c)).into();
            let underflow = c!(softfloat_exceptionFlags_read_helper()) & sys::softfloat_flag_underflow != 0;
            match mode.flush_results {
                None => result,
                Some(Tininess::BeforeRounding | Tininess::AfterRounding) if underflow => result & to.sign_mask(),
                Some(_) => to.flush(result),
            }
        });
        Some(())
    }
}

fn rounding_code(direction: Integral) -> u8 {
    match direction {
        Integral::NearestEven => sys::softfloat_round_near_even,
        Integral::NearestAway => sys::softfloat_round_near_maxMag,
        Integral::TowardZero => sys::softfloat_round_minMag,
        Integral::Down => sys::softfloat_round_min,
        Integral::Up => sys::softfloat_round_max,
    }
}

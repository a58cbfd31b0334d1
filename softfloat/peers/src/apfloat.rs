//! `rustc_apfloat`, with flushing and saturation added straight from their definitions.
//!
//! Values pass between formats as binary128, which holds them all exactly.

use rustc_apfloat::ieee::{self, IeeeFloat, Quad, Semantics};
use rustc_apfloat::{Float, FloatConvert, Round};
use softfloat::{Extreme, Format, Integral, Mode, NanRule, Overflow, Tininess};

use crate::call::{accepts, int_value, saturate};
use crate::{Arithmetic, Call, Columns, each_row};

/// A format with `P` bits of precision and `E` of exponent.
struct Custom<const P: usize, const E: usize>;

impl<const P: usize, const E: usize> Semantics for Custom<P, E> {
    const BITS: usize = P + E;
    const EXP_BITS: usize = E;
}

/// Evaluates `$body` with the format as the type `$stored`, and as `$unbounded` with far more range.
macro_rules! with_types {
    ($format:expr, |$stored:ident, $unbounded:ident| $body:expr) => {
        with_types!($format, $stored, $unbounded, $body;
            F16 ieee::Half, 11; Bf16 ieee::BFloat, 8; F32 ieee::Single, 24; F64 ieee::Double, 53;
            E4m3 ieee::Float8E4M3FN, 4; E5m2 ieee::Float8E5M2, 3; Tf32 IeeeFloat<Custom<11, 8>>, 11)
    };
    ($format:expr, $stored:ident, $unbounded:ident, $body:expr; $($name:ident $type:ty, $precision:literal);+) => {
        match $format {
            $(Format::$name => {
                type $stored = $type;
                #[allow(dead_code)]
                type $unbounded = IeeeFloat<Custom<$precision, 14>>;
                $body
            })+
        }
    };
}

pub(crate) fn run(call: Call, inputs: &Columns, out: &mut [u64]) -> Option<()> {
    each_row(inputs, out, |a, b, c| match call {
        Call::Arithmetic { op, format, mode } => {
            let [x, y, z] = [a, b, c].map(|bits| read(format, mode.flush_operands, bits));
            let exact = match op {
                Arithmetic::Sqrt => Exact::Value(sticky_sqrt(x)),
                Arithmetic::Ldexp => Exact::Value(x.scalbn((b as i32).clamp(-5000, 5000))),
                _ => Exact::Of(op, [x, y, z]),
            };
            write(format, mode, Overflow::Ieee, exact)
        }
        Call::Convert { from, to, mode, overflow } => {
            write(to, mode, overflow, Exact::Value(read(from, mode.flush_operands, a)))
        }
        Call::FromInt { to, rounding, overflow, int } => {
            write(to, rounding.into(), overflow, Exact::Value(Quad::from_i128(int_value(int, a)).value))
        }
        Call::ToInt { from, mode, int } => {
            let x = read(from, mode.flush_operands, a);
            saturate(int, x.to_i128_r(128, round(mode.rounding.into()), &mut false).value)
        }
        Call::RoundToIntegral { format, direction, flush } => {
            store(format, read(format, flush, a).round_to_integral(round(direction)).value)
        }
        Call::Compare { format, flush, accept } => {
            accepts(accept, read(format, flush, a).partial_cmp(&read(format, flush, b))).into()
        }
        Call::MinMax { format, which, nans, flush } => {
            let (x, y) = (read(format, flush, a), read(format, flush, b));
            let result = match (nans, which) {
                (NanRule::Ignore, _) if x.is_nan() => y,
                (NanRule::Ignore, _) if y.is_nan() => x,
                (_, Extreme::Min) => x.minimum(y),
                (_, Extreme::Max) => x.maximum(y),
            };
            store(format, result)
        }
    });
    Some(())
}

/// A result that has yet to be rounded.
#[derive(Clone, Copy)]
enum Exact {
    Value(Quad),
    Of(Arithmetic, [Quad; 3]),
}

impl Exact {
    fn rounded<T: FloatConvert<Quad>>(self, round: Round) -> Quad
    where
        Quad: FloatConvert<T>,
    {
        // rustc_apfloat 0.2.3 swaps up and down for a negative value that lands on E4M3's NaN: it rounds -451 down to
        // -448. So it is given magnitudes.
        let narrow = |x: Quad| -> T {
            let magnitude: T = x.abs().convert_r(if x.is_negative() { -round } else { round }, &mut false).value;
            if x.is_negative() { -magnitude } else { magnitude }
        };
        let result = match self {
            Self::Value(x) => narrow(x),
            Self::Of(op, operands) => {
                let [a, b, c] = operands.map(narrow);
                match op {
                    Arithmetic::Add => a.add_r(b, round).value,
                    Arithmetic::Sub => a.sub_r(b, round).value,
                    Arithmetic::Mul => a.mul_r(b, round).value,
                    Arithmetic::Div => a.div_r(b, round).value,
                    Arithmetic::Fma => a.mul_add_r(b, c, round).value,
                    Arithmetic::Rem => a.c_fmod(b).value,
                    Arithmetic::Sqrt | Arithmetic::Ldexp => unreachable!("{op:?} is computed in binary128"),
                }
            }
        };
        widen(result)
    }
}

fn widen<T: FloatConvert<Quad>>(x: T) -> Quad {
    x.convert(&mut false).value
}

fn read(format: Format, flush: bool, bits: u64) -> Quad {
    with_types!(format, |Stored, Unbounded| {
        let x = Stored::from_bits((bits >> format.padding_bits()).into());
        widen(if flush && x.is_denormal() { Stored::ZERO.copy_sign(x) } else { x })
    })
}

/// The bits of a value that the format holds exactly.
fn store(format: Format, x: Quad) -> u64 {
    if x.is_nan() {
        return format.quiet_nan();
    }
    with_types!(format, |Stored, Unbounded| {
        let stored: Stored = x.convert(&mut false).value;
        (stored.to_bits() as u64) << format.padding_bits()
    })
}

fn write(format: Format, mode: Mode, overflow: Overflow, exact: Exact) -> u64 {
    let round = round(mode.rounding.into());
    let result = with_types!(format, |Stored, Unbounded| {
        let (least, most) = (widen(Stored::smallest_normalized()), widen(Stored::largest()));
        let stored = exact.rounded::<Stored>(round);
        let tiny = mode.flush_results.is_some_and(|rule| match rule {
            Tininess::BeforeRounding => exact.rounded::<Unbounded>(Round::TowardZero).abs() < least,
            Tininess::AfterRounding => exact.rounded::<Unbounded>(round).abs() < least,
            Tininess::AsStored => stored.abs() < least,
        });
        match exact {
            Exact::Value(x) if overflow == Overflow::Saturate && x.abs() > most => most.copy_sign(x),
            _ if tiny => Quad::ZERO.copy_sign(stored),
            _ => stored,
        }
    });
    store(format, result)
}

/// The square root to 60 bits or more, and a sticky bit: enough for any narrower format to round it correctly.
fn sticky_sqrt(x: Quad) -> Quad {
    if x.is_negative() && !x.is_zero() {
        return Quad::NAN;
    }
    if !x.is_finite_non_zero() {
        return x;
    }
    let half_scale = (122 - x.ilogb()).div_euclid(2);
    let square = x.scalbn(2 * half_scale).to_u128(128).value;
    let root = square.isqrt();
    Quad::from_u128(2 * root + u128::from(root * root != square)).value.scalbn(-half_scale - 1)
}

fn round(direction: Integral) -> Round {
    match direction {
        Integral::NearestEven => Round::NearestTiesToEven,
        Integral::NearestAway => Round::NearestTiesToAway,
        Integral::TowardZero => Round::TowardZero,
        Integral::Down => Round::TowardNegative,
        Integral::Up => Round::TowardPositive,
    }
}

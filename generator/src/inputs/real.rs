//! Numbers with more bits and range than any format, in which to say where a result should land.
//!
//! They only aim. What is lost in their arithmetic makes an input less hard, and never a verdict wrong.

use std::ops::{Add, Div, Mul, Neg, Sub};

use kernels::Format;
use softfloat::Rounding;

/// The place of the leading bit of a significand, which leaves room for a carry and the sign.
const TOP: i32 = 124;
/// The low bits that a factor or divisor loses, so that a product fits.
const HALF: i32 = 63;

/// `significand` × 2^`exponent`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Real {
    significand: i128,
    exponent: i32,
}

impl Real {
    pub const ZERO: Self = Self { significand: 0, exponent: -(1 << 20) };

    #[inline]
    pub fn new(significand: impl Into<i128>, exponent: i32) -> Self {
        let significand = significand.into();
        let Some(top) = significand.unsigned_abs().checked_ilog2() else { return Self::ZERO };
        let shift = TOP - top as i32;
        let significand = if shift >= 0 { significand << shift } else { significand >> -shift };
        Self { significand, exponent: exponent - shift }
    }

    /// The value of a float. An infinity or a NaN is read as if its exponent were like any other.
    #[inline]
    pub fn of(format: Format, bits: u64) -> Self {
        let field = ((bits & format.exponent_mask()) >> format.exponent_shift()) as i32;
        let significand = bits & format.fraction_mask() | if field > 0 { format.min_normal() } else { 0 };
        Self::new(significand, field.max(1) - format.bias() - format.exponent_shift() as i32)
            .negated_if(format.is_negative(bits))
    }

    /// The nearest finite float.
    #[inline]
    pub fn to_float(self, format: Format) -> u64 {
        const DROPPED: i32 = TOP - 62;
        let leading = (self.significand.unsigned_abs() >> DROPPED) as u64;
        let exponent = (self.exponent + DROPPED).clamp(-2_000, 2_000);
        let magnitude = softfloat::round_scaled(format, Rounding::NearestEven, false, leading, exponent, false);
        magnitude.min(format.max_finite()) | if self.is_negative() { format.sign_mask() } else { 0 }
    }

    /// How many times 2^`unit` it is, rounded down. The unit must not be below its own.
    fn units(self, unit: i32) -> i128 {
        self.significand >> (unit - self.exponent).min(127)
    }

    /// The low bits of the greatest integer that is not above it, or 0 if it is huge.
    pub fn to_integer(self) -> u64 {
        if self.exponent > 0 { 0 } else { self.units(0) as u64 }
    }

    pub fn is_negative(self) -> bool {
        self.significand < 0
    }

    #[inline]
    pub fn negated_if(self, is_negated: bool) -> Self {
        Self { significand: std::hint::select_unpredictable(is_negated, -self.significand, self.significand), ..self }
    }

    /// The exponent of its leading bit.
    pub fn scale(self) -> i32 {
        self.exponent + TOP
    }

    /// The same bits, with the leading one at 2^`scale`.
    pub fn at_scale(self, scale: i32) -> Self {
        Self { exponent: scale - TOP, ..self }
    }

    /// The exponent of its last set bit.
    pub fn last_bit(self) -> i32 {
        self.exponent + self.significand.trailing_zeros() as i32
    }

    /// The first `width` bits of its magnitude.
    pub fn leading_bits(self, width: i32) -> u64 {
        (self.significand.unsigned_abs() >> (TOP + 1 - width)) as u64
    }

    /// The nearest multiple of 2^`unit`.
    pub fn snapped(self, unit: i32) -> Self {
        match unit - self.exponent {
            ..=0 => self,
            shift @ 1..=126 => Self::new((self.significand + (1 << (shift - 1))) >> shift, unit),
            _ => Self::ZERO,
        }
    }
}

impl Neg for Real {
    type Output = Self;

    fn neg(self) -> Self {
        self.negated_if(true)
    }
}

impl Add for Real {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        let exponent = self.exponent.max(other.exponent);
        Self::new(self.units(exponent) + other.units(exponent), exponent)
    }
}

impl Sub for Real {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Real {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self::new((self.significand >> HALF) * (other.significand >> HALF), self.exponent + other.exponent + 2 * HALF)
    }
}

/// Division by zero gives zero.
impl Div for Real {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        let quotient = self.significand.checked_div(other.significand >> HALF).unwrap_or(0);
        Self::new(quotient, self.exponent - other.exponent - HALF)
    }
}

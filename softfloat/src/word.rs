//! One vector lane, of 32 or 64 bits. Every use of the host's float instructions is in this file.

use std::cmp::Ordering;
use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Neg, Not, Shl, Shr, Sub};

use crate::InstructionSet;

/// `yes` if `condition`, else `no`, without a branch.
#[inline(always)]
pub(crate) fn select<W: Word>(condition: bool, yes: W, no: W) -> W {
    W::select(condition, yes, no)
}

/// An integer that behaves as vector lanes do.
///
/// Arithmetic wraps. Comparisons are signed, the only kind that AVX2 has. Shifts are logical, and a shift by a `Self`
/// that is negative or too large gives zero.
pub(crate) trait Word:
    Copy
    + PartialOrd
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Neg<Output = Self>
    + Not<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Shl<Output = Self>
    + Shr<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    const BITS: u32;
    /// The width of the fraction of the host's float of this size.
    const HOST_FRACTION: u32;
    const ZERO: Self;
    const ONE: Self;

    /// The low bits of `value`.
    fn from_bits(value: u64) -> Self;
    /// Zero-extends.
    fn to_bits(self) -> u64;
    fn select(condition: bool, yes: Self, no: Self) -> Self;
    fn min(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    fn min_unsigned(self, other: Self) -> Self;
    /// The high and low words of the unsigned product.
    fn widening_mul(self, other: Self) -> (Self, Self);
    /// Unspecified for zero.
    fn leading_zeros(self, set: InstructionSet) -> Self;
    /// The same, and cheaper, for a value of at most `HOST_FRACTION + 1` bits.
    fn leading_zeros_short(self, set: InstructionSet) -> Self;
    /// The host's quotient of two normal floats, as bits: less than one ulp off, whatever its rounding mode.
    fn host_div(self, divisor: Self) -> Self;
    /// The host's square root of a positive normal float, with the same error.
    fn host_sqrt(self) -> Self;

    /// Sign-extends.
    #[inline(always)]
    fn int(value: i32) -> Self {
        Self::from_bits(value as u64)
    }

    /// 1 or 0.
    #[inline(always)]
    fn bit(condition: bool) -> Self {
        Self::from_bits(condition as u64)
    }

    /// `self` if `condition`, else zero.
    #[inline(always)]
    fn only_if(self, condition: bool) -> Self {
        select(condition, self, Self::ZERO)
    }

    #[inline(always)]
    fn negate_if(self, condition: bool) -> Self {
        select(condition, -self, self)
    }

    /// Shifts right, and sets the lowest bit if any bit was lost.
    #[inline(always)]
    fn shr_sticky(self, count: Self) -> Self {
        let shifted = self >> count;
        shifted | Self::bit(shifted << count != self)
    }

    /// The bits of the host's 1.0.
    #[inline(always)]
    fn host_one() -> Self {
        (!Self::ZERO >> (Self::HOST_FRACTION + 2)) << Self::HOST_FRACTION
    }
}

macro_rules! operators {
    ($name:ident, $($trait:ident $method:ident $inner:ident),+) => {$(
        impl $trait for $name {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$inner(other.0))
            }
        }
    )+};
}

macro_rules! shifts {
    ($name:ident, $($trait:ident $method:ident $inner:ident),+) => {$(
        impl $trait<u32> for $name {
            type Output = Self;
            #[inline(always)]
            fn $method(self, count: u32) -> Self {
                Self(self.0.$inner(count))
            }
        }

        impl $trait for $name {
            type Output = Self;
            // LLVM turns this form into the one instruction that has its meaning.
            #[inline(always)]
            fn $method(self, count: Self) -> Self {
                Self(if count.0 < Self::BITS as _ { self.0.$inner(count.0 as u32) } else { 0 })
            }
        }
    )+};
}

macro_rules! comparisons {
    ($signed:ty, $($method:ident $operator:tt),+) => {$(
        #[inline(always)]
        fn $method(&self, other: &Self) -> bool {
            (self.0 as $signed) $operator (other.0 as $signed)
        }
    )+};
}

macro_rules! word {
    ($name:ident, $unsigned:ty, $signed:ty, $float:ty, { $($particular:tt)* }) => {
        #[derive(Clone, Copy, PartialEq)]
        pub(crate) struct $name($unsigned);

        operators!($name, Add add wrapping_add, Sub sub wrapping_sub, Mul mul wrapping_mul);
        operators!($name, BitAnd bitand bitand, BitOr bitor bitor, BitXor bitxor bitxor);
        shifts!($name, Shl shl wrapping_shl, Shr shr wrapping_shr);

        impl Neg for $name {
            type Output = Self;
            #[inline(always)]
            fn neg(self) -> Self {
                Self(self.0.wrapping_neg())
            }
        }

        impl Not for $name {
            type Output = Self;
            #[inline(always)]
            fn not(self) -> Self {
                Self(!self.0)
            }
        }

        impl PartialOrd for $name {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                (self.0 as $signed).partial_cmp(&(other.0 as $signed))
            }

            comparisons!($signed, lt <, le <=, gt >, ge >=);
        }

        impl Word for $name {
            const BITS: u32 = <$unsigned>::BITS;
            const HOST_FRACTION: u32 = <$float>::MANTISSA_DIGITS - 1;
            const ZERO: Self = Self(0);
            const ONE: Self = Self(1);

            #[inline(always)]
            fn from_bits(value: u64) -> Self {
                Self(value as $unsigned)
            }

            #[inline(always)]
            fn to_bits(self) -> u64 {
                self.0.into()
            }

            #[inline(always)]
            fn select(condition: bool, yes: Self, no: Self) -> Self {
                Self(std::hint::select_unpredictable(condition, yes.0, no.0))
            }

            #[inline(always)]
            fn min(self, other: Self) -> Self {
                select(self < other, self, other)
            }

            #[inline(always)]
            fn max(self, other: Self) -> Self {
                select(self > other, self, other)
            }

            #[inline(always)]
            fn min_unsigned(self, other: Self) -> Self {
                select(self.0 < other.0, self, other)
            }

            #[inline(always)]
            fn host_div(self, divisor: Self) -> Self {
                Self((<$float>::from_bits(self.0) / <$float>::from_bits(divisor.0)).to_bits())
            }

            #[inline(always)]
            fn host_sqrt(self) -> Self {
                Self(<$float>::from_bits(self.0).sqrt().to_bits())
            }

            $($particular)*
        }
    };
}

/// Whether to count leading zeros by converting to a float: x86 has no vector count before AVX-512.
#[inline(always)]
fn counts_by_conversion(set: InstructionSet) -> bool {
    cfg!(target_arch = "x86_64") && !matches!(set, InstructionSet::Avx512)
}

word!(W32, u32, i32, f32, {
    #[inline(always)]
    fn widening_mul(self, other: Self) -> (Self, Self) {
        (Self(((self.to_bits() * other.to_bits()) >> 32) as u32), self * other)
    }

    #[inline(always)]
    fn leading_zeros(self, set: InstructionSet) -> Self {
        if !counts_by_conversion(set) {
            return Self(self.0.leading_zeros());
        }
        // With a zero after the leading one, no rounding can carry into the exponent. A set top bit gives a negative
        // float, and so a negative count.
        (self & !(self >> 1)).leading_zeros_short(set).max(Self::ZERO)
    }

    #[inline(always)]
    fn leading_zeros_short(self, set: InstructionSet) -> Self {
        if !counts_by_conversion(set) {
            return Self(self.0.leading_zeros());
        }
        Self(127 + 31) - Self((self.0 as i32 as f32).to_bits() >> 23)
    }
});

word!(W64, u64, i64, f64, {
    #[inline(always)]
    fn widening_mul(self, other: Self) -> (Self, Self) {
        // Vector multipliers take 32-bit halves.
        let half = Self(u32::MAX as u64);
        let (a1, a0, b1, b0) = (self >> 32, self & half, other >> 32, other & half);
        let low = a0 * b0;
        let first = a1 * b0 + (low >> 32);
        let second = a0 * b1 + (first & half);
        (a1 * b1 + (first >> 32) + (second >> 32), (second << 32) | (low & half))
    }

    #[inline(always)]
    fn leading_zeros(self, set: InstructionSet) -> Self {
        if !counts_by_conversion(set) {
            return Self(self.0.leading_zeros().into());
        }
        let (high, low) = (exact_float(self.0 >> 32, 32), exact_float(self.0 & u32::MAX as u64, 0));
        Self(1023 + 63) - Self(if high > low { high } else { low }.to_bits() >> 52)
    }

    #[inline(always)]
    fn leading_zeros_short(self, set: InstructionSet) -> Self {
        if !counts_by_conversion(set) {
            return Self(self.0.leading_zeros().into());
        }
        // The half stands in for the bit shifted out, which matters only when there is no other.
        let halved = f64::from_bits(((1023 + 52) << 52) | (self.0 >> 1)) - ((1u64 << 52) as f64 - 0.5);
        Self(1023 + 62) - Self(halved.to_bits() >> 52)
    }
});

/// `value` × 2^`scale`, for a value under 2^52. AVX2 has no conversion from 64-bit integers.
#[inline(always)]
fn exact_float(value: u64, scale: u64) -> f64 {
    let offset = (1023 + 52 + scale) << 52;
    f64::from_bits(offset | value) - f64::from_bits(offset)
}

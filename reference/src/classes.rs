//! The classes of value that coverage and sweeps tell apart.

use std::ops::RangeInclusive;

use enumset::EnumSetType;
use kernels::Scalar;
use strum::Display;

use crate::lanes::{column, update1};

/// A class of value. The first seven are of floats, and a `bool` is an unsigned integer.
#[derive(Debug, Hash, PartialOrd, Ord, EnumSetType, Display)]
#[strum(serialize_all = "kebab-case")]
pub enum ValueClass {
    /// +0, or the integer 0.
    Zero,
    /// -0.
    #[strum(serialize = "-zero")]
    NegativeZero,
    /// A subnormal of either sign.
    Subnormal,
    /// A normal number of either sign.
    Normal,
    /// Either infinity.
    Inf,
    /// A signalling NaN.
    Snan,
    /// A quiet NaN.
    Nan,
    /// An integer above 0.
    Positive,
    /// An integer below 0.
    Negative,
}

impl ValueClass {
    /// Every bit pattern of `scalar`, in order, cut into ranges of one class each.
    pub fn ranges(scalar: Scalar) -> Vec<(Self, RangeInclusive<u64>)> {
        let sign = scalar.top_bit();
        let starts = match scalar.format() {
            Some(format) => [(Self::Zero, 0), (Self::NegativeZero, sign)]
                .into_iter()
                .flat_map(|zero| {
                    let others = Self::OF_MAGNITUDES.into_iter().zip(least_magnitudes(format));
                    [zero].into_iter().chain(others.map(move |(class, least)| (class, zero.1 | least)))
                })
                .collect(),
            None if scalar.is_signed() => vec![(Self::Zero, 0), (Self::Positive, 1), (Self::Negative, sign)],
            None => vec![(Self::Zero, 0), (Self::Positive, 1)],
        };
        let ends = starts.iter().skip(1).map(|next| next.1 - 1).chain([scalar.mask()]);
        let ranges = starts.iter().zip(ends).map(|(&(class, start), end)| (class, start..=end));
        ranges.filter(|(_, range)| !range.is_empty()).collect()
    }

    const OF_MAGNITUDES: [Self; 5] = [Self::Subnormal, Self::Normal, Self::Inf, Self::Snan, Self::Nan];

    /// Its bit in an [`enumset::EnumSet`].
    const fn bit(self) -> u64 {
        1 << self as u32
    }

    /// For each value, the bit of its class.
    pub(crate) fn bits_of(scalar: Scalar, values: &[u64]) -> Vec<u64> {
        let sign = scalar.top_bit();
        column(values.len(), |out| match scalar.format() {
            Some(format) => {
                let (mask, [subnormal, normal, infinite, signalling, quiet]) =
                    (format.magnitude_mask(), least_magnitudes(format));
                update1(out, values, move |_, bits| {
                    let from = |least| u64::from(bits & mask >= least);
                    let steps = from(normal) + from(infinite) + from(signalling) + from(quiet);
                    let zero = if bits & sign == 0 { Self::Zero.bit() } else { Self::NegativeZero.bit() };
                    if from(subnormal) == 0 { zero } else { Self::Subnormal.bit() << steps }
                });
            }
            None => {
                let sign = if scalar.is_signed() { sign } else { 0 };
                update1(out, values, move |_, bits| match bits {
                    0 => Self::Zero.bit(),
                    _ if bits & sign == 0 => Self::Positive.bit(),
                    _ => Self::Negative.bit(),
                });
            }
        })
    }
}

/// Where each of [`ValueClass::OF_MAGNITUDES`] starts. One that the format lacks starts where the next does.
fn least_magnitudes(format: kernels::Format) -> [u64; 5] {
    let least_nan = format.infinity() + if format.has_infinity() { format.min_subnormal() } else { 0 };
    [format.min_subnormal(), format.min_normal(), format.infinity(), least_nan, format.quiet_nan()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_cover_each_type_and_agree_with_the_class_tests() {
        for scalar in Scalar::all() {
            let mut next = Some(0);
            for (class, range) in ValueClass::ranges(scalar) {
                assert_eq!(next, Some(*range.start()), "{scalar}");
                next = range.end().checked_add(1);
                let ends = [*range.start(), *range.end()];
                assert_eq!(ValueClass::bits_of(scalar, &ends), [class.bit(); 2], "{scalar} {range:x?}");
                let Some(format) = scalar.format() else { continue };
                let holds = |bits| match class {
                    ValueClass::Subnormal => format.is_subnormal(bits),
                    ValueClass::Normal => format.is_normal(bits),
                    ValueClass::Inf => format.is_infinite(bits),
                    ValueClass::Snan => format.is_signalling(bits),
                    ValueClass::Nan => format.is_nan(bits) && !format.is_signalling(bits),
                    _ => format.is_zero(bits),
                };
                assert!(ends.into_iter().all(holds), "{scalar} {class}");
            }
            assert_eq!(next, scalar.mask().checked_add(1), "{scalar}");
        }
    }
}

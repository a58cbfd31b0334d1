//! How far apart two results are.

use kernels::Scalar;

/// The steps from one value to another. The two zeros are one value, and a NaN is at no distance from anything.
pub fn ulps(scalar: Scalar, a: u64, b: u64) -> u64 {
    let rank = |bits: u64| match scalar.format() {
        Some(format) => {
            let magnitude = i128::from((bits & format.magnitude_mask()) >> format.padding_bits());
            if format.is_negative(bits) { -magnitude } else { magnitude }
        }
        None if scalar.is_signed() => (scalar.extend(bits) as i64).into(),
        None => bits.into(),
    };
    let has_nan = scalar.format().is_some_and(|format| format.is_nan(a) || format.is_nan(b));
    if has_nan { 0 } else { rank(a).abs_diff(rank(b)) as u64 }
}

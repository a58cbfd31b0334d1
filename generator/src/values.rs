//! Single hard values. Where one takes `noise`, each bit of that decides at most one bit of the value.

use kernels::{Format, Scalar};

use crate::dice::Dice;

/// The magnitude with this exponent and fraction field. Below the normal range it is shifted into a subnormal.
#[inline]
pub fn compose(format: Format, exponent: i32, fraction: u64) -> u64 {
    let field = exponent + format.bias();
    let magnitude = match field {
        ..=0 => (fraction | format.min_normal()) >> (1 - field).min(63),
        _ => (field.min(2 * format.bias() + 1) as u64) << format.exponent_shift() | fraction,
    };
    (magnitude & format.magnitude_mask()).min(format.max_finite())
}

/// The float `steps` places further from zero than `bits`, stopping at zero and at infinity.
#[inline]
pub fn step(format: Format, bits: u64, steps: i64) -> u64 {
    let magnitude = bits & format.magnitude_mask();
    let moved = magnitude.saturating_add_signed(steps << format.padding_bits()).min(format.infinity().max(magnitude));
    bits & format.sign_mask() | moved
}

/// A fraction field. Short ones make exact results and ties; runs of ones make long carries; a one in the place where
/// a narrower format rounds, with or without a last bit, makes a tie for that format or just misses it.
pub fn fraction(format: Format, dice: &mut Dice, noise: u64) -> u64 {
    let width = u64::from(format.fraction_bits());
    let top = |bits: u64| !(u64::MAX >> bits);
    let last = 1 << (64 - width);
    let aligned = match dice.roll(9) {
        0 | 1 => noise,
        // Beside a power of two, products, reciprocals and roots have long runs of equal bits.
        8 => top(dice.roll(2) * width) ^ noise >> (width - 1 - dice.roll(width / 2)),
        2 => noise & top(dice.roll(4)),
        3 => noise & top(dice.roll(width)),
        4 => top(dice.roll(width + 1)) ^ top(dice.roll(width + 1)),
        5 => top(dice.roll(2) * width) ^ (1 << (63 - dice.roll(width))) ^ (dice.roll(2) * last),
        _ => {
            let kept = u64::from(dice.pick(&Format::ALL).fraction_bits());
            let kept = if kept < width { kept } else { width / 2 };
            (noise & top(kept) | 1 << (63 - kept)).wrapping_add(dice.pick(&[0, 0, last, last.wrapping_neg()]))
        }
    };
    aligned >> (64 - width) << format.padding_bits()
}

/// An exponent of ordinary size.
pub fn ordinary_exponent(format: Format, dice: &mut Dice) -> i32 {
    let spread = dice.pick(&[1, 3, 3, (format.fraction_bits() as i32).min(format.bias() / 2)]);
    dice.between(-spread, spread)
}

/// An exponent near where some format underflows or overflows, or some integer type ends.
pub fn extreme_exponent(format: Format, dice: &mut Dice) -> i32 {
    let other = Some(dice.pick(&Format::ALL))
        .filter(|other| other.bias() <= format.bias() && dice.roll(2) == 0)
        .unwrap_or(format);
    let (least_normal, precision) = (1 - other.bias(), other.fraction_bits() as i32);
    let exponent = match dice.roll(8) {
        0 | 1 => least_normal - dice.roll(precision as u64 + 3) as i32,
        2 | 3 => least_normal,
        4 => other.bias(),
        // Products of these land at either end of the range.
        5 => dice.pick(&[least_normal / 2, other.bias() / 2]),
        6 => dice.pick(&[7, 8, 15, 16, 31, 32, 63, 64, precision, precision + 1]),
        _ => dice.roll(2 * format.bias() as u64) as i32 - format.bias(),
    };
    exponent + dice.pick(&[-1, -1, 0, 0, 0, 1])
}

/// A zero, a limit, an infinity or a NaN of either kind.
pub fn special(format: Format, dice: &mut Dice, noise: u64) -> u64 {
    let (step, payload) = (format.min_subnormal(), noise & format.fraction_mask() & !format.quiet_bit());
    let (one, normal, infinity) = (format.one(), format.min_normal(), format.infinity());
    let numbers = [
        0,
        0,
        0,
        0,
        step,
        normal - step,
        normal,
        one,
        one,
        one - step,
        one - normal,
        format.max_finite(),
        infinity,
        infinity,
    ];
    let nans = [
        format.quiet_nan(),
        format.quiet_nan() | payload,
        infinity | step,
        infinity | payload | (format.quiet_bit() / 2),
    ];
    dice.sign(format) | if dice.roll(8) < 7 { dice.pick(&numbers) } else { dice.pick(&nans) }
}

/// An integer that is small, at a limit, a float's bits, or at or beside a tie when it is converted to a float.
pub fn integer(scalar: Scalar, dice: &mut Dice, noise: u64) -> u64 {
    let bits = u64::from(scalar.bits());
    let magnitude = match dice.roll(8) {
        0 => noise,
        1 => dice.roll(4),
        2 => dice.roll(40),
        3 => noise >> (63 - dice.roll(bits.min(12))),
        4 => (1u64 << dice.roll(bits)).wrapping_sub(dice.roll(2)),
        5 => Format::ARITHMETIC
            .into_iter()
            .find(|format| format.bits() == scalar.bits())
            .map_or(noise, |format| special(format, dice, noise)),
        _ => {
            let kept = dice.pick(&Format::ALL).fraction_bits() + 1;
            let tie = (noise | 1 << 63) & !(u64::MAX >> kept) | 1 << (63 - kept);
            (tie >> (64 - bits + dice.roll(bits / 2 + 1).min(bits - 1))).wrapping_add(dice.pick(&[0, 1, u64::MAX]))
        }
    };
    (if dice.roll(3) == 0 { magnitude.wrapping_neg() } else { magnitude }) & scalar.mask()
}

/// The value `steps` places from `bits`.
#[inline]
pub fn neighbour(scalar: Scalar, bits: u64, steps: i64) -> u64 {
    scalar.format().map_or(bits.wrapping_add_signed(steps) & scalar.mask(), |format| step(format, bits, steps))
}

/// `partner`, a neighbour, or the negative of such a float.
pub fn beside(scalar: Scalar, partner: u64, dice: &mut Dice) -> u64 {
    let flip = scalar.format().map_or(0, |format| dice.pick(&[0, 0, 0, format.sign_mask()]));
    neighbour(scalar, partner, dice.pick(&[0, 0, 1, -1])) ^ flip
}

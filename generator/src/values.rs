//! Single hard values.

use kernels::{Form, Format, Op, Scalar};

use crate::Entropy;

/// A supply of small choices, cut from one draw of 64 bits.
pub struct Dice(pub u64);

impl Dice {
    /// A number below `end`. Each roll uses up about `log2(end)` of the bits.
    #[inline]
    pub fn roll(&mut self, end: u64) -> u64 {
        let product = u128::from(self.0) * u128::from(end);
        self.0 = product as u64;
        (product >> 64) as u64
    }

    #[inline]
    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.roll(items.len() as u64) as usize]
    }

    #[inline]
    pub fn sign(&mut self, format: Format) -> u64 {
        self.roll(2) * format.sign_mask()
    }
}

/// The magnitude with this exponent and fraction field. Below the normal range it is shifted into a subnormal.
pub fn compose(format: Format, exponent: i32, fraction: u64) -> u64 {
    let field = exponent + format.bias();
    let magnitude = match field {
        ..=0 => (fraction | format.min_normal()) >> (1 - field).min(63),
        _ => (field.min(2 * format.bias() + 1) as u64) << format.exponent_shift() | fraction,
    };
    (magnitude & format.magnitude_mask()).min(format.max_finite())
}

/// A fraction field. Short ones make exact results and ties; runs of ones make long carries; a one in the place where
/// a narrower format rounds, with or without a last bit, makes a tie for that format or just misses it.
pub fn fraction(format: Format, dice: &mut Dice, noise: u64) -> u64 {
    let width = u64::from(format.fraction_bits());
    let top = |bits: u64| !(u64::MAX >> bits);
    let last = 1 << (64 - width);
    let aligned = match dice.roll(8) {
        0 | 1 => noise,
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

/// A float of ordinary size.
pub fn ordinary(format: Format, dice: &mut Dice, noise: u64) -> u64 {
    let spread = dice.pick(&[1, 3, 3, format.fraction_bits().min(format.bias() as u32 / 2) as u64]);
    let exponent = dice.roll(2 * spread + 1) as i32 - spread as i32;
    dice.sign(format) | compose(format, exponent, fraction(format, dice, noise))
}

/// A float near where some format underflows or overflows, or some integer type ends.
pub fn extreme(format: Format, dice: &mut Dice, noise: u64) -> u64 {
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
    dice.sign(format) | compose(format, exponent + dice.pick(&[-1, -1, 0, 0, 0, 1]), fraction(format, dice, noise))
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
    dice.sign(format) | if dice.roll(9) < 7 { dice.pick(&numbers) } else { dice.pick(&nans) }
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

/// A literal operand of `form`: most often one of the few that compilers have rules for.
pub fn literal(form: Form, scalar: Scalar, entropy: &mut Entropy) -> u64 {
    let (kind, mut dice) = (entropy.below(16), Dice(entropy.bits()));
    let noise = dice.0.rotate_left(32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    match (scalar.format(), kind) {
        (None, ..8) if matches!(form.op, Op::And | Op::Or | Op::Xor) => {
            dice.pick(&[scalar.top_bit(), scalar.top_bit() - 1, scalar.mask()])
        }
        (None, _) => integer(scalar, &mut dice, noise),
        (Some(format), ..4) => dice.sign(format),
        (Some(format), 4..8) => dice.pick(&[0, 0, format.sign_mask()]) | format.one(),
        (Some(format), 8..10) => dice.sign(format) | compose(format, dice.pick(&[-1, -1, 1, 1, 2, -2, 3]), 0),
        (Some(format), 10..13) => ordinary(format, &mut dice, noise),
        (Some(format), 13) => extreme(format, &mut dice, noise),
        (Some(format), _) => special(format, &mut dice, noise),
    }
}

//! Significands whose products and squares are hard to round.
//!
//! The bits that rounding drops from a product are its residue modulo a power of two. So to choose those bits is to
//! solve a congruence. Read backwards, the same numbers are the hard cases of division and square root.

use crate::dice::Dice;

/// How often to try for a solution that is in the right binade, before making do with the last.
const ATTEMPTS: usize = 4;

fn low_bits(count: i32) -> u64 {
    (1 << count) - 1
}

fn width_of(number: u128) -> i32 {
    128 - number.leading_zeros() as i32
}

/// A number of `width` bits whose product with `factor`, of `precision` bits, is at or beside a number of `precision`
/// bits, or with `is_tie`, the point halfway between two.
pub fn cofactor(factor: u64, precision: i32, width: i32, is_tie: bool, dice: &mut Dice) -> u64 {
    let zeros = factor.trailing_zeros().min(63);
    let odd = factor >> zeros;
    // An odd number is its own inverse modulo 8, and each Newton step doubles the bits that are right.
    let inverse = (0..5).fold(odd, |inverse, _| inverse.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(inverse))));
    let mut solution = 0;
    for _ in 0..ATTEMPTS {
        let dropped = width - dice.between(0, 1);
        let solved = (dropped - zeros as i32).max(1);
        let distances = [0, 1, 1 + dice.roll(8), 1 << dice.roll(solved as u64)];
        let miss = dice.pick(&distances).wrapping_mul(dice.pick(&[1, u64::MAX]));
        let residue = (u64::from(is_tie) << (solved - 1)).wrapping_add(miss);
        let free = (dice.bits() | 1 << (width - 1)) & low_bits(width) & !low_bits(solved);
        solution = free | residue.wrapping_mul(inverse) & low_bits(solved);
        let product = u128::from(solution) * u128::from(factor);
        if width_of(solution.into()) == width && width_of(product) == precision + dropped {
            break;
        }
    }
    solution | 1 << (width - 1)
}

/// An odd number of `width` bits whose square is beside a number of `precision` bits.
pub fn root(precision: i32, width: i32, dice: &mut Dice) -> u64 {
    // The odd squares are the numbers that are 1 modulo 8.
    let miss = (dice.up_to_bits(precision / 2) << 3).wrapping_mul(dice.pick(&[1, u64::MAX])).wrapping_add(1);
    let newton =
        |guess: u64, _| guess.wrapping_mul(3u64.wrapping_sub(miss.wrapping_mul(guess).wrapping_mul(guess)) >> 1);
    let root = miss.wrapping_mul((0..6).fold(1, newton));
    let mut solution = 0;
    for _ in 0..2 * ATTEMPTS {
        let dropped = 2 * width - precision - dice.between(0, 1);
        let free = (dice.bits() | 1 << (width - 1)) & low_bits(width) & !low_bits(dropped - 1);
        solution = free | dice.pick(&[root, root.wrapping_neg()]) & low_bits(dropped - 1);
        if width_of(u128::from(solution).pow(2)) == precision + dropped {
            break;
        }
    }
    solution
}

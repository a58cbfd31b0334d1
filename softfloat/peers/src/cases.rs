//! Seeded inputs: hard ones for tests, and everyday ones for timing.

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};
use softfloat::{Format, Integer, Mode, Overflow, Rounding};

use crate::call::int_mask;
use crate::{Arithmetic, Call, Columns};

/// A repeatable source of inputs.
pub struct Cases(Xoshiro256PlusPlus);

impl Cases {
    /// The same seed gives the same inputs.
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    /// Rows aimed at what `call` can get wrong: ties, sticky bits, cancellation, and both ends of the range.
    pub fn hard(&mut self, call: Call, rows: usize) -> Columns {
        columns(rows, || match call {
            Call::Arithmetic { op, format, .. } => self.hard_operands(op, format),
            Call::Convert { from, to, .. } => [self.near_boundary(from, to), 0, 0],
            Call::FromInt { int, .. } => [self.hard_integer(int), 0, 0],
            Call::ToInt { from: format, .. } | Call::RoundToIntegral { format, .. } => {
                let exponent = i64::from(format.bias()) + self.between(-3, 65);
                [if self.one_in(4) { self.float(format) } else { self.at_exponent(format, exponent) }, 0, 0]
            }
            Call::Compare { format, .. } | Call::MinMax { format, .. } => self.hard_operands(Arithmetic::Add, format),
        })
    }

    /// Rows that mostly take the main path of `call`: see [`Cases::ordinary`].
    pub fn everyday(&mut self, call: Call, rows: usize) -> Columns {
        columns(rows, || match call {
            Call::Arithmetic { op: Arithmetic::Sqrt, format, .. } => {
                [self.ordinary(format) & !format.sign_mask(), 0, 0]
            }
            Call::Arithmetic { op: Arithmetic::Ldexp, format, .. } => {
                [self.ordinary(format), self.between(-8, 8) as u32 as u64, 0]
            }
            Call::FromInt { int, .. } => {
                let value = self.0.next_u64() as i64 >> self.between(64 - i64::from(int.bits), 63);
                [value as u64 & int_mask(int), 0, 0]
            }
            Call::Arithmetic { format, .. }
            | Call::Convert { from: format, .. }
            | Call::ToInt { from: format, .. }
            | Call::RoundToIntegral { format, .. }
            | Call::Compare { format, .. }
            | Call::MinMax { format, .. } => [(); 3].map(|()| self.ordinary(format)),
        })
    }

    /// A random sign and fraction within 2^±12 (f16: 2^±6), or one time in 32 a zero, subnormal, infinity or NaN.
    pub fn ordinary(&mut self, format: Format) -> u64 {
        let random = self.0.next_u64() & (format.sign_mask() | format.fraction_mask());
        if self.one_in(32) {
            let sign = random & format.sign_mask();
            return self.pick([sign, random, sign | format.infinity(), random | format.quiet_nan()]);
        }
        let reach = i64::from(format.bias() / 2 - 1).min(12);
        random | ((i64::from(format.bias()) + self.between(-reach, reach)) as u64) << format.exponent_shift()
    }

    fn hard_operands(&mut self, op: Arithmetic, format: Format) -> [u64; 3] {
        let [a, b, c] = [(); 3].map(|()| self.float(format));
        if self.one_in(4) && op != Arithmetic::Ldexp {
            return [a, b, c];
        }
        // The softfloat only steers towards a result here. What that result should be is still the peer's to say.
        let solve = |op, a, b| {
            let mut out = [0];
            Call::Arithmetic { op, format, mode: Mode::default() }.run(&[vec![a], vec![b], vec![0]], &mut out);
            out[0]
        };
        let result = self.float(format);
        match op {
            Arithmetic::Add | Arithmetic::Sub | Arithmetic::Rem => [a, self.related(format, a), 0],
            Arithmetic::Mul => [a, self.nudge(format, solve(Arithmetic::Div, result, a)), 0],
            Arithmetic::Div => [self.nudge(format, solve(Arithmetic::Mul, result, b)), b, 0],
            Arithmetic::Fma if self.one_in(6) => {
                let [x, y] = sparse_factors(format);
                let (a, b) = (a & !format.fraction_mask() | x, format.one() | y);
                [a, b, self.related(format, a)]
            }
            Arithmetic::Fma => {
                let b = if self.one_in(2) { b } else { self.nudge(format, solve(Arithmetic::Div, result, a)) };
                [a, b, self.related(format, solve(Arithmetic::Mul, a, b))]
            }
            Arithmetic::Sqrt => [self.nudge(format, solve(Arithmetic::Mul, a, a)), 0, 0],
            Arithmetic::Ldexp => {
                let to_edge = self.exponent(format) - field(format, a) + self.between(-precision(format), 2);
                let any = self.pattern(32) as i64;
                [a, self.pick([to_edge, to_edge, to_edge, any]) as u32 as u64, 0]
            }
        }
    }

    /// A value of `from` that is likely to be at or beside a value of `to`, or halfway between two.
    fn near_boundary(&mut self, from: Format, to: Format) -> u64 {
        if self.one_in(4) {
            return self.float(from);
        }
        let mut value = [0];
        softfloat::convert(to, from, Rounding::TowardZero.into(), Overflow::Ieee, &[self.float(to)], &mut value);
        if self.one_in(4) {
            let exponent = field(from, value[0]) + self.between(-3, 1);
            return self.at_exponent(from, exponent);
        }
        let extra = from.exponent_shift().saturating_sub(to.fraction_bits());
        let below = self.between(0, 7) as u64 * (1 << extra) / 4;
        self.nudge(from, value[0].wrapping_add(below))
    }

    fn hard_integer(&mut self, int: Integer) -> u64 {
        let width = self.between(1, int.bits.into()) as u32;
        let value = self.pattern(width) | 1 << (width - 1);
        self.pick([value, value, value.wrapping_neg(), !value]) & int_mask(int)
    }

    /// A value that overlaps `other` when aligned to it, or all but cancels it.
    fn related(&mut self, format: Format, other: u64) -> u64 {
        if self.one_in(3) {
            let sign = self.0.next_u64() & format.sign_mask();
            return self.nudge(format, other ^ sign);
        }
        let reach = self.pick([2, precision(format) + 3, 2 * precision(format) + 14]);
        let exponent = field(format, other) + self.between(-reach, reach);
        self.at_exponent(format, exponent)
    }

    /// `bits`, or a pattern up to two away.
    fn nudge(&mut self, format: Format, bits: u64) -> u64 {
        bits.wrapping_add_signed(self.pick([-2, -1, 0, 0, 1, 2])) & u64::MAX >> (64 - format.bits())
    }

    fn float(&mut self, format: Format) -> u64 {
        let exponent = self.exponent(format);
        self.at_exponent(format, exponent)
    }

    fn at_exponent(&mut self, format: Format, exponent: i64) -> u64 {
        let exponent = exponent.clamp(0, field(format, u64::MAX)) as u64;
        let sign = self.0.next_u64() & format.sign_mask();
        sign | exponent << format.exponent_shift() | self.pattern(format.exponent_shift())
    }

    fn exponent(&mut self, format: Format) -> i64 {
        let (top, near) = (field(format, u64::MAX), self.between(0, 2));
        let (any, middle) = (self.between(0, top), i64::from(format.bias()) + self.between(-3, 3));
        self.pick([0, near, 1, top - near, middle, middle, any, any])
    }

    /// `width` bits, often in long runs, which is what makes ties and long carries.
    fn pattern(&mut self, width: u32) -> u64 {
        let random = self.0.next_u64();
        let [i, j] = [(); 2].map(|()| 1u64 << self.between(0, i64::from(width) - 1));
        let bits = self.pick([0, i, i | j, i.wrapping_sub(j), random & (i - 1), random & !(i - 1), random, random]);
        self.pick([bits, bits, !bits]) & u64::MAX >> (64 - width)
    }

    fn between(&mut self, low: i64, high: i64) -> i64 {
        low + (self.0.next_u64() % (high - low + 1) as u64) as i64
    }

    fn one_in(&mut self, n: i64) -> bool {
        self.between(1, n) == 1
    }

    fn pick<T: Copy, const N: usize>(&mut self, choices: [T; N]) -> T {
        choices[self.between(0, N as i64 - 1) as usize]
    }
}

fn columns(rows: usize, mut row: impl FnMut() -> [u64; 3]) -> Columns {
    let (a, b, c) = (0..rows).map(|_| <(u64, u64, u64)>::from(row())).collect();
    [a, b, c]
}

/// Two fractions whose product has only its first and last bits set, so that all depends on the sticky bit:
/// (2^(2k+1) + 2^(k+1) + 1)(2^(2k+1) - 2^(k+1) + 1) = 2^(4k+2) + 1. Chance would not find such a pair.
fn sparse_factors(format: Format) -> [u64; 2] {
    let k = (format.fraction_bits() - 1) / 2;
    let (outer, middle) = ((1u64 << (2 * k + 1)) + 1, 1 << (k + 1));
    [outer + middle, outer - middle]
        .map(|factor| factor << (format.fraction_bits() - factor.ilog2()) & format.fraction_mask())
}

fn field(format: Format, bits: u64) -> i64 {
    ((bits & format.exponent_mask()) >> format.exponent_shift()) as i64
}

fn precision(format: Format) -> i64 {
    i64::from(format.fraction_bits()) + 1
}

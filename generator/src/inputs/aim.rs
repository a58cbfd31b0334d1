//! Hard operands for one operation. Each is chosen in view of those that are known already, since inside a kernel an
//! operand may be a literal, or may not have taken the value that was wanted for it.

use kernels::{Form, Format, Modifier, Op, Scalar};

use super::{congruence, real::Real};
use crate::{
    dice::Dice,
    palette::{Palette, Temper},
    values,
};

/// What should be hard about one lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// The exact result is where rounding changes its mind, or a sticky bit away.
    Rounding,
    /// The same among the subnormals, or at the smallest normal.
    Underflow,
    /// The same at the largest finite number.
    Overflow,
    /// The exact result has few bits.
    Cancellation,
    /// The operands are zeros, subnormals, infinities, NaNs and limits.
    Special,
}

impl Goal {
    pub fn draw(dice: &mut Dice) -> Self {
        use Goal::*;
        dice.pick(&[Rounding, Rounding, Rounding, Rounding, Underflow, Underflow, Overflow, Cancellation, Special])
    }
}

/// Chooses one operand of a scalar form.
pub struct Aim<'a> {
    form: Form,
    position: usize,
    scalar: Scalar,
    /// The format that is rounded to, or else that of the operands.
    format: Format,
    /// The bits of its significand.
    precision: i32,
    palette: &'static Palette,
    dice: &'a mut Dice,
    goal: Goal,
}

impl<'a> Aim<'a> {
    pub fn new(form: Form, position: usize, dice: &'a mut Dice) -> Self {
        let format = form.ty.scalar.format().or(form.source.scalar.format()).unwrap_or(Format::F32);
        let (scalar, precision) = (form.operand_types()[position].scalar, format.fraction_bits() as i32 + 1);
        let palette = Palette::of(Scalar::Float(format));
        Self { form, position, scalar, format, precision, palette, dice, goal: Goal::Rounding }
    }

    /// The operand for one lane, given the operands that are `known`.
    pub fn operand(&mut self, goal: Goal, known: [Option<u64>; 3]) -> u64 {
        self.goal = goal;
        let partner = known[usize::from(self.position == 0)];
        let aimed = match (self.form.op, self.scalar.format()) {
            _ if goal == Goal::Special => return self.unaimed(Temper::new(12, 4)),
            (op, _) if op.is_min_max() || matches!(op, Op::Cmp(_)) => {
                partner.map(|partner| values::beside(self.scalar, partner, self.dice))
            }
            (_, Some(format)) => self.float(known).map(|wanted| {
                let steps = self.dice.pick(&[0, 0, 0, 0, 1, -1]);
                values::step(format, wanted.to_float(format), steps)
            }),
            (Op::Ldexp, None) => partner.map(|scaled| {
                let distance = self.critical().scale() - Real::of(self.format, scaled).scale();
                u64::from((distance + self.dice.pick(&[0, 0, 1, -1])) as u32)
            }),
            (Op::Cvt, None) if self.form.ty.scalar.is_float() => Some(self.integer_to_round()),
            (_, None) => None,
        };
        aimed.unwrap_or_else(|| self.unaimed(if goal == Goal::Rounding { Temper::ORDINARY } else { Temper::EXTREME }))
    }

    fn unaimed(&mut self, temper: Temper) -> u64 {
        Palette::of(self.scalar).draw(temper, self.dice)
    }

    fn float(&mut self, known: [Option<u64>; 3]) -> Option<Real> {
        let (format, op) = (self.format, self.form.op);
        let real = |at: usize| known[at].map(|bits| Real::of(format, bits));
        let partner = || real(usize::from(self.position == 0));
        Some(match (op, self.position) {
            (Op::Add | Op::Sub, _) => match partner() {
                Some(term) => self.addend(term).negated_if(op == Op::Sub),
                None => self.first_term(),
            },
            (Op::Fma | Op::Mad, 2) => match real(0).zip(real(1)) {
                Some((a, b)) => self.addend(a * b),
                None => self.first_term(),
            },
            (Op::Mul | Op::Fma | Op::Mad, _) => match (partner(), real(2)) {
                (Some(factor), Some(term)) => self.addend(term) / factor,
                (Some(factor), None) => self.cofactor(factor),
                (None, _) => self.first_factor(false),
            },
            (Op::Div, 0) => match partner() {
                Some(divisor) => self.quotient(divisor) * divisor,
                None => self.first_factor(false),
            },
            (Op::Div, _) => match partner() {
                Some(dividend) => self.divisor(dividend),
                None => self.first_factor(true),
            },
            (Op::Rcp, _) => self.divisor(Real::new(1, 0)),
            (Op::Sqrt | Op::Rsqrt, _) => self.radicand(),
            (Op::Rem, 0) => partner()? * self.whole_or_half(2 * self.precision),
            (Op::Rem, _) => partner()? / self.whole_or_half(self.precision),
            (Op::Ldexp, _) => {
                let (wanted, by) = (self.near_critical(self.precision), known[1].unwrap_or(0) as i32);
                let scale = known[1].map_or(0, |_| wanted.scale() - by.clamp(-9_999, 9_999));
                wanted.at_scale(scale)
            }
            (Op::Cvt, _) if self.form.ty.scalar.is_float() => {
                let spare_bits = self.scalar.format()?.fraction_bits() as i32 - self.precision;
                (spare_bits >= 0).then(|| self.near_critical(spare_bits))?
            }
            (Op::Cvt, _) => self.whole_or_half(self.form.ty.bits() as i32),
            _ if op.is_integral() => self.whole_or_half(self.precision),
            _ => return None,
        })
    }

    fn signed(&mut self, magnitude: Real) -> Real {
        magnitude.negated_if(self.dice.one_in(2))
    }

    /// Whether to aim halfway between two floats, where rounding to nearest decides, or at one, where the others do.
    fn wants_tie(&mut self) -> bool {
        self.dice.one_in(4) == self.form.has(Modifier::DIRECTED)
    }

    /// The exponent of the smallest normal.
    fn least_scale(&self) -> i32 {
        1 - self.format.bias()
    }

    /// The exponent of the last place of the floats around `number`.
    fn unit(&self, number: Real) -> i32 {
        number.scale().max(self.least_scale()) + 1 - self.precision
    }

    fn significand(&mut self) -> u64 {
        (self.format.min_normal() | self.palette.fraction(self.dice)) >> self.format.padding_bits()
    }

    fn number_at(&mut self, scale: i32) -> Real {
        let magnitude = Real::new(self.significand(), scale + 1 - self.precision);
        self.signed(magnitude)
    }

    /// An exponent for a result.
    fn result_scale(&mut self) -> i32 {
        match self.goal {
            Goal::Underflow => self.least_scale() + self.dice.between(-2, 1),
            Goal::Overflow => self.format.bias(),
            _ => self.dice.between(-2, 3),
        }
    }

    /// A number at which rounding, flushing or overflow changes the result.
    fn critical(&mut self) -> Real {
        let (half, least_unit) = (u64::from(self.wants_tie()), self.least_scale() + 1 - self.precision);
        let magnitude = match self.goal {
            // The three rules of tininess part ways within one step of the smallest normal.
            Goal::Underflow if self.dice.one_in(2) => {
                Real::new((8 << (self.precision - 1)) - self.dice.pick(&[0i64, 1, 2, 2, 3, 4, 4, 8]), least_unit - 3)
            }
            Goal::Underflow => Real::new((2 * self.dice.up_to_bits(self.precision - 1) + half).max(1), least_unit - 1),
            Goal::Overflow => {
                let largest = Real::of(self.format, self.format.max_finite());
                largest + Real::new(self.dice.pick(&[0, 1, 1, 2]), self.unit(largest) - 1)
            }
            _ => {
                let (least, most) = self.dice.pick(&[(-2, 3), (-2, 3), (self.least_scale(), self.format.bias())]);
                Real::new(2 * self.significand() + half, self.dice.between(least, most) - self.precision)
            }
        };
        self.signed(magnitude)
    }

    /// Nothing, or one bit at most `depth` places below the half of 2^`unit`. Every place counts, since each is where
    /// some wider format ends.
    fn sticky(&mut self, unit: i32, depth: i32) -> Real {
        let place = unit - 1 - self.dice.between(1, depth);
        Real::new(self.dice.pick(&[0, 1, -1, 1, -1]), place)
    }

    fn near_critical(&mut self, depth: i32) -> Real {
        let critical = self.critical();
        critical + self.sticky(self.unit(critical), depth)
    }

    fn first_term(&mut self) -> Real {
        let scale = self.result_scale();
        match self.goal {
            Goal::Overflow if self.dice.one_in(2) => self.critical(),
            _ => self.number_at(scale),
        }
    }

    /// What to add to `term`.
    fn addend(&mut self, term: Real) -> Real {
        let (unit, half) = (self.unit(term), i32::from(self.wants_tie()));
        match (self.goal, self.dice.roll(8)) {
            (Goal::Cancellation, 0..6) => -term,
            (Goal::Cancellation, _) => Real::new(self.dice.up_to_bits(self.precision / 2), unit) - term,
            (Goal::Underflow | Goal::Overflow, 0..=4) => {
                let critical = self.critical();
                critical.negated_if(critical.is_negative() != term.is_negative()) - term
            }
            // A larger number, whose last place is where the leading bits of the term end.
            (_, 6..) => {
                let widths = [1, self.precision, self.precision + 1, self.dice.between(1, self.precision)];
                let head = term.snapped(term.scale() + 1 - self.dice.pick(&widths));
                self.number_at(head.last_bit() + half + self.precision - 1)
            }
            // A smaller number, which makes up the distance to a critical one nearby.
            _ => {
                let steps = self.dice.up_to_bits(self.precision) * self.dice.roll(2);
                let offset = self.signed(Real::new(2 * steps + half as u64, unit - 1));
                let depth = self.precision * self.dice.pick(&[1, 1, 2, 5]);
                term.snapped(unit) - term + offset + self.sticky(unit, depth)
            }
        }
    }

    /// A factor, or a divisor, that leaves the other operand within the format's range.
    fn first_factor(&mut self, is_divisor: bool) -> Real {
        let reach = self.dice.pick(&[2, self.format.bias()]);
        let scale = match self.goal {
            Goal::Underflow => -self.dice.between(1, reach),
            Goal::Overflow => self.dice.between(1, reach),
            _ => self.dice.between(-2, 2),
        };
        self.number_at(if is_divisor { -scale } else { scale })
    }

    /// A result that needs no congruence, if the goal is served by one.
    fn plain_result(&mut self) -> Option<Real> {
        match self.goal {
            Goal::Cancellation => {
                let short = Real::new(2 * self.dice.up_to_bits(3) + 1, -1);
                Some(self.signed(short))
            }
            Goal::Underflow | Goal::Overflow if !self.dice.one_in(4) => Some(self.critical()),
            _ => None,
        }
    }

    /// What to multiply `factor` by.
    fn cofactor(&mut self, factor: Real) -> Real {
        if let Some(product) = self.plain_result() {
            return product / factor;
        }
        let (precision, is_tie) = (self.precision, self.wants_tie());
        let bits = congruence::cofactor(factor.leading_bits(precision), precision, precision, is_tie, self.dice);
        let magnitude = Real::new(bits, 0).at_scale(self.result_scale() - factor.scale());
        self.signed(magnitude)
    }

    /// A critical quotient whose product with `divisor` is very nearly a float.
    fn quotient(&mut self, divisor: Real) -> Real {
        self.plain_result().unwrap_or_else(|| {
            let (precision, width) = (self.precision, self.precision + i32::from(self.wants_tie()));
            let bits = congruence::cofactor(divisor.leading_bits(precision), precision, width, false, self.dice);
            let magnitude = Real::new(bits, 0).at_scale(self.result_scale());
            self.signed(magnitude)
        })
    }

    /// What to divide `dividend` by. An exact solution would need factoring, but near a power of two the series of
    /// 1 / (1 - x) gives long runs of equal bits.
    fn divisor(&mut self, dividend: Real) -> Real {
        if let Some(quotient) = self.plain_result() {
            return dividend / quotient;
        }
        let distance = Real::new(self.dice.up_to_bits(self.precision / 2), -self.precision);
        let beside_one = Real::new(1, 0) + self.signed(distance);
        self.signed(beside_one).at_scale(dividend.scale() - self.result_scale())
    }

    fn radicand(&mut self) -> Real {
        let bits = match self.goal {
            Goal::Cancellation => self.dice.up_to_bits(self.precision / 2),
            _ => congruence::root(self.precision, self.precision + i32::from(self.wants_tie()), self.dice),
        };
        let root = Real::new(bits, 0).at_scale(self.result_scale() / 2);
        root * root
    }

    /// A whole number of up to `width` bits, or half more. Often it is where an integer of that width ends.
    fn whole_or_half(&mut self, width: i32) -> Real {
        let whole = match self.goal {
            Goal::Overflow => Real::new(1, width - self.dice.between(0, 2)) - Real::new(self.dice.roll(2), 0),
            Goal::Underflow => Real::new(self.dice.roll(2), 0),
            _ => Real::new(self.dice.up_to_bits(width), 0),
        };
        let magnitude = whole + Real::new(self.dice.roll(2), -1);
        self.signed(magnitude)
    }

    /// An integer that is hard to convert.
    fn integer_to_round(&mut self) -> u64 {
        let top = self.scalar.bits() as i32 - 1 - i32::from(self.scalar.is_signed());
        let most = top.min(self.format.bias());
        let scale = if self.goal == Goal::Overflow { most } else { self.dice.between(self.precision.min(top), most) };
        if self.goal != Goal::Overflow || most < self.format.bias() {
            self.goal = Goal::Rounding;
        }
        let critical = self.critical().at_scale(scale);
        let wanted = critical + self.sticky(scale + 1 - self.precision, scale - self.precision);
        wanted.negated_if(wanted.is_negative() && !self.scalar.is_signed()).to_integer() & self.scalar.mask()
    }
}

//! The `.approx` instructions. They are computed in f64 and then rounded, which is within every bound.

use super::compare::GREATER;
use super::{Decoder, float_type, is_f32_or_f64, mode, nearest};
use crate::error::Result;
use crate::open::Choice;
use crate::program::{BitOp, Class, FloatOp, Function, Register};
use crate::syntax::{Modifier, Opcode, Operand, Type};
use softfloat::{Format, Mode, Rounding};

const HIGH_WORD: u64 = 0xffff_ffff_0000_0000;
const HIGH_WORD_NAN: u64 = 0x7fff_ffff_0000_0000;
/// 2^126, as an f32.
const LARGEST_APPROXIMATE_DIVISOR: u64 = 0x7e80_0000;

impl Decoder<'_> {
    /// Takes `.approx`. The oldest versions imply it, with `.ftz` on f32; returns whether that is so here.
    pub(super) fn take_approx(&self, op: &mut Opcode) -> Result<bool> {
        let implied = !op.take(Modifier::Approx);
        op.require(!implied || self.dialect.has_default_precision())?;
        Ok(implied && op.types() == [Type::F32])
    }

    pub(super) fn function(&mut self, function: Function, op: &mut Opcode, args: &[Operand]) -> Result<()> {
        let has_halves = matches!(function, Function::Exp2 | Function::Tanh);
        let (ty, format) = float_type(op, |ty| ty == Type::F32 || (has_halves && ty.is_half()))?;
        let flush = self.take_approx(op)?
            | match (function, format) {
                (Function::Tanh, _) | (_, Format::F16) => false,
                (_, Format::Bf16) => op.must_choose(&[(Modifier::Ftz, true)])?,
                _ => self.flushes(op, ty),
            };
        self.lanewise(args, ty, 1, |this, sources| {
            this.in_f64(format, flush, sources[0], |this, a| this.float(FloatOp::Function(function), Format::F64, &[a]))
        })
    }

    pub(super) fn reciprocal_root(&mut self, op: &mut Opcode, args: &[Operand]) -> Result<()> {
        let (ty, format) = float_type(op, is_f32_or_f64)?;
        let flush = self.take_approx(op)? | op.take(Modifier::Ftz) | self.flushes(op, ty);
        let in_f64 = |this: &mut Self, a| {
            let root = this.float(FloatOp::Sqrt(nearest(flush)), Format::F64, &[a]);
            this.estimate(Format::F64, Rounding::NearestEven, flush, |this, mode| {
                this.reciprocal(Format::F64, mode, root)
            })
        };
        match ty {
            Type::F64 if flush => self.on_high_word(args, in_f64),
            Type::F64 => self.lanewise(args, ty, 1, |this, sources| in_f64(this, sources[0])),
            _ => self.lanewise(args, ty, 1, |this, sources| this.in_f64(format, flush, sources[0], in_f64)),
        }
    }

    /// The `.approx.ftz.f64` forms, which read and write only the upper 32 bits.
    pub(super) fn on_high_word(
        &mut self,
        args: &[Operand],
        body: impl FnOnce(&mut Self, Register) -> Register,
    ) -> Result<()> {
        self.compute(args, Type::F64, &[Type::F64], |this, sources| {
            let operand = this.with_constant(BitOp::And, sources[0], HIGH_WORD);
            let value = body(this, operand);
            let is_nan = this.float(FloatOp::Test(Class::NotANumber), Format::F64, &[value]);
            let (nan, number) = (this.constant(HIGH_WORD_NAN), this.with_constant(BitOp::And, value, HIGH_WORD));
            this.select(is_nan, nan, number)
        })
    }

    /// To `div.approx` a huge divisor is as good as infinite: the quotient is zero, or NaN for an infinite dividend.
    pub(super) fn approximate_divisor(&mut self, divisor: Register) -> Register {
        let format = Format::F32;
        let magnitude = self.float(FloatOp::Abs, format, &[divisor]);
        let is_huge = self.compare_with(GREATER, format, magnitude, LARGEST_APPROXIMATE_DIVISOR);
        let infinity = self.constant(format.infinity());
        let infinity = self.with_sign(format, divisor, infinity);
        self.select(is_huge, infinity, divisor)
    }

    /// The result of `rounded` in the `usual` direction, or in the one that was chosen. An overflow stays infinite.
    pub(super) fn estimate(
        &mut self,
        format: Format,
        usual: Rounding,
        flush: bool,
        rounded: impl Fn(&mut Self, Mode) -> Register,
    ) -> Register {
        let rounding = match self.dialect.choice {
            Some(Choice::EstimateNearest) => Rounding::NearestEven,
            Some(Choice::EstimateUp) => Rounding::Up,
            Some(Choice::EstimateDown) => Rounding::Down,
            _ => usual,
        };
        let closest = rounded(self, nearest(flush));
        if rounding == Rounding::NearestEven {
            return closest;
        }
        let directed = rounded(self, mode(rounding, flush));
        let overflows = self.float(FloatOp::Test(Class::Infinite), format, &[closest]);
        self.select(overflows, closest, directed)
    }

    fn in_f64(
        &mut self,
        format: Format,
        flush: bool,
        value: Register,
        body: impl FnOnce(&mut Self, Register) -> Register,
    ) -> Register {
        let wide = self.convert(value, format, Format::F64, nearest(flush));
        let result = body(self, wide);
        let narrow = self.estimate(format, Rounding::NearestEven, flush, |this, mode| {
            this.convert(result, Format::F64, format, mode)
        });
        self.float(FloatOp::CanonicalNan, format, &[narrow])
    }
}

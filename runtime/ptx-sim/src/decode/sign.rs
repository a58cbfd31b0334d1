//! Float instructions that do not round: `abs`, `neg`, `copysign`, `min` and `max`.

use super::emit::Values;
use super::{Decoder, float_type, is_f32_or_f64};
use crate::error::Result;
use crate::program::{BitOp, Class, FloatOp, Register};
use crate::syntax::{Mnemonic, Modifier, Opcode, Operand, Type};
use softfloat::{Extreme, Format, NanRule};

impl Decoder<'_> {
    pub(super) fn float_sign(&mut self, op: &mut Opcode, args: &[Operand]) -> Result<()> {
        let (ty, format) = float_type(op, |ty| ty != Type::F32X2)?;
        let flush = self.flushes(op, ty);
        let operation = if op.mnemonic == Mnemonic::Abs { FloatOp::Abs } else { FloatOp::Neg };
        self.lanewise(args, ty, 1, |this, sources| {
            let operand = this.float_if(flush, FloatOp::Flush, format, sources[0]);
            this.float(operation, format, &[operand])
        })
    }

    /// The sign comes from the first source: the reverse of C's order.
    pub(super) fn copysign(&mut self, op: &mut Opcode, args: &[Operand]) -> Result<()> {
        let (ty, format) = float_type(op, is_f32_or_f64)?;
        self.lanewise(args, ty, 2, |this, sources| this.with_sign(format, sources[0], sources[1]))
    }

    pub(super) fn with_sign(&mut self, format: Format, sign: Register, magnitude: Register) -> Register {
        let sign = self.with_constant(BitOp::And, sign, format.sign_mask());
        let magnitude = self.with_constant(BitOp::And, magnitude, format.magnitude_mask());
        self.bits(BitOp::Or, &[sign, magnitude])
    }

    pub(super) fn float_extreme(&mut self, extreme: Extreme, op: &mut Opcode, args: &[Operand]) -> Result<()> {
        let (ty, format) = float_type(op, |ty| ty != Type::F32X2)?;
        let count = if ty == Type::F32 && args.len() == 4 { 3 } else { 2 };
        let flush = self.flushes(op, ty);
        let has_options = ty != Type::F64;
        let rule = if has_options && op.take(Modifier::PropagateNan) { NanRule::Propagate } else { NanRule::Ignore };
        let magnitudes = has_options && op.take(Modifier::Abs);
        let xorsign = magnitudes && count == 2 && op.must_choose(&[(Modifier::Xorsign, true)])?;

        self.lanewise(args, ty, count, |this, sources| {
            let prepare = |&source: &Register| {
                let source = this.float_if(flush, FloatOp::Flush, format, source);
                this.float_if(magnitudes, FloatOp::Abs, format, source)
            };
            let operands: Values = sources.iter().map(prepare).collect();
            let pick = |a, &b| this.float(FloatOp::Extreme(extreme, rule), format, &[a, b]);
            let value = operands[1..].iter().fold(operands[0], pick);
            if !xorsign {
                return value;
            }
            let sign = this.bits(BitOp::Xor, sources);
            let signed = this.with_sign(format, sign, value);
            let is_nan = this.float(FloatOp::Test(Class::NotANumber), format, &[value]);
            this.select(is_nan, value, signed)
        })
    }
}

//! Integer arithmetic.

use super::Decoder;
use crate::error::Result;
use crate::open::undefined;
use crate::program::{IntegerOp, Register};
use crate::syntax::{Kind, Mnemonic, Modifier, Opcode, Operand, Type};
use softfloat::{Extreme, Integer};

/// The part of a product that `mul` and `mad` keep.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Low,
    High,
    Whole,
}

impl Decoder<'_> {
    pub(super) fn integer_sum(&mut self, op: &mut Opcode, args: &[Operand]) -> Result<()> {
        let ty = op.only_type(|ty| has_arithmetic(ty) || (is_integer_pair(ty) && op.mnemonic == Mnemonic::Add))?;
        let saturate = ty == Type::S32 && op.take(Modifier::Sat);
        let operation = if op.mnemonic == Mnemonic::Add { IntegerOp::Add } else { IntegerOp::Sub };
        self.lanewise(args, ty, 2, |this, sources| this.sum(operation, ty, saturate, [sources[0], sources[1]]))
    }

    fn sum(&mut self, operation: IntegerOp, ty: Type, saturate: bool, terms: [Register; 2]) -> Register {
        if !saturate {
            return self.integer(operation, ty.integer(), &terms);
        }
        let wide = Integer { bits: 64, signed: true };
        let terms = terms.map(|term| self.resize(term, ty.integer(), wide.bits));
        let exact = self.integer(operation, wide, &terms);
        self.integer(IntegerOp::Clamp(ty.integer()), wide, &[exact])
    }

    pub(super) fn integer_product(&mut self, op: &mut Opcode, args: &[Operand]) -> Result<()> {
        let ty = op.only_type(has_arithmetic)?;
        let part =
            op.must_choose(&[(Modifier::Lo, Part::Low), (Modifier::Hi, Part::High), (Modifier::Wide, Part::Whole)])?;
        op.require(part != Part::Whole || ty.bits() < 64)?;
        let result = if part == Part::Whole { Type::new(ty.kind(), 2 * ty.bits()) } else { ty };
        let adds = op.mnemonic == Mnemonic::Mad;
        let saturate = adds && part == Part::High && ty == Type::S32 && op.take(Modifier::Sat);
        self.compute(args, result, &[ty, ty, result][..2 + usize::from(adds)], |this, sources| {
            let mut factors = [sources[0], sources[1]];
            if part == Part::Whole {
                factors = factors.map(|factor| this.resize(factor, ty.integer(), result.bits()));
            }
            let operation = if part == Part::High { IntegerOp::MulHigh } else { IntegerOp::MulLow };
            let product = this.integer(operation, result.integer(), &factors);
            if adds { this.sum(IntegerOp::Add, result, saturate, [product, sources[2]]) } else { product }
        })
    }

    pub(super) fn integer_sign(&mut self, op: &mut Opcode, args: &[Operand]) -> Result<()> {
        let ty = op.only_type(|ty| has_arithmetic(ty) && ty.kind() == Kind::Signed)?;
        self.lanewise(args, ty, 1, |this, sources| {
            let zero = this.constant(0);
            let negated = this.integer(IntegerOp::Sub, ty.integer(), &[zero, sources[0]]);
            match op.mnemonic {
                Mnemonic::Abs => this.integer(IntegerOp::Extreme(Extreme::Max), ty.integer(), &[sources[0], negated]),
                _ => negated,
            }
        })
    }

    pub(super) fn integer_extreme(&mut self, extreme: Extreme, op: &mut Opcode, args: &[Operand]) -> Result<()> {
        let ty = op.only_type(|ty| has_arithmetic(ty) || is_integer_pair(ty))?;
        let relu = ty.bits() == 32 && ty.integer().signed && op.take(Modifier::Relu);
        self.lanewise(args, ty, 2, |this, sources| {
            let value = this.integer(IntegerOp::Extreme(extreme), ty.integer(), sources);
            if !relu {
                return value;
            }
            let zero = this.constant(0);
            this.integer(IntegerOp::Extreme(Extreme::Max), ty.integer(), &[value, zero])
        })
    }

    /// `div` and `rem`. Quotients are cut toward zero, as compilers take for granted.
    pub(super) fn integer_quotient(&mut self, op: &mut Opcode, args: &[Operand]) -> Result<()> {
        let ty = op.only_type(has_arithmetic)?;
        let by_zero = undefined(self.dialect.choice);
        let operation =
            if op.mnemonic == Mnemonic::Div { IntegerOp::Div { by_zero } } else { IntegerOp::Rem { by_zero } };
        self.lanewise(args, ty, 2, |this, sources| this.integer(operation, ty.integer(), sources))
    }
}

fn has_arithmetic(ty: Type) -> bool {
    ty.is_integer() && ty.is_basic()
}

fn is_integer_pair(ty: Type) -> bool {
    matches!(ty.kind(), Kind::IntegerPair { .. })
}

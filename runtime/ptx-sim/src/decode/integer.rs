//! Integer, logic and bit-field instructions.

use super::Decoder;
use crate::error::Result;
use crate::program::{BitOp, IntegerOp, Register};
use crate::syntax::{Kind, Mnemonic, Modifier, Opcode, Operand, Type};
use softfloat::{Extreme, Integer};
use tile::low_bits;

/// The part of a product that `mul` and `mad` keep.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Low,
    High,
    Whole,
}

/// Each mode of `prmt` as four selectors of the general form, the first in the low 16 bits.
const PERMUTE_MODES: &[(Modifier, u64)] = &[
    (Modifier::F4e, 0x6543_5432_4321_3210),
    (Modifier::B4e, 0x0123_7012_6701_5670),
    (Modifier::Rc8, 0x3333_2222_1111_0000),
    (Modifier::Ecl, 0x3333_3222_3211_3210),
    (Modifier::Ecr, 0x3210_2210_1110_0000),
    (Modifier::Rc16, 0x3232_1010_3232_1010),
];

impl Decoder<'_> {
    pub(super) fn integer_sum(&mut self, op: &mut Opcode, args: &[Operand]) -> Result<()> {
        let ty = op.only_type(has_arithmetic)?;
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
        let ty = op.only_type(has_arithmetic)?;
        self.lanewise(args, ty, 2, |this, sources| this.integer(IntegerOp::Extreme(extreme), ty.integer(), sources))
    }

    pub(super) fn logic(&mut self, op: &mut Opcode, args: &[Operand]) -> Result<()> {
        let ty = op.only_type(|ty| ty == Type::PRED || (ty.kind() == Kind::Bits && ty.is_basic()))?;
        let operation = match op.mnemonic {
            Mnemonic::And => BitOp::And,
            Mnemonic::Or => BitOp::Or,
            Mnemonic::Xor => BitOp::Xor,
            _ => {
                return self.lanewise(args, ty, 1, |this, a| this.with_constant(BitOp::Xor, a[0], low_bits(ty.bits())));
            }
        };
        self.lanewise(args, ty, 2, |this, sources| this.bits(operation, sources))
    }

    /// Shifts, counts and fields. Positions and counts are `.u32`, whatever the instruction's type.
    pub(super) fn bit_positions(&mut self, op: &mut Opcode, args: &[Operand]) -> Result<()> {
        let ty = op.only_type(|ty| ty.is_basic() && ty.format().is_none())?;
        let (untyped, long, count) = (ty.kind() == Kind::Bits, ty.bits() >= 32, Type::U32);
        let (operation, result, types): (_, _, &[Type]) = match op.mnemonic {
            Mnemonic::Shl if untyped => (IntegerOp::ShiftLeft, ty, &[ty, count]),
            Mnemonic::Shr => (IntegerOp::ShiftRight, ty, &[ty, count]),
            Mnemonic::Clz if untyped && long => (IntegerOp::LeadingZeros, count, &[ty]),
            Mnemonic::Bfe if !untyped && long => (IntegerOp::ExtractField, ty, &[ty, count, count]),
            Mnemonic::Bfi if untyped && long => (IntegerOp::InsertField, ty, &[ty, ty, count, count]),
            _ => return Err(op.unknown()),
        };
        self.compute(args, result, types, |this, sources| this.integer(operation, ty.integer(), sources))
    }

    pub(super) fn permute(&mut self, op: &mut Opcode, args: &[Operand]) -> Result<()> {
        let ty = op.only_type(|ty| ty == Type::B32)?;
        let mode = op.choose(PERMUTE_MODES);
        self.lanewise(args, ty, 3, |this, sources| {
            let selector = mode.map_or(sources[2], |table| {
                let row = this.with_constant(BitOp::And, sources[2], 3);
                let (table, row_bits) = (this.constant(table), this.constant(16));
                let position = this.integer(IntegerOp::MulLow, ty.integer(), &[row, row_bits]);
                this.integer(IntegerOp::ShiftRight, Type::U64.integer(), &[table, position])
            });
            this.bits(BitOp::Permute, &[sources[0], sources[1], selector])
        })
    }
}

fn has_arithmetic(ty: Type) -> bool {
    ty.is_integer() && ty.is_basic()
}

//! Logic, shifts and bit fields.

use super::Decoder;
use crate::error::Result;
use crate::program::{BitOp, IntegerOp, Register};
use crate::syntax::{Kind, Literal, Mnemonic, Modifier, Opcode, Operand, Term, Type};
use softfloat::Extreme;
use tile::low_bits;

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
            Mnemonic::Popc if untyped && long => (IntegerOp::CountOnes, count, &[ty]),
            Mnemonic::Brev if untyped && long => (IntegerOp::Reverse, ty, &[ty]),
            Mnemonic::Bfind if !untyped && long => {
                (IntegerOp::HighestBit { from_top: op.take(Modifier::Shiftamt) }, count, &[ty])
            }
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

    /// `shf`: one word of two that are shifted together.
    pub(super) fn funnel_shift(&mut self, op: &mut Opcode, args: &[Operand]) -> Result<()> {
        let ty = op.only_type(|ty| ty == Type::B32)?;
        let (direction, shift) =
            op.must_choose(&[(Modifier::L, (IntegerOp::ShiftLeft, 32)), (Modifier::R, (IntegerOp::ShiftRight, 0))])?;
        let clamps = clamps(op)?;
        self.compute(args, ty, &[ty, ty, Type::U32], |this, sources| {
            let (both, count) = (this.pack(&sources[..2], 32), this.count(clamps, sources[2]));
            let shifted = this.integer(direction, Type::U64.integer(), &[both, count]);
            this.bits(BitOp::Extract { shift, bits: 32 }, &[shifted])
        })
    }

    /// `szext` and `bmsk`, which are `bfe` and `bfi` with their counts limited.
    pub(super) fn limited_field(&mut self, op: &mut Opcode, args: &[Operand]) -> Result<()> {
        let extends = op.mnemonic == Mnemonic::Szext;
        let ty = op.only_type(|ty| if extends { matches!(ty, Type::U32 | Type::S32) } else { ty == Type::B32 })?;
        let clamps = clamps(op)?;
        self.compute(args, ty, &[ty, Type::U32], |this, sources| {
            let (zero, length) = (this.constant(0), this.count(clamps, sources[1]));
            if extends {
                return this.integer(IntegerOp::ExtractField, ty.integer(), &[sources[0], zero, length]);
            }
            let (ones, start) = (this.constant(low_bits(32)), this.count(clamps, sources[0]));
            this.integer(IntegerOp::InsertField, ty.integer(), &[ones, zero, start, length])
        })
    }

    /// A count of bits, clamped to 32 or wrapped below it.
    fn count(&mut self, clamps: bool, value: Register) -> Register {
        if !clamps {
            return self.with_constant(BitOp::And, value, 31);
        }
        let limit = self.constant(32);
        self.integer(IntegerOp::Extreme(Extreme::Min), Type::U32.integer(), &[value, limit])
    }

    pub(super) fn lop3(&mut self, op: &mut Opcode, args: &[Operand]) -> Result<()> {
        let ty = op.only_type(|ty| ty == Type::B32)?;
        op.finish()?;
        let [operands @ .., Operand::Term(Term::Literal(Literal::Integer(table @ 0..256)))] = args else {
            return Err(self.invalid("`lop3` ends with its table, a number below 256"));
        };
        self.lanewise(operands, ty, 3, |this, sources| this.bits(BitOp::Table(*table as u8), sources))
    }
}

fn clamps(op: &mut Opcode) -> Result<bool> {
    op.must_choose(&[(Modifier::Clamp, true), (Modifier::Wrap, false)])
}

//! Which instructions exist, and which chips and versions offer them, from sm_32 and version 3.1 on.

use super::Dialect;
use crate::error::{Error, Result};
use crate::syntax::{Mnemonic, Modifier, Opcode, Type};
use softfloat::Format;

/// Whether the decoder has every form like `op`: the float instructions, in the versions that the manual describes.
///
/// A few forms that only ptxas accepts are left out, since nobody can say what they mean.
pub fn is_fully_known(op: &Opcode, dialect: Dialect) -> bool {
    let only_for_ptxas = match (op.mnemonic, op.types()) {
        (Mnemonic::Fma, [Type::BF16 | Type::BF16X2]) => !op.has(Modifier::Rn),
        (Mnemonic::Rcp, [Type::F64]) | (Mnemonic::Set, [Type::BF16, Type::BF16]) => true,
        _ => false,
    };
    // Moves have forms that the simulator lacks, but none in a type that cannot be stored.
    let moves = matches!(op.mnemonic, Mnemonic::Ld | Mnemonic::St | Mnemonic::Mov);
    op.types().iter().any(|ty| ty.format().is_some() && !(moves && ty.is_storable()))
        && ((3, 2)..=(9, 1)).contains(&dialect.version)
        && !dialect.is_sm_1x()
        && !only_for_ptxas
}

/// The oldest chip and version that have a feature.
#[derive(Clone, Copy, Default)]
pub struct Needs {
    sm: u32,
    version: (u32, u32),
}

const fn since(sm: u32, major: u32, minor: u32) -> Needs {
    Needs { sm, version: (major, minor) }
}

impl Needs {
    /// What the instruction needs. Call it before any modifier is taken.
    pub fn of(op: &Opcode, operands: usize, dialect: Dialect) -> Self {
        use Mnemonic::*;
        let Some(&ty) = op.types().first() else { return Self::default() };
        let source = op.types().last().copied().unwrap_or(ty);
        let has = |format| ty.format() == Some(format) || source.format() == Some(format);
        let (f16, bf16) = (has(Format::F16), has(Format::Bf16));
        match op.mnemonic {
            Cvt => Self::of_conversion(op, ty, source, dialect),
            Add | Sub | Mul | Fma if ty == Type::F32X2 || ty != source => since(100, 8, 6),
            Add | Min | Max if ty.format().is_none() && (ty.is_packed() || op.has(Modifier::Relu)) => since(90, 8, 0),
            Min | Max if operands == 4 => since(100, 8, 8),
            Min | Max if op.has(Modifier::Xorsign) => since(86, 7, 2),
            Min | Max if f16 || bf16 || op.has(Modifier::PropagateNan) => since(80, 7, 0),
            Fma | Neg | Abs if bf16 || op.has(Modifier::Relu) => since(80, 7, 0),
            _ if bf16 => since(90, 7, 8),
            Tanh => since(75, 7, 0),
            Ex2 if f16 => since(75, 7, 0),
            Abs if f16 => since(53, 6, 5),
            Set if f16 && ty.is_integer() => since(53, 6, 5),
            Neg if f16 => since(53, 6, 0),
            _ if f16 => since(53, 4, 2),
            Szext | Bmsk => since(70, 7, 6),
            Lop3 => since(50, 4, 3),
            Shf => since(32, 3, 1),
            _ => Self::default(),
        }
    }

    fn of_conversion(op: &Opcode, to: Type, from: Type, dialect: Dialect) -> Self {
        let is_fp8 = |ty| matches!(ty, Type::E4M3X2 | Type::E5M2X2);
        let finite = op.has(Modifier::Satfinite);
        match (to, from) {
            (_, Type::BF16X2) => since(100, 9, 1),
            _ if is_fp8(to) || is_fp8(from) => {
                if dialect.sm >= 90 {
                    since(89, 7, 8)
                } else {
                    since(89, 8, 1)
                }
            }
            (Type::TF32, _) if !op.has(Modifier::Rna) => {
                if finite {
                    since(100, 8, 6)
                } else {
                    since(90, 7, 8)
                }
            }
            (Type::F16, _) if finite && !op.has(Modifier::Relu) => since(70, 8, 1),
            _ if finite => since(80, 8, 1),
            (Type::TF32 | Type::F16X2 | Type::BF16 | Type::BF16X2, Type::F32) => since(80, 7, 0),
            (Type::F32, Type::BF16) if !op.has(Modifier::Ftz) => since(80, 7, 1),
            (Type::BF16, _) | (_, Type::BF16) => since(90, 7, 8),
            _ if op.has(Modifier::Relu) => since(80, 7, 0),
            _ => Self::default(),
        }
    }

    pub fn check(self, op: &Opcode, dialect: Dialect) -> Result<()> {
        let (major, minor) = self.version;
        let lack = match () {
            () if dialect.sm < self.sm => format!(".target sm_{}", self.sm),
            () if dialect.version < self.version => format!(".version {major}.{minor}"),
            () => return Ok(()),
        };
        Err(Error::invalid(op.line, format!("`{}` needs `{lack}` or later", op.text)))
    }
}

//! How PTX spells a legal form.

use std::fmt::{self, Display, Formatter};

use kernels::{Class, Form, Format, Modifier, Op, Predicate, Scalar, Type};
use softfloat::Rounding;

use crate::PtxProfile;

/// Prints the instruction of a form on floats, or of a conversion, without its operands.
pub struct Mnemonic<'a>(pub Form, pub &'a PtxProfile);

/// Prints a type as PTX names it.
pub struct TypeName(pub Type);

impl Display for TypeName {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self.0.scalar {
            Scalar::Signed(bits) => write!(f, "s{bits}"),
            _ => self.0.fmt(f),
        }
    }
}

impl Display for Mnemonic<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self(form, profile) = *self;
        let rounding = match form.rounding() {
            Rounding::NearestEven => ".rn",
            Rounding::TowardZero => ".rz",
            Rounding::Down => ".rm",
            Rounding::Up => ".rp",
        };
        let (name, variant) = match form.op {
            // Without a rounding modifier, ptxas may fuse a multiply and an add.
            Op::Add | Op::Sub | Op::Mul | Op::Fma | Op::Mad => (form.op.name(), rounding),
            Op::Canonicalize => ("mul", rounding),
            Op::Div | Op::Rcp | Op::Sqrt | Op::Rsqrt | Op::Sin | Op::Cos | Op::Tanh | Op::Exp2 | Op::Log2 => {
                let name = match form.op {
                    Op::Exp2 => "ex2",
                    Op::Log2 => "lg2",
                    op => op.name(),
                };
                let variant = match () {
                    () if !profile.spells_modifiers() => "",
                    () if form.has(Modifier::Full) => ".full",
                    () if form.has(Modifier::Approx) || form.op.is_transcendental() => ".approx",
                    () => rounding,
                };
                (name, variant)
            }
            op if op.is_min_max() => (if op.is_min() { "min" } else { "max" }, ""),
            Op::Cmp(predicate) => ("setp", comparison(predicate)),
            Op::Is(Class::Nan) => ("testp", ".notanumber"),
            Op::Is(Class::Inf) => ("testp", ".infinite"),
            Op::Is(Class::Finite) => ("testp", ".finite"),
            Op::Is(Class::Normal) => ("testp", ".normal"),
            Op::Is(_) => ("testp", ".subnormal"),
            Op::Floor => ("cvt", ".rmi"),
            Op::Ceil => ("cvt", ".rpi"),
            Op::Trunc => ("cvt", ".rzi"),
            Op::RoundEven => ("cvt", ".rni"),
            Op::Cvt => match (form.ty.scalar.format(), form.source.scalar.format()) {
                (None, None) => ("cvt", ""),
                (None, Some(_)) => ("cvt", ".rzi"),
                // A rounding modifier is an error where nothing is rounded, except on the 8-bit formats.
                (Some(to), Some(from)) if from.bits() > 8 && (to == from || to.bits() > from.bits()) => ("cvt", ""),
                _ => ("cvt", rounding),
            },
            op => (op.name(), ""),
        };
        write!(f, "{name}{variant}")?;
        let suffixes = [
            (form.has(Modifier::FTZ) && profile.spells_modifiers(), ".ftz"),
            (matches!(form.op, Op::Minimum | Op::Maximum), ".NaN"),
            (form.has(Modifier::Sat), ".sat"),
            (form.has(Modifier::Relu), ".relu"),
            (form.has(Modifier::SatFinite), ".satfinite"),
        ];
        suffixes.into_iter().filter(|(applies, _)| *applies).try_for_each(|(_, suffix)| f.write_str(suffix))?;
        if name == "cvt" {
            // The source of a packing conversion is two scalars.
            let is_two_scalars = form.source.scalar == Scalar::Float(Format::F32);
            write!(
                f,
                ".{}.{}",
                TypeName(form.ty),
                TypeName(if is_two_scalars { Format::F32.into() } else { form.source })
            )
        } else {
            write!(f, ".{}", TypeName(form.source))
        }
    }
}

fn comparison(predicate: Predicate) -> &'static str {
    use Predicate::*;
    match predicate {
        Oeq | Eq => ".eq",
        One | Ne => ".ne",
        Olt | Lt => ".lt",
        Ole | Le => ".le",
        Ogt | Gt => ".gt",
        Oge | Ge => ".ge",
        Ord => ".num",
        Uno => ".nan",
        Ueq => ".equ",
        Une => ".neu",
        Ult => ".ltu",
        Ule => ".leu",
        Ugt => ".gtu",
        Uge => ".geu",
    }
}
